"""The edit loop: a conversation that can be sent more text, and that returns why it stopped."""

import json
import logging
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import dataclass
from typing import Any

from fixwright.agent.budget import Budget, prompt_tokens, worst_case
from fixwright.agent.faults import pause_after
from fixwright.agent.history import MessageHistory
from fixwright.agent.model import Answer, Block, Fault, Model
from fixwright.agent.progress import has_subject, why_unfinished
from fixwright.agent.tools.dispatcher import Dispatcher
from fixwright.agent.tools.editor import NAME as EDITOR
from fixwright.values.clock import Clock, background
from fixwright.values.errors import Cancelled
from fixwright.values.picture import Picture
from fixwright.values.secrets import Secrets
from fixwright.values.settings import Settings
from fixwright.values.state import Stop

log = logging.getLogger(__name__)

FIRST_OUTPUT, MOST_OUTPUT, LEAST_OUTPUT = 32_000, 64_000, 1024
TOOL_TOKENS = 2000  # what the API adds for the editor, bash and tool use
SLOW_CHECK = 240  # seconds. With the turn before it, such a check outlasts the usual five-minute cache entry
LONG_TURN = 1  # seconds after which a turn is worth filling with other work
REMINDERS = 2  # progress notes in a row that are answered
IDLE_WARNING, IDLE_LIMIT = 3, 6  # turns in a row that bring nothing new
CUT_OFF = "Your last answer was too long and was discarded; none of its calls ran. Work in smaller pieces."
CIRCLING = "You are repeating calls that bring nothing new. Try another way, or finish and say what is in the way."
NEAR_LIMIT = "This run is near its limit on {}. Finish the most important edit, then write your summary."
SILENT = "Go on, or if you are done, write your summary."
GO_ON = (
    "Nobody can reply before you finish. If work remains, do it now. If not, end with your answer or, "
    "if you changed files, with the commit subject, a blank line and the summary."
)
_DURATION = re.compile(r"\b\d+(?:\.\d+)? ?m?s\b")  # the same test run never takes the same time


@dataclass(frozen=True)
class Ending:
    stop: Stop
    cause: str = ""  # one sentence with its remedy, for an early stop


_FULL = Ending("context", "The model's context window is full.")
_ONLY_NOTES = Ending("stuck", "It kept ending its turn with a progress note. Ask it to go on.")


class Conversation:
    def __init__(
        self,
        model: Model,
        tools: Dispatcher,
        system: str,
        settings: Settings,
        budget: Budget,
        clock: Clock,
        secrets: Secrets,
    ) -> None:
        self._model, self._tools, self._settings, self._budget, self._clock = model, tools, settings, budget, clock
        self._history = MessageHistory(secrets, TOOL_TOKENS + len(json.dumps([system, tools.declarations])))
        self._fixed: dict[str, Any] = {
            "model": settings.model,
            "system": self._history.clean(system),
            "tools": tools.declarations,
        }
        if settings.effort:
            self._fixed["output_config"] = {"effort": settings.effort}
        self._output = FIRST_OUTPUT
        self._seen: set[int] = set()
        self._idle = 0
        self._warned: set[str] = set()
        self._edited = False  # since the last `send`
        self._notes = 0  # progress notes since the last call
        self.words = ""  # the last thing that the model said
        self.pictures_dropped = False
        self.before_request: Callable[[], None] = lambda: None  # may raise, to end the conversation at no cost
        self.news: Callable[[], str] = lambda: ""  # what the program has learnt since the last turn
        self.check_seconds: Callable[[], float] = lambda: 0  # how long the checks take, as far as that is known
        self.meanwhile: Callable[[], None] = lambda: None  # is called once while the model takes a long turn
        self._slowest_calls = 0.0  # the seconds of one turn's
        self._most_reserved = clock.left_for_work / 3

    def send(self, text: str, pictures: Sequence[Picture] = ()) -> Ending:
        """Work until the model finishes or a limit is reached."""
        self._edited, self._notes = False, 0
        self._history.tell(text, pictures)
        while True:
            if news := self.news():
                self._history.tell(news)
            self._budget.caches_for_an_hour = max(self.check_seconds(), self._slowest_calls) > SLOW_CHECK
            answer = self._next()
            ending = answer if isinstance(answer, Ending) else self._follow(answer)
            if ending:
                return ending

    @property
    def _seconds(self) -> float:
        """What is left, less time for the checks."""
        return self._clock.left_for_work - min(1.5 * self.check_seconds(), self._most_reserved)

    def _next(self) -> Answer | Ending:
        """One turn, asked for again in full after a passing fault."""
        faults, began = 0, self._clock.elapsed
        while True:
            output = self._output_allowed()
            if isinstance(output, Ending):
                return output
            try:
                answer = self._ask(output)
            except TimeoutError:
                return self._out_of_time()
            except Fault as fault:
                faults += 1
                ending = self._recover(fault, faults, self._clock.elapsed - began)
                if ending:
                    return ending
                continue
            if answer.stop_reason == "max_tokens" and output < self._output:
                return self._out_of_money()
            return answer

    def _output_allowed(self) -> int | Ending:
        """The next request's `max_tokens`, or the limit that forbids one."""
        if self._budget.usage.turns >= self._settings.max_turns:
            return Ending("max_turns", f"It reached `max_turns` ({self._settings.max_turns}).")
        if self._seconds <= 0:
            return self._out_of_time()
        output = self._budget.affordable_output(self._history.most_tokens, self._output)
        return output if output >= LEAST_OUTPUT else self._out_of_money()

    def _ask(self, output: int) -> Answer:
        self.before_request()
        messages = self._history.for_request(self._budget.caches_for_an_hour)
        request = {**self._fixed, "max_tokens": output, "messages": messages}
        try:
            asking = background(lambda: self._model.ask(request))
            if not wait([asking], LONG_TURN).done:
                self.meanwhile()
            answer = asking.result(self._seconds)
        except (TimeoutError, Cancelled, Fault) as error:
            usage = error.usage if isinstance(error, Fault) else None
            if usage is None:
                log.debug("The request is charged its worst case: the connection ended, and its bill is unknown.")
                usage = worst_case(self._history.most_tokens, output)
            self._budget.charge(usage, turns=0)
            raise
        self._budget.charge(answer.usage)
        return answer

    def _out_of_time(self) -> Ending:
        return Ending("timeout", f"It reached `timeout_minutes` ({self._settings.timeout_minutes:g}).")

    def _out_of_money(self) -> Ending:
        return Ending("max_cost", f"It reached its cost limit of ${self._budget.limit:.2f} (`{self._budget.setting}`).")

    def _recover(self, fault: Fault, faults: int, waited: float) -> Ending | None:
        if fault.status == 400 and "image" in str(fault) and self._history.drop_pictures():
            log.debug("Asking again without the images: %s", fault)
            self.pictures_dropped = True
            return None
        if fault.status == 413 or re.search(r"(?i)(?:prompt|input) is too long", str(fault)):
            return _FULL
        pause = pause_after(fault, faults, waited)
        if pause is None or pause >= self._seconds:
            log.debug("Giving up at fault %d, after %.0f s: %s", faults, waited, fault)
            return Ending("error", str(fault))
        log.debug("Asking again in %.1f s, as this may pass: %s", pause, fault)
        time.sleep(pause)
        return None

    def _follow(self, answer: Answer) -> Ending | None:
        match answer.stop_reason:
            case "tool_use" | "end_turn" | "stop_sequence":
                return self._take(answer)
            case "refusal":
                category = f" ({answer.detail})" if answer.detail else ""
                return Ending("refusal", f"The model declined{category}. Reword the request.")
            case "model_context_window_exceeded":
                return _FULL
            case "max_tokens":
                if self._output == MOST_OUTPUT:
                    self._history.tell(CUT_OFF)
                self._output = MOST_OUTPUT
                return self._note_progress(False)
            case "schema_enforcement_failed" | "pause_turn":
                return self._note_progress(False)
            case reason:
                return Ending("error", f"The model stopped for a reason that this release does not know (`{reason}`).")

    def _take(self, answer: Answer) -> Ending | None:
        """A whole turn joins the history, and is acted on."""
        words = "\n\n".join(block["text"] for block in answer.content if block["type"] == "text")
        calls = [block for block in answer.content if block["type"] == "tool_use"]
        self._history.hear(answer.content, prompt_tokens(answer.usage) + answer.usage.get("output_tokens", 0))
        if calls:
            self.words, self._notes = words or self.words, 0
            return self._run(calls, answer)
        if words:
            return self._end_or_remind(words)
        if self._warn(SILENT):
            return None
        return _ONLY_NOTES if self._notes else Ending("finished")

    def _end_or_remind(self, words: str) -> Ending | None:
        # A bare "Done." in reply to a reminder must not replace what was said before it.
        if not self._notes or has_subject(words) or len(words) > len(self.words) // 2:
            self.words = words
        reason = why_unfinished(words, self._edited)
        if not reason:
            return Ending("finished")
        log.debug("The model's turn is taken for a progress note: %s.", reason)
        self._notes += 1
        if self._notes > REMINDERS:
            return _ONLY_NOTES
        self._history.tell(GO_ON)
        return None

    def _run(self, calls: list[Block], answer: Answer) -> Ending | None:
        results, known, began = [], len(self._seen), self._clock.elapsed
        for call in calls:
            if answer.stop_reason != "tool_use":
                text, error = "This call was not run, because your turn ended. Send it again.", True
            else:
                text, error = self._tools.call(call["name"], None if call["id"] in answer.malformed else call["input"])
            if not error and _is_edit(call):
                self._edited = True
            results.append((call["id"], text, error))
            self._seen.add(hash((call["name"], repr(call["input"]), _DURATION.sub("", text))))
        self._history.answer_calls(results)
        self._slowest_calls = max(self._slowest_calls, self._clock.elapsed - began)
        self._warn_of_limits()
        return self._note_progress(len(self._seen) > known)

    def _warn_of_limits(self) -> None:
        usage, most = self._budget.usage, self._settings.max_turns
        if most - usage.turns <= max(2, most // 10):
            self._warn(NEAR_LIMIT.format("turns"))
        if usage.cost_usd >= 0.7 * self._budget.limit:
            self._warn(NEAR_LIMIT.format("cost"))
        if self._seconds <= 0.15 * self._clock.limit:
            self._warn(NEAR_LIMIT.format("time"))

    def _note_progress(self, new: bool) -> Ending | None:
        self._idle = 0 if new else self._idle + 1
        if self._idle == IDLE_WARNING:
            self._history.tell(CIRCLING)
        return Ending("stuck", "It went round in circles. Give it a hint.") if self._idle >= IDLE_LIMIT else None

    def _warn(self, text: str) -> bool:
        """Say this once in the conversation."""
        if text in self._warned:
            return False
        self._warned.add(text)
        self._history.tell(text)
        return True


def _is_edit(call: Block) -> bool:
    return call["name"] in (EDITOR, "files") and call["input"].get("command") != "view"
