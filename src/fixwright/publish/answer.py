"""The reply when the model has answered and changed nothing."""

import re
from collections.abc import Collection
from urllib.parse import quote

from fixwright.text.writing import code, prose

_CITATION = r"([\w./@+-]+):(\d{1,7})(?:[-–](\d{1,7}))?"
_CODE_OR_CITATION = re.compile(rf"(?sa)```.*?```|`[^`\n]*`|(?<![\w./:@+-]){_CITATION}(?![\w:])")
_FENCE_OR_SPAN = re.compile(rf"(?msa)^ *(`{{3,}}).*?^ *\1$|(?<![\\!])`{_CITATION}`")


def with_links(answer: str, paths: Collection[str], blobs: str) -> str:
    """The model's Markdown made inert, and then each `path:line` of the repository linked under `blobs`."""

    def as_code(found: re.Match[str]) -> str:
        return f"`{found[0]}`" if found[1] in paths else found[0]

    def as_link(found: re.Match[str]) -> str:
        path, first, last = found[2], found[3], found[4]
        if path not in paths:
            return found[0]
        lines = f"L{first}-L{last}" if last else f"L{first}"
        return f"[{code(found[0].strip('`'))}](<{blobs}/{quote(path)}#{lines}>)"

    return _FENCE_OR_SPAN.sub(as_link, prose(_CODE_OR_CITATION.sub(as_code, answer)))
