"""Anthropic's bash tool, in the sandbox."""

from fixwright.agent.tools.base import Arguments, Done, Tool, argument
from fixwright.sandbox import Sandbox
from fixwright.text.plain import count, printable
from fixwright.values.clock import Clock
from fixwright.values.errors import Refusal
from fixwright.workspace.tree import Tree

LONGEST_SECONDS = 300


def shell(tree: Tree, sandbox: Sandbox, clock: Clock) -> Tool:
    session = sandbox.shell(tree.root)
    announced: set[str] = set()

    def run(arguments: Arguments) -> Done:
        if problem := sandbox.problem():
            raise Refusal(f"There is no shell here. Use the other tools.\n{problem}")
        if arguments.get("restart") is True:
            session.restart()
            return Done("The shell was restarted.", "restarted")
        command = argument(arguments, "command", str)
        if "\0" in command:
            raise Refusal("A command cannot hold a NUL character. Write it as an escape.")
        seconds = max(1, min(LONGEST_SECONDS, clock.left_for_work / 3))
        ran = session.run(command, seconds)
        effect = tree.absorb(sandbox.added(tree.root))
        result = f"stopped after {seconds:.0f} s" if ran.code is None else f"exit {ran.code}"
        notes = [result + "; the shell was restarted" * (ran.code is None)]
        if effect.accepted:
            notes.append(f"changed {_some([change.path for change in effect.accepted])}")
            result += f", changed {count(len(effect.accepted), 'file')}"
        if effect.undone:
            notes += [f"undone: {reason}" for reason in effect.undone[:10]]
            result += f", {count(len(effect.undone), 'change')} refused"
        if new := [path for path in tree.dropped if path not in announced]:
            notes.append(f"new, and dropped unless you `keep` them with the files tool: {_some(new)}")
            announced.update(new)
        output = printable(ran.output).rstrip()
        answer = "\n".join(filter(None, [output, *(f"[{note}]" for note in notes)]))
        return Done(answer, result, effect.diff, ran.code == 0, output)

    return Tool({"type": "bash_20250124", "name": "bash"}, _describe, run)


def _describe(arguments: Arguments) -> tuple[str, str]:
    return "bash", "restart" if arguments.get("restart") is True else str(arguments.get("command", ""))


def _some(paths: list[str]) -> str:
    return ", ".join(paths[:20]) + f" and {len(paths) - 20:,} more" * (len(paths) > 20)
