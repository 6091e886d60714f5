"""What belongs to no one language: the shell, make, git, Docker, and the little we know of those without a module."""

import shlex

from fixwright.ecosystems.actions import pip_lint, pip_tool, unless_present, words
from fixwright.ecosystems.base import ActionCall, ActionSteps, Ecosystem, KnownAction, Rewrite, Sign
from fixwright.ecosystems.general import docs, source
from fixwright.text.logs.cues import FILE, TOTALS, TROUBLE, VERDICT, WRAPPER, Cue

# For the signs of any ecosystem
NAME = r"([^\s:'\"`]++)"
VARIABLE = r"['\"`$]?\b([A-Z][A-Z\d_]{1,80}+)\b['\"`]?"
_PORTS = "(?:5432|3306|6379|27017|5672|9200|9092|11211|1433)"

_ABSENT = r"['‘]?([^\s:'’]++)['’]?: No such file or directory$"
_UNSET = r"(?:is )?(?:not (?:set|defined|found)|missing|required|must)"
_EXCEPTION = r"[\w.$]++(?:(?<=Error)|(?<=Exception)|(?<=Failure)|(?<=Interrupt)|(?<=Exit))"

_SIGNS = (
    Sign("docker", r"connect to the [Dd]ocker|docker: (?:command )?not found|valid Docker environment"),
    Sign("docker", r"Error while fetching server API version|Could not find a working container runtime"),
    Sign("root", r"^sudo: |\bsudo: (?:command )?not found"),
    Sign("read-only", r"Read-only file system: '(/[^']*+)|EROFS: read-only file system, \w++ '(/[^']*+)"),
    Sign("read-only", r"(?<![\w/])(/[^\s:'’]++)['’]?: Read-only file system"),
    Sign("service", rf"ECONNREFUSED (\S{{1,40}}:{_PORTS})\b|connecting to (\S{{1,80}}:{_PORTS})\b"),
    Sign("service", rf"(\b(?:port |localhost:|127\.0\.0\.1:){_PORTS})\b.{{0,80}}(?:[Cc]onnection )?refused"),
    Sign("service", r"Can't connect to (?:local )?(MySQL) server|connection to server on socket \S{0,80}(PGSQL)"),
    Sign("service", r"(ECONNREFUSED(?: \S{1,40}:\d++)?|[Cc]onnection refused)", doubtful=True),
    Sign("service", r"Failed to connect to (\S{1,80} port \d++)", doubtful=True),
    Sign("network", r"(Temporary failure (?:in name resolution|resolving)|Name or service not known|EAI_AGAIN)"),
    Sign("network", r"(Could not resolve host|[Nn]etwork is unreachable|ENETUNREACH)"),
    Sign("network", r"(getaddrinfo ENOTFOUND|dns error|in offline mode)"),
    Sign("tool", rf"^(?:\S+: ){{0,2}}(?:(?:line )?\d++: )?(?:exec: )?{NAME}: command not found$"),
    Sign("tool", rf"^(?:\S*/)?(?:env|g?make(?:\[\d++\])?|xargs|nice): {_ABSENT}"),
    Sign("tool", rf"^\S+: (?:failed to (?:run command|execute)|cannot run) {_ABSENT}"),
    Sign("tool", rf"^find: {_ABSENT}", context=r"-exec(?:dir)? {}"),
    Sign("tool", rf"^\S+: line \d++: {NAME}: (?:No such file or directory|cannot execute: required file not found)$"),
    Sign("tool", rf"^(?:\S+: )?\S+: (?:line )?\d++: (?:exec: )?{NAME}: not found$"),
    Sign("tool", rf"^\S*sh: {NAME}: not found$|Command not found: (\S++)"),
    Sign("tool", r"Executable doesn't exist at (\S++)|Executable `([^`]++)` not found"),
    Sign("library", r"([\w.+-]{1,80}\.so[.\d]*+): cannot open shared object file|ld: cannot find (-l[\w+-]++)"),
    Sign("history", r"fatal: (?:ambiguous argument|bad revision) '([^']++)'(?:$|: unknown revision)"),
    Sign("history", r"fatal: (?:Not a valid object name|Invalid (?:revision range|symmetric \w++ \w++)) '?([^\s']++)"),
    Sign("history", r"fatal: (No names found|No (?:annotated )?tags can describe|no tag exactly matches)"),
    Sign("variable", rf": {VARIABLE}: (?:unbound variable|parameter (?:null or )?not set)", doubtful=True),
    Sign(
        "variable",
        rf"(?i:env(?:ironment)? var(?:iable)?) {VARIABLE} {_UNSET}|{VARIABLE} env(?:ironment)? var(?:iable)? {_UNSET}"
        rf"|(?i:missing (?:required )?env(?:ironment)? var(?:iable)?|environment variable not found):? {VARIABLE}"
        rf"|Set the {VARIABLE} environment variable",
        doubtful=True,
    ),
)

_CUES = (
    Cue("TAP, node --test", VERDICT, 0, 30, r"not ok \d(?!.*# (?:TODO|SKIP))|✖ (?!\d++ problem)"),
    Cue("rustc, ruff", VERDICT, 1, 10, r"--> \S+:\d", subject=(-1,)),
    Cue("gcc, clang, mypy, javac", VERDICT, 2, 8, rf"{FILE}:\d[\d:]*+ (?:- )?(?:fatal )?error\b"),
    Cue("tsc, MSVC", VERDICT, 0, 6, rf"{FILE}\([\d,]++\) ?: (?:fatal )?error "),
    Cue("formatters", VERDICT, 0, 12, r"[Ww]ould reformat:? |Diff in \S|\[warn\] \S++$"),
    Cue(TOTALS, TROUBLE, 2, 1, r"Found \d++ error|FAIL\s", telling=False),
    Cue(WRAPPER, TROUBLE, 8, 1, r"g?make(?:\[\d++\])?: \*\*\*", telling=False),
    Cue("exceptions", TROUBLE, 30, 12, rf"(?:Caused by: |Uncaught |Exception in thread \S++ |){_EXCEPTION}(?::| \[|$)"),
    Cue("assertions", TROUBLE, 3, 6, r"(?:Expected|Received|left|right)(?: \w++)?: |assertion\b.{0,200} failed"),
    Cue("diffs", TROUBLE, 0, 30, r"diff --git |--- a/"),
)


def _typos(call: ActionCall) -> str:
    config = f" --config {words(call.input('config'))}" if call.input("config") else ""
    return f"typos {words(call.input('files', '.'))}{config}"


def _codespell(call: ActionCall) -> ActionSteps:
    command = ["codespell", "--skip", call.input("skip", "./.git")]
    command += [f"--{key.replace('_', '-')}" for key in ("check_filenames", "check_hidden") if call.input(key)]
    for key in ("config", "exclude_file", "builtin", "ignore_words_file", "ignore_words_list", "uri_ignore_words_list"):
        if call.input(key):
            command += ["--" + key.replace("words_file", "words").replace("_", "-"), call.input(key)]
    return ActionSteps([pip_tool("codespell", "codespell[toml]")], f"{shlex.join(command)} {words(call.input('path'))}")


def _just(_call: ActionCall) -> ActionSteps:
    return ActionSteps([unless_present("just", pip_tool("just", "rust-just"))])


ECOSYSTEM = Ecosystem(
    suffixes="clj m mm swift pl pm lua r jl dart ex exs erl hs ml zig nim sh bash ps1 sql tf sol",
    folder_modules="main",
    definition_keywords="class defp enum function interface module protocol struct sub type",
    generated_paths=(r"(?:^|/)(?:dist|vendor|third_party)/", r"\.pb\.", r"[._]generated\."),
    dependency_files="""
        *.lock *.lockfile *-lock.json *-lock.yaml *.lock.json .gitmodules mix.exs pubspec.yaml Package.swift
        Package.resolved Podfile
    """,
    build_files="""
        Makefile Makefile.* GNUmakefile *.mk justfile .justfile Taskfile.y*ml *.bazel *.bzl .bazelrc Dockerfile
        Dockerfile.* *.Dockerfile Containerfile docker-compose*.y*ml compose.y*ml .devcontainer/ *.nix .envrc
        .github/workflows/ .github/actions/ .github/fixwright.yml .github/dependabot.y*ml action.y*ml .gitlab-ci.yml
        .travis.yml .circleci/ .buildkite/ Jenkinsfile azure-pipelines*.y*ml bitbucket-pipelines.yml *appveyor.yml
        .drone.yml .readthedocs.y*ml .pre-commit-config.yaml .githooks/ *lefthook.y*ml .gitattributes .vscode/tasks.json
    """,
    publishes=(
        r"(?:git|docker|podman|helm) push|docker .{0,300}--push",
        r"(?:gh|aws|gcloud|gsutil|az|kubectl|ssh|scp|vercel|netlify|flyctl|heroku|semantic-release)(?: |$)",
        r"(?:terraform|tofu|pulumi|helm) (?:apply|destroy|up|upgrade|install)\b",
        r"[\w-]++ (?:gh-)?deploy(?: |$)",
    ),
    reports=(
        r"(?:codecov|coveralls)\b|.{0,200}(?:codecov\.io|\| *+coveralls)",
        r"git fetch\b",
    ),  # the sandbox has the history
    changes_system=(
        r"(?:apt|apt-get|apt-key|add-apt-repository|dpkg|yum|dnf|apk|snap|brew|systemctl|service|sysctl) ",
        r"locale-gen|update-alternatives",
    ),
    installs=(
        r"git submodule|(?:curl|wget) .*https://",
        r"mix deps\.get|(?:dart|flutter) pub get",
    ),
    checks=(r"shellcheck\b|git diff",),
    builds=(r"make(?: -\S++| \d++)*+$|protoc\b|swift (?:build|generate)",),
    wrappers=(r"(?:sudo|env|xvfb-run)(?: -\S++)*+ ", r"timeout \d\S*+ "),
    task_runners=(r"(?:make|just|task)(?: -\S++)*+ ",),
    interpreters=(r"(?:ba)?sh ",),
    actions=(
        pip_lint("crate-ci/typos", "typos", _typos),
        KnownAction("codespell-project/actions-codespell", _codespell),
        KnownAction("extractions/setup-just", _just),
    ),
    adaptations=(
        Rewrite(r"^sudo(?: -\S++)*+ ", "", only_if=" install "),
        # What setup made is still there when the check runs.
        Rewrite(r"^mkdir (?!-p)", "mkdir -p "),
        Rewrite(r"^ln -s ", "ln -sfn "),
    ),
    signs=_SIGNS,
    programs=("make", "-.+", "/.+"),
    failed_assertions=(r"AssertionError\b|assert |assertion .{0,40}failed",),
    errors=(r"[\w.]{0,80}(?:Error|Exception)\b|error\b|FAIL",),
    quotations=(r">|\d++ ?\||[-+] |(?:assert|AssertionError|Expected|Received)\b",),
    cues=_CUES,
    quiet_lines=(r"[✓✔√]|ok\s|PASS\b|\++ |Download(?:ing|ed) |(?:\S++ )?(?:PASSED|SKIPPED)\b|.{0,300} \.\.\. ok$",),
    version_prefixes="version",
    languages=(source.ANY, source.SCRIPT, source.BRACES),
    doc_rules=docs.DOC_RULES,
    toolchain_paths="""
        /usr/local /opt/hostedtoolcache $RUNNER_TOOL_CACHE /opt/google/chrome ~/.asdf/installs ~/.asdf/plugins
        ~/.tool-versions ~/.local/share/mise/installs
    """,
    cache_paths="~/.local/bin ~/.local/lib",
    installed_files="*.so *.dylib generated/ __generated__/ vendor/ _build/ deps/",
    variables="""
        LANG LANGUAGE LC_* TZ USER LOGNAME SOURCE_DATE_EPOCH RUNNER_OS RUNNER_ARCH LD_LIBRARY_PATH SYSTEMROOT COMSPEC
        PATHEXT USERPROFILE APPDATA LOCALAPPDATA DEVELOPER_DIR SDKROOT
    """,
)
