"""What holds in any language, and the little that is known of those with no module of their own."""

from fixwright.ecosystems.base.language import (
    BRACED_IF,
    LINTER,
    RULE_NAMES,
    SKIPS,
    Harmless,
    Language,
    Loosened,
    Marker,
    Tolerance,
)

_TEST_FOLDER = (
    r"(?i:tests?|test[-_]?(?:data|suite|utils?|helpers?|fixtures|support|cases)|e2e|tests?[-_]\w+|[^/]+[._-]tests"
    r"|(?:unit|integration|functional|acceptance|e2e|runtime)[-_]?tests?)|\w+Tests|[^/]+\.Test"
)
_TABLE = r"\b\w{0,30}(?i:cases|tests) ?= ?(?P<table>\[)"

ANY = Language(
    name="any",
    test_paths=rf"/(?:{_TEST_FOLDER})/|/test_?(?:utils?|helpers?)\.\w+$|_(?:tests?|unittest)\.(?!ya?ml|md|txt)\w+$"
    r"|\.(?:snap|golden|feature|(?:approved|verified)\.\w+)$|/specs?/(?:fixtures/|support/|.*[Ss]pec\.\w+$)",
    constant=r"(?:\bor|\|\|) (?:[Tt]rue|1)(?: ,|$)|^assert\w*+ (?:! )?(?:[Tt]rue|1) (?:or|\|\|) "
    r"|^assert(?:True| !| \. ok)? [1-9](?: , \"\S*\")?$",
    exact=r" ===? ",
    inexact=r"assert(?:True| !| \. ok)? (.+?)(?: (?:[<>]=?|!==?) .*| in (?:\[ )?(?:- )?\d+ , .*)?",
    tolerances=(Tolerance(r"\b[aA]bs\([^\n<>]{0,200}[<>]=? ?"),),
    config_files={
        r"\.github/workflows/.*": r"\.(?:run|continue-on-error|if)$",
        r"\.gitlab-ci\.yml|\.travis\.yml": r"\b(?:script|allow_failure)$",
        r"\.pre-commit-config\.yaml": r"\b(?:exclude|args|id)$",
        r"\.?codecov\.ya?ml": "",
    },
    settings={
        Loosened.SET_TO_NOTHING: r"if|enabled",
        Loosened.EXCEPTION_ADDED: r"peranalyzerignores\b.*",
        Loosened.LOWERED: r"status\.project\.default\.target",
        Loosened.RAISED: r"\w*threshold",
        Loosened.SWITCHED_ON: r"allowfailure|continueonerror",
        Loosened.SWITCHED_OFF: r"strict\w*",
        Loosened.ENTRY_ADDED: r"(?:extend)?(?:ignores?|excludes?|skips?)|ignorepaths|disable",
        Loosened.ENTRY_LOST: r"enable",
        Loosened.SHORTENED: r"hooks\.id",
        Loosened.NARROWED: r"include",
    },
    check_tools=r"pre-commit(?= run)|(?:make|just|\$\(MAKE\)) (?:test|lint|check|typecheck)[\w:-]*+",
    loose_options=r"--(?:extend-)?(?:ignore|exclude)(?:-glob|-pattern|-path)?|--disable[\w-]*+|--skip",
    loose_flags=r"--no-strict\S*+|--version|--help",
    strict_options=r"--strict[\w-]*+|--check\b(?!-coverage)",
    programs={
        r"(?m)(?:^|[&;|])[ \t]*+(?:\w++=\S*+ )*+([\w.-]*+/[\w./-]++)": ("{}",),
        r"(?m)(?:^|[&;|])[ \t]*+(make)\b": ("Makefile", "makefile", "GNUmakefile"),
    },
)

BRACES = Language(
    name="braces",
    suffixes=(".cs", ".swift", ".dart", ".zig"),
    patterns=(BRACED_IF, _TABLE),
    test_paths=r"\w(?:Tests?|TestCase|(?<![A-Z])IT)\.(?:cs|swift)$",
    comment_markers=(Marker(LINTER, r"^\W++swiftlint:disable"),),
    test_markers=(Marker(SKIPS, r"\[Ignore\b|\(Skip ?=|\bXCTSkip", Harmless.NOWHERE),),
)

SCRIPT = Language(
    name="script",
    suffixes=(".rb", ".ex", ".exs", ".sh", ".bash", ".bats", ".pl", ".t", ".r", ".jl", ".lua"),
    comment=r"(?<!\S)#[^\n]*+",
    patterns=(BRACED_IF, _TABLE),
    test_paths=r"/test_[^/]*\.(?:rb|sh|lua|R)$|/test-[^/]*\.(?:sh|R)$|_spec\.(?:rb|lua)$|\.bats$|/specs?/.*\.(?:rb|lua|cr)$",
    comment_markers=(Marker(LINTER, rf"^# ?(?:shellcheck disable=|rubocop:(?:disable|todo) ){RULE_NAMES}"),),
    test_markers=(Marker(SKIPS, r"(?m)^[ \t]*+(?:skip|pending|xit|xdescribe|@tag :skip)\b(?! ?=)"),),
    check_tools=r"shellcheck|rspec",
    interpreters=r"(?:ba|z)?sh|source|ruby|perl",
)
