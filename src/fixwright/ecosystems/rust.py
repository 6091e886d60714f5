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
from fixwright.ecosystems.base.doc_rules import DocRules, Spacing
from fixwright.ecosystems.base.language import (
    ASSERTING_NAME,
    EXPECTS_FAILURE,
    LINTER,
    SKIPS,
    Harmless,
    Language,
    Loosened,
    Marker,
    Tolerance,
)
from fixwright.ecosystems.manifests import toml_entries
from fixwright.syntax import Grammar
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

_TEST = r"#\[(?:\w+::){0,3}(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b"
_QUERY = r"""
(function_item name: (_) @name body: (_) @body) @function
(macro_invocation (token_tree) @unparsed)
(macro_rule right: (_) @unparsed)
(attribute_item) @attribute
(mod_item name: (_) @name) @group
((attribute_item) @inline (#match? @inline "^#\\[cfg\\((all\\()?test\\b|^TEST"))
((attribute_item) . (_) @item)
((attribute_item) @row (#match? @row "^#\\[(case|test_case)\\b"))
(let_declaration pattern: (_) @list (#match? @list "(cases|tests)$") value: (array_expression) @table)
((let_declaration value: (_) @unreached) @let (#match? @let "^let _\\w* = [\\w:]*catch_unwind"))
(_ condition: (_) @condition [consequence: (_) body: (_)] @branch)
(match_arm pattern: (_) @label value: (_) @branch)
(array_expression (tuple_expression . (_) @key . (_) @value .))
(call_expression function: (field_expression field: (_) @call (#eq? @call "insert"))
  arguments: (_ . (_) @key . (_) @value .))
(let_declaration pattern: (identifier) @binding value: (_) @value)
([(const_item name: (_) @binding value: (_) @value) (static_item name: (_) @binding value: (_) @value)])
""".replace("TEST", _TEST.replace("\\", "\\\\"))
_STRINGS = ("string_literal", "raw_string_literal", "char_literal")
_ALLOW = r"\[(?:cfg_attr\([^\[\]]{1,200}?)?(?:allow|expect)\(([^()]{0,2000})\)++\]"
_CONDITION = r"#\[cfg\((?!test\))([^\[\]]{1,200})\]"
_BEFORE_TEST = r"\s*+(?=(?:#\[[^\[\]]{1,200}\]\s*+){0,5}?(?:#\[(?:\w++::)?test\b|mod tests?\b))"

_LANGUAGE = Language(
    name="rust",
    grammars=(Grammar("rust", "tree_sitter_rust", (".rs",), ("line_comment", "block_comment"), _STRINGS),),
    query=_QUERY,
    patterns=(
        r"(?P<function>(?:#\[[^\]]{1,300}+\]\s*+){1,9}+(?:async )?fn (?P<name>\$?\w++))[^{};]{0,300}+(?P<body>\{)",
        r"\bif (?P<condition>[^{};]{1,200}+)(?P<branch>\{)",
    ),
    test_paths=r"/tests?\.rs$|\.(?:snap\.new|pending-snap)$",
    test_header=_TEST,
    module_link=r"\bmod (\w++)",
    assertion=rf"\b(?:(?:debug_|prop_)?{ASSERTING_NAME}|panic|eqnice\w*+)!|(?<!\.)\b{ASSERTING_NAME}\(|\.assert\w*+\(",
    constant=r"^assert ! true(?: , \"\S*\")?$",
    exact=r"^assert_eq\b",
    inexact=r"assert_ne ! (.+) , (?:- )?\w+",
    tolerances=(Tolerance(r"\b(?:epsilon|max_relative) ?= ?"),),
    code_markers=(
        Marker(LINTER, rf"#{_ALLOW}|#\[rustfmt::skip\]"),
        Marker(LINTER, rf"#!{_ALLOW}", Harmless.NOWHERE),
    ),
    test_markers=(
        Marker(SKIPS, r"#\[ignore\b|#!?\[cfg\((?:all\(test, ?)?(?:any\(\)|false|FALSE)", Harmless.NOWHERE),
        Marker(SKIPS, r"#\[cfg_attr\([^\[\]]{1,200}?, ?ignore\b"),
        Marker(SKIPS, _CONDITION + _BEFORE_TEST),
        Marker(SKIPS, rf"(?<=test\])\s*+{_CONDITION}"),
        Marker(EXPECTS_FAILURE, r"#\[should_panic\b"),
    ),
    project_files=("Cargo.toml",),
    config_files={
        r"Cargo\.toml": r"^(?:workspace\.)?lints\.|^(?:lib|bin|test|package)\.(?:test|doctest|harness|autotests)$",
        r"config\.toml": r"\brustflags$",
        r"\.?clippy\.toml|nextest\.toml": "",
    },
    settings={
        Loosened.SET_TO_NOTHING: r"autotests|doctest|harness|test",
        Loosened.DEMOTED: r"lints\.(?!.*priority$).*",
    },
    check_tools=r"cargo (?:\+\S++ )?(?:test|nextest|clippy|fmt|check)",
    loose_options=r"--cap-lints|--allow|-A",
    loose_flags=r"--no-run|-Awarnings",
    strict_options=r"(?:-D|--deny) ?(?:warnings|clippy::\w++)",
    floor_options=r"--fail-under-lines",
)

_DECLARATIONS = """
[(line_comment) (block_comment)] @comment
(attribute_item) @attribute
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
[(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name)] @type
(type_item name: (_) @name) @type
(trait_item name: (_) @name) @trait
[(const_item name: (_) @name) (static_item name: (_) @name)] @constant
(mod_item name: (_) @name) @module
(impl_item type: (_) @name) @scope @public
[(field_declaration name: (_) @member) (enum_variant name: (_) @member) (macro_definition name: (_) @member)]
(_ (visibility_modifier) @_who (#eq? @_who "pub")) @public
(trait_item body: (_ [(function_item) (function_signature_item)] @public))
(use_declaration (visibility_modifier) @_who argument: (_) @exported (#eq? @_who "pub"))
(impl_item trait: (_)) @hidden
(source_file (inner_attribute_item) @_says (#match? @_says "doc.hidden|allow.missing_docs")) @hidden
"""

_DOCS = DocRules(
    ".rs",
    "grammar",
    Spacing.FREE,
    directives=r"cbindgen ?:",
    code_comments=r"\A//[@~]",
    # An item whose doc comments a macro turns into help, a schema or a message.
    passages=(
        r"^(?:[ \t]*+(?:///|#\[).*\n){0,200}?([ \t]*+)#\[derive\([^)]*"
        r"\b(?:Parser|Args|Subcommand|ValueEnum|StructOpt|FromArgs|Bpaf|JsonSchema|ToSchema|displaydoc)\b"
        r"(?s:.*?)(?:^\1\}|^\1(?:pub\S* )?struct [^{\n]*;$|\Z)"
    ),
    passages_if=r"\b(?:clap|structopt|argh|bpaf|schemars|utoipa|displaydoc|JsonSchema|Parser)\b",
    language="Rust",
    declarations=_DECLARATIONS,
    doc_comment=r"///(?!/)|/\*\*|#\[(?:cfg_attr\([^=]*)?doc\s*=",
    styles=(("rustdoc (`///`, with sections such as `# Errors`)", r"/// # [A-Z]"),),
    exempt=r"doc\(hidden\)|cfg\(test\)|allow\([^)]*missing_docs",
    exempt_names=r"_.*",
    private_paths=r"(?:^|/)(?:main\.rs|build\.rs|bin/|benches/|fuzz/|xtask/)",
    fences="rust rs",
    imports=(r"\buse (?P<source>\w++)::(?P<names>[^;]{1,2000}+);",),
    standard_names="BTreeMap BTreeSet HashMap HashSet PathBuf RefCell RwLock VecDeque",
    manifest="Cargo.toml",
    package_name=r'(?m)^\[(?:package|lib)\]\n(?:[^\[\n].*\n|\n)*?name\s*=\s*"([^"]++)"',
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
    languages=(_LANGUAGE,),
    doc_rules=(_DOCS,),
    toolchain_paths="~/.rustup $RUSTUP_HOME ~/.cargo/env",
    cache_paths="""
        ~/.cargo/bin ~/.cargo/registry ~/.cargo/git $CARGO_HOME/bin $CARGO_HOME/registry $CARGO_HOME/git
        $CARGO_TARGET_DIR
    """,
    installed_files="target/ Cargo.lock",
    variables="RUSTUP_TOOLCHAIN RUSTFLAGS RUSTDOCFLAGS RUST_BACKTRACE CARGO_INCREMENTAL CARGO_PROFILE_*",
    offline_variables=(("CARGO_NET_OFFLINE", "true"),),
)
