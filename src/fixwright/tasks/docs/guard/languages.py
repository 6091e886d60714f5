"""The languages whose comments the guard can tell from their code."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from fixwright.tasks.docs.guard import grammars
from fixwright.tasks.docs.guard.grammars import CHARACTER, DOUBLE, RAW_BLOCK, SINGLE, TEXT_BLOCK, States, c_like


class Layout(Enum):
    """How much the white space between tokens means."""

    FREE = auto()  # it only keeps tokens apart
    LINES = auto()  # a line break can end a statement
    EXACT = auto()  # all of it counts, but for blank lines and the ends of lines


@dataclass(frozen=True)
class Language:
    """How to read one language."""

    reader: States | Literal["python", "yaml"]
    layout: Layout = Layout.EXACT
    directives: str = r"(?!)"  # comments that are code in this language only
    preamble: str = r"(?!)"  # code that makes the comments just before it code as well
    block: str = r"(?!)"  # a comment that makes the comments around it code as well


_ESCAPE, _NO_ESCAPE, _HOLE = r"\\.", r"(?!)", r"\$\{"
_PYTHON_DIRECTIVES = (
    r"#\s*+(?:(?:type|pylint|pyright|mypy|ty|pyrefly|pytype|ruff|flake8|isort|fmt|yapf|autopep8|cython|distutils) ?:"
    r"|pyre-\w|numpydoc ignore|%%)"
)
_RUBY_DIRECTIVES = r"#\s*+(?:rubocop|standard|typed|frozen[_-]string[_-]literal|shareable_constant_value) ?:|\A#:"
_GO = c_like(DOUBLE, SINGLE, r"`[^`]*`?")
_GO_DIRECTIVES = r"\A//(?:[a-z0-9]+:[a-z0-9]|line |export |extern |sys(?:nb)?\s)|\A// ?\+[a-z]|\A/\*line "
_CGO = r'(?:import\s*(?:\(\s*)?)?"C"'
_RUST = c_like(r'[bc]?r(#*+)".*?(?:"\1|\Z)', r'"(?:[^"\\]|\\.)*+"?', CHARACTER, nested=True)
_KOTLIN = c_like(
    CHARACTER, r"`[^`\n]*`", nested=True, templates=(('"""', '"{3,}', _HOLE, _NO_ESCAPE), ('"', '"', _HOLE, _ESCAPE))
)
_SCALA = c_like(
    CHARACTER,
    rf"(?<!\w)(?:{RAW_BLOCK}|{DOUBLE})",
    nested=True,
    templates=(('"""', '"{3,}', _HOLE, r"\$\$"), ('"', '"', _HOLE, r"\\.|\$\$")),
)
_SWIFT = c_like(
    r'(?<!#)(#++)(?:".*?(?:"\1|\Z)|/.*?(?:/\1|\Z))|\\/',
    nested=True,
    templates=tuple((quote, quote, r"\\\(", _ESCAPE) for quote in ('"""', '"')),
)
_DART = c_like(
    r"""r('''|\"\"\"|'|").*?(?:\1|\Z)""",
    nested=True,
    templates=tuple((quote, quote, _HOLE, _ESCAPE) for quote in ('"""', "'''", '"', "'")),
)
_CSHARP = c_like(
    r'\$*+("{3,}+).*?(?:\1|\Z)|@"(?:[^"]|"")*+"?|#[^\n]*\n',
    DOUBLE,
    SINGLE,
    templates=((r'(?:\$@|@\$)"', '"', r"\{(?!\{)", r'""|\{\{'), (r'\$"', '"', r"\{(?!\{)", r"\\.|\{\{")),
)

# Keys are endings of a file's name, or whole names. The first that fits wins.
_LANGUAGES = {
    ".py .pyi .pyw": Language("python", directives=_PYTHON_DIRECTIVES),
    ".js .jsx .mjs .cjs .tsx": Language(grammars.javascript(jsx=True), Layout.LINES),
    ".ts .mts .cts": Language(grammars.javascript(jsx=False), Layout.LINES),
    "_test.go": Language(_GO, Layout.LINES, _GO_DIRECTIVES, _CGO, block=r"(?i)/[/*]\s*(?:unordered )?output:"),
    ".go": Language(_GO, Layout.LINES, _GO_DIRECTIVES, _CGO),
    ".rs": Language(_RUST, Layout.FREE, r"\A//[@~]"),
    # Java decodes \u escapes before it looks for comments: one can end the comment, and a malformed one is an error.
    ".java": Language(
        c_like(TEXT_BLOCK, DOUBLE, SINGLE),
        Layout.FREE,
        r"(?i)(?<!\\)(?:\\\\)*+\\(?-i:u)++(?:000[ad]|002[af]|(?![0-9a-f]{4}))",
    ),
    ".c .h .cc .cpp .cxx .hh .hpp .hxx .cu .cuh .mm": Language(grammars.c(), Layout.FREE),
    ".cs": Language(_CSHARP, Layout.FREE),
    ".kt .kts": Language(_KOTLIN, Layout.LINES),
    ".scala": Language(_SCALA, directives=r"\A//>"),
    ".swift": Language(_SWIFT),
    ".dart": Language(_DART, Layout.FREE, r"\A// ?(?:ignore(?:_for_file)?:|@dart)"),
    ".proto": Language(c_like(DOUBLE, SINGLE), Layout.FREE),
    ".css": Language(grammars.css(line_comments=False)),
    ".scss .less": Language(grammars.css(line_comments=True)),
    ".sh .bash": Language(grammars.shell(), directives=r"\A#(?:SBATCH|PBS|compdef|\$ )"),
    ".mk Makefile makefile GNUmakefile": Language(grammars.MAKE),
    ".dockerfile Dockerfile Containerfile": Language(grammars.DOCKERFILE),
    ".yml .yaml": Language("yaml", directives=r"\{[{%]|\A#(?:@|cloud-config)|\A# ?@package"),
    ".mdx": Language(grammars.mdx()),
    ".toml": Language(grammars.TOML),
    ".rb .rake .gemspec Gemfile Rakefile": Language(grammars.ruby(), directives=_RUBY_DIRECTIVES),
    ".php": Language(grammars.php(), Layout.FREE, r"@[A-Z]\w*+[(\\]|@(?:dataProvider|depends|test)\b"),
    ".lua": Language(grammars.LUA, Layout.LINES, r"\A--- ?@diagnostic"),
}
_BY_NAME = {name: language for names, language in _LANGUAGES.items() for name in names.split()}


def language_of(name: str) -> Language | None:
    """The language of the file with this name, if the guard knows it."""
    return next(
        (language for key, language in _BY_NAME.items() if name == key or (key[0] in "._" and name.endswith(key))), None
    )
