"""The private tree, the sandbox and the judge of one run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fixwright.checks.judge import Judge, Plan
from fixwright.checks.trials import Trials
from fixwright.kit import Kit
from fixwright.rules.guard import Guard
from fixwright.rules.paths import matcher
from fixwright.sandbox import Sandbox
from fixwright.settings.declaration import Settings
from fixwright.values.errors import Failure
from fixwright.values.process import AS_ON_A_RUNNER, Step
from fixwright.values.task import Task
from fixwright.values.work import Place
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
    sandbox = Sandbox(
        mode=settings.sandbox,
        environ=kit.environ,
        workspace=kit.job.workspace,
        scratch=scratch,
        loose=kit.checkout.untracked if kit.checkout else list,
        read_only=kit.store.objects,
        extra_paths=settings.sandbox_paths,
    )

    def plant(commit: str) -> Tree:
        return Tree(kit.store, commit, kit.job.workspace, guard.objection)

    try:
        start, notes = _with_carried_changes(task, place, settings, kit, guard)
        kit.record.start(place.public, kit.store.patch(place.public, start))
        origin = start if place.state.origin == place.start else place.state.origin
        plan = _plan(task, place, settings, origin, "setup" in kit.inputs)
        yield Bench(plant(start), sandbox, Judge(plan, Trials(kit.store, plant, sandbox, kit.record, kit.clock)), notes)
    finally:
        sandbox.close()


def _with_carried_changes(
    task: Task, place: Place, settings: Settings, kit: Kit, guard: Guard
) -> tuple[str, tuple[str, ...]]:
    """The commit to edit: the start, with the working tree's changes that are to come along."""
    everything = task.source == "terminal" and place.mode == "none"
    if not (everything or settings.include_changes):
        return place.start, ()
    if not kit.checkout:
        raise Failure(
            "`include_changes` needs a checkout. Add `actions/checkout` before the steps that make the changes."
        )
    named = matcher(settings.include_changes, "include_changes")
    changes = kit.checkout.changes(
        kit.store, [path for path in kit.checkout.changed_paths() if everything or named(path)]
    )
    barred = [c.path for c in changes if guard.holds_secret(c) or (not everything and guard.paths.protects(c.path))]
    notes = tuple(
        f"The change to `{path}` was left out: it is protected, or holds a credential." for path in barred[:20]
    )
    if not (carried := [change for change in changes if change.path not in barred]):
        return place.start, notes
    return kit.store.commit(kit.store.tree_with(place.start, carried), [place.start]), notes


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
