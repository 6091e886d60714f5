"""Seeded edits to programs that are built token by token, so that no lexer decides what is code."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixwright.tasks.docs.guard import beyond_docs
from fixwright.values.change import FileChange

# `·` parts the tokens, and `§` marks a place inside a literal.
PROGRAMS = {
    "a.py": """def ·f·(·a·, ·b·=·2·)·:·
    url ·= ·"http://§ # §"·
    text ·= ·'''\n# §\n'''·
    return ·a ·// ·b·, ·f"{url} # §"·\n""",
    "a.js": """const ·url ·= ·'http://§ /* § */'·
function ·f·(·a·) ·{·
  if ·(·a ·/ ·2·) ·/[/*]§\\/\\/§/·.·test·(·`\n// §${a}/* § */`·)·
  return ·<p>// §</p>·
}·\n""",
    "a.go": """package ·a·
func ·F·(·n ·int·) ·string ·{·
\tq ·:= ·'"'·
\treturn ·"\\" // §" ·+ ·`\\\n/* § */`·
}·\n""",
    "a.rs": """#·[·doc ·= ·"// §"·]·
fn ·f·<·'a·>·(·s·: ·&·'a ·str·) ·{·
    g·(·'"'·, ·r#"" // §"#·, ·"\n/* § */"·, ·1.5·)·;·
}·\n""",
    "A.java": '''class ·A ·{·
  char ·q ·= ·'"'·;·
  String ·s ·= ·"\\\\" ·+ ·"/* § */" ·+ ·"""\n  " // §\n  """·;·
}·\n''',
    "a.c": """#include ·<a//§.h>·
#define ·URL ·"http://§"·
int ·f·(·int ·*·p·) ·{·
  return ·g·(·'"'·, ·"a\\\n// §"·, ·4 ·/ ·*·p·)·;·
}·\n""",
}
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)


def judge(path, before, after):
    return beyond_docs(FileChange(path, *(re.sub("[·§]", "", text).encode() for text in (before, after))))


@pytest.mark.parametrize("path", PROGRAMS)
def test_every_change_to_one_token_is_refused(path):
    program = PROGRAMS[path]
    edits = [(mark.start(), mark.end(), new) for mark in re.finditer("§", program) for new in ("q", " ")]
    for token in re.finditer(r"[^·\s](?:[^·]*[^·\s])?", program):
        edits += [(*token.span(), new) for new in ("", "other", "7", "%", f"{token[0]} {token[0]}")]
    edited = [program[:start] + new + program[end:] for start, end, new in edits]
    assert len(edited) > 90
    assert [text for text in edited if judge(path, program, text) is None] == []


@pytest.mark.parametrize("path", PROGRAMS)
@seeded
@given(words=st.text("ab '\"`/#{}<>$é", max_size=12), data=st.data())
def test_any_comment_may_be_added_and_removed(path, words, data):
    program = PROGRAMS[path]
    place = data.draw(st.sampled_from([mark.end() for mark in re.finditer("·\n", program)]))
    shapes = ["# So {}\n"] if path.endswith(".py") else ["// So {}\n", "/// So {}\n", "/**\n * So {}\n */\n"]
    commented = program[:place] + data.draw(st.sampled_from(shapes)).format(words) + program[place:]
    assert judge(path, program, commented) is None
    assert judge(path, commented, program) is None


@pytest.mark.parametrize("path", [*PROGRAMS, "a.sh", "a.yml", "a.mdx", "a.rb", "Makefile"])
@seeded
@given(source=st.text("a \n\r\0\\'\"`/*#{}()<>$-:", max_size=20).map(str.encode) | st.binary(max_size=20))
def test_any_bytes_get_an_answer(path, source):
    why = beyond_docs(FileChange(path, source, source))
    assert why is None or "does not parse" in why or "binary" in why
