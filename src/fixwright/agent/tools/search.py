"""Searching the repository's text and its file names."""

import fnmatch
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from fixwright.agent.tools.base import Arguments, Done, Tool, argument, schema
from fixwright.agent.tools.installed import Installed, IsSetUp
from fixwright.sandbox import Sandbox
from fixwright.text.plain import count
from fixwright.values.errors import Refusal
from fixwright.workspace.command import GitError
from fixwright.workspace.tree import Tree

MOST, WIDEST = 60, 240
DECLARATION = {
    "name": "search",
    "description": "Find lines by Perl regex, or files by glob or substring (names=true). path: folder or glob.",
    "input_schema": schema(["pattern"], pattern={"type": "string"}, path={"type": "string"}, names={"type": "boolean"}),
}


@dataclass(frozen=True)
class _Query:
    pattern: str
    where: str
    names: bool

    @property
    def pathspec(self) -> str:
        return f":(glob)./{self.where}" if "**" in self.where else f"./{self.where}"


def search(tree: Tree, sandbox: Sandbox | None = None, is_set_up: IsSetUp = lambda patience: True) -> Tool:
    """With a `sandbox`, the installed dependencies are searched when nothing in the repository matches."""
    installed = Installed(tree, sandbox, is_set_up, MOST + 1, WIDEST) if sandbox else None
    return Tool(DECLARATION, _describe, lambda arguments: _run(tree, installed, _query(tree, arguments)))


def _describe(arguments: Arguments) -> tuple[str, str]:
    return "search", " in ".join(str(arguments[name]) for name in ("pattern", "path") if arguments.get(name))


def _query(tree: Tree, arguments: Arguments) -> _Query:
    pattern = argument(arguments, "pattern", str)
    if not pattern or len(pattern) > 2000 or re.search("[\0\n]", pattern):
        raise Refusal("`pattern` must be one line of at most 2,000 characters.")
    where = tree.resolve(argument(arguments, "path", str, ".") or ".")
    return _Query(pattern, where, argument(arguments, "names", bool, False))


def _run(tree: Tree, installed: Installed | None, query: _Query) -> Done:
    found = _names(tree, query) if query.names else _either_way(query, lambda syntax: _lines(tree, syntax, query))
    if installed and found and not installed.is_set_up(0):
        return _answer(found, [])
    folders = _in_reach(installed.folders, query.where) if installed else []
    if not installed or not folders:
        return _answer(found, [])
    listed = ", ".join(folders[:5])
    if found:
        return _answer(found, [f"[Installed dependencies were passed over. To search one, give it as path: {listed}]"])
    if query.names:
        found = installed.names(query.pattern, query.where)
    else:
        found = _either_way(query, lambda syntax: installed.lines(syntax, query.pattern, query.pathspec))
    return _answer(found, [f"[Nothing in the repository matches, so installed dependencies were searched: {listed}]"])


def _in_reach(folders: list[str], where: str) -> list[str]:
    """The folders in which a search of `where` could find something."""
    fixed = "" if where == "." else re.split(r"[*?\[]", f"{where}/")[0]
    return [folder for folder in folders if f"{folder}/".startswith(fixed) or fixed.startswith(f"{folder}/")]


def _answer(found: list[str], notes: list[str]) -> Done:
    if len(found) > MOST:
        rows = [*found[:MOST], "[More matches are not shown. Narrow the search.]", *notes]
        return Done("\n".join(rows), f"over {MOST} matches")
    return Done("\n".join([*(found or ["No matches."]), *notes]), count(len(found), "match"))


def _names(tree: Tree, query: _Query) -> list[str]:
    pattern = query.pattern.lower()
    fits = re.compile(f"(?:.*/)?{fnmatch.translate(pattern.replace('**/', '*'))}").match
    paths = tree.under(query.where) or fnmatch.filter(tree.paths, query.where)
    return [path for path in paths if pattern in path.lower() or fits(path.lower())]


def _either_way(query: _Query, grep: Callable[[str], list[str]]) -> list[str]:
    """As a regular expression, and failing that as it stands, which is how `total(prices)` is meant."""
    try:
        found = grep("-P")
    except GitError:
        found = []
    if not found and re.search(r"[(\[*+?$^|]", query.pattern):
        return grep("-F")
    return found


def _lines(tree: Tree, syntax: str, query: _Query) -> list[str]:
    output = tree.grep(["-z", "-n", "--column", syntax, "-e", query.pattern, "--", query.pathspec], limit=4_000_000)
    found = []
    for row in islice(re.finditer(rb"(?m)^([^\0\n]++)\0(\d+)\0(\d+)\0(.*)", output), MOST + 1):
        path, number, column, text = row.groups()
        start = max(0, int(column) - WIDEST // 2) if len(text) > WIDEST else 0
        found.append(b":".join([path, number, text[start : start + WIDEST]]).decode(errors="replace").rstrip())
    return found
