"""The step in `action.yml`, with real installers and only the variables that GitHub would give it."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from e2e.act import copy_action
from e2e.step import prepare
from e2e.wheels import PATH, offline
from rig.claude import KEY
from rig.github import TOKEN
from rig.server import Response, Server
from rig.world import FIX

installs = pytest.mark.packaging
NO_PACKAGES = {"PIP_CONFIG_FILE": "/dev/null", "PIP_NO_INDEX": "1"}


@pytest.fixture
def step(world, tmp_path):
    action = copy_action(tmp_path / "action")
    return lambda comment, env, **inputs: prepare(world, world.comment(comment), action, NO_PACKAGES | env, **inputs)


@pytest.fixture
def index():
    """A package index that serves whatever folder the test sets, and keeps its requests."""

    def answer(request):
        server.requests.append(request)
        server.asked.set()
        server.open.wait(60)
        if request.path.endswith(".whl"):
            return Response(200, (server.folder / Path(request.path).name).read_bytes())
        name = Path(request.path).name.replace("-", "_")
        links = [f'<a href="/{one.name}">{one.name}</a>' for one in server.folder.glob(f"{name}-*.whl")]
        return Response(200, "\n".join(links).encode(), {"Content-Type": "text/html"})

    server = Server(answer)
    server.requests, server.asked, server.open = [], threading.Event(), threading.Event()
    server.folder = Path(offline()["PIP_FIND_LINKS"])
    server.open.set()
    yield server
    server.open.set()
    server.close()


def libraries(world):
    return list(world.temp.glob("fixwright-libraries-*"))


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def without_system_python(step):
    """The step, on a runner whose /usr/bin has no Python."""
    if not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    hidden = {path.resolve() for path in Path("/usr/bin").glob("python3*") if path.is_file()}
    covers = [word for path in hidden for word in ("--ro-bind", "/dev/null", str(path))]
    step.command = [shutil.which("bwrap"), "--dev-bind", "/", "/", *covers, *step.command]
    return step


def test_an_ordinary_comment_installs_nothing_and_calls_nothing(world, step):
    done = step("Thanks, merged.", {}).run()
    assert (done.code, done.outputs["outcome"]) == (0, "skipped"), done.log
    assert "/claude" in done.outputs["reason"] and "/claude" in (world.temp / "summary").read_text()
    assert not libraries(world) and not world.github.calls


def test_a_bad_input_is_named_before_anything_is_installed(world, step):
    done = step("/claude fix", {}, max_turns="many").run()
    assert (done.code, done.outputs["outcome"]) == (1, "failed")
    assert "`max_turns`" in done.outputs["reason"] and "Traceback" not in done.log


def test_a_failed_install_gives_its_remedy_and_the_outputs(world, step):
    done = step("/claude fix", {}).run()
    assert (done.code, done.outputs["outcome"], done.outputs["cost_usd"]) == (1, "failed", "0")
    assert "PIP_INDEX_URL" in done.outputs["reason"] and "::error" in done.log and "Traceback" not in done.log
    assert not libraries(world)


@installs
def test_a_runner_without_python_gets_the_remedy_and_the_outputs(step, tmp_path):
    done = without_system_python(step("/claude fix", {"PATH": str(tmp_path)})).run()
    assert (done.code, done.outputs["outcome"]) == (1, "failed")
    assert "setup-python" in done.outputs["reason"] and "::error" in done.log


@installs
@pytest.mark.parametrize("newer", [True, False], ids=["one in the tool cache", "none"])
def test_an_old_python_looks_for_a_newer_one(step, tmp_path, newer):
    stores = (Path.home() / ".pyenv/versions", Path(os.environ.get("RUNNER_TOOL_CACHE", "/opt"), "Python"))
    patterns = ("3.[6-9].*/bin/python3", "3.10.*/x64/bin/python3")
    old = min((found for store in stores for pattern in patterns for found in store.glob(pattern)), default=None)
    if not old or Path(sys.base_prefix).is_relative_to("/usr") or any(Path("/usr/local/bin").glob("python3*")):
        pytest.skip("needs a Python before 3.11, and one after it that is not the system's")
    program(tmp_path / "old/python3", f'exec {old} "$@"')
    if newer:
        program(tmp_path / "cache/Python/3.13.1/x64/bin/python3", f'exec {sys.executable} "$@"')
    env = {"PATH": str(tmp_path / "old"), "RUNNER_TOOL_CACHE": str(tmp_path / "cache")}
    done = without_system_python(step("Thanks.", env)).run()
    assert done.outputs["outcome"] == ("skipped" if newer else "failed"), done.log
    assert newer or "setup-python" in done.outputs["reason"]


@installs
def test_inputs_arrive_the_checkout_is_ignored_and_a_second_use_installs_nothing(world, step, tmp_path):
    touched = tmp_path / "touched"
    modules = ("sitecustomize", "json", "pip/__main__", "pip/__init__", "anthropic", "step", "fixwright/__init__")
    files = {f"{name}.py": f"open({str(touched)!r}, 'w')\n" for name in modules}
    world.remote.commit("main", files | {"uv.toml": "not toml", "pyproject.toml": "[", ".python-version": "2.7"})
    world.checkout()
    program(world.workspace / ".venv/bin/python3", f"touch {touched}")
    env = {"PYTHONPATH": str(world.workspace), "PIP_REQUIRE_VIRTUALENV": "1", "PIP_CONSTRAINT": "missing.txt"}
    env["PATH"] = f"{world.workspace}/.venv/bin:{PATH}"
    world.claude.script(FIX)
    first = step("/claude fix", offline() | env, model="claude-sonnet-5-5", shell="false").run()
    assert first.outputs["outcome"] == "opened", first.log
    assert world.claude.requests[0]["model"] == "claude-sonnet-5-5" and not touched.exists()
    assert not list(libraries(world)[0].glob("boto*"))

    second = step("> /claude fix", env).run()
    assert second.outputs["outcome"] == "skipped", second.log


@installs
def test_uv_follows_pips_config_file_and_no_installer_sees_a_secret(world, step, index, tmp_path):
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {index.url}/simple\n")
    index.open.clear()
    prepared = step("> /claude fix", {"PIP_CONFIG_FILE": str(tmp_path / "pip.conf"), "DEPLOY_KEY": KEY})
    del prepared.env["PIP_NO_INDEX"]
    with subprocess.Popen(prepared.command, env=prepared.env, cwd=prepared.cwd) as process:
        assert index.asked.wait(60)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        seen = [Path(f"/proc/{child}/environ").read_text() for child in children if running(child)]
        index.open.set()
    assert any("PIP_CONFIG_FILE" in text for text in seen)
    assert not any(secret in text for text in seen for secret in (KEY, TOKEN))
    assert prepared.outputs["outcome"] == "skipped"
    clients = {
        request.headers["User-Agent"].partition("/")[0] for request in index.requests if "anthropic" in request.path
    }
    assert clients == {"uv"}


def running(pid):
    return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()


@installs
def test_a_cancelled_install_still_writes_the_outputs(step, index):
    index.open.clear()
    prepared = step("/claude fix", {"PIP_NO_INDEX": "0", "PIP_INDEX_URL": f"{index.url}/simple"})
    with subprocess.Popen(prepared.command, env=prepared.env, cwd=prepared.cwd) as process:
        assert index.asked.wait(60)
        process.send_signal(signal.SIGINT)
    assert (process.returncode, prepared.outputs["stop"]) == (1, "cancelled")


@installs
@pytest.mark.parametrize("altered", [False, True], ids=["as locked", "one altered"])
def test_without_uv_pip_installs_and_checks_the_hashes(world, step, tmp_path, altered):
    folder = shutil.copytree(offline()["PIP_FIND_LINKS"], tmp_path / "wheels", ignore=shutil.ignore_patterns("uv-*"))
    for wheel in folder.glob("mdurl-*") if altered else ():
        wheel.write_bytes(wheel.read_bytes() + b"\0")
    done = step("> /claude fix", {"PIP_FIND_LINKS": str(folder)}).run()
    assert done.outputs["outcome"] == ("failed" if altered else "skipped"), done.log
    assert not altered or ("HASHES" in done.outputs["reason"] and not libraries(world))


@installs
@pytest.mark.parametrize(("provider", "package"), [("bedrock", "botocore"), ("vertex", "google")])
def test_a_provider_brings_its_own_packages(world, step, provider, package):
    done = step("> /claude fix", offline("installer", provider), provider=provider).run()
    assert done.outputs["outcome"] == "skipped", done.log
    assert (libraries(world)[0] / package).is_dir()
