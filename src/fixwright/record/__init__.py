"""The record of a run, as JSON Lines, and its patch. Both are written as the run goes."""

import json
import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fixwright import __version__
from fixwright.values.errors import Failure
from fixwright.values.secrets import Secrets
from fixwright.values.state import Command

FORMAT = 1
LONGEST_OUTPUT = 2000


class Record:
    def __init__(self, folder: Path, secrets: Secrets, watch: Callable[[Command], None]) -> None:
        self.path, self.patch = folder / "record.jsonl", folder / "change.patch"
        self.commands: list[Command] = []
        self._secrets, self._watch = secrets, watch
        self._lock = threading.RLock()  # the first check runs beside the model's commands
        self.patch.touch()
        self._write("run", format=FORMAT, version=__version__)

    def start(self, commit: str, diff: bytes) -> None:
        """The tree is now `commit` plus `diff`; what was recorded earlier no longer applies to it."""
        self._write("start", commit=commit, diff=_text(diff))

    def add(self, command: Command, diff: bytes = b"") -> None:
        name, target, result, output = map(
            self._secrets.redact, (command.name, command.target, command.result, command.output)
        )
        command = Command(name[:40], target, result[:300], command.ok, _ends(output))
        with self._lock:
            self.commands.append(command)
            self._write("command", **asdict(command), **({"diff": _text(diff)} if diff else {}))
            if diff:
                with self.patch.open("ab") as patch:
                    patch.write(diff)
            self._watch(command)

    def settle(self, tree: str, patch: bytes, **facts: Any) -> None:
        """Note the resulting tree, and replace the running patch with the whole change in one piece."""
        draft = self.patch.with_suffix(".new")
        draft.write_bytes(patch)
        draft.replace(self.patch)
        self._write("result", tree=tree, **facts)

    def published(self, commit: str) -> None:
        self._write("published", commit=commit)

    def _write(self, kind: str, /, **fields: Any) -> None:
        with self.path.open("a", encoding="ascii") as file:
            file.write(self._secrets.redact(json.dumps({"type": kind, **fields})) + "\n")


def _ends(output: str) -> str:
    half = LONGEST_OUTPUT // 2
    return output if len(output) <= LONGEST_OUTPUT else f"{output[:half]}\n[…]\n{output[-half:]}"


def _text(diff: bytes) -> str:
    return diff.decode(errors="surrogateescape")


def diff_of(entry: dict[str, Any]) -> bytes:
    return str(entry.get("diff", "")).encode(errors="surrogateescape")


def load(path: Path) -> list[dict[str, Any]]:
    try:
        # What follows the last line end is a line that a killed run did not finish.
        entries = [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1] if line.strip()]
        version = int(entries[0]["format"])
        if not all(isinstance(entry["type"], str) for entry in entries):
            raise TypeError
    except OSError as error:
        raise Failure(f"Cannot read {path}: {error.strerror}. Give the path of a run's `record` output.") from None
    except (ValueError, LookupError, TypeError):
        raise Failure(f"{path} is not a Fixwright record. Give the file that the `record` output names.") from None
    if version > FORMAT:
        raise Failure(f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade Fixwright.")
    return entries
