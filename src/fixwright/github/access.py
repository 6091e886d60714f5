"""Who can write to the repository."""

from urllib.parse import quote

from fixwright.github.api import Api


def can_write(api: Api, login: str) -> bool:
    """`author_association` describes a relationship, and not access."""
    return api.get(f"/collaborators/{quote(login, safe='')}/permission").get("permission") in ("write", "admin")
