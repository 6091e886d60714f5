"""The cases, and how each language's are checked.

A case is one TOML file in cases/: `language`, the `issue` as a user wrote it, the repository's `files` with their
visible test, the `hidden` test's files, and the reference `fix` as replacements. The visible test may pass in spite
of the fault, as it often does in real repositories.
"""

import shutil
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Language:
    programs: tuple[str, ...]
    check: str
    hidden_check: str
    ignored: str = ""


_JAVA = "javac -d /tmp/classes $(find src -name '*.java') {0}{1}.java && java -ea -cp /tmp/classes {1}"
_C = "cc -std=c11 -fsigned-char -Isrc -o /tmp/test src/*.c {0} && /tmp/test"
LANGUAGES = {
    "python": Language(("python3",), "python3 -B -m unittest -q", "python3 -B hidden_test.py", "__pycache__/\n"),
    "javascript": Language(("node",), "node --test", "node hidden.js"),
    "go": Language(("go",), "go test ./...", "go test -run '^TestHidden$' ."),
    "rust": Language(("cargo", "cc"), "cargo test -q", "cargo test -q --test hidden", "/target/\n/Cargo.lock\n"),
    "java": Language(("javac", "java"), _JAVA.format("test/", "Tests"), _JAVA.format("", "Hidden")),
    "c": Language(("cc",), _C.format("test/*.c"), _C.format("hidden.c")),
}


@dataclass(frozen=True)
class Case:
    name: str
    language: Language
    issue: str
    files: Mapping[str, str]
    hidden: Mapping[str, str]
    fixed: Mapping[str, str]  # the files after the reference fix

    def missing_programs(self, path: str) -> list[str]:
        return [program for program in self.language.programs if not shutil.which(program, path=path)]


def load(file: Path) -> Case:
    data = tomllib.loads(file.read_text(encoding="utf-8"))
    language = LANGUAGES[data["language"]]
    files = data["files"] | ({".gitignore": language.ignored} if language.ignored else {})
    fixed = dict(files)
    for edit in data["fix"]:
        if fixed[edit["path"]].count(edit["old"]) != 1:
            raise ValueError(f"{file.name}: {edit['old']!r} must occur exactly once in {edit['path']}")
        fixed[edit["path"]] = fixed[edit["path"]].replace(edit["old"], edit["new"])
    return Case(file.stem, language, data["issue"], files, data["hidden"], fixed)


def all_cases() -> list[Case]:
    return [load(file) for file in sorted(Path(__file__).with_name("cases").glob("*.toml"))]
