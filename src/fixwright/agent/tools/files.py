"""Moving and deleting files, which the editor lacks, and keeping those that the shell made."""

from fixwright.agent.tools.base import Arguments, Done, Tool, argument, schema
from fixwright.text.plain import count
from fixwright.values.errors import Refusal
from fixwright.workspace.tree import Tree, Wanted

COMMANDS = ["move", "delete", "keep"]
DECLARATION = {
    "name": "files",
    "description": "Move (to `to`) or delete a file or folder, or keep one that bash made, so that it is delivered.",
    "input_schema": schema(
        ["command", "path"], command={"enum": COMMANDS}, path={"type": "string"}, to={"type": "string"}
    ),
}


def files(tree: Tree) -> Tool:
    return Tool(DECLARATION, _describe, lambda arguments: _run(tree, arguments))


def _describe(arguments: Arguments) -> tuple[str, str]:
    target = " → ".join(str(arguments[name]) for name in ("path", "to") if arguments.get(name))
    return str(arguments.get("command") or "files"), target


def _run(tree: Tree, arguments: Arguments) -> Done:
    command = argument(arguments, "command", str)
    if command not in COMMANDS:
        raise Refusal("There is no such command. Use move, delete or keep.")
    path = tree.resolve(argument(arguments, "path", str), follow=False)
    if path == ".":
        raise Refusal("That is the whole repository. Name a file or a folder in it.")
    found = _named(tree, command, path)
    if not found:
        raise Refusal(f"There is nothing to {command} at {path}. Check the name with the search tool.")
    wanted: Wanted = dict(found) if command == "keep" else dict.fromkeys(found)
    if command == "move":
        wanted |= _moved(tree, found, path, tree.resolve(argument(arguments, "to", str), follow=False))
    diff = tree.apply(wanted)
    for name in wanted:
        if wanted[name] is None:
            tree.files.put(name, None)  # also one that was never tracked
    return Done(f"Done: {count(len(found), 'file')}.", count(len(found), "file"), diff)


def _named(tree: Tree, command: str, path: str) -> Wanted:
    """The file at `path`, or those in that folder."""
    if tree.files.get(path):
        names = [path]
    elif command == "keep":
        names = [name for name in tree.dropped if name.startswith(f"{path}/")]
        names = names or tree.under(path)  # a folder that the shell moved is kept already
    else:
        names = tree.under(path)
    found = {name: tree.files.get(tree.resolve(name, follow=False)) for name in names}
    return {name: content for name, content in found.items() if content}


def _moved(tree: Tree, found: Wanted, path: str, to: str) -> Wanted:
    moved = {to + name.removeprefix(path): content for name, content in found.items()}
    for name in moved:
        if name == "." or tree.tracks(name):
            raise Refusal(f"{name} already exists. Delete it first, or choose another name.")
    return moved
