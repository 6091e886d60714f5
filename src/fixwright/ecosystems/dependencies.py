"""Changes to a project's declared dependencies, and the files that a reviewer must be told about."""

import configparser
import json
import re
import shlex
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from fixwright.values.change import FileChange
from fixwright.verify.testfiles import is_test
from fixwright.verify.testsource import Source, versions

_DEPENDENCY_KEY = re.compile(
    r"(?:\w+-)*dependencies|(?:dev|peer|optional|bundled?)Dependencies|dependency-groups|requires?|require-dev|deps"
    r"|(?:dev-)?packages|overrides|resolutions|patch|sources|catalogs?|libraries|versions"
)
# Tables in which those words mean something else.
_CONFIGURATION = re.compile(
    r"tool\.(?!(?:uv|poetry|pdm|pixi)\b)|scripts|package\.metadata|build-system|\w*[cC]onfig|jest"
)


def _entries(value: Any, key: str = "", declared: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            inner_key = f"{key}.{name}".lstrip(".")
            if declared or not _CONFIGURATION.match(inner_key):
                yield from _entries(inner, inner_key, declared or bool(_DEPENDENCY_KEY.fullmatch(str(name))))
    elif isinstance(value, list):
        for inner in value:
            yield from _entries(inner, key, declared)
    elif declared:
        yield f"{key}={value}"


def _toml(source: Source) -> Iterator[str]:
    return _entries(tomllib.loads(source.text))


def _cargo(source: Source) -> Iterator[str]:
    """A crate of the same repository is at hand whatever version is asked of it."""
    entries = list(_toml(source))
    local = {entry.partition(".path=")[0] for entry in entries if ".path=" in entry}
    return (entry for entry in entries if entry.partition(".version=")[0] not in local)


def _json(source: Source) -> Iterator[str]:
    return _entries(json.loads(source.text or "{}"))


def _setup_cfg(source: Source) -> Iterator[str]:
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes="#")
    parser.read_string(source.text)
    for section in parser.sections():
        for key, value in parser.items(section):
            if section == "options.extras_require" or key in ("install_requires", "tests_require"):
                yield from (f"{key}={line}" for line in value.splitlines() if line)


def _setup_py(source: Source) -> Iterator[str]:
    done, argument = 0, re.compile(r"(?i)\b\w{0,30}(?:requires?|requirements|deps|extras)\w{0,30} ?= ?(?=[\[({])")
    while match := argument.search(source.code, done):
        done = source.closing[match.end()]
        yield source.tokens(match.start(), done)


def _lines(pattern: str, language: str = "script") -> Callable[[Source], Iterator[str]]:
    def declared(source: Source) -> Iterator[str]:
        lines = Source(source.path, source.text.encode(), language).lines
        return (line.removeprefix("require ") for line in lines if re.match(pattern, line))

    return declared


def _pom(source: Source) -> Iterator[str]:
    from xml.etree import ElementTree

    root = ElementTree.fromstring(source.text or "<project/>")
    properties = {f"${{{item.tag.rpartition('}')[2]}}}": item.text for item in root.iterfind(".//{*}properties/*")}
    own_group = root.findtext("{*}groupId") or root.findtext("{*}parent/{*}groupId")
    for element in (found for tag in ("dependency", "plugin", "parent") for found in root.iterfind(f".//{{*}}{tag}")):
        parts = [element.findtext(f"{{*}}{tag}", "").strip() for tag in ("groupId", "artifactId", "version", "scope")]
        if parts[0] == own_group:
            parts[2] = ""
        yield ":".join(properties.get(part) or part for part in parts)


@dataclass(frozen=True)
class _Manifest:
    names: str
    declared: Callable[[Source], Iterator[str]]
    command: str
    by_file: tuple[tuple[str, str], ...] = ()  # a file beside the manifest or above it, and the command it calls for


_PYTHON_LOCKS = (
    ("uv.lock", "uv lock"),
    ("poetry.lock", "poetry lock"),
    ("pdm.lock", "pdm lock"),
    ("pixi.lock", "pixi lock"),
)
_JS_LOCKS = (
    ("pnpm-lock.yaml", "pnpm install"),
    ("yarn.lock", "yarn install"),
    ("bun.lock", "bun install"),
    ("bun.lockb", "bun install"),
    ("package-lock.json", "npm install"),
)
_GRADLE = ("gradle dependencies --write-locks", (("gradlew", "./gradlew dependencies --write-locks"),))
_GRADLE_LINE = r"(?:\w*(?:[iI]mplementation|[aA]pi|Only|Processor)|classpath|kapt|ksp)\b ?[(\"'\w]|id\b.*\bversion\b"
_MANIFESTS = (
    _Manifest("pyproject.toml", _toml, "pip install -e .", _PYTHON_LOCKS),
    _Manifest("setup.py", _setup_py, "pip install -e .", _PYTHON_LOCKS),
    _Manifest("setup.cfg", _setup_cfg, "pip install -e .", _PYTHON_LOCKS),
    _Manifest("Pipfile", _toml, "pipenv lock"),
    _Manifest("*requirements*.in requirements/*.in", _lines(""), "pip-compile {name}"),
    _Manifest("*requirements*.txt requirements/*.txt constraints*.txt", _lines("(?!--hash)"), "pip install -r {name}"),
    _Manifest("environment.y*ml", _lines("- "), "conda env update -f {name}"),
    _Manifest("package.json", _json, "npm install", _JS_LOCKS),
    _Manifest("Cargo.toml", _cargo, "cargo fetch", (("Cargo.lock", "cargo update --workspace"),)),
    _Manifest("go.mod", _lines(r"(?!module |go |toolchain |retract |\w+ \(|\))", "go"), "go mod tidy"),
    _Manifest("pom.xml", _pom, "mvn dependency:resolve", (("mvnw", "./mvnw dependency:resolve"),)),
    _Manifest("build.gradle build.gradle.kts", _lines(_GRADLE_LINE, "java"), *_GRADLE),
    _Manifest("*.versions.toml", _toml, *_GRADLE),
    _Manifest("Gemfile *.gemspec", _lines(r"gem\b|\w+\.add_\w*dependency"), "bundle install"),
    _Manifest("composer.json", _json, "composer update"),
    _Manifest("*.csproj *.fsproj Directory.Packages.props", _lines("<Package(?:Reference|Version) "), "dotnet restore"),
)

_NOTABLE = {
    "agent instructions": "AGENTS.md AGENT.md AGENTS.override.md CLAUDE.md CLAUDE.local.md GEMINI.md SKILL.md "
    ".cursorrules "
    ".windsurfrules .clinerules .mcp.json .aider* copilot-instructions.md *.instructions.md *.prompt.md .claude/ "
    ".cursor/ "
    ".codex/ .gemini/ .windsurf/ .clinerules/ .agents/ .github/agents/",
    "dependencies": " ".join(manifest.names for manifest in _MANIFESTS if manifest.names != "setup.py")
    + " *.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json pylock*.toml npm-shrinkwrap.json go.sum go.work "
    "go.work.sum pnpm-workspace.yaml .npmrc .yarnrc* pip.conf uv.toml .gitmodules mix.exs pubspec.yaml Package.swift "
    "Package.resolved Podfile deno.json vcpkg.json conanfile.*",
    "build": "setup.py Makefile Makefile.* GNUmakefile *.mk justfile .justfile Taskfile.y*ml Rakefile CMakeLists.txt "
    "*.cmake "
    "meson.build configure configure.ac *.bazel *.bzl .bazelrc build.rs build.xml build.sbt *.gradle *.gradle.kts "
    "gradle.properties gradlew gradlew.bat mvnw mvnw.cmd .mvn/ gradle/wrapper/ .cargo/ rust-toolchain* tox.ini "
    "noxfile.py "
    "MANIFEST.in binding.gyp Dockerfile Dockerfile.* *.Dockerfile Containerfile docker-compose*.y*ml compose.y*ml "
    ".devcontainer/ *.nix .envrc .goreleaser.y*ml webpack.config.* vite.config.* rollup.config.* .github/workflows/ "
    ".github/actions/ .github/fixwright.yml .github/dependabot.y*ml action.y*ml .gitlab-ci.yml .travis.yml .circleci/ "
    ".buildkite/ Jenkinsfile azure-pipelines*.y*ml bitbucket-pipelines.yml *appveyor.yml .drone.yml .readthedocs.y*ml "
    ".pre-commit-config.yaml .husky/ .githooks/ *lefthook.y*ml .gitattributes .vscode/tasks.json",
}


def notable(path: str) -> str | None:
    """The kind of a file that runs, installs or instructs something beyond the code under review."""
    return next((kind for kind, names in _NOTABLE.items() if _named(path.lower(), names.lower())), None)


def relock_command(changes: Sequence[FileChange], paths: Collection[str]) -> str | None:
    """The shell command that brings the lock files or the installation in line with this change, if it needs one."""
    commands: dict[str, None] = {}
    present = set(paths)
    for change in changes:
        manifest = next((manifest for manifest in _MANIFESTS if _named(change.path, manifest.names)), None)
        if manifest and change.after is not None and not _is_fixture(change.path) and _alters(manifest, change):
            commands[_command(manifest, PurePosixPath(change.path), present)] = None
    return " && ".join(commands) or None


def _named(path: str, names: str) -> bool:
    """Whether one of these patterns fits the end of the path or, if it ends in a slash, a folder on the way."""
    parts = path.split("/")
    return any(
        f"/{name}" in f"/{path}" if name.endswith("/") else fnmatchcase("/".join(parts[-1 - name.count("/") :]), name)
        for name in names.split()
    )


def _is_fixture(path: str) -> bool:
    return is_test(path) and bool(re.search("fixtures|testdata|resources", path))


def _alters(manifest: _Manifest, change: FileChange) -> bool:
    try:
        old, new = ({entry.replace(" ", "") for entry in manifest.declared(source)} for source in versions(change))
    except (ValueError, SyntaxError, RecursionError, configparser.Error):
        return False  # a manifest that is broken, or is being mended, is for the check to judge
    return old != new


def _command(manifest: _Manifest, path: PurePosixPath, present: set[str]) -> str:
    candidates = (
        (str(folder), command)
        for folder in path.parents
        for name, command in manifest.by_file
        if str(folder / name) in present
    )
    default = (str(path.parent), manifest.command)
    if "{name}" in manifest.command:
        default = (".", manifest.command.format(name=shlex.quote(str(path))))
    folder, command = next(candidates, default)
    return command if folder == "." else f"(cd {shlex.quote(folder)} && {command})"
