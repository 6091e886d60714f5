"""Tells source files and definitions by their shape, and by each ecosystem's suffixes and keywords."""

import re
from functools import lru_cache

from fixwright.ecosystems import known
from fixwright.ecosystems.base import any_of
from fixwright.ecosystems.languages import is_test

SOURCE = frozenset(known().suffixes.split())
FOLDER_MODULES = frozenset(known().folder_modules.split())
LIBRARY = re.compile(rf"{any_of(known().library_folders)}[/\\]")  # in the path of a dependency or a standard library
_ASIDE = re.compile(
    rf"(?:^|/)(?:docs?|examples?|samples?|demos?|bench|benches|benchmarks?)/|{any_of(known().generated_paths)}"
)

_KEYWORD = any_of(map(re.escape, known().definition_keywords.split()))
DECLARES = rf"{_KEYWORD} +(?:\([^()]{{1,80}}\) +|self\.)?"
_DEFINITIONS = (
    rf"[ \t]*+(?:# *+(?=define))?(?:[a-z]++(?:\(\w+\))? ){{0,4}}?{DECLARES}(\w++)(?! \*| \w+[;,)])",  # def f, pub fn f
    r"(?:export |pub )?(?:const|let|var|val|static) (\w++)(?! \*| \w++(?! =))",  # a variable at the top level
    r"[ \t]*+(?:[\w$]++[. ]){0,4}(\w++) ?[:=] ?(?:async )?(?:function\b|\([^()]*+\) ?=>|\w++ ?=>)",  # f = () =>
    r"[ \t]*+(?:(?:async|static|get|set) )*+(\w++)\([^()]*+\)(?:: [^{]++| )?\{$",  # a method with no keyword
    r"[ \t]*+(?!(?:return|else|new|await|throw|raise|yield|assert|if|elif|while|for|with|case|go|defer|match|not)\b)"
    r"(?:[\w<][\w<>\[\],.?:]*+[ *&]++){1,6}(?:\w++::)?(\w++)\([^;]*+$",  # static int f(, public List<T> f(
    r"(\w++)(?:\([^;]*+$|(?:: [^=]++| *+)=[^=])",  # f( below its return type; CONSTANT =
    r"[ \t]*+(?:[\w<>\[\]]++ ){0,5}([A-Z][A-Z0-9_]++) *+=[^=]",  # a constant in a class or a block
)
_DEFINITION = re.compile("|".join(_DEFINITIONS))


def is_source(path: str) -> bool:
    return path.rpartition(".")[2] in SOURCE


@lru_cache(maxsize=50_000)
def is_sidelined(path: str) -> bool:
    """Whether this is a test, an example, or generated or vendored code: seldom where a fix belongs."""
    return is_test(path) or bool(_ASIDE.search(path))


def defined_by(line: str) -> str | None:
    """The name that this line of source defines."""
    found = _DEFINITION.match(line.rstrip())
    return found[found.lastindex or 0] if found else None
