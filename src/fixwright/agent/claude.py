"""One streamed request to the Messages API.

The stream is assembled here from raw events. The SDK's own accumulator makes a call that was cut off look whole,
and parses a call's input again for every piece of it.
"""

import gc
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from typing import Any

from fixwright.agent.clients import Access, connect
from fixwright.agent.model import Answer, Block, Fault
from fixwright.values.clock import background

_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
_REMEDIES = {
    401: "The key was rejected. Set a valid `anthropic_api_key`, `ANTHROPIC_API_KEY` or provider credential.",
    402: "Add credit to the account.",
    403: "Check that the key may use this model.",
    404: "Set `model` to your provider's name for it, and check the base URL if you set one.",
}


class Claude:
    def __init__(self, access: Access) -> None:
        """Starts loading the SDK, which takes longer than anything else before the first request."""
        self._client: Future[Any] = background(lambda: _load(access))

    def ask(self, request: Mapping[str, Any]) -> Answer:
        client, opened = self._client.result(), False
        import anthropic

        try:
            with client.messages.create(**request, stream=True) as stream:
                opened = True
                return _assemble(stream)
        except anthropic.APIStatusError as error:
            raise _status_fault(error, opened) from None
        except anthropic.APIConnectionError as error:
            sent = opened or "Connect" not in type(error.__cause__).__name__
            message = "The Messages API could not be reached. Check the network, and `ANTHROPIC_BASE_URL` if it is set."
            raise Fault(message, passing=True, billed=sent) from None
        except Fault:
            raise
        except Exception as error:  # each cloud's credential library has errors of its own
            raise Fault(f"The model request failed: {error}", passing=opened, billed=opened) from None


def _load(access: Access) -> Any:
    try:
        return connect(access)
    finally:
        gc.freeze()  # the SDK's thousands of classes are never garbage
        gc.enable()


def _status_fault(error: Any, opened: bool) -> Fault:
    status, body = error.status_code, error.body if isinstance(error.body, dict) else {}
    inner = body.get("error") if isinstance(body.get("error"), dict) else body
    said = str(inner.get("message") or error.message)[:400].rstrip(".")  # type: ignore[union-attr]
    capped = "SpendLimit" in type(error).__name__
    passing = not capped and (opened or status in (408, 409, 429) or status >= 500)
    try:
        wait = max(0.0, float(error.response.headers["retry-after"]))
    except (KeyError, ValueError):
        wait = None
    message = f"The Messages API {'broke off' if opened else f'answered {status}'}: {said}. {_REMEDIES.get(status, '')}"
    return Fault(message.strip(), passing=passing, billed=opened, status=status, wait=wait)


def _assemble(events: Iterable[Any]) -> Answer:
    blocks: dict[int, Block] = {}
    pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
    usage: dict[str, int] = {}
    stop, detail = None, ""
    for event in events:
        if event.type == "content_block_start":
            blocks[event.index] = event.content_block.to_dict(exclude_none=True, warnings=False)
        elif event.type == "content_block_delta" and (name := _FIELDS.get(event.delta.type)):
            pieces[event.index, name].append(getattr(event.delta, name))
        elif event.type in ("message_start", "message_delta"):
            counted = event.message.usage if event.type == "message_start" else event.usage
            usage |= {
                kind: number for kind, number in counted.to_dict(warnings=False).items() if isinstance(number, int)
            }
            if event.type == "message_delta":
                stop = event.delta.stop_reason
                detail = getattr(getattr(event.delta, "stop_details", None), "category", None) or ""
    if not stop:
        raise Fault("The Messages API ended its answer early.", passing=True, billed=True)
    malformed = set()
    for (index, name), parts in pieces.items():
        block, text = blocks[index], "".join(parts)
        if name != "partial_json":
            block[name] = block.get(name, "") + text
        elif (arguments := _object(text or "{}")) is None:
            malformed.add(block["id"])
        else:
            block["input"] = arguments
    content = [block for block in blocks.values() if block["type"] != "text" or block["text"].strip()]
    return Answer(content, stop, usage, detail, frozenset(malformed))


def _object(text: str) -> dict[str, Any] | None:
    try:
        found = json.loads(text)
        json.dumps(found, ensure_ascii=False, allow_nan=False).encode()  # it has to be sent back
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None
