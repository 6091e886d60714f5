"""Running checks on a small project in the real sandbox, with the runners of scripts/install-test-runners.sh."""

from pathlib import Path

from sandbox.runner import write

from fixwright.values.process import Step
from fixwright.verify.running import how_to_run, run_check

TOOLS = Path(__file__).parents[2].joinpath(".tools/runners").resolve()


def outcomes(result):
    """Each test's outcome by its name, with the kind of failure in place of "failed"."""
    assert len({test.id for test in result.tests}) == len(result.tests)
    return {test.name: test.failure or test.outcome for test in result.tests}


def named(result, name):
    (test,) = (test for test in result.tests if test.name == name)
    return test


class Project:
    def __init__(self, runner, need):
        self.runner, self._need = runner, need
        self.commit = runner.commit

    def use(self, folder):
        """Put a folder of programs first on PATH."""
        self._need((TOOLS / folder).exists(), f"{TOOLS / folder}: run scripts/install-test-runners.sh")
        self.runner.environ["PATH"] = f"{TOOLS / folder}:{self.runner.environ['PATH']}"

    def use_node_modules(self):
        self._need((TOOLS / "node").exists(), "Jest, Vitest and Mocha: run scripts/install-test-runners.sh")
        modules = self.runner.workspace / "node_modules"
        modules.mkdir()
        for entry in (TOOLS / "node/node_modules").iterdir():
            (modules / entry.name).symlink_to(entry)
        self.runner.environ["PATH"] += f":{TOOLS / 'node/managers'}"
        self.runner.sandbox(extra_paths=[str(TOOLS / "node")])

    def check(self, script, *, edits=None, only=(), seconds=120, **fields):
        tree = self.runner.tree()
        write(tree, edits or {})
        result = run_check(self.runner.box, Step(script, **fields), tree, seconds, only)
        print(result.ran.output)
        return result

    def run_alone(self, test, script="false"):
        """What the model sees when it follows our advice."""
        shell = self.runner.box.shell(self.runner.tree())
        ran = shell.run(f"cd /tmp; {how_to_run(test, Step(script))}", 120)
        shell.close()
        return ran
