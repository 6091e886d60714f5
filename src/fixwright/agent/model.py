"""What the conversation needs of a model, and the scripted one that the demo uses without a key."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

Block = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    content: list[Block]
    stop_reason: str
    usage: Mapping[str, int] = field(default_factory=dict)
    detail: str = ""  # a refusal's category
    malformed: frozenset[str] = frozenset()  # ids of the calls whose input was not a JSON object


class Fault(Exception):
    """A request that gave no whole answer. `usage` is what it may be billed for; None is unknown."""

    def __init__(
        self,
        message: str,
        *,
        usage: Mapping[str, int] | None,
        passing: bool = False,
        status: int = 0,
        wait: float | None = None,
    ) -> None:
        super().__init__(message)
        self.usage, self.passing, self.status, self.wait = usage, passing, status, wait


class Model(Protocol):
    def ask(self, request: Mapping[str, Any]) -> Answer: ...


class Script:
    """Plays fixed turns, and costs nothing."""

    def __init__(self, turns: Iterable[list[Block]]) -> None:
        self._turns = iter(turns)

    def ask(self, request: Mapping[str, Any]) -> Answer:
        content = next(self._turns, [{"type": "text", "text": "The script has no more turns."}])
        return Answer(content, "tool_use" if any(block["type"] == "tool_use" for block in content) else "end_turn")
