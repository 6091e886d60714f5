"""What has been said and done about the problem so far, as named pieces of data."""

import re

from fixwright.ecosystems.lockers.projects import is_lock
from fixwright.github import pulls
from fixwright.github.api import Api
from fixwright.text.plain import clip
from fixwright.values.plan import AskedMerge, Plan, Pull
from fixwright.values.request import Thread
from fixwright.work.briefing import discussion
from fixwright.work.briefing.linked import linked_issues
from fixwright.workspace.store import Store

Piece = tuple[str, str]
LONGEST_DIFF, SHORTEST_SHARE, MOST_CONFLICTS = 16_000, 300, 200


def story(plan: Plan, api: Api, store: Store) -> list[Piece]:
    """The piece that says most about the task comes first."""
    thread, state, pieces = plan.request.thread, plan.target.state, []
    head = plan.target.public
    if plan.asked_merge:
        pieces += _conflicts(plan.asked_merge, store)
    if thread and thread.reply_to:
        pieces.append(("the lines that this task is about", discussion.place_of(plan.job.payload["comment"], head)))
    if thread:
        pieces += _thread(plan, thread, api)
    if plan.red_pull:
        pieces += _red_pull(plan, plan.red_pull, store)
    if plan.request.fork and plan.request.fork.left_at and not plan.asked_merge:
        diff = store.text_diff(plan.request.fork.left_at, plan.request.fork.commit)
        pieces.append(("the pull request's diff, from a stranger's fork", _shortened(diff)))
    if state.issue and not (thread and thread.number == state.issue):
        pieces.append((f"issue {state.issue}", discussion.issue_of_earlier_run(api, state.issue)))
    pieces += _linked(plan, api)
    pieces += _earlier_work(plan, store)
    if plan.refused_changes:
        pieces.append(("what a maintainer closed, and is not to be proposed again", "\n\n".join(state.closed)))
    for number in _reviewed_pulls(plan):
        pieces.append((f"feedback on pull request {number}", discussion.feedback(api, number, thread, head)))
    if thread and thread.review:
        pieces.append(("the review that gave this task", discussion.review(api, thread, head)))
    return pieces


def orders(plan: Plan) -> list[str]:
    """What the model is told to do about the story."""
    if plan.red_pull:
        return [
            f"Keep the intent of pull request {plan.red_pull.number}: make its change work. Do not undo it unasked."
        ]
    return []


def _thread(plan: Plan, thread: Thread, api: Api) -> list[Piece]:
    kind = "pull request" if thread.is_pull else "issue"
    ours = plan.target.pull and plan.target.pull.number == thread.number  # its body is mostly our own report
    pieces = [(f"{kind} {thread.number}", discussion.opening(thread.title, "" if ours else thread.body))]
    if plan.request.is_command_on_pull and not (ours or plan.red_pull or plan.request.fork):
        pieces.append(("files that it changes", clip("\n".join(pulls.changed_files(api, thread.number)), 3000)))
    return [*pieces, ("discussion", discussion.comments(api, thread))]


def _linked(plan: Plan, api: Api) -> list[Piece]:
    thread, target = plan.request.thread, plan.target
    known = {target.state.issue, *(holder.number for holder in (thread, target.pull, plan.red_pull) if holder)}
    texts = [plan.settings.prompt]
    if thread:
        is_ours = target.pull and target.pull.number == thread.number
        texts = [thread.command_text, *texts, thread.title, "" if is_ours else thread.body]
    return linked_issues(texts, known, plan.job, api) if plan.job.repository else []


def _red_pull(plan: Plan, pull: Pull, store: Store) -> list[Piece]:
    pieces, thread = [], plan.request.thread
    if not thread or thread.number != pull.number:
        pieces.append((f"pull request {pull.number}", discussion.opening(pull.title, pull.body)))
    return [
        *pieces,
        (f"the diff of pull request {pull.number}", _shortened(store.text_diff(plan.their_origin, plan.origin))),
    ]


def _conflicts(merge: AskedMerge, store: Store) -> list[Piece]:
    conflicts = [conflict for conflict in merge.conflicts if not is_lock(conflict.path)]  # the program remakes a lock
    paths = [conflict.path for conflict in conflicts][:MOST_CONFLICTS]
    listing = "\n".join(f"{conflict.path}: {conflict.message}" for conflict in conflicts)
    pieces = [("conflicts", clip(listing, LONGEST_DIFF) or "None: git merged cleanly, but the check fails.")]
    if paths:
        marked = store.text_diff(merge.branch_side, merge.start)
        pieces.append(("the markers, as a diff from the pull request's side", _shortened(marked)))
    for name, side in (("the pull request", merge.head), (f"the base, {merge.base},", merge.commit)):
        pieces.append((f"what {name} changed", _shortened(store.text_diff(merge.fork, side, paths))))
    return pieces


def _shortened(diff: str) -> str:
    """Short files are kept whole and the long ones share what is left, so that a lock file crowds nothing out."""
    files = re.split(r"(?m)^(?=diff --git )", diff)[1:]
    room, kept = LONGEST_DIFF, {}
    for done, number in enumerate(sorted(range(len(files)), key=lambda number: len(files[number]))):
        kept[number] = clip(files[number], max(SHORTEST_SHARE, room // (len(files) - done)))
        room -= len(kept[number])
    return clip("".join(kept[number] for number in sorted(kept)), LONGEST_DIFF)


def _earlier_work(plan: Plan, store: Store) -> list[Piece]:
    target = plan.target
    if plan.asked_merge or not target.state.runs or target.start == target.state.origin:
        return []
    earlier = [f"{run.subject}\n{run.summary}\n{run.cause}".strip() for run in target.state.runs]
    diff = store.text_diff(plan.origin, plan.start)
    return [
        ("your earlier work, already on this branch", clip("\n\n".join(earlier), 6000)),
        ("the branch's diff so far", clip(diff, 8000)),
    ]


def _reviewed_pulls(plan: Plan) -> list[int]:
    numbers = set()
    if plan.target.pull:
        numbers.add(plan.target.pull.number)
    if plan.request.thread and plan.request.is_command_on_pull:
        numbers.add(plan.request.thread.number)
    return sorted(numbers)
