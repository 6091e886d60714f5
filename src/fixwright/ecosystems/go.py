"""Go."""

import re

from fixwright.ecosystems.actions import exact_version, language_step, words
from fixwright.ecosystems.base import (
    VERSION,
    ActionCall,
    ActionSteps,
    Ecosystem,
    KnownAction,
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
from fixwright.values.process import Step


def _go_mod(text: str) -> list[str]:
    declared = lines_starting(r"(?!module |go |toolchain |retract |\w+ \(|\))", SLASH_COMMENTS)
    return [line.removeprefix("require ") for line in declared(text)]


def _set_up_go(call: ActionCall) -> ActionSteps:
    """Go fetches another version of itself as it does a module."""
    asked = call.input("go-version") or call.file(call.input("go-version-file"))
    named = re.findall(r"(?m)^(?:toolchain go|go |golang |[~^v]?)(1\.\d++)", asked)
    version = named[-1] if named else call.logged(r"go version go(1\.\d++)")
    if not version:
        return ActionSteps([])
    patch = re.findall(rf"{re.escape(version)}\.\d++", asked) or [f"{version}.0"]
    install = f"root=$(GOTOOLCHAIN=go{patch[-1]} go env GOROOT)"
    is_here = f"go version 2>&1 | grep -q 'go{version}\\.'"
    exports = 'echo "GOROOT=$root" >> "$GITHUB_ENV"'
    return ActionSteps([language_step(f"Go {version}", f"go/{version}.*/*64", is_here, install, exports)])


def _golangci_lint(call: ActionCall) -> ActionSteps:
    logged = call.logged(r"Installing golangci-lint (?:binary )?v([\d.]*\d)")
    version = exact_version(logged, call.input("version"), call.file(".golangci-lint-version"))
    module = "golangci-lint" if version.startswith("1") else "golangci-lint/v2"
    package = f"github.com/golangci/{module}/cmd/golangci-lint@{f'v{version}' if version else 'latest'}"
    install = f'GOBIN="$RUNNER_TEMP/lint" go install {package} && echo "$RUNNER_TEMP/lint" >> "$GITHUB_PATH"'
    # Which issues are new depends on a patch that only GitHub has.
    runs = "true" not in (call.input("install-only"), call.input("only-new-issues"))
    command = f"golangci-lint run {words(call.input('args'))}".strip()
    return ActionSteps([Step(install, "Install golangci-lint")], command if runs else "")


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
    actions=(
        KnownAction("actions/setup-go", _set_up_go),
        KnownAction("golangci/golangci-lint-action", _golangci_lint),
    ),
    prefetches=(Prefetch(r"go (?:test|vet|build|run|generate)\b|golangci-lint run", "go mod download"),),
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
