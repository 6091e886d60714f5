"""Taking the secrets that a workflow put into our inputs out of them again."""

import logging
from collections.abc import Mapping

from fixwright.ci.secrets import secret_parts, templates_of
from fixwright.github.api import Api
from fixwright.values.errors import Failure
from fixwright.values.request import Job
from fixwright.values.settings import INPUTS
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)
PUBLISHED = ("branch", "base_branch", "labels", "reviewers", "trigger")  # these are of no use unless they are shown


def without_secrets(typed: Mapping[str, str], job: Job, api: Api, remote: Remote) -> dict[str, str]:
    """The inputs as typed, but that in a script each secret gives way to its expression. All are redacted hereafter."""
    texts = {name: text for name, text in typed.items() if INPUTS[name].form in ("text", "script", "list")}
    templates = templates_of(job, api, remote) if texts else []
    cleaned = dict(typed)
    for name, text in texts.items():
        for part in reversed(secret_parts(name, text, templates)):
            if name in PUBLISHED:
                raise Failure(f"`{name}` is made of a secret, and would be shown on GitHub. Take it from `vars`.")
            log.debug("`%s` holds %s", name, part.placeholder)
            remote.secrets.add(text[part.start : part.end], part.placeholder)
            if INPUTS[name].form == "script":
                cleaned[name] = cleaned[name][: part.start] + part.placeholder + cleaned[name][part.end :]
    return cleaned
