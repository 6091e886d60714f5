"""Go."""

import re
from dataclasses import replace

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
from fixwright.ecosystems.base.doc_rules import DocRules, Spacing
from fixwright.ecosystems.base.language import (
    ASSERTING_NAME,
    LINTER,
    OVERRIDES,
    SKIPS,
    SLASH_COMMENTS,
    Harmless,
    Language,
    Loosened,
    Marker,
    TestSearch,
    Tolerance,
)
from fixwright.ecosystems.manifests import lines_starting
from fixwright.syntax import Grammar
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

_QUERY = r"""
(function_declaration name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name body: (_) @body) @function
(if_statement condition: (_) @condition consequence: (_) @branch)
(composite_literal type: [(slice_type element: (struct_type)) (map_type value: (struct_type))] body: (_) @table)
(short_var_declaration left: (_) @list (#match? @list "(?i)(cases|tests)$")
  right: (_ (composite_literal body: (_) @table)))
(var_spec name: (_) @list (#match? @list "(?i)(cases|tests)$") value: (_ (composite_literal body: (_) @table)))
(composite_literal type: [(map_type) (slice_type) (array_type)]
  body: (_ (keyed_element key: (_) @key value: (_) @value)))
(assignment_statement left: (_ (index_expression index: (_) @key)) right: (_) @value)
(expression_case value: (_) @label) @branch
([(var_spec name: (_) @binding value: (_) @value) (const_spec name: (_) @binding value: (_) @value)])
(short_var_declaration left: (_ . (identifier) @binding) right: (_) @value)
"""
_STRINGS = ("interpreted_string_literal", "raw_string_literal", "rune_literal")

_LANGUAGE = Language(
    name="go",
    grammars=(Grammar("go", "tree_sitter_go", (".go",), ("comment",), _STRINGS),),
    query=_QUERY,
    collected_paths=r"_test\.go$",
    test_header=r"^func (?:\([^()]*\) )?(?:Test|Fuzz|Example)(?![a-z]|Main\b)",
    searches=(
        TestSearch(r"go test(?=.*\.\.\.)", r"(?:(?![._]|testdata/)[^/]++/)*+(?![._])[^/]*_test\.go"),
        TestSearch(r"go test(?!.*\.\.\.)", r"(?![._])[^/]*_test\.go"),
    ),
    assertion=r"\b(?:[tbf]|tb|tt)\.(?:Error|Fatal|Fail)\w*+\(|\b(?:assert|require|is|qt)\.(?!New\()\w+\("
    rf"|\b(?i:{ASSERTING_NAME})\(|\b(?:s|suite)\.(?:Require|Equal|NoError|Error|True|False|Nil|NotNil|Len|Contains)\w*+\(",
    subject_before=r"\bif [^\n]*\{\s*+$",
    constant=r"^(?:assert|require) \. True (?:t , )?true\b|^if (\w++) != \1 \{",
    vague=r"^(?:assert|require) \. NotNil\b",
    tolerances=(Tolerance(r"\bIn(?:Delta|Epsilon)\(", 3),),
    comment_markers=(
        Marker(LINTER, r"// ?nolint\b(?:: ?([\w,-]++))?"),
        Marker(LINTER, r"(?:// ?lint:(?:file-)?ignore|#nosec|// ?revive:disable[\w-]*+)\b[ :]?([A-Z]++\d++)?"),
        Marker(SKIPS, r"^//(?:go:build| \+build) ([^\n]{1,300})", Harmless.IN_NEW_FILE),
    ),
    code_markers=(Marker(OVERRIDES, r"\bfunc init\(\) ?\{\s*+os\.Exit\(0\)", Harmless.NOWHERE),),
    test_markers=(
        Marker(SKIPS, r"\b(?:[tbf]|tb|tt|T\(\))\.Skip(?:f|Now)?\("),
        Marker(OVERRIDES, r"\bos\.Exit\(0\)|\bfunc TestMain\([^()]{0,50}\) ?\{\s*+\}", Harmless.NOWHERE),
        Marker(OVERRIDES, r"(?m)(?:^\s{0,9}|\{ ?|_ = )recover\(\)"),
    ),
    project_files=("go.mod",),
    config_files={r"\.golangci\.\w+": ""},
    settings={
        Loosened.SET_TO_NOTHING: r"issuesexitcode|linters\.default|run\.tests",
        Loosened.EXCEPTION_ADDED: r"exclu(?:derules|sions)\.(?:[\w.]*\.)?(?:linters|paths?|text)",
        Loosened.RAISED: r"mincomplexity",
        Loosened.SWITCHED_ON: r"disableall",
        Loosened.SWITCHED_OFF: r"enableall",
        Loosened.ENTRY_ADDED: r"(?:skip|exclude)(?:dirs|files)",
    },
    check_tools=r"(?:go|\$\(GO\)) (?:test|vet)|golangci-lint|staticcheck|gotestsum",
    loose_options=r"-run|-skip",
    loose_flags=r"--issues-exit-code[= ]0|-short|-vet=off",
    strict_options=r"-race\b",
    interpreters=r"go run",
)

_DECLARATIONS = """
(comment) @comment
(package_clause (package_identifier) @package)
(function_declaration name: (_) @name) @function @public
(method_declaration receiver: (_ (parameter_declaration type: (_) @owner)) name: (_) @name) @method @public
(type_spec name: (_) @name) @type @public
(type_alias name: (_) @name) @type @public
(source_file (const_declaration (const_spec name: (identifier) @name) @constant @public))
(source_file (var_declaration (var_spec name: (identifier) @name) @variable @public))
(field_declaration name: (_) @member)
(method_elem name: (_) @member)
(const_declaration "(") @hidden
(source_file (package_clause (package_identifier) @_name (#eq? @_name "main"))) @hidden
"""

_DOCS = DocRules(
    ".go",
    "grammar",
    Spacing.LINES,
    line_directives=r"lint:ignore|\+build\b",
    directives=r"revive ?:",
    code_comments=(
        r"\A//(?:[a-z0-9]+:[a-z0-9]|line |export |extern |sys(?:nb)?\s)|\A// ?\+[a-z]|\A/\*line "
        r"|\A//\s*@(?:Summary|Description|Param|Success|Failure|Router)\b"
    ),
    preamble=r'(?:import\s*(?:\(\s*)?)?"C"',
    language="Go",
    declarations=_DECLARATIONS,
    wrappers="type_declaration const_declaration var_declaration",
    doc_comment=r"//(?![a-z0-9]+:[a-z0-9])|/\*",
    must_touch=True,
    styles=(("Go doc (`// Name does this.`)", ""),),
    opening_name=r"/[/*]\s*+(?:(?:An?|The) )?(\w++) (\w++)",
    # Lower-case names are private, and the standard library's interfaces document these methods.
    exempt_names=r"[^A-Z].*|Error|Unwrap|String|Read|Write|Close|ServeHTTP|Len|Less|Swap|(?:Unm|M)arshal(?:JSON|Text)",
    private_paths=r"(?:^|/)(?:internal/|_)",
    fences="go golang",
    imports=(r'(?m)^[ \t]*+(?:import )?(?:[\w.]++ )?"(?P<source>[\w.-]++/[\w./-]++)"[ \t]*+$',),
    standard_names="bytes context errors fmt http io json log os sort strings sync time url",
    manifest="go.mod",
    package_name=r"(?m)^module (\S++)",
)
_TEST_DOCS = replace(_DOCS, files="_test.go", block=r"(?i)/[/*]\s*(?:unordered )?output:")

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
    languages=(_LANGUAGE,),
    doc_rules=(_TEST_DOCS, _DOCS),
    toolchain_paths="$GOROOT",
    cache_paths="~/go/bin ~/go/pkg $GOPATH/pkg $GOMODCACHE ~/.cache/go-build $GOCACHE",
    installed_files="*.pb.go *_gen.go *.gen.go",
    variables="GOFLAGS GOTOOLCHAIN GOEXPERIMENT CGO_ENABLED",
    registry_variables="GOPROXY",
)
