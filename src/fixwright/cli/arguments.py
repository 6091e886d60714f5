"""The command line. The flags of `run` are the declared inputs."""

import argparse
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from fixwright import __version__
from fixwright.values.settings import INPUTS, Option

# Secrets come from the environment, where other users of the machine cannot read them. The rest need an event.
FLAGS = {
    name: option
    for name, option in INPUTS.items()
    if option.scope != "secret"
    and name not in ("prompt", "trigger", "trigger_label", "allowed_bots", "max_attempts", "max_daily_cost_usd")
}
DOCTOR_FLAGS = {name: INPUTS[name] for name in ("provider", "model", "setup", "verify", "sandbox", "sandbox_paths")}
ACTION = "fixwright/fixwright@v1"
EXAMPLES = """\
examples:
  fixwright demo
  fixwright run "The total leaves out the first price" --verify "pytest -q"
  fixwright run --verify "npm run lint"        make a failing check pass
  fixwright run --task docs --publish          open a pull request; needs GITHUB_TOKEN
  fixwright init && fixwright doctor

The key comes from ANTHROPIC_API_KEY."""


def parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    about = "Turn a comment, a failing check or a prompt into a pull request with proof."
    top = argparse.ArgumentParser(prog="fixwright", description=about, epilog=EXAMPLES, formatter_class=layout)
    top.add_argument("--version", action="version", version=f"fixwright {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, meaning: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=meaning, description=meaning, epilog=epilog, formatter_class=layout)

    run = command("run", "Edit the current checkout, or open a pull request from it.", EXAMPLES)
    run.add_argument(
        "prompt", nargs="?", default="", metavar="PROMPT", help="What to do. `-` reads it from standard input."
    )
    _add_inputs(run, FLAGS)
    run.add_argument("--json", action="store_true", help="Print the outputs as one JSON object, in place of the diff.")
    run.add_argument("--verbose", action="store_true", help="Log each decision and its reason, as RUNNER_DEBUG=1 does.")
    command("demo", "Fix a bundled sample: with Claude if a key is set, else with a script.")
    replay = command("replay", "Apply a run's record to its base commit, and confirm the resulting tree.")
    replay.add_argument("record", type=Path, metavar="RECORD", help="The file that the run's `record` output names.")
    init = command("init", "Write the workflows and the config file for this repository.")
    init.add_argument("--action", default=ACTION, metavar="REF", help=f"What the workflows use. Default: {ACTION}.")
    init.add_argument("--force", action="store_true", help="Replace existing files without asking.")
    doctor = command("doctor", "Check the key, the token, the workflows and the sandbox. It spends nothing.")
    _add_inputs(doctor, DOCTOR_FLAGS)
    stats = command(
        "stats", "Count the runs of a period by trigger and verdict, with their cost and their pull requests."
    )
    stats.add_argument("--days", type=int, default=30, metavar="COUNT", help="The length of the period. Default: 30.")
    stats.add_argument("--since", type=day, metavar="YYYY-MM-DD", help="Its first day, in UTC, in place of `--days`.")
    stats.add_argument("--until", type=day, metavar="YYYY-MM-DD", help="Its last day. Default: today.")
    stats.add_argument("--json", action="store_true", help="Print one JSON object, in place of the table.")
    command("action", "Run as a step of a GitHub workflow.")
    return top


def day(text: str) -> date:
    """argparse names this function in its error."""
    return date.fromisoformat(text)


def bare_value(option: Option) -> str | None:
    """What a flag means with no value after it."""
    if option.name == "publish":
        return "pull-request"
    return "true" if option.form == "flag" else None


def _add_inputs(command: argparse.ArgumentParser, options: Mapping[str, Option]) -> None:
    for name, option in options.items():
        default = "none" if name == "publish" else option.default
        command.add_argument(
            f"--{name.replace('_', '-')}",
            action="append",
            nargs="?" if bare_value(option) else None,
            const=bare_value(option),
            metavar="|".join(option.choices) or option.form.upper(),
            help=f"{option.meaning} Default: {str(default).lower()}." if default else option.meaning,
        )
