"""The report: the pull request's body, the job summary, and the reply to a direct commit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fixwright.github.comments import LONGEST
from fixwright.tasks import task_of
from fixwright.tasks.base import StartingFiles
from fixwright.text.plain import clip, count, one_line
from fixwright.text.writing import cell_block, code, escaped, fenced, link, prose, sentence
from fixwright.values.plan import Plan
from fixwright.values.process import Ran
from fixwright.values.proof import CheckSummary, Proof
from fixwright.values.state import Run, State
from fixwright.verify.runs import ending
from fixwright.workspace.store import Store

PAGE = LONGEST - 500
OUTPUT_SIZES = (3000, 500, 0)  # outputs shrink first
MOST_FILES, OPEN_COMMANDS, LONGEST_TARGET = 40, 12, 4000
VERDICTS = {
    "fixed": "✅ Fixed: the check failed before this change, and passes with it",
    "passing": "✅ Passing: the check passes, but was never seen failing",
    "failing": "❌ Failing: the check does not pass with this change",
    "suspect": "⚠️ Suspect: this change weakens the tests or the checks",
    "unverified": "❔ Unverified: no check could judge this change",
}
HELD_CI = "CI waits on a pull request that the default token opens: choose “Approve workflows to run” to start it."
_COLUMNS = "| | Command | Target | Result |\n|--:|:--|:--|:--|\n"


@dataclass(frozen=True)
class Report:
    state: State
    files: Mapping[str, tuple[str, str]]  # lines added and removed
    trigger: str
    remarks: Sequence[str] = ()  # our own sentences, below the files
    closes: bool = False

    def pages(self, room: int = PAGE) -> list[str]:
        """The report within `room` characters, and then whatever of the command list has to go on in comments."""
        for size in OUTPUT_SIZES:
            head, rows, foot = self._head(size), _rows(self.state.runs, size), _footer(self.state.runs)
            page = "\n\n".join(filter(None, [head, _table(rows, len(rows), 0), foot]))
            if len(page) <= room:
                return [page]
        if len(head) + len(foot) + 300 > room:
            elsewhere = ["The report is in the comments.", *self.pages()] if room < PAGE else []
            return elsewhere or [fenced(clip(head, PAGE // 2)), *_continued(rows, 0)]
        fit = _fitting(rows, room - len(head) - len(foot) - 300)
        first = "\n\n".join([head, _table(rows[:fit], len(rows), 0), "The list goes on in the comments.", foot])
        return [first, *_continued(rows, fit)]

    def _head(self, size: int) -> str:
        state, last = self.state, self.state.runs[-1]
        parts = []
        if last.stop != "finished":
            command = code(f"{self.trigger} {state.kind or 'fix'}")
            go_on = f"Comment {command} to go on from here." if state.branch else ""
            parts.append(f"> [!WARNING]\n> **This run stopped early** (`{last.stop}`). {sentence(last.cause)} {go_on}")
        for number, run in list(enumerate(state.runs, 1))[-20:]:
            summary = prose(clip(run.summary, max(400, 2 * size) if run in (state.runs[0], last) else 400))
            parts += [f"**Run {number}: {escaped(run.subject)}**"] * (number > 1) + [summary]
        if state.issue and self.closes:
            parts.append(f"Fixes #{state.issue}")
        if state.links:
            parts.append("Failed in CI: " + ", ".join(link(one_line(name, 100), url) for name, url in state.links))
        parts += _proof(state.proof, size) if state.proof else []
        parts += [_files(self.files), *map(sentence, [*last.notes, *self.remarks])]
        return "\n\n".join(filter(None, parts))


def report_of(plan: Plan, state: State, tree: str, store: Store, as_pull: bool = False) -> Report:
    remarks, task = [], task_of(plan.settings)
    changes = store.changes(state.origin, tree) if task.assurance else []
    if changes and not any(task.objection(change, StartingFiles(store, state.origin)) for change in changes):
        remarks.append(task.assurance)
    if as_pull and plan.job.default_token:
        remarks.append(HELD_CI)
    return Report(state, store.line_counts(state.origin, tree), plan.settings.trigger, remarks, closes=as_pull)


def headline(proof: Proof) -> str:
    by_new_tests = any(trial.new_tests for trial in proof.trials)
    return "✅ Fixed: the new tests fail without the fix, and pass with it" if by_new_tests else VERDICTS[proof.verdict]


def _proof(proof: Proof, size: int) -> list[str]:
    parts = [f"### {headline(proof)}", sentence(proof.reason)]
    if proof.weakenings:
        lines = (
            f"- {code(f'{w.path}:{w.line}')} {escaped(w.rule)}: {code(one_line(w.text, 120))}" for w in proof.weakenings
        )
        parts.append("\n".join(lines))
    trials = proof.trials[:8]
    if trials:
        parts.append("| Check | Before | After |\n|:--|:--|:--|\n" + "\n".join(map(_trial, trials)))
    for number, trial in enumerate(trials if size else (), 1):
        for when, ran in (("before the change", trial.before), ("with the change", trial.after)):
            if ran and ran.output.strip() and (ran.code != 0 or ran is trial.after):
                label = f"Output {f'of check {number} ' * (len(trials) > 1)}{when}"
                unfolded = " open" * (ran is trial.after and ran.code != 0)
                parts.append(
                    f"<details{unfolded}><summary>{label}</summary>\n\n{fenced(clip(ran.output, size))}\n\n</details>"
                )
    return parts


def _trial(trial: CheckSummary) -> str:
    def cell(ran: Ran | None) -> str:
        if ran is None:
            return "not run"
        return f"✅ passed in {_duration(ran.seconds)}" if ran.code == 0 else f"❌ {ending(ran)}"

    before = cell(trial.before) + ", with the new tests" * trial.new_tests
    return f"| {code(clip(trial.script, 400))} | {before} | {cell(trial.after)} |"


def _files(files: Mapping[str, tuple[str, str]]) -> str:
    from fixwright.ecosystems.dependencies import notable

    if not files:
        return ""
    kinds = {path: notable(path) for path in files}
    ordered = sorted(files, key=lambda path: not kinds[path])
    lines = [f"**{count(len(files), 'file')} changed**", ""]
    for path in ordered[:MOST_FILES]:
        added, removed = files[path]
        call_out = f" ⚠️ **{kinds[path]}**" if kinds[path] else ""
        lines.append(f"- {code(one_line(path, 200))} {'binary' if added == '-' else f'+{added} −{removed}'}{call_out}")
    return "\n".join(lines + [f"- and {len(files) - MOST_FILES:,} more"] * (len(files) > MOST_FILES))


def _rows(runs: Sequence[Run], size: int) -> list[str]:
    rows = []
    for turn, run in enumerate(runs, 1):
        for number, command in enumerate(run.commands, 1):
            result = ("" if command.ok or command.name == "check" else "❌ ") + escaped(command.result)
            if size and command.output and command.name != "check":  # a check's output is shown with the verdict
                result = f"<details><summary>{result}</summary>{cell_block(clip(command.output, size))}</details>"
            label = f"{turn}.{number}" if len(runs) > 1 else number
            rows.append(f"| {label} | {code(command.name)} | {code(command.target)} | {result} |")
    return rows


def _table(rows: Sequence[str], total: int, offset: int) -> str:
    if not rows:
        return ""
    title = f"Commands {offset + 1:,} to {offset + len(rows):,} of {total:,}" if len(rows) < total else ""
    title = title or f"Every command, in order ({total:,})"
    unfolded = " open" * (total <= OPEN_COMMANDS)
    return f"<details{unfolded}><summary><b>{title}</b></summary>\n\n{_COLUMNS}" + "\n".join(rows) + "\n\n</details>"


def _fitting(rows: Sequence[str], room: int) -> int:
    for number, row in enumerate(rows):
        if (room := room - len(row) - 1) < 0:
            return number
    return len(rows)


def _continued(rows: Sequence[str], offset: int) -> list[str]:
    pages = []
    while offset < len(rows):
        fit = max(1, _fitting(rows[offset:], PAGE - 300))
        pages.append(_table(rows[offset : offset + fit], len(rows), offset))
        offset += fit
    return pages


def _footer(runs: Sequence[Run]) -> str:
    def total(name: str) -> int:
        return sum(getattr(run.usage, name) for run in runs)

    facts = [
        ", ".join(code(model) for model in dict.fromkeys(run.model for run in runs if run.usage.turns)) or "no model"
    ]
    facts += [count(len(runs), "run")] * (len(runs) > 1)
    facts += [
        count(total("turns"), "turn"),
        f"{total('input_tokens'):,} tokens in ({total('cached_tokens'):,} cached), {total('output_tokens'):,} out",
        dollars(total("cost_usd")),
        _duration(sum(run.seconds for run in runs)),
    ]
    links = [link(f"run {n}" if len(runs) > 1 else "run", run.url) for n, run in enumerate(runs, 1) if run.url]
    return f"<sub>Fixwright · {' · '.join(facts + links[-10:])}</sub>"


def dollars(usd: float) -> str:
    return f"${usd:.2f}" if usd >= 0.1 or not usd else f"${usd:.3f}"


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
