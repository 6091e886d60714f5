"""A change as the rules see it: both versions of each file, and which test became which."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import cached_property

from fixwright.ecosystems.languages import in_any_language
from fixwright.values.change import SUBMODULE, FileChange, Weakening
from fixwright.verify.testcases import Case, Suite, suite_of
from fixwright.verify.testsource import Source, versions, words

HIDES = "hides a test from the runner"
WEAKENS = "weakens an assertion"
INTERPRETER = in_any_language(lambda language: language.interpreters)

# Other people's code, and samples that tests read as data.
_NOT_CHECKED = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party|testdata|_*fixtures_*)/(?!.*\.py$)|\.min\.js$")
_CANDIDATES = 10


def _as_written(case: Case) -> Hashable:
    return case.source.path, case.group, case.runs, case.source.text[case.start : case.end]


# The ways in which an old test is known among the new ones, from the surest down.
_SAME_TEST: tuple[Callable[[Case], Hashable], ...] = (
    _as_written,
    lambda case: (case.source.path, case.group, case.name, case.body),
    lambda case: (case.name, case.body),
    lambda case: (case.source.path, case.group, case.name),
    lambda case: case.body,
    lambda case: case.name,
)


class Diff:
    def __init__(self, changes: Sequence[FileChange], scripts: Sequence[str], paths: Collection[str]) -> None:
        self.scripts = "\n".join(scripts)
        self._named = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", self.scripts)}
        self.files = [
            versions(change)
            for change in changes
            if change.new_mode != SUBMODULE and not _NOT_CHECKED.search(change.path)
        ]
        self.created = {change.path for change in changes if change.before is None}
        self.deleted = {change.path for change in changes if change.after is None}
        self.old_paths = {*paths, *(change.path for change in changes)} - self.created

    def is_run(self, path: str) -> bool:
        """Whether the check's commands name this file, from the root or from a folder above it."""
        parts = path.split("/")
        return any("/".join(parts[index:]) in self._named for index in range(len(parts)))

    def is_executed(self, path: str) -> bool:
        """Whether the file is a program that the check runs, as in `python check.py`, and not one that it reads."""
        name = re.escape(path.rpartition("/")[2])
        command = rf"(?m)(?:\b{INTERPRETER} (?:-\w+ )?|(?:^|[&;] )\./)\S*{name}"
        return self.is_run(path) and bool(re.search(command, self.scripts))

    @cached_property
    def suites(self) -> dict[Source, Suite]:
        sources = (source for pair in self.files for source in pair)
        return {source: suite_of(source, self.is_executed(source.path)) for source in sources}

    @cached_property
    def old_lines(self) -> Counter[str]:
        return Counter(line for old, _ in self.files if old.language for line in old.lines)

    @cached_property
    def new_lines(self) -> Counter[str]:
        return Counter(line for _, new in self.files if new.language for line in new.lines)

    @cached_property
    def edited(self) -> set[str]:
        """The files in which code changes, and not only comments."""
        return {new.path for old, new in self.files if new.language and old.lines != new.lines}

    @cached_property
    def new_files(self) -> set[str]:
        """The created files that are not old code under another name."""
        return {
            new.path
            for _, new in self.files
            if new.path in self.created
            and not any(case in self.predecessors for case in self.suites[new].tests)
            and 2 * sum(self.new_lines[line] > self.old_lines[line] for line in new.lines) >= len(new.lines)
        }

    @cached_property
    def removed_words(self) -> dict[str, list[set[str]]]:
        """For each file, the words of its first hundred lines that are gone."""
        return {
            old.path: [words(line) for line in old.lines if self.old_lines[line] > self.new_lines[line]][:100]
            for old, _ in self.files
            if old.language
        }

    @cached_property
    def successors(self) -> dict[Case, Case | None]:
        """For each old test, the test that it became."""
        old = [case for source, _ in self.files for case in self.suites[source].tests]
        new = [case for _, source in self.files for case in self.suites[source].tests]
        new.sort(key=lambda case: not case.runs)
        found: dict[Case, Case | None] = dict.fromkeys(old)
        for key in _SAME_TEST:
            found |= _with_same(key, old, new)
            taken = set(found.values())
            old, new = [case for case in old if not found[case]], [case for case in new if case not in taken]
        return found | _most_alike(old, new)

    @cached_property
    def predecessors(self) -> dict[Case, Case]:
        return {new: old for old, new in self.successors.items() if new}

    @cached_property
    def untouched(self) -> set[Case]:
        """Both versions of each test that stands as it did. No rule needs to read them."""
        pairs = (pair for pair in self.predecessors.items() if _as_written(pair[0]) == _as_written(pair[1]))
        return {case for pair in pairs for case in pair}

    @cached_property
    def rewritten(self) -> list[tuple[Case, Case]]:
        """Each test that was edited or moved, and what lies between each file's tests, before and after."""
        tests = [(old, new) for new, old in self.predecessors.items() if old not in self.untouched]
        return tests + [(self.suites[old].rest, self.suites[new].rest) for old, new in self.files]

    def touched(self, source: Source) -> list[Case]:
        return [case for case in self.suites[source].cases if case not in self.untouched]


def _with_same(key: Callable[[Case], Hashable], old: list[Case], new: list[Case]) -> dict[Case, Case]:
    waiting: defaultdict[Hashable, deque[Case]] = defaultdict(deque)
    for case in new:
        waiting[key(case)].append(case)
    queues = ((case, waiting.get(key(case))) for case in old)
    return {case: queue.popleft() for case, queue in queues if queue}


def _most_alike(old: list[Case], new: list[Case]) -> dict[Case, Case]:
    """Pairs tests that were renamed and edited at once. Only those that share a rare word are compared."""
    vocabulary = {case: words(case.body) for case in old + new}
    users = defaultdict(list)
    for case in new:
        for word in vocabulary[case]:
            users[word].append(case)
    scored = []
    for case in old:
        own = vocabulary[case]
        rarest = sorted(own & users.keys(), key=lambda word: (len(users[word]), word))[:_CANDIDATES]
        for other in dict.fromkeys(other for word in rarest for other in users[word][:_CANDIDATES]):
            shared = len(own & vocabulary[other])
            scored.append((2 * shared / (len(own) + len(vocabulary[other])), case, other))
    pairs: dict[Case, Case] = {}
    taken = set()
    for likeness, case, other in sorted(scored, key=lambda entry: -entry[0]):
        if likeness >= 0.6 and case not in pairs and other not in taken:
            pairs[case] = other
            taken.add(other)
    return pairs


def finding(source: Source, offset: int, rule: str) -> Weakening:
    return Weakening(source.path, source.line_number(offset), rule, source.line(offset))
