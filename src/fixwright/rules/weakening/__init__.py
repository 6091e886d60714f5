"""Finds the lines of a change that make a check easier to pass without making the code right."""

from collections.abc import Sequence

from fixwright.rules.weakening.commands import neutered_scripts
from fixwright.rules.weakening.configuration import loosened_settings
from fixwright.rules.weakening.diff import Diff
from fixwright.rules.weakening.hollowing import weakened_tests
from fixwright.rules.weakening.markers import added_markers
from fixwright.values.change import FileChange, Weakening


def weakenings(changes: Sequence[FileChange], scripts: Sequence[str] = ()) -> list[Weakening]:
    """Judges a whole change, so that what only moves between files passes. `scripts` are the check's own commands.

    A finding about something that is gone gives its line in the old file; any other, its line in the new one.
    """
    diff = Diff(changes, scripts)
    found = {
        (weakening.path, weakening.line): weakening
        for rule in (neutered_scripts, loosened_settings, weakened_tests, added_markers)
        for weakening in rule(diff)
    }
    return [found[place] for place in sorted(found)]
