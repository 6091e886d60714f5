"""Every tool call is run and recorded here, refusals included."""

from collections.abc import Callable, Sequence
from typing import Any

from fixwright.agent.tools.base import Done, Tool
from fixwright.record import Record
from fixwright.values.errors import Cancelled, Refusal
from fixwright.values.state import Command
from fixwright.workspace.command import GitError


class Dispatcher:
    def __init__(self, tools: Sequence[Tool], record: Record, advise: Callable[[str], str] = lambda _: "") -> None:
        """`advise` is given what a call worked on, and may add to its answer."""
        self.declarations = [tool.declaration for tool in tools]
        self._tools = {tool.declaration["name"]: tool for tool in tools}
        self._record, self._advise = record, advise

    def call(self, name: str, arguments: Any) -> tuple[str, bool]:
        """The answer for the model, and whether it is an error."""
        tool = self._tools.get(name)
        label, target = tool.describe(arguments) if tool and isinstance(arguments, dict) else (name, "")
        try:
            if not tool:
                raise Refusal(f"There is no such tool. Use one of {', '.join(self._tools)}.")
            if not isinstance(arguments, dict):
                raise Refusal("The call's input was not a JSON object. Send it again.")
            done, refused = tool.run(arguments), False
        except (Refusal, GitError, OSError) as error:
            message = f"The file system refused: {error.strerror}." if isinstance(error, OSError) else str(error)
            done, refused = Done(message, "refused: " + message.split("\n")[0].split(". ")[0], ok=False), True
        except Cancelled:
            self._record.add(Command(label, target, "cancelled", False))
            raise
        self._record.add(Command(label, target, done.result, done.ok, done.output), done.diff)
        return done.answer + self._advise(target), refused
