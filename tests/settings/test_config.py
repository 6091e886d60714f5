"""The config file and the inputs, as people type them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixwright.settings.config import config_in, read_config
from fixwright.settings.parsing import parse_inputs
from fixwright.values.errors import Failure
from rig.world import CHECK, FIX

FULL = """\
setup: |
  npm ci
  npm run build
verify: npm test
prompt: "Keep the café's style: short lines."
effort: high
shell: false
max_cost_usd: 2.5
paths:
  - src/
  - "*.md"
tasks:
  changelog:
    prompt: Add the missing entries.
    max_turns: 20
"""


def read(text):
    return read_config(text if isinstance(text, bytes) else text.encode(), "fixwright.yml")


def test_a_full_file():
    config = read(FULL)
    assert config.values == {
        "setup": "npm ci\nnpm run build",
        "verify": "npm test",
        "prompt": "Keep the café's style: short lines.",
        "effort": "high",
        "shell": False,
        "max_cost_usd": 2.5,
        "paths": ("src/", "*.md"),
    }
    assert config.tasks == {"changelog": {"prompt": "Add the missing entries.", "max_turns": 20}}


@pytest.mark.parametrize(
    "saved",
    [
        FULL.replace("\n", "\r\n"),
        FULL.encode("utf-8-sig"),
        FULL.encode("utf-16"),
        f"---\n# Settings\n\n{FULL}...\n",
        FULL.rstrip(),
        FULL.replace("  ", "    "),
        FULL.replace("  - ", "- "),
        "".join(f"  {line}\n" for line in FULL.splitlines()),
        FULL.replace("max_cost_usd", "Max-Cost-USD").replace("2.5", "$2.50"),
        FULL.replace("high", "'High'  # for now").replace("false", "No"),
        FULL.replace("npm test", "npm\xa0test"),
        FULL + "labels:\nmodel: ~\n",
    ],
)
def test_ordinary_forms_give_the_same_result(saved):
    assert read(saved) == read(FULL)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("verify: true", "true"),
        ("verify:\n  - ruff check\n  - pytest", "ruff check\npytest"),
        ("verify: [ruff check, pytest]", "ruff check\npytest"),
        ("verify:\n  pytest -q", "pytest -q"),
        ("verify: >\n  pytest\n  -q\n", "pytest -q"),
        ("prompt: Two\n  lines", "Two lines"),
        ("prompt: Mind ${{ expressions }} # 1 more", "Mind ${{ expressions }}"),
        ("base_branch: 1.10", "1.10"),
        ("labels: [no, 1.0, needs review]", ("no", "1.0", "needs review")),
        ("labels: C#, a", ("C#", "a")),
        ("reviewers: alice bob, acme/core", ("alice", "bob", "acme/core")),
        ("paths: src/,\n  docs/", ("src/", "docs/")),
        ("paths: >\n  src/\n", ("src/",)),
        ("paths: |\n  # code\n  src/  # all of it\n  - '*.md'\n  !old.md", ("src/", "*.md", "!old.md")),
        ("paths: ['My Docs/', '{{name}}/', '[ab]']", ("My Docs/", "{{name}}/", "[ab]")),
        ("max_turns: 1_000", 1000),
        ("publish: pull_request", "pull-request"),
        ("shard: 2 / 4", (2, 4)),
    ],
)
def test_values(text, value):
    assert [*read(text).values.values()] == [value]


def test_tasks_share_settings_by_anchor():
    tasks = read("tasks:\n  a: &a\n    prompt: A\n    max_turns: 3\n  b:\n    prompt: B\n    <<: *a\n  c: C").tasks
    assert (tasks["b"], tasks["c"]) == ({"prompt": "B", "max_turns": 3}, {"prompt": "C"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("verfy: x", "Did you mean `verify`?"),
        ("maxTurns: 3", "Did you mean `max_turns`?"),
        ("effort: hihg", "Did you mean `high`?"),
        ("anthropic_api_key: sk-ant-secret", "under `with:`"),
        ("sandbox: off", "under `with:`"),
        ("shell: true", "set twice"),
        ("max_cost_usd: 2,5", "a point for decimals"),
        ("timeout_minutes: 30m", "`30m`"),
        ("max_turns: 0", "from 1 to"),
        ("model:claude", "space after the colon"),
        ("model = claude", "`key: value`"),
        ("\tmodel: x", "not tabs"),
        ("\xa0\xa0model: x", "no-break space"),
        ("```", "backticks"),
        ("---", "Remove the `---`"),
        ('verify: "pytest', "Close the quotes"),
        ("labels: [a, b", "flow sequence"),
        ("verify: echo a: b", "in quotes"),
        ("verify: “pytest”", "curly quotes"),
        ("verify:\n  ruff check\n  pytest", "`verify: |`"),
        ("verify: [npm, test]", "one command's words"),
        ("verify:\n  - pytest\n  - -q", "one command's words"),
        ("verify: |\n  pytest\n  model: x", "the line with `model:`"),
        ("verify: ${{ matrix.check }}", "only in a workflow"),
        ("prompt: Mend #12 first", "begins a comment"),
        ("reviewers: @alice", "in quotes"),
        ("paths: *.md", "begins with `*`"),
        ("paths: [!vendor/ ]", "in quotes"),
        ("protected_paths:\n  db/\n  vendor/", "Begin each with `- `"),
        ("protected_paths: >\n  db\n  vendor", "Begin each with `- `"),
        ("protected_paths: db/ vendor/", "a comma or a new line"),
        ("protected_paths: db/; vendor/", "a comma or a new line"),
        ("protected_paths:\n  -db/", "a space after the `-`"),
        ("protected_paths: '*.{sql,lock}'", "write one for each"),
        ("protected_paths: db\\migrations", "Write `/`"),
        ("tasks: [a]", "`key: value`"),
        ("tasks: {My task: x}", "cannot name a task"),
        ("tasks: {a: {promt: x}}", "Did you mean `prompt`?"),
        ("tasks: {a: {labels: x}}", "at the top of the file"),
        ("prompt: caf\udce9", "UTF-8"),
    ],
)
def test_a_slip_is_named_with_its_line(text, cause):
    with pytest.raises(Failure) as caught:
        read(f"# Settings\nshell: true\n{text}\n\ntask: fix\n".encode(errors="surrogateescape"))
    assert str(caught.value).startswith("fixwright.yml, line 3:")
    assert cause in str(caught.value)
    assert "sk-ant-secret" not in str(caught.value)


@pytest.mark.parametrize("typed", ["a, b", "a\r\nb\r\n", "- a\n- b", '["a", "b"]', "[a, b]", "[\n  'a',\n  'b'\n]"])
def test_an_input_takes_a_list_in_any_notation(typed):
    assert parse_inputs({"labels": typed}) == {"labels": ("a", "b")}


def test_brackets_that_belong_to_an_item_stay():
    parsed = parse_inputs({"labels": "[bot], [ci]", "allowed_bots": "a[bot] b[bot]"})
    assert parsed == {"labels": ("[bot]", "[ci]"), "allowed_bots": ("a[bot]", "b[bot]")}


PIECES = ["verify", "paths", "tasks", "<<", ": ", "\n", "  ", "- ", "&a ", "*a", "? ", "!!set ", *"[]{},'\"|>#!x1"]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_read_or_explained(text):
    try:
        assert read(text).values.keys() <= {"verify", "paths"}
    except Failure as error:
        assert str(error).startswith("fixwright.yml")


def test_two_files_are_one_too_many(tmp_path):
    (tmp_path / ".github").mkdir()
    for ending in ("yml", "yaml"):
        (tmp_path / f".github/fixwright.{ending}").write_text("shell: false")
    with pytest.raises(Failure, match="Keep one"):
        config_in(tmp_path)


def test_a_run_reads_the_long_ending(world):
    world.remote.commit("main", {".github/fixwright.yaml": f"verify: {CHECK}\r\n"})
    world.claude.script(FIX)
    assert world.run(world.comment())["verdict"] == "fixed"
