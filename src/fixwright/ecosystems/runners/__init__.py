"""The test runners whose outcomes can be read test by test. A new one is a module here and a line in `RUNNERS`."""

from fixwright.ecosystems.runners import cargo, go, gradle, javascript, junit, maven, pytest, unittest
from fixwright.ecosystems.runners.base import RunnerAdapter

RUNNERS: tuple[RunnerAdapter, ...] = (pytest, unittest, *javascript.RUNNERS, go, cargo, maven, gradle)
FALLBACK: RunnerAdapter = junit  # read only where none of those ran, since it may be their report over again
