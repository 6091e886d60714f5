"""How each kind of project is installed and tested. `setup` has the network, and `verify` does not."""

import configparser
import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from fixwright.ci.expressions import text
from fixwright.cli.onboarding.project import Project

Lines = tuple[list[str], list[str]]  # of `setup`, and of `verify`

_TEST_SETS = ("test", "tests", "testing", "dev", "develop", "development")  # the narrowest first
_PYTHON_TESTS = r"(?:.*/)?(?:tests?[^/]*|[^/]*_test)\.py"
_NOT_PROJECTS = re.compile(r"(?i)(?:^|/)(?:\.|_|docs?\b|examples?\b|samples?\b|vendor|third|test|fixtures|bench|templ)")
_PNPM_FOR_LOCKFILE = {"5": "7", "6": "8"}
_MOST_FOLDERS = 5


def _first(names: Iterable[str]) -> list[str]:
    """The set of dependencies that the tests need, among a project's extras or groups."""
    present = set(names)
    return [name for name in _TEST_SETS if name in present][:1]


def _extras(project: Project) -> list[str]:
    legacy = re.split(r"extras_require", project.text("setup.py", "setup.cfg"), flags=re.IGNORECASE)[1:]
    named = re.findall(r"""(?m)(?:['"]|^)(\w{1,12})['"]? ?[:=]""", "".join(legacy))
    declared = project.data("pyproject.toml", "project", "optional-dependencies")
    return _first([*declared, *project.data("pyproject.toml", "tool", "poetry", "extras"), *named])


def _groups(project: Project) -> list[str]:
    groups = project.data("pyproject.toml", "dependency-groups")
    return _first([*groups, *project.data("pyproject.toml", "tool", "poetry", "group")])


def _python_tests(project: Project, prefix: str, has_pytest: bool) -> list[str]:
    if not project.matching(_PYTHON_TESTS):
        return []
    configured = "pytest" in project.text("pyproject.toml", "setup.cfg", "tox.ini") or project.has("pytest.ini")
    if project.has("manage.py") and not configured:
        return [f"{prefix}python manage.py test"]
    if has_pytest:
        return [f"{prefix}python -m pytest -q"]
    start = [name for name in ("tests", "test") if project.matching(rf"{name}/[^/]+\.py")]
    plain = not start or project.has(f"{start[0]}/__init__.py")
    return [f"{prefix}python -m unittest" + ("" if plain else f" discover -s {start[0]}")]


def _options(**values: Sequence[str]) -> str:
    return "".join(f" --{name.rstrip('_')} {shlex.quote(value)}" for name in values for value in values[name])


def _uv(project: Project) -> Lines:
    locked = " --frozen" if project.has("uv.lock") else ""
    members = " --all-packages" if project.data("pyproject.toml", "tool", "uv", "workspace") else ""
    sync = f"uv sync{locked}{members}{_options(group=_groups(project), extra=_extras(project))}"
    has_pytest = "pytest" in project.text("uv.lock", "pyproject.toml")
    tests = _python_tests(project, "uv run --no-sync ", has_pytest)
    return ["command -v uv || python3 -m pip install uv", sync], tests


def _poetry(project: Project) -> Lines:
    options = _options(with_=_groups(project), extras=_extras(project))
    install = f"POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction{options}"
    has_pytest = "pytest" in project.text("poetry.lock", "pyproject.toml")
    tests = _python_tests(project, "poetry run ", has_pytest)
    return ["command -v poetry || python3 -m pip install poetry", install], tests


def _tox_packages(project: Project) -> list[str]:
    """What tox installs in every environment."""
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes="#")
    with suppress(configparser.Error):
        parser.read_string(project.text("tox.ini"))
    lines = str(parser.get("testenv", "deps", fallback="")).replace(" ", "").split("\n")
    return [line for line in lines if re.fullmatch(r"\w[\w.,<>=!~*\[\]-]*", line)]


def _pip(project: Project) -> Lines:
    def files(name: str) -> list[str]:
        return project.matching(rf"requirements[-_./]{name}\.txt|{name}[-_/]requirements\.txt")

    tests = _python_tests(project, "", has_pytest=True)
    groups = _first(project.data("pyproject.toml", "dependency-groups"))
    listed = [*project.matching(r"requirements(?:/base)?\.txt"), *next(filter(None, map(files, _TEST_SETS)), [])]
    wanted = "".join(f" -r {shlex.quote(name)}" for name in listed) + _options(group=groups)
    manifest = project.data("pyproject.toml")
    # By reference, or the tests would import a copy from before the edit.
    if "build-system" in manifest or project.has("setup.py") or "project" in manifest:
        wanted += " -e " + shlex.quote("." + "".join(f"[{extra}]" for extra in _extras(project)))
    packages = [] if listed[1:] or groups or _extras(project) else _tox_packages(project)
    packages += ["pytest"] if any("pytest" in line for line in tests) else []
    wanted += "".join(f" {shlex.quote(name)}" for name in dict.fromkeys(packages))
    return [
        'python3 -m venv "$RUNNER_TEMP/venv"',
        'source "$RUNNER_TEMP/venv/bin/activate"',
        'echo "$VIRTUAL_ENV/bin" >> "$GITHUB_PATH"',
        *(["pip install -q --upgrade pip"] if groups else []),  # `--group` is recent
        *([f"pip install -q{wanted}"] if wanted else []),
    ], tests


def _scripts(project: Project, manager: str) -> list[str]:
    scripts = project.data("package.json", "scripts")
    real = {name for name, script in scripts.items() if "no test specified" not in text(script)}
    checks = [name for name in ("test", "typecheck", "lint", "build") if name in real][:1]
    ci = "\n".join(text(step.get("run")) for workflow in project.ci for _, step in workflow.steps())
    built = re.search(rf"{manager}(?: run)? build(?![\w:-])", ci)
    before = built and "build" in real and checks == ["test"] and "test" in ci[built.end() :]
    return [f"{manager} run {name}" for name in (["build", *checks] if before else checks)]


def _manager(project: Project) -> tuple[str, str]:
    """The package manager that package.json names, and its version."""
    found = re.match(r"(\w+)@(\d[\w.-]*)", text(project.data("package.json").get("packageManager")))
    return (found[1], found[2]) if found else ("", "")


def _npm(project: Project) -> Lines:
    locked = project.has("package-lock.json", "npm-shrinkwrap.json")
    return ["npm ci" if locked else "npm install --no-package-lock"], _scripts(project, "npm")


def _pnpm(project: Project) -> Lines:
    lockfile = re.match(r"lockfileVersion: '?(\d+)", project.text("pnpm-lock.yaml"))
    version = _manager(project)[1] or _PNPM_FOR_LOCKFILE.get(lockfile[1] if lockfile else "", "10")
    return [f"command -v pnpm || npm install --global pnpm@{version}", "pnpm install"], _scripts(project, "pnpm")


def _yarn(project: Project) -> Lines:
    version = _manager(project)[1] or ("4" if "__metadata:" in project.text("yarn.lock") else "1")
    if version.split(".")[0] == "1":
        setup = ["command -v yarn || npm install --global yarn", "yarn install --frozen-lockfile"]
    else:
        get = f"yarn --version | grep -v '^1\\.' || npm install --global --force @yarnpkg/cli-dist@{version}"
        setup = [get, "yarn install --immutable"]
    return setup, _scripts(project, "yarn")


def _bun(project: Project) -> Lines:
    return ["command -v bun || npm install --global bun", "bun install"], _scripts(project, "bun")


def _wrapped(project: Project, wrapper: str, program: str) -> str:
    return f"bash {wrapper}" if project.has(wrapper) else program


# Maven and Gradle fetch a plugin only on reaching it, so their setup runs the tests once.
def _maven(project: Project) -> Lines:
    mvn = _wrapped(project, "mvnw", "mvn")
    return [f"{mvn} -B -q --fail-never dependency:go-offline", f"{mvn} -B -q --fail-never test"], [f"{mvn} -B -o test"]


def _gradle(project: Project) -> Lines:
    gradle = _wrapped(project, "gradlew", "gradle")
    return [f"{gradle} --no-daemon --continue test || true"], [f"{gradle} --no-daemon --offline test"]


# A check keeps nothing that it compiles, so setup compiles the dependencies once for all of them.
_GO = ["go mod download", "go test -run '^$' ./... || true"], ["go test ./..."]
_CARGO = (
    ["cargo fetch", "cargo test --workspace --no-run || true", "cargo clean --workspace || true"],
    ["cargo test --workspace"],
)


@dataclass(frozen=True)
class Tool:
    language: str
    name: str
    applies: Callable[[Project], object]
    lines: Callable[[Project], Lines]


def _marked(*names: str) -> Callable[[Project], bool]:
    return lambda project: project.has(*names)


def _python_tool(name: str) -> Callable[[Project], object]:
    return lambda project: project.has(f"{name}.lock") or project.data("pyproject.toml", "tool", name)


def _node_tool(name: str, *marks: str) -> Callable[[Project], bool]:
    return lambda p: p.has("package.json") and (_manager(p)[0] == name or (not _manager(p)[0] and p.has(*marks)))


# For each language, the first row that applies.
TOOLS = (
    Tool("Python", "uv", _python_tool("uv"), _uv),
    Tool("Python", "Poetry", _python_tool("poetry"), _poetry),
    Tool("Python", "pip", lambda p: p.matching(r"pyproject\.toml|setup\.py|requirements[^/]*\.txt|test_\w+\.py"), _pip),
    Tool("Node", "pnpm", _node_tool("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml"), _pnpm),
    Tool("Node", "Yarn", _node_tool("yarn", "yarn.lock"), _yarn),
    Tool("Node", "Bun", _node_tool("bun", "bun.lock", "bun.lockb"), _bun),
    Tool("Node", "npm", _marked("package.json"), _npm),
    Tool("Go", "go", _marked("go.mod"), lambda _: _GO),
    Tool("Rust", "Cargo", _marked("Cargo.toml"), lambda _: _CARGO),
    Tool("Java", "Maven", _marked("pom.xml"), _maven),
    Tool("Java", "Gradle", lambda p: p.matching(r"(?:build|settings)\.gradle(?:\.kts)?"), _gradle),
)


@dataclass(frozen=True)
class Part:
    """One language's share of a repository."""

    tool: Tool
    folder: str
    project: Project
    setup: list[str]
    verify: list[str]


def _parts(project: Project, folder: str) -> list[Part]:
    tools: dict[str, Tool] = {}
    for tool in TOOLS:
        if tool.language not in tools and tool.applies(project):
            tools[tool.language] = tool
    return [Part(tool, folder, project, *tool.lines(project)) for tool in tools.values()]


def recognise(project: Project) -> list[Part]:
    """The parts that have tests: at the root, or else in folders such as `backend/`. Failing that, the root's."""
    at_root = _parts(project, ".")
    if tested := [part for part in at_root if part.verify]:
        return tested
    manifests = (
        r"(?:[^/]+/){1,2}(?:pyproject\.toml|requirements\.txt|package\.json|go\.mod|Cargo\.toml|pom\.xml|gradlew)"
    )
    folders = {posixpath.dirname(path) for path in project.matching(manifests) if not _NOT_PROJECTS.search(path)}
    outermost = sorted(folder for folder in folders if posixpath.dirname(folder) not in folders)
    below = [part for folder in outermost[:20] for part in _parts(project.inside(folder), folder) if part.verify]
    return below[:_MOST_FOLDERS] or at_root


def script(parts: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """One script from each folder's lines."""
    here, joined = ".", []
    for folder, lines in parts:
        if lines and folder != here:
            joined.append(f"cd {shlex.quote(posixpath.relpath(f'/{folder}', f'/{here}'))}")
            here = folder
        joined += lines
    return joined
