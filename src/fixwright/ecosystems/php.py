"""PHP: Composer and PHPUnit."""

import shlex

from fixwright.ecosystems.actions import words
from fixwright.ecosystems.base import (
    VERSION,
    ActionCall,
    ActionSteps,
    Ecosystem,
    KnownAction,
    Manifest,
    PackageManager,
    Rewrite,
    Scripts,
    Sign,
    Toolchain,
    VersionClue,
    lexers,
    version_pins,
)
from fixwright.ecosystems.base.doc_rules import DocRules, Spacing
from fixwright.ecosystems.base.language import (
    BRACED_IF,
    COVERAGE,
    LINTER,
    OVERRIDES,
    SKIPS,
    SLASH_COMMENTS,
    TYPES,
    Harmless,
    Language,
    Marker,
    Tolerance,
)
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.ecosystems.manifests import json_entries
from fixwright.text.logs.cues import VERDICT, Cue
from fixwright.values.process import Step

_INSTALL = "composer install --no-interaction --no-progress"
_REPORT = "--log-junit .test-report.xml"  # which gives the outcomes test by test


def _composer_install(call: ActionCall) -> ActionSteps:
    by_versions = {"highest": "update", "lowest": "update --prefer-lowest --prefer-stable"}
    command = _INSTALL.replace("install", by_versions.get(call.input("dependency-versions"), "install"))
    folder = shlex.quote(call.input("working-directory", "."))
    script = f"{command} --working-dir {folder} {words(call.input('composer-options'))}".strip()
    return ActionSteps([Step(script, "Install Composer's packages")])


def _scripts(folder: ProjectFolder) -> Scripts:
    tools = folder.table("composer.json", "require-dev")
    if "pestphp/pest" in tools:
        return Scripts([_INSTALL], [f"vendor/bin/pest {_REPORT}"])
    if "phpunit/phpunit" in tools:
        return Scripts([_INSTALL], [f"vendor/bin/phpunit {_REPORT}"])
    return Scripts([_INSTALL], ["composer test"] if "test" in folder.table("composer.json", "scripts") else [])


_TOOLCHAIN = Toolchain(
    language="PHP",
    managers=(PackageManager("composer", lambda folder: folder.has("composer.json"), _scripts),),
    project_files="composer.json",
    step='uses: shivammathur/setup-php@44454db4f0199b8b9685a5d763dc37cbf79108e1 # v2.36.0\nwith:\n  php-version: "{}"',
    pins=version_pins("php", ".php-version"),
    ci_input="php-version",
    limits=(VersionClue("composer.json", rf'"php": *"[~^]{VERSION}"'),),
)

_PARAMETERS = r"\((?:[^()]|\([^()]*+\)){0,500}+\)"
_FUNCTION = rf"(?P<function>\bfunction (?P<name>\w++) ?{_PARAMETERS}(?: ?: ?[?\w|\\]++)?\s*+(?P<body>\{{))"

_LANGUAGE = Language(
    name="php",
    suffixes=(".php",),
    comment=rf"{SLASH_COMMENTS}|#(?!\[)[^\n]*+",
    patterns=(BRACED_IF, _FUNCTION),
    test_paths=r"\w(?:Test|TestCase)\.php$|\.phpt$",
    test_header=r"\bfunction test",
    assertion=r"(?:\$this->|\b(?:self|static)::)(?:assert|expect)\w*+\(|(?<![\w>:$])expect\(",
    constant=r"\bassertTrue true$|\bassertFalse false$",
    vague=r"\bassertNot(?:Null|Empty)\b",
    tolerances=(Tolerance(r"\bassertEqualsWithDelta\(", 2),),
    comment_markers=(
        Marker(LINTER, r"\bphpcs:(?:ignore|disable)"),
        Marker(TYPES, r"@(?:phpstan-ignore|psalm-suppress)"),
        Marker(COVERAGE, r"@codeCoverageIgnore"),
    ),
    test_markers=(
        Marker(SKIPS, r"\bmarkTest(?:Skipped|Incomplete)\b|\bexpectNotToPerformAssertions\b", Harmless.NOWHERE),
        Marker(SKIPS, r"\)->(?:skip|todo)\("),
        Marker(OVERRIDES, r"(?<![\w>:$])(?:exit|die) ?(?:\(0?\))?;", Harmless.NOWHERE),
    ),
    project_files=("composer.json",),
    config_files={r"composer\.json": r"^scripts\."},
    check_tools=r"phpunit|pest\b|phpstan|psalm|phpcs",
    loose_options=r"--filter|--exclude-group|--exclude-filter",
    interpreters=r"php",
)

_DOCS = DocRules(
    ".php",
    lexers.php(),
    Spacing.FREE,
    directives=r"phpcs ?:",
    code_comments=r"@[A-Z]\w*+[(\\]|@(?:dataProvider|depends|test|phpstan-ignore|psalm-suppress|codeCoverageIgnore\w*)\b",
)

ECOSYSTEM = Ecosystem(
    suffixes="php",
    manifests=(Manifest("composer.json", json_entries, "composer update"),),
    dependency_files="composer.lock",
    installs=(r"composer (?:install|update|require|remove|config|env|create|global require|self-update)\b",),
    checks=(r"(?:phpunit|pest|phpstan|psalm|phpcs|php-cs-fixer|pint)\b|composer validate",),
    task_runners=(r"composer(?: run(?:-script)?| exec)?(?: -\S++)*+ ",),
    interpreters=(r"php(?: -d ?\S++)*+ ",),
    actions=(KnownAction("ramsey/composer-install", _composer_install),),
    adaptations=(Rewrite(r"^(?!.*--log-junit)((?:php )?(?:\S*/)?(?:phpunit|pest))(?= |$)", rf"\1 {_REPORT}"),),
    signs=(
        Sign("earlier", r"Failed opening required '\S*?(vendor/autoload\.php)'"),
        Sign("version", r"Your Composer dependencies require (a PHP version \"[^\"]++\")"),
    ),
    programs=("php|composer|phpunit",),
    failed_assertions=("Failed asserting ",),
    errors=("PHP (?:Fatal|Parse) error:",),
    package_lists=(r"composer\.json",),
    module_endings=(r"\.php",),
    cues=(
        Cue("PHPUnit", VERDICT, 2, 15, r"Failed asserting "),
        Cue("PHP", VERDICT, 1, 10, r"PHP (?:Fatal|Parse) error: "),
    ),
    toolchains=(_TOOLCHAIN,),
    languages=(_LANGUAGE,),
    doc_rules=(_DOCS,),
    cache_paths="~/.cache/composer $COMPOSER_CACHE_DIR",
    installed_files="vendor/",
    variables="COMPOSER_ROOT_VERSION XDEBUG_MODE",
    offline_variables=(("COMPOSER_DISABLE_NETWORK", "1"),),
)
