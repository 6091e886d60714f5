"""Finds the clues in the source with `git grep`. Each pass is one Perl-style alternation, which git runs fastest."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .languages import DECLARES, defined_by

Grep = Callable[[Sequence[str]], bytes]
LinesByClue = dict[str, dict[str, list[int]]]  # clue -> path -> line numbers

FLOOD_BYTES, FLOOD_LINES = 2_000_000, 500
LONGEST_LINE = 400  # anything longer is minified or data

_HIT = re.compile(r"([^\0]++)\0(\d++)\0([^\n]*+)\n")


def _no_lines() -> LinesByClue:
    return defaultdict(lambda: defaultdict(list))


@dataclass
class CodeHits:
    definitions: LinesByClue = field(default_factory=_no_lines)
    uses: LinesByClue = field(default_factory=_no_lines)
    phrases: LinesByClue = field(default_factory=_no_lines)


def find_code(names: Collection[str], phrases: Collection[str], pathspecs: Sequence[str], grep: Grep) -> CodeHits:
    """Where the names are defined and used, and where the phrases stand. Of a very common name, only declarations."""
    output = _grep(grep, [], _pattern(names, phrases), pathspecs)
    common = _flooding(output, {clue: clue for clue in (*names, *phrases)})
    if common:
        phrases = [phrase for phrase in phrases if phrase not in common]
        rare = [name for name in names if name not in common]
        declared = [name for name in names if name in common]
        output = _grep(grep, [], _pattern(rare, phrases, declared), pathspecs)
    return _sorted_hits(output, names, phrases)


def _sorted_hits(output: bytes, names: Collection[str], phrases: Collection[str]) -> CodeHits:
    found = CodeHits()
    names_in = re.compile(_pattern(names, []) or r"(?!)", re.ASCII).findall
    for path, number, line in _hits(output):
        if len(line) > LONGEST_LINE:
            continue
        here = set(names_in(line))
        defined = defined_by(line) if here else None
        for name in here:
            found.uses[name][path].append(number)
            if name == defined:
                found.definitions[name][path].append(number)
        for phrase in phrases:
            if phrase in line:
                found.phrases[phrase][path].append(number)
    return found


def find_words(words: Collection[str], pathspecs: Sequence[str], grep: Grep) -> LinesByClue:
    """Where each stem starts a word, or a part of a name."""
    output = _grep(grep, ["-o"], _word_pattern(words), pathspecs)
    common = _flooding(output.lower(), {word: f"\0{word}\n" for word in words})
    if common:
        output = _grep(grep, ["-o"], _word_pattern([word for word in words if word not in common]), pathspecs)
    lines = _no_lines()
    for path, number, word in _hits(output):
        if word.lower() in words:
            lines[word.lower()][path].append(number)
    return lines


def _flooding(output: bytes, spellings: Mapping[str, str]) -> set[str]:
    """The clues that made this output too long to read to its end, where they may have crowded out the telling ones."""
    if len(output) <= FLOOD_BYTES:
        return set()
    return {
        clue for clue, spelling in spellings.items() if output.count(spelling.encode(), 0, FLOOD_BYTES) > FLOOD_LINES
    }


def _word_pattern(words: Collection[str]) -> str:
    stems = sorted(words, key=len, reverse=True)
    return "|".join(rf"{w}(?<![A-Za-z]{w})|{w.capitalize()}|{w.upper()}(?<![A-Z]{w.upper()})" for w in stems)


def _pattern(names: Collection[str], phrases: Collection[str], declared: Collection[str] = ()) -> str:
    """Names are word characters and phrases are words with commas and colons, so neither needs escaping."""
    parts = [rf"\b(?:{'|'.join(names)})\b"] if names else []
    parts += [rf"\b{DECLARES}(?:{'|'.join(declared)})\b"] if declared else []
    return "|".join([*parts, *phrases])


def _grep(grep: Grep, options: Sequence[str], pattern: str, pathspecs: Sequence[str]) -> bytes:
    if not pattern or not pathspecs:
        return b""
    unless_minified = rf"(?:{pattern})(?:.{{{LONGEST_LINE}}}.*+(*SKIP)(*FAIL))?"  # one such line could fill the output
    return grep(["-z", "-n", "-P", *options, "-e", unless_minified, "--", *pathspecs])


def _hits(output: bytes) -> Iterator[tuple[str, int, str]]:
    text, at = output[:FLOOD_BYTES].decode(errors="surrogateescape"), 0
    while hit := _HIT.match(text, at):
        yield hit[1], int(hit[2]), hit[3]
        at = hit.end()
