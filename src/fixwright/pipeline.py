"""The stages of a run, in order."""

from functools import partial

from fixwright.kit import Kit
from fixwright.plan.admission import admit
from fixwright.plan.triage import stale, triage
from fixwright.publish.claims import claim, rehearse
from fixwright.publish.delivery import deliver
from fixwright.publish.place import locate
from fixwright.publish.upkeep import keep_up
from fixwright.tasks.docs.agenda import find_agenda
from fixwright.values.task import Skip, Task
from fixwright.values.work import Outcome
from fixwright.work.baseline import reproduce
from fixwright.work.bench import open_bench
from fixwright.work.briefing.prompt import write_briefing
from fixwright.work.rounds import repair


def run(asked: Task, kit: Kit) -> Outcome | Skip:
    if isinstance(admitted := admit(asked, kit), Skip):
        return admitted
    asked, settings = admitted
    if skip := stale(asked, kit):
        return skip
    place = locate(asked, settings, kit)
    if isinstance(worthwhile := triage(asked, place, settings, kit), Skip):
        return keep_up(worthwhile, place, settings, kit)
    rehearse(worthwhile, place, settings, kit)
    with open_bench(worthwhile, place, settings, kit) as bench:
        if isinstance(agenda := find_agenda(worthwhile, place, settings, kit, bench.tree), Skip):
            return keep_up(agenda, place, settings, kit)
        if isinstance(task := reproduce(worthwhile, place, settings, bench), Skip):
            return keep_up(task, place, settings, kit)
        if isinstance(granted := claim(task, place, settings, kit), Skip):
            return granted
        brief = partial(write_briefing, task, place, settings, kit, bench.tree, bench.judge, agenda)
        work = repair(task, settings, kit, bench, granted.usd, brief)
        return deliver(work, task, granted, agenda, settings, kit, bench.judge)
