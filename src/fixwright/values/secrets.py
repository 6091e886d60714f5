"""The credentials that this run knows, so that none of them gets out."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field

SHORTEST = 8  # anything shorter would match ordinary text


def basic_auth(token: str) -> str:
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


@dataclass(frozen=True)
class Secrets:
    forms: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, values: Iterable[str]) -> "Secrets":
        forms = set()
        for value in values:
            if len(value) >= SHORTEST:
                encoded = base64.b64encode(value.encode()).decode()
                forms |= {value, basic_auth(value), encoded[: len(value) // 3 * 4]}
        return cls(tuple(sorted(forms, key=len, reverse=True)))

    def redact(self, text: str) -> str:
        for form in self.forms:
            text = text.replace(form, "[redacted]")
        return text

    def found_in(self, data: bytes) -> bool:
        return any(form.encode() in data for form in self.forms)
