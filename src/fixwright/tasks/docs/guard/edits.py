"""Judging a change by the file alone."""

import re
from itertools import zip_longest

from fixwright.ecosystems.base.doc_rules import DocRules, Spacing
from fixwright.ecosystems.documenting import doc_rules
from fixwright.tasks.docs.guard.code import code_of, passages_of
from fixwright.tasks.docs.guard.docstrings import DocstringReads, changed_shown_docstring
from fixwright.tasks.docs.guard.front_matter import front_matter_fault
from fixwright.tasks.docs.guard.generated import generated_regions, says_it_is_generated
from fixwright.tasks.docs.guard.names import is_prose, left_alone
from fixwright.tasks.docs.guard.pieces import UnreadableError
from fixwright.values.change import EXECUTABLE, REGULAR, FileChange

SAY_SO = "leave it as it is, and say in your summary what should change"
_PINNED_PACKAGE = re.compile(rb"\A(?:#[^\n]*+|\s)*+(?:-[rce] |[\w.\[\],-]++ ?[=<>~]= ?\d)")


def beyond_docs(change: FileChange) -> str | None:
    """Why the change is more than prose, docstrings and comments, in one sentence for the model. None if it is not."""
    why = (
        _wrong_mode(change)
        or _wrong_file(change)
        or _wrong_text(change)
        or code_fault(change)
        or _wrong_docstring(change)
    )
    return why and f"{change.path} {why}."


def decoded(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _wrong_mode(change: FileChange) -> str | None:
    sides = [(change.before, change.old_mode), (change.after, change.new_mode)]
    modes = {mode for content, mode in sides if content is not None}
    if modes - {REGULAR, EXECUTABLE}:
        return "is a link or a submodule, which a docs task leaves alone: edit regular files only"
    if len(modes) > 1 or (change.before is None and EXECUTABLE in modes):
        return "would change its mode, which a docs task may not do: change its text only"
    return None


def _wrong_file(change: FileChange) -> str | None:
    if why := left_alone(change.path):
        return f"{why}, which a docs task leaves alone: put what you have to say in the README or the docs"
    for content in (change.before or b"", change.after or b""):
        if says_it_is_generated(decoded(content)):
            return "says that it is generated, so a docs task leaves it alone: edit what it is made from"
        if is_prose(change.path) and b"\0" in content:
            return "holds binary data, not prose: leave it as it is"
        if change.path.endswith(".txt") and _PINNED_PACKAGE.match(content):
            return "lists dependencies, not prose: leave it as it is"
    return None


def _wrong_text(change: FileChange) -> str | None:
    before, after = decoded(change.before), decoded(change.after)
    for region in generated_regions(before):
        if region.text not in after:
            return f"has a generated part at lines {region.first} to {region.last}: edit only around it"
    if is_prose(change.path) and change.after is not None:
        return front_matter_fault(before, after)
    return None


def _wrong_docstring(change: FileChange) -> str | None:
    why = changed_shown_docstring(change, DocstringReads())
    return why and f"{why}: {SAY_SO}"


def code_fault(change: FileChange) -> str | None:
    """Why the change may alter what the file does, as words that follow its name."""
    rules = doc_rules(change.path)
    if is_prose(change.path):
        return _changed_code(change, rules) if rules else None
    if rules is None:
        return "is neither prose nor in a language whose comments can be told from its code: leave it as it is"
    if change.before is None or change.after is None:
        return "is a source file, which a docs task may not create or delete: edit the comments of existing files only"
    if passages_of(change.before, rules) != passages_of(change.after, rules):
        return f"would change a comment that a program reads or shows, such as a command's help: {SAY_SO}"
    return _changed_code(change, rules)


def _changed_code(change: FileChange, rules: DocRules) -> str | None:
    before, after = change.before or b"", change.after or b""
    if rules.spacing is Spacing.EXACT and b"\r\n" in after and b"\n" in before and b"\r\n" not in before:
        return "would gain CRLF line endings, which can change its meaning: end lines with LF"
    try:
        old = code_of(change.path, before, rules)
    except UnreadableError as error:
        return f"does not parse ({error}), so no edit to it can be shown to be safe: leave it as it is"
    try:
        new = code_of(change.path, after, rules)
    except UnreadableError as error:
        return f"would no longer parse ({error}): check the quotes, delimiters and indentation of what you wrote"
    for (was, _), (now, line) in zip_longest(old, new, fillvalue=(None, 0)):
        if was != now:
            place = f" near line {line}" if line else ""
            return (
                f"would change in its code{place}, but a docs task may change only prose, docstrings and comments: "
                "keep every statement, string and tool directive (a shebang, noqa, @ts-ignore and the like) as and "
                "where it is, and mention any fault that you saw in your summary"
            )
    return None
