"""The repository's pull request template: where our report goes in it, and what the model writes in the rest."""

import re
from dataclasses import dataclass

from fixwright.text.summaries import REPORT_PLACE
from fixwright.text.writing import prose
from fixwright.values.change import SYMLINK
from fixwright.workspace.store import Store

LONGEST = 10_000
_PATHS = [
    f"{folder}pull_request_template{ending}" for folder in (".github/", "", "docs/") for ending in (".md", ".txt", "")
]
_HEADING = re.compile(r"(?s)<!--.*?-->|```.*?```|(?m:^(?:#{1,6} +([^\n]+?)[ #]*|\*\*([^\n*]+)\*\*:? *)$)")
_DESCRIBES = re.compile(r"(?i)descri|summary|what|why|chang|overview|motivation|context|purpose|problem|about")
_BOX = re.compile(r"(?m)^[ \t]*[-*+] +\[[ xX]\].*\n?")


@dataclass(frozen=True)
class TemplateSection:
    title: str  # blank for what stands before the first heading
    heading: str
    body: str

    @property
    def is_for_a_person(self) -> bool:
        """Only a person can say that they have signed, read or tried something."""
        return bool(_BOX.search(self.body))


class Template:
    def __init__(self, text: str) -> None:
        self._sections = _sections(text)
        first = [each for each in self._sections if each.title][:2]
        described = (each for each in first if _DESCRIBES.search(each.title) and not each.is_for_a_person)
        self._description = next(described, None)
        self._blank = not text.strip()

    @classmethod
    def at(cls, store: Store, commit: str) -> "Template":
        """In any letter case. Of several in a folder, GitHub applies none unasked."""
        entries = store.entries(commit)
        found = {path.lower(): path for path in entries if path.lower() in _PATHS and entries[path].mode != SYMLINK}
        path = next((found[name] for name in _PATHS if name in found), None)
        text = (store.read(commit, path) or b"").decode("utf-8-sig", errors="replace") if path else ""
        return cls(text.replace("\r\n", "\n") if len(text) <= LONGEST else "")

    @property
    def questions(self) -> list[str]:
        """The headings that the model may write under, besides its summary."""
        others = [each for each in self._sections if each is not self._description]
        return [each.title for each in others if each.title and not each.is_for_a_person]

    def filled(self, summary: str) -> tuple[str, str]:
        """The summary less its answers to the template, and the template with those and a place for the report."""
        if self._blank:
            return summary, ""
        kept, answers = [], {}
        titles = {_plain(each.title): each for each in self._sections if each.title}
        for written in _sections(summary):
            section = titles.get(_plain(written.title))
            if not section:
                kept.append(written.heading + written.body)
            elif section is self._description:
                kept.append(written.body)
            elif not section.is_for_a_person:
                answers[section] = prose(_BOX.sub("", written.body))
        if self._description:
            answers[self._description] = REPORT_PLACE
        parts = [] if self._description else [REPORT_PLACE]
        for each in self._sections:
            parts += [each.heading, answers.get(each, ""), each.body.strip("\n")]
        return "".join(kept).strip(), "\n\n".join(filter(None, parts))


def _sections(markdown: str) -> list[TemplateSection]:
    headings = [found for found in _HEADING.finditer(markdown) if found[1] or found[2]]
    ends = [*(found.start() for found in headings), len(markdown)]
    sections = [TemplateSection("", "", markdown[: ends[0]])]
    for found, end in zip(headings, ends[1:], strict=True):
        sections.append(TemplateSection(found[1] or found[2], found[0], markdown[found.end() : end]))
    return sections


def _plain(title: str) -> str:
    return " ".join(re.findall(r"\w+", title.casefold()))
