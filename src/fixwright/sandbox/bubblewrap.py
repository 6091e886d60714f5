"""The bubblewrap command line, and the self-test that picks how to get throwaway folders."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from fixwright.sandbox import folders, tables
from fixwright.sandbox.process import INFO_FD, Launch, Processes


class Overlays(Enum):
    UNSHARE = auto()  # mounted by util-linux in a user namespace around bubblewrap; works with any version
    NATIVE = auto()  # bubblewrap 0.11 and later; works where AppArmor gives user namespaces to bubblewrap alone
    NONE = auto()  # copies instead


@dataclass(frozen=True)
class Mount:
    """`source` shown at `at`. With `upper` it is an overlay, whose writes go there, and `layer` lies in between."""

    at: Path
    source: Path
    writable: bool = False
    upper: Path | None = None
    layer: Path | None = None

    @property
    def lowers(self) -> list[Path]:
        return [self.source, *([self.layer] if self.layer else [])]


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    overlays: Overlays
    tools: Mapping[str, str] = field(default_factory=dict)  # unshare and mount

    def launch(
        self, argv: Sequence[str], mounts: Sequence[Mount], env: Mapping[str, str], cwd: Path, work: Path, online: bool
    ) -> Launch:
        """`work` is a private folder on the file system of the overlays' upper folders."""
        words: list[str | Path] = [self.program, "--unshare-all", *(["--share-net"] if online else [])]
        words += ["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL", "--info-fd", INFO_FD]
        words += ["--proc", "/proc", "--dev", "/dev", "--dir", "/var/tmp"]
        for path in tables.KERNEL_SETTINGS if os.getuid() == 0 else ():
            words += ["--ro-bind-try", path, path]
        for path in tables.SYSTEM:
            if os.path.islink(path):
                words += ["--symlink", os.readlink(path), path]
            else:
                words += ["--ro-bind-try", path, path]

        table = []
        for mount in sorted(mounts, key=lambda mount: len(mount.at.parts)):
            if not mount.upper:
                words += ["--bind" if mount.writable else "--ro-bind-try", mount.source, mount.at]
                continue
            spare = Path(tempfile.mkdtemp(prefix="work-", dir=work))
            if self.overlays is Overlays.NATIVE:
                words += [word for lower in mount.lowers for word in ("--overlay-src", lower)]
                words += ["--overlay", mount.upper, spare, mount.at]
            else:
                table.append(_fstab_line(mount.lowers, mount.upper, spare))
                words += ["--bind", spare, mount.at]
        if any(mount.at == Path("/etc") for mount in mounts):
            words += ["--remount-ro", "/etc"]

        if table:
            (work / "fstab").write_text("".join(table))
            script = '"$1" --no-mtab --no-canonicalize --all --fstab "$2" && shift 2 && exec /usr/bin/env -i "$@"'
            around = [self.tools["unshare"], "--map-root-user", "--mount", "/bin/sh", "-c", script, "sh"]
            words = [*around, self.tools["mount"], work / "fstab", *words]
            words += ["--unshare-user", "--uid", str(os.getuid()), "--gid", str(os.getgid())]
        words += [word for name, value in env.items() for word in ("--setenv", name, value)]
        # sh is the first process: it reaps orphans, and the kernel ends every other process when it exits.
        words += ["--chdir", cwd, "--", "/bin/sh", "-c", '"$@"; exit $?', "sh", *argv]
        return Launch([str(word) for word in words], cwd=work)


def _fstab_line(lowers: Sequence[Path], upper: Path, work: Path) -> str:
    """An overlay mounted over its own work folder.

    The options name links in the current folder, since they can hold no comma, no colon and no long path.
    """
    links = [f"{work.name}-{index}" for index in range(len(lowers) + 1)]
    for link, folder in zip(links, (upper, *reversed(lowers)), strict=True):
        work.with_name(link).symlink_to(folder)
    # Without `volatile`, unmounting waits until the whole disk is synced.
    options = f"userxattr,volatile,upperdir={links[0]},lowerdir={':'.join(links[1:])},workdir={work.name}"
    return f"{work.name} {work.name} overlay {options}\n"


_SELF_TEST = """
test ! -e "$1" && test $$ -lt 10 && ! test -w /usr && grep -q '^CapEff:[[:space:]]*0*$' /proc/self/status || exit 1
test -e /probe/folder/old && rm -r /probe/folder && mkdir /probe/folder && echo new > /probe/folder/new
"""


def self_test(program: str, path: str, scratch: Path, processes: Processes) -> Bubblewrap | str:
    """The best way that works on this machine, or what bubblewrap said when none does."""
    tools = {name: found for name in ("unshare", "mount") if (found := shutil.which(name, path=path))}
    said = ""
    for overlays in Overlays:
        if overlays is Overlays.UNSHARE and len(tools) < 2:
            continue
        work = Path(tempfile.mkdtemp(prefix="test-", dir=scratch))
        lower, upper = work / "lower", work / "upper"
        (lower / "folder").mkdir(parents=True)
        (lower / "folder/old").touch()
        upper.mkdir()
        probe = Mount(Path("/probe"), lower, True, None if overlays is Overlays.NONE else upper)
        candidate = Bubblewrap(program, overlays, tools)
        argv = ["/bin/sh", "-c", _SELF_TEST, "sh", str(lower)]
        ran = processes.run(candidate.launch(argv, [probe], {"PATH": os.defpath}, Path("/"), work, False), 20)
        worked = ran.code == 0 and ((probe.upper or lower) / "folder/new").exists()
        folders.remove(work)
        if worked:
            return candidate
        said = " ".join(ran.output.split())[:200].rstrip(".") or "its self-test failed"
    return said
