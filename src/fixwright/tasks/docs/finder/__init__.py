"""Finding the work for a docs task: text that is wrong, then text that is missing. It only ever reads files."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from fixwright.ecosystems.base.doc_rules import DocRules
from fixwright.ecosystems.python.docs import PYTHON
from fixwright.tasks.docs.finder.comments import CommentChecker
from fixwright.tasks.docs.finder.findings import Finding, Survey
from fixwright.tasks.docs.finder.imports import Imports
from fixwright.tasks.docs.finder.missing import missing_docstrings
from fixwright.tasks.docs.finder.references import dead_references
from fixwright.tasks.docs.finder.repository import Repository
from fixwright.tasks.docs.finder.signatures import stale_parameters
from fixwright.values.change import FileChange

__all__ = ["Finding", "Survey", "survey"]


def survey(
    root: Path, paths: Sequence[str], wanted: Callable[[str], bool], changes: Iterable[FileChange] = ()
) -> Survey:
    """Rank the work in the `wanted` files of a checkout.

    All the tracked `paths` are evidence of what exists, and the `changes` since the last refresh of what used to.
    """
    repository = Repository(root, paths, changes)
    imports, comments = Imports(repository), CommentChecker(repository)
    modules = [module for module in repository.modules.values() if module.ours and wanted(module.path)]
    sources = [source for source in repository.sources.values() if source.ours and wanted(source.path)]
    scored = [item for module in modules for item in stale_parameters(module)]
    scored += [item for source in sources for item in comments.stale(source)]
    scored += dead_references(repository, imports, list(filter(wanted, repository.pages)))
    scored += missing_docstrings(repository, imports, modules)
    scored += comments.missing(sources)
    scored.sort(key=lambda item: (item[1].kind == "missing", -item[0], item[1].path, item[1].line))
    unique: dict[tuple[str, str, str], Finding] = {}
    for _, finding in scored:
        unique.setdefault((finding.path, finding.kind, finding.name), finding)
    return Survey(list(unique.values()), _usual_styles(repository), comments.uncommented)


def _usual_styles(repository: Repository) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for rules, comment in _doc_comments(repository):
        style = next((style for style, sign in rules.styles if re.search(sign, comment)), None)
        if style:
            counts[rules.language][style] += 1
    return {language: styles.most_common(1)[0][0] for language, styles in sorted(counts.items())}


def _doc_comments(repository: Repository) -> Iterator[tuple[DocRules, str]]:
    for module in repository.modules.values():
        if module.ours:
            yield from ((PYTHON, item.docstring) for item in module.walk() if item.docstring)
    for source in repository.sources.values():
        if source.ours:
            yield from ((source.rules, item.comment) for item in source.declarations if item.comment)
