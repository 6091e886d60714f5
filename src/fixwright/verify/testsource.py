"""One version of a file as the guards read it: its code apart from comments and strings, and what its query finds.

Files may be broken or half-edited, so nothing here fails. Brackets are paired in the text and not in the tree, so that
they also hold inside a macro, in code that the grammar cannot parse, and in a language that has no grammar.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property

from fixwright.ecosystems.languages import LANGUAGES, language_of, parse
from fixwright.syntax import Parsed, Span
from fixwright.values.change import FileChange

Captures = dict[str, Span]

STRING = r'" *+"'  # as `Source.code` shows one
_UNPARSED_STRING = r'''"""(?s:.*?)(?:"""|\Z)|"(?:[^"\\\n]++|\\(?s:.))*+"?|(?<!\w)'(?:[^'\\\n]++|\\(?s:.))*+'?'''
# Brackets count only beside arithmetic and commas only between items, since formatters add and drop the others.
_TOKEN = re.compile(
    rf"{STRING}|\w+|[=!<>]=+|\|\||\(\)|\)(?=\s*+[-+*/%])|(?<=[-*/%] )\(|,(?!\s*+(?:[)\]}}]|$))|[^\w\s(),;\\]"
)
_GOES_ON = re.compile(r"(?<=\\)\n|\n\s{0,200}+\.(?!\.)|(?<=\.)(?<!\.\.)\n")
_ITEM_END = re.compile(r"[,()\[\]{}]")
_STATEMENT_END = re.compile(r"[;\n()\[\]{}]")
_LONGEST_LINE = 400


class Source:
    """`text`, `plain` and `code` are equally long, so an offset holds in all three."""

    def __init__(self, path: str, content: bytes | None, read_as: str = "") -> None:
        """`read_as` names the language, for a file whose path does not."""
        self.path = path
        self.language = next((each for each in LANGUAGES if each.name == read_as), None) or language_of(path)
        self.text = (content or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")

    @cached_property
    def parsed(self) -> Parsed | None:
        """Each character is given as one byte, so that the tree's offsets are those of `text`."""
        return parse(self.path, re.sub(r"[^\0-\x7f]", "_", self.text).encode())

    @cached_property
    def _comments_and_strings(self) -> tuple[list[Span], list[Span]]:
        if not self.language:
            return [], []
        if self.parsed:
            return self.parsed.comments, self.parsed.strings
        found = list(re.finditer(f"({self.language.comment})|{_UNPARSED_STRING}", self.text))
        return [match.span() for match in found if match[1]], [match.span() for match in found if not match[1]]

    @property
    def comments(self) -> list[Span]:
        return self._comments_and_strings[0]

    @cached_property
    def plain(self) -> str:
        """The text with its comments blanked."""
        parts, done = [], 0
        for start, end in self.comments:
            parts += [self.text[done:start], "".ljust(end - start)]
            done = end
        return "".join(parts) + self.text[done:]

    @cached_property
    def code(self) -> str:
        """The text with its comments, and the insides of its strings, blanked."""
        parts, done = [], 0
        for start, end in self._comments_and_strings[1]:
            parts += [self.plain[done:start], '"'.ljust(end - start - 1) + '"' if end - start > 1 else "_"]
            done = end
        return "".join(parts) + self.plain[done:]

    @cached_property
    def _matches(self) -> dict[str, list[Captures]]:
        if not self.language:
            return {}
        found: list[Captures] = []
        unparsed = [(0, len(self.text))]
        if self.parsed:
            for match in self.parsed.matches(self.language.query):
                found.append({name: node.byte_range for name, node in match.items()})
            unparsed = [captures["unparsed"] for captures in found if "unparsed" in captures]
        for pattern in map(re.compile, self.language.patterns):
            found += [self._groups(each) for span in unparsed for each in pattern.finditer(self.code, *span)]
        by_name = defaultdict(list)
        for captures in found:
            for name in captures:
                by_name[name].append(captures)
        for name, matches in by_name.items():
            matches.sort(key=lambda captures: captures[name][0])
        return by_name

    def _groups(self, match: re.Match[str]) -> Captures:
        spans = {name: match.span(name) for name, text in match.groupdict().items() if text}
        return {name: (start, self.closing.get(end - 1, end)) for name, (start, end) in spans.items()}

    def matches(self, name: str) -> list[Captures]:
        """The matches of the language's query that have this capture, in order."""
        return self._matches.get(name, [])

    def spans(self, name: str, start: int = 0, end: int | None = None) -> list[Span]:
        """The captures of this name that begin between two offsets."""
        matches = self.matches(name)
        if not matches:
            return []
        edges = (start, len(self.text) if end is None else end)
        first, last = (bisect_left(matches, edge, key=lambda captures: captures[name][0]) for edge in edges)
        return [captures[name] for captures in matches[first:last]]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def line_number(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def line_span(self, offset: int) -> Span:
        """The line at `offset`; of a very long line, only the part around it."""
        number = self.line_number(offset)
        start, end = self._line_starts[number - 1], self._line_starts[number] - 1
        return max(start, offset - _LONGEST_LINE), min(end, offset + _LONGEST_LINE)

    def line(self, offset: int) -> str:
        return self.text[slice(*self.line_span(offset))].strip()

    def plain_line(self, offset: int) -> str:
        """The line at `offset`, as `lines` has it."""
        return squeezed(self.plain[slice(*self.line_span(offset))])

    @cached_property
    def lines(self) -> list[str]:
        """The lines that hold code, without comments or spacing."""
        return list(filter(None, map(squeezed, self.plain.split("\n"))))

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

    def _next(self, separator: re.Pattern[str], offset: int, limit: int) -> int:
        """The next separator at this depth of brackets, or else where the enclosing bracket closes."""
        while match := separator.search(self.code, offset, limit):
            if match.start() not in self.closing:
                return match.start()
            offset = self.closing[match.start()]
        return limit

    def statement_end(self, offset: int, limit: int) -> int:
        end = self._next(_STATEMENT_END, offset, limit)
        while end < limit and _GOES_ON.match(self.code, end):
            end = self._next(_STATEMENT_END, end + 1, limit)
        return end

    def items(self, bracket: int) -> list[Span]:
        """The comma-separated items inside the bracket at this offset."""
        spans, start = [], bracket + 1
        while start < self.closing.get(bracket, 0):
            end = self._next(_ITEM_END, start, len(self.code))
            item = self.code[start:end].lstrip()
            if item:
                spans.append((end - len(item), end))
            start = end + 1
        return spans

    def tokens(self, start: int, end: int) -> str:
        """A stretch of code in a form that a formatter does not alter."""
        found = _TOKEN.finditer(self.code, start, end)
        return " ".join([self._string(*match.span()) if match[0][0] == '"' else match[0] for match in found])

    def _string(self, start: int, end: int) -> str:
        written = self.text[start:end]
        if written[-1] not in "\"'`#/":  # text in markup, which a formatter wraps
            written = squeezed(written)
        content = re.sub(r"""\\(?=["'])|^["'`]+|["'`]+$|(?<=^\w)["']+""", "", written)
        return '"' + content.replace(" ", "\N{OPEN BOX}") + '"'


class SpanSet:
    """The parts of a file that some spans cover."""

    def __init__(self, spans: list[Span]) -> None:
        self._starts = sorted(start for start, _ in spans)
        self._ends = sorted(end for _, end in spans)

    def depth(self, offset: int) -> int:
        """How many of the spans hold this offset."""
        return bisect_right(self._starts, offset) - bisect_right(self._ends, offset)

    def __contains__(self, offset: int) -> bool:
        return self.depth(offset) > 0


def versions(change: FileChange) -> tuple[Source, Source]:
    return Source(change.path, change.before), Source(change.path, change.after)


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def squeezed(text: str) -> str:
    return " ".join(text.split())
