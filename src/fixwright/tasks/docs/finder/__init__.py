"""Finding the work for a docs task: text that is wrong, then text that is missing. It only ever reads files."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from fixwright.tasks.docs.finder.findings import Finding, Survey
from fixwright.tasks.docs.finder.missing import missing_docstrings
from fixwright.tasks.docs.finder.references import dead_references
from fixwright.tasks.docs.finder.repository import Repository
from fixwright.tasks.docs.finder.signatures import stale_parameters, style_of

__all__ = ["Finding", "Survey", "survey"]


def survey(root: Path, paths: Sequence[str], wanted: Callable[[str], bool]) -> Survey:
    """Rank the work in the `wanted` files of a checkout. All the tracked `paths` are evidence of what exists."""
    repository = Repository(root, paths)
    modules = [module for module in repository.modules.values() if module.ours]
    chosen = [module for module in modules if wanted(module.path)]
    scored = [
        *(item for module in chosen for item in stale_parameters(module)),
        *dead_references(repository, [path for path in repository.pages if wanted(path)]),
        *missing_docstrings(repository, chosen),
    ]
    scored.sort(key=lambda item: (item[1].kind == "missing", -item[0], item[1].path, item[1].line))
    unique: dict[tuple[str, str, str], Finding] = {}
    for _, finding in scored:
        unique.setdefault((finding.path, finding.kind, finding.name), finding)
    styles = Counter(style_of(item.docstring) for module in modules for item in module.walk() if item.docstring)
    return Survey(list(unique.values()), next((style for style, _ in styles.most_common() if style), None))
