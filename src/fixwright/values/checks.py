"""What judges a change."""

from dataclasses import dataclass

from fixwright.values.process import Step

NO_VERIFY = "none"  # as `verify`: take no check from CI


@dataclass(frozen=True)
class Checks:
    steps: tuple[Step, ...] = ()
    setup: tuple[Step, ...] = ()
    unchecked: tuple[str, ...] = ()  # why a check that should hold is not among the steps
    stands_in: bool = False  # the steps stand in for another CI system's, whose command is unknown
    ci_log: str = ""
    toolchain: str = ""  # a sentence on the steps that give CI's job its tools, for when one is missing
    history: int = 1  # how many commits deep CI checked out; 0 is all of them, with every branch and tag
    from_ci: frozenset[object] = frozenset()  # identities of steps that neither a person nor a failure asked for


def is_a_check(verify: str) -> bool:
    return verify not in ("", NO_VERIFY)
