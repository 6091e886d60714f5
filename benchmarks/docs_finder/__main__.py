import argparse
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import docs_finder
from benchmarks.docs_finder.seeds import KINDS
from fixwright.tasks.docs.finder import survey
from fixwright.values.change import FileChange


def files_of(checkout):
    listed = subprocess.check_output(["git", "-C", checkout, "ls-files", "-z"], text=True).split("\0")
    regular = [path for path in listed if (checkout / path).is_file()]
    return {path: (checkout / path).read_bytes().decode(errors="surrogateescape") for path in regular}


def encoded(text):
    return None if text is None else text.encode(errors="surrogateescape")


def write(root, files):
    for path, text in files.items():
        if text is not None:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(encoded(text))


def draw(options, chance):
    found = []
    for checkout in options.checkouts:
        findings = survey(checkout, list(files_of(checkout)), bool).findings
        print(checkout.name, dict(Counter(finding.kind for finding in findings)))
        found += [(checkout, finding) for finding in findings if options.kind in (None, finding.kind)]
    for number, (checkout, finding) in enumerate(chance.sample(found, min(options.count, len(found))), 1):
        print(f"\n{number}. {checkout.name}/{finding.path}:{finding.line}: {finding.message}")
        lines = (checkout / finding.path).read_text(errors="replace").split("\n")
        above = 10 if finding.kind == "signature" else 3
        for line in lines[max(finding.line - above, 0) : finding.line + 1]:
            print(f"    {line[:200]}")


def one_of_each_kind(files, waiting):
    """The next seeds, each in a file of its own, and the files that they change."""
    seeds, changed = [], {}
    for candidates in waiting.values():
        while candidates:
            seed = candidates.pop()
            edits = seed.apply({**files, **changed})
            if edits and all(seed.path != other.path for other in seeds):
                seeds.append(seed)
                changed |= edits
                break
    return seeds, changed


def seeded(checkout, rounds, chance):
    """Each seed, with whether it is found from the files alone, and with the changes since the last refresh."""
    files = files_of(checkout)
    waiting = {kind: sorted(set(candidates(files))) for kind, candidates in KINDS.items()}
    for candidates in waiting.values():
        chance.shuffle(candidates)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write(root, files)
        before = set(survey(root, list(files), bool).findings)
        for _ in range(rounds):
            seeds, changed = one_of_each_kind(files, waiting)
            write(root, changed)
            paths = [path for path, text in {**files, **changed}.items() if text is not None]
            changes = [FileChange(path, encoded(files.get(path)), encoded(text)) for path, text in changed.items()]
            new = [set(survey(root, paths, bool, known).findings) - before for known in ((), changes)]
            yield from ((seed, *(is_reported(seed, findings) for findings in new)) for seed in seeds)
            write(root, {path: files.get(path) for path in changed})


def is_reported(seed, findings):
    stale = [finding for finding in findings if finding.kind != "missing" and finding.path in seed.stale_in]
    return any(re.search(rf"(?<!\w){re.escape(seed.name)}[`#]", finding.message) for finding in stale)


def seed(options, chance):
    totals, alone, with_changes = Counter(), Counter(), Counter()
    for checkout in options.checkouts:
        for planted, is_found, is_found_with_changes in seeded(checkout, options.rounds, chance):
            for group in ("all", f"kind: {planted.kind}", f"repository: {checkout.name}"):
                totals[group] += 1
                alone[group] += is_found
                with_changes[group] += is_found_with_changes
            if not is_found:
                print(f"missed in {checkout.name}: {planted.kind} {planted.name}, in {planted.stale_in[0]}")
    for group, total in sorted(totals.items()):
        print(f"{group}: of {total}, {alone[group]} from the files alone, {with_changes[group]} with the changes")


def timed(options, chance):
    """The larger checkout is ten copies of the smaller, so that both hold the same mix of files."""
    files = [(f"{root.name}/{path}", text) for root in options.checkouts for path, text in files_of(root).items()]
    chosen = chance.sample(files, min(2_000, len(files)))
    for copies in (1, 1, 10):  # the first run also loads the grammars
        tree = {f"copy{number}/{path}": text for number in range(copies) for path, text in chosen}
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder), tree)
            start = time.process_time()
            findings = survey(Path(folder), list(tree), bool).findings
            seconds = time.process_time() - start
        lines = sum(text.count("\n") for text in tree.values())
        print(f"{len(tree):,} files, {lines:,} lines: {seconds:.2f} s of CPU, {len(findings):,} findings")


def main():
    modes = {"draw": draw, "seed": seed, "time": timed}
    parser = argparse.ArgumentParser(description=docs_finder.__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=50, help="findings to draw")
    parser.add_argument("--kind", choices=["signature", "reference", "missing"], help="draw only these")
    parser.add_argument("--rounds", type=int, default=4, help="seeds of each kind in each checkout")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    modes[options.mode](options, random.Random(options.seed))


if __name__ == "__main__":
    main()
