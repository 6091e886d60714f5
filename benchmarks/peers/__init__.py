"""Fixwright beside claude-code-action and mini-swe-agent: one machine, one scripted model, the same edits."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))  # the stand-ins
