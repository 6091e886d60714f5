"""The parts of the model's last words."""

import pytest

from fixwright.text.summaries import split_not_done, split_subject


@pytest.mark.parametrize(
    ("words", "subject"),
    [
        ("Round the fee up\n\nWhy.", "Round the fee up"),
        ("**Commit subject:** Round the fee up.\n\nWhy.", "Round the fee up"),
        ("送料を切り上げる。\n\n理由。", "送料を切り上げる"),
        ("Done.\n\nIt works.", ""),
        ("Here is what I did:\n\nIt works.", ""),
        ("Round the fee up", ""),
    ],
)
def test_the_subject(words, subject):
    assert split_subject(words)[0] == subject


@pytest.mark.parametrize(
    ("summary", "rest", "left"),
    [
        ("Fees round up.\n\nNot done: refunds.", "Fees round up.", "refunds."),
        (
            "Fees round up.\n**Not done:** refunds,\nand tax.\n\nThanks.",
            "Fees round up.\n\n\nThanks.",
            "refunds,\nand tax.",
        ),
        ("Fees round up.\n\nNot done:\n\n- refunds\n- tax", "Fees round up.", "- refunds\n- tax"),
        ("Fees round up.\n\nNot done: nothing.", "Fees round up.", ""),
        ("Rounding is not done: the till does it.", "Rounding is not done: the till does it.", ""),
    ],
)
def test_what_is_not_done(summary, rest, left):
    assert split_not_done(summary) == (rest, left)
