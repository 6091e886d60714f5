"""The locked libraries, in a private folder under RUNNER_TEMP."""

import hashlib
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import bundle

from fixwright.values.errors import Failure

LOCKS = Path(__file__).with_name("locks")


def provide(provider: str, environ: Mapping[str, str]) -> Path:
    """The folder to import from. A second use in one job finds it there."""
    lock = LOCKS / f"{provider if provider in ('bedrock', 'vertex') else 'base'}.txt"
    key = hashlib.sha256(lock.read_bytes() + sys.version.encode()).hexdigest()[:12]
    folder = Path(environ["RUNNER_TEMP"], f"fixwright-libraries-{key}")
    if not folder.is_dir():
        try:
            with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
                _fill(folder, lock, Path(scratch), environ)
        except OSError as error:
            if not folder.is_dir():  # else a parallel step got there first
                raise Failure(f"The libraries could not be installed ({error}). Check the runner's disk.") from None
    return folder


def _fill(folder: Path, lock: Path, scratch: Path, environ: Mapping[str, str]) -> None:
    unpacked = bundle.fetch(lock, scratch / "bundle", environ)
    if unpacked:
        unpacked.rename(folder)
        return
    import bytecode
    from installer import Installer

    Installer(scratch, environ).install(lock).rename(folder)
    bytecode.start(folder)
