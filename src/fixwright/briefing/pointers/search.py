"""Finds the clues in the source with `git grep`. Each pass is one Perl-style alternation, which git runs fastest."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from .languages import DECLARES, defined_by

Grep = Callable[[Sequence[str]], bytes]
Lines = dict[str, dict[str, list[int]]]  # clue -> path -> line numbers

FLOOD_BYTES, FLOOD_LINES = 2_000_000, 1_000
LONGEST_LINE = 400  # anything longer is minified or data

_HIT = re.compile(r"([^\0]++)\0(\d++)\0([^\n]*+)\n")


def _no_lines() -> Lines:
    return defaultdict(lambda: defaultdict(list))


@dataclass
class Found:
    definitions: Lines = field(default_factory=_no_lines)
    uses: Lines = field(default_factory=_no_lines)
    phrases: Lines = field(default_factory=_no_lines)


def find_code(names: Collection[str], phrases: Collection[str], pathspecs: Sequence[str], grep: Grep) -> Found:
    """Where the names are defined and used, and where the phrases stand."""
    output = _grep(grep, [], _pattern(names, phrases), pathspecs)
    if len(output) > FLOOD_BYTES:  # it may have been cut off, so ask for less: of a common name, only its declaration
        sample = output[:FLOOD_BYTES]
        common = {clue for clue in (*names, *phrases) if sample.count(clue.encode()) > FLOOD_LINES}
        if common:
            phrases = [phrase for phrase in phrases if phrase not in common]
            pattern = _pattern([n for n in names if n not in common], phrases, [n for n in names if n in common])
            output = _grep(grep, [], pattern, pathspecs)
    found = Found()
    names_in = re.compile(_pattern(names, []) or r"(?!)", re.ASCII).findall
    for path, number, line in _hits(output):
        if len(line) > LONGEST_LINE:
            continue
        if here := set(names_in(line)):
            defined = defined_by(line)
            for name in here:
                found.uses[name][path].append(number)
                if name == defined:
                    found.definitions[name][path].append(number)
        for phrase in phrases:
            if phrase in line:
                found.phrases[phrase][path].append(number)
    return found


def find_words(words: Collection[str], pathspecs: Sequence[str], grep: Grep) -> Lines:
    """Where each stem starts a word, or a part of a name."""
    stems = sorted(words, key=len, reverse=True)
    forms = [rf"{w}(?<![A-Za-z]{w})|{w.capitalize()}|{w.upper()}(?<![A-Z]{w.upper()})" for w in stems]
    lines = _no_lines()
    for path, number, word in _hits(_grep(grep, ["-o"], "|".join(forms), pathspecs)):
        if word.lower() in words:
            lines[word.lower()][path].append(number)
    return lines


def _pattern(names: Collection[str], phrases: Collection[str], declared: Collection[str] = ()) -> str:
    """Names are word characters and phrases are words with commas and colons, so neither needs escaping."""
    parts = [rf"\b(?:{'|'.join(names)})\b"] if names else []
    parts += [rf"\b{DECLARES}(?:{'|'.join(declared)})\b"] if declared else []
    return "|".join([*parts, *phrases])


def _grep(grep: Grep, options: Sequence[str], pattern: str, pathspecs: Sequence[str]) -> bytes:
    return grep(["-z", "-n", "-P", *options, "-e", pattern, "--", *pathspecs]) if pattern and pathspecs else b""


def _hits(output: bytes) -> Iterator[tuple[str, int, str]]:
    text, at = output[:FLOOD_BYTES].decode(errors="surrogateescape"), 0
    while hit := _HIT.match(text, at):
        yield hit[1], int(hit[2]), hit[3]
        at = hit.end()
