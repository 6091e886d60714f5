"""The ruleset rules that bind this token on a branch."""

from contextlib import suppress
from functools import cache
from urllib.parse import quote

from fixwright.github.api import Api, ApiError
from fixwright.values.request import Json


def binding_rules(api: Api, branch: str, default_token: bool) -> list[Json]:
    """The branch need not exist. Rules that cannot be read, or that the token may bypass, are left to the push."""

    @cache
    def binds(ruleset: int) -> bool:
        if default_token:  # it can be on no bypass list
            return True
        with suppress(ApiError):
            return api.get(f"/rulesets/{ruleset}").get("current_user_can_bypass") in ("never", "pull_requests_only")
        return False

    with suppress(ApiError):
        return [rule for rule in api.pages(f"/rules/branches/{quote(branch)}") if binds(rule.get("ruleset_id"))]
    return []
