"""What a repository's rulesets demand of the commits that we push."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class TextRule:
    """A ruleset's pattern for a branch name, a commit message or an address."""

    operator: str  # starts_with, ends_with, contains or regex
    pattern: str
    negate: bool = False

    def allows(self, text: str) -> bool:
        literal = re.escape(self.pattern)
        patterns = {"starts_with": rf"\A{literal}", "ends_with": rf"{literal}\s*\Z", "contains": literal}
        try:
            found = re.search(patterns.get(self.operator, self.pattern), text)
        except re.error:
            return True  # GitHub's dialect is not Python's, so the push itself has to tell
        return bool(found) != self.negate

    def __str__(self) -> str:
        verbs = {"starts_with": "start with", "ends_with": "end with", "contains": "contain"}
        must = "must not" if self.negate else "must"
        return f"{must} {verbs.get(self.operator, 'match the regular expression')} `{self.pattern}`"


@dataclass(frozen=True)
class PushRules:
    messages: tuple[TextRule, ...] = ()
    restricted_paths: tuple[str, ...] = ()  # globs
    largest_file: int | None = None  # in bytes
    longest_path: int | None = None
