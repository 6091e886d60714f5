import subprocess
import sys

import pytest

from fixwright.ecosystems.languages import parse


def texts(parsed, spans):
    return [parsed.content[start:end].decode() for start, end in spans]


@pytest.mark.parametrize(
    ("path", "source", "comments", "strings"),
    [
        ("a.py", "x = 'é # no'  # yes\n", ["# yes"], ["'é # no'"]),
        ("a.js", "x = /\\/*/; // yes\n", ["// yes"], ["/\\/*/"]),
        ("a.jsx", "x = <p>src/*.js</p>; /* yes */\n", ["/* yes */"], ["src/*.js"]),
        ("a.tsx", "const x: string = <p>/*</p>; // yes\n", ["// yes"], ["/*"]),
        ("a.ts", "const x = <string>`//`; // yes\n", ["// yes"], ["`//`"]),
        ("a.go", "package a\nvar x = `//` // yes\n", ["// yes"], ["`//`"]),
        ("a.rs", 'fn f<\'a>() { r#"/*"#; /* a /* b */ c */ }\n', ["/* a /* b */ c */"], ['r#"/*"#']),
        ("A.java", "class A { char c = '\"'; } // yes\n", ["// yes"], ["'\"'"]),
        ("a.c", 'char *s = "/*"; /* yes */\n', ["/* yes */"], ['"/*"']),
    ],
)
def test_tells_comments_from_strings(path, source, comments, strings):
    parsed = parse(path, source.encode())
    assert parsed.is_clean and not parsed.errors
    assert texts(parsed, parsed.comments) == comments
    assert texts(parsed, parsed.strings) == strings


def test_tokens_leave_out_comments_and_keep_strings_whole():
    tokens = parse("a.py", b"# why\nx = 'a b'  # so\n").tokens()
    assert [(token.text, token.line) for token in tokens] == [(b"x", 2), (b"=", 2), (b"'a b'", 2)]


def test_an_error_is_local():
    parsed = parse("a.py", b"def f():\n    return 1 $ 2\n\ndef g():\n    pass\n")
    assert not parsed.is_clean
    assert all(9 < start <= end < 26 for start, end in parsed.errors)
    matches = parsed.matches("(function_definition name: (_) @name)")
    assert [parsed.text(match["name"]) for match in matches] == ["f", "g"]


def test_a_file_with_no_grammar_is_not_parsed():
    assert parse("a.rb", b"puts 1\n") is None


def test_a_grammar_loads_only_when_it_is_used():
    program = (
        "import sys; from fixwright.ecosystems.languages import parse\n"
        "assert 'tree_sitter' not in sys.modules; parse('a.go', b'')\n"
        "print(*sorted(name for name in sys.modules if name.startswith('tree_sitter_') and '.' not in name))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "tree_sitter_go\n"
