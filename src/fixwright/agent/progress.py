"""Telling a note on the way from the model's last word. The API gives both the same stop reason.

Form decides in any language: work ends with a commit subject and a summary, and no ending trails off. Wording adds
to that where we can read it. A wrong guess here costs one turn, whereas a missed note delivers half the work as whole.
"""

import re

from fixwright.text.plain import MARKDOWN_CODE

LONGEST_SUBJECT = 100
LONGEST_SIGN_OFF = 16  # bytes, as in "Done." or "完成。": too few to name a next step
_FULL_STOPS = ".!?。！？؟۔।"
_TRAILING_OFF = (":", "：", "...", "…")
_NEXT_STEP = re.compile(
    r"""(?ix)
    \b(?:i'll | i\ will | i(?:'m|\ am)\ (?:now\ )?going\ to | i\ (?:still\ |also\ |now\ )?need\ to | let\ me | let's)
        \ (?!leave|need|know|stop|wait|not\b|keep|be\b)
    | \bi(?:'m|\ am)\ now\ \w+ing\b
    | ^(?:now|next),?\ (?:for\b|on\ ?to\b|(?!\w*thing)\w+ing\b) | ^next(?:\ up)?: | ^moving\ on\b | ^time\ to\b
    | ^\w+ing\ (?:the|on)\b.*\ (?:now|next)\W*$
    | \b(?:voy\ a|je\ vais|vou|werde\ ich|ich\ werde|procedo\ a|ik\ ga|ga\ ik)\b
    | \b(?:теперь|сейчас|далее|тепер|далі)\ я\b
    | (?:接下来|接下來|现在|現在|下面)[，,]?我 | [让讓]我 | ^(?:次に|続いて|これから).*ます\W*$ | 겠습니다\W*$
    """
)
_UP_TO_THE_READER = re.compile(r"(?i)\b(?:if|unless|once you|when you)\b")
_OFFER_TO_GO_ON = re.compile(r"(?i)\b(?:shall i|should i|me to|i can)(?: now)? (?:continue|proceed|go on|carry on)\b")
_ENGLISH = re.compile(r"(?i)\b(?:the|it|and|this|that|with|now|been|were|pass|passes|nothing)\b|^\w{3,}ed\b")
_NOW_OR_NEXT = re.compile(  # in other languages that can be written in ASCII
    r"(?i)\b(?:ahora|luego|agora|depois|jetzt|nun|danach|maintenant|ensuite|adesso|ora|poi|nu|daarna|teraz|nyt"
    r"|acum|sada|sekarang|selanjutnya|sasa|ngayon)\b"
)


def why_unfinished(words: str, edited: bool) -> str:
    """Why these words, at the end of a turn, seem to be a progress note. Empty if they are an ending."""
    prose = MARKDOWN_CODE.sub("_", words).replace("’", "'").strip()
    if re.search(r"(?m)^\W*Not done:", prose):
        return ""
    last = re.split(r"\n|(?<=[.!?])\s+|(?<=[。！？])(?=.)", prose)[-1].strip("*_ ")
    if last.endswith(_TRAILING_OFF):
        return "it trails off"
    if _NEXT_STEP.search(last) and not _UP_TO_THE_READER.search(last):
        return "it announces a next step"
    if not edited:
        return ""  # an answer may take any form
    if _OFFER_TO_GO_ON.search(last):
        return "it offers to go on"
    if has_subject(words) or len(words.strip().encode()) <= LONGEST_SIGN_OFF or _is_english(prose):
        return ""
    return "it follows edits, and has no commit subject"


def has_subject(words: str) -> bool:
    """Whether some paragraph begins with a line like a commit subject, and more text follows."""
    for found in re.finditer(r"(?:\A|\n\n)(.++)(?=\n\s*+\S)", words.strip()):
        line = found[1].strip("#* ")
        is_sentence = line.endswith((*_FULL_STOPS, *_TRAILING_OFF))
        if 0 < len(line) <= LONGEST_SUBJECT and not is_sentence and not re.match(r"[-`]|\d+[.)]", line):
            return True
    return False


def _is_english(prose: str) -> bool:
    if prose.isascii() and not _NOW_OR_NEXT.search(prose):
        return True
    letters = [letter for letter in prose if letter.isalpha()]
    return sum(map(str.isascii, letters)) >= 0.98 * len(letters) and bool(_ENGLISH.search(prose))
