"""What the finder hands over."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """One piece of work. Its path, kind and name identify it even when lines move."""

    path: str
    line: int
    kind: str  # "signature", "reference" or "missing"
    name: str
    message: str  # one short line for the model


@dataclass(frozen=True)
class Survey:
    """The findings, most valuable first, and the repository's habits."""

    findings: list[Finding]
    styles: dict[str, str]  # for each language, the convention that most of its doc comments follow
    uncommented: list[str]  # the languages in which the project evidently writes none


DocFault = tuple[float, str, str]  # a reference's score, the name that identifies it, and the message
Scored = tuple[float, Finding]  # the higher the score, the more a reader gains from the fix
