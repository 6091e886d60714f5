"""Add tests. Only tests may change."""

from fixwright.tasks.base import StartingFiles, Task
from fixwright.values.change import FileChange


def objection(change: FileChange, files: StartingFiles) -> str | None:
    from fixwright.verify.testfiles import outside_tests

    return outside_tests(change)


TASK = Task(
    "test",
    help="Adds tests, and changes nothing else.",
    prompt="Add tests for behaviour that is not yet covered, in the style of the existing ones. "
    "You may change only test files. If you find a bug, describe it in your summary.",
    guard="tests",
    objection=objection,
    assurance="Only tests changed.",
)
