"""The repository on the server: a real bare repository behind `git http-backend`."""

import os
import subprocess
import tempfile
from pathlib import Path

from .server import Request, Response

GIT_ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Maintainer",
    "GIT_AUTHOR_EMAIL": "maintainer@example.com",
    "GIT_COMMITTER_NAME": "Maintainer",
    "GIT_COMMITTER_EMAIL": "maintainer@example.com",
}
# A file is text, bytes, (mode, content), or None to delete it.
Files = dict[str, str | bytes | tuple[str, str | bytes] | None]

REFUSE_WORKFLOWS = """#!/bin/sh
while read -r old new ref; do
  case $new in 0000000*) continue;; esac
  if git log --format= --name-only "$new" --not --all | grep -q '^.github/workflows/'; then
    echo 'refusing to allow a GitHub App to create or update workflow without `workflows` permission' >&2
    exit 1
  fi
done
"""


def git(where: Path, *arguments: str, stdin: bytes = b"", **env: str) -> bytes:
    command = ["git", "-C", str(where), *arguments]
    return subprocess.run(command, input=stdin, env=GIT_ENV | env, check=True, capture_output=True).stdout


class Remote:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "--bare", "--initial-branch=main")
        for setting in ("http.receivepack", "uploadpack.allowAnySHA1InWant", "uploadpack.allowFilter"):
            self.git("config", setting, "true")
        (path / "hooks/pre-receive").write_text(REFUSE_WORKFLOWS)
        (path / "hooks/pre-receive").chmod(0o755)

    def git(self, *arguments: str, stdin: bytes = b"", **env: str) -> str:
        return git(self.path, *arguments, stdin=stdin, **env).decode().strip()

    @property
    def branches(self) -> dict[str, str]:
        rows = self.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        return dict(row.split() for row in rows.splitlines())

    def resolve(self, ref: str) -> str:
        """A branch's tip, whatever other ref shares its short name."""
        return self.branches.get(ref, ref)

    def blob(self, content: str | bytes) -> str:
        return self.git("hash-object", "-w", "--stdin", stdin=content.encode() if isinstance(content, str) else content)

    def tree(self, base: str | None, entries: list[tuple[str, str, str | None]]) -> str:
        """A tree from `base` and (path, mode, object) entries; no object deletes the path."""
        rows = "".join(f"{mode if sha else 0} {sha or '0' * 40}\t{path}\0" for path, mode, sha in entries)
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", base or "--empty", **index)
            self.git("update-index", "-z", "--index-info", stdin=rows.encode(), **index)
            return self.git("write-tree", **index)

    def commit(self, branch: str, files: Files, start: str = "main") -> str:
        """Commit as a person would; a new branch begins at `start`."""
        parent = self.branches.get(branch) or self.branches.get(start)
        entries = []
        for path, file in files.items():
            mode, content = file if isinstance(file, tuple) else ("100644", file)
            entries.append((path, mode, None if content is None else self.blob(content)))
        sha = self.git("commit-tree", self.tree(parent, entries), "-m", "Work", *(["-p", parent] if parent else []))
        self.git("update-ref", f"refs/heads/{branch}", sha)
        return sha

    def read(self, ref: str, path: str) -> bytes:
        return git(self.path, "cat-file", "blob", f"{self.resolve(ref)}:{path}")

    def changed(self, head: str, base: str = "main") -> set[str]:
        return set(filter(None, self.git("diff", "--name-only", "--no-renames", "-z", f"{base}...{head}").split("\0")))

    def contains(self, ref: str, sha: str) -> bool:
        return sha in self.git("rev-list", self.resolve(ref)).split()

    def serve(self, request: Request, path: str) -> Response:
        env = GIT_ENV | {
            "GIT_PROJECT_ROOT": str(self.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "REQUEST_METHOD": request.method,
            "QUERY_STRING": request.raw_query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(request.body)),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=request.body, env=env, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Response(int(headers.pop("Status", "200").split()[0]), body, headers)
