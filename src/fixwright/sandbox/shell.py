"""One bash whose folder and variables last from command to command."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path

from fixwright.sandbox.process import Process, Processes, refusal
from fixwright.sandbox.slots import Slots
from fixwright.sandbox.views import View
from fixwright.values.process import Ran

BeforeCommand = Callable[[str, Path], None]  # is given a command of the model's, and the tree that it will run in

# The command is a file, so no quote in it can swallow what follows. One that does not parse goes to a subshell, since
# a syntax error can corrupt bash's parser. Its input is empty, and its output is put back whatever it redirects.
# The status is on a line of its own, because some errors abandon the current line. Options that would end the shell
# or clutter the next command are reset.
_PREAMBLE = "exec 97>&1\n"
_COMMAND = """\
if "$BASH" -n -O extglob {file} 2>/dev/null; then \\builtin source {file}; else ( \\builtin source {file} ); fi \
</dev/null >&97 2>&97 97>&-
{{ \\builtin printf '%s:%d;' {mark} "$?" >&97; \\builtin set +evx; }} >/dev/null 2>&1
"""


class Shell:
    def __init__(
        self,
        open_view: Callable[[], View],
        environment: Callable[[], Mapping[str, str]],
        processes: Processes,
        slots: Slots,
        announce: Callable[[str], None],
    ) -> None:
        self._slots, self._announce = slots, announce
        self._open_view, self._environment, self._processes = open_view, environment, processes
        self._view: View | None = None
        self._bash: Process | None = None

    def run(self, command: str, seconds: float) -> Ran:
        """After `exit` or the time limit, the next command gets a new bash over the same files."""
        self._announce(command)
        with self._slots.take(alone=False):
            return self._run(command, seconds)

    def _run(self, command: str, seconds: float) -> Ran:
        try:
            self._view = view = self._view or self._open_view()
            mark = os.urandom(16).hex()
            line = _COMMAND.format(file=shlex.quote(view.script("command", f"{command}\n")), mark=mark)
            if not (self._bash and self._bash.alive):
                self.restart()
                launch = view.launch(["bash", "--noprofile", "--norc"], self._environment(), ".", False)
                self._bash = self._processes.start(launch, interactive=True)
                line = _PREAMBLE + line
        except OSError as error:
            return refusal(error)
        try:
            self._bash.ask(line, re.compile(rb"%s:(\d+);" % mark.encode()))
            return self._bash.wait(seconds)
        except BaseException:
            self._bash.kill()
            raise

    def restart(self) -> None:
        """End bash and all that it started. Files stay as they are."""
        if self._bash:
            self._bash.wait(0)
            self._bash = None

    def close(self) -> None:
        self.restart()
        if self._view:
            self._view.release(copies=False)
            self._view = None
