"""What a run's requests would cost at list prices. A token is taken to be four bytes.

A tool that asks for caching gets it at its best: whatever a request shares with the newest entry that has not expired
is read from the cache. An entry lasts from the start of the request that last wrote or read it.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from fixwright.agent.budget import price
from rig.claude import blocks_of, text_of

from .model import Exchange
from .work import MODEL

SCHEMA_TOKENS = {"text_editor": 974, "bash": 325}  # Anthropic's own tools are short on the wire, but billed in full
TOOL_USE_TOKENS = 400  # the API's own prompt for any request with tools, documented as about 290 to 500
MINUTES_ENTRY, HOUR_ENTRY = 300, 3600


@dataclass
class _Entry:
    parts: list[tuple[str, int]]
    life: int
    used: float


def bill(exchanges: list[Exchange], hour_entries: bool = True) -> float:
    """Without `hour_entries`, a request that asks for one gets the usual five minutes."""
    total, cache = 0.0, list[_Entry]()
    for exchange in exchanges:
        request = json.loads(exchange.body)
        parts = list(_parts(request))
        read = _read(cache, parts, exchange.arrived)
        fresh = sum(tokens for _, tokens in parts) - read
        usage = {"cache_read_input_tokens": read, "output_tokens": _counted(_text(exchange.answer))[1]}
        if b'"cache_control"' in exchange.body:
            mark = blocks_of(request["messages"][-1])[-1].get("cache_control") or {}
            for_an_hour = hour_entries and mark.get("ttl") == "1h"
            usage |= {"cache_creation_input_tokens": fresh, "hour_cache_tokens": fresh if for_an_hour else 0}
            cache.append(_Entry(parts, HOUR_ENTRY if for_an_hour else MINUTES_ENTRY, exchange.arrived))
        else:
            usage["input_tokens"] = fresh
        total += price(MODEL, usage)
    return total


def _read(cache: list[_Entry], parts: list[tuple[str, int]], now: float) -> int:
    """The tokens that come from the newest entry which is still alive."""
    for entry in reversed(cache):
        if now - entry.used <= entry.life:
            entry.used = now
            shared = takewhile(lambda pair: pair[0] == pair[1], zip(parts, entry.parts, strict=False))
            return sum(tokens for (_, tokens), _ in shared)
    return 0


def _parts(request: dict) -> Iterator[tuple[str, int]]:
    """The prompt's pieces in the cache's order, each with its tokens."""
    yield "", TOOL_USE_TOKENS
    for tool in request["tools"]:
        if tokens := SCHEMA_TOKENS.get(tool.get("type", "").rpartition("_")[0]):
            yield tool["name"], tokens
        elif not tool.get("defer_loading"):
            yield _counted(tool["name"] + tool.get("description", "") + json.dumps(tool.get("input_schema")))
    yield _counted(text_of(request.get("system", "")))
    for message in request["messages"]:
        yield from (_counted(_text(block)) for block in blocks_of(message))


def _text(block: dict) -> str:
    return block["name"] + json.dumps(block["input"]) if block["type"] == "tool_use" else text_of([block])


def _counted(text: str) -> tuple[str, int]:
    return text, len(text.encode()) // 4
