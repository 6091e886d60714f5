"""Where comments and literals begin and end in languages with no grammar, as tables for Pygments' `RegexLexer`.

Pygments' own lexers for these languages are made for colouring, and take some code for comments: the end of
`#define URL "http://x"`, or lines in a shell's here-document. A guard cannot afford that.
A closing delimiter is optional throughout, so that an unclosed literal is read once and not once per opener.
"""

from typing import Any

Rule = tuple[Any, ...]
States = dict[str, list[Rule]]

# What a rule yields. A `NESTED` run is one comment, in parts; `TEXT` is the prose of a file that also holds code.
CODE, SPACE, COMMENT, NESTED, TEXT = "Code", "Space", "Comment", "Nested", "Text"

_DOUBLE = r'"(?:[^"\\\n]|\\.)*+"?'
_SINGLE = r"'(?:[^'\\\n]|\\.)*+'?"
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,9})'"
_TEXT_BLOCK = r'"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?'
_RAW_BLOCK = r'""".*?(?:"{3,}|\Z)'
_ESCAPE, _NO_ESCAPE, _HOLE = r"\\.", r"(?!)", r"\$\{"

_BLANK: Rule = (r"[ \t\n\f]+", SPACE)
_LINE: Rule = (r"//[^\n]*", COMMENT)
_BLOCK: list[Rule] = [(r"/\*.*?\*/", COMMENT), (r"/\*.*", CODE)]
_NUMBER = r"\.?\d(?:[eEpP][+-]|'(?=\w)|[\w.])*+"
_REST: list[Rule] = [(rf"{_NUMBER}|[\w$]+|.", CODE)]


def _until(closer: str, hole: str, escape: str) -> list[Rule]:
    """The inside of a string with code in its holes."""
    inside = "parentheses" if hole.endswith(r"\(") else "braces"
    return [(hole, CODE, inside), (escape, CODE), (closer, CODE, "#pop"), (r"\w+|.", CODE)]


def _c_like(*literals: str, nested: bool = False, templates: tuple[tuple[str, str, str, str], ...] = ()) -> States:
    """A language with `//` and `/* */`. A template is its opener, its closer, a hole's opener and an escape."""
    root: list[Rule] = [_BLANK, _LINE, *([(r"/\*", NESTED, "comment")] if nested else _BLOCK)]
    root += [(literal, CODE) for literal in literals]
    root += [(opener, CODE, f"in {opener}") for opener, *_ in templates]
    return {
        "root": root + _REST,
        "braces": [(r"\{", CODE, "#push"), (r"\}", CODE, "#pop"), *root, *_REST],
        "parentheses": [(r"\(", CODE, "#push"), (r"\)", CODE, "#pop"), *root, *_REST],
        "comment": [(r"/\*", NESTED, "#push"), (r"\*/", NESTED, "#pop"), (r"[^*/\0]+|[*/]", NESTED)],
        **{f"in {opener}": _until(*rest) for opener, *rest in templates},
    }


KOTLIN = _c_like(
    _CHARACTER, r"`[^`\n]*`", nested=True, templates=(('"""', '"{3,}', _HOLE, _NO_ESCAPE), ('"', '"', _HOLE, _ESCAPE))
)
SCALA = _c_like(
    _CHARACTER,
    rf"(?<!\w)(?:{_RAW_BLOCK}|{_DOUBLE})",
    nested=True,
    templates=(('"""', '"{3,}', _HOLE, r"\$\$"), ('"', '"', _HOLE, r"\\.|\$\$")),
)
SWIFT = _c_like(
    r'(?<!#)(#++)(?:".*?(?:"\1|\Z)|/.*?(?:/\1|\Z))|\\/',
    nested=True,
    templates=tuple((quote, quote, r"\\\(", _ESCAPE) for quote in ('"""', '"')),
)
DART = _c_like(
    r"""r('''|\"\"\"|'|").*?(?:\1|\Z)""",
    nested=True,
    templates=tuple((quote, quote, _HOLE, _ESCAPE) for quote in ('"""', "'''", '"', "'")),
)
CSHARP = _c_like(
    r'\$*+("{3,}+).*?(?:\1|\Z)|@"(?:[^"]|"")*+"?|#[^\n]*\n',
    _DOUBLE,
    _SINGLE,
    templates=((r'(?:\$@|@\$)"', '"', r"\{(?!\{)", r'""|\{\{'), (r'\$"', '"', r"\{(?!\{)", r"\\.|\{\{")),
)

PROTOBUF = _c_like(_DOUBLE, _SINGLE)


def c() -> States:
    """C and its kin, where a backslash joins lines even in a comment, and a directive ends with its line."""
    shared: list[Rule] = [
        (r"(?<=[ \t/\n])\\\n(?![/*])|(?<=[ \t\n])\\\n", SPACE),
        (r"//(?:(?:\\|\?\?/)[ \t]*\n|[^\n])*+", COMMENT),
        (r"/\*.*?\*(?:\\\n)*+/", COMMENT),
        (r"/\*.*", CODE),
        (r'(?:u8|[uUL])?R"([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)', CODE),
        (f"{_DOUBLE}|{_SINGLE}", CODE),
        *_REST,
    ]
    opener = r"#[ \t]*(?:define[ \t]+\w+\(?|(?:include|import)\w*[ \t]*<[^>\n]*>?|\w*)"
    return {
        "root": [_BLANK, (opener, CODE, "directive"), *shared],
        "directive": [(r"\n", CODE, "#pop"), (r"[ \t]+", SPACE), *shared],
    }


def mdx() -> States:
    """Markdown in which imports, exports, tags and braces are JavaScript, comments and all."""
    script: list[Rule] = [
        (r"\{", CODE, "braces"),
        (r"\(", CODE, "parentheses"),
        (r"`", CODE, "template"),
        (r"""/\*.*?(?:\*/|\Z)|(?<!\S)//[^\n]*|(?<!\w)(["'])(?:(?!\1)[^\\\n]|\\.)*+\1|\w+|\\?.""", CODE),
    ]
    closer = r"\n[ \t]*+\2[`~]*+[ \t]*+$"  # a fence also ends with the list item that holds it
    span = r"(`++)(?:[^\n]|\n(?=[ \t]*+[\w`])){1,500}?(?<!`)\1(?!`)|`+"
    return {
        "root": [
            (r"^[ \t]*+`{3,}+mdx-code-block[^\n]*", CODE),
            (rf"^([ \t]*+)(`{{3,}}+(?=[^`\n]*$)|~{{3,}}+)[^\n]*(?:(?!{closer})\n(?:\1[^\n]*|$))*+(?:{closer})?", TEXT),
            (r"^(?:import|export)(?=[ {*])", CODE, "module"),
            (span + r"|\\.|<!--[^<>{]*-->|\{/\*[^*]*\*/\}", TEXT),
            (r"\{", CODE, "braces"),
            (r"</?(?=[^\W\d]|[>$])", CODE, "markup"),
            (r"[^\n`\\{<]+|.", TEXT),
        ],
        "module": [(r"\n(?=[ \t]*\n)", TEXT, "#pop"), *script],
        "markup": [(r">", CODE, "#pop"), (r""""[^"]*"?|'[^']*'?""", CODE), *script],
        "braces": [(r"\}", CODE, "#pop"), *script],
        "parentheses": [(r"\)", CODE, "#pop"), (r"(?=\})", CODE, "#pop"), *script],
        "template": _until("`", _HOLE, _ESCAPE),
    }


def css(*, line_comments: bool) -> States:
    """Style sheets, where an address needs no quotes."""
    literal = rf"""{_DOUBLE}|{_SINGLE}|(?i:url)\((?![ \t]*["'])[^)]*\)?|\\."""
    return {"root": [_BLANK, *([_LINE] if line_comments else []), *_BLOCK, (literal, CODE), *_REST]}


def php() -> States:
    """PHP, where all outside `<?php ?>` is output, and `?>` ends even a comment."""
    code: list[Rule] = [
        _BLANK,
        (r"(?://|#(?!\[))(?:[^\n?]|\?(?!>))*+", COMMENT),
        *_BLOCK,
        (r"""<<<[ \t]*+["']?(\w++).*?(?:^[ \t]*+\1\b|\Z)|'(?:[^'\\]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?""", CODE),
        (r'"', CODE, "quoted"),
        *_REST,
    ]
    return {
        "root": [(r"<\?(?:php\b|=)", CODE, "code"), (r"[^<]+|<", CODE)],
        "code": [(r"\?>", CODE, "#pop"), *code],
        "braces": [(r"\{", CODE, "#push"), (r"\}", CODE, "#pop"), *code],
        "quoted": _until('"', r"\{(?=\$)", r"\\."),
    }


def ruby() -> States:
    """Ruby. Where `/`, `%`, `?` or `<<` could be an operator or open a literal, it is taken for a literal."""
    opens = r"(?:(?<![\w)\]}\s'\"])|(?<=\s)(?=.[^\s=])|(?<=[=~(,|&\n] )|(?<=\n)|(?<=when )|(?<=if )|(?<=  ))"
    pairs = {"(": ")", "[": "]", "{": "}", "<": ">"}
    code: list[Rule] = [
        (r"^=begin\b(?:[^\n]*+\n(?!=end\b))*+[^\n]*+\n=end\b[^\n]*", COMMENT),
        (r"^(?:=begin\b|__END__$).*", CODE),
        (r"\n|[ \t]+", SPACE),
        (r"#[^\n]*", COMMENT),
        (r"""(?=<<[~-]?[A-Za-z_'"`])[^\n]*<<[~-]?['"`]?([^\s'"`.,;()]++)(?>.*?(?:^[ \t]*+\1$|\Z))""", CODE),
        (r"""'(?:[^'\\]|\\.)*+'?|\$[^\w\s]|(?<![\w)\]])\?\\?[^\w\s]|\\\n|(?:def |[.:])[/%`]""", CODE),
        *((rf"{opens}%[qQwWiIrsx]?\{left}", CODE, left) for left in pairs),
        (rf"{opens}%[qQwWiIrsx]?([^\w\s=])(?:(?!\1)(?:\\.|.))*+\1?", CODE),
        (rf"{opens}/", CODE, "in /"),
        *((quote, CODE, f"in {quote}") for quote in '"`'),
        (r"\w+|.", CODE),
    ]
    return {
        "root": code,
        "braces": [(r"\{", CODE, "#push"), (r"\}", CODE, "#pop"), *code],
        **{f"in {quote}": _until(quote, r"#\{", r"\\.") for quote in '"`/'},
        **{
            left: [(rf"\{left}", CODE, "#push"), (rf"\{right}", CODE, "#pop"), (r"\\.|\w+|.", CODE)]
            for left, right in pairs.items()
        },
    }


LUA: States = {
    "root": [
        _BLANK,
        (r"--\[(=*+)\[.*?\]\1\]|--(?!\[=*+\[)[^\n]*", COMMENT),
        (rf"(?:--)?\[(=*+)\[.*?(?:\]\1\]|\Z)|{_DOUBLE}|{_SINGLE}", CODE),
        *_REST,
    ]
}
TOML: States = {
    "root": [
        _BLANK,
        (r"#[^\n]*", COMMENT),
        (rf"""{_TEXT_BLOCK}"{{0,2}}|'{{3}}.*?(?:'{{3,5}}|\Z)|{_DOUBLE}|'[^'\n]*+'?""", CODE),
        *_REST,
    ]
}

# From the first `<<WORD` of a line to the line that holds the last one's word alone.
_HERE_DOCUMENT = (
    r"""(?=<<-?+[ \t]*+[^\d\s$=(])(?:[^\n]*(?<!<))?<<-?+[ \t]*+[\\'"]?([^\s'";|&()<>]*+)(?>.*?(?:^\t*+\1$|\Z))"""
)


def shell() -> States:
    """POSIX shells, where `#` opens a comment only at the start of a word."""
    expansions: list[Rule] = [(r"\$\(", CODE, "parentheses"), (r"\$\{", CODE, "parameter"), (r"\\.|`[^`]*`?", CODE)]
    quotes: list[Rule] = [(r"\$'(?:[^'\\]|\\.)*+'?|'[^']*'?", CODE), (r'"', CODE, "quoted")]
    root: list[Rule] = [
        (r"[ \t\n]+", SPACE),
        (r"(?<![^ \t\n;])(?<!\\[ \t;])(?<!\S\\\n)#[^\n]*", COMMENT),
        (r"<<<", CODE),
        (_HERE_DOCUMENT, CODE),
        *expansions,
        *quotes,
        (r"\w+|.", CODE),
    ]
    return {
        "root": root,
        "parentheses": [(r"\(", CODE, "#push"), (r"\)", CODE, "#pop"), *root],
        "parameter": [(r"\}", CODE, "#pop"), *expansions, *quotes, (r"\w+|.", CODE)],
        "quoted": [(r'"', CODE, "#pop"), *expansions, (r"\w+|.", CODE)],
    }


# In these two, only a line of its own is a comment: what follows a value is part of the value.
MAKE: States = {
    "root": [
        (r"\n| +(?=[#\n])", SPACE),
        (r"#(?:\\.|[^\n])*+", COMMENT),
        (r" *+(?:(?:override|export) +)?define\s.*?(?:^endef\b|\Z)", CODE),
        (r"(?:\\.|[^\n])++", CODE),
    ]
}
DOCKERFILE: States = {
    "root": [
        (r"[ \t\n]+", SPACE),
        (r"#[^\n]*", COMMENT),
        (rf"(?:[^\n<]|<(?!<))*+{_HERE_DOCUMENT}", CODE),
        (r"[^\n]+", CODE),
    ]
}
