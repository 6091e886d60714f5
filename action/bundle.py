"""The locked libraries as a release has built them: one download from the release, checked by its hash.

Its files are the libraries' own, but for the Python modules. Those are compiled and laid end to end in one file,
because writing and then finding five thousand small files takes as long as importing them.
"""

import hashlib
import json
import marshal
import os
import sys
from collections.abc import Mapping
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, SourcelessFileLoader
from pathlib import Path
from types import CodeType

from fixwright.values.clock import background

LISTING = Path(__file__).with_name("bundles.json")  # only a release's commit has it
MODULES, INDEX = "modules.bin", "modules.index"
OLDEST_GLIBC = (2, 28)
SILENCE_SECONDS, PATIENCE_SECONDS = 5, 30


def name_for(lock: bytes, python: str) -> str:
    """`python` is a tag such as `cpython-312-x86_64-linux-gnu`."""
    return f"libraries-{hashlib.sha256(lock).hexdigest()[:12]}-{python}.zip"


def fetch(lock: Path, target: Path, environ: Mapping[str, str]) -> Path | None:
    """Unpack the bundle into `target`. None if there is none for this lock and this Python, or it cannot be had."""
    listing = json.loads(LISTING.read_bytes()) if LISTING.exists() else {}
    name = name_for(lock.read_bytes(), EXTENSION_SUFFIXES[0].split(".")[1])
    if name not in listing or _glibc() < OLDEST_GLIBC:
        return None
    entry = listing[name]
    url = f"{environ.get('GITHUB_SERVER_URL', '').rstrip('/')}/{entry['path']}"
    try:
        archive = background(lambda: _download(url, entry["bytes"], entry["sha256"])).result(PATIENCE_SECONDS)
    except Exception as error:  # whatever it is, the lock is the way out
        print(f"The release's libraries could not be had ({type(error).__name__}), so they are installed.", flush=True)
        return None
    _unpack(archive, target)
    return target


def _glibc() -> tuple[int, ...]:
    version = os.confstr("CS_GNU_LIBC_VERSION") or "glibc 0.0"
    return tuple(map(int, version.split()[1].split(".")[:2]))


class WrongHashError(Exception):
    pass


def _download(url: str, size: int, sha256: str) -> bytes:
    from urllib.request import urlopen

    with urlopen(url, timeout=SILENCE_SECONDS) as answer:
        archive: bytes = answer.read(size)
    if hashlib.sha256(archive).hexdigest() != sha256:
        raise WrongHashError
    return archive


def _unpack(archive: bytes, target: Path) -> None:
    import io
    import zipfile

    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        target.mkdir()
        modules = background(lambda: files.extract(MODULES, target))  # half of the work, for another core
        files.extractall(target, [name for name in files.namelist() if name != MODULES])
        modules.result()


class Finder:
    """For `sys.meta_path`. Each module is given the path that it would have, which is where its data files are."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        self._index: dict[str, tuple[str, int, int]] = marshal.loads((folder / INDEX).read_bytes())
        self._file = os.open(folder / MODULES, os.O_RDONLY)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._index:
            return None
        file = self._index[name][0]
        path = f"{self._folder}/{file}"
        spec = ModuleSpec(name, _Loader(name, path, self), origin=path)
        spec.has_location = True
        if file.endswith("/__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(path)]
        return spec

    def code_of(self, name: str) -> CodeType:
        _, offset, size = self._index[name]
        return marshal.loads(os.pread(self._file, size, offset))


class _Loader(SourcelessFileLoader):
    def __init__(self, name: str, path: str, finder: Finder) -> None:
        super().__init__(name, path)
        self._finder = finder

    def get_code(self, name: str) -> CodeType:
        return self._finder.code_of(name)


def make_importable(folder: Path) -> None:
    """A folder of libraries, whether it came from a bundle or from an installer."""
    sys.path.append(str(folder))
    if (folder / INDEX).exists():
        sys.meta_path.insert(0, Finder(folder))
