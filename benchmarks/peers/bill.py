"""What a run's requests would cost at list prices. A token is taken to be four bytes.

A tool that asks for caching gets it at its best: whatever a request shares with the one before is read from the cache.
"""

import json
from collections.abc import Iterator
from itertools import takewhile

from fixwright.agent.budget import price
from rig.claude import blocks_of, text_of

from .model import Exchange
from .work import MODEL

SCHEMA_TOKENS = {"text_editor": 974, "bash": 325}  # Anthropic's own tools are short on the wire, but billed in full
TOOL_USE_TOKENS = 400  # the API's own prompt for any request with tools, documented as about 290 to 500


def bill(exchanges: list[Exchange]) -> float:
    total, before = 0.0, []
    for exchange in exchanges:
        parts = list(_parts(json.loads(exchange.body)))
        caching = b'"cache_control"' in exchange.body
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(parts, before, strict=False))
        read = sum(tokens for (_, tokens), _ in shared)
        usage = {
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens" if caching else "input_tokens": sum(tokens for _, tokens in parts) - read,
            "output_tokens": _counted(_text(exchange.answer))[1],
        }
        total, before = total + price(MODEL, usage), parts if caching else []
    return total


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
