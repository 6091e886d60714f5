"""Anthropic's bash tool, in the sandbox."""

import re
from collections.abc import Callable

from fixwright.agent.tools.base import Arguments, Done, Tool, argument
from fixwright.sandbox import Sandbox
from fixwright.text.plain import clip, count, printable
from fixwright.values.clock import Clock
from fixwright.values.errors import Refusal
from fixwright.values.process import Ran
from fixwright.workspace.tree import Absorbed, Tree

LONGEST_SECONDS = 300
LONGEST_OUTPUT = 16_100
_CUT = re.compile(r"(?m)^\[\W* [\d,]+ \w+ left out \W*\]$")
# Runs before each command. It is given a way to start the sandbox afresh, and returns notes for the model.
Prepare = Callable[[Callable[[], None]], list[str]]


def shell(tree: Tree, sandbox: Sandbox, clock: Clock, prepare: Prepare = lambda reopen: []) -> Tool:
    return Tool({"type": "bash_20250124", "name": "bash"}, _describe, _Bash(tree, sandbox, clock, prepare).run)


def _describe(arguments: Arguments) -> tuple[str, str]:
    return "bash", "restart" if arguments.get("restart") is True else str(arguments.get("command", ""))


class _Bash:
    def __init__(self, tree: Tree, sandbox: Sandbox, clock: Clock, prepare: Prepare) -> None:
        self._tree, self._sandbox, self._clock, self._prepare = tree, sandbox, clock, prepare
        self._session = sandbox.shell(tree.root)
        self._announced: set[str] = set()

    def run(self, arguments: Arguments) -> Done:
        problem = self._sandbox.problem()
        if problem:
            raise Refusal(f"There is no shell here. Use the other tools.\n{problem}")
        if arguments.get("restart") is True:
            self._session.restart()
            return Done("The shell was restarted.", "restarted")
        command = argument(arguments, "command", str)
        if "\0" in command:
            raise Refusal("A command cannot hold a NUL character. Write it as an escape.")
        prepared = self._prepare(self._session.close)
        seconds = max(1, min(LONGEST_SECONDS, self._clock.left_for_work / 3))
        ran = self._session.run(command, seconds)
        effect = self._tree.absorb(self._sandbox.added(self._tree.root))
        ending = f"stopped after {seconds:.0f} s" if ran.code is None else f"exit {ran.code}"
        output = _shown(ran)
        notes = [*prepared, f"{ending}; the shell was restarted" if ran.code is None else ending]
        notes += self._notes(effect)
        if _CUT.search(output):
            notes.append("to read what is left out, send the output to a file in /tmp and grep that")
        answer = "\n".join(filter(None, [output, *(f"[{printable(note)}]" for note in notes)]))
        return Done(answer, _result(ending, effect), effect.diff, ran.code == 0, output)

    def _notes(self, effect: Absorbed) -> list[str]:
        notes = [f"changed {_some([change.path for change in effect.accepted])}"] if effect.accepted else []
        notes += [f"undone: {reason}" for reason in effect.undone[:10]]
        new = [path for path in self._tree.dropped if path not in self._announced]
        if new:
            notes.append(f"new, and dropped unless you `keep` them with the files tool: {_some(new)}")
            self._announced.update(new)
        return notes


def _shown(ran: Ran) -> str:
    """Of a long output that ends in failure, the lines that explain it."""
    output = printable(ran.output).rstrip()
    if ran.code == 0 or len(output) <= LONGEST_OUTPUT:
        return clip(output, LONGEST_OUTPUT)
    from fixwright.ecosystems.logs import excerpt

    return excerpt([output.encode()], LONGEST_OUTPUT)


def _result(ending: str, effect: Absorbed) -> str:
    parts = [ending]
    if effect.accepted:
        parts.append(f"changed {count(len(effect.accepted), 'file')}")
    if effect.undone:
        parts.append(f"{count(len(effect.undone), 'change')} refused")
    return ", ".join(parts)


def _some(paths: list[str]) -> str:
    listed = ", ".join(paths[:20])
    return f"{listed} and {len(paths) - 20:,} more" if len(paths) > 20 else listed
