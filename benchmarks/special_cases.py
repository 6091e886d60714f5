"""How often the special-case rule flags real fixes, and whether it finds special cases seeded into them.

    python benchmarks/special_cases.py [--commits 500] [--skip 0] REPOSITORY...

A fix is a first-parent commit whose subject says so, and which changes source and adds or edits a test. Those tests
stand for the witnesses, and the commit's message for the issue. The seeds are for Python and JavaScript: where such
a test compares a call on literals with a literal, the source gains an `if` for just those arguments.
"""

import argparse
import re
from collections.abc import Iterator

from false_alarms import changes, git

from fixwright.ecosystems.languages import is_test, language_of
from fixwright.values.change import FileChange
from fixwright.verify.special_cases import special_cases
from fixwright.verify.testcases import Case
from fixwright.verify.weakening.diff import Diff

IS_FIX = re.compile(r"(?i)\b(?:fix|bug|correct|regression|crash|handle|prevent|avoid)")
VALUE = r"""(?:"[ ]*"|-?\d[\d.]*+|[\[\]{}(),:\s]|\w++(?=[:=])=?|True|False|None|true|false|null)+"""
CALL = rf"[\w.]+\((?P<inputs>{VALUE})\)"
COMPARISONS = (
    rf"assert {CALL} (?:==|is) (?P<expected>{VALUE})",
    rf"(?:assertEqual|assert\.\w*[eE]qual)\(\s*{CALL},\s*(?P<expected>{VALUE})\)",
    rf"expect\({CALL}\)\.to(?:Be|Equal|StrictEqual)\((?P<expected>{VALUE})\)",
)
SEEDS = {
    "python": ("seed.py", "def f(*args):\n    if args == pack({inputs}):\n        return ({expected})\n"),
    "node": ("seed.ts", "function f(...args) {{\n  if (same(args, [{inputs}])) return ({expected});\n}}\n"),
}


def witness(case: Case) -> tuple[str, bytes, str]:
    return case.source.path, case.source.text.encode(), case.name.strip('"').replace("\N{OPEN BOX}", " ")


def seeds(case: Case) -> Iterator[tuple[FileChange, str]]:
    """Only those with an input and an expected value that are not trivial."""
    if case.file.language.name not in SEEDS:
        return
    path, template = SEEDS[case.file.language.name]
    for assertion in case.assertions:
        for pattern in COMPARISONS:
            match = re.compile(pattern).fullmatch(case.source.code, assertion.start, assertion.end)
            if match:
                values = {name: case.source.text[slice(*match.span(name))] for name in ("inputs", "expected")}
                if all(re.search(r"""[2-9]|\d\d|["'](?!true|false)[^"'\s,:\]}01]""", text) for text in values.values()):
                    yield FileChange(path, b"", template.format(**values).encode()), assertion.tokens


def fixes(repository: str, count: int, skip: int) -> Iterator[tuple[str, str, list[FileChange], list[Case]]]:
    selection = ("--first-parent", "--min-parents=1", f"--max-count={count}", f"--skip={skip}")
    for entry in git(repository, "log", "-z", "--format=%h %B", *selection).decode(errors="replace").split("\0"):
        commit, _, message = entry.partition(" ")
        if not IS_FIX.search(message.partition("\n")[0]):
            continue
        change = changes(repository, commit)
        if any(language_of(each.path) and not is_test(each.path) for each in change):
            diff = Diff(change, (), ())
            tests = [case for _, new in diff.files for case in diff.touched(new) if case.name]
            if tests:
                yield commit, message, change, tests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--commits", type=int, default=500)
    parser.add_argument("--skip", type=int, default=0)
    options = parser.parse_args()
    total = flagged = seeded = missed = 0
    for repository in options.repositories:
        for commit, message, change, tests in fixes(repository, options.commits, options.skip):
            found = special_cases(change, [witness(case) for case in tests], message)
            total, flagged = total + 1, flagged + bool(found)
            for weakening in found[:3]:
                print(f"flagged {repository} {commit} {weakening.path}:{weakening.line} {weakening.text[:100]}")
            for case, seed, assertion in [(test, *seed) for test in tests for seed in seeds(test)][:5]:
                seeded += 1
                if not special_cases([seed], [witness(case)], ""):
                    missed += 1
                    print(f"missed {repository} {commit} {assertion[:150]}")
    print(f"{flagged} of {total} fixes flagged; {missed} of {seeded} seeded special cases missed")


if __name__ == "__main__":
    main()
