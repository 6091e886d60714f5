"""Time the docs finder on large checkouts: python benchmarks/docs_finder.py [FILES...]

The checkout is made of copies of this Python's standard library, less its tests: real modules of every size.
It also has a page of docs for every 20 modules.
"""

import argparse
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path

from fixwright.tasks.docs.finder import survey

PARAGRAPH = (
    "Read [the next page](page{next}.md#usage), then call `{package}.json.loads()` in `{path}`. " + "Words. " * 40
)


def build(root, count):
    library = Path(sysconfig.get_path("stdlib"))
    sources = [
        path.relative_to(library)
        for path in sorted(library.rglob("*.py"))
        if not {"site-packages", "test", "tests", "idle_test"} & set(path.relative_to(library).parts)
    ]
    files = {}
    for number in range(count):
        copy, index = divmod(number, len(sources))
        package, path = f"library{copy}", f"library{copy}/{sources[index].as_posix()}"
        files[f"{package}/__init__.py"] = b""
        files[path] = library / sources[index]
        if number % 20 == 0:
            paragraph = PARAGRAPH.format(next=number + 20, package=package, path=path)
            files[f"docs/page{number}.md"] = ("# Usage\n\n" + f"{paragraph}\n\n" * 15).encode()
    lines = 0
    for path, source in files.items():
        content = source.read_bytes() if isinstance(source, Path) else source
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
        lines += content.count(b"\n")
    return list(files), lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=int, default=[2_000, 20_000])
    for count in parser.parse_args().files:
        with tempfile.TemporaryDirectory() as folder:
            paths, lines = build(Path(folder), count)
            wall, cpu = time.perf_counter(), time.process_time()
            found = survey(Path(folder), paths, lambda path: True)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        kinds = dict(Counter(finding.kind for finding in found.findings))
        print(f"{count:,} Python files, {lines:,} lines: {wall:.1f} s ({cpu:.1f} s of CPU), {kinds}")


if __name__ == "__main__":
    main()
