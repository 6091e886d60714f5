"""Anthropic's text editor tool."""

from collections import Counter

from fixwright.agent.tools import edits
from fixwright.agent.tools.base import LONGEST_ANSWER, Arguments, Done, Tool, argument
from fixwright.agent.tools.syntax import introduced_error
from fixwright.text.plain import count
from fixwright.values.change import REGULAR
from fixwright.values.errors import Refusal
from fixwright.workspace.content import USE_ASCII, alters_foreign_text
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
    typed = argument(arguments, "path", str)
    path = tree.resolve(typed)
    if command == "create" and typed.endswith("/"):
        raise Refusal(f"{typed} names a folder. Create a file in it; the folder is made for you.")
    if tree.encrypted(path):
        raise Refusal(f"{path} is under a git filter that may encrypt it. It cannot be read or changed here.")
    found = tree.files.get(path)
    if found is None:
        return _without_file(tree, command, path, arguments)
    content, mode = found
    binary = b"\0" in content[:8000]
    if command == "view" and binary:
        return Done(f"{path} is a binary file of {len(content):,} bytes.", "binary")
    if command == "view":
        return _view(edits.lines_of(content), arguments)
    if binary:
        raise Refusal(f"{path} is a binary file, which the editor cannot change.")
    return _change(tree, command, path, content, mode, arguments)


def _without_file(tree: Tree, command: str, path: str, arguments: Arguments) -> Done:
    below = tree.under(path) if (tree.root / path).is_dir() else []
    if below and command == "view":
        return _list(path, below)
    if below:
        raise Refusal(f"{path} is a folder. Name a file.")
    if command != "create":
        raise Refusal(
            f"There is no file {path}.\nSearch for it, or `create` it. Only bash and search see installed dependencies."
        )
    return _change(tree, command, path, None, REGULAR, arguments)


def _change(tree: Tree, command: str, path: str, before: bytes | None, mode: str, arguments: Arguments) -> Done:
    edited = _edit(command, before or b"", arguments)
    if alters_foreign_text(before or b"", edited.content):
        raise Refusal(
            f"{path} is not UTF-8, and its encoding is not known.\n{USE_ASCII} "
            "Keep each \ufffd, and the character after it, as it is."
        )
    diff = tree.apply({path: (edited.content, mode)})
    if not diff:
        return Done("That changes nothing: the file already reads so.", "no change")
    answer = f"Wrote {path}." if command == "create" else _around(path, edited)
    error = introduced_error(path, before, edited.content)
    if error:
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
        sizes = Counter(_shortened(path.removeprefix(prefix), depth) for path in paths)
        if len(sizes) <= 300:
            break
    rows = [
        f"{prefix}{name} ({count(size, 'file')})" if name[-1] == "/" else prefix + name for name, size in sizes.items()
    ]
    if len(rows) > 300:
        rows[300:] = [f"[{len(rows) - 300:,} more. Search by name to narrow this.]"]
    return Done("\n".join(rows), count(len(paths), "file"))


def _shortened(path: str, depth: int) -> str:
    """The path, or the folder at this depth that holds it."""
    parts = path.split("/")
    return "/".join(parts[:depth]) + "/" if len(parts) > depth else path
