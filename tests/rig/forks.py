"""A stranger's fork with a pull request, and the reviews that it gets."""

import re

from markdown_it import MarkdownIt

from .github import BOT, route, stamp
from .remote import Remote
from .server import Response


class Fork:
    def __init__(self, world, files, takes_edits=True):
        self.github = world.github
        self.remote = self.github.fork = Remote(world.folder / "fork.git")
        self.remote.git("fetch", str(world.remote.path), "main:main")
        self.remote.commit("topic", files)
        self.number = self.github.add_pull("topic", by="stranger", fork=True)["number"]
        self.github.pulls[self.number]["takes_edits"] = takes_edits
        self.announce(-60)

    @property
    def head(self):
        return self.remote.branches["topic"]

    def announce(self, seconds):
        """GitHub hears of the branch's tip, this long from now."""
        self.github.remote.git("fetch", str(self.remote.path), f"+topic:refs/pull/{self.number}/head")
        self.github.pulls[self.number]["sha"] = self.head
        self.github.fork_pushes.insert(0, {"after": self.head, "timestamp": stamp(seconds)})
        self.github.fork_pushed_at = stamp(seconds)

    @property
    def review(self):
        (review,) = self.github.reviews.values()
        return review


def block(markdown, language):
    """The text of the last fenced block in this language."""
    return [token.content for token in MarkdownIt().parse(markdown) if token.info == language][-1]


def accepted(text, comments):
    """A file once every suggestion on it is committed. No two may share a line."""
    lines, free = text.split("\n"), float("inf")
    for comment in sorted(comments, key=lambda comment: -comment["line"]):
        assert comment["line"] < free
        free = comment.get("start_line", comment["line"])
        lines[free - 1 : comment["line"]] = block(comment["body"], "suggestion").split("\n")[:-1]
    return "\n".join(lines)


@route("POST", r"/pulls/(\d+)/reviews")
def create_review(gh, request, number):
    pull = gh.pull(number)
    for comment in request.json.get("comments", ()):
        diff = gh.remote.git("diff", f"{pull['base']['sha']}...{request.json['commit_id']}", "--", comment["path"])
        hunks = [range(int(at), int(at) + int(n or 1)) for at, n in re.findall(r"(?m)^@@ \S+ \+(\d+),?(\d*)", diff)]
        if not any(comment["line"] in hunk and comment.get("start_line", comment["line"]) in hunk for hunk in hunks):
            return Response(422, {"message": "Unprocessable Entity", "errors": ["line must be part of the diff"]})
    key = next(gh.ids)
    gh.reviews[key] = {"id": key, "user": gh.user(BOT), "state": "COMMENTED", "pull_request_url": pull["url"]}
    gh.reviews[key] |= {"html_url": f"{pull['html_url']}#pullrequestreview-{key}", **request.json}
    return gh.reviews[key]
