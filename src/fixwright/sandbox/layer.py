"""The folders outside the tree that a sandbox shows, and what setup has made of them."""

import os
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from fixwright.sandbox import folders, tables
from fixwright.sandbox.bubblewrap import Bubblewrap, Mount, Overlays
from fixwright.sandbox.host import Host, expand, make_etc, outermost, real, within

TEMP = Path("/tmp")


def fresh(parent: Path) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="", dir=parent))
    folder.chmod(0o755)
    return folder


def _home(environ: Mapping[str, str], workspace: Path) -> Path:
    home = expand("~", environ)
    if home and home != home.parent and os.path.isdir(home) and not within(home, [workspace]):
        return home
    return Path("/home/sandbox")


def _shown(host: Host, public: Sequence[Path]) -> list[Path]:
    """A folder that is open to all, inside another user's, is mounted by itself so that setup can write there."""
    shown = [path for path in host.shown if not within(path, public)]
    foreign = [path for path in shown if not _is_ours(path)]
    return shown + [path for path in host.open_to_all if path not in shown and within(path, foreign)]


class Layer:
    def __init__(
        self,
        bubblewrap: Bubblewrap,
        host: Host,
        environ: Mapping[str, str],
        workspace: Path,
        scratch: Path,
        extra: Sequence[Path],
        cancelled: Callable[[], bool],
    ) -> None:
        self.bubblewrap, self._host, self._cancelled = bubblewrap, host, cancelled
        self._root = Path(tempfile.mkdtemp(prefix="layer-", dir=scratch))
        self.home = _home(environ, workspace)
        # Where a toolchain is read-only, pip falls back to ~/.local by itself, and npm has to be told.
        self._npm = self.home / ".npm-global"
        self.variables = {"HOME": str(self.home), "RUNNER_TEMP": str(TEMP), "NPM_CONFIG_PREFIX": str(self._npm)}
        self._private = self._private_folders(environ, scratch)
        self._extensible = set(host.extensible)
        self._uppers: dict[Path, Path] = {}
        self._copies: dict[Path, Path] = {}
        self._written = False
        self._mount_points = _mount_points()

        public = [Path("/etc", name) for name in tables.ETC_MOUNTED]
        self._shown = _shown(host, public)
        extra = [form for path in extra for form in (path, real(path)) if os.path.exists(path)]
        covered = [*host.system, *self._shown, *public, workspace]
        self._fixed = [self._etc(environ), *(Mount(path, path) for path in public)]
        self._fixed += [Mount(path, real(path)) for path in outermost(extra) if not within(path, covered)]
        self._masked = {path: text for path, text in host.masked.items() if path not in extra}
        self._masks = [Mount(path, self._root / f"mask-{index}") for index, path in enumerate(self._masked)]
        for mask in self._masks:
            mask.source.write_text(self._masked[mask.at])

    def _private_folders(self, environ: Mapping[str, str], scratch: Path) -> dict[Path, Path]:
        """Those that start empty, but for our own files in the home, by where the sandbox sees them."""
        unmade = [cache for cache in self._host.unmade if not within(cache, (TEMP, self.home))]
        private = {at: fresh(self._root) for at in (TEMP, self.home, *unmade, *self._host.blank)}
        for name, text in tables.HOME_FILES.items():
            file = private[self.home] / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.format(home=self.home))
        for temp in (expand("$RUNNER_TEMP", environ), scratch):  # a runner may be installed under /usr
            if temp and within(real(temp), self._host.system):
                private[real(temp)] = fresh(self._root)
        return private

    def _etc(self, environ: Mapping[str, str]) -> Mount:
        folder = self._root / "etc"
        make_etc(folder, environ.get("USER") or ("runner" if os.getuid() else "root"), self.home)
        return Mount(Path("/etc"), folder, writable=True)

    def with_user_programs(self, exported: Sequence[str], path: Sequence[str]) -> list[str]:
        """PATH with the folders of programs that setup installs for the user. A newer npm must beat its Node's own."""
        local = str(self.home / ".local/bin")
        return [str(self._npm / "bin"), *exported, *([] if local in path else [local]), *path]

    def let_setup_extend(self, globs: Sequence[str]) -> None:
        """Setup can install packages into the tool cache's newest match of each."""
        self._extensible.update(filter(None, map(self._host.in_tool_cache, globs)))

    def for_setup(self) -> list[Mount]:
        """Mounts whose writes become the layer."""
        self._written = True
        mounts = [Mount(at, source, writable=True) for at, source in self._private.items()]
        for at in {*self._host.caches, *self._extensible} - self._copies.keys():
            outer = next((shown for shown in self._shown if within(at, [shown])), at)
            if not (self._can_overlay(outer) and _is_ours(outer) and _is_ours(at)):
                self._copies[at] = self._copy(at, self._root)
        mounts += [Mount(at, copy, writable=True) for at, copy in self._copies.items()]
        for at in self._shown:
            if at not in self._copies:
                if at not in self._uppers and self._can_overlay(at):
                    self._uppers[at] = fresh(self._root)
                mounts.append(Mount(at, real(at), upper=self._uppers.get(at)))
        return [*mounts, *self._always()]

    def seal(self) -> None:
        folders.unlock(self._root)
        self._uppers = {at: upper for at, upper in self._uppers.items() if os.listdir(upper)}

    def for_check(self, view: Path) -> list[Mount]:
        """Mounts whose writes go to `view`, to be thrown away with it."""
        mounts = [
            self.throwaway(at, source, view) if self._written else Mount(at, fresh(view), writable=True)
            for at, source in self._private.items()
        ]
        for at in dict.fromkeys([*self._shown, *self._copies]):
            source = self._copies.get(at) or real(at)
            if at in self._uppers:
                mounts.append(Mount(at, source, upper=fresh(view), layer=self._uppers[at]))
            elif at in self._host.caches and (self._can_overlay(source) or not _works_read_only(at)):
                mounts.append(self.throwaway(at, source, view))
            else:
                mounts.append(Mount(at, source))
        return [*mounts, *self._always()]

    def _always(self) -> list[Mount]:
        return [*self._fixed, *(mask for mask in self._masks if not within(mask.at, self._copies))]

    def throwaway(self, at: Path, source: Path, view: Path) -> Mount:
        if self._can_overlay(source):
            return Mount(at, source, upper=fresh(view))
        return Mount(at, self._copy(source, view), writable=True)

    def _can_overlay(self, source: Path) -> bool:
        if self.bubblewrap.overlays is Overlays.NONE or not os.path.isdir(source):
            return False
        if not _is_ours(source) and source not in self._host.open_to_all:  # there, new entries at the top are enough
            return False
        below = f"{real(source)}/"  # the kernel refuses an unprivileged overlay on a folder with a mount below it
        return not any(point.startswith(below) for point in self._mount_points)

    def _copy(self, source: Path, parent: Path) -> Path:
        target = fresh(parent) / "copy"
        folders.copy(real(source), target, self._cancelled)
        for path, text in self._masked.items():
            if path.is_relative_to(source):
                folders.remove(mask := target / path.relative_to(source))
                mask.write_text(text)
        return target


def _works_read_only(cache: Path) -> bool:
    return any(map(cache.match, tables.NOT_WORTH_COPYING))


def _is_ours(path: Path) -> bool:
    """An overlay cannot change another owner's files, whatever their mode: the sandbox maps one user and one group."""
    found = path.stat()
    return (found.st_uid, found.st_gid) == (os.getuid(), os.getgid())


def _mount_points() -> list[str]:
    points = [line.split(b" ")[1] for line in Path("/proc/self/mounts").read_bytes().splitlines()]
    return [os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda found: bytes([int(found[1], 8)]), point)) for point in points]
