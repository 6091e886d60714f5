"""The tools that can relock and install with no package's code run. A new one is a module here and in `LOCKERS`."""

from fixwright.ecosystems.lockers import cargo, go, npm, pip, pnpm, poetry, uv, yarn
from fixwright.ecosystems.lockers.base import Locker

# Where a folder has the locks of two, the earlier one wins.
LOCKERS: tuple[Locker, ...] = (uv, poetry, pip, pnpm, yarn, npm, cargo, go)
