"""The private tree, the sandbox and the judge of one run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fixwright.kit import Kit
from fixwright.sandbox import Sandbox
from fixwright.settings.declaration import Settings
from fixwright.values.change import SUBMODULE
from fixwright.values.process import AS_ON_A_RUNNER, Step
from fixwright.values.task import Task
from fixwright.values.work import Place
from fixwright.verify.judge import Judge, Plan
from fixwright.verify.trials import Trials
from fixwright.work.carried import with_carried_changes
from fixwright.work.guard import Guard
from fixwright.workspace.tree import Tree


@dataclass(frozen=True)
class Bench:
    tree: Tree
    sandbox: Sandbox
    judge: Judge
    notes: tuple[str, ...]


@contextmanager
def open_bench(task: Task, place: Place, settings: Settings, kit: Kit) -> Iterator[Bench]:
    guard = Guard(settings, kit.secrets)
    (scratch := kit.store.new_path("sandbox")).mkdir()
    submodules = (path for path, entry in kit.store.entries(place.start).items() if entry.mode == SUBMODULE)
    sandbox = Sandbox(
        mode=settings.sandbox,
        environ=kit.environ,
        workspace=kit.job.workspace,
        scratch=scratch,
        loose=kit.checkout.untracked if kit.checkout else list,
        read_only=kit.store.objects,
        extra_paths=[*settings.sandbox_paths, *(kit.checkout.submodule_contents(submodules) if kit.checkout else ())],
    )

    def plant(commit: str, exact: bool = False) -> Tree:
        return Tree(kit.store, commit, kit.job.workspace, guard.objection, exact)

    try:
        start, notes = with_carried_changes(task, place, settings, kit, guard)
        kit.record.start(place.public, kit.store.patch(place.public, start))
        origin = start if place.state.origin == place.start else place.state.origin
        plan = _plan(task, place, settings, origin, "setup" in kit.inputs)
        yield Bench(
            plant(start, exact=True),
            sandbox,
            Judge(plan, Trials(kit.store, plant, sandbox, kit.record, kit.clock)),
            notes,
        )
    finally:
        sandbox.close()


def _plan(task: Task, place: Place, settings: Settings, origin: str, setup_is_input: bool) -> Plan:
    verify, script = settings.verify or place.state.verify, settings.setup or place.state.verify_setup
    state = place.state.with_breakages(task.breakages, bool(verify))
    checks = state.checks
    if verify and all((check.script.strip(), check.directory) != (verify, ".") for check in checks):
        checks += (Step(verify),)
    setup = (Step(script, env={} if settings.sandbox == "off" else AS_ON_A_RUNNER),) if script else ()
    return Plan(
        origin=origin,
        checks=checks,
        # The config file's `setup` is written for `verify`, and may well lack the failed step's tools.
        setup=setup if setup_is_input else (*setup, *state.setup),
        stands_in=any(breakage.external for breakage in task.breakages),
        unchecked=state.unchecked,
        ci_log="\n".join(breakage.log for breakage in task.breakages),
        toolchain=next((breakage.toolchain for breakage in task.breakages if breakage.toolchain), ""),
    )
