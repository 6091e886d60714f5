"""Changes to code that leave a doc stale. They are picked by regular expressions, with no help from the finder."""

import posixpath
import re
from typing import NamedTuple

NEW = "Quokka"
SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java)\Z")
NOT_THE_LIBRARY = re.compile(r"(?i)test|example|bench|docs?/|website/|internal/|vendor/|dist/|scripts/|\.min\.|(^|/)\.")
NOT_CURRENT = re.compile(
    r"(?i)change|histor|migrat|upgrad|release|news|deprecat|template|blog|versioned|rfc|proposal|test"
)
PUBLIC = {
    "py": r"^ {0,4}(?:async )?(?:def|class) ([A-Za-z]\w+)",
    "js": r"^(?:export (?:default )?)?(?:async )?(?:function|class) (\w+)|^ {2}(?:async |static )?(\w+) ?\(.*\) \{$"
    r"|^[\w.]+\.(\w+) = function",
    "ts": r"^export (?:async )?(?:function|class|const|interface|type) (\w+)|^(?: {2}|\t)(?:async )?(\w+)\(.*\{$",
    "go": r"^(?:func (?:\([^)]*\) )?|type )([A-Z]\w+)",
    "rs": r"^ *pub (?:const |async )?(?:fn|struct|enum|trait) (\w+)",
    "java": r"^ *public (?:[\w<>,.?\[\]]+ )*?(?:(?:class|interface|enum) (\w+)|([a-z]\w+)\()",
}
TWO_WORDS = re.compile(r"[a-z][A-Z]|[a-z]_[a-z]")
COMMENT_LINE = re.compile(r"\s*(//|/?\*|#(?!\[))")
CODE_IN_A_PAGE = re.compile(r"(?ms)^ *```.*?^ *```|`[^`\n]+`|^ *>>> [^\n]*")
TAGGED = re.compile(r"/\*\*(?P<doc>(?:[^*]|\*(?!/))*+)\*/\s*+(?:@\w++\s++)*+[^(){};/@\n]*+\((?P<list>[^()]++)\)")
DOCSTRING = re.compile(r'def \w+\((?P<list>[^()]++)\)[^:\n]*:\s*+r?"""(?P<doc>(?:[^"]|"(?!""))*+)')
LISTED = re.compile(r"(?m)[@:]param (?:\{[^{}]*\} )?\[?(\w+)(?![\w.])|^ +(\w+)(?: \(.*\))? ?: ")


class Seed(NamedTuple):
    kind: str
    name: str  # what the docs go on saying
    path: str  # where it is declared
    stale_in: tuple[str, ...]
    place: str = ""  # the text that declares it

    def apply(self, files):
        """The files that change, with None for one that goes. Nothing if another seed has got in the way."""
        text = files[self.path]
        if text is None or self.place not in text:
            return {}
        if self.kind == "file moved":
            return {self.path: None, posixpath.join(posixpath.dirname(self.path), NEW + self.name): text}
        if self.kind == "script renamed":
            return {self.path: re.sub(rf"(?<![\w:-]){re.escape(self.name)}(?![\w-]|:\w)", NEW, text)}
        if self.kind.startswith("parameter"):
            return {self.path: text.replace(self.place, self._signature(), 1)}
        if self.kind == "name removed":
            without = {self.path: without_block(text, self.place)}
            return without | renamed({**files, **without}, self.name, in_comments=False)
        return renamed(files, self.name, in_comments=self.kind == "name renamed")

    def _signature(self):
        found = (DOCSTRING if self.path.endswith(".py") else TAGGED).search(self.place)
        entries = entries_of(found["list"])
        if self.kind == "parameter removed":
            entries = [entry for entry in entries if not declares(entry, self.name)]
        else:
            entries = [re.sub(rf"\b{self.name}\b", NEW.lower(), entry, count=1) for entry in entries]
        return self.place[: found.start("list")] + ",".join(entries) + self.place[found.end("list") :]


def entries_of(parameters):
    return re.split(r",(?![^<\[{]*[>\]}])", parameters)


def declares(entry, name):
    return re.search(rf"(?<![\w.]){name}\??\s*\Z", re.split(r"[:=]", entry)[0]) and not re.search(r"[{}]", entry)


def renamed(files, name, in_comments):
    """In every file but the pages, as an editor would. After a removal, that stands for mending the callers."""
    new = name[0] + NEW.lower() + str(len(name))
    changed = {}
    for path, text in files.items():
        if text and name in text and not re.search(r"\.(mdx?|rst)\Z", path):
            lines = text.split("\n")
            for index, line in enumerate(lines):
                if in_comments or not COMMENT_LINE.match(line):
                    lines[index] = re.sub(rf"\b{name}\b", new, line)
            changed[path] = "\n".join(lines)
    return changed


def without_block(text, first_line):
    """Less a declaration, its comment, and all that is indented below it."""
    indent = re.match(r"[ \t]*", first_line)[0]
    above = r"(?:^[ \t]*(?://|/?\*|@|#\[).*\n)*"
    below = rf"(?:\n(?:{indent}(?:[ \t)].*|where|\{{)|(?=\n)))*(?:\n{indent}\}}.*)?"
    return re.sub(rf"(?m){above}^{re.escape(first_line)}.*{below}", "", text, count=1)


def pages(files):
    return {
        path: text
        for path, text in files.items()
        if re.search(r"\.(mdx?|rst)\Z", path) and not NOT_CURRENT.search(path)
    }


def library(files):
    return {path: text for path, text in files.items() if SOURCE.search(path) and not NOT_THE_LIBRARY.search(path)}


def names(files, kind):
    """Public names of two words or more that a page writes as code. A single word may be anyone's."""
    words = {
        page: set(re.findall(r"\w+", " ".join(CODE_IN_A_PAGE.findall(text)))) for page, text in pages(files).items()
    }
    seen = set()
    for path, text in library(files).items():
        language = SOURCE.search(path)[1].lstrip("cm").rstrip("x")
        for found in re.finditer(PUBLIC[language], text, re.MULTILINE):
            name = "".join(filter(None, found.groups()))
            stale_in = tuple(page for page in words if name in words[page])
            if stale_in and TWO_WORDS.search(name) and name not in seen:
                seen.add(name)
                yield Seed(kind, name, path, stale_in, found[0])


def parameters(files, kind):
    for path, text in library(files).items():
        for found in (DOCSTRING if path.endswith(".py") else TAGGED).finditer(text):
            for name in map("".join, LISTED.findall(found["doc"])):
                if any(declares(entry, name) for entry in entries_of(found["list"])):
                    yield Seed(kind, name, path, (path,), found[0])


def go_comments(files):
    for path, text in library(files).items():
        for found in re.finditer(r"(?m)^// ([A-Z]\w+) .*\n(?://.*\n)*(?:func (?:\([^)]*\) )?|type )\1\b", text):
            if path.endswith(".go"):
                yield Seed("Go name renamed", found[1], path, (path,), found[0])


def scripts(files):
    for path, command, declared in (("package.json", r"(?:npm|pnpm|yarn) run", '"{}":'), ("Makefile", "make", "\n{}:")):
        run = {
            page: re.findall(rf"{command} ([\w:-]+)", " ".join(CODE_IN_A_PAGE.findall(text)))
            for page, text in pages(files).items()
        }
        for name in set().union(*run.values()):
            if declared.format(name) in files.get(path, ""):
                yield Seed("script renamed", name, path, tuple(page for page in run if name in run[page]))


def linked_files(files):
    linking = {}
    for page, text in pages(files).items():
        for target in re.findall(r"\]\(([\w./-]+)[)#]", text):
            linking.setdefault(posixpath.normpath(posixpath.join(posixpath.dirname(page), target)), []).append(page)
    for path in linking.keys() & files.keys():
        # Only a file that is no page moves, so that the pages that other seeds leave stale stay where they are.
        if path not in pages(files) and set(linking[path]) - {path}:
            yield Seed("file moved", posixpath.basename(path), path, tuple(linking[path]))


KINDS = {
    "name renamed": lambda files: names(files, "name renamed"),
    "name removed": lambda files: names(files, "name removed"),
    "parameter renamed": lambda files: parameters(files, "parameter renamed"),
    "parameter removed": lambda files: parameters(files, "parameter removed"),
    "Go name renamed": go_comments,
    "script renamed": scripts,
    "file moved": linked_files,
}
