"""Where comments and literals begin and end, as state tables for Pygments' `RegexLexer`.

Pygments' own lexers for these languages are made for colouring, and take some code for comments: the end of
`#define URL "http://x"`, the text of a JSX element, lines in a shell's here-document. A guard cannot afford that.
A closing delimiter is optional throughout, so that an unclosed literal is read once and not once per opener.
"""

from typing import Any

Rule = tuple[Any, ...]
States = dict[str, list[Rule]]

# What a rule yields. A `NESTED` run is one comment, in parts; `TEXT` is the prose of a file that also holds code.
CODE, SPACE, COMMENT, NESTED, TEXT = "Code", "Space", "Comment", "Nested", "Text"

DOUBLE = r'"(?:[^"\\\n]|\\.)*+"?'
SINGLE = r"'(?:[^'\\\n]|\\.)*+'?"
CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,9})'"
TEXT_BLOCK = r'"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?'
RAW_BLOCK = r'""".*?(?:"{3,}|\Z)'

_BLANK: Rule = (r"[ \t\n\f]+", SPACE)
_LINE: Rule = (r"//[^\n]*", COMMENT)
_BLOCK: list[Rule] = [(r"/\*.*?\*/", COMMENT), (r"/\*.*", CODE)]
_NUMBER = r"\.?\d(?:[eEpP][+-]|'(?=\w)|[\w.])*+"
_REST: list[Rule] = [(rf"{_NUMBER}|[\w$]+|.", CODE)]


def _until(closer: str, hole: str, escape: str) -> list[Rule]:
    """The inside of a string with code in its holes."""
    inside = "parentheses" if hole.endswith(r"\(") else "braces"
    return [(hole, CODE, inside), (escape, CODE), (closer, CODE, "#pop"), (r"\w+|.", CODE)]


def c_like(*literals: str, nested: bool = False, templates: tuple[tuple[str, str, str, str], ...] = ()) -> States:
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


def c() -> States:
    """C and its kin, where a backslash joins lines even in a comment, and a directive ends with its line."""
    shared: list[Rule] = [
        (r"(?<=[ \t/\n])\\\n(?![/*])|(?<=[ \t\n])\\\n", SPACE),
        (r"//(?:(?:\\|\?\?/)[ \t]*\n|[^\n])*+", COMMENT),
        (r"/\*.*?\*(?:\\\n)*+/", COMMENT),
        (r"/\*.*", CODE),
        (r'(?:u8|[uUL])?R"([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)', CODE),
        (f"{DOUBLE}|{SINGLE}", CODE),
        *_REST,
    ]
    opener = r"#[ \t]*(?:define[ \t]+\w+\(?|(?:include|import)\w*[ \t]*<[^>\n]*>?|\w*)"
    return {
        "root": [_BLANK, (opener, CODE, "directive"), *shared],
        "directive": [(r"\n", CODE, "#pop"), (r"[ \t]+", SPACE), *shared],
    }


def javascript(*, jsx: bool) -> States:
    """JavaScript and TypeScript. What `/` and `<` mean depends on whether an operand came just before."""
    blank = [_BLANK, _LINE, *_BLOCK]
    keyword = r"(?:return|typeof|instanceof|in|of|new|delete|void|throw|case|default|do|else|yield|await)(?![\w$])"
    generic = r"[\w$]+(?:\s?,|\sextends\s|\s=)|[A-Z]\w*>\([^\n<]{0,200}\)\s?(?:=>|:)|const\s"
    element: list[Rule] = [(rf"<(?!{generic})(?=[^\W\d]|[>$])", CODE, ("after", "tag"))] if jsx else []
    code: list[Rule] = [
        *blank,
        (r"\A#![^\n]*", CODE),
        (r"(?:if|while|with|for(?:\s+await)?)\s*(?=\()", CODE, "head"),
        (keyword, CODE),
        (r"/(?:[^/\\\[\n]|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n])*+\]?)++/?", CODE, "after"),
        (r"`", CODE, ("after", "template")),
        (r"\{", CODE, "braces"),
        (r"\(", CODE, ("after", "parentheses")),
        *element,
        (rf"{DOUBLE}|{SINGLE}|{_NUMBER}|[.#]?[\w$]+|\]", CODE, "after"),
        (r"\.\.\.|.", CODE),
    ]
    return {
        "root": code,
        "braces": [(r"\}", CODE, "#pop"), *code],
        "parentheses": [(r"\)", CODE, "#pop"), *code],
        "head": [(r"\(", CODE, ("#pop", "parentheses"))],
        "after": [*blank, (r"\+\+|--|(?<=\S)!(?!=)", CODE), (r"/|<<?", CODE, "#pop"), (r"", CODE, "#pop")],
        "template": _until("`", r"\$\{", r"\\."),
        "tag": [
            *blank,
            (r"/>", CODE, "#pop"),
            (r">", CODE, ("#pop", "children")),
            (r"\{", CODE, "braces"),
            (r""""[^"]*"?|'[^']*'?|<[^<>]*>|[\w$]+|.""", CODE),
        ],
        "children": [(r"</[^<>]*>", CODE, "#pop"), (r"<", CODE, "tag"), (r"\{", CODE, "braces"), (r"[^<{]+", CODE)],
    }


def mdx() -> States:
    """Markdown in which imports, exports, tags and braces are JavaScript."""
    script = javascript(jsx=True)
    closer = r"\n[ \t]*+\2[`~]*+[ \t]*+$"  # a fence also ends with the list item that holds it
    span = r"(`++)(?:[^\n]|\n(?=[ \t]*+[\w`])){1,500}?(?<!`)\1(?!`)|`+"
    return {
        **script,
        "root": [
            (r"^[ \t]*+`{3,}+mdx-code-block[^\n]*", CODE),
            (rf"^([ \t]*+)(`{{3,}}+(?=[^`\n]*$)|~{{3,}}+)[^\n]*(?:(?!{closer})\n(?:\1[^\n]*|$))*+(?:{closer})?", TEXT),
            (r"^(?:import|export)(?=[ {*])", CODE, "module"),
            (span + r"|\\.|<!--[^<>{]*-->|\{/\*[^*]*\*/\}", TEXT),
            (r"\{", CODE, "braces"),
            (r"</?(?=[^\W\d]|[>$])", CODE, "markup"),
            (r"[^\n`\\{<]+|.", TEXT),
        ],
        "module": [(r"\n(?=[ \t]*\n)", TEXT, "#pop"), (r"\n", CODE), *script["root"]],
        "after": [(r"(?=\n)", CODE, "#pop"), (r"[ \t]+", SPACE), *script["after"][1:]],
        "markup": [(r"/?>", CODE, "#pop"), *script["tag"]],
    }


def css(*, line_comments: bool) -> States:
    """Style sheets, where an address needs no quotes."""
    literal = rf"""{DOUBLE}|{SINGLE}|(?i:url)\((?![ \t]*["'])[^)]*\)?|\\."""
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
        (rf"(?:--)?\[(=*+)\[.*?(?:\]\1\]|\Z)|{DOUBLE}|{SINGLE}", CODE),
        *_REST,
    ]
}
TOML: States = {
    "root": [
        _BLANK,
        (r"#[^\n]*", COMMENT),
        (rf"""{TEXT_BLOCK}"{{0,2}}|'{{3}}.*?(?:'{{3,5}}|\Z)|{DOUBLE}|'[^'\n]*+'?""", CODE),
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
