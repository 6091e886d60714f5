"""Characters that show nothing. Those that shape the writing beside them stay; those that could carry a message go."""

import re
import unicodedata

from fixwright.text.plain import without_controls

_RUN = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
# Marks, embeddings and isolates. The two overrides, which make letters read backwards, are not among them.
_DIRECTION = re.compile("[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]")
# A variation selector or a filler, then joiners: as in emoji, and in Persian, Indic, Mongolian and Thai text.
_SHAPING = re.compile("[\u034f\u115f\u1160\u180b-\u180f\ufe00-\ufe0f]?[\u200b-\u200d\u2060]{0,2}")
_IDEOGRAPH_VARIANT = re.compile("[\U000e0100-\U000e01ef]")
_BLACK_FLAG = "\U0001f3f4"
# Tag characters mirror ASCII. These three flags are the only text that they are known to draw.
_FLAGS = {"".join(chr(0xE0000 + ord(letter)) for letter in f"{place}\x7f") for place in ("gbeng", "gbsct", "gbwls")}
LONGEST_RUN = 3


def visible(text: str) -> str:
    return "\n".join(map(_visible_line, without_controls(text).split("\n")))


def _visible_line(line: str) -> str:
    if not _RUN.search(line):
        return line
    right_to_left = next((at for at, letter in enumerate(line) if _is_right_to_left(letter)), len(line) + 1)

    def needed(run: re.Match[str]) -> str:
        before, after = line[run.start() - 1 : run.start()], line[run.end() : run.end() + 1]
        # Direction matters only from a line's first right-to-left letter on.
        characters = run[0] if run.end() >= right_to_left else _DIRECTION.sub("", run[0])
        return characters if _belongs(before, characters, after) else ""

    return _RUN.sub(needed, line)


def _is_right_to_left(letter: str) -> bool:
    return letter.isalpha() and unicodedata.bidirectional(letter) in ("R", "AL")


def _belongs(before: str, run: str, after: str) -> bool:
    if before == _BLACK_FLAG and run in _FLAGS:
        return True
    if len(run) > LONGEST_RUN:
        return False
    shaping = _DIRECTION.sub("", run)
    if not shaping:
        return True
    if _IDEOGRAPH_VARIANT.fullmatch(shaping):
        return before.isalpha() and unicodedata.name(before, "").startswith("CJK")
    return bool(_SHAPING.fullmatch(shaping)) and not (before + after).isascii()
