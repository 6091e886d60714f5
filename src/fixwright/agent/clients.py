"""The SDK's client for each provider."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fixwright.agent.faults import message_of
from fixwright.values.errors import Failure

AUDIENCE = "https://api.anthropic.com"
_EXTRAS = {"bedrock": "botocore", "vertex": "google.auth"}
_IDENTITY_TOKENS = {"ANTHROPIC_IDENTITY_TOKEN", "ANTHROPIC_IDENTITY_TOKEN_FILE"}  # the SDK exchanges these itself


@dataclass(frozen=True)
class Access:
    """How to reach the model. The cloud providers' clients find their own credentials."""

    provider: str = "anthropic"
    key: str = field(default="", repr=False)
    environ: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def federated(self) -> bool:
        keyed = self.key or "ANTHROPIC_AUTH_TOKEN" in self.environ
        return not keyed and "ANTHROPIC_FEDERATION_RULE_ID" in self.environ

    @property
    def present(self) -> bool:
        others = {"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE"} & self.environ.keys()
        return bool(self.provider != "anthropic" or self.key or self.federated or others)


def connect(access: Access) -> Any:
    """A client that never retries: the conversation does, a whole turn at a time."""
    from importlib import import_module

    import anthropic

    try:
        if access.provider in _EXTRAS:
            import_module(_EXTRAS[access.provider])
    except ImportError:
        raise Failure(
            f"The provider needs more packages. Install Fixwright with its `{access.provider}` extra."
        ) from None
    try:
        return _client(access)
    except (anthropic.AnthropicError, ValueError) as error:
        raise Failure(f"The `{access.provider}` provider is not set up: {error}") from None


def _client(access: Access) -> Any:
    import anthropic

    environ = access.environ
    match access.provider:
        case "bedrock":
            return anthropic.AnthropicBedrock(max_retries=0)
        case "vertex":
            _require(environ, "Vertex", "CLOUD_ML_REGION")
            project = _require(environ, "Vertex", "ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT")
            return anthropic.AnthropicVertex(project_id=project, max_retries=0)
        case "foundry":
            _require(environ, "Foundry", "ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_BASE_URL")
            if access.key or "ANTHROPIC_FOUNDRY_API_KEY" in environ:
                return anthropic.AnthropicFoundry(api_key=access.key or None, max_retries=0)
            token = _require(environ, "Foundry without `anthropic_api_key`", "ANTHROPIC_FOUNDRY_AUTH_TOKEN")
            return anthropic.AnthropicFoundry(azure_ad_token_provider=lambda: token, max_retries=0)
    if access.federated and not _IDENTITY_TOKENS & environ.keys():
        return anthropic.Anthropic(credentials=_federation(environ), max_retries=0)
    return anthropic.Anthropic(api_key=access.key or None, max_retries=0)


def _require(environ: Mapping[str, str], who: str, *names: str) -> str:
    for name in names:
        if name in environ:
            return environ[name].strip()
    raise Failure(f"{who} needs `{names[0]}`. Set it under `env:`.")


def _federation(environ: Mapping[str, str]) -> Any:
    from urllib.parse import urlencode
    from urllib.request import Request, urlopen

    import anthropic

    if not (url := environ.get("ACTIONS_ID_TOKEN_REQUEST_URL")):
        raise Failure("Federation needs the job's OIDC token. Add `id-token: write` under `permissions:`.")
    query = urlencode({"audience": environ.get("ANTHROPIC_OIDC_AUDIENCE", AUDIENCE)})

    def fresh_token() -> str:
        """Each of GitHub's tokens can be exchanged only once."""
        request = Request(f"{url}{'&' if '?' in url else '?'}{query}")
        request.add_unredirected_header("Authorization", f"Bearer {environ.get('ACTIONS_ID_TOKEN_REQUEST_TOKEN')}")
        for pause in (0, 0.5, 2):
            time.sleep(pause)
            try:
                with urlopen(request, timeout=30) as answer:
                    return str(json.load(answer)["value"])
            except (OSError, ValueError, LookupError) as error:
                cause = error
        # The SDK would report any other kind of error as a lost connection to the API.
        raise anthropic.WorkloadIdentityError(f"GitHub gave no OIDC token ({cause}). Run the job again.")

    return anthropic.WorkloadIdentityCredentials(
        identity_token_provider=fresh_token,
        federation_rule_id=environ["ANTHROPIC_FEDERATION_RULE_ID"],
        organization_id=_require(environ, "Federation", "ANTHROPIC_ORGANIZATION_ID"),
        service_account_id=environ.get("ANTHROPIC_SERVICE_ACCOUNT_ID"),
        workspace_id=environ.get("ANTHROPIC_WORKSPACE_ID"),
    )


@dataclass(frozen=True)
class Probe:
    """Whether the key and the model work. None is "cannot tell"."""

    key: bool | None
    model: bool | None
    text: str


def probe(access: Access, model: str) -> Probe:
    """Counts the tokens of one word, which costs nothing."""
    counted = _count_tokens(access, model)
    if access.provider != "bedrock" or not counted.key:
        return counted
    # Bedrock counts for a model's bare id and runs only its inference profile, so the id's form tells more.
    is_bare = model.startswith("anthropic.")
    if is_bare or (model.startswith("claude-") and not counted.model):
        remedy = "Set `model` to an id that `aws bedrock list-inference-profiles` prints."
        return Probe(True, False, f"Bedrock runs inference profiles, and `{model}` is none. {remedy}")
    if counted.model:
        return counted
    return Probe(True, None, f"Bedrock counts no tokens for `{model}`, as is usual for a profile. Only a run can tell.")


def _count_tokens(access: Access, model: str) -> Probe:
    client = connect(access)
    import anthropic

    try:
        client.messages.count_tokens(model=model, messages=[{"role": "user", "content": "Hello"}], timeout=20)
    except anthropic.APIConnectionError:
        return Probe(None, None, "The provider could not be reached. Check the network, and any `*_BASE_URL`.")
    except anthropic.APIStatusError as error:
        return _refused_count(access.provider, model, error.status_code, message_of(error))
    except Exception as error:  # each cloud's credential library has errors of its own
        return Probe(False, None, f"No credentials were obtained: {error}. Sign in to the provider.")
    return Probe(True, True, f"`{model}` is available.")


def _refused_count(provider: str, model: str, status: int, said: str) -> Probe:
    answered = f"The provider answered {status}: {said}."
    # A role may run a model without the right to count its tokens. AWS knows who is asking by then.
    if provider == "bedrock" and (status in (400, 404) or "bedrock:CountTokens" in said):
        return Probe(True, None, answered)
    if status in (401, 402, 403) or "credit" in said:
        return Probe(False, None, f"{answered} Use a valid key with credit, and with the right to use `{model}`.")
    about_counting = re.search(r"(?i)(?<![a-z])count", said)  # a gateway or a region need not count tokens
    if status in (400, 404) and re.search(r"(?i)model|deployment", said) and not about_counting:
        return Probe(True, False, f"{answered} Set `model` to the provider's name for it, in place of `{model}`.")
    return Probe(None, None, f"{answered} Only a run can tell.")
