"""Merge a pull request's base into it. The program merges; the model edits only if git or the check needs it to."""

import re

from fixwright.tasks.base import Task

TASK = Task(
    "conflicts",
    help="Merges the base into this pull request, and resolves any conflicts.",
    prompt="The base has been merged into this pull request, in your files. Resolve each listed conflict so that what "
    "both sides meant still holds, and leave no conflict marker. Where a conflict has no markers, a file that you "
    "leave is kept: delete or move it if that is right. Then mend what the merge breaks, and change nothing else.",
    guard="merge",
    merges_base=True,
)

# A request with any other word, such as "don't", "why" or "test", asks for something else or for more.
_PLAIN_WORDS = """
    a again against all also and any base branch bring can conflict conflicts could current date fix for from handle
    hey hi in into it its just kindly latest me merge need needs now of on onto origin out please pls plz pr pull
    rebase rebasing request resolve s solve sort sync thank thanks that the them there these this those thx to top
    up update upstream us will with would you
"""
_THE_BASE = r"(?:(?:in|the|latest|current|origin|upstream) )*base\b"
_ASKS = re.compile(
    r"\brebas|^conflicts?$|\b(?:fix|handle|resolve|solve|sort)\b.*\bconflict|\bconflict.*\b(?:fix|resolve)\b"
    rf"|\bmerge {_THE_BASE}|\b(?:sync|update|up to date)\b.*\b(?:from|with) {_THE_BASE}"
)


def is_asked_for(request: str, base: str) -> bool:
    """Whether these words ask for this task, and for nothing else."""
    text = re.sub(rf"(?<![\w-]){re.escape(base.lower())}(?![\w-])", "base", request.lower())
    words = re.findall(r"\w+", text)
    return len(words) < 40 and set(words) <= set(_PLAIN_WORDS.split()) and bool(_ASKS.search(" ".join(words)))
