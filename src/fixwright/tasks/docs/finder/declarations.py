"""What a source file declares and documents, in any language that has a grammar and a query for it."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fixwright.ecosystems.base.doc_rules import DocRules
from fixwright.syntax import Parsed
from fixwright.tasks.docs.guard.code import passages_of

if TYPE_CHECKING:
    from tree_sitter import Node

log = logging.getLogger(__name__)

TYPES = ("class", "interface", "trait", "type")
_CONTAINERS = (*TYPES, "module", "scope")
_KINDS = frozenset((*_CONTAINERS, "function", "method", "constructor", "constant", "variable"))
_MARKS = ("comment", "attribute", "public", "hidden", "heir", "exported", "member", "package")
_LAST_NAMES = re.compile(r"([\w$]++)(?:::\*|(?!::))")  # of `a::b::{c, d::*}`, they are `c` and `d`
_BLANK = re.compile(rb"\s*+")


@dataclass(slots=True)
class Declaration:
    """A function, a type or any other thing that a doc comment can describe."""

    kind: str
    short_name: str
    line: int
    owner: str = ""  # the type that it belongs to
    comment: str = ""  # its own doc comment
    is_documented: bool = False  # by that, or by the comment of its group
    is_public: bool = False  # as far as its own file tells
    is_exempt: bool = False  # from needing a comment
    is_heir: bool = False  # a type with ancestors, or a member of one
    parameters: tuple[str, ...] | None = None  # one that has no name is blank
    takes_more: bool = False  # than `parameters` shows

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.short_name}" if self.owner else self.short_name


@dataclass(slots=True)
class SourceFile:
    """One parsed file. It is `ours` if the guard lets a docs task edit its comments."""

    path: str
    rules: DocRules
    ours: bool
    declarations: list[Declaration] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    exported: list[str] = field(default_factory=list)
    package: str = ""


class DeclarationReader:
    """Runs a language's query on one file. `DocRules` says what each capture means."""

    def __init__(self, parsed: Parsed, rules: DocRules) -> None:
        self._parsed, self._rules = parsed, rules
        self._declared: dict[Node, dict[str, Node]] = {}
        self._entries: dict[Node, list[dict[str, Node]]] = defaultdict(list)  # of each list of parameters
        self._marked: dict[str, set[Node]] = {mark: set() for mark in _MARKS}
        for match in parsed.matches(rules.declarations):
            self._take_in(match)
        self._exported = {name for text in self._texts("exported") for name in _LAST_NAMES.findall(text)}
        self._before = {self._next_start(node): node for node in self._marked["comment"] | self._marked["attribute"]}
        self._shown = "\n".join(passages_of(parsed.content, rules))

    def source_file(self, path: str, ours: bool) -> SourceFile:
        if ours and not self._parsed.is_clean:
            log.debug("No work is looked for in %s: it does not parse, so the guard would refuse any edit.", path)
            ours = False
        package = "".join(self._texts("package")[:1])
        declarations = list(self._declarations())
        return SourceFile(path, self._rules, ours, declarations, self._texts("member"), list(self._exported), package)

    def code(self) -> bytes:
        """The file less its comments."""
        parts, done = [], 0
        for start, end in sorted(node.byte_range for node in self._marked["comment"]):
            parts.append(self._parsed.content[done:start])
            done = end
        return b" ".join([*parts, self._parsed.content[done:]])

    def _take_in(self, match: dict[str, "Node"]) -> None:
        for capture, node in match.items():
            if capture in self._marked:
                self._marked[capture].add(node)
            elif capture in _KINDS and len(match) > len(self._declared.get(node, ())):
                self._declared[node] = match
            elif capture in ("parameter", "unnamed"):
                self._entries[match["parameters"]].append(match)

    def _texts(self, mark: str) -> list[str]:
        return [self._parsed.text(node) for node in self._marked[mark]]

    def _next_start(self, node: "Node") -> int:
        blank = _BLANK.match(self._parsed.content, node.end_byte)
        return blank.end() if blank else node.end_byte

    def _declarations(self) -> Iterator[Declaration]:
        """In the order of the file, each seen from inside the ones around it."""
        around: list[tuple[int, Declaration]] = []
        hidden_until = 0
        for node in sorted({*self._declared, *self._marked["hidden"]}, key=lambda n: (n.start_byte, -n.end_byte)):
            if node in self._marked["hidden"]:
                hidden_until = max(hidden_until, node.end_byte)
            if node not in self._declared:
                continue
            while around and around[-1][0] <= node.start_byte:
                around.pop()
            found = self._declaration(node, around[-1][1] if around else None)
            found.is_exempt |= node.start_byte < hidden_until
            around.append((node.end_byte, found))
            yield found

    def _declaration(self, node: "Node", outer: Declaration | None) -> Declaration:
        match, wrapped = self._declared[node], self._with_wrappers(node)
        [kind] = _KINDS.intersection(match)
        found = Declaration(kind, self._first_word(match["name"]), match["name"].start_point[0] + 1)
        if "owner" in match:
            found.owner = self._first_word(match["owner"])
        found.is_public = not self._marked["public"].isdisjoint(wrapped)
        found.is_heir = node in self._marked["heir"]
        self._read_comment(found, wrapped, match["name"])
        if outer:
            _place_inside(found, outer)
        elif kind != "module" and found.name in self._exported:
            found.is_public = True
        if found.comment and "parameters" in match:
            self._read_parameters(found, node, match["parameters"])
        return found

    def _first_word(self, node: "Node") -> str:
        return "".join(re.findall(r"[\w$#]++", self._parsed.text(node))[:1])

    def _with_wrappers(self, node: "Node") -> list["Node"]:
        nodes, wrappers = [node], self._rules.wrappers.split()
        parent = node.parent if wrappers else None
        while parent and parent.type in wrappers:
            nodes.append(parent)
            parent = parent.parent
        return nodes

    def _read_comment(self, found: Declaration, wrapped: list["Node"], name: "Node") -> None:
        start = wrapped[-1].start_byte
        for node in wrapped:
            leading = self._leading(node)
            if not leading:
                continue
            start = leading[0].start_byte
            comments = [text for text in map(self._parsed.text, leading) if re.match(self._rules.doc_comment, text)]
            found.is_documented |= bool(comments)
            if comments and node.start_point[0] == wrapped[0].start_point[0]:
                # Lines add up to one comment, but of several blocks only the last counts.
                found.comment = comments[-1] if comments[-1].startswith("/*") else "\n".join(comments)
        lead_up = self._parsed.content[start : name.end_byte].decode(errors="replace")
        is_shown = bool(self._shown) and lead_up in self._shown
        found.is_exempt = is_shown or bool(re.search(self._rules.exempt, lead_up.removesuffix(self._parsed.text(name))))
        if re.fullmatch(self._rules.exempt_names, found.short_name):
            found.is_public = False

    def _leading(self, node: "Node") -> list["Node"]:
        """The comments and attributes just before a node."""
        found = []
        while node.start_byte in self._before:
            previous = self._before[node.start_byte]
            if self._rules.must_touch and node.start_point[0] > previous.end_point[0] + 1:
                break
            found.append(previous)
            node = previous
        return found[::-1]

    def _read_parameters(self, found: Declaration, node: "Node", parameters: "Node") -> None:
        named, rest = {}, False
        for entry in self._entries[parameters]:
            place = entry.get("parameter") or entry["unnamed"]
            named[place.start_byte] = self._parsed.text(place) if "parameter" in entry else ""
            rest |= "rest" in entry or "unnamed" in entry
        found.parameters = tuple(named[start] for start in sorted(named))
        found.takes_more = rest or bool(re.search(self._rules.reads_any_argument, self._parsed.text(node)))


def _place_inside(found: Declaration, outer: Declaration) -> None:
    found.is_public &= outer.is_public and outer.kind in _CONTAINERS
    found.is_exempt |= outer.is_exempt
    if outer.kind in (*TYPES, "scope"):
        found.owner = outer.short_name
        if found.kind == "function":
            found.kind = "method"
    if found.kind == "method":
        found.is_heir = outer.is_heir
