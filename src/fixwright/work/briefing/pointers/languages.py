"""What source files and definitions look like in the common languages."""

import re
from functools import lru_cache

from fixwright.verify.testfiles import is_test

SOURCE = frozenset(
    re.findall(
        r"\S+",
        """py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte astro go rs java kt kts scala groovy clj c h cc cpp cxx
        hh hpp m mm cs fs vb swift rb rake php pl pm lua r jl dart ex exs erl hs ml zig nim sh bash ps1 sql tf sol""",
    )
)
PACKAGE_FILES = frozenset({"__init__", "index", "mod", "lib", "main"})  # these go by their folder's name

LIBRARY = re.compile(  # in the path of a dependency or of a standard library
    r"(?:-packages|node_modules|/lib/python[\d.]*|/rustc|\.cargo|/pkg/mod|/go/src|/gems|node:\w+|java\.base)[/\\]"
)
_ASIDE = re.compile(
    r"(?:^|/)(?:docs?|examples?|samples?|demos?|bench|benches|benchmarks?|dist|vendor|third_party|node_modules)/"
    r"|[.-]min\.js$|\.pb\.|_pb2\.py$|[._]generated\."
)

DECLARES = (
    r"(?:def|defp|class|fn|func|fun|function\*?|struct|enum|union|trait|interface|protocol|type|module|record|object"
    r"|sub|define|macro_rules!) +(?:\([^()]{1,80}\) +|self\.)?"
)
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
