"""The report: the pull request's body, the job summary, and the reply to a direct commit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from fixwright.github.comments import LONGEST
from fixwright.publish import command_list, proof_section
from fixwright.tasks import task_of
from fixwright.tasks.base import StartingFiles
from fixwright.text.plain import clip, count, dollars, duration, one_line
from fixwright.text.summaries import split_not_done
from fixwright.text.writing import code, collapsed, escaped, fenced, link, prose, sentence
from fixwright.values.plan import AskedMerge, Plan
from fixwright.values.state import Run, State
from fixwright.workspace.store import Store

PAGE = LONGEST - 500
OUTPUT_SIZES = (3000, 500, 0)  # outputs shrink first
OPEN_SUMMARY, OPEN_FILES, MOST_FILES, MOST_RUNS = 1500, 8, 100, 20
MOST_CONFLICTS, LONGEST_RESOLUTION = 30, 10_000
NO_SQUASH = "Merge this with a merge commit: squashing or rebasing it would bring the conflicts back."
FORKS_TESTS = "The tests that ran were the fork's own, so the verdict is only as good as they are."
HELD_CI = "CI waits on a pull request that the default token opens: choose “Approve workflows to run” to start it."


@dataclass(frozen=True)
class Report:
    state: State
    files: Mapping[str, tuple[str, str]]  # lines added and removed
    trigger: str
    remarks: Sequence[str] = ()  # our own sentences, below the files
    closes: bool = False
    answer: str = ""  # Markdown that stands in for all but the commands and the last line
    resolution: str = ""  # Markdown on what differs from git's own merge

    def pages(self, room: int = PAGE) -> list[str]:
        """The report within `room` characters, and then whatever of the command list has to go on in comments."""
        for size in OUTPUT_SIZES:
            head, rows, foot = self._head(size), command_list.rows(self.state.runs, size), _footer(self.state.runs)
            page = _joined([head, command_list.table(rows, len(rows), 0), foot])
            if len(page) <= room:
                return [page]
        room_for_rows = room - len(head) - len(foot) - 300
        if room_for_rows < 0 and room < PAGE:
            return ["The report is in the comments.", *self.pages()]
        if room_for_rows < 0:
            return [fenced(clip(head, PAGE // 2)), *command_list.continued(rows, 0, PAGE)]
        fit = command_list.fitting(rows, room_for_rows)
        first = _joined([head, command_list.table(rows[:fit], len(rows), 0), "The list goes on in the comments.", foot])
        return [first, *command_list.continued(rows, fit, PAGE)]

    def _head(self, size: int) -> str:
        """What a reviewer decides from comes first, and unfolded."""
        if self.answer:
            return self.answer
        state, last = self.state, self.state.runs[-1]
        not_done = split_not_done(last.summary)[1]
        parts = [self._early_stop(), *_summaries(state.runs, size)]
        if not_done:
            parts.append(f"**Not done:**\n\n{prose(clip(not_done, 2000))}")
        if state.issue and self.closes:
            parts.append(f"{'Refs' if not_done or last.stop != 'finished' else 'Fixes'} #{state.issue}")
        if state.links:
            parts.append("Failed in CI: " + ", ".join(link(one_line(name, 100), url) for name, url in state.links))
        if state.proof:
            parts += proof_section.findings(state.proof, size)
        parts += [_files(self.files), *map(sentence, [*last.notes, *self.remarks]), self.resolution]
        if state.proof:
            parts.append(proof_section.details(state.proof, size))
        return _joined(parts)

    def _early_stop(self) -> str:
        state, last = self.state, self.state.runs[-1]
        if last.stop == "finished":
            return ""
        warning = f"> [!WARNING]\n> **This run stopped early** (`{last.stop}`). {sentence(last.cause)}"
        command = code(f"{self.trigger} {state.kind or 'fix'}")
        can_go_on = state.branch and not self.resolution
        return f"{warning} Comment {command} to go on from here." if can_go_on else warning


def report_of(plan: Plan, state: State, tree: str, store: Store, as_pull: bool = False) -> Report:
    remarks, task = [], task_of(plan.settings)
    changes = store.changes(state.origin, tree) if task.assurance else []
    files = StartingFiles(store, state.origin)
    if changes and not any(task.objection(change, files) for change in changes):
        remarks.append(task.assurance)
    if plan.request.fork and state.proof and state.proof.trials:
        remarks.append(FORKS_TESTS)
    if as_pull and plan.job.default_token and not (state.proof and state.proof.passed_in_ci):
        remarks.append(HELD_CI)
    report = Report(state, store.line_counts(state.origin, tree), plan.settings.trigger, remarks, closes=as_pull)
    if not plan.asked_merge:
        return report
    if as_pull and plan.asked_merge.base != state.base:
        report = replace(report, remarks=[*remarks, NO_SQUASH])
    return replace(report, resolution=_resolution(plan.asked_merge, tree, store))


def _resolution(merge: AskedMerge, tree: str, store: Store) -> str:
    """Each conflict is named, as one without markers may be resolved by leaving it as git did."""
    kept, lines = store.entries(tree), []
    for conflict in merge.conflicts[:MOST_CONFLICTS]:
        kinds = ", ".join(dict.fromkeys(re.findall(r"CONFLICT \(([a-z/ ]+)\)", conflict.message)))
        fate = "kept" if conflict.path in kept else "gone"
        lines.append(f"- {code(one_line(conflict.path, 200))}: {kinds or 'conflict'}; the file is {fate}")
    parts = [f"**{count(len(merge.conflicts), 'conflict')}**", "\n".join(lines)] if lines else []
    if diff := store.text_diff(merge.start, tree):
        parts += ["What differs from git's own merge:", fenced(clip(diff, LONGEST_RESOLUTION), "diff")]
    return _joined(parts)


def _joined(parts: Sequence[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _summaries(runs: Sequence[Run], size: int) -> list[str]:
    """The first run's and the last one's. Those in between are folded."""
    parts = [_summary(runs[0], max(400, 2 * size))]
    between = list(enumerate(runs, 1))[1:-1]
    if between:
        texts = [f"{_run_title(number, run)}\n\n{_summary(run, 400)}" for number, run in between[-MOST_RUNS:]]
        parts.append(collapsed(f"{count(len(between), 'run')} in between", _joined(texts)))
    if len(runs) > 1:
        parts += [_run_title(len(runs), runs[-1]), _summary(runs[-1], max(400, 2 * size))]
    return parts


def _run_title(number: int, run: Run) -> str:
    return f"**Run {number}: {escaped(run.subject)}**"


def _summary(run: Run, limit: int) -> str:
    """A long one must not push the verdict off the screen, so it is folded at a paragraph."""
    text = clip(split_not_done(run.summary)[0], limit)
    fold = text.rfind("\n\n", 0, OPEN_SUMMARY)
    if len(text) <= OPEN_SUMMARY or fold < 0 or text.count("```", 0, fold) % 2:
        return prose(text)
    return _joined([prose(text[:fold]), collapsed("More", prose(text[fold:]))])


def _files(files: Mapping[str, tuple[str, str]]) -> str:
    """Those that need a closer look come first, and are never folded."""
    from fixwright.ecosystems.dependencies import notable

    kinds = {path: notable(path) for path in files}
    ordered = sorted(files, key=lambda path: not kinds[path])
    lines = [_file(path, *files[path], kinds[path]) for path in ordered[:MOST_FILES]]
    if len(files) > MOST_FILES:
        lines.append(f"- and {len(files) - MOST_FILES:,} more")
    title = f"{count(len(files), 'file')} changed"
    if len(files) <= OPEN_FILES:
        return f"**{title}**\n\n" + "\n".join(lines) if files else ""
    called_out = min(sum(map(bool, kinds.values())), MOST_FILES)
    return _joined(["\n".join(lines[:called_out]), collapsed(title, "\n".join(lines))])


def _file(path: str, added: str, removed: str, kind: str | None) -> str:
    line = f"- {code(one_line(path, 200))} {'binary' if added == '-' else f'+{added} −{removed}'}"
    return f"{line} ⚠️ **{kind}**" if kind else line


def _footer(runs: Sequence[Run]) -> str:
    def total(name: str) -> int:
        return sum(getattr(run.usage, name) for run in runs)

    models = dict.fromkeys(run.model for run in runs if run.usage.turns)
    facts = [", ".join(map(code, models)) or "no model"]
    if len(runs) > 1:
        facts.append(count(len(runs), "run"))
    facts += [
        count(total("turns"), "turn"),
        f"{total('input_tokens'):,} tokens in ({total('cached_tokens'):,} cached), {total('output_tokens'):,} out",
        dollars(total("cost_usd")),
        duration(sum(run.seconds for run in runs)),
    ]
    links = [link(f"run {n}" if len(runs) > 1 else "run", run.url) for n, run in enumerate(runs, 1) if run.url]
    return f"<sub>Fixwright · {' · '.join(facts + links[-10:])}</sub>"
