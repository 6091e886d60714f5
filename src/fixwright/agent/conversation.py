"""The edit loop: a conversation that can be sent more text, and that returns why it stopped."""

import json
import random
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fixwright.agent.budget import Budget, prompt_tokens, worst_case
from fixwright.agent.history import History
from fixwright.agent.model import Answer, Fault, Model
from fixwright.agent.tools.dispatcher import Dispatcher
from fixwright.settings.declaration import Settings
from fixwright.values.clock import Clock, background
from fixwright.values.errors import Cancelled
from fixwright.values.secrets import Secrets
from fixwright.values.state import Stop
from fixwright.values.work import Picture

FIRST_OUTPUT, MOST_OUTPUT, LEAST_OUTPUT = 32_000, 64_000, 1024
TOOL_TOKENS = 2000  # what the API adds for the editor, bash and tool use
RETRIES = 5
IDLE_WARNING, IDLE_LIMIT = 3, 6  # turns in a row that bring nothing new
CUT_OFF = "Your last answer was too long and was discarded; none of its calls ran. Work in smaller pieces."
CIRCLING = "You are repeating calls that bring nothing new. Try another way, or finish and say what is in the way."
NEAR_LIMIT = "This run is near its limit on {}. Finish the most important edit, then write your summary."
_DURATION = re.compile(r"\b\d+(?:\.\d+)? ?m?s\b")  # the same test run never takes the same time
SILENT = "Go on, or if you are done, write your summary."


@dataclass(frozen=True)
class Ending:
    stop: Stop
    cause: str = ""  # one sentence with its remedy, for an early stop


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
        self._history = History(secrets, TOOL_TOKENS + len(json.dumps([system, tools.declarations])))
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
        self._reserve = 0.0
        self.words = ""  # the last thing that the model said
        self.pictures_dropped = False

    def send(self, text: str, pictures: Sequence[Picture] = (), reserve: float = 0) -> Ending:
        """Work until the model finishes or a limit is reached. `reserve` is time to leave for the check."""
        self._reserve = reserve
        self._history.tell(text, pictures)
        while True:
            answer = self._next()
            ending = answer if isinstance(answer, Ending) else self._follow(answer)
            if ending:
                return ending

    @property
    def _seconds(self) -> float:
        return self._clock.left_for_work - self._reserve

    def _next(self) -> Answer | Ending:
        """One turn, asked for again in full after a passing fault."""
        settings, faults = self._settings, 0
        out_of_time = Ending("timeout", f"It reached `timeout_minutes` ({settings.timeout_minutes:g}).")
        while True:
            if self._budget.usage.turns >= settings.max_turns:
                return Ending("max_turns", f"It reached `max_turns` ({settings.max_turns}).")
            if self._seconds <= 0:
                return out_of_time
            output = self._budget.affordable_output(self._history.most_tokens, self._output)
            if output < LEAST_OUTPUT:
                return self._out_of_money()
            try:
                answer = self._ask(output)
            except TimeoutError:
                return out_of_time
            except Fault as fault:
                faults += 1
                if fault.status == 400 and "image" in str(fault) and self._history.drop_pictures():
                    self.pictures_dropped = True
                elif ending := self._recover(fault, faults):
                    return ending
                continue
            return self._out_of_money() if answer.stop_reason == "max_tokens" and output < self._output else answer

    def _ask(self, output: int) -> Answer:
        request = {**self._fixed, "max_tokens": output, "messages": self._history.for_request()}
        try:
            answer = background(lambda: self._model.ask(request)).result(self._seconds)
        except (TimeoutError, Cancelled, Fault) as error:
            if not isinstance(error, Fault) or error.billed:
                self._budget.charge(worst_case(self._history.most_tokens, output), turns=0)
            raise
        self._budget.charge(answer.usage)
        return answer

    def _out_of_money(self) -> Ending:
        return Ending("max_cost", f"It reached its cost limit of ${self._budget.limit:.2f} (`{self._budget.setting}`).")

    def _recover(self, fault: Fault, faults: int) -> Ending | None:
        if fault.status == 413 or "prompt is too long" in str(fault):
            return _FULL
        pause = fault.wait if fault.wait is not None else 2 ** (faults - 1) * random.uniform(0.5, 1)
        if not fault.passing or faults > RETRIES or pause >= self._seconds:
            return Ending("error", str(fault))
        time.sleep(pause)
        return None

    def _follow(self, answer: Answer) -> Ending | None:
        reason = answer.stop_reason
        calls = [block for block in answer.content if block["type"] == "tool_use"]
        if reason == "refusal":
            return Ending(
                "refusal", f"The model declined{f' ({answer.detail})' * bool(answer.detail)}. Reword the request."
            )
        if reason == "model_context_window_exceeded":
            return _FULL
        if reason in ("max_tokens", "schema_enforcement_failed", "pause_turn"):
            if reason == "max_tokens" and self._output == MOST_OUTPUT:
                self._history.tell(CUT_OFF)
            self._output = MOST_OUTPUT if reason == "max_tokens" else self._output
            return self._note_progress(False)
        if reason not in ("tool_use", "end_turn", "stop_sequence"):
            return Ending("error", f"The model stopped for a reason that this release does not know (`{reason}`).")
        words = "\n\n".join(block["text"] for block in answer.content if block["type"] == "text")
        self.words = words or self.words
        self._history.hear(answer.content, prompt_tokens(answer.usage) + answer.usage.get("output_tokens", 0))
        if calls:
            return self._run(calls, answer)
        return None if not words and self._warn(SILENT) else Ending("finished")

    def _run(self, calls: list[dict[str, Any]], answer: Answer) -> Ending | None:
        results, known = [], len(self._seen)
        for call in calls:
            if answer.stop_reason != "tool_use":
                text, error = "This call was not run, because your turn ended. Send it again.", True
            else:
                text, error = self._tools.call(call["name"], None if call["id"] in answer.malformed else call["input"])
            results.append((call["id"], text, error))
            self._seen.add(hash((call["name"], repr(call["input"]), _DURATION.sub("", text))))
        self._history.answer_calls(results)
        usage, most = self._budget.usage, self._settings.max_turns
        limits = {
            "turns": most - usage.turns <= max(2, most // 10),
            "cost": usage.cost_usd >= 0.7 * self._budget.limit,
            "time": self._seconds <= 0.15 * self._clock.limit,
        }
        for name in (name for name, near in limits.items() if near):
            self._warn(NEAR_LIMIT.format(name))
        return self._note_progress(len(self._seen) > known)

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


_FULL = Ending("context", "The model's context window is full.")
