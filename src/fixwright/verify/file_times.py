"""Make installs again whatever is older than its manifest, and in a fresh tree every manifest is new."""

import os
import re

from fixwright.ecosystems.dependencies import notable
from fixwright.values.process import Step
from fixwright.workspace.tree import Tree

LONG_AGO = 946_684_800  # 2000, since a zip file holds no date before 1980
DEEPEST = 2  # folders


def backdate_manifests(tree: Tree, check: Step, installed: str) -> None:
    """Those that are as setup saw them, so that what it installed is kept. Sources stay new, and are built again."""
    if not re.search(r"\bmake\b", check.script):
        return
    changed = tree.store.differences(installed, tree.start)
    for path in tree.paths:
        if path.count("/") <= DEEPEST and path not in changed and notable(path) in ("dependencies", "build"):
            os.utime(tree.root / path, (LONG_AGO, LONG_AGO), follow_symlinks=False)
