"""Finds the new test that fails on the starting source only because what it tests is not there yet.

Such a test can fail by an assertion: a missing export is `undefined`, and `getattr` has a default.
"""

import logging
import posixpath
import re
from functools import cache

from fixwright.ecosystems.languages import language_of
from fixwright.verify.named_tests import tests_named
from fixwright.verify.observations import Observation
from fixwright.verify.sides import Sides
from fixwright.verify.testcases import Suite, suite_of
from fixwright.verify.testsource import Source, versions, words
from fixwright.workspace.store import Store

MOST_READ = 20  # files that hold a name, before it is taken to be an old one
_DEFINITION = re.compile(
    r"\b(?:def|function\*?|class|func|fn) (\w++)"
    r"|^(?:export )?(?:const|let|var) (\w++)"
    r"|^(?:\w++\.)*+(\w++)(?:: [^=\n]++)? ?=(?!=)"
    r"|^[ \t]++([A-Z][A-Z_\d]++) ?[=:]",
    re.MULTILINE,
)


class NewNames:
    """The functions, classes and constants that the change defines, and that no code at the start knew."""

    def __init__(self, sides: Sides, store: Store) -> None:
        self._sides, self._store = sides, store
        self._defined: set[str] = set()
        for change in sides.source:
            old, new = versions(change)
            if new.language:
                self._defined |= set(map("".join, _DEFINITION.findall(new.code))) - words(old.code)
        self._is_new, self._suite = cache(self._unknown_at_start), cache(self._read_suite)

    def needed_by(self, failure: Observation) -> bool:
        """Whether the test names one, up to the line at which it fails."""
        if not (self._defined and failure.file):
            return False
        needed = list(filter(self._is_new, self._defined & _names_used(self._suite(failure.file), failure)))
        if needed:
            logging.getLogger(__name__).debug("%s is no witness: it needs the new %s", failure.name, needed)
        return bool(needed)

    def _read_suite(self, path: str) -> Suite:
        return suite_of(Source(path, self._store.read(self._sides.final, path)), is_all_tests=True)

    def _unknown_at_start(self, name: str) -> bool:
        start = self._sides.start
        paths = list(filter(language_of, self._store.git.names("grep", "-lzIFw", "-e", name, start, ok=(0, 1))))
        if len(paths) > MOST_READ:
            return False
        files = map(Source, paths, self._store.blobs(paths))
        return not any(name in words(source.code) for source in files)


def _names_used(suite: Suite, failure: Observation) -> set[str]:
    """Those in its code, and those that make up a whole string."""
    source, used = suite.source, set[str]()
    frame = re.escape(posixpath.basename(source.path)) + r'(?::|", line )(\d+)'
    failing_lines = set(map(int, re.findall(frame, failure.output)))
    for case in tests_named(suite.tests, failure.name):
        starts = [match.end() for match in re.compile(r"\n[ \t]*").finditer(source.code, case.start, case.end)]
        failing = [start for start in starts if source.line_number(start) in failing_lines]
        end = source.statement_end(failing[-1], case.end) if failing else case.end
        used |= words(source.code[case.body_start : end])
        used.update(re.findall(r"[\"'](\w+)[\"']", source.plain[case.body_start : end]))
    return used
