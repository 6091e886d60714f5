"""Searching the repository's text and its file names."""

import fnmatch
import re
from contextlib import suppress
from itertools import islice

from fixwright.agent.tools.base import Arguments, Done, Tool, argument, schema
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


def search(tree: Tree) -> Tool:
    return Tool(DECLARATION, _describe, lambda arguments: _run(tree, arguments))


def _describe(arguments: Arguments) -> tuple[str, str]:
    return "search", " in ".join(str(arguments[name]) for name in ("pattern", "path") if arguments.get(name))


def _run(tree: Tree, arguments: Arguments) -> Done:
    pattern = argument(arguments, "pattern", str)
    if not pattern or len(pattern) > 2000 or re.search("[\0\n]", pattern):
        raise Refusal("`pattern` must be one line of at most 2,000 characters.")
    where = tree.resolve(argument(arguments, "path", str, ".") or ".")
    found = (_names if argument(arguments, "names", bool, False) else _lines)(tree, pattern, where)
    if len(found) > MOST:
        return Done(
            "\n".join([*found[:MOST], "[More matches are not shown. Narrow the search.]"]), f"over {MOST} matches"
        )
    return Done("\n".join(found) or "No matches.", count(len(found), "match"))


def _names(tree: Tree, pattern: str, where: str) -> list[str]:
    fits = re.compile(f"(?:.*/)?{fnmatch.translate(pattern.replace('**/', '*').lower())}").match
    paths = tree.under(where) or fnmatch.filter(tree.paths, where)
    return [path for path in paths if pattern.lower() in path.lower() or fits(path.lower())]


def _lines(tree: Tree, pattern: str, where: str) -> list[str]:
    def grep(syntax: str) -> bytes:
        spec = f"{':(glob)' * ('**' in where)}./{where}"
        return tree.grep(["-z", "-n", "--column", syntax, "-e", pattern, "--", spec], limit=4_000_000)

    output = b""
    with suppress(GitError):
        output = grep("-P")
    if not output and re.search(r"[(\[*+?$^|]", pattern):
        output = grep("-F")  # such as `total(prices)`, which was meant as it stands
    found = []
    for row in islice(re.finditer(rb"(?m)^([^\0\n]++)\0(\d+)\0(\d+)\0(.*)", output), MOST + 1):
        path, number, column, text = row.groups()
        start = max(0, int(column) - WIDEST // 2) if len(text) > WIDEST else 0
        found.append(b":".join([path, number, text[start : start + WIDEST]]).decode(errors="replace").rstrip())
    return found
