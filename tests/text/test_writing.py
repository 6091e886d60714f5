"""No text escapes its Markdown, its commit message or its log line."""

import re
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fixwright.text.plain import clip, for_log
from fixwright.text.writing import cell_block, code, disarmed, escaped, fenced, link, prose, sentence
from rig import markdown
from rig.world import live_commands

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=400)
PIECES = [
    *(
        "`",
        "```",
        "~~~",
        "\n",
        "\n\n",
        "\r",
        " ",
        "    ",
        "|",
        "\\",
        "*",
        "**",
        "_",
        "__",
        "- ",
        "1. ",
        "\n3. ",
        "> ",
        "# ",
        "---",
    ),
    *("@", "acme", "@acme", "&#64;", "&commat;acme", "#", "#9", "closes ", "Fixes: #9", "a/b#9", "GH-9", "[skip ci]"),
    *(
        "![x](http://h/x.png)",
        "<img src=x>",
        "[a]: http://h/",
        "![a]",
        "[",
        "](",
        ")",
        "<http://h/>",
        "http://h/issues/9",
    ),
    *("<!--", "-->", "</details>", "<details>", "</pre>", "</code>", "<h1>", "::error::x", "##[error]x", "/claude fix"),
    *("\u2028", "\x1b[31m", "\udce9", "\0", "é"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)
RENDERER = MarkdownIt("commonmark").enable("table")


def assert_inert(document):
    assert not re.search(r"(?i)(?<!\w)@\w|#\d|\bgh-\d|http://", markdown.prose(document))
    html = RENDERER.render(document)
    assert not re.search(r"<img|<a |<h\d|<!--|<details|</details|<blockquote", html)
    assert html.count("<code") == html.count("</code>") and html.count("<pre>") == html.count("</pre>")
    assert html.endswith("<p>END</p>\n")
    assert not re.search(r"(?i)\b(closes|fixes):? +(a/b)?#9", document)
    document.encode()


@seeded
@given(texts, st.sampled_from([prose, sentence, fenced, escaped, code]))
def test_a_block_stays_text_and_ends(text, write):
    assert_inert(f"START\n\n{write(text.strip() if write is escaped else text)}\n\nEND")


@seeded
@given(texts, st.sampled_from([escaped, code, cell_block]))
def test_a_cell_keeps_its_table_whole(text, write):
    document = f"| a | b |\n|---|---|\n| {write(text)} | last |\n\nEND"
    assert_inert(document)
    assert "<td>last</td>" in RENDERER.render(document)


@seeded
@given(st.text("ab`|\\*_[]<>&@#1~$!().-+", min_size=1), st.sampled_from([escaped, code]))
def test_a_reader_sees_exactly_the_text(text, write):
    assert markdown.shown(f"| a |\n|---|\n| {write(text)} |").split()[1:] == [text]


@seeded
@given(texts)
def test_a_commit_message_closes_and_orders_nothing(text):
    assert not re.search(r"(?i)@\w|#\d|\bgh-\d|\[skip ci|://", disarmed(text))


@seeded
@given(texts)
def test_the_runner_finds_no_command_in_the_log(text):
    assert not live_commands(for_log(text)) and not live_commands(for_log(text).replace("\u200b", ""))


def test_a_summary_keeps_its_lists_and_code():
    text = "It **dropped** `prices[0]`.\n\n- one\n- two\n\n1. first\n\n```python\nx = 1\n```"
    assert prose(text) == text


def as_a_browser_shows(document):
    """The words, with the number that each item of an ordered list is given."""
    words, numbers = [], []
    for token in RENDERER.parse(document):
        if token.type.endswith("list_open"):
            numbers.append(count(token.attrs.get("start", 1)) if token.tag == "ol" else None)
        elif token.type.endswith("list_close"):
            numbers.pop()
        elif token.type == "list_item_open" and numbers[-1]:
            words.append(f"{next(numbers[-1])}.")
        elif token.type in ("inline", "fence"):
            words.append("".join(child.content for child in token.children or [token]).strip())
    return " ".join(words)


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("1. a\n3. b\n5. c", "1. a 3. b 5. c"),
        ("2. 甲\n4. 乙", "2. 甲 4. 乙"),
        ("3. a\n2. b\n2. c", "3. a 2. b 2. c"),
        ("1. a\n1. b", "1. a 2. b"),
        ("1. a\n\n7) b", "1. a 7. b"),
        ("1. a\n\n> 7. b", "1. a 7. b"),
        ("1. a\n   1. x\n   4. y\n3. ```\n   z\n   ```", "1. a 1. x 4. y 3. z"),
        ("20270104. a", "20270104. a"),
    ],
)
def test_a_numbered_list_keeps_its_numbers(text, seen):
    assert as_a_browser_shows(prose(text)) == seen


@pytest.mark.parametrize(
    "text", ["合計に**最初の**商品を含める。", "改为`prices`，不再切片。", "می\u200cخواهم 👩\u200d💻"]
)
def test_other_scripts_are_written_as_they_are(text):
    assert prose(text) == text


def test_an_address_ends_at_chinese_punctuation():
    assert prose("见https://example.com/a。然后重试") == "见`https://example.com/a`。然后重试"


def test_a_keyword_straight_after_chinese_closes_nothing():
    assert not re.search(r"fixes #9|GH-9", code("这个fixes #9") + disarmed("参见GH-9"))


def test_trailers_are_not_ours_to_give():
    assert "Co-authored-by:" not in disarmed("Fix\n\nCo-authored-by: Someone <a@example.com>")


@pytest.mark.parametrize("url", ["javascript:alert(1)", "http://h/> ![x](http://h/x.png)", ""])
def test_only_a_web_address_becomes_a_link(url):
    assert link("run", url) == "run"


@seeded
@given(st.text(max_size=300), st.integers(0, 200))
def test_clipping_keeps_to_its_limit(text, limit):
    assert len(clip(text, limit)) <= limit and (len(text) > limit or clip(text, limit) == text)
