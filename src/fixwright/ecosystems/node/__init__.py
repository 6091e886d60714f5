"""JavaScript and TypeScript: npm, pnpm, Yarn and Bun."""

import re
from collections.abc import Iterator

from fixwright.ecosystems.base import (
    WORD_END,
    Ecosystem,
    Manifest,
    PackageManager,
    Prefetch,
    Rewrite,
    Scripts,
    Sign,
    Toolchain,
    VersionClue,
    version_manager,
    version_pins,
)
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.ecosystems.manifests import json_entries
from fixwright.ecosystems.node import docs, source
from fixwright.ecosystems.node.actions import ACTIONS, LANGUAGE_INSTALLS
from fixwright.text.logs.cues import TOTALS, TROUBLE, VERDICT, WRAPPER, Cue

# Manifests

_LOCKS = (
    ("pnpm-lock.yaml", "pnpm install"),
    ("yarn.lock", "yarn install"),
    ("bun.lock", "bun install"),
    ("bun.lockb", "bun install"),
    ("package-lock.json", "npm install"),
)


def _package_json(text: str) -> Iterator[str]:
    return json_entries(text, skip="jest")


# CI's steps

_MANAGER = r"(?:npm|pnpm|yarn|bun)(?: (?:--(?:prefix|filter|cwd|dir)|-[CF]) \S++| -\S++)*+"

# `init`

_PNPM_FOR_LOCKFILE = {"5": "7", "6": "8"}


def _declared_manager(folder: ProjectFolder) -> tuple[str, str]:
    """The package manager that package.json names, and its version."""
    found = re.match(r"(\w+)@(\d[\w.-]*)", str(folder.table("package.json").get("packageManager")))
    return (found[1], found[2]) if found else ("", "")


def _uses(manager: str, folder: ProjectFolder, *its_files: str) -> bool:
    declared, _ = _declared_manager(folder)
    if declared:
        return declared == manager
    return folder.has("package.json") and folder.has(*its_files)


def _checks(folder: ProjectFolder, manager: str) -> list[str]:
    scripts = folder.table("package.json", "scripts")
    real = {name for name, script in scripts.items() if "no test specified" not in str(script)}
    names = [name for name in ("test", "typecheck", "lint", "build") if name in real][:1]
    built = re.search(rf"{manager}(?: run)? build(?![\w:-])", folder.ci_scripts)
    ci_builds_first = built and "test" in folder.ci_scripts[built.end() :]
    if ci_builds_first and {"build", "test"} <= real:
        names.insert(0, "build")
    return [f"{manager} run {name}" for name in names]


def _npm(folder: ProjectFolder) -> Scripts:
    locked = folder.has("package-lock.json", "npm-shrinkwrap.json")
    return Scripts(["npm ci" if locked else "npm install --no-package-lock"], _checks(folder, "npm"))


def _pnpm(folder: ProjectFolder) -> Scripts:
    _, version = _declared_manager(folder)
    if not version:
        lockfile = re.match(r"lockfileVersion: '?(\d+)", folder.text("pnpm-lock.yaml"))
        version = _PNPM_FOR_LOCKFILE.get(lockfile[1] if lockfile else "", "10")
    return Scripts([f"command -v pnpm || npm install --global pnpm@{version}", "pnpm install"], _checks(folder, "pnpm"))


def _yarn(folder: ProjectFolder) -> Scripts:
    _, version = _declared_manager(folder)
    if not version:
        version = "4" if "__metadata:" in folder.text("yarn.lock") else "1"
    if version.split(".")[0] == "1":
        setup = ["command -v yarn || npm install --global yarn", "yarn install --frozen-lockfile"]
    else:
        get = f"yarn --version | grep -v '^1\\.' || npm install --global --force @yarnpkg/cli-dist@{version}"
        setup = [get, "yarn install --immutable"]
    return Scripts(setup, _checks(folder, "yarn"))


def _bun(folder: ProjectFolder) -> Scripts:
    return Scripts(["command -v bun || npm install --global bun", "bun install"], _checks(folder, "bun"))


_TOOLCHAIN = Toolchain(
    language="Node",
    managers=(
        PackageManager("pnpm", lambda folder: _uses("pnpm", folder, "pnpm-lock.yaml", "pnpm-workspace.yaml"), _pnpm),
        PackageManager("Yarn", lambda folder: _uses("yarn", folder, "yarn.lock"), _yarn),
        PackageManager("Bun", lambda folder: _uses("bun", folder, "bun.lock", "bun.lockb"), _bun),
        PackageManager("npm", lambda folder: folder.has("package.json"), _npm),
    ),
    project_files="package.json",
    step="uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0\nwith:\n"
    '  node-version: "{}"\n  package-manager-cache: false',
    default_version="24",
    pins=version_pins("node|nodejs", ".nvmrc .node-version"),
    ci_input="node-version",
    installing_actions=r"\b(?:npm|pnpm|yarn|node)\b.*(?:dependenc|install)|install.*\b(?:npm|pnpm|yarn)\b|actions?-yarn",
    limits=(VersionClue("package.json", r'"node": ?"[\^~]?(\d+)[\d.x]*"'),),
)

ECOSYSTEM = Ecosystem(
    suffixes="js jsx mjs cjs ts tsx mts cts vue svelte astro",
    folder_modules="index",
    definition_keywords="function*",
    generated_paths=(r"(?:^|/)node_modules/", r"[.-]min\.js$"),
    library_folders=("node_modules", r"node:\w+"),
    manifests=(Manifest("package.json", _package_json, "npm install", _LOCKS),),
    dependency_files="*.lockb npm-shrinkwrap.json pnpm-workspace.yaml .npmrc .yarnrc* deno.json",
    build_files="binding.gyp webpack.config.* vite.config.* rollup.config.* .husky/",
    publishes=(rf"(?:{_MANAGER}|lerna|changeset|vsce|jsr)(?: npm)? publish{WORD_END}",),
    changes_system=("nvm",),
    installs=(
        rf"{_MANAGER} (?:ci|i|install|clean-install|add|rm|remove|uninstall|config set)(?![\w:-])",
        rf"{_MANAGER} (?:global add|set version)\b",
        r"yarn(?: --(?!version)\S++)*+$|corepack\b|playwright install|cypress install|lerna bootstrap",
    ),
    checks=(
        r"(?:jest|vitest|mocha|ava|tap|uvu|c8|nyc|eslint|oxlint|xo|prettier|biome|tsd)\b|tsc .{0,200}--noEmit",
        rf"{_MANAGER}(?: run)? (?:t|jest|vitest|mocha|eslint|prettier|biome|tsc .*noEmit|coverage|unit|types)\b",
    ),
    builds=(r"tsc\b|prisma generate",),
    wrappers=(r"(?:npx|bunx)(?: -\S++)*+ ", r"(?:pnpm|npm) exec ", "sfw "),
    task_runners=(rf"(?:{_MANAGER}(?: run(?:-script)?)?|turbo(?: run)?|nx)(?: -\S++)*+ ",),
    interpreters=("node ",),
    actions=ACTIONS,
    language_installs=LANGUAGE_INSTALLS,
    reads_results=(r"\b(?:nyc|c8) (?:report|check-coverage)\b",),
    adaptations=(
        Rewrite("^sfw ", ""),  # Socket's firewall, which only its action provides
        Rewrite(
            r"^corepack enable(?!.*--install-directory)",
            r"mkdir -p ~/.local/bin && \g<0> --install-directory ~/.local/bin",
        ),
    ),
    prefetches=(
        Prefetch(r"npx(?: -y| --yes)? (\w[\w@/.-]*+|@\S++)", r"npx --yes \1 --version"),
        Prefetch(r"(pnpm dlx|pnpx|bunx) (\w[\w@/.-]*+|@\S++)", r"\1 \2 --version"),
    ),
    signs=(
        Sign("network", r"(ENOTCACHED)"),
        Sign("tool", r"Command \"([^\"]++)\" not found|spawn ([\w-]++) ENOENT"),
        Sign("version", r"(engine \"node\" is incompatible|node: bad option: \S++)"),
        Sign("module", r"Cannot find (?:module|package) ['\"]([^'\"]++)|Failed to resolve import \"([^\"]++)"),
        Sign("module", r"Cannot find type definition file for '([^']++)"),
    ),
    programs=("node|np[mx]|pnpm|yarn|bun|deno",),
    failed_assertions=(r"expect\(",),
    package_lists=(r"package\.json",),
    own_modules=(r"#|[@~]/",),  # a project's aliases for its own paths
    package_folders=("node_modules",),
    cues=(
        Cue("Jest", VERDICT, 1, 50, r"● (?!Console|Deprecation|Validation Warning)", subject=(2,)),
        Cue("Vitest", VERDICT, 0, 40, r"FAIL  \S"),
        Cue("Mocha", VERDICT, 1, 60, r"\d++ failing$", telling=False, subject=(2, 3, 4, 5, 6)),
        Cue("ESLint", VERDICT, 12, 1, r"\d++:\d++ ++(?:error|✖) ", subject=(-1,)),
        Cue(TOTALS, TROUBLE, 2, 1, r"Tests?:? ++\d++ failed", telling=False),
        Cue(TOTALS, TROUBLE, 2, 3, r"✖ \d++ problem", telling=False),
        Cue(WRAPPER, TROUBLE, 8, 1, r"npm (?:ERR!|error)|ELIFECYCLE", telling=False),
    ),
    library_frames=("node_modules|node:internal",),
    version_prefixes="node",
    toolchains=(_TOOLCHAIN,),
    languages=(source.LANGUAGE,),
    doc_rules=docs.DOC_RULES,
    toolchain_paths="""
        ~/.nvm/versions ~/.nvm/alias ~/.nvm/nvm.sh ~/.volta/tools ~/setup-pnpm
    """
    + version_manager("~/.nodenv"),
    cache_paths="""
        ~/.npm/_cacache ~/.npm/_npx ~/.cache/node/corepack ~/.cache/yarn ~/.yarn/berry/cache ~/.local/share/pnpm/store
        ~/.bun/install/cache ~/.cache/deno/npm ~/.cache/deno/remote ~/.cache/ms-playwright $PLAYWRIGHT_BROWSERS_PATH
        ~/.cache/Cypress ~/.cache/puppeteer
    """,
    installed_files="""
        node_modules/ bower_components/ .pnp.cjs .pnp.loader.mjs *.node next-env.d.ts .svelte-kit/ .yarn/cache/
        .yarn/unplugged/ .yarn/install-state.gz *.generated.ts
    """,
    variables="""
        NODE_ENV NODE_OPTIONS NODE_PATH NVM_DIR PNPM_HOME VOLTA_HOME CHROME_BIN COREPACK_INTEGRITY_KEYS
        COREPACK_ENABLE_*
    """,
    registry_variables="NPM_CONFIG_REGISTRY npm_config_registry COREPACK_NPM_REGISTRY NODEJS_ORG_MIRROR",
    offline_variables=(
        ("NPM_CONFIG_PREFER_OFFLINE", "true"),
        ("NPM_CONFIG_FETCH_RETRIES", "0"),
        ("NPM_CONFIG_UPDATE_NOTIFIER", "false"),
        # pnpm 11 reads none of those, and installs again before a script where a fresh tree looks changed.
        ("pnpm_config_fetch_retries", "0"),
        ("pnpm_config_verify_deps_before_run", "false"),
    ),
)
