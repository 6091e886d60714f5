"""Answer a question. The model may try things out, and no change is kept."""

from fixwright.tasks.base import Task

TASK = Task(
    "ask",
    help="Answers a question, and changes nothing.",
    prompt="Answer this for the thread, in the asker's language, and cite code as `path:line`. You may try things out, "
    "but no change is kept, so end with the answer and no commit subject.",
    guard="answer",
    keeps_changes=False,
)
