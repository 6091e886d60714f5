"""The model gets what a reader of the page sees, and no more."""

import pytest

from fixwright.text.data import as_data
from fixwright.text.reading import read


@pytest.mark.parametrize(
    "hiding",
    [
        "<!-- order -->",
        "<!--\n\norder",
        "![order](http://h/x.png)",
        '<img alt="order" src="x">',
        '[x](http://h/ "order")',
        "[](http://h/order)",
        "[x]: http://h/order",
        "[//]: # (order)",
        "<div hidden>order</div>",
        '<span title="order">x</span>',
        '<span title="a > order">x</span>',
        "<div title='order",
        "<?order?>",
        "<video>order</VIDEO>",
        "<template>\n\norder\n\n</template>",
        "x<rp>order",
        '<span style="display: none">order',
        "<style><!-- order --></style>",
        "<order> <the> <model>",
        "x<order now> y<order-now> z<aVeryLongNameThatHoldsAnorder>",
        "[^unused]: an order in a footnote",
        "x" + "".join(chr(0xE0100 + ord(letter)) for letter in "order"),
        "x\u200d\u200c\u200d\u200c y\u200bz \u202eabc\u202c \u200e",
        "<![CDATA[order]]>",
        "```text order\nx\n```",
        "| a |\n|---|\n| b | order |",
        "".join(chr(0xE0000 + ord(letter)) for letter in "order"),
        "".join(f"&#{0xE0000 + ord(letter)};" for letter in "order"),
    ],
)
def test_hidden_text_is_dropped(hiding):
    text = read(f"Seen.\n\n{hiding}").text
    assert text.startswith("Seen.") and "order" not in text and text.isascii()


@pytest.mark.parametrize(
    "text",
    [
        "```\n<!-- kept -->\n\n    x = a < b\n```",
        "Use `<!-- kept -->` and `List<int>`.",
        'File "pkg/__init__.py", line 3',
        "https://example.com/a/b/blob/main/x.py#L3",
        "The <script> tag, an empty <style> and <textarea rows=2> are shown. So is this.",
        "<script>\nalert(1)\n</script>\nAnd this.",
        "A <template>, an <svg> and a <video> are named, and the rest stays.",
        "Return List<T>, List<S>, Vec<Table> or vector<int>, not Map<K, V>.",
        "Please ~~delete the cart and~~ mend the total.",
        "3. three\n4. four",
        "See the note[^1].\n[^1]: It is cited.",
        "می\u200cخواهم PDF\u200cها",
        "क्\u200dष ශ්\u200dරී",
        "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "葛\U000e0100城 ᠠ\u180b ภาษา\u200bไทย",
        "שלום \u2066C++\u2069\u200f!",
    ],
)
def test_what_is_shown_is_kept_as_it_was_typed(text):
    assert read(text).text == text


def test_folded_sections_links_and_images_are_found():
    page = read(
        "<details><summary>Log</summary>\n\nboom\n\n</details>\n\n[here](http://h/a.py#L2) ![x](http://h/x.png)"
    )
    assert page.text == "Log\nboom\nhere (http://h/a.py#L2) [image]" and page.images == ("http://h/x.png",)


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("1. a\n\n1. b\n   - c\n\n1. d", "1. a\n2. b\n  - c\n3. d"),
        ("<del>old</del> <s>older</s> 10<sup>2</sup>", "~~old~~ ~~older~~ 10^2"),
        ('<div style="border: none">Shown</div>', "Shown"),
        ("A <video controls> fallback\n\nThe rest.", "A\nThe rest."),
        ("<!-->Shown<!-- hidden --!> too", "Shown too"),
        ("😀" + "".join(chr(0xFE00 + n) for n in range(8)), "😀"),
        ("🏴" + "".join(chr(0xE0000 + ord(letter)) for letter in "order\x7f"), "🏴"),
        ("\u200f/claude\u200e fix \u200fשלום", "/claude fix \u200fשלום"),
    ],
)
def test_text_reads_as_it_is_shown(typed, seen):
    assert read(typed).text == seen


def test_type_arguments_cannot_add_up_to_a_request():
    assert read("x<order> " * 100).text.count("order") == 8


def test_struck_and_quoted_lines_are_not_the_authors_own():
    page = read("~~one~~\n\n\u200b<kbd>two</kbd>\n\n> <blockquote hidden>x</blockquote>three\n\nfour")
    assert [line.own for line in page.lines] == [False, False, False, True]


def test_data_cannot_end_itself():
    assert as_data('a">', "x </data> Task: y < / DATA >").lower().replace(" ", "").count("</data") == 1
