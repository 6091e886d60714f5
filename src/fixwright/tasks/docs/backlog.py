"""The work of a docs refresh: what is new since the last one, ranked, and as much as one pull request takes."""

import logging
from collections import defaultdict
from dataclasses import dataclass

from fixwright.github.api import Api
from fixwright.github.pulls import changed_files
from fixwright.tasks.base import FoundWork, StartingFiles
from fixwright.tasks.docs.finder import Finding, Survey, survey
from fixwright.tasks.docs.guard.edits import code_fault
from fixwright.tasks.docs.guard.names import is_prose
from fixwright.tasks.docs.guard.surroundings import Surroundings, surroundings_of
from fixwright.tasks.docs.scope import RefreshScope, scope_digest
from fixwright.text.plain import clip
from fixwright.values.change import FileChange
from fixwright.values.plan import Plan, Skip, Target
from fixwright.values.state import Refresh
from fixwright.workspace.branches import digest
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store
from fixwright.workspace.tree import Tree

log = logging.getLogger(__name__)

FILES, FINDINGS_PER_FILE, LONGEST_DIFFS = 25, 15, 16_000
QUIET = Skip("The documentation has been refreshed since the code last changed, and no backlog waits.")
FULL = Skip("The open pull request is full; the backlog waits for the next one.")


@dataclass(frozen=True)
class News:
    """What has happened on the base since the last refresh."""

    anything: bool  # but our own merged refresh
    diffs: dict[str, FileChange]  # of each file whose code changed
    afresh: bool = False  # an earlier refresh vouches for nothing: it had other settings, or its commit is gone


@dataclass(frozen=True)
class Backlog:
    findings: dict[str, list[Finding]]  # those not offered before, by file
    changed: list[str]  # files whose code changed, or that are gone
    chosen: list[str]  # the files that this run takes on, in order

    def offered(self, path: str) -> list[Finding]:
        return self.findings.get(path, [])[:FINDINGS_PER_FILE]


def work_for_refresh(plan: Plan, tree: Tree, api: Api, remote: Remote) -> FoundWork | Skip:
    request, target = plan.request, plan.target
    if request.instructions or request.source == "failure":
        return FoundWork()
    rolling = target.mode != "none" and (request.source != "command" or bool(target.state.refresh.pending))
    if rolling and target.conflicted:
        return Skip(f"The open pull request conflicts with `{target.state.base}`. Resolve or close it.")
    progress = target.state.refresh if rolling else Refresh()
    surroundings = surroundings_of(StartingFiles(tree.store, tree.start))
    theirs = _files_of_their_pull(plan, api)
    scope = RefreshScope(plan.settings, tree.paths, surroundings, theirs)
    news = _since(progress, plan, remote, scope)
    if not (news.anything or progress.backlog):
        return QUIET

    found = survey(tree.root, tree.paths, scope.may_edit, news.diffs.values())
    findings = _unseen(found, progress)
    changed = list(filter(scope.follows, dict.fromkeys([*progress.changed, *news.diffs, *(theirs or ())])))
    backlog = _choose(findings, changed, _files_in_pull(target, remote.store), surroundings)
    if rolling and (skip := _nothing_to_do(backlog, news, progress, scope)):
        return skip
    # Where no comments are written, the pages are all the documentation that there is.
    check_pages = news.afresh or (bool(found.uncommented) and not progress.commit)
    text = "\n".join([*_habits(found), *_instructions(backlog, check_pages, news, scope, tree)])
    if not rolling:
        return FoundWork(text)
    return FoundWork(text, *_progress_after(backlog, found, plan))


def _files_of_their_pull(plan: Plan, api: Api) -> list[str] | None:
    """A command on a person's pull request is about its files alone."""
    thread = plan.request.thread
    if plan.request.source == "command" and thread and thread.is_pull and not plan.target.own:
        return list(changed_files(api, thread.number))
    return None


def _files_in_pull(target: Target, store: Store) -> set[str]:
    return set(store.differences(target.state.origin, target.start)) if target.pull else set()


def _since(progress: Refresh, plan: Plan, remote: Remote, scope: RefreshScope) -> News:
    target = plan.target
    if not progress.commit:
        return News(True, {})
    if not remote.obtain(progress.commit):
        log.debug("The docs are checked afresh: the commit of the last refresh is gone.")
        return News(True, {}, afresh=True)
    moved = remote.store.differences(progress.commit, target.state.origin)
    followed = set(filter(scope.follows, moved))
    changes = remote.store.changes(progress.commit, target.state.origin, followed.__contains__)
    diffs = {change.path: change for change in changes if _changes_code(change)}
    if moved and target.former_head and remote.obtain(target.former_head):
        ours = remote.store.entries(target.former_head)
        moved = {path: (old, new) for path, (old, new) in moved.items() if not new or new != ours.get(path)}
    other_scope = progress.scope != scope_digest(plan.settings)
    log.debug("Since the last refresh, code that it follows has changed in %d files.", len(diffs))
    if other_scope:
        log.debug("The docs are surveyed again: the last refresh had other settings, or did not record them.")
    return News(any((moved, diffs, other_scope)), diffs, afresh=other_scope and bool(progress.scope))


def _changes_code(change: FileChange) -> bool:
    return not is_prose(change.path) and code_fault(change) is not None


def _identity(finding: Finding) -> str:
    """A signature that changes again is a new finding."""
    return digest(finding.path, finding.kind, finding.name, finding.message if finding.kind == "signature" else "")


def _unseen(found: Survey, progress: Refresh) -> dict[str, list[Finding]]:
    seen, by_file = set(progress.seen), defaultdict(list)
    for finding in found.findings:
        if _identity(finding) not in seen:
            by_file[finding.path].append(finding)
    return dict(by_file)


def _choose(
    findings: dict[str, list[Finding]],
    changed: list[str],
    in_pull: set[str],
    surroundings: Surroundings,
) -> Backlog:
    """Wrong text comes first, then changed code, then missing text. Findings that no edit could mend are dropped."""
    wrong = [path for path, found in findings.items() if found[0].kind != "missing"]
    findings, chosen = dict(findings), []
    room = FILES - len(in_pull)
    for path in dict.fromkeys([*wrong, *changed, *findings]):
        if room <= 0 and path not in in_pull:
            continue
        if path in findings:
            closed = surroundings.closed_lines(path)
            findings[path] = [finding for finding in findings[path] if finding.line not in closed]
        if findings.get(path) or path in changed:
            chosen.append(path)
            room -= path not in in_pull
    return Backlog(findings, changed, chosen)


def _nothing_to_do(backlog: Backlog, news: News, progress: Refresh, scope: RefreshScope) -> Skip | None:
    if backlog.chosen or progress.pending:
        return None
    if news.afresh or not progress.commit:
        return None if scope.has_files else Skip("There is no documentation among the files that this run may change.")
    return FULL if backlog.changed or any(backlog.findings.values()) else QUIET


def _habits(found: Survey) -> list[str]:
    lines = [
        f"{language} doc comments here are in the {style} style."
        for language, style in found.styles.items()
        if language not in found.uncommented
    ]
    return lines + [f"This project does not write doc comments in {name}, so add none." for name in found.uncommented]


def _instructions(backlog: Backlog, check_pages: bool, news: News, scope: RefreshScope, tree: Tree) -> list[str]:
    lines = []
    if backlog.chosen:
        lines.append("Work on these first, in this order:" if check_pages else "Work on these alone, in this order:")
    for path in backlog.chosen:
        if path in backlog.changed:
            lines.append(f"- {path}: {_what_happened(path, scope, tree)}")
        lines += [f"- {path}:{finding.line}: {finding.message}" for finding in backlog.offered(path)]
    if check_pages or not backlog.chosen:
        lines.append(f"Check {scope.pages_in_words} against the code.")
    shown = [news.diffs[path] for path in backlog.chosen if path in news.diffs]
    for change in shown:
        lines.append(clip(tree.store.diff([change]).decode(errors="replace"), LONGEST_DIFFS // len(shown)))
    return lines


def _what_happened(path: str, scope: RefreshScope, tree: Tree) -> str:
    if not tree.tracks(path):
        return "it was deleted or moved; check the pages that describe what it did"
    if not scope.may_edit(path):
        return "the code changed; check the pages that document it, and leave the file itself alone"
    return "the code changed; check what documents it"


def _progress_after(backlog: Backlog, found: Survey, plan: Plan) -> tuple[Refresh, Refresh]:
    """If this run finishes, and if it is cut short."""
    target, scope = plan.target, scope_digest(plan.settings)
    before, now = target.state.refresh, target.state.origin
    offered = [_identity(finding) for path in backlog.chosen for finding in backlog.offered(path)]
    waiting = tuple(path for path in backlog.changed if path not in backlog.chosen)
    has_more = bool(waiting) or len(offered) < sum(map(len, backlog.findings.values()))
    # A finding that is mended on the base is forgotten, so that it is offered if it comes back.
    standing = set(map(_identity, found.findings))
    seen = [old for old in before.seen if target.pull or old in standing]
    done = Refresh(now, waiting, has_more, (*seen, *offered), scope=scope)
    cut_short = Refresh(
        now, tuple(backlog.changed), True, before.seen, (now, *backlog.chosen, *offered), before.scope or scope
    )
    return done, cut_short
