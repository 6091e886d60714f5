"""The step in `action.yml`, as GitHub's runner starts it: it sees only the inputs that its `env` maps."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import yaml

from e2e.wheels import PATH
from rig.claude import KEY
from rig.github import NAME, TOKEN
from rig.world import Event, World, read_outputs


@dataclass
class Step:
    command: list[str]
    env: dict[str, str]
    cwd: Path
    log: str = ""
    code: int | None = None

    def run(self) -> "Step":
        both = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
        done = subprocess.run(self.command, env=self.env, cwd=self.cwd, stdin=subprocess.DEVNULL, timeout=600, **both)
        self.log, self.code = done.stdout, done.returncode
        return self

    @property
    def outputs(self) -> dict[str, str]:
        return read_outputs(Path(self.env["GITHUB_OUTPUT"]).read_text())


def prepare(world: World, event: Event, action: Path, env: dict[str, str], **inputs: str) -> Step:
    """The step of the action in that folder, on the world's current runner."""
    (step,) = yaml.safe_load((action / "action.yml").read_text())["runs"]["steps"]
    inputs = {"anthropic_api_key": KEY, "github_token": TOKEN, **inputs}
    values = {f"inputs.{name}": value for name, value in inputs.items()}
    values["inputs.github_token != github.token"] = json.dumps(inputs["github_token"] != TOKEN)
    texts = {"step.sh": step["run"], "event.json": json.dumps(event.payload), "outputs": "", "summary": ""}
    for name, text in texts.items():
        (world.temp / name).write_text(text)
    environment = {
        "PATH": PATH,
        "HOME": str(world.home),
        "LANG": "C.UTF-8",
        "RUNNER_TEMP": str(world.temp),
        "RUNNER_ENVIRONMENT": "self-hosted",
        "ANTHROPIC_BASE_URL": world.claude.server.url,
        "GITHUB_ACTION_PATH": str(action),
        "GITHUB_ACTOR": event.actor,
        "GITHUB_API_URL": world.github.api,
        "GITHUB_EVENT_NAME": event.name,
        "GITHUB_EVENT_PATH": str(world.temp / "event.json"),
        "GITHUB_OUTPUT": str(world.temp / "outputs"),
        "GITHUB_REF": f"refs/heads/{event.branch}",
        "GITHUB_REPOSITORY": NAME,
        "GITHUB_RUN_ID": str(500 + world.jobs),
        "GITHUB_SERVER_URL": world.github.server.url,
        "GITHUB_SHA": world.remote.branches[event.branch],
        "GITHUB_STEP_SUMMARY": str(world.temp / "summary"),
        "GITHUB_WORKSPACE": str(world.workspace),
        **env,
        **{name: values.get(re.fullmatch(r"\$\{\{ (.*) }}", text)[1], "") for name, text in step["env"].items()},
    }
    command = ["/bin/bash", "--noprofile", "--norc", "-eo", "pipefail", str(world.temp / "step.sh")]
    return Step(command, environment, world.workspace)
