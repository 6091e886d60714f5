"""A scripted Messages API that refuses what the real one is documented to refuse.

Token counts are bytes / 4. A request that carries `cache_control` reads from the cache
whatever earlier cached request it extends. An answer longer than `max_tokens` is cut off there.
"""

import dataclasses
import hashlib
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .server import Request, Response, Server

KEY = "sk-ant-api03-rig-dummy-key-0123456789"
EDITOR = "str_replace_based_edit_tool"


def call(name: str, /, **arguments: Any) -> dict:
    return {"type": "tool_use", "name": name, "input": arguments}


def view(path: str, *lines: int) -> dict:
    return call(EDITOR, command="view", path=path, **({"view_range": list(lines)} if lines else {}))


def replace(path: str, old: str, new: str) -> dict:
    return call(EDITOR, command="str_replace", path=path, old_str=old, new_str=new)


def create(path: str, text: str) -> dict:
    return call(EDITOR, command="create", path=path, file_text=text)


def insert(path: str, line: int, text: str) -> dict:
    return call(EDITOR, command="insert", path=path, insert_line=line, insert_text=text)


def bash(command: str) -> dict:
    return call("bash", command=command)


def say(text: str) -> dict:
    return {"type": "text", "text": text}


@dataclass
class Turn:
    """One answer. `fault` is an HTTP status or, in mid-stream, "hangup" or an error's type less `_error`."""

    blocks: list[dict] = field(default_factory=list)
    stop: str | None = None
    output_tokens: int | None = None
    fault: int | str | None = None
    cut: str | None = None  # the last tool call's JSON ends just after this text
    before: Callable[[], object] | None = None

    @property
    def tokens(self) -> int:
        return self.output_tokens or len(json.dumps(self.blocks)) // 4


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or text_of(block.get("content", "")) for block in content or [])


def blocks_of(message: dict) -> list[dict]:
    content = message["content"]
    return [say(content)] if isinstance(content, str) else content


def shown_in(request: dict) -> str:
    return "\n".join(
        text_of(part) for part in [request.get("system", ""), *(m["content"] for m in request["messages"])]
    )


def canonical(request: dict, messages: list[dict]) -> str:
    """The request up to these messages, as text that grows by appending."""

    def plain(block: dict) -> dict:
        return {k: v for k, v in block.items() if k != "cache_control" and v is not None}

    parts = [[plain(tool) for tool in request.get("tools", [])], text_of(request.get("system", ""))]
    parts += [[m["role"], [plain(block) for block in blocks_of(m)]] for m in messages]
    return "".join(json.dumps(part, sort_keys=True, ensure_ascii=False) for part in parts)


def signature(request: dict, messages: list[dict]) -> str:
    return hashlib.sha256(canonical(request, messages).encode(errors="replace")).hexdigest()


def complaint(request: dict) -> str | None:
    messages = request["messages"]
    if banned := {"temperature", "top_p", "top_k"} & set(request):
        return f"{banned} is not supported"
    if request.get("tool_choice", {}).get("type") in ("any", "tool"):
        return "forced tool_choice is not supported"
    if messages[-1]["role"] == "assistant":
        return "prefill is not supported"
    if json.dumps(request).count('"cache_control": {') > 4:
        return "more than 4 cache breakpoints"
    try:
        json.dumps(request, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return "the request holds a lone surrogate"
    return malformed(messages) or unbound_thinking(request)


def malformed(messages: list[dict]) -> str | None:
    pending: list[str] = []
    for index, message in enumerate(messages):
        blocks = blocks_of(message)
        if not blocks:
            return f"messages.{index}: empty content"
        if sorted(b.get("tool_use_id", "") for b in blocks[: len(pending)]) != sorted(pending):
            return f"messages.{index}: must open with one tool_result per tool_use"
        if any(b["type"] == "tool_result" for b in blocks[len(pending) :]):
            return f"messages.{index}: tool_result without a tool_use"
        for block in blocks:
            if block["type"] == "text" and not block["text"].strip():
                return f"messages.{index}: empty text block"
            if block.get("is_error") and not block.get("content"):
                return f"messages.{index}: empty error result"
        pending = [b["id"] for b in blocks if b["type"] == "tool_use"]
    return None


def unbound_thinking(request: dict) -> str | None:
    messages = request["messages"]
    for index, message in reversed(list(enumerate(messages))):
        for block in blocks_of(message):
            if block["type"] == "thinking":
                bound = block["signature"] == signature(request, messages[:index])
                return None if bound else f"messages.{index}: thinking is bound to a different conversation"
    return None


def error(status: int, kind: str, message: str) -> Response:
    return Response(status, {"type": "error", "error": {"type": kind, "message": message}}, {"retry-after": "1"})


class Claude:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.requests: list[dict] = []
        self.arrivals: list[float] = []
        self.usage: list[dict] = []
        self.refused: list[str] = []
        self._calls: list[str] = []
        self._cached: list[str] = []
        self._each = False
        self._lock = threading.Lock()
        self.server = Server(self._answer)

    def script(self, *turns: dict | list[dict] | Turn, each_conversation: bool = False) -> None:
        """Play these turns in order, once in all or once in each conversation, then answer "Done." for ever."""
        self._each = each_conversation
        self.turns = [t if isinstance(t, Turn) else Turn(t if isinstance(t, list) else [t]) for t in turns]
        self.requests, self.arrivals, self.usage, self._calls = [], [], [], []

    @property
    def sent(self) -> str:
        """Everything the model was shown."""
        return "\n".join(map(shown_in, self.requests))

    @property
    def first(self) -> str:
        """What the model was shown before it had made any call."""
        return shown_in(self.requests[0])

    @property
    def results(self) -> list[tuple[bool, str]]:
        """(is_error, text) of each answered tool call, in the order they were made."""
        found = {
            block["tool_use_id"]: (bool(block.get("is_error")), text_of(block.get("content")))
            for request in self.requests
            for message in request["messages"]
            for block in blocks_of(message)
            if block["type"] == "tool_result"
        }
        return [found[call_id] for call_id in self._calls if call_id in found]

    def _answer(self, http: Request) -> Response:
        if KEY not in (http.headers.get("x-api-key"), http.headers.get("Authorization", "").removeprefix("Bearer ")):
            return error(401, "authentication_error", "invalid x-api-key")
        if http.path == "/v1/messages/count_tokens":
            return Response(200, {"input_tokens": len(http.body) // 4})
        if http.path.startswith("/v1/models/"):
            name = http.path.removeprefix("/v1/models/")
            return Response(
                200,
                {
                    "type": "model",
                    "id": name,
                    "display_name": name,
                    "created_at": "2026-01-01T00:00:00Z",
                    "max_input_tokens": 1_000_000,
                    "max_tokens": 128_000,
                },
            )
        if http.path != "/v1/messages":
            return error(404, "not_found_error", "not found")
        request = http.json
        if problem := complaint(request):
            self.refused.append(problem)
            return error(400, "invalid_request_error", problem)
        with self._lock:
            self.requests.append(request)
            self.arrivals.append(http.at)
            turn = self._next(request)
        if turn.before:
            turn.before()
        if isinstance(turn.fault, int):
            kinds = {400: "invalid_request_error", 429: "rate_limit_error", 529: "overloaded_error"}
            return error(turn.fault, kinds.get(turn.fault, "api_error"), "scripted fault")
        with self._lock:
            message = self._message(request, turn)
        if not request.get("stream"):
            return Response(200, message)
        frames = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in self._events(message, turn))
        return Response(200, frames.encode(), {"Content-Type": "text/event-stream"})

    def _next(self, request: dict) -> Turn:
        left = self.turns[sum(m["role"] == "assistant" for m in request["messages"]) :] if self._each else self.turns
        turn = left.pop(0) if left else Turn([say("Done.")])
        if turn.tokens > request["max_tokens"]:
            return dataclasses.replace(
                turn, stop="max_tokens", output_tokens=request["max_tokens"], cut=turn.cut or "{"
            )
        return turn

    def _message(self, request: dict, turn: Turn) -> dict:
        content = [{"type": "thinking", "thinking": "", "signature": signature(request, request["messages"])}]
        for block in turn.blocks:
            if block["type"] == "tool_use":
                self._calls.append(f"toolu_{len(self._calls):06}")
                block = {**block, "id": self._calls[-1]}
            content.append(block)
        prompt = canonical(request, request["messages"])
        caching = '"cache_control": {' in json.dumps(request)
        read = max((len(seen) for seen in self._cached if caching and prompt.startswith(seen)), default=0)
        fresh = (len(prompt) - read) // 4
        if caching:
            self._cached.append(prompt)
        self.usage.append(
            {
                "input_tokens": 0 if caching else fresh,
                "cache_creation_input_tokens": fresh if caching else 0,
                "cache_read_input_tokens": read // 4,
                "output_tokens": turn.tokens,
            }
        )
        stop = turn.stop or ("tool_use" if any(b["type"] == "tool_use" for b in content) else "end_turn")
        return {
            "id": f"msg_{len(self.requests):06}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": stop,
            "stop_sequence": None,
            "usage": self.usage[-1],
        }

    def _events(self, message: dict, turn: Turn) -> list[dict]:
        opening = {**message, "content": [], "stop_reason": None, "usage": {**message["usage"], "output_tokens": 1}}
        events: list[dict] = [{"type": "message_start", "message": opening}]
        for index, block in enumerate(message["content"]):
            is_cut = turn.cut is not None and index == len(message["content"]) - 1
            if block["type"] == "thinking":
                start, delta = {**block, "signature": ""}, {"type": "signature_delta", "signature": block["signature"]}
            elif block["type"] == "text":
                start, delta = say(""), {"type": "text_delta", "text": block["text"]}
            else:
                partial = json.dumps(block["input"])
                if is_cut:
                    partial = partial[: partial.rindex(turn.cut) + len(turn.cut)]
                start, delta = {**block, "input": {}}, {"type": "input_json_delta", "partial_json": partial}
            events.append({"type": "content_block_start", "index": index, "content_block": start})
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
            if not is_cut:
                events.append({"type": "content_block_stop", "index": index})
        if turn.fault == "hangup":
            return events
        if turn.fault:
            return [*events, {"type": "error", "error": {"type": f"{turn.fault}_error", "message": "scripted fault"}}]
        closing = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        return [
            *events,
            {"type": "message_delta", "delta": closing, "usage": message["usage"]},
            {"type": "message_stop"},
        ]
