"""Tells a check that cannot run in the sandbox from one that ran and found a fault."""

import logging
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from fixwright.ecosystems import known
from fixwright.ecosystems.base import Missing, Patterns, ReadFile, Sign, any_of
from fixwright.values.change import LFS_POINTER
from fixwright.values.process import Ran, Step

log = logging.getLogger(__name__)

# In order of precedence: a failed download explains a missing module, and not the other way round.
_REASONS: dict[Missing, str] = {
    "docker": "The check needs Docker, which the sandbox keeps out of reach; set `verify` to a check that runs without "
    "it, or start the containers in an earlier step and set `sandbox: online`.",
    "root": "The check needs `sudo`, which the sandbox withholds; move that command to a step before Fixwright's.",
    "read-only": "The check writes to `{}`, which is read-only in the sandbox; install into the home or the repository "
    "in `setup`, or do it in a step before Fixwright's.",
    "service": "The check needs a service ({}) that the offline sandbox cannot reach; give Fixwright's job the same "
    "`services:` and set `sandbox: online`.",
    "network": "The check needs the network ({}), and checks run offline; download what it needs in `setup`, or set "
    "`sandbox: online`.",
    "tool": "The check needs `{}`, which is not installed here; install it in `setup`, or add the step that provides "
    "it before Fixwright's (with `sandbox_paths` if it lives in an unusual folder).",
    "version": "The check needs another toolchain version ({}); add the step that sets it up before Fixwright's.",
    "earlier": "The check reads what an earlier step of its job wrote ({}); set `verify` to both steps' commands.",
    "library": "The check needs the system file `{}`; add the step that installs its package before Fixwright's.",
    "module": "The check needs `{}`, which is not installed here; install the project's dependencies in `setup`.",
    "history": "The check needs git history ({}) that the sandbox was not given; set `verify` to a check that reads "
    "only the files.",
    "variable": "The check reads `{}`, and the sandbox drops the job's environment variables; export it in `verify`.",
    "submodule": "The check needs the submodule `{}`, which is not checked out here; fetch it in `setup`.",
}
# `verify` never stands in for a step of CI, so no remedy for one may name it.
_ONLY_CI = "only CI's own run on the fix can judge it."
_REASONS_IN_CI: dict[Missing, str] = {
    "docker": f"The step needs Docker, which the sandbox keeps out of reach; {_ONLY_CI}",
    "root": f"The step needs `sudo`, which the sandbox withholds; {_ONLY_CI}",
    "earlier": "The step reads what an earlier step of its job wrote ({}); make the two one step in the workflow.",
    "history": "The step needs git history ({}); give its job's `actions/checkout` the input `fetch-depth: 0`.",
    "variable": "The step reads `{}`, which only CI's run had; unless that is a secret, give it a plain value under "
    "the step's `env:`.",
}
_LFS_REASON_IN_CI = "The step reads `{}`, which is only a Git LFS pointer here; " + _ONLY_CI
_LFS_REASON = (
    "The check reads `{}`, which is only a Git LFS pointer here; set `verify` to a check that runs without it."
)
_UNNAMED_REASON = (
    "The check ended with status 127, so a command is missing; install it in `setup`, or add the step that provides it "
    "before Fixwright's."
)
_NOT_FOUND = 127  # the shell's exit status
_COLOUR = re.compile(r"\x1b\[[\d;]*+m")


@dataclass(frozen=True)
class Obstacle:
    reason: str  # one sentence: what is missing, and the remedy
    certain: bool  # False when a mistake in the repository would look the same


class _Sighting(NamedTuple):
    sign: Sign
    thing: str  # that is missing
    line: str


def obstacle(step: Step, ran: Ran, paths: Collection[str], read: ReadFile, ci_log: str = "") -> Obstacle | None:
    """Why a check that failed cannot run here, or None if the failure is the repository's own.

    `paths` and `read` describe the repository; `ci_log` is what the same check printed in CI, if that is known.
    """
    if ran.code == 0:
        return None
    found = _FailedCheck(step, ran, paths, read, ci_log).obstacle()
    log.debug("What keeps `%s` from running: %s", step.name or step.script[:80], found or "nothing")
    return found


def shows_failed_test(output: str) -> bool:
    """Whether a test ran, and one of its assertions failed."""
    return bool(_failed_assertions(_COLOUR.sub("", output)))


class _FailedCheck:
    def __init__(self, step: Step, ran: Ran, paths: Collection[str], read: ReadFile, ci_log: str) -> None:
        self.step, self.code, self.paths, self.read, self.ci_log = step, ran.code, paths, read, ci_log
        self.reasons = _REASONS | _REASONS_IN_CI if step.job else _REASONS
        self.output = _COLOUR.sub("", ran.output)
        self.assertions = [] if ran.code == _NOT_FOUND else _failed_assertions(self.output)

    def obstacle(self) -> Obstacle | None:
        signs = sorted(known().signs, key=lambda sign: (sign.doubtful, list(_REASONS).index(sign.missing)))
        signs += self._submodule_signs()
        in_ci = {(seen.sign.missing, seen.thing) for seen in self._sightings(self.ci_log, signs)}
        doubt, is_own_fault = None, False
        for seen in self._sightings(self.output, signs):
            if (seen.sign.missing, seen.thing) in in_ci:
                log.debug("CI met the same, so the sandbox is not the cause: %s", seen.line)
                if seen.sign.doubtful:
                    break
                return None
            reason = self.reasons[seen.sign.missing].format(seen.thing)
            if self._belongs_in_repository(seen):
                log.debug("`%s` is missing, but is the repository's own to supply", seen.thing)
                is_own_fault = True
            elif self._is_certain(seen):
                return Obstacle(reason, certain=True)
            elif doubt is None and self._is_possible(seen):
                doubt = Obstacle(reason, certain=False)
        if doubt or is_own_fault or shows_failed_test(self.output):
            return doubt
        return self._silent_obstacle()

    def _text(self, path: str) -> str:
        return (self.read(path) or b"").decode(errors="replace")

    def _submodule_signs(self) -> list[Sign]:
        folders = re.findall(r"(?m)^[ \t]*+path ?= ?(\S++)", self._text(".gitmodules"))[:50]
        return [Sign("submodule", rf"^(?=.*No such file|.*ENOENT).*({re.escape(folder)})/") for folder in folders]

    def _sightings(self, output: str, signs: Sequence[Sign]) -> Iterator[_Sighting]:
        quotation = re.compile(rf"\s*+{_after_margin(known().quotations)}")
        lines = dict.fromkeys(line[:600].rstrip() for line in output.splitlines() if not quotation.match(line[:600]))
        for sign in signs:
            for found in islice(filter(None, map(re.compile(sign.pattern).search, lines)), 100):
                thing = next(filter(None, found.groups()), "")
                if sign.missing == "tool" and _is_optional(thing, self.step.script):
                    continue
                context = re.compile(sign.context.format(re.escape(thing)))
                if context.search(self.step.script) or context.search(output):
                    yield _Sighting(sign, thing, found.string)

    def _is_certain(self, seen: _Sighting) -> bool:
        if seen.sign.missing == "module":
            may_be_typo = seen.sign.may_be_typo and re.search(seen.sign.may_be_typo, seen.thing)
            return not may_be_typo and self._is_declared(seen.thing)
        if self.assertions or seen.sign.doubtful:
            return False
        if seen.sign.missing == "tool":
            meant = self.ci_log or re.fullmatch(any_of(known().programs), seen.thing) or self._is_declared(seen.thing)
            return bool(meant) and not self._went_on_after(seen.line)
        return True

    def _is_possible(self, seen: _Sighting) -> bool:
        """Among failed assertions a sign is mere words, unless CI failed in some other way."""
        if not self.assertions:
            return True
        if not self.ci_log or seen.sign.doubtful:
            return False
        return not any(assertion in self.ci_log for assertion in self.assertions)

    def _went_on_after(self, line: str) -> bool:
        if self.code == _NOT_FOUND or "Error" in line:
            return False
        error = re.compile(f"^{_after_margin(known().errors)}", re.MULTILINE)
        return bool(error.search(self.output, self.output.rfind(line) + len(line)))

    def _belongs_in_repository(self, seen: _Sighting) -> bool:
        if seen.sign.missing == "tool" and "/" in seen.thing:
            folder = posixpath.dirname(posixpath.normpath(posixpath.join(self.step.directory, seen.thing)))
            return not folder or any(path.startswith(f"{folder}/") for path in self.paths)
        if seen.sign.missing == "tool":
            return "." in seen.thing and self._is_own_module(seen.thing)
        return seen.sign.missing == "module" and self._is_own_module(seen.thing)

    def _is_own_module(self, name: str) -> bool:
        if name.startswith((".", "/")):
            return not re.search(any_of(known().package_folders), name)
        if re.match(any_of(known().own_modules), name):
            return True
        top = re.split(r"[./]", name)[0]
        file = rf"(?:^|/){re.escape(top)}{any_of(known().module_endings)}$"
        own = re.compile(rf"{file}|^(?:src/|lib/)?{re.escape(top)}/")
        return any(top in path and own.search(path) for path in self.paths)

    def _is_declared(self, name: str) -> bool:
        """Whether the script, or a list of the project's packages, mentions this module's or program's package."""
        package = "/".join(name.split("/")[:2]) if name.startswith("@") else re.split(r"[./]", name)[0]
        if not package:  # a path, such as .venv/bin/pytest
            return name in self.step.script
        spelled = re.sub(r"\\?[-_]", "[-_.]", re.escape(dict(known().package_names).get(package, package)))
        mention = re.compile(rf"(?<![a-z\d])(?:py)?{spelled}(?![a-z\d])", re.IGNORECASE)
        if mention.search(self.step.script):
            return True
        is_list = re.compile(rf"(?:^|/){any_of(known().package_lists)}$").search
        nearest_first = sorted(filter(is_list, self.paths), key=lambda path: path.count("/"))
        return any(mention.search(self._text(path)) for path in nearest_first[:200])

    def _silent_obstacle(self) -> Obstacle | None:
        """One that no line of the output announces."""
        if self.code == _NOT_FOUND and "exit code 127" not in self.ci_log:
            return Obstacle(_UNNAMED_REASON, certain=False)
        if not any("filter=lfs" in self._text(path) for path in self.paths if path.endswith(".gitattributes")):
            return None
        names = set(re.findall(r"[\w.+-]++", f"{self.step.script}\n{self.output}"))
        for path in islice((path for path in self.paths if posixpath.basename(path) in names), 200):
            if (self.read(path) or b"").startswith(LFS_POINTER):
                return Obstacle((_LFS_REASON_IN_CI if self.step.job else _LFS_REASON).format(path), certain=False)
        return None


def _after_margin(patterns: Patterns) -> str:
    return f"{any_of(known().margins)}?{any_of(patterns)}"


def _failed_assertions(output: str) -> list[str]:
    lines = re.findall(rf"(?m)^[ \t]*+{_after_margin(known().failed_assertions)}.*", output)
    return [line.strip()[:80] for line in lines]


def _is_optional(program: str, script: str) -> bool:
    """Whether the script goes on without this program, wherever it calls it."""
    calls = re.findall(rf"(?<![\w.-]){re.escape(program)}(?![\w.-])(.*)", script)
    return bool(calls) and all(re.match(r"[^;]*\|\| *+(?:true\b|:|echo\b(?!.*\bexit\b))", rest) for rest in calls)
