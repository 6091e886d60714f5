"""What holds for comments in any language, and the languages that only the guard knows."""

import re

from fixwright.ecosystems.base import lexers
from fixwright.ecosystems.base.doc_rules import DocRules, Spacing


def _make_targets(text: str) -> list[str]:
    """Words that variables hold count too, since a rule may take its targets from them."""
    text = re.sub(r"(?m)^(?:\t|\.PHONY).*|#.*", "", text.replace("\\\n", " "))
    if re.search(r"(?m)^-?include (?![\w./-]+\.mk\s*$)", text):
        return ["*"]
    text = re.sub(r"\$[({]\w++[)}]", "$", text)
    targets = " ".join(re.findall(r"(?m)^([^:=\n]++):(?!:?=)", text)).split()
    values = re.findall(r"[\w-]++", " ".join(re.findall(r"=(.*)", text)))
    return [re.sub(r"[%$]", "*", target) for target in targets if target.strip("$")] + values


ANY_LANGUAGE = DocRules(
    "",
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

SHELL = DocRules(
    ".sh .bash",
    lexers.shell(),
    directives=r"shellcheck [\w-]+=",
    code_comments=r"\A#(?:SBATCH|PBS|compdef|\$ )",
    passages=r"(?s:.+)",  # a script that prints its own comments as its help
    passages_if=r"""\b(?:sed|grep|awk|head)\b.*[ <]"?\$\{?(?:0|BASH_SOURCE)\b""",
)
MAKE = DocRules(
    ".mk Makefile makefile GNUmakefile",
    lexers.MAKE,
    passages=r"^##.*",  # what `make help` prints
    passages_if=r"MAKEFILE_LIST",
    script_files=".mk Makefile makefile",
    script_command=r"make (?:-j ?\d*+ |\w++=\S++ )*+(\w[\w-]*+)",
    scripts=_make_targets,
)
YAML = DocRules(
    ".yml .yaml",
    "yaml",
    directives=r"(?:zizmor|yaml-language-server) ?:|yamllint (?:dis|en)able|shellcheck [\w-]+=",
    code_comments=r"\{[{%]|\A#(?:@|cloud-config)|\A# ?@package",
)
_STYLELINT = r"stylelint-(?:dis|en)able"

DOC_RULES = (
    SHELL,
    MAKE,
    YAML,
    DocRules(".kt .kts", lexers.KOTLIN, Spacing.LINES, directives=r"ktlint-(?:dis|en)able"),
    DocRules(".scala", lexers.SCALA, code_comments=r"\A//>"),
    DocRules(".swift", lexers.SWIFT, directives=r"swift(?:lint|format|-tools-version) ?:"),
    DocRules(".dart", lexers.DART, Spacing.FREE, code_comments=r"\A// ?(?:ignore(?:_for_file)?:|@dart)"),
    DocRules(".proto", lexers.PROTOBUF, Spacing.FREE),
    DocRules(".css", lexers.css(line_comments=False), directives=_STYLELINT),
    DocRules(".scss .less", lexers.css(line_comments=True), directives=_STYLELINT),
    DocRules(".dockerfile Dockerfile Containerfile", lexers.DOCKERFILE, directives=r"hadolint [\w-]+="),
    DocRules(".mdx", lexers.mdx()),
    DocRules(".toml", lexers.TOML, code_comments=r"\A#:schema"),
    DocRules(".lua", lexers.LUA, Spacing.LINES, directives=r"luacheck ?:", code_comments=r"\A--- ?@diagnostic"),
)
