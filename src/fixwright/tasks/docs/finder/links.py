"""Links and paths in a page that lead to no file or heading."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from fixwright.tasks.docs.finder.findings import DocFault
from fixwright.tasks.docs.finder.pages import PLACEHOLDER, Mention, slug
from fixwright.tasks.docs.finder.repository import Repository

_PATH = re.compile(r"(?:\./)?((?:[\w.-]++/)++(?:[\w.-]*\w)?|[\w-]++\.(?:py|sh|md|rst))(?::\d+|::[\w:]+)?")
_USUAL_FOLDERS = ("src", "lib", "docs", "doc", "scripts", "tools", "examples", "tests")
_SOURCE_FILE = re.compile(r"\.(py|sh|[jt]sx?|go|rs|java|rb|[ch]|md|rst)\Z")
_FOR_CONTRIBUTORS = re.compile(r"contribut|develop[^/]*\Z", re.I)
_FRAGMENT = re.compile(r"template|\{\{|(^|/)_?(snippets|includes?|partials|fragments)/|(^|/)_(?!index)[^/]*\Z", re.I)
_INCLUDE = r"(?:--8<--|include::|\{include\}|\{%-? include\S{0,9}|\{!)[ \n\"']*+([\w./-]++)"
_LABEL = r"(?m)^(?:\(|\.\. _|slug: /?|id: )([\w.-]++)"
_NOT_A_FILE = re.compile(r"^[\w+.-]+:|^//|^www\.|[{}<>$*|@\s]")
_BUILT_PAGES = ("genindex", "modindex", "py-modindex", "modules", "search")
_PAGE_ENDINGS = ("", ".md", ".mdx", ".rst", ".txt", ".ipynb", ".py", "/index.md", "/index.rst", "/README.md")


class LinkChecker:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def link_faults(self, page: str, mention: Mention) -> Iterator[DocFault]:
        address = unquote(mention.text)
        target, _, anchor = address.partition("#")
        target = target.partition("?")[0]
        if _NOT_A_FILE.search(address.replace(" ", "")) or self._is_fragment(page):
            return
        if target and self._cannot_tell(page, target, mention):
            return
        places = _places(page, target) if target else [page]
        found = next(filter(self._repository.exists, places), None)
        if found is None:
            if not self._repository.is_ignored(places[0]) and not self._is_built(page, target):
                yield 7, address, f"the link to `{address}` leads to no file{self._repository.hint(target)}"
        elif anchor and self._lacks_heading(found, anchor):
            yield 4, address, f"the link to `{address}` names a heading that {found} does not have"

    def path_faults(self, page: str, text: str, mention: Mention) -> Iterator[DocFault]:
        """`text` is a span of code, or a command's argument."""
        match = _PATH.fullmatch(text)
        if not match or ".." in text or PLACEHOLDER.search(text) or mention.is_past or mention.is_imagined:
            return
        target = posixpath.normpath(match[1])
        if self._is_ours(page, target, mention) and self._is_a_path(text, target) and self._is_gone(target):
            yield 6, target, f"the path `{target}` does not exist{self._repository.hint(target)}"

    def _is_fragment(self, page: str) -> bool:
        """Whether its links are read from another page, which takes it in."""
        return bool(_FRAGMENT.search(page)) or (posixpath.basename(page) in self._included and "/" in page)

    def _cannot_tell(self, page: str, target: str, mention: Mention) -> bool:
        """Whether a site generator, and not the files, decides where the link leads."""
        folder, stem = posixpath.dirname(page), target.strip("/")
        plain, from_root = posixpath.normpath(posixpath.join(folder, target)), target[0] == "/"
        if plain.startswith("..") or target.endswith(".html"):
            return True
        # A site finds pages by name or label, and a page outside it may be included in one inside.
        is_named = posixpath.basename(stem) in self._page_names
        if mention.form == "link":
            return (from_root and not _SOURCE_FILE.search(target)) or (bool(folder) and is_named)
        if is_named and not folder:
            return True
        # Sphinx goes on to look in other projects' docs.
        local = from_root or ("/" in stem.lstrip("./") and posixpath.dirname(plain) in self._repository.folders)
        return not local and self._repository.uses("intersphinx_mapping") > 0

    def _lacks_heading(self, page: str, anchor: str) -> bool:
        anchors = self._repository.page(page).anchors if page in self._repository.pages else None
        if anchors is None or re.match(r"L\d|/", anchor):
            return False
        wanted = {slug(anchor), slug(re.sub(r"[-_]\d+\Z|^user-content-", "", anchor))}
        return not wanted & (anchors | {"", "top", "readme"})

    def _is_built(self, page: str, name: str) -> bool:
        """Whether the site's build may write this: Sphinx's own pages, and data files that some code names."""
        if "/" not in page:
            return False
        is_data = name.endswith((".txt", ".xml", ".json", ".pdf")) and "/" not in name
        is_named = all(map(self._repository.uses, re.findall(r"\w+", name)))
        return name.lstrip("/") in _BUILT_PAGES or (is_data and is_named and not self._repository.namesakes(name))

    def _is_ours(self, page: str, target: str, mention: Mention) -> bool:
        """Whether the path is meant to be in this repository, and not in the reader's."""
        top, folders = target.partition("/")[0], self._repository.folders
        about_us = is_about_the_project(page)
        if top.startswith("."):
            return False
        if top == target:
            return "/" not in page and mention.form == "code"
        if top in folders:
            return about_us or top not in _USUAL_FOLDERS or posixpath.dirname(target) in folders - {top}
        return about_us and top in _USUAL_FOLDERS and bool(_SOURCE_FILE.search(target))

    def _is_a_path(self, text: str, target: str) -> bool:
        """Unlike `and/or`."""
        if posixpath.splitext(target)[1]:
            return True
        return posixpath.dirname(target) in self._repository.folders and (text.endswith("/") or target.count("/") > 1)

    def _is_gone(self, target: str) -> bool:
        deeper = any(path.endswith(f"/{target}") for path in self._repository.namesakes(target))
        return not (deeper or self._repository.exists(target) or self._repository.is_ignored(target))

    @cached_property
    def _included(self) -> set[str]:
        included = self._repository.in_pages(_INCLUDE)
        return {posixpath.basename(path) for path in included if len(self._repository.namesakes(path)) == 1}

    @cached_property
    def _page_names(self) -> set[str]:
        return self._repository.in_pages(_LABEL) | {posixpath.splitext(name)[0] for name in self._repository.by_name}


def is_about_the_project(page: str) -> bool:
    """Whether the paths and commands in a page are this repository's, and not those of its reader's project."""
    return "/" not in page or bool(_FOR_CONTRIBUTORS.search(page))


def _places(page: str, target: str) -> list[str]:
    """Where a link may lead, by the rules of GitHub or of a site generator."""
    folder, stem = posixpath.dirname(page), target.strip("/").removesuffix(".html")
    bases = [folder]
    if folder and not target.endswith(".md"):
        bases.append(posixpath.splitext(page)[0])  # a site may serve the page as a folder
    if target[0] == "/" or page.endswith(".rst"):
        bases += ["/".join(page.split("/")[:depth]) for depth in range(page.count("/") + 1)]
    return [posixpath.normpath(posixpath.join(base, stem + ending)) for base in bases for ending in _PAGE_ENDINGS]
