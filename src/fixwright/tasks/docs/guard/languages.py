"""What is particular to each language's comments. This file is data: every pattern is a regular expression."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal

from fixwright.tasks.docs.guard import lexers


class Spacing(Enum):
    """How much the white space between tokens means."""

    FREE = auto()  # it only keeps tokens apart
    LINES = auto()  # a line break can end a statement
    EXACT = auto()  # all of it counts, but for blank lines and the ends of lines


NEVER = r"(?!)"


@dataclass(frozen=True)
class CommentRules:
    """How to find one language's comments, and which of them are code because a tool reads them."""

    reader: lexers.States | Literal["grammar", "python", "yaml"]
    spacing: Spacing = Spacing.EXACT
    line_directives: str = NEVER  # first words of a comment that acts on its own line or, standing alone, the next
    directives: str = NEVER  # first words of a comment that acts from its place in the code
    code_comments: str = NEVER  # the same, but matched anywhere in the comment, its mark included
    preamble: str = NEVER  # code that makes the comments just before it code as well
    block: str = NEVER  # a comment that makes the comments around it code as well
    passages: str = NEVER  # stretches of the file that a program reads or shows, comments and all
    passages_if: str = ""  # what a file must hold for those to count


ANY_LANGUAGE = CommentRules(
    {},
    line_directives=(
        r"(?i:noqa\b|nosec\b|nosonar\b|nosemgrep\b|no-?lint(?!begin|end)|pragma:? no ?(?:cover|branch))|noinspection\b"
        r"|lgtm ?\[|codeql ?\[|renovate:|(?:prettier|biome|dprint)-ignore(?!-)"
        r"|[\w-]{2,20}[-: ]{1,2}(?:disable|ignore)[-:](?:next|line)"
    ),
    directives=(
        r"(?:pragma|cspell|codespell|spell-checker|gitleaks|checkov|tfsec|trivy|spotless|vim?) ?:|NOLINT"
        r"|(?:formatter|lint|coverage):\w|(?:biome|prettier)-ignore|clang-format o(?:n|ff)|[LG]COVR?_EXCL|nocov:"
        r"|source(?:Mapping)?URL=|x-release-please|(?i:falls?[ -]?thr(?:ough|u))\W{0,5}\Z"
    ),
    code_comments=(
        r"-\*-.{1,100}-\*-|SPDX-License-Identifier|(?:^|[*/])[ \t]{0,8}@(?:license|preserve|swagger|openapi)\b"
        # Characters that end a comment for some compilers only, or that reorder what a reviewer sees.
        r"|[\0\r\x85\u2028\u2029\u202a-\u202e\u2066-\u2069]"
    ),
)
# Comments that act only within the first so many lines: a shebang, an encoding, a Dockerfile's settings.
AT_THE_TOP = {r"#!": 1, r"#.*coding[:=][ \t]*[-\w.]": 2, r"# ?(?:syntax|escape|check) ?=": 3}

PYTHON = CommentRules(
    "python",
    code_comments=(
        r"#\s*+(?:(?:type|pylint|pyright|mypy|ty|pyrefly|pytype|ruff|flake8|isort|fmt|yapf|autopep8|cython|distutils)"
        r" ?:|pyre-\w|numpydoc ignore|%%)"
    ),
    passages=r"^# /// [\w-]+$(?:\n#(?!.?///$).*)*+(?:\n# ///$)?",  # a script's metadata
)
# Python's docstrings that become a command's help, a tool's description, a schema or a grammar.
SHOWN_BY_DECORATOR = r"(?:.*\.)?(?:(?:\w+_)?(?:command|group|tool)|tool_plain|kernel_function|\w*magic)|.*mcp\.\w+"
SHOWN_BY_BASE = r"(?:.*\.)?(?:Signature|BaseTool|OpenAISchema)"
SHOWN_BY_CALL = r"(?:.*\.)?(?:\w*_tools?|\w*Tool|tool|from_function|command)|typer\.run|(?:fire\.)?Fire"
# Libraries that read docstrings, each with the decorators and the names by which it picks them.
SHOWN_BY_IMPORT = {
    "docopt": (NEVER, r"<module>"),
    "ply": (NEVER, r"[tp]_\w+"),
    "cmd cmd2": (NEVER, r"do_\w+"),
    "typer cyclopts": (r".*\.(?:callback|default)", NEVER),
    "invoke fabric nox": (r"(?:.*\.)?(?:task|session)", NEVER),
    "mcp fastmcp": (r".*\.(?:prompt|resource)", NEVER),
    "fastapi": (r".*\.(?:get|post|put|patch|delete|api_route)", NEVER),
}

JAVASCRIPT = CommentRules(
    "grammar",
    Spacing.LINES,
    line_directives=(
        r"ts-(?:ignore|expect-error)|Flow(?:FixMe|Expected|Ignore)|deno-(?:lint|fmt)-ignore(?!-)"
        r"|(?:istanbul|[cv]8) ignore (?:next|if|else)"
    ),
    directives=(
        r"tslint ?:|eslint-(?:disable|enable|env)|eslint [\w@/-]+ ?:|(?:oxlint|stylelint)-(?:dis|en)able|js[hl]int \w"
        r"|deno-\w+-ignore|(?:istanbul|[cv]8|node:coverage) (?:ignore|disable|enable)|ts-(?:no)?check"
        r"|webpack[A-Z]\w*:|vite-ignore|_{2}[A-Z_]+_{2} ?\*/"
    ),
    code_comments=(
        r"\A(?:/\* ?(?:globals?|exported) [\w$]+(?:[,:][\w$,:\s]*| ?)\*/|/// ?<(?:reference|amd-)|/\*::?\s)"
        r"|(?:^|[*/])[ \t]{0,8}@(?:jsx\w*|flow|noflow|(?:jest|vitest)-environment|ngInject|refresh|__\w+__)\b"
    ),
)
GO = CommentRules(
    "grammar",
    Spacing.LINES,
    line_directives=r"lint:ignore|\+build\b",
    directives=r"revive ?:",
    code_comments=(
        r"\A//(?:[a-z0-9]+:[a-z0-9]|line |export |extern |sys(?:nb)?\s)|\A// ?\+[a-z]|\A/\*line "
        r"|\A//\s*@(?:Summary|Description|Param|Success|Failure|Router)\b"
    ),
    preamble=r'(?:import\s*(?:\(\s*)?)?"C"',
)
GO_TEST = replace(GO, block=r"(?i)/[/*]\s*(?:unordered )?output:")
RUST = CommentRules(
    "grammar",
    Spacing.FREE,
    directives=r"cbindgen ?:",
    code_comments=r"\A//[@~]",
    # An item whose doc comments a macro turns into help, a schema or a message.
    passages=(
        r"^(?:[ \t]*+(?:///|#\[).*\n){0,200}?([ \t]*+)#\[derive\([^)]*"
        r"\b(?:Parser|Args|Subcommand|ValueEnum|StructOpt|FromArgs|Bpaf|JsonSchema|ToSchema|displaydoc)\b"
        r"(?s:.*?)(?:^\1\}|^\1(?:pub\S* )?struct [^{\n]*;$|\Z)"
    ),
    passages_if=r"\b(?:clap|structopt|argh|bpaf|schemars|utoipa|displaydoc|JsonSchema|Parser)\b",
)
JAVA = CommentRules(
    "grammar",
    Spacing.FREE,
    line_directives=r"NOPMD|NON-NLS",
    directives=r"CHECKSTYLE ?:",
    # Java decodes \u escapes before it looks for comments: one can end the comment, and a malformed one is an error.
    code_comments=r"(?<!\\)(?:\\\\)*+\\u++(?i:000[ad]|002[af]|(?![0-9a-f]{4}))",
)
# C's grammar cannot parse code that leans on the preprocessor, so C is read by its tokens.
C = CommentRules(
    lexers.c(),
    Spacing.FREE,
    line_directives=r"cppcheck-suppress",
    directives=r"IWYU pragma|NOTREACHED|ARGSUSED",
    code_comments=r"\A/\*\[clinic",
)
SHELL = CommentRules(
    lexers.shell(),
    directives=r"shellcheck [\w-]+=",
    code_comments=r"\A#(?:SBATCH|PBS|compdef|\$ )",
    passages=r"(?s:.+)",  # a script that prints its own comments as its help
    passages_if=r"""\b(?:sed|grep|awk|head)\b.*[ <]"?\$\{?(?:0|BASH_SOURCE)\b""",
)
MAKE = CommentRules(lexers.MAKE, passages=r"^##.*", passages_if=r"MAKEFILE_LIST")  # what `make help` prints
YAML = CommentRules(
    "yaml",
    directives=r"(?:zizmor|yaml-language-server) ?:|yamllint (?:dis|en)able|shellcheck [\w-]+=",
    code_comments=r"\{[{%]|\A#(?:@|cloud-config)|\A# ?@package",
)
RUBY = CommentRules(
    lexers.ruby(),
    code_comments=r"#\s*+(?:rubocop|standard|typed|frozen[_-]string[_-]literal|shareable_constant_value) ?:|\A#:",
)
PHP = CommentRules(
    lexers.php(),
    Spacing.FREE,
    directives=r"phpcs ?:",
    code_comments=r"@[A-Z]\w*+[(\\]|@(?:dataProvider|depends|test|phpstan-ignore|psalm-suppress|codeCoverageIgnore\w*)\b",
)
_STYLELINT = r"stylelint-(?:dis|en)able"

# Keys are endings of a file's name, or whole names. The first that fits wins.
_RULES = {
    ".py .pyi .pyw": PYTHON,
    ".js .jsx .mjs .cjs .ts .tsx .mts .cts": JAVASCRIPT,
    "_test.go": GO_TEST,
    ".go": GO,
    ".rs": RUST,
    ".java": JAVA,
    ".c .h .cc .cpp .cxx .hh .hpp .hxx .cu .cuh .mm": C,
    ".cs": CommentRules(lexers.CSHARP, Spacing.FREE, directives=r"ReSharper (?:disable|restore)"),
    ".kt .kts": CommentRules(lexers.KOTLIN, Spacing.LINES, directives=r"ktlint-(?:dis|en)able"),
    ".scala": CommentRules(lexers.SCALA, code_comments=r"\A//>"),
    ".swift": CommentRules(lexers.SWIFT, directives=r"swift(?:lint|format|-tools-version) ?:"),
    ".dart": CommentRules(lexers.DART, Spacing.FREE, code_comments=r"\A// ?(?:ignore(?:_for_file)?:|@dart)"),
    ".proto": CommentRules(lexers.PROTOBUF, Spacing.FREE),
    ".css": CommentRules(lexers.css(line_comments=False), directives=_STYLELINT),
    ".scss .less": CommentRules(lexers.css(line_comments=True), directives=_STYLELINT),
    ".sh .bash": SHELL,
    ".mk Makefile makefile GNUmakefile": MAKE,
    ".dockerfile Dockerfile Containerfile": CommentRules(lexers.DOCKERFILE, directives=r"hadolint [\w-]+="),
    ".yml .yaml": YAML,
    ".mdx": CommentRules(lexers.mdx()),
    ".toml": CommentRules(lexers.TOML, code_comments=r"\A#:schema"),
    ".rb .rake .gemspec Gemfile Rakefile": RUBY,
    ".php": PHP,
    ".lua": CommentRules(lexers.LUA, Spacing.LINES, directives=r"luacheck ?:", code_comments=r"\A--- ?@diagnostic"),
}
_BY_NAME = {name: rules for names, rules in _RULES.items() for name in names.split()}


def comment_rules(path: str) -> CommentRules | None:
    """The rules for this file's language, if the guard knows it."""
    name = path.rpartition("/")[2]
    for key, rules in _BY_NAME.items():
        if name == key or (key[0] in "._" and name.endswith(key)):
            return rules
    return None
