"""Every workflow that a user may copy: the examples, those in the manual, and what `init` writes."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cli.samples import SAMPLES, fixwright, repository, write
from markdown_it import MarkdownIt

from fixwright.ci.document import load
from fixwright.ci.workflows import Workflow
from fixwright.cli.onboarding.audit import faults, inputs_of
from fixwright.settings.config import config_in, read_config
from fixwright.values.settings import OUTPUTS

ROOT = Path(__file__).parent.parent
BLOCKS = {
    f"{page.stem}-line-{token.map[0] + 1}.yml": token.content
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
    for token in MarkdownIt().parse(page.read_text())
    if token.type == "fence" and token.info in ("yaml", "yml")
}
PUBLISHED = {
    **{f"example-{path.name}": path.read_text() for path in ROOT.glob("examples/*.yml")},
    **{name: text for name, text in BLOCKS.items() if re.search("(?m)^on:", text) and re.search("(?m)^jobs:", text)},
}
QUEUE = 'unexpected key "queue" for "concurrency" section'  # GitHub has it, and actionlint does not yet


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """What `init` writes for each kind of project."""
    top = tmp_path_factory.mktemp("init")

    def init(kind):
        folder = repository(top / kind, SAMPLES[kind])
        assert fixwright(folder, "init")[0] == 0
        assert bool(config_in(folder).values.get("verify")) == (kind != "unknown")
        return {f"{kind}-{path.name}": path.read_text() for path in folder.glob(".github/workflows/fixwright-*")}

    with ThreadPoolExecutor(2) as pool:
        return {name: text for files in pool.map(init, SAMPLES) for name, text in files.items()}


@pytest.mark.parametrize(
    "command", [("actionlint", "-oneline", "-ignore", QUEUE), ("zizmor", "--offline", "--strict-collection", "-q")]
)
def test_the_linters_find_nothing(command, written, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if not shutil.which(command[0], path=path):
        assert os.environ.get("CI") != "true", f"{command[0]} is not on PATH"
        pytest.skip(f"{command[0]} is not on PATH")
    files = {f".github/workflows/{name}": text for name, text in {**PUBLISHED, **written}.items()}
    write(tmp_path, files)
    env = {"PATH": path, "HOME": str(tmp_path)}
    done = subprocess.run([*command, *files], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_inputs_outputs_and_permissions_are_in_order(written):
    for name, text in {**PUBLISHED, **written}.items():
        workflow = Workflow(name, load(text))
        assert any(workflow.our_steps()), name
        assert [fault for fault in faults(workflow, [], {}) if not fault.startswith("No workflow matches")] == [], name
        assert set(re.findall(r"steps\.fixwright\.outputs\.(\w+)", text)) <= OUTPUTS.keys(), name


def test_the_manuals_fragments_are_valid():
    steps = [
        step
        for text in BLOCKS.values()
        if text.lstrip().startswith("- ")
        for _, step in Workflow("", load(f"jobs:\n a:\n  steps:\n{re.sub('(?m)^', '   ', text)}")).our_steps()
    ]
    configs = {name: text for name, text in BLOCKS.items() if text.startswith("# .github/fixwright.yml")}
    assert [inputs_of(step) for step in steps]
    assert [read_config(text.encode(), name) for name, text in configs.items()]


@pytest.mark.parametrize("name", ["comments", "failing-checks", "docs"])
def test_three_examples_are_what_init_writes(name, written):
    """To change them, edit the templates, run `init` in a Python project, and copy its workflows to examples/."""
    assert PUBLISHED[f"example-{name}.yml"] == written[f"pip-fixwright-{name}.yml"]
