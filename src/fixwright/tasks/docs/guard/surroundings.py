"""Judging a change by the rest of the repository: what is generated there, and what the program itself reads."""

import ast
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from fixwright.tasks.base import StartingFiles
from fixwright.tasks.docs.guard import docstrings
from fixwright.tasks.docs.guard.edits import SAY_SO, decoded
from fixwright.tasks.docs.guard.generated import Region, made_from, marked_regions
from fixwright.tasks.docs.guard.names import is_prose, left_alone
from fixwright.tasks.docs.guard.pieces import UnreadableError
from fixwright.tasks.docs.guard.python import parse
from fixwright.tasks.docs.guard.uses import PROSE_ENDING, ProseUses, is_the_program
from fixwright.values.change import FileChange

_ATTRIBUTE = re.compile(r"([-!]?)linguist-(generated|vendored)(=false)?(?:=true)?")


class Surroundings:
    """What one commit says about its files. Each kind of evidence is gathered once, when it is first needed."""

    def __init__(self, files: StartingFiles) -> None:
        self._files = files

    def objection(self, change: FileChange) -> str | None:
        """For a change that `beyond_docs` accepts: why it may still not be made, in one sentence for the model."""
        why = self.off_limits(change.path) or self._changed_region(change) or self._changed_docstring(change)
        return why and f"{change.path} {why}: {SAY_SO}."

    def off_limits(self, path: str) -> str | None:
        """Why no part of the file is edited, as words that follow its name."""
        if kind := self._marked_as(path):
            return f"is marked `linguist-{kind}` in .gitattributes"
        if template := self._template(path):
            return f"is built from {template}"
        if not is_prose(path):
            return None
        writer = self._uses.writer(path)
        if writer and not any(marked_regions(self._text(path))):
            return f"is written by {writer}"
        reader = self._uses.reader(path)
        return reader and f"is loaded by {reader}, so it is part of the program"

    def _regions(self, path: str, text: str) -> Iterator[Region]:
        """The parts of a file that a program fills in: their marks say so, or a script looks for those marks."""
        for region in marked_regions(text):
            if region.is_generated or (is_prose(path) and self._is_sought(region.mark)):
                yield region

    def closed_lines(self, path: str) -> set[int]:
        """Where no finding can be mended: generated parts, and definitions whose docstrings the program uses."""
        text = self._text(path)
        lines = {line for region in self._regions(path, text) for line in range(region.first, region.last + 1)}
        if path.endswith(".py"):
            with suppress(UnreadableError):
                used = docstrings.shown(path, parse(text), self._docstring_reads)
                lines |= {node.lineno for node in used if not isinstance(node, ast.Module)}
        return lines

    def _changed_region(self, change: FileChange) -> str | None:
        before, after = decoded(change.before), decoded(change.after)
        for region in self._regions(change.path, before):
            if region.text not in after:
                return f"has a part that a script fills in, at lines {region.first} to {region.last}"
        return None

    def _changed_docstring(self, change: FileChange) -> str | None:
        if not change.path.endswith(".py"):
            return None
        return docstrings.changed_shown_docstring(change, self._docstring_reads)

    def _marked_as(self, path: str) -> str | None:
        marks = {}
        for folder, matches, kind, is_set in self._attributes:
            if path.startswith(folder) and matches(path.removeprefix(folder)):
                marks[kind] = is_set
        return next((kind for kind, is_set in marks.items() if is_set), None)

    @cached_property
    def _attributes(self) -> list[tuple[str, Callable[[str], bool], str, bool]]:
        """Each line's folder, pattern, attribute and value. Later ones win, as in git."""
        from pathspec import GitIgnoreSpec

        found: list[tuple[str, Callable[[str], bool], str, bool]] = []
        files = [path for path in self._files.paths if posixpath.basename(path) == ".gitattributes"]
        for path in sorted(files, key=len):
            for pattern, settings in re.findall(r"(?m)^[ \t]*([^\s#]\S*)(.*)", self._text(path)):
                for unset, kind, false in _ATTRIBUTE.findall(settings):
                    with suppress(ValueError, re.error):
                        matches = GitIgnoreSpec.from_lines([pattern]).match_file
                        found.append((path.removesuffix(".gitattributes"), matches, kind, not (unset or false)))
        return found

    def _template(self, path: str) -> str | None:
        """One that lies beside the file, or that lies elsewhere and has the same words."""
        for template in self._templates.get(posixpath.basename(path), ()):
            if posixpath.dirname(template) == posixpath.dirname(path):
                return template
            fixed = {
                line for line in self._text(template).splitlines() if len(line) > 15 and not set(line) & set("{%@")
            }
            if 2 * len(fixed & set(self._text(path).splitlines())) > len(fixed):
                return template
        return None

    @cached_property
    def _templates(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._files.paths:
            for name in made_from(posixpath.basename(path)):
                found[name].append(path)
        return found

    @cached_property
    def _uses(self) -> ProseUses:
        return ProseUses(self._code_with(["-E", "-e", PROSE_ENDING.replace(r"\b", ""), "-e", "^//go:embed "]))

    def _is_sought(self, mark: str) -> bool:
        words = re.sub(r"\A\W+|\W+\Z", "", mark)
        return any(words in text for text in self._uses.sources.values())

    @cached_property
    def _docstring_reads(self) -> docstrings.DocstringReads:
        """What files do with the docstrings of names that they import."""
        found = docstrings.DocstringReads()
        signs = [f"-e{sign}" for sign in docstrings.SIGNS_OF_READING]
        for path, text in self._code_with(["-F", *signs], ["*.py"]).items():
            if not is_the_program(path):
                continue
            with suppress(UnreadableError):
                tree = parse(text)
                reads = docstrings.reads_in(tree)
                found.names |= reads.names & docstrings.imported_names(tree)
                found.readers |= reads.readers
        return found

    def _code_with(self, options: Sequence[str], among: Sequence[str] = ()) -> dict[str, str]:
        """The text of the project's own files, prose aside, that `git grep` finds."""
        found = os.fsdecode(self._files.grep(["-l", "-z", *options], among)).split("\0")[:-1]
        paths = {name: name.partition(":")[2] for name in found}
        names = [name for name, path in paths.items() if not is_prose(path) and not left_alone(path)]
        contents = self._files.store.blobs(names)
        return {paths[name]: decoded(content) for name, content in zip(names, contents, strict=True)}

    def _text(self, path: str) -> str:
        return decoded(self._files.read(path))


@lru_cache(maxsize=2)
def surroundings_of(files: StartingFiles) -> Surroundings:
    """The finder and each edit of a run share the evidence."""
    return Surroundings(files)
