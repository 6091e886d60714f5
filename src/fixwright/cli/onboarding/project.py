"""A repository's files and workflows, as they stand in the working tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fixwright.ci.files import WorkflowFiles
from fixwright.ci.usual import UsualJob, jobs_of, on_a_pull_request, usual_jobs
from fixwright.ci.workflows import WORKFLOW_PATH, Workflow
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.workspace.checkout import Checkout

_ANY_PULL_REQUEST = on_a_pull_request("/workspace", "", "")


@dataclass(frozen=True)
class Project(ProjectFolder):
    """The repository's root."""

    root: Path = Path()
    workflows: Sequence[Workflow] = ()
    ci: Sequence[Workflow] = ()  # those that judge branches

    @classmethod
    def of(cls, checkout: Checkout) -> "Project":
        names = checkout.git.names("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        deleted = checkout.git.names("ls-files", "-z", "--deleted")
        return cls.at(checkout.root, sorted(set(names) - set(deleted)))

    @classmethod
    def at(cls, root: Path, files: Sequence[str]) -> "Project":
        def read(path: str) -> bytes | None:
            return (root / path).read_bytes() if path in files and (root / path).is_file() else None

        folder = ProjectFolder(read, files)
        workflows = [Workflow.parse(path, folder.text(path)) for path in folder.matching(WORKFLOW_PATH)]
        ci = [workflow for workflow in workflows if _is_ci(workflow, workflows, folder)]
        scripts = "\n".join(script for workflow in ci for script in workflow.scripts())
        return cls(read, files, scripts, root, workflows, ci)

    def usual_jobs(self) -> list[UsualJob]:
        """The jobs that a run with no `verify` takes its check from, as far as this repository's files show them."""
        return usual_jobs(WorkflowFiles(self), _ANY_PULL_REQUEST)


def _is_ci(workflow: Workflow, everything: Sequence[Workflow], folder: ProjectFolder) -> bool:
    if not workflow.may_be_ci or any(workflow.our_steps()):  # one that runs Fixwright mends itself
        return False
    called = [other for other in everything if other.path in (uses[2:] for uses in workflow.called)]
    if workflow.checks_elsewhere or any(each.builds_or_checks for each in (workflow, *called)):
        return True
    return bool(jobs_of(workflow.path, WorkflowFiles(folder), _ANY_PULL_REQUEST))
