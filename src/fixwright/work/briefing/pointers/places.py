"""The files that a text names: by path, by module, or by the words in their names."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from fixwright.ecosystems import known

from .clues import prominence, words_of
from .languages import FOLDER_MODULES, LIBRARY

MOST_ALIKE = 4  # a mention that fits more files than this points at none
MOST_MENTIONS = 2_000
OPENING = 200  # characters; further on, a README or a lock file is mentioned in passing
FOLDER_SHARE = 0.5  # what a word counts for in a folder's name, against a file's

_FILE_NAME = re.compile(r"(?<![\w.-])(?:[\w-]*+(?:\.[\w-]++)++|[A-Z][a-z]++(?<=file)\b|(?<=/)[\w-]++(?![\w./-]))")
_LINE = re.compile(
    r"(?:\?plain=1)?"
    r"(?::|:\[|:line |\(|#L|#lines-|[\"'`]?,? \(?(?:on |at )?lines? )"  # gcc, Maven, .NET, tsc, permalinks, prose
    r"(\d{1,7})(?:(?:C\d+)?-L?(\d{1,7}))?"
)
_LINE_BEFORE = re.compile(r"\b[Ll]ines? (\d{1,7})(?:-(\d{1,7}))? (?:of|in) \S*$")
_PATH_START = re.compile(r"(?<![\w.-])")
_ROUTINE = re.compile(r"(?i:readme|contributing|changelog|code_of_conduct|security)\.|package\.json|.*[.-]lock\b")
_TEST_AFFIX = re.compile(r"^test[_-]|[_.-](?:test|spec)$|Tests?$")


@dataclass(frozen=True)
class NamedFile:
    path: str
    weight: float
    first: int = 0  # 0 when no line is given
    last: int = 0


class EndingIndex:
    """Finds paths by how their keys end, in whole components."""

    def __init__(self, keyed: Iterable[tuple[str, str]]) -> None:
        self._entries = sorted((key[::-1] + "/", path) for key, path in keyed)

    def find(self, ending: str) -> list[str]:
        """The paths with this ending, or none when there are too many to tell apart."""
        start = ending[::-1] + "/"
        first = bisect_left(self._entries, (start,))
        entries = [entry for entry in self._entries[first : first + MOST_ALIKE + 1] if entry[0].startswith(start)]
        whole = [path for key, path in entries if key == start]
        return whole or [path for _, path in entries if len(entries) <= MOST_ALIKE]


def files_named(text: str, paths: Sequence[str]) -> list[NamedFile]:
    """Each mentioned path, matched by its longest suffix, since it may come from another machine."""
    for rewrite in known().frames_to_paths:
        text = rewrite(text)
    text = re.sub(r"\\+", "/", unquote(text))
    mentions = list(_FILE_NAME.finditer(text))[:MOST_MENTIONS]
    tails = {mention[0][-4:] for mention in mentions}
    index = EndingIndex((path, path) for path in paths if path[-4:] in tails or path[-3:] in tails)
    first_mentions: dict[tuple[str, int, int], NamedFile] = {}
    for mention in mentions:
        for file in _meant_by(mention, index):
            first_mentions.setdefault((file.path, file.first, file.last), file)
    return list(first_mentions.values())


def _meant_by(mention: re.Match[str], index: EndingIndex) -> list[NamedFile]:
    text = mention.string
    written = text[max(0, mention.end() - 250) : mention.end()].rpartition("\n")[2]
    matches, certainty = _resolve(written, len(mention[0]), index)
    if not matches:
        return []
    line = _LINE.match(text, mention.end()) or _LINE_BEFORE.search(written)
    if not line and mention.start() > OPENING and _ROUTINE.match(mention[0]):
        return []
    first, last = (int(line[1]), int(line[2] or line[1])) if line else (0, 0)
    deeper_frames = text.count('  File "', mention.end(), mention.end() + 3_000)  # here the innermost comes last
    weight = certainty * prominence(mention.start()) / len(matches) / (1 + deeper_frames / 20)
    return [NamedFile(path, weight, first, max(first, last)) for path in matches]


def _resolve(written: str, shortest: int, index: EndingIndex) -> tuple[list[str], float]:
    """The paths that share the longest ending with `written`, and how sure the match is."""
    for start in _PATH_START.finditer(written, 0, len(written) - shortest):
        rest, ending = written[: start.start()], written[start.start() :]
        matches = index.find(ending)
        if not matches:
            continue
        if "/" in ending or not rest.endswith("/") or rest.endswith(("./", "-packages/")):
            return matches, 1
        if LIBRARY.search(rest.rpartition(" ")[2]):  # a dependency's file that shares a name with one of ours
            break
        if ending in matches:
            return matches, 1
        if "." in ending:
            return matches, 0.4
    return [], 0


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _module(path: str) -> str:
    """The path without its extension, or the folder that a package's own file stands for."""
    module = path.rpartition(".")[0]
    folder, _, name = module.rpartition("/")
    return folder.removesuffix("/src") if folder and name in FOLDER_MODULES else module


def modules_named(
    modules: Mapping[str, float], named: Sequence[NamedFile], sources: Sequence[str]
) -> Iterator[NamedFile]:
    """The files behind dotted names and class names, and those that the mentioned tests are named after."""
    wanted = dict(modules)
    for file in named:
        subject, is_test = _TEST_AFFIX.subn("", file.path.rpartition("/")[2].rpartition(".")[0])
        if is_test:
            wanted.setdefault(subject, file.weight)
    parts = {part for module in wanted for part in _plain(module).split("/")}
    keyed = ((_plain(_module(path)), path) for path in sources)
    index = EndingIndex(entry for entry in keyed if entry[0].rpartition("/")[2] in parts)
    for module, weight in wanted.items():
        matches, certainty = _longest_match(_plain(module).split("/")[:12], index)
        for path in matches:
            yield NamedFile(path, weight * certainty / len(matches))


def _longest_match(names: Sequence[str], index: EndingIndex) -> tuple[list[str], float]:
    """The files behind the last and longest run of a dotted name's parts, and how sure the match is."""
    for last in range(len(names), 0, -1):
        for first in range(last):
            matches = index.find("/".join(names[first:last]))
            if matches:
                return matches, 1 if last - first > 1 else 0.5
    return [], 0


def named_alike(words: Mapping[str, float], sources: Sequence[str]) -> dict[str, float]:
    """For each file whose name holds some of these words, how well its name and folders fit them."""
    folders: dict[str, set[str]] = {}
    fits = {}
    for path in _holding(words, sources):
        folder, _, name = path.rpartition(".")[0].rpartition("/")
        own = set(words_of(name))
        if folder not in folders:
            folders[folder] = words.keys() & words_of(folder)
        shared = own & words.keys()
        fit = sum(words[word] for word in shared) * len(shared) / len(own) if shared else 0
        fits[path] = fit + sum(words[word] for word in folders[folder] - shared) * FOLDER_SHARE
    return fits


def _holding(words: Iterable[str], sources: Sequence[str], most: int = 500) -> list[str]:
    """The paths that hold a word which at most `most` of them hold."""
    lowered = "\0".join(sources).lower()
    telling = "|".join(word for word in words if 0 < lowered.count(word) <= most)
    if not telling:
        return []
    holds = re.compile(telling).search
    return [path for path, lower in zip(sources, lowered.split("\0"), strict=True) if holds(lower)]
