"""Tests that compare the installed version with git's. Setup installed the starting commit, so any other fails them."""

import re
from dataclasses import replace

from fixwright.verify.observations import Observation
from fixwright.verify.reruns import TreeRuns
from fixwright.verify.verdict import Evidence

_NAMES_A_COMMIT = re.compile(r"\d[+-]g?[0-9a-f]{7}")  # as in 1.2.dev3+g1a2b3c4
ANY_COMMIT = "It fails on any new commit, since the version that was installed is the starting commit's."
_EMPTY_COMMITS_RUN = 100  # a `repeat` of its own, as that commit has the starting tree


def suspects(evidence: Evidence) -> list[Observation]:
    return [each for each in evidence.broken if each.test and _NAMES_A_COMMIT.search(each.output)]


def set_aside(evidence: Evidence, start: TreeRuns, empty_commit: TreeRuns) -> None:
    """Those that pass alone at the start, and fail over a version on a commit that changes nothing."""
    tests = suspects(evidence)
    before, after_nothing = start.run(tests, repeat=1), empty_commit.run(tests, _EMPTY_COMMITS_RUN)
    for test in tests:
        found = after_nothing.find(test)
        if before.passes(test) and found and found.red and _NAMES_A_COMMIT.search(found.output):
            evidence.broken.remove(test)
            evidence.cannot_run.append(replace(test, remark=ANY_COMMIT))
