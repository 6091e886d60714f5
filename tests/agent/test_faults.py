import json

import pytest

from fixwright.agent.claude import Claude
from fixwright.agent.clients import Access
from fixwright.agent.faults import pause_after
from fixwright.agent.model import Fault
from rig.claude import KEY
from rig.server import Response, Server

USAGE = {"input_tokens": 900, "output_tokens": 1}
START = {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": USAGE}}
WORDS = [
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "word" * 50}},
]


@pytest.fixture
def ask(monkeypatch):
    """Asks a server that streams these events."""
    stream = []
    server = Server(lambda _: Response(200, "".join(stream).encode(), {"Content-Type": "text/event-stream"}))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)

    def run(*events):
        stream[:] = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]
        request = {"model": "claude-opus-5-5", "max_tokens": 9, "messages": [{"role": "user", "content": "Hello"}]}
        return Claude(Access(key=KEY)).ask(request)

    yield run
    server.close()


def fault_of(ask, *events):
    with pytest.raises(Fault) as raised:
        ask(*events)
    return raised.value


def error(kind):
    return {"type": "error", "error": {"type": kind, "message": "scripted"}}


def seconds_waited(fault):
    """How long a fault that never passes is waited for."""
    faults, waited = 1, 0
    while (pause := pause_after(fault, faults, waited)) is not None:
        assert 0.5 <= pause <= 16
        faults, waited = faults + 1, waited + pause
    return waited


@pytest.mark.parametrize(
    ("kind", "least", "most"),
    [
        ("overloaded_error", 600, 616),
        ("rate_limit_error", 600, 616),
        ("throttlingException", 600, 616),
        ("api_error", 60, 76),
        ("modelStreamErrorException", 60, 76),
        ("invalid_request_error", 0, 0),
        ("validationException", 0, 0),
        ("billing_error", 0, 0),
    ],
)
def test_an_error_in_a_stream_is_waited_out_by_its_type(ask, kind, least, most):
    assert least <= seconds_waited(fault_of(ask, START, error(kind))) <= most


def test_an_error_costs_what_the_stream_carried(ask):
    assert fault_of(ask, error("overloaded_error")).usage == {}
    assert fault_of(ask, START, *WORDS, error("overloaded_error")).usage == {"input_tokens": 900, "output_tokens": 50}


def test_a_dropped_stream_has_no_known_cost_and_few_retries(ask):
    fault = fault_of(ask, START, *WORDS)
    assert fault.usage is None and 15 <= seconds_waited(fault) <= 31


def test_a_refusal_is_free_only_before_any_output(ask):
    refusal = {"type": "message_delta", "delta": {"stop_reason": "refusal"}, "usage": {"output_tokens": 50}}
    assert ask(START, refusal).usage == {}
    assert ask(START, *WORDS, refusal).usage == {"input_tokens": 900, "output_tokens": 50}


def test_the_providers_own_pause_is_obeyed():
    assert pause_after(Fault("", usage={}, passing=True, status=429, wait=45), 1, 0) == 45
