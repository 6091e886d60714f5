"""Running `setup` and the checks. Each run gets a fresh tree and a fresh sandbox, and goes on the record."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fixwright.ecosystems.logs import excerpt
from fixwright.record import Record
from fixwright.sandbox import Sandbox
from fixwright.values.change import FileChange
from fixwright.values.clock import Clock
from fixwright.values.errors import Cancelled
from fixwright.values.process import Ran, Step
from fixwright.values.secrets import Secrets
from fixwright.values.state import Command
from fixwright.workspace.store import Store
from fixwright.workspace.tree import Tree


def ending(ran: Ran) -> str:
    return f"stopped after {ran.seconds:.0f} s" if ran.code is None else f"exit {ran.code}"


class CheckRuns:
    def __init__(
        self,
        store: Store,
        plant: Callable[[str], Tree],
        sandbox: Sandbox,
        record: Record,
        clock: Clock,
        secrets: Secrets,
    ) -> None:
        """`plant` makes a new private tree of a commit, as any checkout would have it."""
        self.store, self.sandbox, self.clock = store, sandbox, clock
        self._plant, self._record, self._secrets = plant, record, secrets
        self._results: dict[tuple[str, str], Ran] = {}
        self.writes: dict[tuple[str, str], list[FileChange]] = {}  # what a failing check did to tracked files

    def set_up(self, steps: Sequence[Step], commit: str) -> Ran:
        tree = self._plant(commit)
        script = "\n".join(step.script.strip() for step in steps)
        ran = self._recorded(
            "setup", script, "", lambda: self.sandbox.setup(list(map(self._revealed, steps)), tree.root, self.share(3))
        )
        self.sandbox.keep(tree.root, tree.untracked())
        tree.discard()
        return ran

    def run(self, step: Step, commit: str, when: str, seconds: float) -> Ran:
        key = self.key(step, commit)
        if key not in self._results:
            tree = self._plant(commit)
            ran = self._recorded(
                "check", step.script.strip(), when, lambda: self.sandbox.run(self._revealed(step), tree.root, seconds)
            )
            self._results[key] = ran
            self.writes[key] = tree.absorb().accepted if ran.code else []
            tree.discard()
        return self._results[key]

    def key(self, step: Step, commit: str) -> tuple[str, str]:
        return repr(step.identity), self.store.tree_of(commit)

    def share(self, parts: int) -> float:
        return max(1, self.clock.left_for_work / parts)

    def _revealed(self, step: Step) -> Step:
        return replace(step, script=self._secrets.reveal(step.script))

    def _recorded(self, name: str, script: str, when: str, run: Callable[[], Ran]) -> Ran:
        try:
            ran = run()
        except Cancelled:
            self._record.add(Command(name, script, "cancelled", False))
            raise
        ran = replace(ran, output=self._secrets.conceal(ran.output))
        shown = excerpt([ran.output.encode()], 2000) if ran.code != 0 else ""
        self._record.add(Command(name, script, ", ".join(filter(None, [ending(ran), when])), ran.code == 0, shown))
        return ran
