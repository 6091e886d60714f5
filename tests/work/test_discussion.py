import pytest

from fixwright.work.briefing.discussion import OLD_SIDE, OUTDATED, place_of

COMMENT = {
    "path": "rates.py",
    "line": 440,
    "original_line": 640,
    "side": "RIGHT",
    "commit_id": "tip",
    "diff_hunk": "@@ -640 +640 @@\n RATE = 1",
}


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({}, "rates.py:440"),
        ({"start_line": 438, "original_start_line": 638}, "rates.py:438-440"),
        ({"start_line": None, "original_start_line": 638}, "rates.py:440"),
        ({"start_line": 430, "start_side": "LEFT"}, "rates.py:440"),
        ({"line": None}, f"rates.py ({OUTDATED})"),
        ({"commit_id": "earlier"}, f"rates.py ({OUTDATED})"),
        ({"side": "LEFT"}, f"rates.py ({OLD_SIDE})"),
        ({"subject_type": "file", "line": 1}, "rates.py"),
    ],
)
def test_only_line_numbers_of_the_current_file_are_given(fields, place):
    assert place_of(COMMENT | fields, head="tip") == f"{place}\n RATE = 1"
