"""The literal values in a stretch of code, each in one form however it is spelt."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from fixwright.verify.testsource import STRING, Source, squeezed

_LITERAL = re.compile(
    rf"(?P<text>{STRING}(?:\s*+\+?\s*+{STRING})*+)|(?P<number>(?:(?<![\w)\]])(?<![\w)\]] )-)?(?<![\w.])\d[\w.]*+)"
    r"|(?:(?<=\.)|(?<=::))(?P<member>[A-Z]\w++)(?![(.:])"
)
_QUOTED = re.compile(r"""[A-Za-z]{0,3}#*("{3}|'{3}|["'`])(.*)\1#*""", re.DOTALL)
_ESCAPE = re.compile(r"\\+(?:x(\w\w)|u(\w{4})|u\{(\w{1,5})\}|U000(\w{5})|(.))", re.DOTALL)
_CONTROL = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}
_TRIVIAL = re.compile(r"-?1|0|[\s,]*|(?i:true|false|none|null|nil|undefined)")


class Literal(NamedTuple):
    value: str
    start: int
    end: int
    is_member: bool = False  # of an enumeration, as in `Colour.RED`


def literals(source: Source, start: int, end: int) -> Iterator[Literal]:
    for match in _LITERAL.finditer(source.code, start, end):
        if match["text"]:
            pieces = re.compile(STRING).finditer(source.code, *match.span())
            value = "".join(_content(source.text[slice(*piece.span())]) for piece in pieces)
            yield Literal(squeezed(value) if "\n" in value.strip() else value, *match.span())
        elif match["number"]:
            yield Literal(_number(match[0]), *match.span())
        else:
            yield Literal(match[0], *match.span(), is_member=True)


def is_trivial(value: str) -> bool:
    return bool(_TRIVIAL.fullmatch(value))


def parts(value: str) -> list[str]:
    """The values in one that was written out as JSON, or with commas between."""
    return [part.strip() for part in re.split(r"""[,|\[\](){}"']|(?<=["']):""", value) if part.strip()]


def _content(written: str) -> str:
    quoted = _QUOTED.fullmatch(written)
    return _ESCAPE.sub(_unescaped, quoted[2] if quoted else written)


def _unescaped(escape: re.Match[str]) -> str:
    text = escape[escape.lastindex or 0]
    if escape[5]:
        return _CONTROL.get(text, text)
    with suppress(ValueError):
        return chr(int(text, 16))
    return text


def _number(written: str) -> str:
    digits = re.sub(r"(?:[iuf](?:8|16|32|64|128|size)|[uUlLn]+)$|_", "", written)
    with suppress(ValueError):
        return str(int(digits, 0))
    with suppress(ValueError):
        return str(float(digits.rstrip("fFdD"))).removesuffix(".0")
    return written
