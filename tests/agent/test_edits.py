"""An edit changes only the bytes that it names."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fixwright.agent.tools import edits
from fixwright.agent.tools.syntax import introduced_error
from fixwright.values.errors import Refusal

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)
PIECES = [b"a", b"\t", b" ", b"\x0c", b"\xe9", b"\x99", "é".encode(), "\u2028".encode(), b"x\ry"]
bodies = st.lists(st.sampled_from(PIECES), max_size=4).map(b"".join)
ends = st.sampled_from([b"\n", b"\r\n"])


@st.composite
def files(draw):
    """A BOM or none, and lines that are each marked with their number."""
    parts = draw(st.lists(st.tuples(bodies, ends), min_size=1, max_size=7))
    lines = [b"<%d>%b%b" % (number, body, end) for number, (body, end) in enumerate(parts)]
    if draw(st.booleans()):
        lines[-1] = lines[-1].rstrip(b"\r\n")
    return draw(st.sampled_from([b"", edits.BOM])), lines


@seeded
@given(files(), st.data())
def test_replacing_within_lines_as_viewed_keeps_every_other_byte(file, data):
    mark, lines = file
    content = mark + b"".join(lines)
    first = data.draw(st.integers(0, len(lines) - 1))
    last = data.draw(st.integers(first, len(lines) - 1))
    target = data.draw(st.integers(first, last))
    old = "\n".join(edits.lines_of(content)[first : last + 1])
    edited = edits.replace(content, old, old.replace(f"<{target}>", "new"))
    assert edited.content == content.replace(b"<%d>" % target, b"new")
    assert (edited.first, edited.last) == (first + 1, last + 1)


@seeded
@given(files(), st.data())
def test_an_insert_adds_one_line_in_its_neighbours_style(file, data):
    mark, lines = file
    at = data.draw(st.integers(0, len(lines)))
    assume(lines[max(0, at - 1)].endswith(b"\n"))
    end = b"\r\n" if lines[max(0, at - 1)].endswith(b"\r\n") else b"\n"
    edited = edits.insert(mark + b"".join(lines), at, data.draw(st.sampled_from(["new", "new\n"])))
    assert edited.content == mark + b"".join([*lines[:at], b"new" + end, *lines[at:]])


@seeded
@given(files())
def test_writing_a_file_back_as_it_was_viewed_changes_nothing(file):
    content = file[0] + b"".join(file[1])
    viewed = "\n".join(edits.lines_of(content)) + "\n" * content.endswith(b"\n")
    assert edits.rewrite(content, viewed).content == content


def test_an_insert_after_a_last_line_with_no_end_starts_a_new_line():
    assert edits.insert(b"a\r\nb", 2, "c").content == b"a\r\nb\r\nc"


def test_line_ends_that_the_model_spells_out_are_taken_literally():
    assert edits.replace(b"a\r\nb\r\n", "a\r\n", "a\n").content == b"a\nb\r\n"


@pytest.mark.parametrize(
    ("content", "old", "message"),
    [
        (b"x\naaa\n", "aa", "lines 2, 2"),
        (b"def f():\n\treturn total(1)\n", "    return total(1)", "2\t\treturn total(1)"),
        (b"x", "", "insert"),
    ],
)
def test_a_match_that_is_not_unique_says_where_to_look(content, old, message):
    with pytest.raises(Refusal) as refusal:
        edits.replace(content, old, "new")
    assert message in str(refusal.value)


def test_unreadable_bytes_are_never_guessed_at():
    with pytest.raises(Refusal, match="not UTF-8"):
        edits.replace(b"\xe9 \x99\n", "\ufffd \ufffd", "\ufffd")


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.py", b"x = 1", b"x = ("),
        ("a.json", b"{}", b"{,}"),
        ("a.yml", b"a: !Ref b", b"a: [b"),
        ("a.toml", b"a = 1", b"a ="),
    ],
)
def test_only_a_new_syntax_error_is_reported(name, good, bad):
    assert introduced_error(name, good, bad) and introduced_error(name, None, bad)
    assert not introduced_error(name, bad, bad + b"\n") and not introduced_error(name, None, good)


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        ("Prix\u00a0: l\u2019eau\u202f!", "Prix : l'eau !", "Prix : l'huile !", "Prix\u00a0: l\u2019huile\u202f!"),
        ("\u201ca\u201d \u2013 b\r\nc\r\n", '"a" - b\nc', '"x" - b\nd', "\u201cx\u201d \u2013 b\r\nd\r\n"),
        ("say('a')", "say(\u2018a\u2019)", "say(\u2018b\u2019)", "say('b')"),
        ("it's it\u2019s", "it's", "it is", "it is it\u2019s"),
        ("it\u2019s", "it\u2019s", "it's", "it's"),
    ],
)
def test_plain_twins_match_typographic_characters_which_stay(text, old, new, result):
    assert edits.replace(text.encode(), old, new).content.decode() == result
