"""The prompt cache has to outlast the check."""

import pytest

from fixwright.agent.budget import Budget
from fixwright.agent.conversation import Conversation
from fixwright.agent.model import Answer
from fixwright.agent.tools.dispatcher import Dispatcher
from fixwright.record import Record
from fixwright.values.clock import Clock
from fixwright.values.secrets import Secrets
from fixwright.values.settings import Settings


class Scripted:
    def ask(self, request):
        self.mark = request["messages"][-1]["content"][-1]["cache_control"]
        usage = {"cache_creation_input_tokens": 100_000}
        return Answer([{"type": "text", "text": "Nothing needs to change."}], "end_turn", usage)


@pytest.mark.parametrize(("seconds", "ttl", "usd"), [(15, None, 0.5), (360, "1h", 0.8)])
def test_a_slow_check_takes_the_hours_entry_at_its_own_price(tmp_path, seconds, ttl, usd):
    model, secrets, budget = Scripted(), Secrets(), Budget("claude-opus-5-5", 5)
    tools = Dispatcher([], Record(tmp_path, secrets, lambda _: None))
    talk = Conversation(model, tools, "", Settings(), budget, Clock(), secrets)
    talk.check_seconds = lambda: seconds
    assert talk.send("Look.").stop == "finished"
    assert model.mark.get("ttl") == ttl and budget.usage.cost_usd == pytest.approx(usd)
