"""The credentials that this run knows, so that none of them gets out."""

import base64
import json
from collections.abc import Iterable
from urllib.parse import quote

SHORTEST = 8  # anything shorter would match ordinary text


def basic_auth(token: str) -> str:
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


class Secrets:
    def __init__(self) -> None:
        self._forms: tuple[str, ...] = ()
        self._by_placeholder: dict[str, str] = {}

    @classmethod
    def of(cls, values: Iterable[str]) -> "Secrets":
        secrets = cls()
        for value in values:
            secrets.add(value)
        return secrets

    def add(self, value: str, placeholder: str = "") -> None:
        """`placeholder` is how the workflow wrote it, and stands for it in scripts until they run."""
        if placeholder:
            self._by_placeholder[placeholder] = value
        forms = set(self._forms)
        for part in (value, *value.split("\n")):
            if len(part.strip()) >= SHORTEST:
                forms |= _forms(part.strip())
        self._forms = tuple(sorted(forms, key=len, reverse=True))

    def redact(self, text: str) -> str:
        for form in self._forms:
            text = text.replace(form, "[redacted]")
        return text

    def found_in(self, data: bytes) -> bool:
        return any(form.encode() in data for form in self._forms)

    def reveal(self, script: str) -> str:
        """The script as it has to run."""
        for placeholder, value in self._by_placeholder.items():
            script = script.replace(placeholder, value)
        return script

    def conceal(self, output: str) -> str:
        """What a revealed script printed, without the workflow's secrets, however short they are."""
        for placeholder, value in sorted(self._by_placeholder.items(), key=lambda pair: -len(pair[1])):
            output = output.replace(value, placeholder)
        return self.redact(output)


def _forms(value: str) -> set[str]:
    in_base64 = base64.b64encode(value.encode()).decode()[: len(value) // 3 * 4]
    return {value, basic_auth(value), in_base64, json.dumps(value)[1:-1], quote(value, safe="")}
