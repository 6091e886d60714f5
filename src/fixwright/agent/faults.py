"""What a provider's error means, and how long to wait before asking again."""

import random
import re
from collections.abc import Mapping
from typing import Any

from fixwright.agent.model import Fault

RETRIES = 5  # every passing fault gets at least these
BUSY_SECONDS, BROKEN_SECONDS = 600, 60  # how long an overload, and any other error of the server's, is waited out
SHORTEST_PAUSE, MOST_DOUBLINGS = 0.5, 4
_BUSY = (429, 503, 529)
# An error inside a stream comes under status 200. Its type, Anthropic's or AWS's, stands for one of these.
_STATUSES = {
    400: ("invalid_request_error", "validationexception"),
    401: ("authentication_error",),
    402: ("billing_error",),
    403: ("permission_error", "accessdeniedexception"),
    404: ("not_found_error", "resourcenotfoundexception"),
    413: ("request_too_large",),
    429: ("rate_limit_error", "throttlingexception"),
    529: ("overloaded_error", "serviceunavailableexception"),
}
_REMEDIES = {
    401: "The key was rejected. Set a valid `anthropic_api_key`, `ANTHROPIC_API_KEY` or provider credential.",
    402: "Add credit to the account.",
    403: "Check that the key may use this model.",
    404: "Set `model` to your provider's name for it, and check the base URL if you set one.",
}


def message_of(error: Any) -> str:
    """The provider's own words, from one of the SDK's status errors."""
    return str(_details(error).get("message") or error.message)[:400].rstrip(".")


def refused_request(error: Any) -> Fault:
    """A request that failed before any answer began, which is not billed."""
    return _fault(error, error.status_code, f"answered {error.status_code}", {})


def broken_stream(error: Any, carried: Mapping[str, int]) -> Fault:
    """An `error` event, which costs at most what the stream had carried."""
    kind = str(_details(error).get("type")).lower()
    status = next((status for status, kinds in _STATUSES.items() if kind in kinds), 500)
    return _fault(error, status, "broke off", carried)


def _details(error: Any) -> Mapping[str, Any]:
    body = error.body if isinstance(error.body, dict) else {}
    return body["error"] if isinstance(body.get("error"), dict) else body


def _fault(error: Any, status: int, happened: str, usage: Mapping[str, int]) -> Fault:
    capped = re.search(r"(?i)spend_?limit", f"{type(error).__name__} {error.body}")
    passing = not capped and (status in (408, 409, 429) or status >= 500)
    try:
        wait = float(error.response.headers["retry-after"])
    except (KeyError, ValueError):
        wait = None
    message = f"The Messages API {happened}: {message_of(error)}. {_REMEDIES.get(status, '')}"
    return Fault(message.strip(), passing=passing, usage=usage, status=status, wait=wait)


def pause_after(fault: Fault, faults: int, waited: float) -> float | None:
    """Seconds to wait after `faults` faults in a row, which have taken `waited` seconds. None is to give up."""
    if not fault.passing or (faults > RETRIES and waited >= _patience(fault)):
        return None
    if fault.wait is not None:
        return max(SHORTEST_PAUSE, fault.wait)
    return 2.0 ** min(faults - 1, MOST_DOUBLINGS) * random.uniform(0.5, 1)


def _patience(fault: Fault) -> float:
    if fault.status in _BUSY:
        return BUSY_SECONDS
    return BROKEN_SECONDS if fault.status else 0  # with no answer at all, the address is more likely wrong
