"""`fixwright init`: the workflows and the config file for this repository."""

import math
import re
import sys
from argparse import Namespace
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from fixwright.ci.usual import UsualJob
from fixwright.cli.environment import read_environment
from fixwright.cli.onboarding import templates
from fixwright.cli.onboarding.project import Project
from fixwright.cli.onboarding.toolchains import joined_scripts, recognise, toolchain_steps
from fixwright.cli.terminal import current_checkout, show
from fixwright.ecosystems.base import Scripts
from fixwright.settings.config import Config, config_in
from fixwright.values.errors import Failure
from fixwright.values.settings import CONFIG_PATHS, Settings

SPARE_MINUTES = 10  # of the job, for installing and uploading
PULL_REQUEST_SETTING = (
    'In Settings > Actions > General, turn on "Allow GitHub Actions to create and approve pull requests".'
)
UPDATE_BOTS = {  # and their config files
    "dependabot[bot]": r"\.github/dependabot\.ya?ml",
    "renovate[bot]": r"(?:\.github/)?renovate\.json[5c]?|\.renovaterc(?:\.json[5c]?)?",
}
SECRET = "Store your key as a repository secret: `gh secret set ANTHROPIC_API_KEY`."


def main(arguments: Namespace) -> int:
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+|\./[\w./-]*", arguments.action):
        raise Failure(f"`--action` is `{arguments.action[:80]}`, but must be `OWNER/REPOSITORY@REF` or `./FOLDER`.")
    environ, project = read_environment(), Project.of(current_checkout())
    parts = recognise(project)
    ci = list(dict.fromkeys(workflow.name for workflow in project.ci))
    found = ", ".join(map(str, parts)) or "no known toolchain"
    show(f"Found: {found}. CI workflows: {', '.join(ci) or 'none'}.\n", environ)

    jobs, guessed = project.usual_jobs(), joined_scripts(parts)
    from_ci = _ci_gives_the_check(project, jobs, guessed)
    config_path = next((path for path in CONFIG_PATHS if (project.root / path).exists()), CONFIG_PATHS[0])
    text = templates.config_for_ci() if from_ci else templates.config(*guessed)
    show(_put(project.root, config_path, text, arguments.force), environ)
    config = config_in(project.root)
    choices = templates.WorkflowChoices(
        action=arguments.action,
        toolchains=toolchain_steps(parts, project),
        ci=ci or ["CI"],
        minutes=_minutes(config),
        services={name: service for job in reversed(jobs) for name, service in job.services.items()},
        single_quotes=_prefers_single_quotes(project),
    )
    files = templates.workflows(choices)
    for path, text in files.items():
        show(_put(project.root, path, text, arguments.force), environ)

    if from_ci and "verify" not in config.values:
        names = dict.fromkeys(f"`{check.name}`" for job in jobs for check in job.checks)
        show(f"\nEach run takes its setup and its check from CI: {', '.join(names) or 'a shared workflow'}.", environ)
    lacks_check = not from_ci and "verify" not in config.values
    steps = enumerate(_left_to_do(project, config_path if lacks_check else "", files), 1)
    show("\nWhat is left:\n" + "\n".join(f"  {number}. {step}" for number, step in steps), environ)
    return 0


def _minutes(config: Config) -> int:
    """A limit for the job, above that of any run."""
    usual = config.values.get("timeout_minutes", Settings.timeout_minutes)
    longest: float = max([usual, *(task.get("timeout_minutes", 0) for task in config.tasks.values())])
    return math.ceil(longest) + SPARE_MINUTES


def _ci_gives_the_check(project: Project, jobs: Sequence[UsualJob], guessed: Scripts) -> bool:
    """A CI that only lints is passed over where the project has tests."""
    if any(workflow.checks_elsewhere for workflow in project.ci) or any(job.has_tests for job in jobs):
        return True
    return bool(jobs) and not guessed.verify


def _prefers_single_quotes(project: Project) -> bool:
    settings = project.text(*project.matching(r"\.prettierrc.*|prettier\.config\..*|package\.json"))
    return bool(re.search(r"singleQuote\W++true", settings))


def _left_to_do(project: Project, config_to_fill: str, written: Collection[str]) -> Iterator[str]:
    if config_to_fill:
        yield f"Set `verify` in {config_to_fill} to the command that runs your tests."
    if not project.ci:
        yield "Name your CI workflow under `workflows:` in .github/workflows/fixwright-failing-checks.yml."
    also_answering = [
        workflow.path
        for workflow in project.workflows
        if workflow.path not in written and "issue_comment" in workflow.events and any(workflow.our_steps())
    ]
    if also_answering:
        yield f"Remove {' and '.join(also_answering)}, or each command will be answered twice."
    bots = " ".join(bot for bot, files in UPDATE_BOTS.items() if project.matching(files))
    if bots:
        workflow = ".github/workflows/fixwright-failing-checks.yml"
        yield f"To have red dependency updates fixed, add `allowed_bots: {bots}` under `with:` in {workflow}."
    yield SECRET
    yield PULL_REQUEST_SETTING
    yield "Run `fixwright doctor`. It tries the setup and the check in the sandbox, and spends nothing."
    yield "Commit .github/, and bring it to the default branch."
    yield "Comment `/claude fix` on an issue."


def _put(root: Path, path: str, text: str, force: bool) -> str:
    """Write a file, and say what became of it."""
    file = root / path
    try:
        if not file.resolve().is_relative_to(root.resolve()):
            raise Failure(f"{path} leads out of the repository through a link. Remove the link.")
        if file.exists() and file.read_text("utf-8", errors="replace") == text:
            return f"✓ {path} is up to date"
        if file.exists() and not (force or _agrees(f"{path} exists and differs. Replace it?")):
            return f"? {path} exists, and was left alone. `--force` replaces it."
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
    except OSError as error:
        raise Failure(f"{path} cannot be written: {error.strerror}. Check what is at that path.") from None
    return f"✓ Wrote {path}"


def _agrees(question: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(f"{question} [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
