"""What a page's code imports and runs: this repository's packages, and its scripts."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from fixwright.ecosystems.base.doc_rules import DocRules
from fixwright.ecosystems.documenting import DOC_RULES
from fixwright.ecosystems.languages import is_test
from fixwright.tasks.docs.finder.findings import DocFault
from fixwright.tasks.docs.finder.links import is_about_the_project
from fixwright.tasks.docs.finder.pages import PLACEHOLDER, Mention, Sample
from fixwright.tasks.docs.finder.repository import Repository
from fixwright.tasks.docs.guard.edits import decoded

_IMPORTED = re.compile(r"(?<![\w$])(?<!as )(?<!: )(?!(?:type|as|self|default)\b)[A-Za-z_$][\w$]*+")
_STARTS_A_COMMAND = r"(?:^\s*+(?:[$>%] )?(?:sudo )?|&& )(?:\w++=\S++ )*+"
_ENDS_A_COMMAND = r"(?=\s*+(?:$|#|&&|-|\w++=))"
_MAKES_A_PROJECT = r"\bcmake |\./configure|(?:npm|pnpm|yarn|bun) (?:init|create) "  # with scripts of its own
_SHELLS = ("", "sh", "bash", "shell", "console", "zsh", "shell-session", "powershell")


class ImportChecker:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def faults(self, page: str, sample: Sample) -> Iterator[tuple[Mention, DocFault]]:
        for rules, statement in sample.imports():
            source, first = statement["source"], sample.mention_at(statement.start())
            if first.is_past or is_test(f"{source}/"):
                continue
            if self._is_lost_module(source, rules):
                yield first, (6, source, f"`{source}` is imported, but does not exist")
            if not statement.groupdict().get("names"):
                continue
            for name in _IMPORTED.finditer(sample.text, *statement.span("names")):
                if self._lacks(page, source, name[0], rules) and not PLACEHOLDER.search(name[0]):
                    yield sample.mention_at(name.start()), (6, name[0], f"`{source}` has no `{name[0]}` to import")

    def is_ours(self, source: str, rules: DocRules) -> bool:
        """Whether an import is from one of this repository's packages."""
        return source in self._repository.package_words or self._package_of(source, rules) is not None

    def _lacks(self, page: str, source: str, name: str, rules: DocRules) -> bool:
        repository = self._repository
        if source.startswith("."):
            text = self._text_of(page, source)
            takes_from_others = re.search(r"\* from|exports = require|\.\.\.require", text)
            if takes_from_others:
                return not repository.in_code(name)
            return bool(text) and name not in re.findall(r"[\w$]++", re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", text))
        if not rules.manifest:
            return source in repository.package_words and not repository.in_code(name, source)
        package = self._package_of(source, rules)
        if not package or self._packages[rules.manifest][package] not in self._coded:
            return False
        return not repository.in_code(name)

    def _text_of(self, page: str, source: str) -> str:
        """The file that a relative import means, if it is one of ours."""
        for folder in (posixpath.dirname(page), ""):
            place = posixpath.normpath(posixpath.join(folder, source))
            for stem in (place, posixpath.splitext(place)[0], f"{place}/index"):
                if stem in self._by_stem:
                    return "\n".join(decoded(self._repository.read(path)) for path in self._by_stem[stem])
        return ""

    def _is_lost_module(self, source: str, rules: DocRules) -> bool:
        """Whether it lies inside one of our packages, but no file, folder or line of the manifest has its name."""
        package = self._package_of(source, rules)
        if not package or package == source or PLACEHOLDER.search(source):
            return False
        repository, folder = self._repository, self._packages[rules.manifest][package]
        inside, manifest = source.removeprefix(f"{package}/"), repository.read(posixpath.join(folder, rules.manifest))
        last = posixpath.basename(inside).partition(".")[0]
        if re.fullmatch(r"v\d+", last) or last in self._stems or f"/{last}".encode() in manifest:
            return False
        return not repository.is_ignored(posixpath.join(folder, inside))

    def _package_of(self, source: str, rules: DocRules) -> str | None:
        packages, parts = self._packages.get(rules.manifest, {}), source.split("/")
        prefixes = ("/".join(parts[:count]) for count in range(len(parts), 0, -1))
        return next((prefix for prefix in prefixes if prefix in packages), None)

    @cached_property
    def _packages(self) -> dict[str, dict[str, str]]:
        """For each kind of manifest, the packages' names and their folders."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for manifest, pattern in {rules.manifest: rules.package_name for rules in DOC_RULES if rules.manifest}.items():
            for path in filter(self._repository.is_own_library, self._repository.namesakes(manifest)):
                for name in re.findall(pattern, decoded(self._repository.read(path))):
                    for spelling in (name, name.replace("-", "_")):
                        found[manifest].setdefault(spelling, posixpath.dirname(path))
        return found

    @cached_property
    def _coded(self) -> set[str]:
        """The folders that have parsed source somewhere inside."""
        paths = [path.split("/") for path in self._repository.sources]
        return {"/".join(parts[:depth]) for parts in paths for depth in range(len(parts))}

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._repository.sources:
            found[posixpath.splitext(path)[0]].append(path)
        return found

    @cached_property
    def _stems(self) -> set[str]:
        return {name.partition(".")[0] for name in self._repository.by_name}


class ScriptChecker:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._scripts: dict[str, dict[str, set[str]]] = {}  # by the command that runs them, then by folder
        for rules in DOC_RULES:
            if rules.scripts and rules.script_command not in self._scripts:
                by_folder = self._scripts[rules.script_command] = {}
                for path in repository.files:
                    if path.endswith(tuple(rules.script_files.split())):
                        names = rules.scripts(decoded(repository.read(path)))
                        by_folder.setdefault(posixpath.dirname(path), set()).update(names)

    def faults(self, page: str, mention: Mention) -> Iterator[DocFault]:
        if mention.language not in _SHELLS:
            return
        for command in self._scripts:
            for found in re.finditer(f"{_STARTS_A_COMMAND}({command}){_ENDS_A_COMMAND}", mention.text):
                whole, name = found.groups()
                if self._is_gone(page, command, name) and not (mention.is_past or PLACEHOLDER.search(name)):
                    yield 6, whole, f"`{whole}` runs a script or target that does not exist"

    def _is_gone(self, page: str, command: str, name: str) -> bool:
        """The reader stands at the root, in the page's folder, or in one that the page names."""
        by_folder, text = self._scripts[command], self._repository.pages[page]
        if not (is_about_the_project(page) or posixpath.dirname(page) in by_folder):
            return False
        folders = {"", posixpath.dirname(page), *re.findall(r"\bcd (?:\./)?([\w/-]*\w)", text)} & by_folder.keys()
        if not folders or any(fnmatchcase(name, glob) for folder in folders for glob in by_folder[folder]):
            return False
        if any(name in names and folder in text for folder, names in by_folder.items()):
            return False
        return not re.search(rf'(?m)"{name}":|^{name}:|{_MAKES_A_PROJECT}', text)
