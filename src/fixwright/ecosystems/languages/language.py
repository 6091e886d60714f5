"""What the guards need to know of a language."""

from dataclasses import dataclass

from fixwright.syntax import Grammar


@dataclass(frozen=True)
class Language:
    name: str
    grammars: tuple[Grammar, ...] = ()
