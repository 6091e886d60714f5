"""The SDK's client for each provider."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fixwright.values.errors import Failure

AUDIENCE = "https://api.anthropic.com"
_EXTRAS = {"bedrock": "botocore", "vertex": "google.auth"}


@dataclass(frozen=True)
class Access:
    """How to reach the model. The cloud providers' clients find their own credentials."""

    provider: str = "anthropic"
    key: str = field(default="", repr=False)
    environ: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def federated(self) -> bool:
        return not self.key and "ANTHROPIC_FEDERATION_RULE_ID" in self.environ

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
        match access.provider:
            case "bedrock":
                return anthropic.AnthropicBedrock(max_retries=0)
            case "vertex":
                return anthropic.AnthropicVertex(max_retries=0)
            case "foundry":
                return anthropic.AnthropicFoundry(api_key=access.key or None, max_retries=0)
        if (
            access.federated
            and not {"ANTHROPIC_IDENTITY_TOKEN", "ANTHROPIC_IDENTITY_TOKEN_FILE"} & access.environ.keys()
        ):
            return anthropic.Anthropic(credentials=_federation(access.environ), max_retries=0)
        return anthropic.Anthropic(api_key=access.key or None, max_retries=0)
    except (anthropic.AnthropicError, ValueError) as error:
        raise Failure(f"The `{access.provider}` provider is not set up: {error}") from None


def _federation(environ: Mapping[str, str]) -> Any:
    from urllib.request import Request, urlopen

    import anthropic

    if "ACTIONS_ID_TOKEN_REQUEST_URL" not in environ:
        raise Failure("Federation needs the job's OIDC token. Add `id-token: write` under `permissions:`.")
    if "ANTHROPIC_ORGANIZATION_ID" not in environ:
        raise Failure("Federation needs your organization. Set `ANTHROPIC_ORGANIZATION_ID` under `env:`.")

    def fresh_token() -> str:
        """Each of GitHub's tokens can be exchanged only once."""
        request = Request(f"{environ['ACTIONS_ID_TOKEN_REQUEST_URL']}&audience={AUDIENCE}")
        request.add_unredirected_header("Authorization", f"Bearer {environ.get('ACTIONS_ID_TOKEN_REQUEST_TOKEN')}")
        with urlopen(request, timeout=30) as answer:
            return str(json.load(answer)["value"])

    return anthropic.WorkloadIdentityCredentials(
        identity_token_provider=fresh_token,
        federation_rule_id=environ["ANTHROPIC_FEDERATION_RULE_ID"],
        organization_id=environ["ANTHROPIC_ORGANIZATION_ID"],
        service_account_id=environ.get("ANTHROPIC_SERVICE_ACCOUNT_ID"),
        workspace_id=environ.get("ANTHROPIC_WORKSPACE_ID"),
    )
