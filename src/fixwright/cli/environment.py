"""Reading the environment."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fixwright.agent.clients import Access
from fixwright.values.errors import Failure
from fixwright.values.secrets import Secrets

_SECRET = re.compile(
    r"ANTHROPIC_\w*(?:KEY|TOKEN)|GITHUB_TOKEN|GH_(?:ENTERPRISE_)?TOKEN|ACTIONS_\w*TOKEN|INPUT_\w*(?:KEY|TOKEN)"
    r"|AWS_(?:SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)"
)
# Set when we are run from a git hook, and they would send our own git to the user's repository.
_GIT_PLACES = re.compile(
    r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|\w*OBJECT_DIRECTOR\w+|\w*PATHSPECS|TRACE\w*|CURL_VERBOSE|DIFF_OPTS)"
)


def read_environment() -> dict[str, str]:
    """The variables that are set. A blank one is not, though the SDK would take it for a choice."""
    for name, value in list(os.environ.items()):
        if _GIT_PLACES.fullmatch(name) or (name.startswith(("ANTHROPIC_", "AWS_", "CLOUD_ML_")) and not value.strip()):
            del os.environ[name]
    return {name: value for name, value in os.environ.items() if value.strip()}


def known_secrets(environ: Mapping[str, str]) -> Secrets:
    return Secrets.of(value.strip() for name, value in environ.items() if _SECRET.fullmatch(name))


def private_folder(environ: Mapping[str, str], workspace: Path) -> Path:
    """A new folder for one run. The sandbox shows another tree at the checkout's path, so it must not be in there."""
    import tempfile

    places = [
        Path(place).resolve() for place in (environ.get("RUNNER_TEMP") or tempfile.gettempdir(), "/tmp", "/var/tmp")
    ]
    outside = next((place for place in places if not place.is_relative_to(workspace.resolve())), None)
    if not outside:
        raise Failure("Every temporary folder is inside this repository. Set TMPDIR to one outside it.")
    return Path(tempfile.mkdtemp(prefix="fixwright-", dir=outside))


def model_access(inputs: Mapping[str, Any], environ: Mapping[str, str]) -> Access:
    provider = inputs.get("provider", "anthropic")
    from_environment = environ.get("ANTHROPIC_API_KEY", "").strip() if provider == "anthropic" else ""
    return Access(provider, inputs.get("anthropic_api_key") or from_environment, environ)
