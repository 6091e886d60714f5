"""The settings at the top of a page. If they do not parse, the whole site fails to build."""

import re
import tomllib
from typing import Any

from fixwright.tasks.docs.guard.pieces import UnreadableError

_OPENING = re.compile(r"(---|\+\+\+)[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+[\"'\[]?[\w.-]+[\"']? ?[:=\]])")
# These decide where a page is served, and whether and how it is built.
_SETTINGS = ("id", "slug", "permalink", "url", "aliases", "redirect_from", "layout", "template", "draft", "published")


def front_matter_fault(before: str, after: str) -> str | None:
    """What the edit would break, as words that follow the page's name."""
    try:
        old = _front_matter(before)
    except UnreadableError:
        return None  # it may be a template's, and it cannot get worse
    try:
        new = _front_matter(after)
    except UnreadableError as error:
        return f"would have broken front matter ({error}): put quotes around a value that holds `: ` or ` #`"
    for key, value in old.items():
        if key not in new:
            return f"would lose `{key}` from its front matter: keep every key, in a block that starts on line 1"
        if value is not None and type(value) is not type(new[key]):
            return f"would change the type of `{key}` in its front matter: keep its form, and put quotes around text"
        if key in _SETTINGS and value != new[key]:
            return f"would change `{key}` in its front matter, which the site reads: leave that key as it is"
    return None


def _front_matter(page: str) -> dict[Any, Any]:
    opening = _OPENING.match(page)
    if not opening:
        return {}
    closing = re.compile(rf"^(?:{re.escape(opening[1])}|\.\.\.)[ \t]*$", re.MULTILINE).search(page, opening.end())
    if not closing:
        raise UnreadableError(f"no `{opening[1]}` closes it")
    block = page[opening.end() : closing.start()]
    try:
        return tomllib.loads(block) if opening[1] == "+++" else _yaml(block)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(" ".join(str(error).split())[:120]) from error


def _yaml(block: str) -> dict[Any, Any]:
    import yaml

    try:
        settings = yaml.safe_load(block)
    except yaml.YAMLError as error:
        raise ValueError(getattr(error, "problem", None) or error) from error
    if not isinstance(settings, dict):
        raise ValueError("it is not keys with values")
    written = yaml.compose(block, yaml.SafeLoader)
    if written and len(written.value) > len(settings):
        raise ValueError("a key is there twice")
    return settings
