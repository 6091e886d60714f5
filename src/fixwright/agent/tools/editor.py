"""Anthropic's text editor tool."""

from collections import Counter

from fixwright.agent.tools import edits
from fixwright.agent.tools.base import LONGEST_ANSWER, Arguments, Done, Tool, argument
from fixwright.agent.tools.syntax import introduced_error
from fixwright.text.plain import count
from fixwright.values.change import REGULAR
from fixwright.values.errors import Refusal
from fixwright.workspace.tree import Tree

NAME = "str_replace_based_edit_tool"
CONTEXT, WIDEST = 3, 4000


def editor(tree: Tree) -> Tool:
    declaration = {"type": "text_editor_20250728", "name": NAME, "max_characters": LONGEST_ANSWER}
    return Tool(declaration, _describe, lambda arguments: _run(tree, arguments))


def _describe(arguments: Arguments) -> tuple[str, str]:
    return str(arguments.get("command") or NAME), str(arguments.get("path", ""))


def _run(tree: Tree, arguments: Arguments) -> Done:
    command = argument(arguments, "command", str)
    if command not in ("view", "create", "str_replace", "insert"):
        raise Refusal("There is no such command. Use view, create, str_replace or insert.")
    path = tree.resolve(typed := argument(arguments, "path", str))
    if command == "create" and typed.endswith("/"):
        raise Refusal(f"{typed} names a folder. Create a file in it; the folder is made for you.")
    found = tree.files.get(path)
    if found is None and (below := tree.under(path) if (tree.root / path).is_dir() else []):
        if command == "view":
            return _list(path, below)
        raise Refusal(f"{path} is a folder. Name a file.")
    if found is None and command != "create":
        raise Refusal(
            f"There is no file {path}.\nSearch for it, or `create` it. Only bash sees installed dependencies."
        )
    before, mode = found or (None, REGULAR)
    if before and b"\0" in before[:8000]:
        if command == "view":
            return Done(f"{path} is a binary file of {len(before):,} bytes.", "binary")
        raise Refusal(f"{path} is a binary file, which the editor cannot change.")
    if command == "view":
        return _view(edits.lines_of(before or b""), arguments)
    edited = _edit(command, before or b"", arguments)
    diff = tree.apply({path: (edited.content, mode)})
    if not diff:
        return Done("That changes nothing: the file already reads so.", "no change")
    answer = f"Wrote {path}." if command == "create" else _around(path, edited)
    if error := introduced_error(path, before, edited.content):
        answer += f"\nThe file now has a syntax error: {error}"
    return Done(answer, _tally(diff), diff)


def _edit(command: str, content: bytes, arguments: Arguments) -> edits.Edited:
    if command == "create":
        return edits.rewrite(content, argument(arguments, "file_text", str))
    if command == "str_replace":
        return edits.replace(content, argument(arguments, "old_str", str), argument(arguments, "new_str", str, ""))
    text = argument(
        arguments, "new_str" if "new_str" in arguments and "insert_text" not in arguments else "insert_text", str
    )
    return edits.insert(content, argument(arguments, "insert_line", int), text)


def _around(path: str, edited: edits.Edited) -> str:
    lines, first, last = edits.lines_of(edited.content), edited.first, edited.last
    spans = [(first - CONTEXT, last + CONTEXT)]
    if last - first > 4 * CONTEXT:
        spans = [(line - CONTEXT, line + CONTEXT) for line in (first, last)]
    return f"Edited {path}:\n" + "\n…\n".join(edits.numbered(lines, *span, 200) for span in spans)


def _tally(diff: bytes) -> str:
    hunks = diff.partition(b"\n@@")[2]
    added, removed = hunks.count(b"\n+"), hunks.count(b"\n-")
    return f"+{added:,} −{removed:,}"


def _view(lines: list[str], arguments: Arguments) -> Done:
    wanted = argument(arguments, "view_range", list, [1, -1])
    if not lines:
        return Done("The file is empty.", "empty")
    if len(wanted) != 2 or any(type(number) is not int for number in wanted):
        raise Refusal("`view_range` must be two whole numbers, such as [1, 50]; -1 is the last line.")
    first, last = wanted[0], len(lines) if wanted[1] == -1 else min(wanted[1], len(lines))
    if not 1 <= first <= last:
        raise Refusal(f"`view_range` must lie within lines 1 to {len(lines)}, with its start first.")
    text = edits.numbered(lines, first, min(last, first + LONGEST_ANSWER // 2), WIDEST)
    if len(text) > LONGEST_ANSWER - 100:
        text = text[: LONGEST_ANSWER - 100].rpartition("\n")[0]
        last = first + text.count("\n")
        text += f"\n[Clipped after line {last} of {len(lines)}. Use view_range for more.]"
    return Done(text, f"lines {first}–{last}")


def _list(folder: str, paths: list[str]) -> Done:
    prefix = "" if folder == "." else f"{folder}/"
    for depth in (2, 1):
        parts = (path.removeprefix(prefix).split("/", depth) for path in paths)
        sizes = Counter("/".join(part[:depth]) + "/" * (len(part) > depth) for part in parts)
        if len(sizes) <= 300:
            break
    rows = [
        f"{prefix}{name} ({count(size, 'file')})" if name[-1] == "/" else prefix + name for name, size in sizes.items()
    ]
    more = [f"[{len(rows) - 300:,} more. Search by name to narrow this.]"] * (len(rows) > 300)
    return Done("\n".join(rows[:300] + more), count(len(paths), "file"))
