"""Docstrings whose parameters no longer match the signature."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Literal

from fixwright.tasks.docs.finder.findings import Finding, Scored
from fixwright.tasks.docs.finder.outline import Definition, Module

_HEADING = r"(?:Keyword |Other )?(?:Args|Arguments|Parameters|Params)"
# What shows that a docstring lists parameters in a style. One docstring may mix them.
_LISTS: dict[Literal["google", "numpy", "sphinx"], re.Pattern[str]] = {
    "google": re.compile(rf"{_HEADING}: *+\n"),
    "numpy": re.compile(rf"{_HEADING} *+\n\s*+---"),
    "sphinx": re.compile(r"[:@](?:param|arg|keyword)"),
}
_NAMES = re.compile(r"(?:- )?([\w*\\`]++(?:, ?[\w*\\`]++)*+)(?: ?\(.*)?")
_NOT_PARAMETERS = re.compile(r"[A-Z][a-z]+|None|\d\w*|_+|self|cls|m(?:eta)?cl?s|k?w?args|kwds?")
# Any other decorator may add, remove or rename parameters.
_KEEPS_SIGNATURE = re.compile(r"(\w+\.)*(\w*method|\w*cache|\w*contextmanager|override|final|setter)")


def stale_parameters(module: Module) -> Iterator[Scored]:
    """Parameters that are documented but gone, then parameters that a list of the others leaves out."""
    for definition in module.walk():
        function = _constructor(definition) if definition.scope else definition
        # A property's parameters are those of what it returns.
        if function and definition.docstring and not any(name.endswith("property") for name in function.decorators):
            yield from _compare(module, definition, function)


def _compare(module: Module, definition: Definition, function: Definition) -> Iterator[Scored]:
    listed = _documented(definition.docstring or "")
    if not listed:
        return
    left_out = _left_out(function, f"{definition.docstring} {function.docstring}")
    gone = _gone(function, listed, left_out)
    public = module.in_library and not re.search(r"(^|\.)_(?!_)", definition.name)
    if not gone and (not public or _is_wrapped(function) or _has_own_list(definition, module)):
        return
    yield from parameter_faults(module.path, definition.line, definition.name, gone, left_out, public)


def parameter_faults(
    path: str, line: int, name: str, gone: list[str], left_out: list[str], public: bool
) -> Iterator[Scored]:
    """The finding, in any language, if a comment documents parameters that are `gone` or leaves others out."""
    faults = []
    if gone:
        faults.append(f"documents {_some(gone)}, which it does not take")
    if left_out:
        faults.append(f"leaves {_some(left_out)} out of its parameters")
    if faults:
        message = f"`{name}` {', and '.join(faults)}"
        score = (6 if gone else 1) + 2 * public
        yield score, Finding(path, line, "signature", name, message)


def _left_out(function: Definition, text: str) -> list[str]:
    is_bound = "." in function.name and "staticmethod" not in function.decorators
    parameters = function.parameters[1:] if is_bound else function.parameters
    mentioned = set(re.findall(r"\w+", text))
    return [
        name for name in parameters if not (name in mentioned or name[0] in "*_" or _NOT_PARAMETERS.fullmatch(name))
    ]


def _gone(function: Definition, listed: list[str], left_out: list[str]) -> list[str]:
    """Where the function may take more than its signature shows, only a near miss or a displaced name counts."""
    taken = [name.lstrip("*") for name in function.parameters]
    gone = [name for name in listed if name not in taken and not _NOT_PARAMETERS.fullmatch(name)]
    if any(name[0] == "*" for name in function.parameters) or (_is_wrapped(function) and not left_out):
        replaced = displaced(gone, listed, [name for name in taken if name not in ("self", "cls")], left_out)
        return [name for name in gone if name in replaced or get_close_matches(name, left_out, cutoff=0.8)]
    return gone


def displaced(gone: list[str], listed: list[str], parameters: Sequence[str], left_out: list[str]) -> list[str]:
    """The documented names in whose place the signature has an undocumented one."""
    return [name for name, taken in zip(listed, parameters, strict=False) if name in gone and taken in left_out]


def _is_wrapped(function: Definition) -> bool:
    return not all(map(_KEEPS_SIGNATURE.fullmatch, function.decorators))


def _constructor(definition: Definition) -> Definition | None:
    """The `__init__` that a class's docstring describes, unless something else has a say in the class's arguments."""
    methods = definition.scope.definitions if definition.scope else {}
    shared = "__new__" in methods or "__init_subclass__" in methods
    return methods["__init__"][-1] if "__init__" in methods and not shared else None


def _has_own_list(definition: Definition, module: Module) -> bool:
    """Whether this is a constructor whose class's docstring may describe the rest of its parameters."""
    owner = definition.name.removesuffix(".__init__")
    return owner != definition.name and any(
        _documented(item.docstring or "") for item in module.scope.definitions.get(owner, ())
    )


def _some(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:4]) + (f" and {len(names) - 4} more" if names[4:] else "")


def _documented(docstring: str) -> list[str]:
    """The parameters that a docstring lists. Lines that merely sit in the list, such as a note, are not taken."""
    names = []
    for style, sign in _LISTS.items():
        if sign.search(docstring):
            for entry in filter(None, map(_NAMES.fullmatch, _entries(docstring, style))):
                names += re.findall(r"\w+", entry[1].replace("\\", ""))
    return list(dict.fromkeys(names))


def _entries(docstring: str, style: Literal["google", "numpy", "sphinx"]) -> Iterator[str]:
    """griffe is given the text alone, so it has no code to import."""
    import griffe

    # It knows no Epydoc, and takes a heading only after a blank line.
    text = re.sub(r"(?m)^([ \t]*+)@(?=param )", r"\1:", docstring)
    text = re.sub(rf"\n(?=[ \t]*+{_HEADING}: *+\n)", "\n\n", text)
    for section in griffe.Docstring(text).parse(style, warnings=False):
        if isinstance(section, griffe.DocstringSectionParameters | griffe.DocstringSectionOtherParameters):
            for entry in section.value:
                if style != "numpy" or entry.annotation or entry.description:
                    yield entry.name
