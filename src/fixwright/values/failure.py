"""What failed in CI."""

from dataclasses import dataclass

from fixwright.values.process import Step

ONLY_INSTALLS = "only installs, packages or uploads"  # in the `obstacle` of a step that is no check


@dataclass(frozen=True)
class CiFailure:
    """One failed CI job, or several that failed alike."""

    name: str
    url: str
    log: str
    step_id: str  # the same whenever this step fails
    cause_id: str  # the same only when it fails in this way
    check: Step | None = None
    setup: tuple[Step, ...] = ()
    obstacle: str = ""  # why there is no check
    toolchain: str = ""  # as in `Checks`
    external: bool = False  # from another CI system
    workflow: str = ""  # its path; this and the rest are blank for another CI system
    jobs: tuple[str, ...] = ()  # as the jobs API names them, and likewise the step
    step: str = ""
    merged_with: str = ""  # the commit of the base, if the job ran on a pull request's merge
    leads_to_publishing: bool = False  # running it again would go on to a step or a job that publishes or deploys
    history: int = 1  # as in `Checks`
    later: tuple[Step, ...] = ()  # the job's further checks, which CI may never have reached
