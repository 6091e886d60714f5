"""Really runs one job of a workflow, in bubblewrap, and leaves its run, job and log in the stand-in for GitHub.

Actions are the scripts in `ACTIONS`; any other does nothing. Expressions are evaluated by the product's evaluator,
but with every context known.
"""

import base64
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from fixwright.ci.document import load
from fixwright.ci.expressions import may_hold, render, resolve, text

from .github import NAME, ROUTES
from .world import Event, World, read_outputs

_PYTHON = """
want=$(echo ${INPUT_PYTHON_VERSION:-$(grep -m1 '^3' ${INPUT_PYTHON_VERSION_FILE:-.python-version} || true)})
want=$(echo "${want:-3}" | awk '{print $NF}' | sed 's/\\.x$//; s/-dev//' | cut -d. -f1,2)
root=$(ls -d "$RUNNER_TOOL_CACHE"/Python/$want.*/x64 | sort -V | tail -1)
echo "$root/bin" >> "$GITHUB_PATH"; echo "Successfully set up CPython ($(basename "$(dirname "$root")"))"
"""
_NODE = """
want=$(echo ${INPUT_NODE_VERSION:-$(cat "$INPUT_NODE_VERSION_FILE" || true)} | grep -oE '^v?[0-9]+' | tr -d v || true)
root=$(ls -d "$RUNNER_TOOL_CACHE"/node/$want*/x64 | sort -V | tail -1)
echo "$root/bin" >> "$GITHUB_PATH"; echo "Found in cache @ $root"
"""
_TOOL = """
python3 -m venv --without-pip ~/tools/{0}; python3 -m pip --python ~/tools/{0} install -q {0}{1}
mkdir -p ~/.local/bin; ln -sf ~/tools/{0}/bin/{0}* ~/.local/bin
"""
ACTIONS = {
    "actions/setup-python": _PYTHON,
    "actions/setup-node": _NODE,
    "astral-sh/setup-uv": _TOOL.format("uv", "")
    + f'if [ -n "$INPUT_PYTHON_VERSION" ]; then echo "UV_PYTHON=$INPUT_PYTHON_VERSION" >> "$GITHUB_ENV"; {_PYTHON} fi',
    "hynek/setup-cached-uv": _TOOL.format("uv", ""),
    "snok/install-poetry": "INPUT_VERSION=${INPUT_VERSION#latest}"
    + _TOOL.format("poetry", "${INPUT_VERSION:+==$INPUT_VERSION}"),
    "Gr1N/setup-poetry": _TOOL.format("poetry", "${INPUT_POETRY_VERSION:+==$INPUT_POETRY_VERSION}"),
    "pypa/hatch": _TOOL.format("hatch", ""),
    "wntrblm/nox": _TOOL.format("nox", ""),
    "extractions/setup-just": _TOOL.format("just", "").replace("-q just", "-q rust-just"),
    "astral-sh/ruff-action": _TOOL.format("ruff", "${INPUT_VERSION:+==$INPUT_VERSION}")
    + "ruff ${INPUT_ARGS:-check} $INPUT_SRC",
    "pnpm/setup": "INPUT_NODE_VERSION=${INPUT_RUNTIME#node@}" + _NODE + "npm i -g pnpm@$INPUT_VERSION",
    "pnpm/action-setup": """npm i -g pnpm@${INPUT_VERSION:-$(grep -oP '"pnpm@\\K[\\d.]+' package.json)}""",
}
_SHELLS = {"": "/usr/bin/bash -e", "bash": "/usr/bin/bash --noprofile --norc -e -o pipefail", "sh": "/usr/bin/sh -e"}


@dataclass
class Leg:
    """Which job to run."""

    job: str = "test"  # its key; `caller/callee` in a reusable workflow
    workflow: str = "ci.yml"
    matrix: dict = field(default_factory=dict)  # in the order of the file
    added: dict = field(default_factory=dict)  # what `include` adds to it, which is not in its name
    needs: dict = field(default_factory=dict)
    assume: tuple[str, ...] = ()  # a step whose name holds one of these is reported as passed, and not run
    actions: dict = field(default_factory=dict)  # scripts that stand in for further actions


class Machine:
    """A job's runner. `variables` are its image's, and `shown` its further folders."""

    def __init__(self, world: World, folder: Path, variables: dict[str, str], shown: tuple[Path, ...] = ()) -> None:
        self.world, self.folder, self.shown = world, folder, shown
        self.workspace, self.lines, self.exported = folder / "work/shop", [], {}
        self.base = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "CI": "true", **variables}
        self.base |= {"HOME": str(folder), "RUNNER_TEMP": "/tmp", "GITHUB_ACTIONS": "true", "RUNNER_OS": "Linux"}
        self.base |= {"GITHUB_WORKFLOW": "CI", "GITHUB_REPOSITORY": NAME, "GITHUB_EVENT_NAME": "push"}
        self.base |= {"NPM_CONFIG_PREFIX": f"{folder}/.local", "GITHUB_WORKSPACE": str(self.workspace)}
        self.base["PATH"] = f"{folder}/.local/bin:{self.base['PATH']}"
        self.workspace.mkdir(parents=True)
        (folder / "tmp").mkdir()

    def run(self, leg: Leg, branch: str = "main") -> tuple[dict, str]:
        """The job as the API reports it, and its log."""
        self.leg, self.sha = leg, self.world.remote.branches[branch]
        subprocess.run(["git", "clone", "-q", "-b", branch, self.world.remote.path, self.workspace], check=True)
        github = {"event_name": "push", "sha": self.sha, "ref": f"refs/heads/{branch}", "repository": NAME, "event": {}}
        contexts = {"github": github | {"workspace": str(self.workspace)}, "runner": {"os": "Linux", "temp": "/tmp"}}
        contexts |= {"matrix": leg.matrix | leg.added, "needs": leg.needs, "steps": {}, "secrets": {}, "vars": {}}
        contexts |= {"inputs": {}, "env": {}}
        workflow, names = self._file(f"./.github/workflows/{leg.workflow}"), []
        repository = ""  # that holds the workflow, if it is another
        for key in leg.job.split("/"):
            job = workflow["jobs"][key]
            title = text(job.get("name", key))
            suffixed = "strategy" in job and leg.matrix and "${{" not in title
            names.append(_shown(title, contexts) + (f" ({_spelled(leg.matrix)})" if suffixed else ""))
            if "uses" in job:
                beside = f"{repository}/{job['uses'][2:]}" if repository else job["uses"]
                uses = beside if job["uses"].startswith("./") else job["uses"]
                repository = "" if uses.startswith("./") else uses.partition("/.github/")[0]
                workflow = self._file(uses)
                contexts["inputs"] = _inputs(workflow["on"]["workflow_call"] or {}, job, contexts)
        self.lines.append(f"Complete job name: {' / '.join(names)}")
        contexts["env"] = _values(workflow.get("env", {}) | job.get("env", {}), contexts)
        defaults = (job.get("defaults") or workflow.get("defaults", {})).get("run", {})
        done = [("Set up job", "success"), *self._steps(job["steps"], contexts, defaults), ("Complete job", "success")]
        steps = [{"name": name, "number": number, "conclusion": end} for number, (name, end) in enumerate(done, 1)]
        log = "".join(f"2027-01-02T10:00:01.1234567Z {line}\n" for line in [*self.lines, "Post job cleanup."])
        return {"name": " / ".join(names), "steps": steps}, log

    def _file(self, uses: str, *names: str) -> dict:
        path = uses.partition("@")[0]
        for name in names or ("",):
            if uses.startswith("./") and (self.workspace / path / name).is_file():
                return load((self.workspace / path / name).read_text())
            if os.path.join(path, name).rstrip("/") in self.world.github.elsewhere:
                return load(self.world.github.elsewhere[os.path.join(path, name).rstrip("/")])
        return {}

    def _steps(self, steps: list[dict], contexts: dict, defaults: dict) -> list[tuple[str, str]]:
        done, failed = [], False
        for step in steps:
            own = contexts | {"env": contexts["env"] | self.exported}
            own["env"] |= _values(resolve(step.get("env", {}), own), own)
            name = _shown(step.get("name") or f"Run {step.get('uses') or step['run']}", own).splitlines()[0]
            if failed or not may_hold(step.get("if"), own):
                done.append((name, "skipped"))
                continue
            code = self._action(step, own, name) if "uses" in step else self._script(defaults | step, own, name)
            failed = bool(code) and resolve(step.get("continue-on-error"), own) is not True
            done.append((name, "failure" if failed else "success"))
        return done

    def _script(self, step: dict, contexts: dict, name: str) -> int:
        script, shell = _shown(step["run"], contexts), _shown(step.get("shell", ""), contexts)
        shell = _SHELLS.get(shell, shell.removesuffix(" {0}"))
        echoed = [f"\x1b[36;1m{line}\x1b[0m" for line in script.splitlines()]
        self._header(script.splitlines()[0], [*echoed, f"shell: {shell} {{0}}"], contexts["env"])
        if any(part in name for part in self.leg.assume):
            return 0
        folder = _shown(step.get("working-directory", "."), contexts)
        code = self._execute(shell, script, contexts["env"], folder)
        contexts["steps"][step.get("id")] = {"outputs": read_outputs((self.folder / "OUTPUT").read_text())}
        return code

    def _action(self, step: dict, contexts: dict, name: str) -> int:
        given = _values(step.get("with", {}), contexts)
        self._header(step["uses"], ["with:", *(f"  {k}: {v}" for k, v in given.items() if v)], contexts["env"])
        action = self._file(step["uses"], "action.yml", "action.yaml")
        if action:
            inner = contexts | {"inputs": _values(_inputs(action, step, contexts), contexts)}
            return any(end == "failure" for _, end in self._steps(action["runs"]["steps"], inner, {}))
        script = (ACTIONS | self.leg.actions).get(step["uses"].partition("@")[0])
        if not script or any(part in name for part in self.leg.assume):
            return 0
        inputs = {f"INPUT_{key.upper().replace('-', '_')}": value for key, value in given.items()}
        return self._execute("/usr/bin/bash -e", script, contexts["env"] | inputs, ".")

    def _header(self, title: str, details: list[str], env: dict) -> None:
        variables = ["env:", *(f"  {key}: {value}" for key, value in env.items())] if env else []
        self.lines += [f"##[group]Run {title}", *details, *variables, "##[endgroup]"]

    def _execute(self, shell: str, script: str, env: dict, folder: str) -> int:
        files = {f"GITHUB_{name}": self.folder / name for name in ("ENV", "PATH", "OUTPUT", "STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        (self.folder / "step.sh").write_text(script)
        command = [*self._confinement(), "--chdir", self.workspace / folder, *shell.split(), self.folder / "step.sh"]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        ran = subprocess.run(command, env=self.base | env | files, text=True, errors="replace", timeout=600, **streams)
        self.lines += ran.stdout.splitlines()
        if ran.returncode:
            self.lines.append(f"##[error]Process completed with exit code {ran.returncode}.")
        self.exported |= read_outputs(files["GITHUB_ENV"].read_text())
        first, _, rest = self.base["PATH"].partition(":")
        self.base["PATH"] = ":".join([first, *files["GITHUB_PATH"].read_text().split(), rest])
        return ran.returncode

    def _confinement(self) -> list:
        words = [shutil.which("bwrap"), "--unshare-all", "--share-net", "--die-with-parent", "--proc", "/proc"]
        words += ["--dev", "/dev", "--bind", self.folder / "tmp", "/tmp"]
        for path in ("/usr", "/bin", "/lib", "/lib64", "/etc", *self.shown):
            words += ["--ro-bind-try", path, path]
        words += ["--bind", self.folder, self.folder]
        path = self.base["PATH"].split(":")
        pythons = [Path(entry).parent for entry in path if "/Python/" in entry]
        nodes = [Path(entry) for entry in path if "/node/" in entry]
        for folder in (*pythons[:1], *nodes[:1]):  # so that what the job installs there is gone afterwards
            copy = self.folder / re.sub(r"\W", "-", str(folder))
            if not copy.exists():
                subprocess.run(["cp", "-a", folder, copy], check=True)
            words += ["--bind", copy, folder]
        return words


def failed_run(world: World, leg: Leg, job: dict, log: str, branch: str = "main") -> Event:
    """The `workflow_run` event of a run whose one failed job is this."""
    event = world.failed_run(branch, raw_log=log.encode())
    list(world.github.jobs.values())[-1].update(job)
    for run in (event.payload["workflow_run"], list(world.github.runs.values())[-1]):
        run["path"] = f".github/workflows/{leg.workflow}"
    return event


def _shown(template: object, contexts: dict) -> str:
    """What even the full contexts cannot tell, such as `hashFiles`, is blank."""

    def value(expression: re.Match) -> str:
        rendered = render(expression[0], contexts)
        return rendered if isinstance(rendered, str) else ""

    return re.sub(r"\$\{\{.*?\}\}", value, text(template), flags=re.DOTALL)


def _spelled(value: object) -> str:
    return ", ".join(map(_spelled, value.values())) if isinstance(value, dict) else text(value)


def _values(templates: dict, contexts: dict) -> dict[str, str]:
    return {key: _shown(template, contexts) for key, template in templates.items()}


def _inputs(declaring: dict, caller: dict, contexts: dict) -> dict:
    defaults = {key: each.get("default") for key, each in declaring.get("inputs", {}).items()}
    return {key: resolve(value, contexts) for key, value in (defaults | caller.get("with", {})).items()}


def _another_repositorys_file(github, _request, repository: str, path: str) -> dict:
    return {"content": base64.b64encode(github.elsewhere[f"{repository}/{path}"].encode()).decode()}


ROUTES.append(("GET", re.compile(rf"/repos/(?!{NAME}/)([^/]+/[^/]+)/contents/(.+)"), _another_repositorys_file))
