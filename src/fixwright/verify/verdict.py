"""The verdict, from what the checks showed. Nothing else sets it."""

from dataclasses import dataclass, field, fields

from fixwright.values.change import Weakening
from fixwright.values.proof import Verdict
from fixwright.verify.observations import Observation


@dataclass
class Evidence:
    witnesses: list[Observation] = field(default_factory=list)  # as each failed at the start
    broken: list[Observation] = field(default_factory=list)  # red on the committed tree, and not set aside
    already_failing: list[Observation] = field(default_factory=list)
    cannot_run: list[Observation] = field(default_factory=list)  # set aside too, but not red: this machine is at fault
    changed: list[Observation] = field(default_factory=list)  # existing tests that do not pass in their old form
    weakenings: list[Weakening] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)  # why a check that has to hold cannot judge the change
    doubts: list[str] = field(default_factory=list)  # why green checks show nothing, should there be no witness
    red_was_asked_about: bool = False  # what is already failing is in a person's check, or in the failed step
    blinded: bool = False  # a check that ran at the start cannot judge the change

    def add(self, other: "Evidence") -> None:
        for name in (each.name for each in fields(self)):
            mine, theirs = getattr(self, name), getattr(other, name)
            setattr(self, name, mine or theirs if isinstance(mine, bool) else mine + theirs)


def verdict(evidence: Evidence) -> Verdict:
    if evidence.broken:
        return "failing"
    if evidence.already_failing and evidence.red_was_asked_about and not evidence.witnesses:
        return "failing"
    if evidence.weakenings:
        return "suspect"
    if evidence.obstacles:
        return "unverified"
    if not evidence.witnesses:
        return "unverified" if evidence.doubts or evidence.already_failing or evidence.cannot_run else "passing"
    return "passing" if evidence.changed else "fixed"
