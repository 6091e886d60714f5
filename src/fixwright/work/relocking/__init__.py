"""The model edits a manifest; the program relocks and installs. See docs/dependencies.md."""

from fixwright.work.relocking.installer import Installer
from fixwright.work.relocking.relocker import Relocker

__all__ = ["Installer", "Relocker"]
