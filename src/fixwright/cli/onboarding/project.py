"""A repository's files and workflows, as they stand in the working tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fixwright.ci.workflows import WORKFLOW_PATH, Workflow
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.workspace.checkout import Checkout


@dataclass(frozen=True)
class Project(ProjectFolder):
    """The repository's root."""

    workflows: Sequence[Workflow] = ()
    ci: Sequence[Workflow] = ()  # those that judge branches

    @classmethod
    def of(cls, checkout: Checkout) -> "Project":
        names = checkout.git.names("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        deleted = checkout.git.names("ls-files", "-z", "--deleted")
        return cls.at(checkout.root, sorted(set(names) - set(deleted)))

    @classmethod
    def at(cls, root: Path, files: Sequence[str]) -> "Project":
        folder = ProjectFolder(root, files)
        workflows = [Workflow.parse(path, folder.text(path)) for path in folder.matching(WORKFLOW_PATH)]
        ci = [workflow for workflow in workflows if workflow.is_ci]
        scripts = "\n".join(script for workflow in ci for script in workflow.scripts())
        return cls(root, files, scripts, workflows, ci)
