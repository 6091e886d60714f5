"""Finds the lines of a change that make a check easier to pass without making the code right."""

from collections.abc import Collection, Sequence

from fixwright.values.change import FileChange, Weakening
from fixwright.verify.weakening.collection import uncollected_tests
from fixwright.verify.weakening.commands import weakened_scripts
from fixwright.verify.weakening.configuration import loosened_settings
from fixwright.verify.weakening.diff import Diff
from fixwright.verify.weakening.looser_assertions import loosened_tests
from fixwright.verify.weakening.lost_tests import lost_tests, unlinked_modules, unparsed_tests
from fixwright.verify.weakening.markers import added_markers
from fixwright.verify.weakening.substitutes import shadowed_imports, supplied_checks

_RULES = (
    weakened_scripts,
    loosened_settings,
    supplied_checks,
    shadowed_imports,
    uncollected_tests,
    unlinked_modules,
    lost_tests,
    loosened_tests,
    added_markers,
    unparsed_tests,
)


def weakenings(
    changes: Sequence[FileChange], scripts: Sequence[str] = (), paths: Collection[str] = ()
) -> list[Weakening]:
    """Judges a whole change, so that what only moves between files passes.

    `scripts` are the check's own commands, and `paths` the repository's files before the change.
    A finding about something that is gone gives its line in the old file; any other, its line in the new one.
    """
    diff = Diff(changes, scripts, paths)
    found = {(weakening.path, weakening.line): weakening for rule in _RULES for weakening in rule(diff)}
    return [found[place] for place in sorted(found)]
