"""An image for the model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Picture:
    media_type: str
    data: bytes
