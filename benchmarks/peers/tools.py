"""How each tool is installed, started, and told to view and edit.

Every doubt goes the peers' way. They get their installers, their resolved locks and their checkout for nothing, and
stop when the files are edited. Fixwright runs all of `action.yml`: it fetches its libraries and the repository, talks
to GitHub, commits, pushes and opens the pull request.
"""

import json
import os
import platform
import re
import shlex
import shutil
import ssl
import statistics
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from urllib.request import HTTPSHandler, build_opener

from e2e.act import copy_action
from e2e.release import build_release
from e2e.step import Step, prepare
from e2e.wheels import PATH, launcher_python
from rig.claude import KEY, bash, call, replace, say, view
from rig.world import Event, World

from .work import BODY, MODEL, SUMMARY, TITLE, Edit, View

# How to reach the registries, and nothing else of this machine's: no cache, and no folder of ready wheels.
_ROUTES = re.compile(
    r"(?i)(?:https?|no)_proxy|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|PIP_(?:CERT|INDEX_URL)"
    r"|UV_(?:DEFAULT_INDEX|INDEX_URL)|npm_config_registry"
)
ONLINE = {name: value for name, value in os.environ.items() if _ROUTES.fullmatch(name)} | {
    "PIP_CONFIG_FILE": os.devnull
}


def _online(*command: object, home: Path, stdin: str = "") -> str:
    home.mkdir(parents=True, exist_ok=True)
    env = {"PATH": os.environ["PATH"], "HOME": str(home), **ONLINE}
    done = subprocess.run(list(map(str, command)), cwd=home, env=env, input=stdin, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"`{shlex.join(done.args)}` failed:\n{done.stderr[-2000:]}")
    return done.stdout


class Release:
    """A release built on this machine, whose files come as fast as the registry's do, and no faster."""

    def __init__(self, scratch: Path) -> None:
        self.action, self.assets = build_release(scratch / "release")
        self.bytecode = scratch / "bytecode.tar.gz"
        with tarfile.open(self.bytecode, "w:gz") as archive:
            for file in self.action.rglob("*.pyc"):
                archive.add(file, str(file.relative_to(self.action)))
        package = ClaudeCodeAction.STAGES[0][1][0]
        url = _online("npm", "view", package, "dist.tarball", home=scratch / "npm").strip()
        downloads = [_timed_download(url) for _ in range(5)]
        self.latency, self.rate = map(statistics.median, zip(*downloads, strict=True))


def _timed_download(url: str) -> tuple[float, float]:
    """The seconds to the answer, and the bytes a second after it."""
    opener = build_opener(HTTPSHandler(context=ssl.create_default_context()))
    started = time.monotonic()
    with opener.open(url) as answer:
        answered = time.monotonic()
        return answered - started, len(answer.read()) / (time.monotonic() - answered)


class Fixwright:
    name = "Fixwright"
    installs_itself = True
    PYTHONS = 2  # whose bytecode a release's commit holds

    def __init__(self, release: Release) -> None:
        self.release = release
        self.bundle_bytes = sum(map(len, release.assets.values()))
        self.added_bytes = self.PYTHONS * release.bytecode.stat().st_size

    def install(self, folder: Path) -> float:
        """The runner's own download of the action. Returns the seconds that the release's bytecode adds to it."""
        action = copy_action(folder / "action")
        shutil.copy(self.release.action / "action/bundles.json", action / "action")
        (folder / "temp").mkdir()
        started = time.monotonic()
        for _ in range(self.PYTHONS):
            subprocess.run(["tar", "xzf", self.release.bytecode], cwd=action, check=True)
        return time.monotonic() - started + self.added_bytes / self.release.rate

    def step(self, world: World, folder: Path, event: Event | None = None, **inputs: str) -> Step:
        world.github.assets = self.release.assets
        # GitHub redirects to another host, so it takes two answers.
        world.github.download_seconds = 2 * self.release.latency + self.bundle_bytes / self.release.rate
        env = {**ONLINE, "RUNNER_TEMP": str(folder / "temp")}
        inputs = {"model": MODEL, "verify": "none", **inputs}  # as the peers run no check
        return prepare(world, event or world.comment(), folder / "action", env, **inputs)

    def answers(self, turns: list[View | Edit], _: Path) -> list[dict]:
        return [*(view(t.path) if isinstance(t, View) else replace(t.path, t.old, t.new) for t in turns), say(SUMMARY)]

    def read(self, world: World, path: str) -> str:
        return world.remote.read(world.head, path).decode()


class FixwrightFromLock(Fixwright):
    """A commit that is no release, or a Python that has no bundle."""

    def install(self, folder: Path) -> float:
        copy_action(folder / "action")
        (folder / "temp").mkdir()
        return 0


class FixwrightWithSandbox(Fixwright):
    """A hosted runner, which has no bubblewrap, and the check that it takes from CI, with the witness's reruns."""

    def __init__(self, release: Release, scratch: Path) -> None:
        super().__init__(release)
        self.programs = scratch / "programs"
        self.programs.mkdir()
        for program in Path("/usr/bin").iterdir():
            if program.name not in ("bwrap", "sudo", "python3"):
                (self.programs / program.name).symlink_to(program)
        (self.programs / "python3").symlink_to(launcher_python())
        (self.programs / "sudo").symlink_to("/usr/bin/false")  # a benchmark changes no kernel setting

    def step(self, world: World, folder: Path) -> Step:
        step = super().step(world, folder, verify="")
        step.env |= {"RUNNER_ENVIRONMENT": "github-hosted", "PATH": str(self.programs)}
        return step


class Peer:
    installs_itself = False
    bundle_bytes = added_bytes = 0

    def install(self, folder: Path) -> float:
        started = time.monotonic()
        self.download(folder)
        return time.monotonic() - started

    def start(self, world: World, command: list[object], env: dict[str, str]) -> Step:
        world.checkout()
        common = {"PATH": PATH, "HOME": str(world.home), "TMPDIR": str(world.temp), "ANTHROPIC_API_KEY": KEY}
        return Step(list(map(str, command)), {**common, "LANG": "C.UTF-8", **env}, world.workspace)

    def read(self, world: World, path: str) -> str:
        return (world.workspace / path).read_text()


class ClaudeCodeAction(Peer):
    """What claude-code-action installs at commit 24dcd50, and its engine.

    The action takes Bun and Claude Code from their makers' sites; here Bun, the quickest client, fetches the same
    programs from npm. The action's own code, its MCP servers and its turns on chores are left out.
    """

    name = "claude-code-action"
    _CPU = {"x86_64": ("x64", "x64"), "aarch64": ("aarch64", "arm64")}[platform.machine()]
    BUN, ENGINE = f"@oven/bun-linux-{_CPU[0]}", f"@anthropic-ai/claude-code-linux-{_CPU[1]}"
    LIBRARIES = (
        *("@actions/core@1.11.1", "@actions/github@6.0.1", "@anthropic-ai/claude-agent-sdk@0.3.240"),
        *("@modelcontextprotocol/sdk@1.16.0", "@octokit/graphql@8.2.2", "@octokit/rest@21.1.1"),
        *("@octokit/webhooks-types@7.6.1", "node-fetch@3.3.2", "shell-quote@1.8.4", "zod@3.25.76"),
    )
    STAGES = (("bun", (f"{BUN}@1.3.14",)), ("libraries", LIBRARIES), ("engine", (f"{ENGINE}@2.1.240",)))
    PROMPT_BYTES = 11_772  # the action's own instructions around a comment; filler stands in for them

    def __init__(self, scratch: Path) -> None:
        self.locks = scratch / "npm"
        _online("npm", "install", "--prefix", ".", "--ignore-scripts", *self.STAGES[0][1], home=self.locks)
        self.bun = self.locks / "node_modules" / self.BUN / "bin/bun"
        for stage, packages in self.STAGES:
            (self.locks / stage).mkdir()
            pins = dict(package.rsplit("@", 1) for package in packages)
            (self.locks / stage / "package.json").write_text(json.dumps({"dependencies": pins}))
            _online(self.bun, "install", "--lockfile-only", home=self.locks / stage)

    def download(self, folder: Path) -> None:
        for stage, _ in self.STAGES:
            shutil.copytree(self.locks / stage, folder / stage, ignore=shutil.ignore_patterns(".*"))
            _online(self.bun, "install", "--production", "--ignore-scripts", home=folder / stage)

    def step(self, world: World, folder: Path) -> Step:
        prompt = f"{TITLE}\n\n{BODY}\n\n" + ("Keep to the task. " * 700)[: self.PROMPT_BYTES]
        command = [folder / "engine/node_modules" / self.ENGINE / "claude", "-p", prompt, "--model", MODEL]
        options = ["--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits"]
        env = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "ENABLE_TOOL_SEARCH": "true"}
        return self.start(world, command + options, {**env, "ANTHROPIC_BASE_URL": world.claude.server.url})

    def answers(self, turns: list[View | Edit], workspace: Path) -> list[dict]:
        def one(turn: View | Edit) -> dict:
            change = {} if isinstance(turn, View) else {"old_string": turn.old, "new_string": turn.new}
            return call("Edit" if change else "Read", file_path=str(workspace / turn.path), **change)

        return [*map(one, turns), say(SUMMARY)]


class MiniSweAgent(Peer):
    name = "mini-swe-agent"
    UV = Path(sys.executable).with_name("uv")

    def __init__(self, scratch: Path) -> None:
        self.python, self.lock = launcher_python(), scratch / "pypi/lock.txt"
        self.uv = self.UV if self.UV.exists() else "uv"
        resolve = ("pip", "compile", "-", "--python", self.python, "-o", self.lock)
        _online(self.uv, *resolve, home=self.lock.parent, stdin="mini-swe-agent==2.4.6")

    def download(self, folder: Path) -> None:
        _online(self.uv, "venv", "--python", self.python, "venv", home=folder)
        _online(self.uv, "pip", "install", "--python", "venv", "--no-deps", "-r", self.lock, home=folder)

    def step(self, world: World, folder: Path) -> Step:
        command = [folder / "venv/bin/mini", "-m", f"anthropic/{MODEL}", "-t", f"{TITLE}\n\n{BODY}"]
        env = {
            **dict.fromkeys(("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"), "True"),
            "MSWEA_CONFIGURED": "true",
            "MSWEA_COST_TRACKING": "ignore_errors",
            "ANTHROPIC_API_BASE": world.claude.server.url,
        }
        return self.start(world, [*command, "-y", "--exit-immediately"], env)

    def answers(self, turns: list[View | Edit], _: Path) -> list[dict]:
        def one(turn: View | Edit) -> dict:
            if isinstance(turn, View):
                return bash(f"cat {turn.path}")
            old = re.sub(r"[][*]", r"\\\g<0>", turn.old)
            return bash(f"sed -i 's/{old}/{turn.new}/' {turn.path}")

        return [*map(one, turns), bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")]
