"""Turns a stream of raw log bytes into blocks of the lines that a person would see.

Every line is preceded, not followed, by its newline: a pattern that starts with a literal is searched far faster
than one that starts with `^`.
"""

import re
from collections.abc import Iterable, Iterator

STEP = "[CI step] "
ERROR = "[CI error] "
SET_UP, CLEAN_UP = "Set up job", "Post job cleanup"

_BLOCK = 1 << 18
_STAMP = re.compile(rb"\n\d\d\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d++)?Z ?")
_COLOUR = re.compile(rb"\x1b\[[0-9;]*+m")  # nearly every escape, and quicker to find than the rest
_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+|[()].|[=>78\\M])")
_OVERWRITTEN = re.compile(rb"\n[^\n]*\r(?=[^\r\n])")
_CONTROLS = bytes([*range(9), *range(11, 32), 127])
# A script may open a group called "Run ..." too, but only the runner's goes on with the script or its settings.
_HEADER = re.compile(
    rb"\n##\[group\](Run ([^\n]*+))(?=\n *+(?:\2|with:|env:|shell: |##\[endgroup))"
    rb"(?:\n(?!##\[)[^\n]*+)*+\n##\[endgroup\]"
)
_RUNNER = (
    (_HEADER, rb"\n" + STEP.encode() + rb"\1"),
    (re.compile(rb"\n##\[(?:endgroup|debug|start-action|end-action)\b[^\n]*+"), b""),
    (re.compile(rb"\n##\[(?:group|command|section)\]"), b"\n"),
    (re.compile(rb"\n##\[(?=warning|notice)"), b"\n[CI "),
)
_RENAMED = (
    (b"\n##[error]", f"\n{ERROR}".encode()),
    (b"\nCurrent runner version: ", f"\n{STEP}{SET_UP}\nCurrent runner version: ".encode()),
    (b"\nPost job cleanup.", f"\n{STEP}{CLEAN_UP}".encode()),
    (b"\nCleaning up orphan processes", f"\n{STEP}{CLEAN_UP}".encode()),
)


def cleaned(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for block in _blocks(chunks):
        block = _COLOUR.sub(b"", _STAMP.sub(b"\n", block.replace(b"\xef\xbb\xbf", b"")))
        if b"\x1b" in block:
            block = _ESCAPE.sub(b"", block)
        if b"\r" in block:
            block = _OVERWRITTEN.sub(b"\n", block.replace(b"\r\n", b"\n"))
        block = block.translate(None, _CONTROLS)
        for old, new in _RENAMED:
            block = block.replace(old, new)
        if b"\n##[" in block:
            for pattern, new in _RUNNER:
                block = pattern.sub(new, block)
        yield block


def _blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Whole lines, cut at places that depend on the content alone. A line longer than a block is wrapped."""
    held = bytearray(b"\n")
    for chunk in chunks:
        for start in range(0, len(chunk), _BLOCK):
            held += chunk[start : start + _BLOCK]
            while len(held) > _BLOCK:
                header = held.rfind(b"##[group]Run ", _BLOCK * 3 // 4, _BLOCK)  # stays in one piece, in the next block
                cut = held.rfind(b"\n", 1, header if header > 0 else _BLOCK)
                if cut < 0:
                    cut = _BLOCK
                    held.insert(cut, ord("\n"))
                yield bytes(held[:cut])
                del held[:cut]
    yield bytes(held.removesuffix(b"\n"))
