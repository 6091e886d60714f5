"""Bring the documentation in line with the code. Only prose, docstrings and comments may change."""

from fixwright.github.api import Api
from fixwright.tasks.base import FoundWork, StartingFiles, Task
from fixwright.values.change import FileChange
from fixwright.values.plan import Plan, Skip
from fixwright.workspace.remote import Remote
from fixwright.workspace.tree import Tree


def objection(change: FileChange, files: StartingFiles) -> str | None:
    from fixwright.tasks.docs.guard import beyond_docs
    from fixwright.tasks.docs.guard.surroundings import surroundings_of

    return beyond_docs(change) or surroundings_of(files).objection(change)


def find_work(plan: Plan, tree: Tree, api: Api, remote: Remote) -> FoundWork | Skip:
    from fixwright.tasks.docs.backlog import work_for_refresh

    return work_for_refresh(plan, tree, api, remote)


TASK = Task(
    "docs",
    prompt="Bring the documentation in line with the code. Correct what is wrong before adding what is missing. "
    "Read the code before you describe it, keep each addition short, and leave correct text alone. "
    "You may change only prose files, docstrings and comments.",
    guard="docs",
    objection=objection,
    assurance="Only comments and documentation changed: the code is the same.",
    can_mend_checks=False,
    refresh=True,
    find_work=find_work,
)
