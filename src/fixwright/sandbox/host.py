"""Which parts of this machine the sandbox shows: the system, toolchains and caches, and never their credentials."""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from fixwright.sandbox import folders, tables
from fixwright.sandbox.environment import search_path
from fixwright.values.tool_access import ToolAccess


def expand(template: str, environ: Mapping[str, str]) -> Path | None:
    """A path that may start with `~` or a variable. None unless it comes out absolute."""
    first, slash, rest = template.partition("/")
    if first == "~" or first.startswith("$"):
        first = environ.get("HOME" if first == "~" else first[1:], "")
        if not first:
            return None
    path = Path(os.path.normpath(first + slash + rest))
    return path if path.is_absolute() else None


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def within(path: Path, roots: Iterable[Path]) -> bool:
    text = f"{path}/"
    return any(text.startswith(f"{root}/") for root in roots)


def outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(set(paths)):
        if not within(path, kept[-1:]):
            kept.append(path)
    return kept


class Host:
    """A survey of the machine. It reads only what earlier steps made, never what sandboxed code wrote."""

    def __init__(
        self, environ: Mapping[str, str], workspace: Path, scratch: Path, virtualenvs: Sequence[Path], tools: ToolAccess
    ) -> None:
        self._environ = environ
        self._closed = [workspace, real(workspace), scratch, real(scratch)]
        guarded = [*self._closed, *self._expand(("~", "$RUNNER_TEMP", *tables.NEVER_WHOLE))]
        self._too_wide = {wide for path in guarded for form in (path, real(path)) for wide in (form, *form.parents)}
        self.system = [Path(path) for path in tables.SYSTEM if os.path.exists(path)]
        self._seen: set[Path] = set()

        caches = self._showable(self._expand(tools.caches))
        path = self._expand(search_path(environ))
        virtualenvs = [*virtualenvs, *self._expand(("$VIRTUAL_ENV", "$UV_PROJECT_ENVIRONMENT"))]
        virtualenvs += [entry.parent for entry in path if os.path.exists(entry.parent / "pyvenv.cfg")]
        found = self._installations(tools, path, virtualenvs)
        toolchains = self._showable(found)

        self.shown = outermost([*caches, *toolchains])
        self.caches = {*caches, *virtualenvs, *map(real, virtualenvs)}.intersection(self.shown)
        self.masked = dict(self._masks([*found, *toolchains, Path("/usr")]))
        self.unmade = self._unmade_caches(tools)
        # Folders in which any step of a hosted runner may put things: those that are shown, and those that start empty
        self.open_to_all = [path for path in self._expand(tables.OPEN_TO_ALL) if os.access(path, os.W_OK)]
        self.blank = [
            path
            for path in self._expand(tables.BLANK)
            if os.access(path, os.W_OK) and not within(path, [*self._closed, *self.system, *self.shown])
        ]
        self.extensible = self._extensible(path, toolchains)

    def _installations(self, tools: ToolAccess, path: Sequence[Path], virtualenvs: Sequence[Path]) -> list[Path]:
        found = [*self._expand(tools.toolchains), *self._expand(f"${name}" for name in tables.CERTIFICATES)]
        for entry in dict.fromkeys(map(real, path)):
            found += self._linked_programs(entry)
        for entry in path:
            found += [*self._installation(entry), *self._installation(real(entry))]
        for virtualenv in virtualenvs:
            found += [real(virtualenv), *self._interpreter(virtualenv)]
        return found

    def _unmade_caches(self, tools: ToolAccess) -> list[Path]:
        """Those that a variable names and no tool has made yet."""
        return [
            cache
            for cache in outermost(self._expand(tools.caches))
            if not (os.path.lexists(cache) or self._private(cache) or within(cache, [*self.system, *self.shown]))
        ]

    def _extensible(self, path: Sequence[Path], toolchains: Sequence[Path]) -> set[Path]:
        """Installations that the job's own steps could add packages to."""
        return {
            entry.parent
            for entry in map(real, path)
            if entry.parent in toolchains and not within(entry, self.system) and os.access(entry, os.W_OK)
            if any(os.path.exists(entry / name) for name in tables.INSTALLERS)
        }

    def in_tool_cache(self, glob: str) -> Path | None:
        """The newest installation that fits."""
        cache = expand("$RUNNER_TOOL_CACHE", self._environ) or Path("/opt/hostedtoolcache")
        found = [path for path in cache.glob(glob) if path.is_dir() and within(real(path), self.shown)]
        return max(
            found, key=lambda path: [int(number) for number in re.findall(r"\d+", path.parent.name)], default=None
        )

    def _masks(self, roots: Iterable[Path]) -> Iterator[tuple[Path, str]]:
        for root in dict.fromkeys(roots):
            for name, text in tables.MASKED.items():
                if folders.kind(path := root / name) == stat.S_IFREG:
                    outer = next((shown for shown in (*self.shown, *self.system) if within(path, [shown])), None)
                    if outer and folders.is_folder(real(outer), path.parent.relative_to(outer)):
                        yield path, text

    def _expand(self, templates: Iterable[str]) -> list[Path]:
        return [path for template in templates if (path := expand(template, self._environ))]

    def _showable(self, paths: Iterable[Path]) -> list[Path]:
        return [
            form
            for path in dict.fromkeys(paths)
            if os.path.exists(path) and not self._private(path) and not self._private(real(path))
            for form in {path, real(path)}
            if form == Path("/usr/local") or not within(form, self.system)
        ]

    def _private(self, path: Path) -> bool:
        return path in self._too_wide or within(path, self._closed)

    def _installation(self, programs: Path) -> Iterator[Path]:
        """A folder of programs, and what they need from around it."""
        if programs in self._seen or self._private(programs) or within(programs, self.system):
            return
        self._seen.add(programs)
        yield programs
        prefix = programs.parent
        if programs.name not in ("bin", "sbin", "condabin") or self._private(prefix):
            return
        if any(os.path.exists(prefix / mark) for mark in tables.INSTALLATION_MARKS):
            yield prefix
            yield from self._interpreter(prefix)
        else:
            yield from (prefix / part for part in tables.INSTALLATION_PARTS)

    def _interpreter(self, virtualenv: Path) -> Iterator[Path]:
        if os.path.exists(virtualenv / "pyvenv.cfg"):
            yield from self._link_targets(virtualenv / "bin/python")
            if home := re.search(r"^home *= *(/.*)$", folders.read(virtualenv / "pyvenv.cfg"), re.MULTILINE):
                yield from self._installation(Path(os.path.normpath(home[1])))

    def _linked_programs(self, programs: Path) -> Iterator[Path]:
        if not self._private(programs):
            with suppress(OSError), os.scandir(programs) as entries:
                for link in [entry.path for entry in entries if entry.is_symlink()]:
                    yield from self._link_targets(link)

    def _link_targets(self, link: str | Path) -> Iterator[Path]:
        """Every stop on the way from a link to the program that it names."""
        if not (os.path.isfile(link) and os.access(link, os.X_OK)):
            return
        system = ("/etc/alternatives/", *(f"{root}/" for root in tables.SYSTEM))
        with suppress(OSError):  # readlink fails at the program itself
            for _ in range(10):
                link = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
                if not link.startswith(system):
                    target = Path(link)
                    yield target
                    if target.parent.name == "bin":
                        yield from self._installation(target.parent)
                        yield from self._installation(real(target.parent))


def make_etc(etc: Path, user: str, home: Path) -> None:
    """A private /etc. It names one user, with the private home: Java reads that from here and not from HOME."""
    etc.mkdir(exist_ok=True)
    pending = [path for glob in tables.ETC_COPIED for path in Path("/etc").glob(glob)]
    for source in pending:
        target = etc / source.relative_to("/etc")
        with suppress(OSError):
            target.parent.mkdir(parents=True, exist_ok=True)
            mode = source.stat().st_mode
            if source.is_symlink() and within(real(source), (Path("/usr"), Path("/proc"))):
                target.symlink_to(os.readlink(source))
            elif mode & stat.S_IROTH and stat.S_ISDIR(mode):
                pending += source.iterdir()
            elif mode & stat.S_IROTH and stat.S_ISREG(mode):
                shutil.copyfile(source, target)
    with (etc / "hosts").open("a") as hosts:
        hosts.write(f"\n127.0.0.1 localhost\n127.0.1.1 {os.uname().nodename}\n")
    uid, gid = os.getuid(), os.getgid()
    (etc / "passwd").write_text(f"{user}:x:{uid}:{gid}::{home}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n")
    (etc / "group").write_text(f"{user}:x:{gid}:\nnogroup:x:65534:\n")
