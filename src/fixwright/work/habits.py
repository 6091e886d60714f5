"""How this repository's people write their commits and pull requests."""

import re
from dataclasses import dataclass

from fixwright.text.plain import one_line
from fixwright.values.plan import Plan
from fixwright.work.template import Template
from fixwright.workspace.remote import Remote

SUBJECTS = 8
_CONVENTIONAL = re.compile(r"(?:feat|fix|docs|chore|refactor|test|build|ci|perf|style|revert)(?:\([^()]*\))?!?: ")


@dataclass(frozen=True)
class Habits:
    subjects: tuple[str, ...]
    template: Template

    @classmethod
    def of(cls, plan: Plan, remote: Remote) -> "Habits":
        commit = plan.trusted_commit or plan.target.state.origin
        subjects = dict.fromkeys(one_line(subject, 80) for subject in remote.recent_subjects(commit, SUBJECTS))
        template = Template.at(remote.store, commit) if plan.target.mode == "pull-request" else Template("")
        return cls(tuple(subjects), template)

    def styled(self, subject: str, task: str) -> str:
        """Conventional Commits are often enforced, so a subject that the program wrote gets its type too."""
        conventional = [known for known in self.subjects if _CONVENTIONAL.match(known)]
        if len(conventional) < max(2, 0.75 * len(self.subjects)) or re.match(r"[a-z]+(?:\(.*\))?!?: ", subject):
            return subject
        kind = task if task in ("docs", "test", "refactor") else "fix"
        words = subject.removeprefix(f"{task.capitalize()}: ")
        return f"{kind}: {words[0].lower()}{words[1:]}" if words[1:2].islower() else f"{kind}: {words}"
