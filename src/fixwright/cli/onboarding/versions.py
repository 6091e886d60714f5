"""The workflow step that provides each language. It names the version itself, since there is no checkout to read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fixwright.ci.document import mapping, sequence
from fixwright.ci.expressions import text
from fixwright.cli.onboarding.project import Project

_NUMBER = r"(\d{1,3}(?:\.\d{1,3}){0,2})"
_BUILDS = ("pom.xml", "build.gradle", "build.gradle.kts", "app/build.gradle", "app/build.gradle.kts")
Clue = tuple[tuple[str, ...], str]  # files, and a pattern whose group is a version


@dataclass(frozen=True)
class Language:
    step: str  # `{}` is the version
    default: str  # blank where the runner's own will do
    pins: tuple[Clue, ...]  # these beat CI
    ci_key: str = ""  # the input by which CI names its version
    limits: tuple[Clue, ...] = ()  # CI beats these


def _pins(name: str, *files: str) -> tuple[Clue, ...]:
    managers = (".tool-versions", "mise.toml", ".mise.toml")
    return (files, rf"^(?:[a-z]+-|v)?{_NUMBER}"), (managers, rf"^(?:{name})[ =\"]++(?:[a-z]+-)?{_NUMBER}")


# Nothing is cached: these jobs can write to the repository, and a cache is shared with jobs that cannot.
LANGUAGES = {
    "Python": Language(
        'uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0\nwith:\n  python-version: "{}"',
        "3.13",
        _pins("python", ".python-version"),
        "python-version",
        (
            (("pyproject.toml",), r"^(?:requires-)?python ?= ?.\W{1,3}(3\.(?:1[4-9]|[2-9]\d))"),
            (("pyproject.toml",), r"^(?:requires-)?python ?= ?.(?===|~|.{0,30}< ?=?3)\W{1,3}(3\.\d+)"),
        ),
    ),
    "Node": Language(
        "uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0\nwith:\n"
        '  node-version: "{}"\n  package-manager-cache: false',
        "24",
        _pins("node|nodejs", ".nvmrc", ".node-version"),
        "node-version",
        ((("package.json",), r'"node": ?"[\^~]?(\d+)[\d.x]*"'),),
    ),
    "Go": Language(
        "uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0\nwith:\n"
        '  go-version: "{}"\n  cache: false',
        "stable",
        (*_pins("go|golang", ".go-version"), (("go.mod",), rf"^toolchain go{_NUMBER}")),
    ),
    "Rust": Language(
        "run: rustup toolchain install {} --profile minimal",
        "",
        ((("rust-toolchain.toml", "rust-toolchain"), r'^(?:channel ?= ?")?(\d[\d.]*|(?:nightly|beta)[\d-]*)'),),
    ),
    "Java": Language(
        "uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0\nwith:\n"
        '  distribution: temurin\n  java-version: "{}"',
        "21",
        (*_pins("java", ".java-version"), (_BUILDS, r"(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)")),
        "java-version",
        ((_BUILDS, r"(?:<java\.version>|<maven\.compiler\.\w+>|<release>|VERSION_)(1[1-9]|[2-9]\d)\b"),),
    ),
}


def toolchain_step(name: str, *projects: Project) -> str:
    """Blank if none is needed. `projects` are the folders to look in, the nearest first."""
    language = LANGUAGES[name]

    def found(clues: tuple[Clue, ...]) -> str:
        matches = (re.search(pattern, p.text(*files), re.MULTILINE) for p in projects for files, pattern in clues)
        return next((match[1] for match in matches if match), "")

    tested = {*_tested(language.ci_key, projects[0])}
    # The newest in a matrix is often a preview.
    newest = max(tested, key=lambda version: [*map(int, version.split("."))], default="")
    from_ci = language.default if language.default in tested else newest
    version = found(language.pins) or from_ci or found(language.limits) or language.default
    return version and language.step.format(version)


def _tested(key: str, project: Project) -> Iterator[str]:
    for job, step in (pair for workflow in project.ci for pair in workflow.steps()):
        given = text(mapping(step.get("with")).get(key))
        values = [given]
        if axis := re.search(r"matrix\.([\w-]+)", given):
            matrix = mapping(mapping(job.get("strategy")).get("matrix"))
            included = (mapping(entry).get(axis[1]) for entry in sequence(matrix.get("include")))
            values = [*map(text, sequence(matrix.get(axis[1])) or included)]
        for value in values:
            if (match := re.fullmatch(rf"{_NUMBER}(?:\.x)?", value)) and match[1] != "3":
                yield match[1]
