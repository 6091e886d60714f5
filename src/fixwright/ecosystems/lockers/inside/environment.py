"""Runs offline, in the project's own Python, which may be as old as 3.8.

`survey` notes what is installed. `place DROPPED KEPT` puts the unpacked wheels in, and takes out what nothing needs.
"""

import glob
import importlib.metadata
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

OUT = Path(sys.path.pop(0))
SITE = OUT / "site"
VERSION = sys.implementation.cache_tag


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def by_name(packages: "Iterable[importlib.metadata.Distribution]") -> "dict[str, importlib.metadata.Distribution]":
    """Of two with one name, the first is the one that is imported."""
    return {normal(each.metadata["Name"]): each for each in reversed(list(packages)) if each.metadata["Name"]}


def survey() -> None:
    """Each package leaves its metadata and an empty list of files, so that an installer takes it as present."""
    installed = by_name(importlib.metadata.distributions())
    SITE.mkdir()
    for name, package in installed.items():
        stub = SITE / f"{name.replace('-', '_')}-{package.version}.dist-info"
        stub.mkdir()
        (stub / "METADATA").write_text(package.read_text("METADATA") or package.read_text("PKG-INFO") or "", "utf-8")
        (stub / "RECORD").touch()
    (OUT / "installed").write_text(" ".join(installed))
    (OUT / "local").write_text(" ".join(name for name in installed if is_local(installed[name])))
    (OUT / "python").write_text(os.path.realpath(getattr(sys, "_base_executable", sys.executable)))
    (OUT / "tag").write_text(VERSION)
    bundled = glob.glob(os.path.join(sysconfig.get_path("stdlib"), "ensurepip/_bundled/pip-*.whl"))
    if "pip" in installed and can_report(installed["pip"].version):
        shutil.copytree(str(installed["pip"].locate_file("pip")), OUT / "tools/pip")
    elif bundled and can_report(os.path.basename(bundled[0])):
        shutil.unpack_archive(bundled[0], OUT / "tools", "zip")


def is_local(package: importlib.metadata.Distribution) -> bool:
    """Whether it was installed from a folder, as the project itself is."""
    return "dir_info" in (package.read_text("direct_url.json") or "")


def can_report(version: str) -> bool:
    return [int(number) for number in re.findall(r"\d+", version)[:2]] >= [22, 2]


def place(dropped: "set[str]", kept: "set[str]") -> None:
    new = by_name(each for each in importlib.metadata.distributions(path=[str(SITE)]) if each.read_text("RECORD"))
    if (OUT / "tag").read_text() != VERSION and any(SITE.rglob("*.so")):
        sys.exit("The new packages were fetched for another version of Python.")
    old = by_name(importlib.metadata.distributions())
    for name in new.keys() & old.keys():
        dropped |= needs(old[name])
        remove(old[name])
    for package in new.values():
        copy(package)
    remove_unneeded({**old, **new}, dropped, kept | {"pip", "setuptools", *new})


def remove_unneeded(
    packages: "dict[str, importlib.metadata.Distribution]", doubtful: "set[str]", kept: "set[str]"
) -> None:
    while doubtful & packages.keys():
        # The project's own metadata is as old as its installation.
        others = [each for each in packages.values() if not is_local(each)]
        unneeded = (doubtful & packages.keys()) - kept.union(*map(needs, others))
        if not unneeded:
            return
        for name in unneeded:
            doubtful |= needs(packages[name])
            remove(packages.pop(name))


def needs(package: importlib.metadata.Distribution) -> "set[str]":
    lines = [line for line in package.requires or () if not re.search(r"\bextra *==", line)]
    return {normal(re.split(r"[^\w.-]", line)[0]) for line in lines}


def remove(package: importlib.metadata.Distribution) -> None:
    """An empty folder would still import, so folders go too."""
    top = Path(str(package.locate_file("")))
    for name in package.files or ():
        file = top / name
        if file.is_file():
            file.unlink()
        shutil.rmtree(file.parent / "__pycache__", ignore_errors=True)
        for folder in file.parents:
            if folder == top or not folder.is_dir() or any(folder.iterdir()):
                break
            folder.rmdir()


def copy(package: importlib.metadata.Distribution) -> None:
    library, scripts = Path(sysconfig.get_path("purelib")), Path(sysconfig.get_path("scripts"))
    for line in (package.read_text("RECORD") or "").splitlines():
        name = re.sub(r"^(\.\./)+", "", line.rsplit(",", 2)[0].strip('"'))
        if not (SITE / name).is_file():
            continue
        target = scripts / name[4:] if name.startswith("bin/") else library / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SITE / name, target)
        if name.startswith("bin/"):
            target.write_bytes(re.sub(rb"\A#!.*python.*", b"#!" + os.fsencode(sys.executable), target.read_bytes()))


if __name__ == "__main__":
    if sys.argv[1] == "survey":
        survey()
    else:
        place(set(sys.argv[2].split()), set(sys.argv[3].split()))
