"""Requests to one repository's REST API: waited out, retried, and never written twice."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.secrets import Secrets

if TYPE_CHECKING:
    from github.Requester import Requester

PAUSES = (0.5, 2, 5)
_REMEDIES = {
    401: "Pass a `github_token` that has not expired.",
    403: "Check the job's `permissions:` against the example workflow.",
    404: "Check that the token can see this repository.",
}


class ApiError(Failure):
    """`status` is 0 when no answer came."""

    def __init__(self, request: str, status: int, message: str) -> None:
        remedy = _REMEDIES.get(status, "") if status and status < 500 else "Try again when GitHub has recovered."
        super().__init__(
            f"GitHub answered {request} with {status or 'nothing'}: {message.rstrip('.')}. {remedy}".strip()
        )
        self.status, self.message = status, message

    @property
    def passing(self) -> bool:
        # A new pull request is unknown to some of GitHub for a moment.
        return self.status == 0 or self.status >= 500 or "Could not resolve to a node" in self.message


class Api:
    def __init__(self, url: str, repository: str, token: str, secrets: Secrets, clock: Clock) -> None:
        self.repository, self.url, self.token = repository, url, token
        self._secrets, self._clock = secrets, clock
        self._lock = threading.Lock()  # PyGithub keeps the request on its one connection

    @cached_property
    def requester(self) -> "Requester":
        from github import Auth, Github

        return Github(
            auth=Auth.Token(self.token),
            base_url=self.url,
            user_agent="fixwright",
            api_version="2022-11-28",
            timeout=30,
            retry=None,  # its own retries repeat a POST
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def get(self, path: str, **query: object) -> Any:
        return self.exchange("GET", path, query=query)[1]

    def get_if_changed(self, path: str, etag: str, query: dict[str, object]) -> tuple[dict[str, str], Any]:
        """One conditional request, whose answer is `None` if nothing has changed. That costs none of the rate limit."""
        return self._once("GET", path, None, query, {"If-None-Match": etag} if etag else {})

    def send(self, method: str, path: str, body: object) -> Any:
        """A write that does no harm when repeated."""
        return self.exchange(method, path, body)[1]

    def send_once(self, method: str, path: str, body: object) -> Any:
        """A write whose refusal is final, even in the words that GitHub uses for a passing one."""
        return self._once(method, path, body)[1]

    def create(self, path: str, body: object, find: Callable[[], Any]) -> Any:
        """A write that must happen once. When its answer is lost, `find` looks for what it made."""
        for pause in PAUSES:
            try:
                return self._once("POST", path, body)[1]
            except ApiError as error:
                if not error.passing or not self._wait(pause):
                    raise
            if found := find():
                return found
        return self._once("POST", path, body)[1]

    def pages(self, path: str, key: str = "", **query: object) -> Iterator[Any]:
        for page in range(1, 101):
            headers, found = self.exchange("GET", path, query={**query, "per_page": 100, "page": page})
            yield from found[key] if key else found
            if 'rel="next"' not in headers.get("link", ""):
                return

    def newest_first(self, path: str) -> Iterator[Any]:
        """A list backwards, fetching only the pages that are read."""
        headers, first = self.exchange("GET", path, query={"per_page": 100})
        last = re.search(r'[?&]page=(\d+)[^>]*>; rel="last"', headers.get("link", ""))
        for page in range(int(last[1]) if last else 1, 1, -1):
            yield from reversed(self.get(path, per_page=100, page=page))
        yield from reversed(first)

    def mutate(self, name: str, node_id: str) -> None:
        """A GraphQL mutation of a pull request."""
        query = f"mutation($id: ID!) {{ {name}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"
        answer = self.send("POST", self.requester.graphql_url, {"query": query, "variables": {"id": node_id}})
        if answer.get("errors"):
            raise ApiError(name, 422, _message(answer))

    def exchange(
        self, method: str, path: str, body: object = None, query: dict[str, object] | None = None, accept: str = ""
    ) -> tuple[dict[str, str], Any]:
        headers = {"Accept": accept} if accept else {}
        for pause in PAUSES:
            try:
                return self._once(method, path, body, query, headers)
            except ApiError as error:
                if not error.passing or not self._wait(pause):
                    raise
        return self._once(method, path, body, query, headers)

    def _once(
        self,
        method: str,
        path: str,
        body: object,
        query: dict[str, object] | None = None,
        sent: Mapping[str, str] | None = None,
    ) -> tuple[dict[str, str], Any]:
        """One request, and its repeats after a rate limit, which refuses before any effect."""
        url = path if "://" in path else f"/repos/{self.repository}{path}"
        body = body and json.loads(self._secrets.redact(json.dumps(body)))
        request = f"{method} {path or '/'}"
        for attempt in range(6):
            try:
                with self._lock:
                    wanted = {"Accept": "application/vnd.github+json", **(sent or {})}
                    status, headers, text = self.requester.requestJson(method, url, dict(query or {}), wanted, body)
            except OSError as error:
                raise ApiError(request, 0, type(error).__name__) from None
            try:
                answer = json.loads(self._secrets.redact(text) or "null")
            except ValueError:
                status, answer = (502 if status < 300 else status), {"message": "the answer was not JSON"}
            if status < 400:
                return headers, answer
            pause = _rate_limit(status, headers, _message(answer), attempt)
            if pause is None or pause > self._clock.left or not self._wait(pause):
                break
        raise ApiError(request, status, _message(answer))

    def _wait(self, seconds: float) -> bool:
        if self._clock.patience(seconds) < seconds:
            return False
        time.sleep(seconds)
        return True


def _rate_limit(status: int, headers: dict[str, str], message: str, attempt: int) -> float | None:
    if status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdigit():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(1, int(headers["x-ratelimit-reset"]) - time.time() + 1)
    return 2.0 * 3**attempt if status == 429 or "rate limit" in message.lower() else None


def _message(answer: Any) -> str:
    if not isinstance(answer, dict):
        return "no message"
    details = (error.get("message") if isinstance(error, dict) else error for error in answer.get("errors") or ())
    return ": ".join(str(part) for part in (answer.get("message"), *details) if part)[:500]
