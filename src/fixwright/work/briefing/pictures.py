"""The images that the issue and the command show."""

import re

from fixwright.github.api import Api
from fixwright.github.downloads import picture
from fixwright.text.plain import count
from fixwright.text.reading import read
from fixwright.values.picture import Picture
from fixwright.values.request import Job, Thread

MOST = 5
RULE = "Up to five are read, of at most 3.7 MB each, from GitHub alone."


def pictures_of(thread: Thread | None, job: Job, api: Api) -> tuple[tuple[Picture, ...], tuple[str, ...]]:
    """The images, and a note on those that were left unread."""
    pictures, unread = list[Picture](), list[str]()
    for number, (url, holder) in enumerate(_addresses(thread).items()):
        found = picture(api, job, url, holder) if len(pictures) < MOST and number < 4 * MOST else None
        if found:
            pictures.append(found)
        else:
            unread.append("`{}`".format(re.sub(r"[`\s]", "", url.partition("?")[0])[:200]))
    if not unread:
        return tuple(pictures), ()
    return tuple(pictures), (f"{count(len(unread), 'image')} left unread: {', '.join(unread[:20])}. {RULE}",)


def _addresses(thread: Thread | None) -> dict[str, str]:
    """Each image's address, with the API path of the text that shows it."""
    if not thread:
        return {}
    texts = [(thread.command, thread.command_text), (f"/issues/{thread.number}", thread.body)]
    return {url: holder for holder, text in texts if re.search(r"(?i)!\[|<img", text) for url in read(text).images}
