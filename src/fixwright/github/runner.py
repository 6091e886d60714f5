"""Talking to the workflow runner: the log, the outputs and the job summary."""

import secrets
import sys
from collections.abc import Mapping
from dataclasses import dataclass

from fixwright.text.plain import for_log, one_line
from fixwright.values.secrets import Secrets


@dataclass(frozen=True)
class Runner:
    output_file: str
    summary_file: str
    known: Secrets

    def log(self, text: str) -> None:
        _print(for_log(self.known.redact(text)))

    def error(self, text: str) -> None:
        _print("::error title=Fixwright::" + for_log(one_line(self.known.redact(text), 4000)).replace("%", "%25"))

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        """May be called again: the runner keeps the last value of each."""
        end = secrets.token_hex(16)
        texts = {name: "" if value is None else str(value) for name, value in outputs.items()}
        self._append(self.output_file, "".join(f"{name}<<{end}\n{text}\n{end}\n" for name, text in texts.items()))

    def summarise(self, markdown: str) -> None:
        self._append(self.summary_file, markdown + "\n")

    def _append(self, path: str, text: str) -> None:
        if path:
            with open(path, "a", encoding="utf-8", errors="replace", newline="") as file:
                file.write(self.known.redact(text))


def _print(line: str) -> None:
    sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()
