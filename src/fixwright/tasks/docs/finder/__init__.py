"""Finding the work for a docs task: text that is wrong, then text that is missing. It only ever reads files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from fixwright.tasks.docs.finder.findings import Finding, Survey
from fixwright.tasks.docs.finder.imports import Imports
from fixwright.tasks.docs.finder.missing import missing_docstrings
from fixwright.tasks.docs.finder.references import dead_references
from fixwright.tasks.docs.finder.repository import Repository
from fixwright.tasks.docs.finder.signatures import stale_parameters, usual_style

__all__ = ["Finding", "Survey", "survey"]


def survey(root: Path, paths: Sequence[str], wanted: Callable[[str], bool]) -> Survey:
    """Rank the work in the `wanted` files of a checkout. All the tracked `paths` are evidence of what exists."""
    repository = Repository(root, paths)
    imports = Imports(repository)
    modules = [module for module in repository.modules.values() if module.ours]
    chosen = [module for module in modules if wanted(module.path)]
    scored = [item for module in chosen for item in stale_parameters(module)]
    scored += dead_references(repository, imports, list(filter(wanted, repository.pages)))
    scored += missing_docstrings(repository, imports, chosen)
    scored.sort(key=lambda item: (item[1].kind == "missing", -item[0], item[1].path, item[1].line))
    unique: dict[tuple[str, str, str], Finding] = {}
    for _, finding in scored:
        unique.setdefault((finding.path, finding.kind, finding.name), finding)
    return Survey(list(unique.values()), usual_style(modules))
