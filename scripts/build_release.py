"""Builds what makes a release start quickly, for the Python that runs this. The same inputs give the same bytes.

    python scripts/build_release.py --assets OWNER/REPOSITORY/releases/download/TAG --out dist

Each processor's bundle of libraries goes into `--out`, to be attached to the release. Their hashes and the program's
own bytecode go into the action's folder, to be committed.
"""

import argparse
import hashlib
import json
import marshal
import py_compile
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT / "action"), str(ROOT / "src")]

import bundle  # noqa: E402

VERSION = f"cpython-{sys.version_info.major}{sys.version_info.minor}"
UNUSED = ("bin/*", ".lock", "*.dist-info/RECORD", "*.pyi", "*.c", "*.h", "py.typed")  # the first three hold paths


def install(uv: str, lock: Path, processor: str, target: Path) -> None:
    platform = "{}-manylinux_{}_{}".format(processor, *bundle.OLDEST_GLIBC)
    locked = ["--no-deps", "--require-hashes", "--only-binary", ":all:", "--requirement", lock]
    where = ["--python", sys.executable, "--python-platform", platform, "--target", target]
    subprocess.run([uv, "pip", "install", "--quiet", "--no-config", "--system-certs", *locked, *where], check=True)


def contents_of(installed: Path) -> dict[str, bytes]:
    """The bundle's files. A module that has a native twin is left out, as the twin is what Python would import."""
    files, index, modules = {}, {}, bytearray()
    for path in sorted(installed.rglob("*")):
        name = path.relative_to(installed)
        if path.is_dir() or any(map(name.match, UNUSED)):
            continue
        if path.suffix != ".py":
            files[name.as_posix()] = path.read_bytes()
        elif not any(path.parent.glob(f"{path.stem}.*so")):
            code = marshal.dumps(compile(path.read_bytes(), f"<bundle>/{name}", "exec", dont_inherit=True))
            module = ".".join(name.with_suffix("").parts).removesuffix(".__init__")
            index[module] = (name.as_posix(), len(modules), len(code))
            modules += code
            if not (path.parent / "__init__.py").exists() and name.parent.parts:
                files[f"{name.parent.as_posix()}/"] = b""  # Python knows a namespace package by its folder
    return files | {bundle.MODULES: bytes(modules), bundle.INDEX: marshal.dumps(index)}


def write_archive(path: Path, files: dict[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # with no date


def compile_the_program(action: Path) -> None:
    """Python checks each file against its source's hash, so a copy whose source is edited stays right."""
    checked = py_compile.PycInvalidationMode.CHECKED_HASH
    for source in sorted([*action.glob("action/*.py"), *action.glob("src/**/*.py")]):
        name = source.relative_to(action)
        if "inside" not in name.parts:  # that runs in the sandbox, under the project's own Python
            py_compile.compile(str(source), dfile=str(name), doraise=True, invalidation_mode=checked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--assets", required=True, help="the path, on GitHub, that the release's files will have")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--action", type=Path, default=ROOT, help="a copy of the action to build in")
    parser.add_argument("--processors", nargs="+", default=["x86_64", "aarch64"])
    parser.add_argument("--uv", default="uv")
    arguments = parser.parse_args()
    lock, listed = arguments.action / "action/locks/base.txt", arguments.action / "action" / bundle.LISTING.name
    listing = json.loads(listed.read_text()) if listed.exists() else {}
    arguments.out.mkdir(parents=True, exist_ok=True)
    for processor in arguments.processors:
        file = arguments.out / bundle.name_for(lock.read_bytes(), f"{VERSION}-{processor}-linux-gnu")
        with tempfile.TemporaryDirectory() as installed:
            install(arguments.uv, lock, processor, Path(installed))
            write_archive(file, contents_of(Path(installed)))
        content = file.read_bytes()
        path, sha256 = f"{arguments.assets}/{file.name}", hashlib.sha256(content).hexdigest()
        listing[file.name] = {"path": path, "bytes": len(content), "sha256": sha256}
    listed.write_text(json.dumps(listing, indent=1, sort_keys=True) + "\n")
    compile_the_program(arguments.action)


if __name__ == "__main__":
    main()
