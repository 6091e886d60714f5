"""One tree with its dependencies in place, ready to run commands: inside bubblewrap, or with `sandbox: off`."""

import shutil
import stat
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from fixwright.sandbox import folders
from fixwright.sandbox.bubblewrap import Mount
from fixwright.sandbox.dependencies import Dependency, hide_from_git
from fixwright.sandbox.host import real
from fixwright.sandbox.layer import TEMP, Layer
from fixwright.sandbox.process import Launch
from fixwright.sandbox.relocate import relocate, repoint


class View(ABC):
    def __init__(self, tree: Path, workspace: Path, scratch: Path, cancelled: Callable[[], bool]) -> None:
        self.tree, self.workspace, self._cancelled = tree, workspace, cancelled
        self.folder = Path(tempfile.mkdtemp(prefix="view-", dir=scratch))
        self.scripts, self.files = self.folder / "scripts", self.folder / "files"
        self.scripts.mkdir()
        self.files.mkdir()
        self.copied: list[PurePath] = []
        self.mounted: list[PurePath] = []

    @property
    @abstractmethod
    def root(self) -> Path:
        """What commands call the tree."""

    @abstractmethod
    def written(self) -> dict[Path, Path]:
        """The folders that take a command's writes to the tree and to /tmp, by what the command calls them."""

    @abstractmethod
    def inside(self, path: Path) -> str:
        """What commands call an entry of `scripts` or `files`."""

    @abstractmethod
    def launch(self, argv: Sequence[str], env: Mapping[str, str], directory: str, online: bool) -> Launch: ...

    def script(self, name: str, text: str) -> str:
        (self.scripts / name).write_bytes(text.encode(errors="replace"))
        return self.inside(self.scripts / name)

    def furnish(self, dependencies: Sequence[Dependency]) -> None:
        hide_from_git(self.tree, [item.name for item in dependencies])
        for item in dependencies:
            self._place(item)

    def _place(self, item: Dependency) -> None:
        self.copied.append(item.name)
        folders.copy(item.source, self.tree / item.name, self._cancelled)

    def clear(self) -> None:
        """Make room for other dependencies."""
        self.release(copies=True)
        self.copied, self.mounted = [], []

    def release(self, *, copies: bool) -> None:
        """Take our mount points, and with `copies` our copies too, out of the tree. Nothing may be running in it."""
        for name in self.mounted:
            if folders.is_folder(self.tree, name):
                with suppress(OSError):
                    (self.tree / name).rmdir()
        for name in self.copied if copies else ():
            if folders.is_folder(self.tree, name.parent):
                folders.remove(self.tree / name)


class Confined(View):
    _OURS = Path("/run/fixwright")

    def __init__(
        self,
        tree: Path,
        workspace: Path,
        scratch: Path,
        cancelled: Callable[[], bool],
        read_only: Sequence[Path],
        *,
        setup: bool,
    ) -> None:
        super().__init__(tree, workspace, scratch, cancelled)
        self._read_only, self._setup, self._scratch = read_only, setup, scratch

    def mount(self, layer: Layer, read_only: Sequence[Path]) -> None:
        """Comes before `furnish`."""
        self._layer = layer
        self._mounts = [
            *(layer.for_setup() if self._setup else layer.for_check(self.folder)),
            *(Mount(path, path) for path in read_only),
            Mount(self._OURS / "scripts", self.scripts),
            Mount(self._OURS / "files", self.files, writable=True),
        ]

    @property
    def root(self) -> Path:
        return self.workspace

    def written(self) -> dict[Path, Path]:
        mounts = [mount for mount in self._mounts if mount.at == TEMP or mount.at.is_relative_to(self.workspace)]
        return {self.workspace: self.tree, **{mount.at: mount.upper or mount.source for mount in mounts}}

    def inside(self, path: Path) -> str:
        return str(self._OURS / path.relative_to(self.folder))

    def _place(self, item: Dependency) -> None:
        if self._setup or not item.mountable(self.tree):  # an installer may delete the folder and start again
            return super()._place(item)
        self.mounted.append(item.name)
        (self.tree / item.name).mkdir()
        return self._mounts.append(self._layer.throwaway(self.workspace / item.name, item.source, self.folder))

    def launch(self, argv: Sequence[str], env: Mapping[str, str], directory: str, online: bool) -> Launch:
        env = {**self._layer.variables, **env}
        mounts = [*self._mounts, *(Mount(path, real(path)) for path in self._read_only)]
        mounts = [*self._reachable(mounts), Mount(self.workspace, self.tree, writable=True)]
        return self._layer.bubblewrap.launch(argv, mounts, env, self.workspace / directory, self.folder, online)

    def _reachable(self, mounts: Sequence[Mount]) -> Iterator[Mount]:
        """bubblewrap follows links as it makes mount points, while it can still write to the host: leave it none."""
        around = {mount.at: mount for mount in mounts}
        for at in (*around, self.workspace):
            for parent in at.parents:
                if outer := around.get(parent):
                    for root in (outer.upper, outer.layer, outer.source):
                        if root and root.is_relative_to(self._scratch):
                            folders.clear_way(root, at.relative_to(parent))
                    break
        for mount in mounts:
            if not mount.at.is_relative_to(self.workspace):
                yield mount
                continue
            name = mount.at.relative_to(self.workspace)
            if folders.is_folder(self.tree, name, create=folders.kind(mount.source) == stat.S_IFDIR):
                yield mount


class Direct(View):
    """No bubblewrap, so the tree is not at the workspace's path, and what names that path is pointed at the tree."""

    def __init__(
        self,
        tree: Path,
        workspace: Path,
        scratch: Path,
        cancelled: Callable[[], bool],
        home: str | None,
        origins: Sequence[Path],
    ) -> None:
        super().__init__(tree, workspace, scratch, cancelled)
        self._origins = [workspace, *origins]
        (scratch / "temp").mkdir(exist_ok=True)
        self._env = dict.fromkeys(("RUNNER_TEMP", "TMPDIR", "TEMP", "TMP"), str(scratch / "temp"))
        self._env["HOME"] = home or str(scratch / "temp")

    @property
    def root(self) -> Path:
        return real(self.tree)

    def written(self) -> dict[Path, Path]:
        temp = Path(self._env["TMPDIR"])
        return {self.root: self.tree, temp: temp}

    def inside(self, path: Path) -> str:
        return path.as_posix()

    def _place(self, item: Dependency) -> None:
        super()._place(item)
        relocate(self.tree / item.name, item.origin, self.tree)

    def launch(self, argv: Sequence[str], env: Mapping[str, str], directory: str, online: bool) -> Launch:
        env = self._env | {name: repoint(value, self._origins, self.tree) for name, value in env.items()}
        program = shutil.which(argv[0], path=env["PATH"]) or argv[0]
        return Launch([program, *argv[1:]], env, self.tree / directory)
