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
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.ecosystems.manifests import SLASH_COMMENTS, lines_starting, toml_entries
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
)
