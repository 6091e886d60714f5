"""What a job's log says of the values that its steps had. The tested code wrote much of it, so it is only a hint."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

_MOST_STEPS, _KEPT_BYTES = 500, 32_000
_OPENING = b"##[group]Run "
_TIMESTAMP = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]++Z ")
_SCRIPT_LINE = re.compile(r"\x1b\[36;1m(.*)\x1b\[0m")
_ENDED_BADLY = re.compile(rb"##\[error\](?:Process completed|The process|The operation|The action)")
_MERGE = re.compile(rb"HEAD is now at \w++ Merge ([0-9a-f]{40}) into ([0-9a-f]{40})")


@dataclass
class LoggedStep:
    """What the runner prints before a step, and the start of what follows."""

    title: str  # the action, or the script's first line
    script: str = ""
    inputs: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    output: str = ""
    failed: bool = False


class JobLog:
    """Reads a log as it streams past on its way to the excerpt. Memory is bounded."""

    def __init__(self) -> None:
        self._sections = [b""]  # the start of the preamble, and of each step
        self._failed: set[int] = set()
        self._merge = ("", "")  # the head and the base

    def watch(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        rest = b""
        for chunk in chunks:
            lines, end, rest = (rest + chunk).rpartition(b"\n")
            self._take(lines + end)
            rest = rest[:_KEPT_BYTES]
            yield chunk
        self._take(rest)

    def steps(self) -> list[LoggedStep]:
        """None at all if there are too many, since forged ones could then have crowded out the real."""
        if len(self._sections) > _MOST_STEPS:
            return []
        return [_parsed(_lines(part), at in self._failed) for at, part in enumerate(self._sections) if at]

    def inputs(self) -> dict[str, str]:
        """Those of the reusable workflow that holds the job."""
        listed = self._sections[0].partition(b"##[group] Inputs")[2]
        return _parsed(["", "with:", *_lines(listed)[1:]], False).inputs

    def base_merged_with(self, head: str) -> str:
        """The commit that checkout says this one was merged into; blank if it does not say."""
        return self._merge[1] if self._merge[0] == head else ""

    def _take(self, lines: bytes) -> None:
        merge = _MERGE.search(lines)
        if merge and not self._merge[0]:  # the first comes before any tested code has run
            self._merge = merge[1].decode(), merge[2].decode()
        for number, part in enumerate(lines.split(_OPENING)):
            if number and len(self._sections) <= _MOST_STEPS:
                self._sections.append(b"")
            self._sections[-1] += part[: _KEPT_BYTES - len(self._sections[-1])]
            if _ENDED_BADLY.search(part):
                self._failed.add(len(self._sections) - 1)


def _lines(section: bytes) -> list[str]:
    return [_TIMESTAMP.sub("", line).rstrip("\r") for line in section.decode(errors="replace").split("\n")]


def _parsed(lines: list[str], failed: bool) -> LoggedStep:
    header, _, output = "\n".join(lines).partition("\n##[endgroup]")
    title, *details = header.split("\n")
    step = LoggedStep(title, output=output, failed=failed)
    script, values = [], dict[str, str]()
    for line in details:
        coloured = _SCRIPT_LINE.fullmatch(line)
        if coloured:
            script.append(coloured[1])
        elif line in ("with:", "env:"):
            values = step.inputs if line == "with:" else step.env
        elif line.startswith("  "):
            key, _, value = line[2:].partition(":")
            values.setdefault(key, value.removeprefix(" "))
        elif values:  # the last value runs on
            values[next(reversed(values))] += f"\n{line}"
    step.script = "\n".join(script)
    return step
