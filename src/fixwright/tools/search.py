"""Searching the repository's text and its file names."""

import fnmatch
import re

from fixwright.text.plain import count
from fixwright.tools.base import Arguments, Done, Tool, argument, schema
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
    glob = pattern.replace("**/", "*") if re.search(r"[*?\[]", pattern) else f"*{pattern}*"
    fits = re.compile(f"(?i:.*/)?{fnmatch.translate(glob.lower())}").match
    paths = tree.under(where) or fnmatch.filter(tree.paths, where)
    return [path for path in paths if fits(path.lower())]


def _lines(tree: Tree, pattern: str, where: str) -> list[str]:
    def grep(syntax: str) -> bytes:
        return tree.grep(
            ["-n", syntax, "-e", pattern, "--", f"{':(glob)' * ('**' in where)}./{where}"], limit=4_000_000
        )

    try:
        output = grep("-P")
    except GitError:
        output = grep("-F")  # such as `total(`, which was meant as it stands
    return [line[:WIDEST].decode(errors="replace").rstrip() for line in output.split(b"\n", MOST + 1) if line]
