"""The parts of the model's last words: the subject, and what is not done."""

import re

LONGEST_SUBJECT = 80
REPORT_PLACE = "<!-- fixwright:report -->"  # in a pull request template that has been filled in
_AROUND_SUBJECT = re.compile(r"(?i)^[#*\s]*(?:(?:commit )?subject:)?[*\s]*|[*.。\s]+$")
# To the end of its paragraph, and through a list that follows.
_NOT_DONE = re.compile(
    r"(?im)^[ \t>#*_-]*not done[*_ ]*[:：][*_ ]*((?:.*)(?:\n(?!\s*$).+|\n+(?=\s*(?:[-*]|\d+\.) ).+)*)"
)
_NOTHING = re.compile(r"(?i)\W*(?:nothing|none|n/?a)?(?: else| left)?\W*")


def split_subject(words: str) -> tuple[str, str]:
    """The subject and the rest. The subject is blank if the first line is not one."""
    first, _, rest = words.strip().partition("\n")
    subject = _AROUND_SUBJECT.sub("", first)
    has_words = " " in subject or (not subject.isascii() and len(subject) > 3)  # many scripts put no space between them
    if rest.strip() and has_words and len(subject) <= LONGEST_SUBJECT and not subject.endswith((":", "：")):
        return subject, rest.strip()
    return "", words.strip()


def split_not_done(summary: str) -> tuple[str, str]:
    """The summary without its `Not done:` lines, and what those say."""
    left = [text.strip() for text in _NOT_DONE.findall(summary) if not _NOTHING.fullmatch(text)]
    return _NOT_DONE.sub("", summary).strip(), "\n\n".join(left)
