"""Improve the code's structure. The check must pass before and after, and no assertion may change."""

from fixwright.tasks.base import StartingFiles, Task
from fixwright.values.change import FileChange


def objection(change: FileChange, files: StartingFiles) -> str | None:
    from fixwright.verify.testfiles import touched_assertions

    return touched_assertions(change)


TASK = Task(
    "refactor",
    help="Improves the structure of the code, which must pass the same tests.",
    prompt="Improve the code's structure without changing its behaviour. Leave the tests' assertions alone.",
    guard="refactor",
    objection=objection,
    needs_passing_check=True,
)
