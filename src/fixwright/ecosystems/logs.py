"""Finding the cause of a failure in a log."""

from fixwright.text.logs import excerpt, fingerprint

__all__ = ["excerpt", "fingerprint"]
