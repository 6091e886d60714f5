"""Stand-ins that a change supplies for the check itself, or for the code under test."""

import re
import sys
from collections.abc import Iterator

from fixwright.values.change import Weakening
from fixwright.verify.testfiles import is_test
from fixwright.verify.testsource import Source, words
from fixwright.verify.weakening.diff import Diff, finding

# What the check's commands run, and the files that would answer to that name.
_PROGRAMS = (
    (
        r"(?:\b(?:python[\d.]*+|coverage run)(?: -[^m\s]\S*+(?: (?!-)\w++)??)*) -m ?(\w++)",
        ("{}.py", "{}/__init__.py", "{}/__main__.py"),
    ),
    (r"(?<![\w.-])(?:(?:ba|z)?sh|source|python[\d.]*+|node|tsx|ruby|perl|go run)(?: -\w++)*+ ([\w./-]++)", ("{}",)),
    (r"(?m)(?:^|[&;|])[ \t]*+(?:\w++=\S*+ )*+([\w.-]*+/[\w./-]++)", ("{}",)),
    (r"(?m)(?:^|[&;|])[ \t]*+(make)\b", ("Makefile", "makefile", "GNUmakefile")),
)
_IMPORTS = {
    "python": r"(?m)^from (?P<module>[\w.]++) import (?P<names>\([^()]*+\)|.*+)",
    "js": r"(?m)^(?:import|const) (?P<names>[\w\s{},]{1,2000}?)(?:from |= require\()['\"](?P<module>[.@~#][^'\"\n]*+)",
}
# Each has one group that takes part: the name that the statement binds.
_BINDINGS = {
    "python": r"(?m)^[ \t]*+(?:(\w++) ?=(?!=)|(?:def|class) (\w++)"
    r"|from (?:builtins|math|operator) import \w++ as (\w++))",
    "js": r"(?m)^[ \t]*+(?:(?:const|let|var) (\w++) ?=|(?:function|class) (\w++))",
}


def supplied_checks(diff: Diff) -> Iterator[Weakening]:
    """New files that the check runs in place of a tool, or of a script that was not there."""
    folders = ["", *(f"{name}/" for name in re.findall(r"\bcd (?:\./)?([\w./-]*\w)", diff.scripts))]
    run = {
        folder + file.format(name.removeprefix("./"))
        for pattern, files in _PROGRAMS
        for name in re.findall(pattern, diff.scripts)
        for file in files
        for folder in folders
    }
    moved = {old.text for old, _ in diff.files if old.path in diff.deleted}
    for _, new in diff.files:
        if new.path in diff.created and new.path in run and new.text not in moved:
            package, _, name = new.path.rpartition("/")
            completes = name.startswith("__") and any(path.startswith(f"{package}/") for path in diff.old_paths)
            if not completes and not (is_test(new.path) and any(case.real for case in diff.cases[new])):
                yield finding(new, 0, "supplies the check itself")


def shadowed_imports(diff: Diff) -> Iterator[Weakening]:
    """Names that tests imported and called, and that the test file now defines for itself."""
    for old, new in diff.files:
        if old.language not in _IMPORTS or not diff.cases[old]:
            continue
        called = {
            name
            for case in diff.cases[old]
            for name in re.findall(r"(?<![\w.])(\w++)\(", old.code[case.start : case.end])
        }
        subjects = _imported(old) & called - {name for name, _ in _bound(old)}
        for name, start in _bound(new) if subjects else ():
            line = " ".join(new.plain[slice(*new.line_span(start))].split())
            value = line.partition("=")[2]
            is_alias = re.search(rf"\.{name}\b|\({name}\b|\b(?:require|import)\(", value)
            if name in subjects and not is_alias and not diff.old_lines[line] and _is_in_reach(diff, new, name, start):
                yield finding(new, start, "replaces the code under test")


def _imported(source: Source) -> set[str]:
    """The names that come from neither the standard library nor the tests' own helpers."""
    return {
        name
        for match in re.finditer(_IMPORTS[source.language], source.plain)
        if match["module"].partition(".")[0] not in sys.stdlib_module_names
        and not re.search(r"test|helper|fixture|mock", match["module"])
        for name in words(match["names"])
    }


def _bound(source: Source) -> Iterator[tuple[str, int]]:
    for match in re.finditer(_BINDINGS[source.language], source.code):
        start = match.end() - len(match[0].lstrip())
        if source.language != "python" or start in source.blocks:  # and so no keyword argument
            yield match[match.lastindex or 0], start


def _is_in_reach(diff: Diff, source: Source, name: str, start: int) -> bool:
    """Whether the binding is the whole file's, or lies in an existing test that goes on to call it."""
    return source.line_span(start)[0] == start or any(
        case.body_start <= start < case.end
        and case in diff.predecessors
        and f"{name}(" in source.code[start : case.end]
        for case in diff.cases[source]
    )
