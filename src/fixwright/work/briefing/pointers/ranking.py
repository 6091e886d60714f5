"""Weighs the evidence for each file, and picks the spots that are worth their characters."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .clues import Clues, clues_in
from .excerpts import Spot
from .languages import is_sidelined, is_source
from .places import files_named, modules_named, named_alike
from .search import Grep, LinesByClue, find_code, find_words

# What one clue of full weight is worth, when it fits one file alone.
LINE, PATH, MODULE, DEFINITION, PHRASE, USE, FILE_NAME, WORD = 12.0, 8.0, 4.0, 5.0, 2.5, 2.0, 3.0, 1.5
TOGETHER = 1.0  # what clues are worth again for standing within WINDOW lines of each other
WINDOW = 30
SIDELINED = 0.3  # the share that tests, examples and vendored code keep of evidence other than their path

FIRM = 3.0  # a line, path, definition or message worth this much is shown whatever else is
LEAST, LEAST_SHARE, MOST_GUESSES = 3.5, 0.5, 4  # any other file must score this, and this share of the best score
SHORTLIST = 40
WIDE_SEARCH = 3_000  # with more source files than this, plain words are sought in the shortlist alone


@dataclass
class FileEvidence:
    pointed: float = 0  # from mentions of the file's path or module
    inferred: float = 0
    spots: list[tuple[float, Spot]] = field(default_factory=list)
    marks: list[tuple[int, str, float]] = field(default_factory=list)  # line, clue, worth


def ranked_spots(text: str, paths: Sequence[str], grep: Grep) -> list[Spot]:
    sources = [path for path in paths if is_source(path)]
    everywhere = sorted({f"*.{path.rpartition('.')[2]}" for path in sources})
    clues = clues_in(text)
    files: dict[str, FileEvidence] = defaultdict(FileEvidence)
    _weigh_paths(files, text, clues, paths, sources)
    _weigh_code(files, clues, everywhere, len(sources), grep)
    if len(sources) <= WIDE_SEARCH:
        _weigh_lines(files, find_words(clues.words, everywhere, grep), clues.words, WORD, len(sources))
    else:
        shortlist = [f":(literal){path}" for path in _shortlist(files)]
        _weigh_lines(files, find_words(clues.words, shortlist, grep), clues.words, WORD, SHORTLIST)
    return _choose({path: files[path] for path in _shortlist(files)})


def _standing(path: str) -> float:
    return SIDELINED if is_sidelined(path) else 1


def _score(path: str, evidence: FileEvidence) -> float:
    return evidence.pointed + evidence.inferred * _standing(path)


def _shortlist(files: Mapping[str, FileEvidence]) -> list[str]:
    return sorted(files, key=lambda path: (-_score(path, files[path]), path))[:SHORTLIST]


def _weigh_paths(
    files: dict[str, FileEvidence], text: str, clues: Clues, paths: Sequence[str], sources: Sequence[str]
) -> None:
    named = files_named(text, paths)
    for file in named:
        worth = file.weight * (LINE if file.first else PATH)
        evidence = files[file.path]
        evidence.pointed = max(evidence.pointed, worth)
        if file.first:
            evidence.spots.append((worth, Spot(file.path, file.first, file.last)))
    for file in modules_named(clues.modules, named, sources):
        evidence = files[file.path]
        evidence.pointed = max(evidence.pointed, file.weight * MODULE * _standing(file.path))
    for path, fit in named_alike(clues.words, sources).items():
        files[path].inferred += fit * FILE_NAME


def _weigh_code(files: dict[str, FileEvidence], clues: Clues, pathspecs: Sequence[str], among: int, grep: Grep) -> None:
    found = find_code(clues.names, clues.phrases, pathspecs, grep)
    _weigh_lines(files, found.uses, clues.names, USE, among)
    _weigh_lines(files, found.phrases, clues.phrases, PHRASE, among)
    for name, homes in found.definitions.items():
        rivals = max(1, sum(map(_standing, homes)))
        worth = clues.names[name] * DEFINITION / rivals**0.75
        for path, lines in homes.items():
            files[path].inferred += worth
            files[path].marks += [(line, f"definition of {name}", worth) for line in lines]
            files[path].spots.append((worth * _standing(path), Spot(path, lines[0], lines[0], is_definition=True)))


def _weigh_lines(
    files: dict[str, FileEvidence], found: LinesByClue, weights: Mapping[str, float], unit: float, among: int
) -> None:
    """A clue is worth more the fewer files hold it, and a little more to a file that repeats it."""
    for clue, holders in found.items():
        rarity = math.log((among + 1) / len(holders)) / math.log(among + 1)
        worth = unit * weights[clue] * max(rarity, 0)
        for path, lines in holders.items():
            files[path].inferred += worth * 2 * len(lines) / (len(lines) + 2)
            files[path].marks += [(line, clue, worth) for line in lines]


def _densest(marks: Sequence[tuple[int, str, float]]) -> tuple[float, int, int]:
    """The worth, first line and last line of the window that holds the most, each clue counting once."""
    marks = sorted(marks)
    inside: Counter[str] = Counter()
    best, total, tail = (0.0, 0, 0), 0.0, 0
    for line, clue, worth in marks:
        inside[clue] += 1
        total += worth if inside[clue] == 1 else worth / 50
        while marks[tail][0] <= line - WINDOW:
            _, gone, lost = marks[tail]
            inside[gone] -= 1
            total -= lost / 50 if inside[gone] else lost
            tail += 1
        if total > best[0] + 1e-9:
            best = (total, marks[tail][0], line)
    return best


def _choose(files: Mapping[str, FileEvidence]) -> list[Spot]:
    windows = {path: _densest(evidence.marks) for path, evidence in files.items()}
    for path, evidence in files.items():
        evidence.inferred += TOGETHER * windows[path][0]
    order = _shortlist(files)
    best = max((files[path].inferred * _standing(path) for path in order), default=0)
    chosen: list[tuple[float, Spot]] = []
    for rank, path in enumerate(order):
        evidence, score = files[path], _score(path, files[path])
        likely = rank < MOST_GUESSES and score >= max(LEAST, LEAST_SHARE * best)
        window = Spot(path, *windows[path][1:]) if likely or evidence.pointed >= FIRM else None
        chosen += _spots_of(evidence, score, window)
    return [spot for _, spot in sorted(chosen, key=lambda entry: -entry[0])]


def _spots_of(evidence: FileEvidence, score: float, window: Spot | None) -> Iterator[tuple[float, Spot]]:
    """A file's best spot ranks by the file's score, and each further one by its own worth."""
    spots = sorted((entry for entry in evidence.spots if entry[0] >= FIRM), key=lambda entry: -entry[0])
    if window and all(spot.is_definition for _, spot in spots) and (window.first or not spots):
        spots.append((FIRM, window))
    for position, (worth, spot) in enumerate(spots):
        yield worth if position else max(worth, score), spot
