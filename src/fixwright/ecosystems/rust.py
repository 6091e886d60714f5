"""Rust and Cargo."""

from fixwright.ecosystems.actions import words
from fixwright.ecosystems.base import (
    WORD_END,
    ActionCall,
    ActionSteps,
    Ecosystem,
    KnownAction,
    Manifest,
    PackageManager,
    Prefetch,
    Scripts,
    Sign,
    Toolchain,
    VersionClue,
)
from fixwright.ecosystems.manifests import toml_entries
from fixwright.text.logs.cues import TOTALS, TROUBLE, VERDICT, WRAPPER, Cue


def _cargo_toml(text: str) -> list[str]:
    """A crate of the same repository is at hand whatever version is asked of it."""
    entries = list(toml_entries(text, skip=r"package\.metadata"))
    local = {entry.partition(".path=")[0] for entry in entries if ".path=" in entry}
    return [entry for entry in entries if entry.partition(".version=")[0] not in local]


def _rustfmt(call: ActionCall) -> ActionSteps:
    manifest = words(call.input("manifest-path", "Cargo.toml"))
    return ActionSteps([], f"cargo fmt --all --manifest-path {manifest} -- --check")


def _cargo(call: ActionCall) -> ActionSteps:
    command = call.input("command")
    checks = command in ("test", "check", "clippy", "fmt")
    return ActionSteps([], f"cargo {command} {words(call.input('args'))}" if checks else "")


# A check keeps nothing that it compiles, so setup compiles the dependencies once for all of them.
_SCRIPTS = Scripts(
    ["cargo fetch", "cargo test --workspace --no-run || true", "cargo clean --workspace || true"],
    ["cargo test --workspace"],
)
_TOOLCHAIN = Toolchain(
    language="Rust",
    managers=(PackageManager("Cargo", lambda folder: folder.has("Cargo.toml"), lambda _: _SCRIPTS),),
    project_files="Cargo.toml",
    step="run: rustup toolchain install {} --profile minimal",
    pins=(VersionClue("rust-toolchain.toml rust-toolchain", r'^(?:channel ?= ?")?(\d[\d.]*|(?:nightly|beta)[\d-]*)'),),
)

ECOSYSTEM = Ecosystem(
    suffixes="rs",
    folder_modules="mod lib",
    definition_keywords="fn trait macro_rules!",
    library_folders=("/rustc", r"\.cargo"),
    manifests=(Manifest("Cargo.toml", _cargo_toml, "cargo fetch", (("Cargo.lock", "cargo update --workspace"),)),),
    build_files="build.rs .cargo/ rust-toolchain*",
    publishes=(rf"cargo publish{WORD_END}",),
    changes_system=(r"rustup (?!run)",),
    installs=(r"cargo (?:fetch|install|binstall|update)",),
    checks=(r"cargo (?:\+\S++ )?(?:clippy|fmt|vet|nextest|bench|doc)",),
    builds=(r"cargo (?:build|generate)",),
    actions=(KnownAction("actions-rust-lang/rustfmt", _rustfmt), KnownAction("actions-rs/cargo", _cargo)),
    prefetches=(Prefetch(r"cargo (?!fmt)(?:.{0,300}?( --manifest-path[ =]\S++))?", r"cargo fetch\1"),),
    downloads=(r"\bcargo (?:test|build|clippy)",),
    signs=(
        Sign("network", r"(you're using offline)"),
        Sign("tool", r"no such (?:sub)?command: `([^`]++)`|'(cargo-\w++)' is not installed"),
        Sign("version", r"(requires rustc [\d.]++|rustup could not choose a version)"),
    ),
    programs=(r"cargo(?:-\w+)?|rustc",),
    cues=(
        Cue(
            "cargo test",
            VERDICT,
            2,
            12,
            r"thread '[^'\n]*+' (?:\(\d++\) )?(?:panicked at|has overflowed)",
            subject=(1,),
        ),
        Cue("cargo test", VERDICT, 0, 12, r"---- \S.* stdout ----$"),
        Cue("cargo test", VERDICT, 2, 6, r"test .* \.\.\. FAILED$"),
        Cue("rustc", VERDICT, 0, 20, r"error\[E\d++\]"),
        Cue(TOTALS, TROUBLE, 2, 1, r"test result: FAILED", telling=False),
        Cue(TOTALS, TROUBLE, 2, 3, r"Summary \[.* failed", telling=False),
        Cue(WRAPPER, TROUBLE, 3, 1, r"error: (?:could not compile|test failed|aborting due)", telling=False),
    ),
    quiet_lines=("Compiling ",),
    library_frames=(r"/rustc/|\.cargo/registry",),
    toolchains=(_TOOLCHAIN,),
)
