"""A run as it is reported and stored, from the model's last words."""

from collections.abc import Sequence
from dataclasses import replace

from fixwright.agent.conversation import Ending
from fixwright.text.plain import clip, one_line, printable
from fixwright.text.summaries import split_subject
from fixwright.values.plan import Plan
from fixwright.values.secrets import Secrets
from fixwright.values.state import Command, Run, Usage
from fixwright.work.habits import Habits

LONGEST_TEXT, LONGEST_ANSWER, LONGEST_TARGET = 6000, 20_000, 4000


def describe_run(
    plan: Plan, words: str, changed: bool, ending: Ending, usage: Usage, habits: Habits, secrets: Secrets
) -> Run:
    """Words that come with no change are an answer, and are kept whole."""
    words = secrets.redact(printable(words)).strip()
    subject, summary = split_subject(words) if changed and ending.stop == "finished" else ("", words)
    summary, template = habits.template.filled(summary) if changed else (summary, "")
    prompt = "" if plan.request.source == "terminal" else plan.settings.prompt  # a workflow's is in the repository
    return Run(
        subject=habits.styled(subject or secrets.redact(_fallback_subject(plan)), plan.settings.task),
        summary=clip(summary, LONGEST_TEXT if changed else LONGEST_ANSWER),
        stop=ending.stop,
        cause=ending.cause,
        model=plan.settings.model,
        usage=usage,
        seconds=0,
        url=plan.job.run_url,
        commands=(),
        template=template,
        request=clip(secrets.redact(f"{plan.request.instructions}\n{prompt}".strip()), LONGEST_TEXT),
    )


def with_commands(run: Run, commands: Sequence[Command], seconds: float) -> Run:
    kept = tuple(replace(command, target=clip(command.target, LONGEST_TARGET)) for command in commands)
    return replace(run, commands=kept, seconds=seconds)


def _fallback_subject(plan: Plan) -> str:
    request, settings, thread = plan.request, plan.settings, plan.request.thread
    if settings.refresh and not request.instructions:
        return "Refresh the documentation"
    if request.source == "failure" or (request.failures and not request.instructions):
        return one_line(f"Fix the failing check on {request.base}", 72)
    if thread and thread.title and not (thread.is_pull and request.instructions):
        return one_line(f"{settings.task.capitalize()}: {thread.title}", 72)
    asked = next(filter(None, [request.instructions, settings.prompt, settings.brief]), "Fix the failing check")
    return one_line(asked[0].upper() + asked[1:].split("\n")[0], 72).rstrip(".")
