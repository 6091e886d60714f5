"""One streamed request to the Messages API.

The stream is assembled here from raw events. The SDK's own accumulator makes a call that was cut off look whole,
and parses a call's input again for every piece of it.
"""

import gc
import json
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future
from importlib import import_module
from typing import Any

from fixwright.agent.clients import Access, connect
from fixwright.agent.faults import broken_stream, refused_request
from fixwright.agent.model import Answer, Block, Fault
from fixwright.values.clock import background

_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
BYTES_PER_TOKEN = 4


class Claude:
    def __init__(self, access: Access) -> None:
        """Starts loading the SDK, which takes longer than anything else before the first request."""
        self._client: Future[Any] = background(lambda: _load(access))

    def ask(self, request: Mapping[str, Any]) -> Answer:
        client = self._client.result()
        import anthropic

        stream, opened = _Stream(), False
        try:
            with client.messages.create(**request, stream=True) as events:
                opened = True
                for event in events:
                    stream.add(event)
            return stream.answer()
        except anthropic.APIStatusError as error:
            fault = broken_stream(error, stream.carried()) if opened else refused_request(error)
            raise fault from None
        except anthropic.APIConnectionError as error:
            sent = opened or "Connect" not in type(error.__cause__).__name__
            message = "The Messages API could not be reached. Check the network, and `ANTHROPIC_BASE_URL` if it is set."
            raise Fault(message, passing=True, usage=None if sent else {}) from None
        except Fault:
            raise
        except Exception as error:  # each cloud's credential library has errors of its own
            raise Fault(f"The model request failed: {error}", passing=opened, usage=None if opened else {}) from None


def _load(access: Access) -> Any:
    try:
        import_module("fixwright.record.formats")  # two threads that enter pydantic by different doors can deadlock
        return connect(access)
    finally:
        gc.freeze()  # the SDK's thousands of classes are never garbage
        gc.enable()


class _Stream:
    """The events of one answer, as far as they have come."""

    def __init__(self) -> None:
        self._blocks: dict[int, Block] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._usage: dict[str, int] = {}
        self._stop_reason, self._detail = "", ""

    def add(self, event: Any) -> None:
        if event.type == "message_start":
            self._count(event.message.usage)
        elif event.type == "content_block_start":
            self._blocks[event.index] = event.content_block.to_dict(exclude_none=True, warnings=False)
        elif event.type == "content_block_delta" and event.delta.type in _FIELDS:
            name = _FIELDS[event.delta.type]
            self._pieces[event.index, name].append(getattr(event.delta, name))
        elif event.type == "message_delta":
            self._count(event.usage)
            self._stop_reason = event.delta.stop_reason
            self._detail = getattr(getattr(event.delta, "stop_details", None), "category", None) or ""

    def _count(self, usage: Any) -> None:
        counts = usage.to_dict(warnings=False)
        self._usage |= {kind: number for kind, number in counts.items() if isinstance(number, int)}

    def carried(self) -> dict[str, int]:
        """The usage of a stream that broke off. Output is counted only at a stream's end, so it is estimated."""
        if not self._usage:
            return {}
        written = "".join("".join(parts) for (_, name), parts in self._pieces.items() if name != "signature")
        estimate = len(written.encode(errors="replace")) // BYTES_PER_TOKEN
        return {**self._usage, "output_tokens": max(self._usage.get("output_tokens", 0), estimate)}

    def answer(self) -> Answer:
        if not self._stop_reason:  # something on the way hung up, and the model may have written on
            raise Fault("The Messages API ended its answer early.", passing=True, usage=None)
        if self._stop_reason == "refusal" and not self._blocks:  # it has counts, but is not billed
            return Answer([], "refusal", {}, self._detail)
        malformed = self._fill_blocks()
        content = [block for block in self._blocks.values() if block["type"] != "text" or block["text"].strip()]
        return Answer(content, self._stop_reason, self._usage, self._detail, malformed)

    def _fill_blocks(self) -> frozenset[str]:
        """Returns the ids of the calls whose input is not a JSON object."""
        malformed = set()
        for (index, name), parts in self._pieces.items():
            block, text = self._blocks[index], "".join(parts)
            if name != "partial_json":
                block[name] = block.get(name, "") + text
                continue
            arguments = _object(text or "{}")
            if arguments is None:
                malformed.add(block["id"])
            else:
                block["input"] = arguments
        return frozenset(malformed)


def _object(text: str) -> dict[str, Any] | None:
    try:
        found = json.loads(text)
        json.dumps(found, ensure_ascii=False, allow_nan=False).encode()  # it has to be sent back
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None
