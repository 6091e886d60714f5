"""The work of a docs refresh: what is new since the last one, ranked, and as much as one pull request takes."""

from collections.abc import Callable
from dataclasses import replace

from fixwright.github.api import Api
from fixwright.github.pulls import changed_files
from fixwright.tasks.base import FoundWork
from fixwright.text.plain import clip
from fixwright.values.change import FileChange
from fixwright.values.plan import Plan, Skip, Target
from fixwright.values.state import Refresh
from fixwright.workspace.branches import digest
from fixwright.workspace.paths import PathRules
from fixwright.workspace.remote import Remote
from fixwright.workspace.tree import Tree

FILES, FINDINGS_PER_FILE, LONGEST_DIFFS = 25, 15, 16_000
QUIET = Skip("The documentation has been refreshed since the code last changed, and no backlog waits.")


def find_agenda(plan: Plan, tree: Tree, api: Api, remote: Remote) -> FoundWork | Skip:
    request, target, settings = plan.request, plan.target, plan.settings
    if request.instructions or request.source == "failure":
        return FoundWork()
    from fixwright.tasks.docs.finder import Finding, survey
    from fixwright.tasks.docs.guard import documentable

    rules = PathRules(settings)

    on_their_pull = request.source == "command" and request.thread and request.thread.is_pull and not target.own
    only = changed_files(api, request.thread.number) if on_their_pull and request.thread else None

    def wanted(path: str) -> bool:
        return (only is None or path in only) and documentable(path) and not rules.objection(path)

    def name(finding: Finding) -> str:
        return digest(finding.path, finding.kind, finding.name, finding.message * (finding.kind == "signature"))

    rolling = target.mode != "none" and (request.source != "command" or bool(target.state.refresh.pending))
    progress = target.state.refresh if rolling else Refresh()
    if target.conflicted and rolling:
        return Skip(f"The open pull request conflicts with `{target.state.base}`. Resolve or close it.")
    moved, diffs = _since(progress.commit, target, remote, wanted)
    if progress.commit and not (moved or progress.backlog):
        return QUIET
    found, seen = survey(tree.root, tree.paths, wanted), set(progress.seen)
    by_file: dict[str, list[Finding]] = {}
    for finding in found.findings:
        if name(finding) not in seen:
            by_file.setdefault(finding.path, []).append(finding)
    changed = [
        path for path in dict.fromkeys([*progress.changed, *diffs, *(only or ())]) if tree.tracks(path) and wanted(path)
    ]
    wrong = [path for path, findings in by_file.items() if findings[0].kind != "missing"]
    ranked = list(dict.fromkeys([*wrong, *changed, *by_file]))
    in_pull = remote.store.differences(target.state.origin, target.start).keys() if target.pull else set[str]()
    added = [path for path in ranked if path not in in_pull][: max(0, FILES - len(in_pull))]
    chosen = [path for path in ranked if path in in_pull or path in added]
    if rolling and not chosen and not progress.pending and (progress.commit or not any(map(wanted, tree.paths))):
        return Skip("The open pull request is full; the backlog waits for the next one.") if ranked else QUIET

    offered = [finding for path in chosen for finding in by_file.get(path, [])[:FINDINGS_PER_FILE]]
    lines = [f"Docstrings here are in the {found.style} style."] if found.style else []
    lines += ["Work on these alone, in this order:"] if chosen else ["Check the README against the code."]
    for path in chosen:
        lines += [f"- {path}: the code changed; check what documents it"] * (path in changed)
        lines += [
            f"- {path}:{finding.line}: {finding.message}" for finding in by_file.get(path, [])[:FINDINGS_PER_FILE]
        ]
    shown = [path for path in chosen if path in diffs]
    lines += [
        clip(remote.store.diff([diffs[path]]).decode(errors="replace"), LONGEST_DIFFS // len(shown)) for path in shown
    ]
    if not rolling:
        return FoundWork("\n".join(lines))
    names, now = [name(finding) for finding in offered], target.state.origin
    waiting = tuple(path for path in changed if path not in chosen)
    backlog = bool(waiting) or len(offered) < sum(map(len, by_file.values()))
    # A finding that is mended on the base is forgotten, so that it is offered if it comes back.
    still = {name(finding) for finding in found.findings}
    done = Refresh(now, waiting, backlog, (*(old for old in progress.seen if target.pull or old in still), *names))
    cut_short = replace(progress, commit=now, changed=tuple(changed), backlog=True, pending=(now, *chosen, *names))
    return FoundWork("\n".join(lines), done, cut_short)


def _since(
    commit: str, target: Target, remote: Remote, wanted: Callable[[str], bool]
) -> tuple[bool, dict[str, FileChange]]:
    """Whether anything but our own merged refresh has changed, and each file whose code has."""
    from fixwright.tasks.docs.guard import beyond_docs

    if not commit or not remote.obtain(commit):
        return True, {}
    moved = remote.store.differences(commit, target.state.origin)
    if moved and target.former_head and remote.obtain(target.former_head):
        ours = remote.store.entries(target.former_head)
        moved = {path: sides for path, sides in moved.items() if not sides[1] or sides[1] != ours.get(path)}
    changes = remote.store.changes(commit, target.state.origin, lambda path: path in moved and wanted(path))
    return bool(moved), {change.path: change for change in changes if change.after is not None and beyond_docs(change)}
