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
        home = expand("~", environ)
        usable = home and home != home.parent and os.path.isdir(home) and not within(home, [workspace])
        self.home = home if home and usable else Path("/home/sandbox")
        # Where a toolchain is read-only, pip falls back to ~/.local by itself, and npm has to be told.
        self._npm = self.home / ".npm-global"
        self.variables = {"HOME": str(self.home), "RUNNER_TEMP": str(TEMP), "NPM_CONFIG_PREFIX": str(self._npm)}
        self._private = {at: fresh(self._root) for at in (TEMP, self.home)}
        self._uppers: dict[Path, Path] = {}
        self._copies: dict[Path, Path] = {}
        self._written = False
        self._mount_points = _mount_points()

        etc = self._root / "etc"
        make_etc(etc, environ.get("USER") or ("runner" if os.getuid() else "root"), self.home)
        public = [Path("/etc", name) for name in tables.ETC_MOUNTED]
        self._fixed = [Mount(Path("/etc"), etc, writable=True), *(Mount(path, path) for path in public)]
        self._shown = [path for path in host.shown if not within(path, public)]
        extra = [form for path in extra for form in (path, real(path)) if os.path.exists(path)]
        self._fixed += [
            Mount(path, real(path))
            for path in outermost(extra)
            if not within(path, [*host.system, *self._shown, *public, workspace])
        ]
        for index, (path, text) in enumerate(host.masked.items()):
            if path not in extra:
                (self._root / f"mask-{index}").write_text(text)
                self._fixed.append(Mount(path, self._root / f"mask-{index}"))
        for temp in (expand("$RUNNER_TEMP", environ), scratch):  # a runner may be installed under /usr
            if temp and within(real(temp), host.system):
                self._private[real(temp)] = fresh(self._root)

    def with_user_programs(self, path: Sequence[str]) -> list[str]:
        """PATH with the folders of programs that setup installs for the user."""
        local = str(self.home / ".local/bin")
        return [str(self._npm / "bin"), *([] if local in path else [local]), *path]

    def for_setup(self) -> list[Mount]:
        """Mounts whose writes become the layer."""
        self._written = True
        mounts = [Mount(at, source, writable=True) for at, source in self._private.items()]
        for at in self._shown:
            if self._can_overlay(at):
                self._uppers[at] = self._uppers.get(at) or fresh(self._root)
                mounts.append(Mount(at, real(at), True, self._uppers[at]))
            elif at in self._host.caches:
                self._copies[at] = self._copies.get(at) or self._copy(real(at), self._root)
                mounts.append(Mount(at, self._copies[at], writable=True))
            else:
                mounts.append(Mount(at, real(at)))
        return [*mounts, *self._fixed]

    def seal(self) -> None:
        folders.unlock(self._root)
        self._uppers = {at: upper for at, upper in self._uppers.items() if os.listdir(upper)}

    def for_check(self, view: Path) -> list[Mount]:
        """Mounts whose writes go to `view`, to be thrown away with it."""
        mounts = [
            self.throwaway(at, source, view) if self._written else Mount(at, fresh(view), writable=True)
            for at, source in self._private.items()
        ]
        for at in self._shown:
            if at in self._uppers or (at in self._host.caches and self._can_overlay(at)):
                mounts.append(Mount(at, real(at), True, fresh(view), self._uppers.get(at)))
            else:
                mounts.append(Mount(at, self._copies.get(at) or real(at)))
        return [*mounts, *self._fixed]

    def throwaway(self, at: Path, source: Path, view: Path) -> Mount:
        # An overlay cannot copy up another user's files, since the sandbox maps only ours.
        if self._can_overlay(source) and source.stat().st_uid == os.getuid():
            return Mount(at, source, True, fresh(view))
        return Mount(at, self._copy(source, view), writable=True)

    def _can_overlay(self, source: Path) -> bool:
        """The kernel refuses an unprivileged overlay on a folder with another mount below it."""
        if self.bubblewrap.overlays is Overlays.NONE or not os.path.isdir(source):
            return False
        below = f"{real(source)}/"
        return not any(point.startswith(below) for point in self._mount_points)

    def _copy(self, source: Path, parent: Path) -> Path:
        target = fresh(parent) / "copy"
        folders.copy(source, target, self._cancelled)
        return target


def _mount_points() -> list[str]:
    points = [line.split(b" ")[1] for line in Path("/proc/self/mounts").read_bytes().splitlines()]
    return [os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda found: bytes([int(found[1], 8)]), point)) for point in points]
