"""`fixwright init`: the workflows and the config file for this repository."""

import math
import re
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from fixwright.cli.environment import read_environment
from fixwright.cli.onboarding import templates
from fixwright.cli.onboarding.project import Project, Workflow
from fixwright.cli.onboarding.toolchains import Part, recognise, script
from fixwright.cli.onboarding.versions import toolchain_step
from fixwright.cli.terminal import current_checkout, show
from fixwright.settings.config import config_in
from fixwright.settings.declaration import CONFIG_PATHS, Settings
from fixwright.values.errors import Failure

SPARE_MINUTES = 10  # of the job, for installing and uploading
PULL_REQUEST_SETTING = (
    'In Settings > Actions > General, turn on "Allow GitHub Actions to create and approve pull requests".'
)
SECRET = "Store your key as a repository secret: `gh secret set ANTHROPIC_API_KEY`."


def main(arguments: Namespace) -> int:
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+|\./[\w./-]*", arguments.action):
        raise Failure(f"`--action` is `{arguments.action[:80]}`, but must be `OWNER/REPOSITORY@REF` or `./FOLDER`.")
    environ, project = read_environment(), Project.of(current_checkout())
    parts, ci = recognise(project), list(dict.fromkeys(workflow.name for workflow in project.ci))
    found = [f"{p.tool.language} ({p.tool.name})" + f" in {p.folder}/" * (p.folder != ".") for p in parts]
    show(f"Found: {', '.join(found) or 'no known toolchain'}. CI workflows: {', '.join(ci) or 'none'}.\n", environ)

    def put(path: str, text: str) -> None:
        show(_put(project.root, path, text, arguments.force), environ)

    config_path = next((path for path in CONFIG_PATHS if (project.root / path).exists()), CONFIG_PATHS[0])
    setup, verify = script((p.folder, p.setup) for p in parts), script((p.folder, p.verify) for p in parts)
    put(config_path, templates.config(setup, verify))
    config = config_in(project.root)
    usual = config.values.get("timeout_minutes", Settings.timeout_minutes)
    longest = max([usual, *(task.get("timeout_minutes", 0) for task in config.tasks.values())])
    choices = templates.Choices(
        arguments.action, _toolchains(parts, project), ci or ["CI"], math.ceil(longest) + SPARE_MINUTES
    )
    files = templates.workflows(choices)
    for path, text in files.items():
        put(path, text)

    others = [workflow.path for workflow in project.workflows if _answers_comments(workflow, files)]
    left = [
        f"Set `verify` in {config_path} to the command that runs your tests." * ("verify" not in config.values),
        "Name your CI workflow under `workflows:` in .github/workflows/fixwright-failing-checks.yml." * (not ci),
        f"Remove {' and '.join(others)}, or each command will be answered twice." * bool(others),
        SECRET,
        PULL_REQUEST_SETTING,
        "Run `fixwright doctor`. It tries `setup` and `verify` in the sandbox, and spends nothing.",
        "Commit .github/, and bring it to the default branch.",
        "Comment `/claude fix` on an issue.",
    ]
    show("\nWhat is left:\n" + "\n".join(f"  {n}. {step}" for n, step in enumerate(filter(None, left), 1)), environ)
    return 0


def _answers_comments(workflow: Workflow, ours: Mapping[str, str]) -> bool:
    return workflow.path not in ours and "issue_comment" in workflow.events and any(workflow.our_steps())


def _toolchains(parts: Sequence[Part], project: Project) -> list[str]:
    first = {part.tool.language: part for part in reversed(parts)}
    return [step for name in sorted(first) if (step := toolchain_step(name, first[name].project, project))]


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
