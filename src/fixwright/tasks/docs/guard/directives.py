"""Comments that a compiler, a linter or another tool reads, and so are code."""

import re
from collections.abc import Hashable, Iterator, Sequence

from fixwright.tasks.docs.guard.grammars import CODE, COMMENT, SPACE, TEXT
from fixwright.tasks.docs.guard.pieces import Piece

# These act on their own line or, when they stand alone, on the next.
_ON_A_LINE = re.compile(
    r"(?:\A\W{1,8}|[#;] ?|// ?)(?:"
    r"(?i:noqa\b|nosec\b|nosonar\b|nosemgrep\b|no-?lint(?!begin|end)|pragma:? no ?(?:cover|branch))|noinspection\b"
    r"|ts-(?:ignore|expect-error)|Flow(?:FixMe|Expected|Ignore)|lint:ignore|lgtm ?\[|codeql ?\[|NOPMD|NON-NLS"
    r"|(?:prettier|biome|deno-lint|deno-fmt|dprint)-ignore(?!-)|(?:istanbul|[cv]8) ignore (?:next|if|else)"
    r"|[\w-]{2,20}[-: ]{1,2}(?:disable|ignore)[-:](?:next|line)|cppcheck-suppress|renovate:|\+build\b)"
)
# These act from where they stand in the code, whatever comments follow.
_IN_PLACE = re.compile(
    r"(?:\A\W{1,8}|[#;] ?|// ?)(?:"
    r"(?:pragma|swiftlint|swiftformat|swift-tools-version|tslint|phpcs|luacheck|cspell|codespell|spell-checker|gitleaks"
    r"|checkov|tfsec|trivy|zizmor|revive|cbindgen|spotless|CHECKSTYLE|yaml-language-server|vim?) ?:"
    r"|(?:formatter|lint|coverage):\w"
    r"|eslint-(?:disable|enable|env)|eslint [\w@/-]+ ?:|(?:oxlint|stylelint|ktlint)-(?:dis|en)able|js[hl]int \w"
    r"|(?:biome|deno-\w+|prettier)-ignore|(?:istanbul|[cv]8|node:coverage) (?:ignore|disable|enable)"
    r"|ts-(?:no)?check|(?:shellcheck|hadolint) [\w-]+=|yamllint (?:dis|en)able|clang-format o(?:n|ff)|IWYU pragma"
    r"|ReSharper (?:disable|restore)|NOLINT|[LG]COVR?_EXCL|NOTREACHED|ARGSUSED|nocov:|source(?:Mapping)?URL="
    r"|webpack[A-Z]\w*:|vite-ignore|x-release-please|_{2}[A-Z_]+_{2} ?\*/|(?i:falls?[ -]?thr(?:ough|u))\W{0,5}\Z)"
    r"|\A(?:/\* ?(?:globals?|exported) [\w$]+(?:[,:][\w$,:\s]*| ?)\*/|/// ?<(?:reference|amd-)"
    r"|#:schema|/\*::?\s|/\*\[clinic)|-\*-.{1,100}-\*-|SPDX-License-Identifier"
    r"|(?:^|[*/])[ \t]{0,8}@(?:jsx\w*|flow|noflow|license|preserve|(?:jest|vitest)-environment|ngInject|refresh"
    r"|phpstan-ignore|psalm-suppress|codeCoverageIgnore\w*|__\w+__)\b"
    # Characters that end a comment for some compilers only, or that reorder what a reviewer sees.
    r"|[\0\r\x85\u2028\u2029\u202a-\u202e\u2066-\u2069]",
    re.MULTILINE,
)
# These act only within the first so many lines.
_AT_THE_TOP = (
    (re.compile(r"\A#!"), 1),
    (re.compile(r"\A#.*coding[:=][ \t]*[-\w.]"), 2),
    (re.compile(r"\A# ?(?:syntax|escape|check) ?="), 3),
)


def directives(pieces: Sequence[Piece], own: str) -> Iterator[tuple[Hashable, int]]:
    """Each comment that is code, with all that decides what it acts on, and its line. `own` matches more of them."""
    line, lines, code_on = 1, [], dict[int, int]()
    for kind, text in pieces:
        lines.append(line)
        if kind == CODE and not text.isspace():
            code_on[line] = code_on.get(line, 0) + 1
        line += text.count("\n")

    tokens, previous = 0, SPACE
    for index, ((kind, text), line) in enumerate(zip(pieces, lines, strict=True)):
        if kind == COMMENT:
            beside = code_on.get(line, 0)
            place = (text, tokens, beside, index == 0 or pieces[index - 1].text.endswith("\n"))
            if any(line <= limit and pattern.match(text) for pattern, limit in _AT_THE_TOP):
                yield (place, "coding" in text or line), line
            elif _ON_A_LINE.search(text):
                ends_docstring = previous == TEXT and "\n" not in pieces[index - 1].text
                below = 0 if beside or ends_docstring else code_on.get(line + text.count("\n") + 1, 0)
                yield (place, below), line
            elif _IN_PLACE.search(text) or re.search(own, text):
                # A type comment for a function or a module must come before its docstring.
                yield (place, previous == TEXT and "type:" in text), line
        elif kind != SPACE:
            tokens, previous = tokens + (kind == CODE), kind
