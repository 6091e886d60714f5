"""The frozen dataclasses that travel between stages."""
