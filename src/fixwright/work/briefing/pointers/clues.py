"""The names, messages and words of a text that are worth looking for, each with a weight."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .languages import LIBRARY

MOST_NAMES, MOST_PHRASES, MOST_WORDS, MOST_MODULES = 40, 24, 24, 100

_COMMON = frozenset(
    re.findall(
        r"\S+",
        """the and for are but not you all any can had has have was were been being one two our out its it's this that
        these those with without from into onto over under when where which while who why how what then than them they
        their there here also only just some such each every other another both either more most less very too now
        still already always never ever again instead rather because since before after until during about between
        will would should could shall may might must does did done doing don doesn didn isn wasn won cannot let lets
        get gets got make makes made use uses used using see seen seems like want need needs try please thanks way
        fix fixes fixed fixing bug bugs issue issues problem closes resolves refs add adds added ensure avoid prevent
        correct correctly incorrect incorrectly wrong properly proper work works working expected actual previously
        change changes changed commit patch test tests testing case cases cause causes caused code new same via per
        even however otherwise currently happen happens regression behavior behaviour reproduce steps example
        claude traceback recent last file line self true false none null nil def return import src com org www""",
    )
)
_NOISE = re.compile(
    r"\bhttps?://\S++"
    r"|^#{2,4} [A-Za-z][a-z ?]{0,40}\r?$|^[-*] \[[ xX]\] I\b.*"  # an issue template's headings and pledges
    rf"|^  File .{{0,300}}?{LIBRARY.pattern}.*(?:\n    .*)?"  # the frames of a dependency
    rf"|^[ \t]++at .{{0,300}}?{LIBRARY.pattern}.*",
    re.M,
)
_CHAIN = re.compile(r"(?<![\w$])[A-Za-z_]\w*+(?:(?:\.|::|#|->|\\)[A-Za-z_]\w*+)*+", re.ASCII)
_CODE_SPAN = re.compile(r"(?<!`)``?([^`\n]{1,200}+)``?(?!`)")
_SHAPED = re.compile(r"_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_WORD = re.compile(r"[A-Z]?[a-z]++[0-9]*+|[A-Z]+(?![a-z])[0-9]*+")
_ENDING = re.compile(r"(?<=\w{4})(?:ations?|ions?|ing|ie[sd]|e[sd]|(?<!s)s|e|ly|y)$|(?<=^\w{3})(?<!s)s$")
_MESSAGE = re.compile(
    r"""(?<!\w)(?:"([^"\n]{10,300}+)"|'([^'\n]{10,300}+)'|`([^`\n]{10,300}+)`|“([^”\n]{10,300}+)”)"""
    r"|(?i:error|exception|panic|fatal|warning|failed)(?:\[\w+\])?: (?=([^\n]{10,300}))"
)
_WORDING = re.compile(r"(?<![\w'\"/.])[^\W\d_]++(?:[,:]? [^\W\d_]++(?![\w/]))++")


@dataclass(frozen=True)
class Clues:
    names: dict[str, float]  # identifiers, as written
    phrases: dict[str, float]  # a few words in a row from a quotation or an error message
    words: dict[str, float]  # lower-case stems of the prose and of the parts of names
    modules: dict[str, float]  # dotted names, with slashes for the dots


def prominence(offset: int) -> float:
    """How much a clue counts at this distance into the text, whose most important part comes first."""
    return 0.4 + 0.6 / (1 + offset / 2_000)


def stem(word: str) -> str:
    return _ENDING.sub("", word.lower())


def words_of(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(text)]


def clues_in(text: str) -> Clues:
    text = _NOISE.sub(" ", text)
    chains = list(_chains(text))
    return Clues(
        names=_best(_names(chains), MOST_NAMES),
        phrases=_best(_phrases(text), MOST_PHRASES),
        words=_best(_words(text), MOST_WORDS),
        modules=_best((("/".join(parts), weight) for parts, weight, _ in chains), MOST_MODULES),
    )


def _best(clues: Iterable[tuple[str, float]], most: int) -> dict[str, float]:
    """The heaviest clues. A repeated one gains a little."""
    weights: dict[str, float] = {}
    repeated = set()
    for clue, weight in clues:
        if clue in weights:
            repeated.add(clue)
        weights[clue] = max(weight, weights.get(clue, 0))
    for clue in repeated:
        weights[clue] *= 1.2
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:most])


def _chains(text: str) -> Iterator[tuple[list[str], float, bool]]:
    """Each `a.b.c` or lone name that looks like code: its parts, its weight, and whether it is marked as code."""
    quoted = {chain for span in _CODE_SPAN.findall(text) for chain in _CHAIN.findall(span)}
    for found in _CHAIN.finditer(text):
        chain, start, end = found[0], found.start(), found.end()
        if len(chain) > 200 or "/" in (text[start - 1 : start], text[end : end + 1]):
            continue
        parts = re.findall(r"\w+", chain)
        marked = chain in quoted or text[end : end + 1] == "("
        capital = chain[0].isupper() and text[start - 1 : start] == " " and text[start - 2 : start - 1].isalpha()
        if marked or len(parts) > 1 or _SHAPED.search(chain):
            yield parts, prominence(start), marked
        elif capital:
            yield parts, prominence(start) / 2, False


def _names(chains: Iterable[tuple[list[str], float, bool]]) -> Iterator[tuple[str, float]]:
    for parts, weight, marked in chains:
        for name in parts:
            if not 3 <= len(name) <= 80 or name.lower() in _COMMON:
                continue
            if _SHAPED.search(name):
                yield name, weight
            else:
                yield name, weight * (0.8 if marked else 0.6)


def _phrases(text: str) -> Iterator[tuple[str, float]]:
    """A message holds values that the source does not, so it is sought three words at a time."""
    for found in _MESSAGE.finditer(text):
        for wording in _WORDING.findall(found[found.lastindex or 0]):
            words = wording.split(" ")
            for first in range(max(1, len(words) - 2)):
                phrase = " ".join(words[first : first + 3]).rstrip(",:")
                if len(phrase) >= 10:
                    yield phrase, prominence(found.start())


def _words(text: str) -> Iterator[tuple[str, float]]:
    for found in _WORD.finditer(text):
        if 3 <= len(found[0]) <= 30 and found[0].lower() not in _COMMON:
            yield stem(found[0]), 0.3 + 0.7 / (1 + (found.start() / 150) ** 2)
