"""`action.yml`, the reference page, the schema and the locks agree with what they are made from."""

import json
import re
import runpy
import tomllib
from pathlib import Path

import jsonschema
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from fixwright.settings.config import read_config
from fixwright.values.errors import Failure
from fixwright.values.settings import INPUTS, OUTPUTS

ROOT = Path(__file__).parents[1]
FILES = runpy.run_path(str(ROOT / "scripts/generate.py"))["FILES"]
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
LOCKS = [*sorted(ROOT.glob("action/locks/*.txt")), ROOT / "scripts/dev-lock.txt"]


@pytest.mark.parametrize("path", FILES)
def test_the_file_is_what_the_declaration_gives(path):
    assert (ROOT / path).read_text(encoding="utf-8") == FILES[path](), "run `make generate`"


def test_every_input_reaches_the_program_and_every_output_leaves_it():
    (step,) = ACTION["runs"]["steps"]
    assert list(ACTION["inputs"]) == list(INPUTS)
    for name in INPUTS:
        assert step["env"][f"INPUT_{name.upper()}"] == f"${{{{ inputs.{name} }}}}"
    assert {name: output["value"] for name, output in ACTION["outputs"].items()} == {
        name: f"${{{{ steps.{step['id']}.outputs.{name} }}}}" for name in OUTPUTS
    }
    assert "${{" not in step["run"]


def test_no_default_in_the_action_can_beat_the_config_file():
    assert [name for name, declared in ACTION["inputs"].items() if "default" in declared] == ["github_token"]


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        (re.search(r"(?s)```yaml\n(.*?)```", FILES["docs/reference.md"]())[1], True),
        ("", True),
        ("verify: [make lint, make test]\nlabels: [bot]\nmax_cost_usd: 0.5\nshell: false\nshard: 1/4", True),
        ("tasks:\n  tidy: Tidy up.\n  docs:\n    guard: docs\n    max_turns: 5", True),
        ("verfy: make test", False),
        ("sandbox: online", False),
        ("max_turns: 0", False),
        ("publish: push", False),
        ("tasks:\n  help: Help.", False),
        ("tasks:\n  tidy:\n    labels: bot", False),
    ],
)
def test_the_schema_and_the_program_judge_a_config_file_alike(text, valid):
    schema = json.loads(FILES["fixwright.schema.json"]())
    jsonschema.Draft7Validator.check_schema(schema)
    assert jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(text)) == valid
    if valid:
        read_config(text.encode(), "fixwright.yml")
    else:
        with pytest.raises(Failure):
            read_config(text.encode(), "fixwright.yml")


def pins(lock):
    return dict(re.findall(r"(?m)^([\w.-]+)==(\S+)", lock.read_text()))


@pytest.mark.parametrize("lock", LOCKS, ids=lambda lock: lock.stem)
def test_a_lock_holds_pins_with_hashes_and_no_address(lock):
    for entry in lock.read_text().replace("\\\n", "").splitlines():
        assert re.fullmatch(r"[\w.-]+==[\w.]+ (;[^/-]+)?( +--hash=sha256:\w{64} ?)+", entry)


@pytest.mark.parametrize("name", ["base", "bedrock", "vertex"])
def test_the_action_installs_what_the_package_needs_and_the_tests_ran_on(name):
    locked = pins(ROOT / f"action/locks/{name}.txt")
    assert locked.items() <= pins(LOCKS[-1]).items(), "run `make lock`"
    for wanted in map(Requirement, PROJECT["project"]["dependencies"]):
        assert locked[canonicalize_name(wanted.name)] in wanted.specifier, "run `make lock`"
