"""Go."""

from fixwright.ecosystems.base import (
    VERSION,
    Ecosystem,
    Manifest,
    PackageManager,
    Prefetch,
    Rewrite,
    Scripts,
    Sign,
    Toolchain,
    VersionClue,
    version_pins,
)
from fixwright.ecosystems.manifests import SLASH_COMMENTS, lines_starting
from fixwright.text.logs.cues import FILE, TROUBLE, VERDICT, Cue


def _go_mod(text: str) -> list[str]:
    declared = lines_starting(r"(?!module |go |toolchain |retract |\w+ \(|\))", SLASH_COMMENTS)
    return [line.removeprefix("require ") for line in declared(text)]


# A check keeps nothing that it compiles, so setup compiles the dependencies once for all of them.
_SCRIPTS = Scripts(["go mod download", "go test -run '^$' ./... || true"], ["go test ./..."])
_TOOLCHAIN = Toolchain(
    language="Go",
    managers=(PackageManager("go", lambda folder: folder.has("go.mod"), lambda _: _SCRIPTS),),
    project_files="go.mod",
    step="uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0\nwith:\n"
    '  go-version: "{}"\n  cache: false',
    default_version="stable",
    pins=(*version_pins("go|golang", ".go-version"), VersionClue("go.mod", rf"^toolchain go{VERSION}")),
)

ECOSYSTEM = Ecosystem(
    suffixes="go",
    definition_keywords="func",
    library_folders=("/pkg/mod", "/go/src"),
    manifests=(Manifest("go.mod", _go_mod, "go mod tidy"),),
    dependency_files="go.sum go.work go.work.sum",
    build_files=".goreleaser.y*ml",
    publishes=("goreleaser release",),
    installs=(r"go (?:get|install|mod download)",),
    checks=(r"go (?:fmt|vet|doc)|gofmt",),
    builds=(r"go (?:build|generate)",),
    prefetches=(Prefetch(r"go (?:test|vet|build|run|generate)\b", "go mod download"),),
    downloads=(r"\bgo (?:test|vet)",),
    signs=(
        Sign("network", r"(dial tcp: lookup)"),
        Sign("tool", r"exec: \"([^\"]++)\": executable file not found"),
        Sign("version", r"(go\.mod requires go >= [\d.]++)"),
    ),
    programs=("go",),
    failed_assertions=(
        r"Error:\s++(?:Not equal|Should be)",  # testify
        r"\w++\.go:\d++: (?!.*refused).{0,300}\b(?:[Ww]ant(?:ed)?|[Ee]xpected)\b",
    ),
    errors=("panic:|--- FAIL",),
    cues=(
        Cue("go test", VERDICT, 15, 25, r"--- FAIL: "),
        Cue("go test", VERDICT, 1, 30, r"panic: |fatal error: |WARNING: DATA RACE"),
        Cue("Ginkgo", VERDICT, 2, 6, r"• \[FAILED\] |\[FAILED\] "),
        Cue("go build, go vet", VERDICT, 1, 3, rf"(?:vet: )?{FILE}(?<=\.go):\d++:\d++: "),
        Cue("go test", TROUBLE, 1, 4, r"\w++(?<=_test)\.go:\d++: "),
    ),
    quiet_lines=(r"=== (?:RUN|PAUSE|CONT)|--- (?:PASS|SKIP)",),
    library_frames=(r"/pkg/mod/|/src/(?:runtime|testing)/",),
    version_prefixes="go",
    incidental=(Rewrite(r"(?i)\bgoroutine[ =:]+\d+", ""),),
    toolchains=(_TOOLCHAIN,),
)
