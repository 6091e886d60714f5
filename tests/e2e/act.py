"""Running a workflow under nektos/act against a World, with this repository as `fixwright/fixwright@v1`."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from e2e.isolation import isolated
from e2e.wheels import PATH, ROOT, offline
from rig.claude import KEY
from rig.github import NAME, TOKEN
from rig.world import Event, World


@dataclass
class Run:
    code: int
    log: str
    outputs: dict[str, str]  # the last value that any step gave each name


def copy_action(folder: Path) -> Path:
    """What a runner downloads: the sources, with no bytecode."""
    for name in ("action", "src"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "action.yml", folder)
    return folder


def run_workflow(
    world: World,
    workflow: str,
    event: Event,
    env: dict[str, str] | None = None,
    path: str = PATH,
    actions: dict[str, Path] | None = None,
    timeout: float = 300,
) -> Run:
    """Run the workflow whose text is given, then move on to a fresh runner.

    `env` is added to the job's environment, and `path` is its PATH. The job has no network, so each other action that
    it uses needs a folder in `actions`, under its `owner/name@ref`. act itself stands in for actions/checkout.
    """
    act, gh, home = shutil.which("act"), world.github, world.home
    assert act, "act is not on PATH: `.ci/run` installs it"
    world.checkout(event.branch)
    (home / "workflow.yml").write_text(workflow)
    (home / "event.json").write_text(json.dumps(event.payload))
    variables = {
        "GITHUB_REPOSITORY": NAME,
        "GITHUB_SERVER_URL": gh.server.url,
        "GITHUB_API_URL": gh.api,
        "GITHUB_GRAPHQL_URL": f"{gh.server.url}/api/graphql",
        "ANTHROPIC_BASE_URL": world.claude.server.url,
        **offline(),
        **(env or {}),
    }
    folders = {"fixwright/fixwright@v1": copy_action(home / "action"), **(actions or {})}
    command = [
        *(act, event.name, "--json", "-e", home / "event.json", "-W", home / "workflow.yml", "-a", event.actor),
        *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"),
        *("--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-"),
        *("-s", f"GITHUB_TOKEN={TOKEN}", "-s", f"ANTHROPIC_API_KEY={KEY}"),
        *(f"--local-repository={name}={folder}" for name, folder in folders.items()),
        *(f"--env={name}={value}" for name, value in variables.items()),
    ]
    own = {"ACT_DISABLE_VERSION_CHECK": "1", "DOCKER_HOST": f"unix://{home}/no-docker.sock"}
    with isolated(
        command,
        [gh.server, gh.storage, world.claude.server],
        cwd=world.workspace,
        env={"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", **own},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        lines = process.communicate(timeout=timeout)[0].splitlines()
    entries = [json.loads(line) if line.startswith("{") else {"msg": line} for line in lines]
    run = Run(
        process.returncode,
        "\n".join(entry["msg"].rstrip() for entry in entries),
        {entry["name"]: entry["arg"] for entry in entries if entry.get("command") == "set-output"},
    )
    print(run.log[-6000:], run.outputs, f"routes the stand-in lacks: {gh.unknown}", sep="\n")
    assert not world.claude.refused, f"the Messages API refused a request: {world.claude.refused}"
    world.next_runner()
    return run
