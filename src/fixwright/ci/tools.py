"""Tables of what commands and actions are for."""

import re
from enum import Enum, auto


class Kind(Enum):
    PUBLISH = auto()  # acts on the world outside: never run
    REPORT = auto()  # sends results elsewhere, which a check can do without
    SYSTEM = auto()  # changes the machine, which the sandbox cannot
    INSTALL = auto()  # needs the network
    CHECK = auto()
    BUILD = auto()  # makes files from the sources, so it has to run again after an edit
    FILES = auto()  # part of an installation if its step has one, else of a build
    EXPORT = auto()  # sets a variable or PATH for later steps
    CONTEXT = auto()  # shapes the shell for the commands that follow
    OTHER = auto()


_JS = r"(?:npm|pnpm|yarn|bun)(?: (?:--(?:prefix|filter|cwd|dir)|-[CF]) \S++| -\S++)*+"
_TASK = rf"(?:{_JS}(?: run(?:-script)?)?|make|just|task|rake|turbo(?: run)?|nx|composer(?: run)?)(?: -\S++)*+ "
_SCRIPT = r"(?:(?:ba)?sh |python[\d.]*+ |node )?\S{0,200}?(?<![a-z])"
_MAVEN = r"(?:mvnw?|gradlew?) (?:.{0,300} )?"
_END = r"(?![\w-])"

# The first row that matches the start of a command, once its wrappers are off, decides.
_KINDS = (
    (Kind.EXPORT, r"(?:echo|printf) .*>> ?\"?\$\{?GITHUB_(?:ENV|PATH)\b"),
    (Kind.CONTEXT, r"(?:cd|pushd|popd|export|unset|set|source|\.|shopt|ulimit|umask|\[|test|true|:|exit)(?: |$)"),
    (Kind.CONTEXT, r"\w++=|(?:echo|printf)\b[^>|]*+$"),
    (Kind.CHECK, r".{0,300} --dry-?run\b"),
    (Kind.PUBLISH, rf"(?:{_JS}|cargo|poetry|uv|hatch|flit|pdm|lerna|changeset|vsce|jsr)(?: npm)? publish{_END}"),
    (Kind.PUBLISH, rf"{_TASK}(?:\w++[:-])?(?:deploy|publish|release|upload)(?![\w:-]*(?:check|test|lint|build))"),
    (Kind.PUBLISH, rf"{_MAVEN}(?:deploy|release:\w++|publish(?!ToMavenLocal)\w*+){_END}"),
    (Kind.PUBLISH, r"twine upload|(?:git|docker|podman|gem|helm|nuget|dotnet nuget) push|docker .{0,300}--push"),
    (Kind.PUBLISH, r"(?:gh|aws|gcloud|gsutil|az|kubectl|ssh|scp|vercel|netlify|flyctl|heroku|semantic-release)(?: |$)"),
    (Kind.PUBLISH, r"(?:terraform|tofu|pulumi|helm) (?:apply|destroy|up|upgrade|install)\b|goreleaser release"),
    (Kind.PUBLISH, r"[\w-]++ (?:gh-)?deploy(?: |$)"),
    (Kind.REPORT, r"(?:codecov|coveralls)\b|.{0,200}(?:codecov\.io|\| *+coveralls)"),
    (
        Kind.PUBLISH,
        r"curl .{0,300}(?:-X ?(?:POST|PUT|PATCH|DELETE)|--upload-file)(?!.{0,300}(?:localhost|127\.0\.0\.1))",
    ),
    (Kind.PUBLISH, rf"{_SCRIPT}(?:deploy|publish|release|upload)(?:\.\w++)?(?: |$)"),
    (Kind.SYSTEM, r"(?:apt|apt-get|apt-key|add-apt-repository|dpkg|yum|dnf|apk|snap|brew|systemctl|service|sysctl) "),
    (Kind.SYSTEM, r"(?:locale-gen|update-alternatives|nvm|pyenv|rustup (?!run))"),
    (Kind.INSTALL, r"(?:pip[\d.]*+|pipx|uv pip|uv tool|uv python)(?: -\S++)*+ (?:install|uninstall|sync|download)\b"),
    (Kind.INSTALL, r"(?:uv|poetry|pdm|pipenv|rye|pixi) (?:sync|install|venv|add|config|env use|self)\b|pip-sync"),
    (Kind.INSTALL, r"(?:venv|virtualenv|ensurepip|corepack|hatch env create|flit install|pre-commit install)\b"),
    (Kind.INSTALL, r"build(?: |$)|(?:uv|poetry|pdm|hatch|flit) build\b"),  # these install a build backend each time
    (Kind.INSTALL, r"tox .{0,300}--notest|nox .{0,300}--install-only|python[\d.]*+ setup\.py (?:develop|install)"),
    (Kind.INSTALL, rf"{_JS} (?:ci|i|install|clean-install|add|rm|uninstall|config set|global add|set version){_END}"),
    (Kind.INSTALL, r"yarn(?: --(?!version)\S++)*+$|playwright install|cypress install|lerna bootstrap"),
    (Kind.INSTALL, r"cargo (?:fetch|install|binstall|update)|go (?:get|install|mod download)|dotnet (?:tool )?restore"),
    (Kind.INSTALL, r"(?:bundle|gem|composer|conda|mamba|micromamba) (?:install|update|config|env|create)\b"),
    (
        Kind.INSTALL,
        rf"{_MAVEN}dependency:|mix deps\.get|(?:dart|flutter) pub get|git submodule|(?:curl|wget) .*https://",
    ),
    (Kind.INSTALL, rf"{_TASK}(?:install|deps|dependencies|setup|bootstrap|requirements|init)[\w:-]*+$"),
    (Kind.INSTALL, rf"{_SCRIPT}(?:install|bootstrap|setup(?!\.py))[\w-]*+(?:\.\w++)?(?: |$)"),
    (Kind.CHECK, rf"{_TASK}(?:build[:-])?docs?\b"),
    (Kind.BUILD, rf"{_MAVEN}(?:-DskipTests|-Dmaven\.test\.skip|compile$|assemble$|-x test)"),
    (Kind.CHECK, r"(?:pytest|unittest|tox|nox|coverage|ruff|flake8|pylint|mypy|pyright|black|isort|pre-commit)\b"),
    (
        Kind.CHECK,
        r"(?:jest|vitest|mocha|eslint|prettier|biome|ctest|rspec|rubocop|phpunit|shellcheck|mvnw?|gradlew?)\b",
    ),
    (Kind.CHECK, r"tsc .{0,200}--noEmit|git diff|(?:cargo|go) (?:\+\S++ )?(?:clippy|fmt|vet|nextest|bench|doc)|gofmt"),
    (Kind.CHECK, r"(?!(?:mkdir|cp|mv|ln|touch|chmod|cmake|echo|cat|rm) ).{0,200}?(?<![a-z])(?:tests?|lint|check)\b"),
    (
        Kind.BUILD,
        rf"{_TASK}(?:build|compile|generate|codegen|prepare|all){_END}|{_TASK}build[:-]|make(?: -\S++| \d++)*+$",
    ),
    (
        Kind.BUILD,
        r"(?:cargo|go|dotnet|swift) (?:build|generate)|(?:tsc|cmake|meson|ninja|configure|autoreconf|protoc)\b",
    ),
    (Kind.BUILD, r"python[\d.]*+ setup\.py build|maturin develop|prisma generate"),
    (Kind.FILES, r"(?:mkdir|cp|ln|touch|chmod) "),
)
# For a command that no row knows, the step's name is the evidence.
_NAMES = (
    (Kind.CHECK, r"^(?!install|set ?up|build|prepare|generate).*\b(?:test|lint|check|verif|validat|cover)"),
    (Kind.PUBLISH, r"^(?:deploy|publish|release|upload|notify)\b"),
    (Kind.CHECK, r"^(?!install|set ?up).*\bdoc(?:s|umentation)\b"),
    (Kind.INSTALL, r"\b(?:install|dependenc|deps\b|set ?up\b|bootstrap)"),
    (Kind.BUILD, r"\b(?:build|compile|generate|prepare|configure)\b"),
)

_UV_VALUED = (
    "with|with-editable|with-requirements|python|group|only-group|no-group|extra|package|project|directory|from"
    "|resolution|env-file|index|prerelease|exclude-newer|python-preference"
)
_UV_OPTIONS = rf"(?: (?:--(?:{_UV_VALUED})|-[pw]) \S++| -(?!m )\S++)*+"
_VARIABLES = r"""(?:\w++=(?:"[^"]*+"|'[^']*+'|[^\s"'(`])*+ )*+"""
_WRAPPERS = re.compile(
    rf"(?:{_VARIABLES}(?:(?:sudo|env|xvfb-run|npx|bunx)(?: -\S++)*+ |timeout \d\S*+ |(?:uv run|uvx){_UV_OPTIONS} "
    r"|(?:poetry|pdm|pipenv|pipx) run |(?:bundle|pnpm|npm) exec |\S{0,200}python[\d.]*+(?: -[A-Za-ln-z]\w*+)*+ -I?m "
    rf"|\S{{0,200}}bin/|\./))*+{_VARIABLES}"
)


# How a command changes for the sandbox: (the commands it applies to, a pattern, its replacement).
_PIP = r"\bpip[\d.]*+ install "
ADAPTATIONS = (
    (" install ", r"^sudo(?: -\S++)*+ ", ""),
    (
        "",
        r"^corepack enable(?!.*--install-directory)",
        r"mkdir -p ~/.local/bin && \g<0> --install-directory ~/.local/bin",
    ),
    ("", r"^((?:uvx |uv run |pipx run |python[\d.]*+ -m )?nox)(?= |$)", r"\1 --reuse-existing-virtualenvs"),
    # What setup made is still there when the check runs.
    ("", r"^mkdir (?!-p)", "mkdir -p "),
    ("", r"^ln -s ", "ln -sfn "),
    # The project is installed by reference, or its tests would import a copy made before the edit.
    ("^uv ", " --no-editable", ""),
    (_PIP, r" (?:\./)?dist/[\w-]*+\*\.(?:whl|tar\.gz)", " ."),
    (_PIP, r"""(?<!-[ercft])(?<!--editable) (["']?\.(?:/[\w/-]*+)?(?:\[[^\]]*+\])?["']?)(?= |$)""", r" -e \1"),
)

# Runners that download on first use: how such a command starts, and the command that does its downloading.
_RUN = rf"(?:(?:uv run|uvx){_UV_OPTIONS} |(?:poetry|pdm|pipx) run |python[\d.]*+ -I?m )?"
FETCHERS = (
    (rf"({_RUN}tox\b(?:(?! -- | ?[|>]| 2>).)*+)", r"\1 --notest"),
    (rf"({_RUN}nox\b(?:(?! -- | ?[|>]| 2>).)*+)", r"\1 --install-only"),
    (rf"({_RUN}(?:pre-commit|prek)) run\b", r"\1 install-hooks"),
    (rf"(uv run{_UV_OPTIONS}) ", r"\1 true"),
    (rf"((?:uvx|uv tool run){_UV_OPTIONS} \S++)", r"\1 --help"),
    (r"(pipx run(?: --spec \S++)? \S++)", r"\1 --help"),
    (r"hatch run (\w[\w.-]*+:)?", r"hatch run \1true"),
    (r"npx(?: -y| --yes)? (\w[\w@/.-]*+|@\S++)", r"npx --yes \1 --version"),
    (r"cargo (?!fmt)(?:.{0,300}?( --manifest-path[ =]\S++))?", r"cargo fetch\1"),
    (r"go (?:test|vet|build|run|generate)\b", "go mod download"),
    (r"dotnet (?:test|build|format)\b", "dotnet restore"),
    # These fetch a plugin or a test provider only on reaching it, so nothing short of a run gets everything.
    (r"((?:\./)?mvnw?) ([^|>]*+)$", r"\1 -B -q dependency:go-offline; \1 --fail-never \2"),
    (r"((?:\./)?gradlew?) ([^|>]*+)$", r"\1 --no-daemon --continue \2"),
    (r"(hatch (?:test|fmt)\b.*)", r"\1"),
)

# Task runners and where their tasks are written. A task that downloads is run once in setup.
TASK_FILES = {"make": "Makefile", "just": "justfile"}
DOWNLOADS = re.compile(
    r"\bpip3? install|\buv (?:run|sync)\b|\buvx |\btox\b|\bcargo (?:test|build|clippy)|\bgo (?:test|vet)"
)

NEEDS_ROOT = re.compile(r"\b(?:sudo|apt-get) ")
# A check that runs one of these has pip build the project again, for which pip wants the build backend.
REINSTALLS = re.compile(r"\b(?:tox|nox|pip3? install)\b")

# Actions that only install a package, as (program, the command that does the same).
INSTALLERS = {
    "astral-sh/setup-uv": ("uv", "python3 -m pip install uv"),
    "hynek/setup-cached-uv": ("uv", "python3 -m pip install uv"),
    "snok/install-poetry": ("poetry", "python3 -m pip install poetry"),
    "abatilo/actions-poetry": ("poetry", "python3 -m pip install poetry"),
    "pdm-project/setup-pdm": ("pdm", "python3 -m pip install pdm"),
    "pypa/hatch": ("hatch", "python3 -m pip install hatch"),
    "pnpm/action-setup": ("pnpm", "npm install --global pnpm@{version}"),
    "pnpm/setup": ("pnpm", "npm install --global pnpm@{version}"),
    "oven-sh/setup-bun": ("bun", "npm install --global bun"),
}
TOOLCHAIN = re.compile(r"setup|toolchain|install|mise-action|pypa/hatch|actions-poetry", re.IGNORECASE)


def one_line(command: str) -> str:
    return " ".join(command.replace("\\\n", " ").split())


def without_variables(command: str) -> tuple[str, str]:
    """The `NAME=value ` words that lead a command, and the rest."""
    rest = re.sub(f"^{_VARIABLES}", "", command)
    return command.removesuffix(rest), rest


def kind_of(command: str, step_name: str = "") -> Kind:
    line = one_line(command)[:2000]
    bare = _WRAPPERS.sub("", line, count=1)
    kind = next((kind for kind, pattern in _KINDS if re.match(pattern, bare)), Kind.OTHER)
    if kind in (Kind.OTHER, Kind.BUILD, Kind.FILES, Kind.INSTALL) and re.search(r"(?:^|\| ?)sudo ", line):
        return Kind.INSTALL if kind is Kind.INSTALL and line.startswith("sudo ") else Kind.SYSTEM
    if kind is Kind.OTHER and not step_name.startswith("Run " + line[:20]):
        return next((kind for kind, pattern in _NAMES if re.search(pattern, step_name[:200].lower())), kind)
    return kind
