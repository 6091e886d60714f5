"""Just enough syntax to read tests: what is code, string or comment, and where a statement or block ends.

Files may be broken or half-edited, so nothing here fails, and every pattern takes time in proportion to its input.
"""

import re
import sys
from bisect import bisect_right
from functools import cache, cached_property
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from fixwright.values.change import FileChange

LANGUAGES = {
    f".{suffix}": language
    for language, suffixes in {
        "python": "py pyi",
        "js": "js jsx mjs cjs ts tsx mts cts vue svelte astro",
        "go": "go",
        "rust": "rs",
        "java": "java kt kts groovy gradle scala",
        "braces": "c h cc cpp cxx hpp cs swift php dart m mm zig",
        "script": "rb ex exs sh bash bats pl t r jl lua",
    }.items()
    for suffix in suffixes.split()
}

_DOUBLE = r'"(?:[^"\\\n]++|\\.)*+"?'
_SINGLE = r"'(?:[^'\\\n]++|\\.)*+'?"
_TRIPLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_SLASHES = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_JS_PATTERN = r"(?:(?<=[(,=:\[!&|?])|(?<=[(,=:\[!&|?>] ))/(?![>\s])(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?"
_TEMPLATE = r"""`(?:[^`\\$]++|\\.|\$\{(?:[^{}'"`]|'[^']{0,99}'|"[^"]{0,99}"|`[^`]{0,99}`){0,200}+\}|\$)*+`?"""
_COMMENTS_AND_STRINGS = {
    "python": (r"#[^\n]*+", _TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE),
    "js": (rf"(?<!\w:){_SLASHES}|<!--[^>\n]*+>?", _DOUBLE, rf"(?<!\w){_SINGLE}", _TEMPLATE, _JS_PATTERN),
    "go": (_SLASHES, _DOUBLE, _CHARACTER, r"`[^`]*+`?"),
    "rust": (_SLASHES, r'\bb?r(\#{0,9})".*?(?:"\2|\Z)', r'"(?:[^"\\]++|\\.)*+"?', _CHARACTER),
    "java": (_SLASHES, _TRIPLE, _DOUBLE, _SINGLE),
    "braces": (_SLASHES, _DOUBLE, _SINGLE),
    "script": (r"(?<!\S)#[^\n]*+", _DOUBLE, _SINGLE),
}
_WORD = re.compile(r"\w+")
# Brackets count only beside arithmetic and commas only between items, since formatters add and drop the others.
_TOKEN = re.compile(r'" *+"|\w+|\(\)|\)(?=\s*+[-+*/%])|(?<=[-*/%] )\(|,(?!\s*+(?:[)\]}]|$))|[^\w\s(),;\\]')
_GOES_ON = re.compile(r"(?<=\\)\n|\n\s{0,200}+\.(?!\.)|(?<=\.)(?<!\.\.)\n")
_LONGEST_LINE = 400


class Block(NamedTuple):
    """A Python statement with all that is indented under it."""

    end: int
    parent: int | None


class Source:
    """One version of a file. `text`, `plain` and `code` are equally long, so an offset holds in all three."""

    def __init__(self, path: str, content: bytes | None, language: str = "") -> None:
        self.path = path
        self.language = language or LANGUAGES.get(PurePosixPath(path).suffix.lower(), "")
        self.text = (content or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")

    @cached_property
    def _lexemes(self) -> list[tuple[int, int, bool]]:
        if not self.language:
            return []
        comment, *strings = _COMMENTS_AND_STRINGS[self.language]
        found = re.finditer("|".join([f"({comment})", *strings]), self.text, re.DOTALL)
        return [(*match.span(), match[1] is not None) for match in found]

    @cached_property
    def comments(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end, is_comment in self._lexemes if is_comment]

    @cached_property
    def plain(self) -> str:
        """The text with its comments blanked."""
        return self._blanked(strings=False)

    @cached_property
    def code(self) -> str:
        """The text with its comments, and the insides of its strings, blanked."""
        return self._blanked(strings=True)

    def _blanked(self, strings: bool) -> str:
        parts, done = [], 0
        for start, end, is_comment in self._lexemes:
            if is_comment or strings:
                size = end - start
                parts += [self.text[done:start], " " * size if is_comment else '"'.ljust(size - 1) + '"' * (size > 1)]
                done = end
        return "".join(parts) + self.text[done:]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def line_number(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def line_span(self, offset: int) -> tuple[int, int]:
        """The line at `offset`; of a very long line, only the part around it."""
        number = self.line_number(offset)
        start, end = self._line_starts[number - 1], self._line_starts[number] - 1
        return max(start, offset - _LONGEST_LINE), min(end, offset + _LONGEST_LINE)

    def line(self, offset: int) -> str:
        return self.text[slice(*self.line_span(offset))].strip()

    @cached_property
    def lines(self) -> list[str]:
        """The lines that hold code, without comments or spacing."""
        return [squeezed for line in self.plain.split("\n") if (squeezed := " ".join(line.split()))]

    @cached_property
    def closing(self) -> dict[int, int]:
        """For each opening bracket, the offset just past its partner."""
        pairs, opened = {}, []
        for match in re.finditer(r"[()\[\]{}]", self.code):
            if match[0] in "([{":
                opened.append(match.start())
            elif opened:
                pairs[opened.pop()] = match.end()
        return pairs | dict.fromkeys(opened, len(self.code))

    def find(self, characters: str, offset: int, limit: int = sys.maxsize) -> int:
        """The first of `characters` at this depth of brackets, or else where the enclosing bracket closes."""
        while match := _or_bracket(characters).search(self.code, offset, limit):
            if match[0] in characters or match.start() not in self.closing:
                return match.start()
            offset = self.closing[match.start()]
        return min(limit, len(self.code))

    def statement_end(self, offset: int, limit: int = sys.maxsize) -> int:
        while _GOES_ON.match(self.code, end := self.find(";\n", offset, limit)):
            offset = end + 1
        return end

    def block_end(self, offset: int) -> int:
        """The end of the function, class or compound statement whose header starts at `offset`."""
        if self.language == "python":
            return self.blocks[offset].end if offset in self.blocks else self.line_span(offset)[1]
        brace = self.find("{;", offset)
        return self.closing.get(brace, min(brace + 1, len(self.code)))

    @cached_property
    def blocks(self) -> dict[int, Block]:
        """Python's statements, by the offset of their first character."""
        blocks: dict[int, Block] = {}
        opened: list[tuple[int, int]] = []
        first_character, end = re.compile(r"^[ \t]*+(?=\S)|\Z", re.MULTILINE), 0
        while match := first_character.search(self.code, end):
            while opened and opened[-1][0] >= len(match[0]):
                start = opened.pop()[1]
                blocks[start] = Block(end, opened[-1][1] if opened else None)
            if match.end() == len(self.code):
                break
            opened.append((len(match[0]), match.end()))
            end = max(self.statement_end(match.end()), match.end() + 1)
        return blocks

    @cached_property
    def before(self) -> dict[int, int]:
        """For each Python statement, the one written before it."""
        return {later: earlier for earlier, later in pairwise(sorted(self.blocks))}

    def items(self, bracket: int) -> list[tuple[int, int]]:
        """The comma-separated items inside the bracket at this offset."""
        spans, start = [], bracket + 1
        while start < self.closing[bracket]:
            end = self.find(",", start)
            if item := self.code[start:end].lstrip():
                spans.append((end - len(item), end))
            start = end + 1
        return spans

    def tokens(self, start: int, end: int) -> str:
        """A stretch of code in a form that a formatter does not alter."""
        found = _TOKEN.finditer(self.code, start, end)
        return " ".join(self._string(*match.span()) if match[0][0] == '"' else match[0] for match in found)

    def _string(self, start: int, end: int) -> str:
        content = self.text[start:end].strip("\"'`").replace("\\'", "'").replace('\\"', '"')
        return '"' + content.replace(" ", "\N{OPEN BOX}") + '"'


@cache
def _or_bracket(characters: str) -> re.Pattern[str]:
    return re.compile(rf"[{characters}()\[\]{{}}]")


def versions(change: FileChange, language: str = "") -> tuple[Source, Source]:
    return Source(change.path, change.before, language), Source(change.path, change.after, language)


def words(text: str) -> set[str]:
    return set(_WORD.findall(text))
