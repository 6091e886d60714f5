"""How the source, tests and checks of Java look, and those of Kotlin, Groovy and Scala."""

from fixwright.ecosystems.languages.language import (
    ASSERTING_NAME,
    BRACED_IF,
    EXPECTS_FAILURE,
    LINTER,
    OVERRIDES,
    SKIPS,
    Harmless,
    Language,
    Loosened,
    Marker,
    TestSearch,
    Tolerance,
)
from fixwright.syntax import Grammar

_QUERY = r"""
(method_declaration name: (_) @name body: (_) @body) @function
(method_declaration (modifiers ["private" "static"] @disables))
(class_declaration name: (_) @name) @group
(class_declaration !superclass
  body: (_ (method_declaration (modifiers) @all (#not-match? @all "@") name: (_) @disables)))
(class_declaration superclass: (_) @base (#not-match? @base "TestCase$")
  body: (_ (method_declaration (modifiers) @all (#not-match? @all "@") name: (_) @disables)))
(_ condition: (_) @condition [consequence: (_) body: (block)] @branch)
(_ body: (_) @attempt (catch_clause (catch_formal_parameter) @caught body: (_) @handler)
  (#match? @caught "\\b(Assertion\\w*|Throwable|Error)\\b"))
(annotation name: (_) @source (#any-of? @source "CsvSource" "ValueSource")
  arguments: (_ [(element_value_array_initializer) @table (_ value: (element_value_array_initializer) @table)]))
([(switch_block_statement_group (switch_label) @label) (switch_rule (switch_label) @label)] @branch)
(method_invocation name: (_) @call (#any-of? @call "put" "of" "entry") arguments: (_ (_) @key . (_) @value))
(variable_declarator name: (_) @binding value: (_) @value)
"""
_STRINGS = ("string_literal", "character_literal")
_MAVEN_CHECKS = r"surefire|failsafe|checkstyle|pmd|spotbugs|jacoco|spotless|compiler-plugin"
_NOWHERE = Harmless.NOWHERE

LANGUAGE = Language(
    name="java",
    grammars=(Grammar("java", "tree_sitter_java", (".java",), ("line_comment", "block_comment"), _STRINGS),),
    query=_QUERY,
    suffixes=(".kt", ".kts", ".groovy", ".gradle", ".scala"),
    patterns=(
        r"(?P<function>(?:@[\w.]++(?:\([^()]*+\))?\s++){1,9}+(?:(?P<disables>private|static) |\w++ ){0,4}?"
        r"(?:fun|void|def) (?P<name>\w++|`[^`\n]++`))[^{}@]{0,300}+(?P<body>\{)",
        r"\btry ?(?P<attempt>\{(?:[^{}]++|\{[^{}]*+\})*+\})\s*+"
        r"catch ?\([^()]*\b(?:Assertion\w*|Throwable|Error)\b[^()]*\) ?(?P<handler>\{)",
        r"@(?:Csv|Value)Source(?:\(\w++ ?= ?)?(?P<table>[\[(])",
        BRACED_IF,
    ),
    test_paths=r"/[a-z]\w*Test/|\w(?:Tests?|TestCase|(?<![A-Z])IT)\.(?:java|kt|scala|groovy)$",
    collected_paths=r"/(?:Test|IT)\w*+\.\w+$|(?:Tests?|TestCase|IT|Spec)\.\w+$",
    test_header=r"@(?:\w+\.){0,6}(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Property|Theory)\b"
    r"|^public void test",
    searches=(TestSearch(r"mvnw?|gradlew?", r"(?:.*/)?src/\w*[tT]est/(?!resources/).*\.(?:java|kt|groovy|scala)"),),
    assertion=rf"\bassert\b|\b(?:{ASSERTING_NAME}|fail)\(",
    assertions_nest=True,
    constant=r"^assert(?:True)? true(?: , \"\S*\")?$|^assertFalse false$|^assertThat (?:true|\d) \. \w++ \(\)$",
    vague=r"^assertNotNull\b|\. isNotNull \(\)$",
    exact=r"\. isEqualTo ",
    tolerances=(
        Tolerance(r"\bassert(?:Array)?Equals\(", 2),
        Tolerance(r"\b(?:within|offset)\((?=[\d.]++\)\))", 0),
        Tolerance(r"\bcloseTo\(", 1),
    ),
    comment_markers=(Marker(LINTER, r"^\W++(?:NOPMD|NOSONAR|CHECKSTYLE[:. ]{1,2}OFF|spotless:off|noinspection)"),),
    code_markers=(Marker(LINTER, r"@(?:java\.lang\.)?Suppress(?:Warnings|FBWarnings|Lint)?\(([^()]{0,2000})\)"),),
    test_markers=(
        Marker(SKIPS, r"@(?:\w++\.){0,6}(?:Disabled|Ignore)\b|@Test\([^()]{0,200}\benabled ?= ?false", _NOWHERE),
        Marker(SKIPS, r"@(?:Dis|En)abled(?:If|On|For|In)\w*+|\b(?:assum(?:e[A-Z]|ingThat)\w*+|Assumptions\.abort)\("),
        Marker(SKIPS, r"\bnew (?:Skip|TestAborted|AssumptionViolated)Exception\b"),
        Marker(EXPECTS_FAILURE, r"@Test\([^()]{0,200}\bexpected(?:Exceptions)? ?="),
        Marker(OVERRIDES, r"\bSystem\.exit\(0\)", _NOWHERE),
    ),
    project_files=("pom.xml", "build.gradle", "build.gradle.kts"),
    config_files={
        r"maven\.config|(?:checkstyle|suppressions|spotbugs)[\w-]*\.xml": "",
        r"pom\.xml": rf"{_MAVEN_CHECKS}|^project\.properties\..*(?:[sS]kip|[iI]gnore|[cC]overage)",
        r"build\.gradle(?:\.kts)?": rf"(?i)\btest\b|{_MAVEN_CHECKS}|\blint|compilerArgs|WarningsAsErrors",
    },
    settings={
        Loosened.EXCEPTION_ADDED: r"suppress|match\.\w+",
        Loosened.LOWERED: r"minimum",
        Loosened.RAISED: r"maxallowedviolations",
        Loosened.SWITCHED_ON: r"ignorefailures|skip(?:tests|its|exec)?|testfailureignore|failure\.ignore",
        Loosened.SWITCHED_OFF: r"fails?on\w+|allwarningsaserrors",
        Loosened.ENTRY_ADDED: r"exclude(?:dgroups|tags|testsmatching)",
        Loosened.REDIRECTED: r"includetestsmatching",
        Loosened.WARNINGS_ALLOWED: r"compilerargs(?:\.arg|\.add)?",
    },
    check_tools=r"mvnw?|gradlew?",
    loose_options=r"-Dtest",
    loose_flags=r"-x (?:test|check)\w*+|--fail-never|-fn"
    r"|-D(?:skip\w*Tests|skipITs|[\w.]*\.skip|maven\.test\.failure\.ignore)(?:=true)?",
)
