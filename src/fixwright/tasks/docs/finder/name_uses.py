"""Picking the names out of a page's spans of code, headings and samples, in any language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fixwright.tasks.docs.finder.pages import COMPOUND, Mention, Sample

_WORD = r"[A-Za-z_$][\w$]*+"
_CHAIN = re.compile(
    rf"(?<![\w$/-])(?P<lead>[.@]|new )?(?P<path>{_WORD}(?:(?:\.|::|#){_WORD})*+)(?P<call>!?\()?(?![/-])"
)
_ONE_NAME = re.compile(r"(?:(?:new|def|Class:) )?(?P<name>[\w$.:#@]++!?(?:<[^<>]*+>)?(?:\(.*)?)")
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`""")
# Where a sample brings in a name of its own.
_BRINGS_IN = re.compile(
    r"\b(?:def|function\*?|func(?: \([^()]*+\))?|fn|class|struct|interface|type|enum|trait|const|let|mut|var|as)"
    rf" ({_WORD})"
    rf"|(?<![\w$])({_WORD})(?= ?:?=(?!=)|\??: |\([^()]*+\)(?: throws [\w, ]++| )?\{{|\)? =>)|[\"'`]({_WORD})[\"'`]"
)
_ASSIGNS = re.compile(rf"(?<![\w$.])({_WORD})(?:, \w++)? :?= (?:new |await )?({_WORD})")
_UNPACKS = re.compile(
    r"\b(?:const|let|var) [\[{(]([^=]{1,300}+)=(?! ?require)|(?m:^ *+(?:>>> )?(?:from \S+ )?import ([^\"'\n]*+)$)"
)


class NameUse(NamedTuple):
    """One name in a page, with the names that lead to it, as in `a.b.name`."""

    path: tuple[str, ...]
    position: str  # names in the same position, such as headings or the calls on one object, tend to have one origin
    mention: Mention
    is_called: bool
    member: str  # the name that follows it, if any


def uses_in(mention: Mention) -> Iterator[NameUse]:
    if mention.form == "sample":
        chains = list(_CHAIN.finditer(_STRING.sub('""', mention.text)))
    elif mention.form in ("code", "heading", "name") and (found := _ONE_NAME.fullmatch(mention.text)):
        chains = list(_CHAIN.finditer(found["name"]))[:1]
    else:
        return
    for chain in chains:
        path = tuple(re.findall(_WORD, chain["path"]))
        for count, member in enumerate((*path[1:], ""), 1):
            position = f"member of {path[count - 2]}" if count > 1 else _position(chain, mention.form, not member)
            yield NameUse(path[:count], position, mention, bool(chain["call"]) and not member, member)


def _position(chain: re.Match[str], form: str, stands_alone: bool) -> str:
    """That of a chain's first name. Blank if it has no neighbours to be judged by."""
    first, lead = re.split(r"[.:#]", chain["path"])[0], chain["lead"] or ""
    is_called = stands_alone and bool(chain["call"])
    if form == "sample" and not is_called:
        return ""
    if not lead and not COMPOUND.search(first):
        return ""
    return f"{form} {lead}" if form == "sample" else f"{form} {first[0].isupper()}"


def defined_in(sample: Sample) -> set[str]:
    """The names that a page's samples make for themselves."""
    names = {"".join(groups) for groups in _BRINGS_IN.findall(sample.text)}
    return names.union(re.findall(_WORD, " ".join(map("".join, _UNPACKS.findall(sample.text)))))


def assignments_in(sample: Sample) -> list[tuple[str, str]]:
    """Each variable, with the first name of what it is given."""
    return _ASSIGNS.findall(sample.text)
