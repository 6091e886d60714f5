import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixwright.agent.budget import Budget, price, worst_case

MODELS = ["claude-opus-5-5", "claude-haiku-5-5", "claude-fable-5", "claude-next-9"]
MILLION = {
    "input_tokens": 10**6,
    "cache_creation_input_tokens": 10**6,
    "cache_read_input_tokens": 10**6,
    "output_tokens": 10**6,
}


def test_every_kind_of_token_is_priced():
    assert price("claude-opus-5-5", MILLION) == pytest.approx(4 + 5 + 0.2 + 20)


def test_an_unknown_model_costs_as_much_as_any_known_one():
    from genai_prices.data import providers

    (anthropic,) = [provider for provider in providers if provider.id == "anthropic"]
    assert price("claude-next-9", MILLION) == pytest.approx(max(price(model.id, MILLION) for model in anthropic.models))


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    st.sampled_from(MODELS),
    st.floats(0.01, 10),
    st.lists(st.integers(1, 400_000), min_size=1, max_size=12),
    st.booleans(),
)
def test_the_ceiling_holds_when_every_request_is_its_worst_case(model, limit, prompts, for_an_hour):
    budget = Budget(model, limit)
    budget.caches_for_an_hour = for_an_hour
    for prompt in prompts:
        if output := budget.affordable_output(prompt, 32_000):
            budget.charge(worst_case(prompt, output))
    assert budget.usage.cost_usd <= limit + 1e-9
