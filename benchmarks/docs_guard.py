"""Measure the docs guard on real code: python benchmarks/docs_guard.py FOLDER...

Edits are placed with Pygments' stock lexers, which the guard does not use for these languages. A folder that is a
git checkout also gives its recent commits. Exits 1 if any change to code is accepted.
"""

import argparse
import ast
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String

from fixwright.tasks.docs.guard import beyond_docs, documentable
from fixwright.values.change import FileChange

LEXERS = {".py": "python", ".js": "javascript", ".go": "go", ".rs": "rust", ".java": "java", ".c": "c"}
LOOKS_LIKE_A_COMMENT = re.compile(r"//|/\*|#")
LARGEST = 30_000


def lex(suffix, text):
    return list(get_lexer_by_name(LEXERS[suffix]).get_tokens_unprocessed(text))


def is_comment(kind, value):
    if kind in String.Doc:
        return value.startswith(("//", "/*"))
    return kind in Comment and kind not in Comment.Preproc and value.startswith(("//", "/*", "#"))


def splice(text, start, end, new):
    return text[:start] + new + text[end:]


def code_edits(text, tokens, rng):
    """Pairs of texts that differ in one token."""
    groups = defaultdict(list)
    for start, kind, value in tokens:
        if not value.strip() or is_comment(kind, value) or kind in String.Doc:
            continue
        if kind in String and (mark := LOOKS_LIKE_A_COMMENT.search(value)):
            groups["in a string that looks like a comment"].append((start + mark.end(), start + mark.end(), "q"))
        elif kind in String and (word := re.search(r"(?<![\\\w])[a-z]{3}", value)):
            groups["in a string"].append((start + word.start(), start + word.end(), "QQ"))
        elif kind in Name or kind in Keyword or kind in Number:
            groups["a name, keyword or number"].append((start, start + len(value), value + "1"))
        elif kind in Operator:
            groups["an operator"].append((start, start + len(value), "-" if value == "+" else "+"))
        elif kind in Punctuation and value != ",":  # a trailing comma is not part of Python's tree
            groups["punctuation deleted"].append((start, start + 1, ""))
        elif kind in Comment.Preproc and (word := re.search(r"\w+", value)):
            groups["a directive or attribute"].append((start + word.end(), start + word.end(), "1"))
    for label, places in groups.items():
        start, end, new = rng.choice(places)
        yield label, text, splice(text, start, end, new)
        if label == "in a string":
            for shape in ("// {}", "/* {} */", " # {}"):
                pair = (splice(text, start, start, shape.format(word)) for word in ("one", "two"))
                yield "in a comment planted in a string", *pair


def comment_edits(suffix, text, tokens, rng):
    """Texts that differ from `text` in comments alone."""
    comments = [(start, value.rstrip("\n")) for start, kind, value in tokens if is_comment(kind, value)]
    whole = [(start, value) for start, value in comments if value[:2] != "/*" or value.endswith("*/")]
    if whole:
        start, value = rng.choice(whole)
        yield "removed", splice(text, start, start + len(value), " ")
        if word := re.search(r"[a-z]{3,}", value):
            yield "reworded", splice(text, start + word.start(), start + word.end(), 'it\'s "reworded"')
    starts = [start for start, kind, _ in tokens if kind in Keyword and not text[:start].rpartition("\n")[2].strip()]
    if starts := [start for start in starts if not text[:start].rstrip().endswith("\\")]:
        line = text.rfind("\n", 0, rng.choice(starts)) + 1
        forms = ["# It's new.\n"] if suffix == ".py" else ["/// It's new.\n", "/**\n * It's `new`.\n */\n"]
        yield "added", splice(text, line, line, rng.choice(forms))
    if suffix == ".py" and (docstrings := [start for start, kind, _ in tokens if kind in String.Doc]):
        start = rng.choice(docstrings) + 3
        yield "docstring reworded", splice(text, start, start, "Reworded. ")


def less_comments(suffix, text):
    """What a real commit must leave equal to count as touching comments only."""
    if suffix == ".py":
        tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
                del node.body[0]
        return ast.dump(tree)
    return "".join(v if k in String else "".join(v.split()) for _, k, v in lex(suffix, text) if not is_comment(k, v))


def comment_commits(folder, count):
    """Files that real commits changed in their comments and nowhere else."""

    def git(*arguments):
        return subprocess.run(["git", "-C", folder, *arguments], capture_output=True).stdout.decode(errors="replace")

    log = git("log", f"-{count}", "--no-merges", "--no-renames", "--full-index", "--format=", "-pU0", "--diff-filter=M")
    for patch in log.split("\ndiff --git "):
        header = re.search(r"^index (\w+)\.\.(\w+).*\n--- a/(.*)\n.*\n", patch, re.MULTILINE)
        if not header or (suffix := Path(header[3]).suffix) not in LEXERS or not documentable(header[3]):
            continue
        lines = [line[1:].strip() for line in patch[header.end() :].split("\n") if line.startswith(("+", "-"))]
        if any(lines) and all(re.search(r'^$|^\*|//|/\*|# |"""|^[A-Z]\w* \w+ \w+', line) for line in lines):
            before, after = (git("cat-file", "blob", blob) for blob in header.group(1, 2))
            try:
                if less_comments(suffix, before) == less_comments(suffix, after):
                    yield header[3], before, after
            except SyntaxError:
                continue


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=100, help="files for each language")
    parser.add_argument("--commits", type=int, default=1500, help="commits to look through in each checkout")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, tried, right = random.Random(options.seed), Counter(), Counter()

    def judge(what, label, path, before, after):
        why = beyond_docs(FileChange(path, before.encode(), after.encode()))
        correct = (why is not None) == (what == "code refused")
        for key in ((what, Path(path).suffix), (what, f"({label})"), (what, "all")):
            tried[key] += 1
            right[key] += correct
        if not correct:
            lines = set(before.split("\n")) ^ set(after.split("\n"))
            print(f"not {what}: {path}: {label}: {(why or '')[len(path) :][:45]} {sorted(lines)[:3]}"[:330])

    files = defaultdict(list)
    for folder in options.folders:
        for path in sorted(folder.rglob("*")):
            if path.suffix in LEXERS and path.is_file() and 0 < path.stat().st_size < LARGEST:
                files[path.suffix].append((path, path.relative_to(folder).as_posix()))
        for path, before, after in comment_commits(folder, options.commits):
            judge("real commits accepted", "comments only", path, before, after)
    for suffix, found in files.items():
        rng.shuffle(found)
        texts = ((name, path.read_text("utf-8", "replace")) for path, name in found)
        editable = (item for item in texts if not beyond_docs(FileChange(item[0], *[item[1].encode()] * 2)))
        for _, (name, text) in zip(range(options.files), editable, strict=False):
            tokens = lex(suffix, text)
            for label, before, after in code_edits(text, tokens, rng):
                judge("code refused", label, name, before, after)
            for label, after in comment_edits(suffix, text, tokens, rng):
                ending = rng.choice(["\n", "\r\n"])
                judge("comments accepted", label, name, text.replace("\n", ending), after.replace("\n", ending))
    for key in sorted(tried):
        print(f"{key[0]:22} {key[1]:42} {right[key]:5} of {tried[key]:5}  {right[key] / tried[key]:.1%}")
    sys.exit(right["code refused", "all"] != tried["code refused", "all"])


if __name__ == "__main__":
    main()
