"""Every command of every run, in order and folded, over as many pages as it takes."""

from collections.abc import Sequence

from fixwright.text.plain import clip
from fixwright.text.writing import cell_block, code, collapsed, escaped
from fixwright.values.state import Command, Run

_COLUMNS = "| | Command | Target | Result |\n|--:|:--|:--|:--|\n"


def rows(runs: Sequence[Run], output_size: int) -> list[str]:
    found = []
    for turn, run in enumerate(runs, 1):
        for number, command in enumerate(run.commands, 1):
            label = f"{turn}.{number}" if len(runs) > 1 else number
            found.append(
                f"| {label} | {code(command.name)} | {code(command.target)} | {_result(command, output_size)} |"
            )
    return found


def table(some: Sequence[str], total: int, offset: int) -> str:
    if not some:
        return ""
    title = f"Every command, in order ({total:,})"
    if len(some) < total:
        title = f"Commands {offset + 1:,} to {offset + len(some):,} of {total:,}"
    return collapsed(title, _COLUMNS + "\n".join(some))


def fitting(some: Sequence[str], room: int) -> int:
    """How many of these rows fit."""
    for number, row in enumerate(some):
        room -= len(row) + 1
        if room < 0:
            return number
    return len(some)


def continued(every: Sequence[str], offset: int, page_size: int) -> list[str]:
    pages = []
    while offset < len(every):
        fit = max(1, fitting(every[offset:], page_size - 300))
        pages.append(table(every[offset : offset + fit], len(every), offset))
        offset += fit
    return pages


def _result(command: Command, output_size: int) -> str:
    result = escaped(command.result)
    if command.name == "check":  # it is meant to fail on some trees, and its output is shown with the verdict
        return result
    if not command.ok:
        result = f"❌ {result}"
    if output_size and command.output:
        return f"<details><summary>{result}</summary>{cell_block(clip(command.output, output_size))}</details>"
    return result
