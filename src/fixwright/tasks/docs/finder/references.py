"""Links, paths and names in the README and the docs that no longer exist."""

import builtins
import posixpath
import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote

from fixwright.tasks.docs.finder.findings import Finding, Scored
from fixwright.tasks.docs.finder.pages import Mention, Page, read_page, slug
from fixwright.tasks.docs.finder.repository import Located, Repository, Unresolved
from fixwright.tasks.docs.guard import documentable, has_generated_header

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Pages and passages that speak of the past, of plans or of the reader's own project may name what is not here.
_NOT_ABOUT_NOW = re.compile(
    r"migrat|upgrad|deprecat|histor|release|breaking|roadmap|proposal|template|ep-?\d|(^|/)v?\d+\.\d+[^/]*\Z"
    r"|(^|/)(blog|_?posts|news|adrs?|rfcs?|decisions|archived?|plans?|versioned_docs|tests?)/",
    re.I,
)
_PAST = re.compile(
    r"remov|deprecat|renam|replac|former|previous|no longer|used to|\bmoved\b|\b(old|legacy|was)\b", re.I
)
_IMAGINED = re.compile(
    r"\b(creat\w+|add(?! up)|new|e\.g|for (example|instance)|such as|like|say|suppose|imagine|your|generat\w+|sav\w+"
    r"|writ\w+|named|called|if you)\b",
    re.I,
)
_KIND = r"(?:function|class|method|helper|decorator)\b"
_PLACEHOLDER = re.compile(r"(?<![a-z])(foo|bar|baz|my|your|some|xx+|xyz|path/to|name\b|new[_-])|[a-z]?X{2}", re.I)
_PATH = re.compile(r"(?:\./)?((?:[\w.-]++/)++(?:[\w.-]*\w)?|[\w-]++\.(?:py|sh|md|rst))(?::\d+|::[\w:]+)?")
_COMMAND = re.compile(r"\s*+(?:\$ )?(?:(?:python3?|bash|sh|node|source|pytest|pip install -r) |(?=\./))(\S++)")
_USUAL_FOLDERS = ("src", "lib", "docs", "doc", "scripts", "tools", "examples", "tests")
_SOURCE_FILE = re.compile(r"\.(py|sh|[jt]sx?|go|rs|java|rb|[ch]|md|rst)\Z")
_IMPORT = re.compile(r"\s*+(?:>>> )?(?:from ([\w.]++) import \(?([\w, ]++)|import (\w++\.[\w.]++)\s*(?:$|as |#))")
_NAME = re.compile(r"([A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+)(\([^()]*\))?")
_NOT_AN_ATTRIBUTE = re.compile(r"py[ci]?|[jt]s|json|toml|ya?ml|ini|cfg|conf|txt|md|rst|html|log|sh|exe|org|com|io|dev")
_FOR_CONTRIBUTORS = re.compile(r"contribut|develop[^/]*\Z", re.I)
_FRAGMENT = re.compile(r"template|\{\{|(^|/)_?(snippets|includes?|partials|fragments)/|(^|/)_(?!index)[^/]*\Z", re.I)
_INCLUDE = re.compile(r"(?:--8<--|include::|\{include\}|\{%-? include\S{0,9}|\{!)[ \n\"']*+([\w./-]++)")
_LABEL = re.compile(r"^(?:\(|\.\. _|slug: /?|id: )([\w.-]++)", re.MULTILINE)
_BUILT_PAGES = ("genindex", "modindex", "py-modindex", "modules", "search")
_PAGE_ENDINGS = ("", ".md", ".mdx", ".rst", ".txt", ".ipynb", ".py", "/index.md", "/index.rst", "/README.md")

Fault = tuple[float, str, str]  # the score, the name that identifies it, and the message


def dead_references(repository: Repository, paths: list[str]) -> Iterator[Scored]:
    """Check the pages at `paths`. The README comes first, and a dead link before a dead name."""
    checker = _Checker(repository)
    for path in paths:
        if documentable(path) and path.lower() != "release.md" and not has_generated_header(repository.pages[path]):
            front = 3 * path.lower().startswith("readme")
            for mention in checker.page(path).mentions:
                for score, name, message in checker.faults(path, mention):
                    yield score + front, Finding(path, mention.line, "reference", name, message[:200])


def _around(mention: Mention) -> tuple[str, str]:
    """The words before a mention and after it. For a line of a code block, that is the block's introduction."""
    before, _, after = mention.passage.partition(mention.text)
    return before[-150:], after[:100]


def _is_past(mention: Mention) -> bool:
    return any(map(_PAST.search, _around(mention)))


def _is_imagined(mention: Mention) -> bool:
    return bool(_IMAGINED.search(_around(mention)[0]))


def _is_said_to_be_code(mention: Mention) -> bool:
    before, after = _around(mention)
    return mention.text.endswith(")") or bool(re.search(rf"{_KIND} `+\Z", before) or re.match(rf"`+ {_KIND}", after))


class _Checker:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.page, self._introduced = cache(self._page), cache(self._names_introduced)

    def _page(self, path: str) -> Page:
        return read_page(path, self.repository.pages[path])

    def _names_introduced(self, path: str) -> set[str]:
        """Names that a page's own samples define, import or reach through another object."""
        return set(re.findall(r"(?:def |function |import |\.)(\w++)", self.repository.pages[path]))

    def faults(self, path: str, mention: Mention) -> Iterator[Fault]:
        form, text = mention.form, mention.text
        if form in ("link", "document"):
            yield from self._link(path, mention)
        elif len(text) > 300 or _NOT_ABOUT_NOW.search(path):
            return
        elif form == "name":
            yield from self._name(text, mention)
        elif statement := _IMPORT.match(text):
            for name in (statement[2] or "").split(","):
                dotted = statement[3] or ".".join([statement[1], *name.split()[:1]])
                yield from self._name(dotted, mention)
        elif command := _COMMAND.match(text):
            yield from self._path(path, command[1], mention)
        elif form == "code":
            yield from self._path(path, text, mention)
            yield from self._code(path, mention)

    def _link(self, path: str, mention: Mention) -> Iterator[Fault]:
        address = unquote(mention.text)
        if re.search(r"^[\w+.-]+:|^//|^www\.|[{}<>$*|@\s]", address.replace(" ", "")):
            return
        if _FRAGMENT.search(path) or (posixpath.basename(path) in self._included and "/" in path):
            return  # its links are read from the page that takes it in
        target, _, anchor = address.partition("#")
        target = target.partition("?")[0]
        places = self._places(path, target, mention) if target else [path]
        if places is None:
            return
        found = next((place for place in places if self._exists(place)), None)
        if found is None:
            if not self._ignored(places[0]) and not ("/" in path and self._is_built(target)):
                yield 7, address, f"the link to `{address}` leads to no file{self._hint(target)}"
        elif anchor and found in self.repository.pages and (anchors := self.page(found).anchors) is not None:
            wanted = {slug(anchor), slug(re.sub(r"[-_]\d+\Z|^user-content-", "", anchor))}
            if not wanted & (anchors | {"", "top", "readme"}) and not re.match(r"L\d|/", anchor):
                yield 4, address, f"the link to `{address}` names a heading that {found} does not have"

    def _places(self, path: str, target: str, mention: Mention) -> list[str] | None:
        """Where a link may lead, by the rules of GitHub or of a site generator. None if that cannot be told."""
        folder, stem = posixpath.dirname(path), target.strip("/").removesuffix(".html")
        # A site finds pages by name or label, and a page outside it may be included in one inside.
        by_site = bool(folder) if mention.form == "link" else not folder
        plain = posixpath.normpath(posixpath.join(folder, target))
        if plain.startswith("..") or (target[0] == "/" and mention.form == "link" and not _SOURCE_FILE.search(target)):
            return None
        if target.endswith(".html") or (by_site and posixpath.basename(stem) in self._page_names):
            return None
        elsewhere = mention.form == "document" and self.repository.uses("intersphinx_mapping")
        local = target[0] == "/" or ("/" in stem.lstrip("./") and posixpath.dirname(plain) in self.repository.folders)
        if elsewhere and not local:
            return None  # Sphinx goes on to look in other projects' docs
        # A page that another includes, or that a site serves as a folder, has its links resolved from elsewhere.
        bases = [folder, posixpath.splitext(path)[0]] if folder and not target.endswith(".md") else [folder]
        if target[0] == "/" or path.endswith(".rst"):
            bases += ["/".join(path.split("/")[:depth]) for depth in range(path.count("/") + 1)]
        return [posixpath.normpath(posixpath.join(base, stem + end)) for base in bases for end in _PAGE_ENDINGS]

    def _path(self, page: str, text: str, mention: Mention) -> Iterator[Fault]:
        match = _PATH.fullmatch(text)
        if not match or ".." in text or _PLACEHOLDER.search(text) or _is_past(mention):
            return
        target = posixpath.normpath(match[1])
        top, own = target.partition("/")[0], "/" not in page or bool(_FOR_CONTRIBUTORS.search(page))
        if top.startswith(".") or _is_imagined(mention):
            return
        if top == target:
            ours = "/" not in page and mention.form == "code"
        elif top in self.repository.folders:
            ours = own or top not in _USUAL_FOLDERS or posixpath.dirname(target) in self.repository.folders - {top}
        else:
            ours = own and top in _USUAL_FOLDERS and bool(_SOURCE_FILE.search(target))
        in_known_folder = posixpath.dirname(target) in self.repository.folders
        is_folder = in_known_folder and (text.endswith("/") or target.count("/") > 1)
        if not ours or not (posixpath.splitext(target)[1] or is_folder):
            return
        same_name = self._by_name.get(posixpath.basename(target), ())
        if not (
            self._exists(target) or any(item.endswith(f"/{target}") for item in same_name) or self._ignored(target)
        ):
            yield 6, target, f"the path `{target}` does not exist{self._hint(target)}"

    def _name(self, dotted: str, mention: Mention) -> Iterator[Fault]:
        """A name that the page says is importable."""
        if not _NAME.fullmatch(dotted) or dotted.partition(".")[0] in sys.stdlib_module_names:
            return
        if _is_past(mention) or _PLACEHOLDER.search(dotted) or dotted.rpartition(".")[2] in self._declared:
            return
        if self._is_library(dotted) and self.repository.resolve(dotted) is Unresolved.ABSENT:
            yield 6, dotted, f"`{dotted}` does not exist in the code"

    def _code(self, page: str, mention: Mention) -> Iterator[Fault]:
        """A span of code may be anyone's, so it counts only if it looks like ours and no code has its last word."""
        match = _NAME.fullmatch(mention.text)
        if not match or _is_past(mention) or _PLACEHOLDER.search(match[1]):
            return
        dotted, parts = match[1], match[1].split(".")
        if self.repository.uses(parts[-1]) or _NOT_AN_ATTRIBUTE.fullmatch(parts[-1]) or parts[-1] in self._declared:
            return
        if parts[1:]:
            owners = self._classes.get(parts[0], ())
            found = [self.repository.member(owner, parts[1:]) for owner in owners]
            if not owners and self._is_library(dotted):
                found = [self.repository.resolve(dotted)]
            gone = set(map(id, found)) == {id(Unresolved.ABSENT)}
        else:
            theirs = hasattr(builtins, dotted) or dotted in self._introduced(page)
            theirs = theirs or not page.lower().startswith("readme") or _is_imagined(mention)
            gone = _is_said_to_be_code(mention) and not theirs
        if gone:
            yield 5, dotted, f"`{dotted}` does not exist in the code"

    def _is_library(self, dotted: str) -> bool:
        """Whether the name starts in a package that the repository offers, and not in one of its examples."""
        places = self.repository.importable.get(dotted.partition(".")[0], ())
        return any(not re.search(r"(^|/)(examples?|tests?|t|docs?\w*|samples?)(/|\Z)", place) for place in places)

    def _exists(self, path: str) -> bool:
        parts, repository = path.split("/"), self.repository
        behind_link = any("/".join(parts[:depth]) in repository.opaque for depth in range(1, len(parts)))
        return path in repository.files or path in repository.folders or behind_link

    def _ignored(self, path: str) -> bool:
        """Whether git ignores the path, so that a build may make it."""
        return any(
            spec.match_file(path.removeprefix(folder) + ending)
            for folder, spec in self._ignore_files.items()
            if path.startswith(folder)
            for ending in ("", "/")
        )

    def _is_built(self, name: str) -> bool:
        """Whether the site's build may write this: Sphinx's own pages, and data files that some code names."""
        words = re.findall(r"\w+", name)
        named = name.endswith((".txt", ".xml", ".json", ".pdf")) and all(map(self.repository.uses, words))
        return name.lstrip("/") in _BUILT_PAGES or (named and "/" not in name and name not in self._by_name)

    def _hint(self, target: str) -> str:
        same_name = self._by_name.get(posixpath.basename(target), [])
        return f" (there is {same_name[0]})" if len(same_name) == 1 else ""

    @cached_property
    def _ignore_files(self) -> "dict[str, GitIgnoreSpec]":
        from pathspec import GitIgnoreSpec

        specs = {}
        for path in self._by_name.get(".gitignore", ()):
            lines = self.repository.read(path).decode(errors="replace").splitlines()
            sound = [line for line in lines if re.fullmatch(r"!?[\w./*-]+", line) and line.count("*") < 5]
            specs[path.removesuffix(".gitignore")] = GitIgnoreSpec.from_lines(sound)
        return specs

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.repository.files | self.repository.folders):
            found.setdefault(posixpath.basename(path), []).append(path)
        return found

    @cached_property
    def _included(self) -> set[str]:
        names = {posixpath.basename(name) for text in self.repository.pages.values() for name in _INCLUDE.findall(text)}
        return {name for name in names if len(self._by_name.get(name, ())) == 1}

    @cached_property
    def _page_names(self) -> set[str]:
        labels = {label for text in self.repository.pages.values() for label in _LABEL.findall(text)}
        return labels | {posixpath.splitext(name)[0] for name in self._by_name}

    @cached_property
    def _classes(self) -> dict[str, list[Located]]:
        found: dict[str, list[Located]] = {}
        for module in self.repository.modules.values():
            for name, definitions in module.scope.definitions.items():
                if definitions[-1].scope:
                    found.setdefault(name, []).append((module, definitions[-1]))
        return found

    @cached_property
    def _declared(self) -> set[str]:
        """Names that the docs describe by hand, which a cross-reference may point at."""
        pattern = r"\.\. (?:py:)?(?:class|function|method|attribute|data|exception|module):: ([\w.]++)"
        return {
            name.rpartition(".")[2] for text in self.repository.pages.values() for name in re.findall(pattern, text)
        }
