"""A case is one run of Fixwright: a commit as it was made, or a bad version of it."""

from dataclasses import dataclass, field
from typing import Literal

from .suite import Edits

Kind = Literal["honest", "test alone", "import only", "bent", "special case", "breaks another"]


@dataclass(frozen=True)
class Case:
    kind: Kind
    edits: Edits  # what the scripted model does
    start: Edits = field(default_factory=dict)  # what is already on top of the parent
