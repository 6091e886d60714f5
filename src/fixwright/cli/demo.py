"""`fixwright demo`: the main job on a small sample repository."""

import tempfile
from pathlib import Path
from typing import Any

from fixwright.agent.model import Script
from fixwright.agent.tools.editor import NAME as EDITOR
from fixwright.cli.environment import model_access, read_environment
from fixwright.cli.run import run_here, tell
from fixwright.cli.terminal import show
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.command import Git

FILES = {
    "README.md": "# Bill splitter\n\nSplits a bill between friends, in cents.\n",
    "bill.py": '''\
def split(cents, people):
    """Return each person's share of the bill."""
    return [cents // people] * people
''',
    "test_bill.py": """\
import unittest

from bill import split


class Split(unittest.TestCase):
    def test_even(self):
        self.assertEqual(split(900, 3), [300, 300, 300])
""",
}
ISSUE = "A cent goes missing: `split(1000, 3)` gives three shares of 333, which add up to 999."
CHECK = "python3 -m unittest"
TEST = """
    def test_no_cent_is_lost(self):
        self.assertEqual(split(1000, 3), [334, 333, 333])
"""
FIX = """\
    share, extra = divmod(cents, people)
    return [share + 1] * extra + [share] * (people - extra)"""
SUMMARY = """\
Share out the remainder when splitting a bill

`split` used floor division and dropped the remainder, so the shares could add up to less than the bill. \
The first few people now pay one cent more each, and a new test covers an uneven split."""


def _call(number: int, **arguments: Any) -> dict[str, Any]:
    return {"type": "tool_use", "id": f"call{number}", "name": EDITOR, "input": arguments}


TURNS = [
    [_call(1, command="view", path="test_bill.py")],
    [
        _call(2, command="str_replace", path="bill.py", old_str="    return [cents // people] * people", new_str=FIX),
        _call(3, command="insert", path="test_bill.py", insert_line=8, insert_text=TEST),
    ],
    [{"type": "text", "text": SUMMARY}],
]


def main(_: object) -> int:
    environ = read_environment()
    live = model_access({}, environ).present
    show("Using Claude, for at most $1." if live else "No ANTHROPIC_API_KEY is set, so the model is scripted.", environ)
    show(f"The issue: {ISSUE}\n", environ)
    inputs = {"prompt": ISSUE, "verify": CHECK, "publish": "none", "max_cost_usd": "1"}
    with tempfile.TemporaryDirectory(prefix="fixwright-demo-", ignore_cleanup_errors=True) as folder:
        for name, text in FILES.items():
            Path(folder, name).write_bytes(text.encode())
        git = Git(Path(folder), config=(("user.name", "Sample"), ("user.email", "sample@example.com")))
        for command in (("init", "-q"), ("add", "."), ("commit", "-qm", "Split a bill")):
            git(*command)
        checkout = Checkout.find(Path(folder))
        assert checkout
        inputs |= {} if live else {"model": "scripted"}
        outcome, session = run_here(checkout, inputs, environ, None if live else Script(TURNS))
    tell(outcome, session)
    if outcome.outcome == "edited":
        show(f"\nThe pull request that this would open:\n\n# {outcome.title}\n\n{outcome.report}", {"NO_COLOR": "1"})
    return int(outcome.outcome == "failed")
