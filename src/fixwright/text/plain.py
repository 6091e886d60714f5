"""Plain text that is safe to show, send and store."""

import re
from collections.abc import Iterable

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_SURROGATES = re.compile("[\ud800-\udfff]")
_BREAKS = re.compile("\r\n?|[\x85\u2028\u2029]")
MARKDOWN_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")


def encodable(text: str) -> str:
    """Text with a replacement character for each byte that was not UTF-8."""
    return _SURROGATES.sub("\ufffd", text)


def without_controls(text: str) -> str:
    """Text without colour or control characters, and with one kind of line end."""
    return _CONTROLS.sub("", _BREAKS.sub("\n", _ESCAPES.sub("", encodable(text))))


def printable(text: str) -> str:
    """As `without_controls`, and with nothing that reorders the text around it."""
    return _REORDERING.sub("", without_controls(text))


def clip(text: str, limit: int) -> str:
    """At most `limit` characters: the head and the tail."""
    if len(text) <= limit:
        return text
    gap = f"\n[… {len(text) - limit:,} characters left out …]\n"
    keep = max(0, limit - len(gap)) // 2
    return text[:keep] + gap + text[len(text) - keep :] if keep else ""


def each_sentence_once(texts: Iterable[str]) -> str:
    sentences = (sentence for text in texts for sentence in re.split(r"(?<=\.) (?=[A-Z])", text))
    return " ".join(dict.fromkeys(sentences))


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(printable(text[: limit * 20]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def for_log(text: str) -> str:
    """Text in which the runner finds no workflow command. The marks are visible, as .NET skips invisible ones."""
    return re.sub(r"(?m)^([^\w\n:]*):(?=[^\w\n:]*:)", r"\1 ¦", printable(text)).replace("##[", "## [")


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{ending}"


def dollars(usd: float) -> str:
    return f"${usd:.2f}" if usd >= 0.1 or not usd else f"${usd:.3f}"


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
