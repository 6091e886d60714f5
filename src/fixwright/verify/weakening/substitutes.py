"""Stand-ins that a change supplies for the check itself, or for the code under test."""

import re
from collections.abc import Iterator

from fixwright.ecosystems.languages import LANGUAGES, is_test
from fixwright.values.change import Weakening
from fixwright.verify.testcases import Suite
from fixwright.verify.testsource import Source, words
from fixwright.verify.weakening.diff import INTERPRETER, Diff, finding

# What the check's commands run, and the files that would answer to that name.
_PROGRAMS = {
    rf"(?<![\w.-]){INTERPRETER}(?: -\w++)*+ ([\w./-]++)": ("{}",),
    **{command: files for language in LANGUAGES for command, files in language.programs.items()},
}


def supplied_checks(diff: Diff) -> Iterator[Weakening]:
    """New files that the check runs in place of a tool, or of a script that was not there."""
    moved = {old.text for old, _ in diff.files if old.path in diff.deleted}
    supplied = diff.created & _files_run_by(diff.scripts)
    for _, new in diff.files:
        if new.path not in supplied or new.text in moved:
            continue
        package, _, name = new.path.rpartition("/")
        completes = name.startswith("__") and any(path.startswith(f"{package}/") for path in diff.old_paths)
        is_real_test = is_test(new.path) and any(case.real for case in diff.suites[new].cases)
        if not completes and not is_real_test:
            yield finding(new, 0, "supplies the check itself")


def _files_run_by(scripts: str) -> set[str]:
    folders = ["", *(f"{name}/" for name in re.findall(r"\bcd (?:\./)?([\w./-]*\w)", scripts))]
    found: set[str] = set()
    for command, files in _PROGRAMS.items():
        for name in re.findall(command, scripts):
            found.update(folder + file.format(name.removeprefix("./")) for file in files for folder in folders)
    return found


def shadowed_imports(diff: Diff) -> Iterator[Weakening]:
    """Names that tests imported and called, and that the test file now defines for itself."""
    for old, new in diff.files:
        subjects = _subjects(diff.suites[old]) if diff.suites[old].holds_tests else set()
        for name, start in _bound(new) if subjects else ():
            if name not in subjects:
                continue
            line = new.plain_line(start)
            is_alias = re.search(rf"\.{name}\b|\({name}\b|\b(?:require|import)\(", line.partition("=")[2])
            if not is_alias and not diff.old_lines[line] and _is_in_reach(diff, new, name, start):
                yield finding(new, start, "replaces the code under test")


def _subjects(suite: Suite) -> set[str]:
    """The names that the tests call, and take from the project's own code."""
    source, imported = suite.source, set[str]()
    for match in source.matches("imported"):
        module = source.text[slice(*match["module"])]
        if not re.search(f"{suite.language.foreign_modules}|test|helper|fixture|mock", module):
            imported |= words(source.code[slice(*match["imported"])])
    if not imported:
        return imported
    bodies = " ".join(source.code[case.start : case.end] for case in suite.tests)
    redefined = {name for name, start in _bound(source) if "require(" not in source.plain_line(start)}
    return imported.intersection(re.findall(r"(?<![\w.])(\w++)\(", bodies)) - redefined


def _bound(source: Source) -> list[tuple[str, int]]:
    return [(source.text[start:end], start) for start, end in source.spans("binding")]


def _is_in_reach(diff: Diff, source: Source, name: str, start: int) -> bool:
    """Whether the binding is the whole file's, or lies in an existing test that goes on to call it."""
    return not source.text[source.line_span(start)[0]].isspace() or any(
        case.body_start <= start < case.end
        and case in diff.predecessors
        and f"{name}(" in source.code[start : case.end]
        for case in diff.suites[source].tests
    )
