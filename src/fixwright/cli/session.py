"""One run from start to end: the clients are built, signals are caught, and every way out becomes an outcome."""

import signal
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fixwright import pipeline
from fixwright.agent.claude import Claude
from fixwright.agent.model import Model
from fixwright.cli import leave
from fixwright.cli.debug import log_decisions
from fixwright.cli.environment import model_access, private_folder
from fixwright.github.api import Api
from fixwright.github.comments import StatusComment
from fixwright.plan.planner import Planner
from fixwright.publish.publisher import Publisher
from fixwright.record import Record
from fixwright.settings.parsing import parse_inputs
from fixwright.text.plain import count, one_line
from fixwright.text.writing import code, link, sentence
from fixwright.values.clock import Clock
from fixwright.values.errors import Cancelled, Failure
from fixwright.values.request import Job, Request
from fixwright.values.result import Outcome
from fixwright.values.secrets import Secrets
from fixwright.values.settings import INPUTS
from fixwright.values.state import Command
from fixwright.work.worker import Worker
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.files import discard
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store

NO_KEY = "There is no key for the model. Set `anthropic_api_key` from a repository secret, or `ANTHROPIC_API_KEY`."
GRACE_SECONDS = 6.5  # the runner sends its next signal after 7.5


@dataclass
class Session:
    job: Job
    typed: Mapping[str, str]  # the inputs
    environ: Mapping[str, str]
    secrets: Secrets
    log: Callable[[str], None]
    publish_outputs: Callable[[Outcome, Record], None]  # called whenever the likely outcome changes
    model: Model | None = None  # in place of Claude

    def __post_init__(self) -> None:
        self.folder = private_folder(self.environ, self.job.workspace)
        self.record = Record(self.folder, self.secrets, self._watch)
        self._clock, self._status = Clock(), StatusComment()
        self._announce(Outcome("failed", "The job was killed before the run ended."))
        if self.environ.get("RUNNER_DEBUG") == "1":
            log_decisions(self.log)

    def run(self, request: Request, checkout: Checkout | None) -> Outcome:
        private = self.folder / "private"
        private.mkdir()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._cancel)
        try:
            outcome = self._run(request, checkout, private)
        except Cancelled:
            outcome = self._last
        except Failure as error:
            outcome = replace(self._last, reason=str(error))
        except Exception as error:
            self.log(traceback.format_exc())
            outcome = replace(self._last, reason=f"Fixwright hit a fault of its own ({error!r}). Please report it.")
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN if self._clock.cancelled else signal.SIG_DFL)
        self._announce(outcome)
        self._reply(outcome)
        discard(private, patience=0.5)
        return outcome

    def _run(self, request: Request, checkout: Checkout | None, private: Path) -> Outcome:
        job, clock, record, token = self.job, self._clock, self.record, self.typed.get("github_token", "").strip()
        # A filtered clone lacks objects, so a workflow fetches its own. In a terminal it has those of its files.
        lender = checkout.git_folder if checkout and not (job.event and checkout.partial) else None
        remote = Remote(Store(private, lender), job.url, token, self.secrets, clock)
        api = Api(job.api_url, job.repository, token, self.secrets, clock)
        inputs = {name: text for name, text in self.typed.items() if INPUTS[name].scope != "secret"}
        load_model = cache(self._connect)
        planner = Planner(job, inputs, api, remote, checkout, self._status, clock, load_model)
        publisher = Publisher(api, remote, checkout, record, clock, self._announce)
        with Worker(api, remote, checkout, record, clock, self.environ, load_model, self._announce) as worker:
            return pipeline.run(request, planner, worker, publisher)

    def _connect(self) -> Model:
        if self.model:
            return self.model
        access = model_access(parse_inputs(self.typed), self.environ)
        if not access.present:
            raise Failure(NO_KEY)
        sys.setswitchinterval(0.0005)  # so that git and GitHub are served promptly while the SDK loads
        return Claude(access)

    def _announce(self, outcome: Outcome) -> None:
        self._last = replace(outcome, reason=one_line(self.secrets.redact(outcome.reason), 1000))
        self.publish_outputs(self._last, self.record)

    def _watch(self, command: Command) -> None:
        target = one_line(command.target, 100)
        self.log(f"{'✓' if command.ok else '✗'} {command.name} {target} — {one_line(command.result, 120)}")
        self._status.progress(
            f"{count(len(self.record.commands), 'command')} so far. Latest: {code(f'{command.name} {target}')}"
        )

    def _reply(self, outcome: Outcome) -> None:
        text = outcome.reply or f"❌ {sentence(outcome.reason)}"
        with suppress(Failure):
            self._status.finish(f"{text}\n\n<sub>{link('Run', self.job.run_url)}</sub>")

    def _cancel(self, *_: object) -> None:
        if self._clock.cancelled:
            return
        self._clock.cancelled, self._clock.limit = True, self._clock.elapsed + GRACE_SECONDS - 1
        self._announce(replace(self._last, outcome="failed", stop="cancelled", reason="The job was cancelled."))
        watchdog = threading.Timer(GRACE_SECONDS, leave, [1])
        watchdog.daemon = True
        watchdog.start()
        raise Cancelled
