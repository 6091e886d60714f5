"""What a change of dependencies means for the verdict."""

from collections.abc import Collection, Sequence

from fixwright.values.change import FileChange
from fixwright.values.check_result import CommandResult
from fixwright.values.failure import ONLY_INSTALLS
from fixwright.values.process import Ran
from fixwright.values.proof import PackageFindings
from fixwright.verify.observations import Observation
from fixwright.verify.verdict import Evidence


def allow_for_packages(
    evidence: Evidence,
    packages: PackageFindings,
    changes: Sequence[FileChange],
    paths: Collection[str],
) -> None:
    """What is not installed may be the cause of a new failure. `paths` are the starting tree's."""
    from fixwright.ecosystems.dependencies import relock_command

    evidence.witnesses += [_frozen_install(lock, refusal) for lock, refusal in packages.mended]
    reasons = list(packages.problems)
    relock = relock_command([change for change in changes if change.path not in packages.followed], paths)
    if relock:
        reasons.append(f"The change alters dependencies, which are not installed here. Run `{relock}`.")
    if reasons:
        evidence.obstacles += reasons
        evidence.blinded = evidence.blinded or bool(evidence.broken or packages.problems)
    if relock:
        evidence.broken = []


def excuse_the_install(evidence: Evidence) -> None:
    """CI's failed install is no check, but a setup that passes on a mended lock has judged it. That holds for one."""
    installs = {reason for reason in evidence.obstacles if ONLY_INSTALLS in reason}
    if len(installs) == 1:
        evidence.obstacles = [reason for reason in evidence.obstacles if reason not in installs]


def _frozen_install(lock: str, refusal: str) -> Observation:
    name = f"the frozen install from {lock}"
    return Observation(name, name, "failed", refusal, CommandResult(name, Ran(1, refusal, 0), id=name))
