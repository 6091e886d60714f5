"""Whether a fix for a pull request's CI works by taking that pull request's change out again."""

from collections import Counter
from collections.abc import Callable, Sequence

from fixwright.values.change import FileChange, Weakening
from fixwright.verify.testfiles import source_only

RULE = "undoes the pull request's own change"
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")


def undoing(theirs: Sequence[FileChange], read_final: Callable[[str], bytes | None]) -> list[Weakening]:
    """`theirs` is the pull request's change against its base."""
    source = [change for change in source_only(theirs) if _lines(change.before) != _lines(change.after)]
    code = [change for change in source if not change.path.endswith(_PROSE)] or source
    if code and all(_is_undone(change, read_final(change.path)) for change in code):
        return [Weakening(change.path, 0, RULE, "") for change in code]
    return []


def _is_undone(change: FileChange, final: bytes | None) -> bool:
    base, theirs, ours = _lines(change.before), _lines(change.after), _lines(final)
    added, removed = theirs - base, base - theirs
    if ours == base:
        return True
    # An added line that has been reworked is still theirs, unless what it replaced is back too.
    return bool(removed) and not (base - ours) & removed and not (ours - base) & added


def _lines(content: bytes | None) -> Counter[bytes]:
    """Less blank space and comments."""
    lines = (b"".join(line.split()) for line in (content or b"").splitlines())
    return Counter(line for line in lines if (line and not line.startswith((b"//", b"#"))) or line.startswith(b"#in"))
