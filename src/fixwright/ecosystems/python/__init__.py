"""Python: pip, uv, Poetry, PDM, Hatch, conda, tox, nox, pytest and unittest."""

import posixpath
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from fixwright.ecosystems.base import (
    WORD_END,
    Ecosystem,
    ExtraDownload,
    Manifest,
    PackageManager,
    Prefetch,
    ReadFile,
    Rewrite,
    Scripts,
    Sign,
    Toolchain,
    VersionClue,
    version_manager,
    version_pins,
)
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.ecosystems.general import NAME, VARIABLE
from fixwright.ecosystems.manifests import lines_starting, toml_entries
from fixwright.ecosystems.python import docs, source, tasks
from fixwright.ecosystems.python.actions import ACTIONS, LANGUAGE_INSTALLS
from fixwright.text.logs.cues import FILE, TOTALS, TROUBLE, VERDICT, Cue
from fixwright.values.process import Step

# Manifests


def _pyproject(text: str) -> Iterator[str]:
    return toml_entries(text, skip=r"tool\.(?!(?:uv|poetry|pdm|pixi)\b)|build-system")


def _ini(text: str) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes="#")
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message) from error
    return {section: dict(parser.items(section)) for section in parser.sections()}


def _setup_cfg(text: str) -> Iterator[str]:
    for section, options in _ini(text).items():
        for key, value in options.items():
            if section == "options.extras_require" or key in ("install_requires", "tests_require"):
                yield from (f"{key}={line}" for line in value.splitlines() if line)


def _setup_py(text: str) -> Iterator[str]:
    """Each bracket that is given to a name such as `install_requires`. Tokens serve for any version's syntax."""
    tokens = _tokens(text)
    for at, name in enumerate(tokens):
        assigned = "".join(tokens[at + 1 : at + 3]) in ("=[", "=(", "={")
        if assigned and re.search("(?i)require|deps|extras", name):
            yield name + "".join(_bracket(tokens, at + 2)).replace("'", '"')


def _tokens(text: str) -> list[str]:
    import io
    import tokenize

    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    except tokenize.TokenError as error:
        raise ValueError(error) from error
    return [token.string for token in tokens if token.type != tokenize.COMMENT and token.string.strip()]


def _bracket(tokens: Sequence[str], start: int) -> Iterator[str]:
    """The tokens inside the bracket that opens at `start`, without the punctuation that a formatter alters."""
    depth = 0
    for at in range(start, len(tokens)):
        if tokens[at] in ("(", "[", "{"):
            depth += 1
        elif tokens[at] in (")", "]", "}"):
            depth -= 1
        elif tokens[at] != ",":
            yield tokens[at]
        if depth == 0:
            return


_LOCKS = tuple((f"{tool}.lock", f"{tool} lock") for tool in ("uv", "poetry", "pdm", "pixi"))
_MANIFESTS = (
    Manifest("pyproject.toml", _pyproject, "pip install -e .", _LOCKS),
    Manifest("setup.py", _setup_py, "pip install -e .", _LOCKS, is_build_file=True),
    Manifest("setup.cfg", _setup_cfg, "pip install -e .", _LOCKS),
    Manifest("Pipfile", toml_entries, "pipenv lock"),
    Manifest("*requirements*.in requirements/*.in", lines_starting(""), "pip-compile {name}"),
    Manifest(
        "*requirements*.txt requirements/*.txt constraints*.txt", lines_starting("(?!--hash)"), "pip install -r {name}"
    ),
    Manifest("environment.y*ml", lines_starting("- "), "conda env update -f {name}"),
)

# CI's steps

_PYTHON = r"python[\d.]*+"
_PIP_INSTALL = r"(?:\b|-m)pip[\d.]*+ install "
_UV_VALUED = (
    "with|with-editable|with-requirements|python|group|only-group|no-group|extra|package|project|directory|from"
    "|resolution|env-file|index|prerelease|exclude-newer|python-preference"
)
_UV_OPTIONS = rf"(?: (?:--(?:{_UV_VALUED})|-[pw]) \S++| -(?!m )\S++)*+"
_RUN = rf"(?:(?:uv run|uvx){_UV_OPTIONS} |(?:poetry|pdm) run |pipx run(?: --(?:spec|python) \S++)*+ |{_PYTHON} -I?m ?)?"
_NOX = rf"(?:{_RUN}nox(?:@\S++)?|(?:{_RUN}|{_PYTHON} )(?:--script )?(?:\./)?noxfile\.py)(?= |$)"
_BACKENDS = "~/.cache/build-backends"


def _fetch_build_backend(directory: str, read: ReadFile) -> Step:
    import tomllib

    packages = ["setuptools", "wheel", "editables"]
    source = read(posixpath.normpath(f"{directory}/pyproject.toml")) or b""
    with suppress(ValueError):
        match tomllib.loads(source.decode()):
            case {"build-system": {"requires": list(required)}}:
                packages += map(str, required)
    return Step(f"python3 -m pip download -q -d {_BACKENDS} {shlex.join(packages)} || true", "Fetch the build backend")


# `init`

_TEST_SETS = ("test", "tests", "testing", "dev", "develop", "development")  # the narrowest first


def _test_set(names: Iterable[str]) -> list[str]:
    """The one set of dependencies that the tests need, if it is among a project's extras or groups."""
    present = set(names)
    return [name for name in _TEST_SETS if name in present][:1]


def _extras(folder: ProjectFolder) -> list[str]:
    legacy = re.split(r"extras_require", folder.text("setup.py", "setup.cfg"), flags=re.IGNORECASE)[1:]
    named = re.findall(r"""(?m)(?:['"]|^)(\w{1,12})['"]? ?[:=]""", "".join(legacy))
    declared = folder.table("pyproject.toml", "project", "optional-dependencies")
    return _test_set([*declared, *folder.table("pyproject.toml", "tool", "poetry", "extras"), *named])


def _groups(folder: ProjectFolder) -> list[str]:
    groups = folder.table("pyproject.toml", "dependency-groups")
    return _test_set([*groups, *folder.table("pyproject.toml", "tool", "poetry", "group")])


def _options(option: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def _tests(folder: ProjectFolder, prefix: str, has_pytest: bool) -> list[str]:
    if not folder.matching(r"(?:.*/)?(?:tests?[^/]*|[^/]*_test)\.py"):
        return []
    configured = "pytest" in folder.text("pyproject.toml", "setup.cfg", "tox.ini") or folder.has("pytest.ini")
    if folder.has("manage.py") and not configured:
        return [f"{prefix}python manage.py test"]
    if has_pytest:
        return [f"{prefix}python -m pytest -q"]
    homes = [name for name in ("tests", "test") if folder.matching(rf"{name}/[^/]+\.py")]
    if homes and not folder.has(f"{homes[0]}/__init__.py"):
        return [f"{prefix}python -m unittest discover -s {homes[0]}"]
    return [f"{prefix}python -m unittest"]


def _uses(tool: str, folder: ProjectFolder) -> bool:
    return folder.has(f"{tool}.lock") or bool(folder.table("pyproject.toml", "tool", tool))


def _uv(folder: ProjectFolder) -> Scripts:
    sync = ["uv", "sync"]
    if folder.has("uv.lock"):
        sync.append("--frozen")
    if folder.table("pyproject.toml", "tool", "uv", "workspace"):
        sync.append("--all-packages")
    sync += _options("--group", _groups(folder)) + _options("--extra", _extras(folder))
    tests = _tests(folder, "uv run --no-sync ", has_pytest="pytest" in folder.text("uv.lock", "pyproject.toml"))
    return Scripts(["command -v uv || python3 -m pip install uv", shlex.join(sync)], tests)


def _poetry(folder: ProjectFolder) -> Scripts:
    options = ["--no-interaction", *_options("--with", _groups(folder)), *_options("--extras", _extras(folder))]
    install = f"POETRY_VIRTUALENVS_IN_PROJECT=true poetry install {shlex.join(options)}"
    tests = _tests(folder, "poetry run ", has_pytest="pytest" in folder.text("poetry.lock", "pyproject.toml"))
    return Scripts(["command -v poetry || python3 -m pip install poetry", install], tests)


def _is_pip_project(folder: ProjectFolder) -> bool:
    return bool(folder.matching(r"pyproject\.toml|setup\.py|requirements[^/]*\.txt|test_\w+\.py"))


def _pip(folder: ProjectFolder) -> Scripts:
    tests = _tests(folder, "", has_pytest=True)
    groups = _test_set(folder.table("pyproject.toml", "dependency-groups"))
    extras = _extras(folder)
    listed = _requirements_files(folder)
    wanted = _options("-r", listed) + _options("--group", groups)
    if folder.has("setup.py") or {"build-system", "project"} & folder.table("pyproject.toml").keys():
        # By reference, or the tests would import a copy from before the edit.
        wanted += ["-e", f".[{extras[0]}]" if extras else "."]
    names_its_test_packages = len(listed) > 1 or groups or extras
    packages = [] if names_its_test_packages else _tox_packages(folder)
    if "pytest" in " ".join(tests):
        packages.append("pytest")
    wanted += dict.fromkeys(packages)
    setup = [
        'python3 -m venv "$RUNNER_TEMP/venv"',
        'source "$RUNNER_TEMP/venv/bin/activate"',
        'echo "$VIRTUAL_ENV/bin" >> "$GITHUB_PATH"',
    ]
    if groups:
        setup.append("pip install -q --upgrade pip")  # `--group` is recent
    if wanted:
        setup.append(f"pip install -q {shlex.join(wanted)}")
    return Scripts(setup, tests)


def _requirements_files(folder: ProjectFolder) -> list[str]:
    """The project's own, and the narrowest that the tests add."""
    base = folder.matching(r"requirements(?:/base)?\.txt")
    for name in _TEST_SETS:
        for_tests = folder.matching(rf"requirements[-_./]{name}\.txt|{name}[-_/]requirements\.txt")
        if for_tests:
            return base + for_tests
    return base


def _tox_packages(folder: ProjectFolder) -> list[str]:
    """What tox installs in every environment."""
    try:
        deps = _ini(folder.text("tox.ini"))["testenv"]["deps"]
    except (ValueError, KeyError):
        return []
    return [line for line in deps.replace(" ", "").split("\n") if re.fullmatch(r"\w[\w.,<>=!~*\[\]-]*", line)]


_TOOLCHAIN = Toolchain(
    language="Python",
    managers=(
        PackageManager("uv", lambda folder: _uses("uv", folder), _uv),
        PackageManager("Poetry", lambda folder: _uses("poetry", folder), _poetry),
        PackageManager("pip", _is_pip_project, _pip),
    ),
    project_files="pyproject.toml requirements.txt",
    step='uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0\nwith:\n  python-version: "{}"',
    default_version="3.13",
    pins=version_pins("python", ".python-version"),
    ci_input="python-version",
    installing_actions=r"conda|mamba|\b(?:py|python|pip)\b.*(?:dependenc|requirements|install)|install-(?:poetry|pip)",
    limits=(
        VersionClue("pyproject.toml", r"^(?:requires-)?python ?= ?.\W{1,3}(3\.(?:1[4-9]|[2-9]\d))"),
        VersionClue("pyproject.toml", r"^(?:requires-)?python ?= ?.(?===|~|.{0,30}< ?=?3)\W{1,3}(3\.\d+)"),
    ),
)

ECOSYSTEM = Ecosystem(
    suffixes="py pyi pyx",
    folder_modules="__init__",
    definition_keywords="def",
    generated_paths=(r"_pb2\.py$",),
    library_folders=("-packages", r"/lib/python[\d.]*"),
    manifests=_MANIFESTS,
    dependency_files="pylock*.toml pip.conf uv.toml",
    build_files="setup.py tox.ini noxfile.py MANIFEST.in",
    publishes=(
        rf"(?:poetry|uv|hatch|flit|pdm) publish{WORD_END}|twine upload|{_PYTHON} setup\.py .{{0,200}}upload",
        r"(?:tox|nox|noxfile\.py) (?:.{0,200} )?(?:-[es] ?|--sessions?[ =])(?:deploy|publish|release|upload)(?: |$)",
    ),
    changes_system=("pyenv",),
    installs=(
        r"(?:pip[\d.]*+|pipx|uv pip|uv tool|uv python)(?: -\S++)*+ (?:install|uninstall|sync|download)\b",
        r"(?:uv|poetry|pdm|pipenv|rye|pixi) (?:sync|install|venv|add|config|env use|self)\b|pip-sync",
        r"(?:venv|virtualenv|ensurepip|hatch env create|flit install|pre-commit install)\b",
        r"build(?: |$)|(?:uv|poetry|pdm|hatch|flit) build\b",  # these install a build backend each time
        rf"tox .{{0,300}}--notest|nox(?:file\.py)? .{{0,300}}--install-only|{_PYTHON} setup\.py (?:develop|install)",
        r"(?:conda|mamba|micromamba) (?:install|update|config|env|create)\b",
    ),
    checks=(
        r"(?:py\.?test|unittest|doctest|nose2|tox|nox|noxfile|coverage|pre-commit|prek|hatch (?:test|fmt))\b",
        r"(?:ruff|flake8|pylint|pyflakes|pycodestyle|pydocstyle|black|isort|mypy|(?:based)?pyright|codespell)\b",
    ),
    builds=(rf"{_PYTHON} setup\.py build|maturin develop",),
    wrappers=(
        rf"(?:uv run|uvx){_UV_OPTIONS} ",
        r"(?:poetry|pdm|pipenv|pipx) run ",
        rf"\S{{0,200}}{_PYTHON}(?: -[A-Za-ln-z]\w*+)*+ -I?m ?",
    ),
    task_runners=(r"(?:hatch(?: -\S++)*+ run(?: \+\S++)*+|poe|invoke) ",),
    interpreters=(rf"{_PYTHON} ",),
    actions=ACTIONS,
    language_installs=LANGUAGE_INSTALLS,
    own_packages=(r"dist/[\w-]*+\*[\w*-]*+\.(?:whl|tar\.gz)",),
    reads_results=(r"\bcoverage (?:report|xml|html|json|lcov|combine)\b",),
    adaptations=(
        Rewrite(rf"^({_NOX})", r"\1 --reuse-existing-virtualenvs"),
        # The project is installed by reference, or its tests would import a copy made before the edit.
        Rewrite(r" --skip-pkg-install\b| --installpkg[ =]\S++", "", only_if=r"\b[tn]ox\b"),
        Rewrite(r" (?:-R|--no-install)(?= |$)", "", only_if=r"\bnox(?:file)?\b"),
        Rewrite(" --no-editable", "", only_if="^uv "),
        Rewrite(r" (?:\./)?dist/[\w-]*+\*\.(?:whl|tar\.gz)", " .", only_if=_PIP_INSTALL),
        Rewrite(
            r"""(?<!-[ercft])(?<!--editable) (["']?\.(?:/[\w/-]*+)?(?:\[[^\]]*+\])?["']?)(?= |$)""",
            r" -e \1",
            only_if=_PIP_INSTALL,
        ),
    ),
    prefetches=(
        Prefetch(rf"({_RUN}tox\b(?:(?! --(?: |$)| ?[|>]| 2>).)*+)", r"\1 --notest"),
        Prefetch(rf"({_NOX}(?:(?! --(?: |$)| ?[|>]| 2>).)*+)", r"\1 --install-only"),
        Prefetch(rf"({_RUN}(?:pre-commit|prek)) run\b", r"\1 install-hooks"),
        Prefetch(rf"({_RUN}hatch(?: -e \S++| -\S++)*+ run (?:[+-]\S++ )*+(?:\w[\w.-]*+:)?)", r"\1true"),
        Prefetch(rf"({_RUN}pyright)\b", r"\1 --version"),
        Prefetch(rf"{_RUN}mypy .*--install-types"),
        Prefetch(rf"{_RUN}hatch(?: -\S++)*+ (?:test|fmt|check)\b"),
        Prefetch(
            rf"(uv run{_UV_OPTIONS}) (\S+\.py)(?= |$)",  # it may list what it needs itself
            r"uv sync --script \2; \1 true",
        ),
        Prefetch(rf"(uv run{_UV_OPTIONS}) ", r"\1 true"),
        Prefetch(rf"((?:uvx|uv tool run){_UV_OPTIONS} \S++)", r"\1 --help"),
        Prefetch(r"(pipx run(?: --spec \S++)? \S++)", r"\1 --help"),
    ),
    task_readers=(tasks.commands_behind,),
    downloads=(
        r"\b(?:pip3?|poetry|pdm|pipenv|flit) (?:install|sync)|\buv (?:run|sync)\b|--install-types|\bpyright\b",
        r"\b(?:uvx|hatch|pipx run|(?:pre-commit|prek) run) |(?<!\.)\b[tn]ox\b",
    ),
    # These have pip build the project again, for which it wants the build backend.
    extra_downloads=(
        ExtraDownload(r"\b(?:tox|nox|noxfile|pip3? install)\b", _fetch_build_backend, {"PIP_FIND_LINKS": _BACKENDS}),
    ),
    signs=(
        Sign("network", r"satisfies the requirement (\S++) .{0,80}from versions: none"),
        Sign("network", r"(Network connectivity is disabled|network was disabled)"),
        Sign("tool", r"FileNotFoundError: .{0,40}directory: '([\w.+-]++|\S*/bin/[^']++)'", context="_execute_child"),
        Sign("tool", rf"^\S*{_PYTHON}: No module named {NAME}$"),
        Sign("tool", r"Failed to spawn: `([^`]++)`"),
        Sign(
            "tool", r"pytest: error: unrecognized arguments: (--cov|-n\b|--numprocesses|--timeout|--benchmark|--reruns)"
        ),
        Sign("version", r"(could not find python interpreter[^\n]{0,60}|No interpreter found for [^\n]{0,30}?(?= in))"),
        Sign("version", r"(requires a different Python)"),
        Sign("library", r"locale\.Error: unsupported (locale) setting"),
        Sign("earlier", r"^(No data to (?:report|combine))|Cannot find file \(or expand pattern\): '([^']++)"),
        # Python names a submodule only once it has found the package.
        Sign("module", r"(?:ModuleNotFoundError|ImportError)\b.{0,80}No module named '?([\w.]++)", may_be_typo=r"\."),
        Sign("module", r"library stub for module named \"([^\"]++)"),
        Sign("variable", rf"KeyError: {VARIABLE}$", context=r"<frozen os>|\bos\.py\b|environ\[.{}", doubtful=True),
    ),
    programs=(r"python[\d.]*|pip3?|uvx?|poetry|pytest|tox|ruff|mypy",),
    failed_assertions=("Failed: DID NOT RAISE",),
    quotations=(r"(?<= )\? |(?:raise|print|self\.assert)\b|FAILED .* - (?:assert|AssertionError)",),
    margins=("E +",),
    package_lists=(
        r"pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|Pipfile|environment\.ya?ml|(?:uv|poetry|pdm)\.lock",
        r"[\w-]*requirements[\w/-]*+\.(?:txt|in)",
    ),
    package_names=(
        ("PIL", "pillow"),
        ("bs4", "beautifulsoup4"),
        ("cv2", "opencv"),
        ("sklearn", "scikit-learn"),
        ("skimage", "scikit-image"),
        ("attr", "attrs"),
        ("git", "gitpython"),
        ("pkg_resources", "setuptools"),
        ("rest_framework", "djangorestframework"),
    ),
    own_modules=(rf"(?:{'|'.join(sys.stdlib_module_names)})\.",),
    module_endings=(r"\.pyi?", r"/__init__\.py"),
    cues=(
        Cue("pytest", VERDICT, 25, 12, r"E   +\S"),
        Cue("pytest", VERDICT, 0, 1, r"(?:FAILED|ERROR) (?:\[[\d.]++s\] )?[^\s:]++(?:::|(?<=\.py)(?: - |$))"),
        Cue("unittest", VERDICT, 0, 60, r"(?:FAIL|ERROR)(?: \[[\d.]++s\])?: (?:test\S*+|\S++ \([\w.]++\))"),
        Cue("faulthandler", VERDICT, 6, 20, r"Current thread \dx.*most recent call first", telling=False, subject=(1,)),
        Cue("ruff, flake8, pylint", VERDICT, 0, 8, rf"{FILE}:\d++:\d++: (?:[A-Z]++\d|SyntaxError|invalid-syntax)"),
        Cue("pre-commit", VERDICT, 0, 25, r".*+(?<=\.{4}Failed)"),
        Cue("pytest", TROUBLE, 0, 25, r"_{3,}+ [^_\s].* _{3,}$", telling=False),
        Cue("Python", TROUBLE, 2, 12, r"Traceback \(most recent call last\)|Fatal Python error", telling=False),
        Cue(TOTALS, TROUBLE, 2, 1, r"=++ \d++ (?:failed|error)|FAILED \(", telling=False),
    ),
    quiet_lines=(r"Collecting |Requirement already|(?:\S++ )?XFAIL\b",),
    library_frames=(r"(?:site|dist)-packages|/lib/python\d|<frozen",),
    version_prefixes="python pypy py",
    incidental=(
        Rewrite(r"\.test\w*(?=\)$)", ""),  # unittest repeats the test's name from Python 3.11 on
        Rewrite(r"\[gw\d+\]", ""),  # pytest-xdist's worker
        Rewrite(r"^((?:FAILED|ERROR) \S+\.py\S*) - .*", r"\1"),  # pytest cuts the message to the terminal's width
    ),
    toolchains=(_TOOLCHAIN,),
    languages=(source.LANGUAGE,),
    doc_rules=docs.DOC_RULES,
    toolchain_paths="""
        ~/.local/share/uv/python ~/.local/share/uv/tools ~/.local/share/pipx/venvs ~/.local/pipx/venvs $PIPX_HOME/venvs
        $CONDA_PREFIX $VIRTUAL_ENV $UV_PROJECT_ENVIRONMENT
    """
    + version_manager("~/.pyenv", "$PYENV_ROOT"),
    cache_paths="""
        ~/.cache/pip $PIP_CACHE_DIR ~/.cache/uv $UV_CACHE_DIR $UV_PYTHON_INSTALL_DIR $UV_TOOL_DIR $PIPX_BIN_DIR
        ~/.cache/pypoetry/virtualenvs ~/.local/share/virtualenvs ~/.local/share/hatch/env ~/.cache/pre-commit
    """,
    installed_files="""
        .venv/ venv/ .tox/ .nox/ .pixi/ .eggs/ __pypackages__/ *.egg-info/ *.dist-info/ *.pyd _version.py version.py
        __version__.py *_pb2.py *_pb2.pyi *_grpc.py uv.lock
    """,
    variables="""
        PYTHONPATH PYTHONHASHSEED PYTHONUTF8 PYTHONWARNINGS PYTHONDONTWRITEBYTECODE pythonLocation Python*_ROOT_DIR
        PYENV_VERSION UV_PYTHON UV_SYSTEM_PYTHON UV_FROZEN UV_LOCKED UV_NO_SYNC PIP_BREAK_SYSTEM_PACKAGES
        PIP_DISABLE_PIP_VERSION_CHECK POETRY_VIRTUALENVS_* DJANGO_SETTINGS_MODULE
    """,
    registry_variables="""
        PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_PYTHON_INSTALL_MIRROR
    """,
    offline_variables=(("UV_OFFLINE", "1"), ("PIP_RETRIES", "0")),
)
