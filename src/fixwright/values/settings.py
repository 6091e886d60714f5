"""Every input and output. `action.yml`, the flags, the schema and the reference page are made from this."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

Form = Literal["text", "script", "flag", "count", "amount", "list", "choice", "shard"]
OptionScope = Literal["secret", "input", "file", "task", "task only"]  # "file" is an input too, and "task" is both
CONFIG_PATHS = (".github/fixwright.yml", ".github/fixwright.yaml")


@dataclass(frozen=True)
class Option:
    name: str
    default: Any
    form: Form
    scope: OptionScope
    meaning: str
    choices: tuple[str, ...] = ()


def _option(default: Any, form: Form, scope: OptionScope, meaning: str, *choices: str) -> Any:
    facts = {"form": form, "scope": scope, "meaning": meaning, "choices": choices}
    return field(default=default, repr=scope != "secret", metadata=facts)


@dataclass(frozen=True)
class Settings:
    anthropic_api_key: str = _option("", "text", "secret", "The key for the Messages API. Also `ANTHROPIC_API_KEY`.")
    github_token: str = _option("", "text", "secret", "The token that reads, comments, pushes and opens pull requests.")
    prompt: str = _option("", "script", "file", "What to do. With a comment, it is added to the commenter's words.")
    task: str = _option(
        "fix",
        "text",
        "file",
        "`fix`, `ask`, `docs`, `test`, `refactor`, `conflicts`, or one from the file's `tasks:`. A comment's own wins.",
    )
    verify: str = _option(
        "",
        "script",
        "task",
        "The check: a script that exits 0 when all is well. It runs under `bash -eo pipefail`. "
        "Blank takes CI's test and lint steps, and `none` takes nothing.",
    )
    setup: str = _option(
        "", "script", "file", "Installs dependencies. It runs sandboxed but online, before any of our commits."
    )
    shell: bool = _option(True, "flag", "file", "`false` leaves the model only the file tools. Checks still run.")
    model: str = _option("claude-opus-5-5", "text", "task", "The model, by the provider's name for it.")
    effort: str = _option(
        "",
        "choice",
        "task",
        "How hard the model thinks. Unset is its own default.",
        "low",
        "medium",
        "high",
        "xhigh",
        "max",
    )
    max_cost_usd: float = _option(5, "amount", "task", "A hard ceiling on one run's cost, at list prices.")
    max_turns: int = _option(100, "count", "task", "The most model requests in one run.")
    timeout_minutes: float = _option(30, "amount", "task", "One run's time, of which at most a fifth is for delivery.")
    max_attempts: int = _option(3, "count", "file", "The most runs that one failure may start, across jobs.")
    max_daily_cost_usd: float = _option(25, "amount", "file", "The most that failures may cost in one UTC day.")
    paths: tuple[str, ...] = _option((), "list", "task", "Gitignore-style patterns of what may change. Unset is all.")
    protected_paths: tuple[str, ...] = _option((), "list", "file", "Patterns of what may not, on top of the defaults.")
    include_changes: tuple[str, ...] = _option(
        (),
        "list",
        "file",
        "Patterns of changes that earlier steps left in the workspace, to start from and commit too.",
    )
    base_branch: str = _option("", "text", "file", "The branch to start from and merge into. Unset is the event's.")
    branch: str = _option("", "text", "file", "The branch to publish to. Unset is one per problem, under `fixwright/`.")
    publish: str = _option(
        "pull-request",
        "choice",
        "file",
        "`commit` adds to the base branch, never the default one. `none` edits the working tree.",
        *("pull-request", "commit", "none"),
    )
    sign_commits: bool = _option(False, "flag", "file", "Commit through the REST API, so that GitHub signs.")
    sign_off: bool = _option(False, "flag", "file", "End each commit with its author's `Signed-off-by` line.")
    labels: tuple[str, ...] = _option((), "list", "file", "Labels for the pull request.")
    reviewers: tuple[str, ...] = _option((), "list", "file", "Reviewers for the pull request: logins, or `org/team`.")
    trigger: str = _option("/claude", "text", "input", "What a command begins with.")
    trigger_label: str = _option("claude", "text", "input", "The label that starts a run on an issue.")
    allowed_bots: tuple[str, ...] = _option((), "list", "input", "Bot logins whose events may start a run.")
    sandbox: str = _option(
        "offline",
        "choice",
        "input",
        "`online` gives checks the network; the shell stays offline. `off` runs repository code unconfined.",
        *("offline", "online", "off"),
    )
    sandbox_paths: tuple[str, ...] = _option((), "list", "file", "More paths for the sandbox to see, read-only.")
    shard: tuple[int, int] | None = _option(
        None, "shard", "file", "`K/N`: this job's share of the files, for a matrix."
    )
    provider: str = _option(
        "anthropic", "choice", "input", "Who serves the model.", "anthropic", "bedrock", "vertex", "foundry"
    )
    guard: str = _option(
        "",
        "choice",
        "task only",
        "What may change: only `docs`, only `tests`, or for a `refactor` no assertion and no behaviour.",
        *("docs", "tests", "refactor"),
    )
    refresh: bool = _option(False, "flag", "task only", "Find stale documentation, and go on from the last run.")
    brief: str = ""  # the task kind's own prompt


OPTIONS = {f.name: Option(f.name, f.default, **f.metadata) for f in fields(Settings) if f.metadata}
INPUTS = {name: option for name, option in OPTIONS.items() if option.scope != "task only"}
FILE_KEYS = {name: option for name, option in OPTIONS.items() if option.scope in ("file", "task")}
TASK_KEYS = {"prompt": OPTIONS["prompt"], **{name: o for name, o in OPTIONS.items() if o.scope.startswith("task")}}

OUTPUTS = {
    "outcome": "`opened`, `updated`, `suggested`, `edited`, `unchanged`, `skipped` or `failed`. "
    "The step fails only on `failed`.",
    "reason": "One sentence, for `skipped` and `failed`.",
    "stop": "`finished`, `max_turns`, `max_cost`, `timeout`, `stuck`, `refusal`, `context`, `error` or `cancelled`.",
    "verdict": "`fixed`, `passing`, `failing`, `suspect` or `unverified`.",
    "pr_number": "The pull request's number.",
    "pr_url": "The pull request's address.",
    "branch": "The branch that holds the work.",
    "commit": "The commit that holds the work.",
    "cost_usd": "This run's cost, at list prices.",
    "record": "The path of the run's record, in JSON Lines.",
    "patch": "The path of a patch for `git apply`.",
}
