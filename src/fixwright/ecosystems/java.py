"""Java, Kotlin and the other languages of the JVM: Maven and Gradle."""

import re
from collections.abc import Iterator

from fixwright.ecosystems.actions import language_step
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
    version_pins,
)
from fixwright.ecosystems.base.doc_rules import DocRules, Spacing
from fixwright.ecosystems.base.language import (
    ASSERTING_NAME,
    BRACED_IF,
    EXPECTS_FAILURE,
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
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.ecosystems.manifests import lines_starting, toml_entries
from fixwright.syntax import Grammar
from fixwright.text.logs.cues import TOTALS, TROUBLE, VERDICT, Cue

_BUILD_TOOL = r"(?:mvnw?|gradlew?) (?:.{0,300} )?"
_FRAME = r"\bat (?:[\w.@]*+/){0,2}((?:[a-z_]\w*+\.)++)[\w$.<>]++\((\w++\.\w++:\d)"


def _frames_to_paths(text: str) -> str:
    """`at com.shop.Cart.add(Cart.java:7)` is in `com/shop/Cart.java`."""
    return re.sub(_FRAME, lambda frame: f"at {frame[1].replace('.', '/')}{frame[2]}", text)


# Manifests


def _pom(text: str) -> Iterator[str]:
    from xml.etree import ElementTree

    root = ElementTree.fromstring(text or "<project/>")
    properties = {"${" + item.tag.rpartition("}")[2] + "}": item.text for item in root.iterfind(".//{*}properties/*")}
    own_group = root.findtext("{*}groupId") or root.findtext("{*}parent/{*}groupId")
    for kind in ("dependency", "plugin", "parent"):
        for element in root.iterfind(".//{*}" + kind):
            parts = [element.findtext("{*}" + tag, "").strip() for tag in ("groupId", "artifactId", "version", "scope")]
            if parts[0] == own_group:
                parts[2] = ""  # a module of the same repository is at hand whatever its version
            yield ":".join(properties.get(part) or part for part in parts)


_GRADLE_LINE = r"(?:\w*(?:[iI]mplementation|[aA]pi|Only|Processor)|classpath|kapt|ksp)\b ?[(\"'\w]|id\b.*\bversion\b"
_RELOCK = "gradle dependencies --write-locks"
_RELOCK_BY_WRAPPER = (("gradlew", "./gradlew dependencies --write-locks"),)
_MANIFESTS = (
    Manifest("pom.xml", _pom, "mvn dependency:resolve", (("mvnw", "./mvnw dependency:resolve"),)),
    Manifest(
        "build.gradle build.gradle.kts", lines_starting(_GRADLE_LINE, SLASH_COMMENTS), _RELOCK, _RELOCK_BY_WRAPPER
    ),
    Manifest("*.versions.toml", toml_entries, _RELOCK, _RELOCK_BY_WRAPPER),
)

# CI's steps

_INSTALL = (
    'cpu=$(uname -m | sed s/x86_64/x64/) && curl -fsSL "https://api.adoptium.net/v3/binary/latest/{}/ga/linux/$cpu'
    '/jdk/hotspot/normal/eclipse" | tar -xzo --strip-components=1 -C "$root"'
)


def _set_up_java(call: ActionCall) -> ActionSteps:
    """Any distribution of the major version will do. Of several versions the last is the default."""
    asked = call.input("java-version") or call.file(call.input("java-version-file"))
    majors = re.findall(r"(?m)^(?:java )?(?:[a-z]++-)?(?:1\.)?(\d++)", asked)
    if not majors:
        return ActionSteps([])
    major = majors[-1]
    is_here = f"java -version 2>&1 | grep -Eq 'version .(1\\.)?{major}\\b'"
    exports = 'echo "JAVA_HOME=$root" >> "$GITHUB_ENV"'
    folder = f"Java_*_jdk/{major}.*/*64"
    return ActionSteps([language_step(f"Java {major}", folder, is_here, _INSTALL.format(major), exports)])


# `init`. Maven and Gradle fetch a plugin only on reaching it, so their setup runs the tests once.


def _maven(folder: ProjectFolder) -> Scripts:
    mvn = "bash mvnw" if folder.has("mvnw") else "mvn"
    setup = [f"{mvn} -B -q --fail-never dependency:go-offline", f"{mvn} -B -q --fail-never test"]
    return Scripts(setup, [f"{mvn} -B -o test"])


def _gradle(folder: ProjectFolder) -> Scripts:
    gradle = "bash gradlew" if folder.has("gradlew") else "gradle"
    return Scripts([f"{gradle} --no-daemon --continue test || true"], [f"{gradle} --no-daemon --offline test"])


def _is_gradle_project(folder: ProjectFolder) -> bool:
    return folder.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


_BUILDS = "pom.xml build.gradle build.gradle.kts app/build.gradle app/build.gradle.kts"
_TOOLCHAIN = Toolchain(
    language="Java",
    managers=(
        PackageManager("Maven", lambda folder: folder.has("pom.xml"), _maven),
        PackageManager("Gradle", _is_gradle_project, _gradle),
    ),
    project_files="pom.xml gradlew",
    step="uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0\nwith:\n"
    '  distribution: temurin\n  java-version: "{}"',
    default_version="21",
    pins=(
        *version_pins("java", ".java-version"),
        VersionClue(_BUILDS, r"(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)"),
    ),
    ci_input="java-version",
    limits=(VersionClue(_BUILDS, r"(?:<java\.version>|<maven\.compiler\.\w+>|<release>|VERSION_)(1[1-9]|[2-9]\d)\b"),),
)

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

_LANGUAGE = Language(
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

_DECLARATIONS = """
[(line_comment) (block_comment)] @comment
(package_declaration [(identifier) (scoped_identifier)] @package)
[(class_declaration name: (_) @name) (enum_declaration name: (_) @name)] @class
(record_declaration name: (_) @name parameters: (_) @parameters) @class
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @interface
(method_declaration name: (_) @name parameters: (_) @parameters) @method
(constructor_declaration name: (_) @name parameters: (_) @parameters) @constructor
(formal_parameters [(formal_parameter name: (_) @parameter) (spread_parameter (_ name: (_) @parameter))]) @parameters
[(field_declaration declarator: (_ name: (_) @member)) (enum_constant name: (_) @member)]
(_ (modifiers ["public" "protected"])) @public
(interface_body (_) @public)
(_ [(superclass) (super_interfaces) (extends_interfaces)]) @heir
[(object_creation_expression (class_body) @hidden) (enum_constant (class_body) @hidden)]
"""

_DOCS = DocRules(
    ".java",
    "grammar",
    Spacing.FREE,
    line_directives=r"NOPMD|NON-NLS",
    directives=r"CHECKSTYLE ?:",
    # Java decodes \u escapes before it looks for comments: one can end the comment, and a malformed one is an error.
    code_comments=r"(?<!\\)(?:\\\\)*+\\u++(?i:000[ad]|002[af]|(?![0-9a-f]{4}))",
    language="Java",
    declarations=_DECLARATIONS,
    doc_comment=r"/\*\*|///(?!/)",
    styles=(("Markdown Javadoc (`///`)", r"\A///"), ("Javadoc (`/** */`, with `@param` and `@return`)", "")),
    parameter_tag=r"(?m)(?:^|[*/])[ \t]*+@param[\s*]++([\w$]++)",
    exempt=r"@Override\b|@hidden\b|\bprivate [\w <>,.?\[\]]*\Z",
    exempt_names=r"main|toString|equals|hashCode|compareTo|clone",
    private_paths=r"(?:^|/)(?:internal|impl|javatests)/",
    fences="java",
    standard_names="Arrays Collections List Map Objects Optional String System",
    imports=(r"\bimport (?:static )?(?P<source>[a-z]\w*+(?:\.[a-z]\w*+)*+)\.(?P<names>[A-Z]\w*+)",),
)

ECOSYSTEM = Ecosystem(
    suffixes="java kt kts scala groovy",
    definition_keywords="fun record object",
    library_folders=(r"java\.base",),
    frames_to_paths=(_frames_to_paths,),
    manifests=_MANIFESTS,
    build_files="""
        build.xml build.sbt *.gradle *.gradle.kts gradle.properties gradlew gradlew.bat mvnw mvnw.cmd .mvn/
        gradle/wrapper/
    """,
    publishes=(rf"{_BUILD_TOOL}(?:deploy|release:\w++|publish(?!ToMavenLocal)\w*+){WORD_END}",),
    installs=(rf"{_BUILD_TOOL}dependency:",),
    skips_tests=(rf"{_BUILD_TOOL}(?:-DskipTests|-Dmaven\.test\.skip|compile$|assemble$|-x test)",),
    checks=(r"(?:mvnw?|gradlew?)\b",),
    actions=(KnownAction("actions/setup-java", _set_up_java),),
    # These fetch a plugin or a test provider only on reaching it, so nothing short of a run gets everything.
    prefetches=(
        Prefetch(r"((?:\./)?mvnw?) ([^|>]*+)$", r"\1 -B -q dependency:go-offline; \1 --fail-never \2"),
        Prefetch(r"((?:\./)?gradlew?) ([^|>]*+)$", r"\1 --no-daemon --continue \2"),
    ),
    signs=(
        Sign("network", r"(UnknownHostException|Could not transfer artifact)"),
        Sign("tool", r"Cannot run program \"([^\"]++)\".{0,300}error=2\b"),
        Sign("version", r"(invalid target release: \d++|release version \d++ not supported)"),
        Sign("version", r"(JAVA_HOME is not (?:set|defined))"),
    ),
    programs=("java|mvn|gradle",),
    failed_assertions=(r"\S*(?:AssertionFailed|ComparisonFail)",),
    cues=(
        Cue("Maven", VERDICT, 0, 5, r"\[ERROR\] ++(?:[^\s:]++:\[?\d|\w++\.\w++(?::\d| »|->))", subject=(1,)),
        Cue("Maven", VERDICT, 0, 25, r"\[ERROR\] (?!Tests run).*<<< (?:FAILURE|ERROR)!"),
        Cue("Gradle", VERDICT, 0, 8, r"\w++ > .* FAILED$|\* What went wrong:|e: \S+\.kts?:"),
        Cue(TOTALS, TROUBLE, 2, 1, r"\[ERROR\] Tests run", telling=False),
        Cue(TOTALS, TROUBLE, 2, 3, r"\d++ tests completed, ", telling=False),
    ),
    quiet_lines=(r"\[INFO\] Download",),
    library_frames=(r"at (?:java|jdk|org\.junit|org\.apache\.maven)\.",),
    version_prefixes="java",
    toolchains=(_TOOLCHAIN,),
    languages=(_LANGUAGE,),
    doc_rules=(_DOCS,),
    toolchain_paths="$JAVA_HOME $MAVEN_HOME $M2_HOME $GRADLE_HOME ~/.sdkman/candidates ~/.m2/toolchains.xml",
    cache_paths="""
        ~/.m2/repository ~/.m2/wrapper ~/.ivy2/cache ~/.cache/coursier ~/.gradle/caches ~/.gradle/wrapper ~/.gradle/jdks
        $GRADLE_USER_HOME/caches $GRADLE_USER_HOME/wrapper $GRADLE_USER_HOME/jdks
    """,
    variables="JAVA_HOME_*",
    # Maven distrusts a cached file that came from a mirror it no longer knows, and settings.xml is not shown.
    offline_variables=(("MAVEN_OPTS", "-Daether.enhancedLocalRepository.trackingFilename=_sandbox.repositories"),),
)
