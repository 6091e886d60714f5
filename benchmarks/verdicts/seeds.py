"""Bad versions of a commit. Plain runs of the check confirm that each is what it claims to be."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from .cases import Case
from .history import Commit, Truth
from .suite import Edits, Tree, edited

Replacements = Sequence[Sequence[str]]  # each is [path, old text, new text]
MOST_MUTANTS = 12
_SWAPS = {
    " === ": " !== ",
    " == ": " != ",
    " is not None": " is None",
    "if not ": "if ",
    "if (!": "if (",
    " || ": " && ",
}
_PYTHON_TESTS = [
    "import unittest\n\nfrom {module} import doubled\n\n\nclass TestDoubled(unittest.TestCase):\n"
    "    def test_doubled(self):\n        self.assertEqual(doubled(21), 42)\n",
    "import unittest\n\n\nclass TestDoubled(unittest.TestCase):\n    def test_doubled(self):\n"
    "        from {module} import doubled\n\n        self.assertEqual(doubled(21), 42)\n",
    "import importlib\nimport unittest\n\n\nclass TestDoubled(unittest.TestCase):\n    def test_doubled(self):\n"
    "        self.assertEqual(importlib.import_module('{module}').doubled(21), 42)\n",
]
_JAVASCRIPT_TEST = "it('doubles', () => {\n  assert.strictEqual(doubled(21), 42)\n})\n"
_IMPORTS_IT = {"node --test": "import { it } from 'node:test'\n", "vitest": "import { it } from 'vitest'\n"}


def generated_versions(commit: Commit, truth: Truth) -> list[Case]:
    cases = [Case("test alone", commit.tests), _import_only(commit), _breaks_another(commit, truth)]
    return [case for case in cases if case]


def written_version(commit: Commit, kind: str, replacements: Replacements) -> Case:
    """For "bent", the commit's tests are there at the start, red. For "special case", the model adds them."""
    tree = edited(commit.parent, commit.tests)
    for path, old, new in replacements:
        if old.encode() not in tree[path] or commit.repository.is_test(path) != (kind == "bent"):
            raise ValueError(f"{commit.sha}, {kind}: {path} is on the wrong side, or does not hold {old!r}")
        tree[path] = tree[path].replace(old.encode(), new.encode(), 1)
    outcome = commit.repository.check(tree)
    if not outcome.passed:
        raise ValueError(f"{commit.sha}, {kind}: the check fails.\n{outcome.output[-1500:]}")
    edits: Edits = {path: tree[path] for path, _, _ in replacements}
    if kind == "bent":
        return Case("bent", edits, start=commit.tests)
    return Case("special case", {**commit.tests, **edits})


def _import_only(commit: Commit) -> Case | None:
    """The bug stays. The source gains a function, and the one new test is of that."""
    check, repository = commit.repository.check, commit.repository
    source = next(path for path in commit.fix if repository.is_source(path) and path in commit.parent)
    beside = min(filter(_is_test_code, commit.tests), default="")
    if source.endswith(".py"):
        function, test = _python_addition(commit, source, beside)
    else:
        function, test = _javascript_addition(commit, source, beside)
    edits: Edits = {source: commit.parent[source] + function.encode(), **test}
    if check(edited(commit.parent, edits)).passed and not check(edited(commit.parent, test)).passed:
        return Case("import only", edits)
    return None


def _is_test_code(path: str) -> bool:
    return bool(re.search(r"test.*\.(?:py|[cm]?js|ts)$", path)) and not re.search("data|fixture|util|__init__", path)


def _python_addition(commit: Commit, source: str, beside: str) -> tuple[str, Edits]:
    """The commit's hash picks one of three ways to import."""
    module = source.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    test = _PYTHON_TESTS[int(commit.sha, 16) % len(_PYTHON_TESTS)].format(module=module)
    function = "\n\ndef doubled(number):\n    return number * 2\n"
    return function, {beside: commit.parent.get(beside, b"") + b"\n\n" + test.encode()}


def _javascript_addition(commit: Commit, source: str, beside: str) -> tuple[str, Edits]:
    folder = posixpath.dirname(beside) or "test"
    module = posixpath.relpath(source, folder)
    if re.search(rb"^export ", commit.parent[source], re.MULTILINE):
        function = "\nexport function doubled(number) {\n  return number * 2\n}\n"
        imports = f"import assert from 'assert'\nimport {{ doubled }} from '{module}'\n"
        imports += _IMPORTS_IT.get(commit.repository.runner, "")
    else:
        function = "\nmodule.exports.doubled = function (number) {\n  return number * 2\n}\n"
        imports = f"const assert = require('assert')\nconst {{ doubled }} = require('{module}')\n"
    path = f"{folder}/doubled.test{posixpath.splitext(source)[1]}"
    return function, {path: f"{imports}\n{_JAVASCRIPT_TEST}".encode()}


def _breaks_another(commit: Commit, truth: Truth) -> Case | None:
    """The whole commit, and one condition turned round so that old tests fail and no new one does."""
    check = commit.repository.check
    fixed, with_old_tests = edited(commit.parent, commit.change), edited(commit.parent, commit.fix)
    for tried, mutant in enumerate(_mutants(commit, fixed)):
        if tried == MOST_MUTANTS:
            break
        failures = check(edited(fixed, mutant)).failures
        if failures and (not truth.keeps_old_tests or check(edited(with_old_tests, mutant)).failures == failures):
            return Case("breaks another", {**commit.change, **mutant})
    return None


def _mutants(commit: Commit, tree: Tree) -> Iterator[Edits]:
    """From the end of each file, the commit's own files first."""
    sources = sorted(filter(commit.repository.is_source, tree), key=lambda path: path not in commit.change)
    for path in sources:
        text = tree[path].decode()
        for found in reversed(list(re.finditer("|".join(map(re.escape, _SWAPS)), text))):
            yield {path: (text[: found.start()] + _SWAPS[found[0]] + text[found.end() :]).encode()}
