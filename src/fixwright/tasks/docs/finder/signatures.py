"""Docstrings whose parameters no longer match the signature."""

import re
from collections.abc import Iterator
from itertools import islice

from fixwright.tasks.docs.finder.findings import Finding, Scored
from fixwright.tasks.docs.finder.outline import Definition, Module

_STYLES = {
    "NumPy": re.compile(r"\n[ \t]*+(?:Parameters|Returns|Yields|Raises) *+\n[ \t]*+---"),
    "Google": re.compile(r"\n[ \t]*+(?:Args|Arguments|Parameters|Returns|Yields|Raises): *+\n"),
    "Sphinx": re.compile(r":(?:param |returns?:|rtype:|raises? )"),
    "Epydoc": re.compile(r"@(?:param |returns?:|rtype:)"),
}
_FIELD = re.compile(r"\n([ \t]*+)[:@](?:param|parameter|arg|argument|keyword) ([^:\n]{1,200}):")
_HEADING = re.compile(
    r"\n([ \t]*+)(?:(?:Keyword |Other )?(?:Args|Arguments|Parameters)|Params)(: *+| *+\n[ \t]*+-{3,}+ *+)\n"
)
_NAMES = r"((?:[\\*`]*+\w++`*+, ?)*+[\\*`]*+\w++`*+)"
_GOOGLE_ENTRY = re.compile(rf"(?:- )?{_NAMES}(?: ?\(.*| ?:(?!//).*)")
_NUMPY_ENTRY = re.compile(rf"{_NAMES}(?: ?:.*)?")
_NOT_PARAMETERS = re.compile(r"[A-Z][a-z]+|None|\d\w*|_+|self|cls|m(?:eta)?cl?s|k?w?args|kwds?")
# Any other decorator may add, remove or rename parameters.
_KEEPS_SIGNATURE = re.compile(r"(\w+\.)*(\w*method|\w*cache|\w*contextmanager|override|final|setter)")


def style_of(docstring: str) -> str | None:
    """The convention that a docstring follows, if it shows one."""
    return next((style for style, sign in _STYLES.items() if sign.search(docstring)), None)


def stale_parameters(module: Module) -> Iterator[Scored]:
    """Parameters that are documented but gone, then parameters that a list of the others leaves out."""
    for definition in module.walk():
        function = _constructor(definition) if definition.scope else definition
        if not function or not definition.docstring or not (listed := _documented(definition.docstring)):
            continue
        if any(name.endswith("property") for name in function.decorators):
            continue  # its parameters are those of what it returns
        taken = [name.lstrip("*") for name in function.parameters]
        mentioned = set(re.findall(r"\w+", f"{definition.docstring} {function.docstring}"))
        gone = [name for name in listed if name not in taken and not _NOT_PARAMETERS.fullmatch(name)]
        left_out = [
            name
            for name in function.parameters[1 if "." in function.name and _is_bound(function) else 0 :]
            if name not in mentioned and name[0] not in "*_" and not _NOT_PARAMETERS.fullmatch(name)
        ]
        wrapped = not all(map(_KEEPS_SIGNATURE.fullmatch, function.decorators))
        if any(name[0] == "*" for name in function.parameters) or (wrapped and not left_out):
            gone = [name for name in gone if _misspelt(name, left_out)]
        public = module.in_library and not re.search(r"(^|\.)_(?!_)", definition.name)
        if not gone and (not public or wrapped or _has_own_list(definition, module)):
            continue
        faults = [f"documents {_some(gone)}, which it does not take"] if gone else []
        faults += [f"leaves {_some(left_out)} out of its parameters"] if left_out else []
        if faults:
            message = f"`{definition.name}` {', and '.join(faults)}"
            score = (6 if gone else 1) + 2 * public
            yield score, Finding(module.path, definition.line, "signature", definition.name, message)


def _constructor(definition: Definition) -> Definition | None:
    """The `__init__` that a class's docstring describes, unless something else has a say in the class's arguments."""
    methods = definition.scope.definitions if definition.scope else {}
    shared = "__new__" in methods or "__init_subclass__" in methods
    return methods["__init__"][-1] if "__init__" in methods and not shared else None


def _is_bound(method: Definition) -> bool:
    return "staticmethod" not in method.decorators


def _has_own_list(definition: Definition, module: Module) -> bool:
    """Whether this is a constructor whose class's docstring may describe the rest of its parameters."""
    owner = definition.name.removesuffix(".__init__")
    return owner != definition.name and any(
        _documented(item.docstring or "") for item in module.scope.definitions.get(owner, ())
    )


def _misspelt(name: str, candidates: list[str]) -> bool:
    from difflib import get_close_matches

    return bool(get_close_matches(name, candidates, cutoff=0.8))


def _some(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:4]) + (f" and {len(names) - 4} more" if names[4:] else "")


def _documented(docstring: str) -> list[str]:
    """The parameters that a docstring lists. Lines that merely sit in the list, such as a note, are not taken."""
    fields, headings = _FIELD.findall(f"\n{docstring}"), list(islice(_HEADING.finditer(f"\n{docstring}"), 8))
    if not fields and not headings:
        return []
    # A list that is indented further belongs to an example, or to a callback that the docstring describes.
    margin = min(map(len, re.findall(r"\n([ \t]*+)\S", docstring)), default=0)
    entries = [field.split()[-1] for indent, field in fields if field.strip() and len(indent) <= margin]
    for heading in (heading for heading in headings if len(heading[1]) <= margin):
        entries += _entries(heading.string[heading.end() :], len(heading[1]), underlined="-" in heading[2])
    return list(dict.fromkeys(re.findall(r"\w+", " ".join(entries).replace("\\", ""))))


def _entries(section: str, margin: int, underlined: bool) -> Iterator[str]:
    lines = [(len(line) - len(line.lstrip()), line.strip()) for line in section.split("\n") if line.strip()]
    for (indent, text), (next_indent, next_text) in zip(lines, [*lines[1:], (0, "")], strict=False):
        ended = next_text.startswith("---") if underlined else indent <= margin and text.endswith(":")
        if ended or indent < lines[0][0]:
            return
        entry = (_NUMPY_ENTRY if underlined else _GOOGLE_ENTRY).fullmatch(text)
        if entry and indent == lines[0][0] and (":" in text or next_indent > indent):
            yield entry[1]
