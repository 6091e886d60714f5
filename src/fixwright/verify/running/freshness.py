"""Makes sure that a check runs the tree's code and not what was built from an earlier one, or says that it cannot.

An installed copy of a Python package is passed over as it is imported: see inside/python/fixwright_copies.py.
"""

import logging
import re
import shlex
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from fixwright.ecosystems.languages import is_test
from fixwright.sandbox import Visit, folders
from fixwright.sandbox.dependencies import Dependency
from fixwright.values.process import Ran, Step
from fixwright.verify.running.outline import package_scripts
from fixwright.verify.running.splitting import split, stops_at_failures
from fixwright.verify.running.traces import files_in, modified

_BUILDS = re.compile(
    r"(?m)(?:^|[;&|(]|\b(?:then|do|npx|exec|run|sh|bash|node|python3?) ) *+(?:\w++=\S*+ )*+(?:\S*/)?(?:"
    r"(?:npm|pnpm|yarn|bun|turbo|nx|lerna|make|just|task) [^\n;&|]*?(?<![\w-])(?<!install )(?<!add )"
    r"(?:build|compile|bundle|generate|codegen|prepare|all)(?![\w-])"
    r"|(?:make|ninja)(?: -\S++| \d++)*+ *+$|cmake --build|meson compile"
    r"|(?:tsc|tsup|babel|rollup|webpack|esbuild|protoc|gcc|g\+\+|cc|clang|javac|rustc)(?= (?!--version|-v$)|$)"
    r"|(?:cargo|go|dotnet|vite|swift) (?:build|generate)|cargo install --path|go install \.|maturin develop"
    r"|setup\.py build|[\w-]*(?:build|compile|generate)[\w-]*+\.(?:sh|py|[cm]?js)\b)"
)
_INSTALLS = re.compile(r"\b(?:pip3?|npm|pnpm|yarn|apt-get|uv|poetry) (?:install|ci|add|sync)\b|\b(?:curl|wget) ")
_DOWNLOADS = re.compile(r"\b(?:curl|wget|go install \S+@)")
_CONTEXT = re.compile(r"(?:cd|pushd|popd|export|source|\.|set|test|\[)\s|\w++=\S*+$")
_OUTPUT_FOLDERS = {"dist", "build", "out", "lib", "bin", "esm", "cjs"}
_NOT_RUN = re.compile(r"(?:^|/)(?:build/(?:lib|bdist|temp)[^/]*+|coverage|htmlcov|target|vendor|\.[^/]++)/")
_NATIVE = {".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".pyx", ".pxd", ".rs", ".f90"}
_SCRIPTS = {".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx", ".vue", ".svelte"}
_MADE_FROM = {  # the endings of a built file, and those of its sources
    **dict.fromkeys((".so", ".pyd", ".dylib", ".node", ".a", ".o"), _NATIVE),
    **dict.fromkeys((".js", ".cjs", ".mjs"), _SCRIPTS),
    ".py": {".py", ".proto"},
    ".class": {".java", ".kt"},
    "": {*_NATIVE, ".go"},
}


def builds(visit: Visit, check: Step) -> list[Step]:
    """The builds to run again: those of setup, or else that of each package whose output was left in the tree."""
    found = [build for step in visit.setup if (build := _builds_of(visit, step, check))]
    if found or any(_BUILDS.search(step.script) for step in (check, *visit.setup)):
        return found
    for folder in sorted(
        {item.name.parent.as_posix() for item in visit.dependencies if item.name.name in _OUTPUT_FOLDERS}
    ):
        scripts = package_scripts(visit.view.tree, folder)
        names = [name for name in ("build", "compile", "prepare") if name in scripts]
        found += [Step(f"npm run {shlex.quote(name)}", directory=folder) for name in names[:1]]
    return found


def _builds_of(visit: Visit, step: Step, check: Step) -> Step | None:
    """The step, less all but its builds and what they need from the shell."""
    if not _BUILDS.search(step.script) or not stops_at_failures(step):
        return None
    kept, any_build = [], False
    for command in split(visit, step.script):
        is_build = _BUILDS.search(command.text) and not _INSTALLS.search(command.text)
        if is_build and command.text not in check.script:
            any_build = True
        elif not (command.is_guard or _CONTEXT.match(command.text)):
            command = replace(command, text=":")
        kept.append(command.text + (" && " if command.is_guard else "\n"))
    return replace(step, script="".join(kept)) if any_build else None


def why_stale(visit: Visit, rebuilt: Ran | None, changed_files: Callable[[], Sequence[str]]) -> str:
    """Empty if nothing that the check may have run is older than a change to its sources."""
    installed = folders.read(visit.view.files / "copies").splitlines()
    old = [name for item in visit.dependencies for name in _old_files(visit, item)]
    failed = rebuilt is not None and rebuilt.code != 0
    if not (failed or installed or old):
        return ""
    changed = [PurePosixPath(name) for name in changed_files() if not is_test(name)]
    if failed and changed:
        return "The project's build failed when it was run again without the network, so its output may be out of date."
    for name in (*installed, *old):
        if source := _source_of(PurePosixPath(name), changed, bundled=name not in installed and not rebuilt):
            logging.getLogger(__name__).debug("%s is older than the change to %s", name, source)
            return f"`{name}` was built before `{source}` changed. Have `verify` build it before the tests."
    return ""


def _old_files(visit: Visit, item: Dependency) -> Iterator[str]:
    """The code among what setup or an earlier step left, if neither the builds nor the check wrote it again."""
    name = item.name.as_posix()
    if _is_another_projects(visit, item) or _NOT_RUN.search(f"{name}/"):
        return
    view = visit.view
    now = view.written().get(view.root / name, view.tree / name)
    inside = [""] if folders.kind(item.source) == stat.S_IFREG else files_in(item.source)
    for each in inside:
        path = f"{name}/{each}".rstrip("/")
        time = modified(now / each)
        untouched = time == modified(item.source / each) if time else item.name in view.mounted
        if untouched and _is_code(visit, item.source / each) and not _NOT_RUN.search(path):
            yield path


def _is_another_projects(visit: Visit, item: Dependency) -> bool:
    submodules = re.findall(r"(?m)^\s*+path *+= *+(.+)", folders.read(visit.view.tree / ".gitmodules"))
    is_environment = item.is_virtualenv or item.name.name == "node_modules" or (item.source / "conda-meta").exists()
    return is_environment or any(map(item.name.is_relative_to, submodules))


def _is_code(visit: Visit, path: Path) -> bool:
    if path.suffix:
        return path.suffix in _MADE_FROM and path.name != "__init__.py"
    if any(_DOWNLOADS.search(step.script) for step in visit.setup):  # it is likelier a tool than the project
        return False
    return folders.read(path, 4) == "\x7fELF"


def _source_of(built: PurePosixPath, changed: Sequence[PurePosixPath], bundled: bool) -> PurePosixPath | None:
    """A changed file that this was made from: by its name, or by its language where many go into one."""
    endings = _MADE_FROM.get(built.suffix, set())
    is_bundle = bundled and built.suffix != ".py" and bool(_OUTPUT_FOLDERS.intersection(built.parts))
    from_many = is_bundle or built.suffix in (".so", ".pyd", ".dylib", ".node") or (bundled and not built.suffix)
    stem = re.split(r"\.|_pb2", built.name)[0]
    sources = [source for source in changed if source.suffix in endings]
    return next((source for source in sources if from_many or source.name.partition(".")[0] == stem), None)
