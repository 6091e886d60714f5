"""What a change is seen to mend, and which existing tests no longer pass in their old form."""

import logging
from dataclasses import replace
from functools import cached_property

from fixwright.ecosystems.languages import is_test
from fixwright.values.change import Weakening
from fixwright.verify.baseline import Baseline
from fixwright.verify.failures import runs_tests, shows_a_bug
from fixwright.verify.inline_tests import examples
from fixwright.verify.new_names import NewNames
from fixwright.verify.observations import Observation, ObservedRun
from fixwright.verify.reruns import TreeRuns
from fixwright.verify.runs import CheckRuns
from fixwright.verify.sides import Sides
from fixwright.verify.testcases import suite_of
from fixwright.verify.testsource import Source
from fixwright.verify.verdict import Evidence

log = logging.getLogger(__name__)
REPEATS = 2  # on each tree
NEW = "new"
BENT = "makes a failing test expect what the unchanged source does"


class Comparison:
    """One check on the four sides of a change."""

    def __init__(self, runs: CheckRuns, baseline: Baseline, after: ObservedRun, sides: Sides) -> None:
        self._baseline, self._before, self._after, self._sides = baseline, baseline.before, after, sides
        self._store = runs.store
        step, seconds = baseline.step, after.seconds
        self._start = TreeRuns(runs, step, sides.start, "before the change", seconds)
        self._final = TreeRuns(runs, step, sides.final, "with the change", seconds)
        self._new_tests = TreeRuns(runs, step, sides.new_tests, "new tests without the fix", seconds)
        self._old_tests = TreeRuns(runs, step, sides.old_tests, "old tests with the change", seconds)

    def evidence(self) -> Evidence:
        renamed = self._witnesses_with_random_names()
        mended = {each.family for each in renamed}
        changed = [each for each in self._changed_expectations() if each.family not in mended]
        existing = [*self._seen_again(self._existing_witnesses(), self._start), *renamed]
        known = {each.key for each in (*existing, *changed)}
        new = self._seen_again(
            [each for each in self._new_witnesses() if each.key not in known and each.family not in mended],
            self._new_tests,
        )
        bent = [Weakening(each.file, 0, BENT, each.name) for each in changed if self._is_bent(each)]
        witnesses = [*existing, *(replace(each, remark=NEW) for each in new)]
        return Evidence(witnesses=witnesses, changed=changed, weakenings=bent)

    @cached_property
    def _turned_green(self) -> list[Observation]:
        red = (each for each in self._before.red if not self._baseline.is_certain_gap(each))
        return [each for each in red if self._after.passes(each)]

    def _existing_witnesses(self) -> list[Observation]:
        """A linter or a build may well be mended by an edit to a test's file. A test has to pass as it was."""
        return [each for each in self._turned_green if not self._is_test_or_suite(each) or self._passes_as_it_was(each)]

    def _witnesses_with_random_names(self) -> list[Observation]:
        """A case that is named for a random value has another name in every run, so its test is judged as a whole."""
        lost = [each for each in self._before.red if each.test and not self._after.find(each)]
        tests = [each for each in {each.family: each for each in lost}.values() if self._all_pass(self._after, each)]
        return [replace(each, name=each.name.partition("[")[0]) for each in tests if self._is_mended_whole(each)]

    def _is_mended_whole(self, test: Observation) -> bool:
        for run in self._start.again(REPEATS):
            if run.find(test) or not any(case.red for case in run.cases_of(test)):
                return False  # its name is not random, or its failure is
        old_form = self._old_tests.run()
        return all(self._all_pass(run, test) for run in (old_form, *self._final.again(REPEATS)))

    def _all_pass(self, run: ObservedRun, test: Observation) -> bool:
        """As many of its cases as ran at the start."""
        cases, ran = run.cases_of(test), [each for each in self._before.cases_of(test) if each.status != "skipped"]
        return not any(each.red for each in cases) and sum(each.passed for each in cases) >= len(ran)

    def _new_witnesses(self) -> list[Observation]:
        """A test that is new, or has more to it than before, as it fails on the starting source."""
        run = self._on_starting_source
        if not run:
            return []
        failures = [each for each in run.red if self._after.passes(each) and not self._before.fails(each)]
        tests = [each for each in failures if each.test or self._is_unknown_suite(each)]
        new_names = NewNames(self._sides, self._store)
        return [each for each in tests if shows_a_bug(each, self._sides.new_words) and not new_names.needed_by(each)]

    def _seen_again(self, candidates: list[Observation], failing_tree: TreeRuns) -> list[Observation]:
        failing = failing_tree.confirm(candidates, failing_tree.truly_fails, REPEATS)
        witnesses = self._final.confirm(failing, ObservedRun.passes, REPEATS)
        if len(witnesses) < len(candidates):
            log.debug("%d would-be witnesses did not do the same again", len(candidates) - len(witnesses))
        return witnesses

    def _changed_expectations(self) -> list[Observation]:
        changed, red = [], []
        for each in self._existing_tests():
            old, new = self._in_old_form(each), self._after.find(each)
            if new and new.red:
                continue  # it is broken, or set aside
            if old and old.red:
                red.append(replace(old, remark="fails in its old form"))
            elif each.test and "skipped" in (old and old.status, new and new.status):
                changed.append(replace(each, remark="is now skipped"))
            elif not old and self._has_vanished(each):
                changed.append(replace(each, remark="no longer runs"))
        gone = [each for each in self._before.commands if each.command.reached and not self._after.find(each)]
        changed += [replace(each, remark="no longer runs") for each in gone if each.red and each not in changed]
        distinct = list({each.key: each for each in red}.values())
        return [*self._old_tests.confirm(distinct, lambda run, item: not run.passes(item), repeats=1), *changed]

    def _existing_tests(self) -> list[Observation]:
        """Those that ran at the start, and those that something there kept from running."""
        ran = [*self._before.tests, *filter(self._is_unknown_suite, self._before.commands)]
        run = self._on_final_source
        hidden = [each for each in run.red if each.test and not self._before.passes(each)] if run else []
        return [each for each in (*ran, *hidden) if each.status != "skipped"]

    def _has_vanished(self, test: Observation) -> bool:
        """A name may hold a date or an address, so a green test is missed only if its file has fewer."""
        run = self._run_of_old_form(test)
        if test.is_whole_file:
            return self._may_hold_tests(test.file)
        if not test.test or test.red:
            return True
        others = run.in_file(test.file)
        return not run.cases_of(test) and len(others) < len(self._before.in_file(test.file))

    def _may_hold_tests(self, path: str) -> bool:
        """A runner that looks for doctests loads every module, and reports one that has none only while it fails."""
        content = self._store.read(self._sides.start, path) if path else None
        if content is None or is_test(path):
            return True
        source = Source(path, content)
        return not source.language or bool(suite_of(source, is_all_tests=True).tests or examples(source.text))

    def _is_bent(self, changed: Observation) -> bool:
        """A test that could not even be loaded, or had a mistake of its own, may be mended."""
        was = self._before.find(changed)
        if not (was and was.red and self._after.passes(changed)) or self._baseline.gap(was):
            return False
        if was.test and was.test.failure != "assertion" and (was.test.in_test_code or was.is_whole_file):
            return False
        return self._on_starting_source is not None and self._on_starting_source.passes(changed)

    def _in_old_form(self, item: Observation) -> Observation | None:
        return self._run_of_old_form(item).find(item)

    def _passes_as_it_was(self, item: Observation) -> bool:
        found = self._in_old_form(item)
        if found and not item.test and item.command.runners:
            # A runner that found no tests was not red. One that something kept from its tests was.
            return bool(item.command.tests) or (found.passed and bool(found.command.tests))
        return found is not None and found.passed

    def _run_of_old_form(self, item: Observation) -> ObservedRun:
        """A test that the change leaves alone has just run in that form."""
        is_affected = self._all_tests_affected or self._is_affected(item)
        return self._on_final_source if is_affected and self._on_final_source else self._after

    def _is_affected(self, test: Observation) -> bool:
        return test.file in self._sides.test_paths

    @cached_property
    def _all_tests_affected(self) -> bool:
        """A helper, a fixture or expected data has changed, or it cannot be told which tests are where."""
        files = {each.file for each in (*self._before.tests, *self._after.tests)}
        opaque = [each for each in self._before.commands if each.red or self._is_unknown_suite(each)]
        return bool(self._sides.test_paths - files) or any(map(self._is_test_or_suite, opaque))

    @cached_property
    def _on_final_source(self) -> ObservedRun | None:
        """The starting tests, as far as the change touches them."""
        return self._affected_run(self._old_tests, self._before)

    @cached_property
    def _on_starting_source(self) -> ObservedRun | None:
        """The change's tests."""
        return self._affected_run(self._new_tests, self._after)

    def _affected_run(self, tree: TreeRuns, known: ObservedRun) -> ObservedRun | None:
        has_tests = self._after.tests or self._before.tests or any(map(self._is_unknown_suite, self._before.commands))
        if not (self._sides.test_paths and has_tests):
            return None
        if self._all_tests_affected:
            return tree.run()
        affected = list(filter(self._is_affected, known.tests))
        return tree.run(affected) if affected else None

    def _is_test_or_suite(self, item: Observation) -> bool:
        return bool(item.test or item.command.runners) or runs_tests(item)

    def _is_unknown_suite(self, item: Observation) -> bool:
        later = self._after.command(item.command.id)
        return not (item.test or item.command.runners or (later and later.runners)) and runs_tests(item)
