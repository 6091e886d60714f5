"""A change to files, and what the guards find in it."""

from dataclasses import dataclass

REGULAR, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
LFS_POINTER = b"version https://git-lfs.github.com/spec/"  # how a file that is stored in Git LFS begins


@dataclass(frozen=True)
class FileChange:
    """One file on both sides of a change. `None` means that it does not exist on that side."""

    path: str
    before: bytes | None
    after: bytes | None
    old_mode: str = REGULAR
    new_mode: str = REGULAR


@dataclass(frozen=True)
class Weakening:
    """A line that makes a check easier to pass without making the code right."""

    path: str
    line: int
    rule: str  # a short phrase, such as "skips a test"
    text: str  # the line itself
