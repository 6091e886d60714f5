"""Tells a check that cannot run in the sandbox from one that ran and found a fault."""

import posixpath
import re
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from fixwright.values.change import LFS_POINTER
from fixwright.values.process import Ran, Step


@dataclass(frozen=True)
class Obstacle:
    reason: str  # one sentence: what is missing, and the remedy
    certain: bool  # False when a mistake in the repository would look the same


class _Sign(NamedTuple):
    kind: str
    pattern: str  # searched in one line; its group, if it has one, is the missing thing
    context: str = ""  # must also be in the script or the output; {} stands for the missing thing
    doubtful: bool = False  # a fault in the repository often reads the same


_REASONS = {
    "tool": "The check needs `{}`, which is not installed here; install it in `setup`, or add the step that provides "
    "it before Fixwright's (with `sandbox_paths` if it lives in an unusual folder).",
    "version": "The check needs another toolchain version ({}); add the step that sets it up before Fixwright's.",
    "module": "The check needs `{}`, which is not installed here; install the project's dependencies in `setup`.",
    "library": "The check needs the system file `{}`; add the step that installs its package before Fixwright's.",
    "docker": "The check needs Docker, which the sandbox keeps out of reach; set `verify` to a check that runs without "
    "it, or start the containers in an earlier step and set `sandbox: online`.",
    "root": "The check needs `sudo`, which the sandbox withholds; move that command to a step before Fixwright's.",
    "network": "The check needs the network ({}), and checks run offline; download what it needs in `setup`, or set "
    "`sandbox: online`.",
    "service": "The check needs a service ({}) that the offline sandbox cannot reach; give Fixwright's job the same "
    "`services:` and set `sandbox: online`.",
    "earlier": "The check reads what an earlier step of its job wrote ({}); set `verify` to both steps' commands.",
    "submodule": "The check needs the submodule `{}`, which is not checked out here; fetch it in `setup`.",
    "read-only": "The check writes to `{}`, which is read-only in the sandbox; install into the home or the repository "
    "in `setup`, or do it in a step before Fixwright's.",
    "history": "The check needs git history ({}), and the sandbox holds one commit with no other branches or tags; set "
    "`verify` to a check that reads only the files.",
    "variable": "The check reads `{}`, and the sandbox drops the job's environment variables; export it in `verify`.",
    "lfs": "The check reads `{}`, which is only a Git LFS pointer here; set `verify` to a check that runs without it.",
    "unnamed": "The check ended with status 127, so a command is missing; install it in `setup`, or add the step that "
    "provides it before Fixwright's.",
}
_NAME = r"([^\s:'\"`]++)"
_VARIABLE = r"['\"`$]?\b([A-Z][A-Z\d_]{1,80}+)\b['\"`]?"
_ABSENT = r"['‘]?([^\s:'’]++)['’]?: No such file or directory$"
_PORTS = "5432|3306|6379|27017|5672|9200|9092|11211|1433"

# In order of precedence: a failed download explains a missing module, and not the other way round.
_SIGNS = (
    _Sign("docker", r"(?:connect to the [Dd]ocker|docker: (?:command )?not found|valid Docker environment)"),
    _Sign("docker", r"Error while fetching server API version|Could not find a working container runtime"),
    _Sign("root", r"^sudo: |\bsudo: (?:command )?not found"),
    _Sign("read-only", r"Read-only file system: '(/[^']*+)|EROFS: read-only file system, \w++ '(/[^']*+)"),
    _Sign("read-only", r"(?<![\w/])(/[^\s:'’]++)['’]?: Read-only file system"),
    _Sign("service", rf"ECONNREFUSED (\S{{1,40}}:(?:{_PORTS}))\b|connecting to (\S{{1,80}}:(?:{_PORTS}))\b"),
    _Sign("service", rf"(\b(?:port |localhost:|127\.0\.0\.1:)(?:{_PORTS}))\b.{{0,80}}(?:[Cc]onnection )?refused"),
    _Sign("service", r"Can't connect to (?:local )?(MySQL) server|connection to server on socket \S{0,80}(PGSQL)"),
    _Sign("network", r"(Temporary failure (?:in name resolution|resolving)|Name or service not known|EAI_AGAIN)"),
    _Sign("network", r"(Could not resolve host|[Nn]etwork is unreachable|ENETUNREACH|ENOTCACHED|UnknownHostException)"),
    _Sign("network", r"(getaddrinfo ENOTFOUND|dial tcp: lookup|dns error|Could not transfer artifact)"),
    _Sign("network", r"satisfies the requirement (\S++) .{0,80}from versions: none"),
    _Sign("network", r"(Network connectivity is disabled|network was disabled|in offline mode|you're using offline)"),
    _Sign("tool", rf"^(?:\S+: ){{0,2}}(?:(?:line )?\d++: )?(?:exec: )?{_NAME}: command not found$"),
    _Sign("tool", rf"^(?:\S*/)?(?:env|g?make(?:\[\d++\])?|xargs|nice): {_ABSENT}"),
    _Sign("tool", rf"^\S+: (?:failed to (?:run command|execute)|cannot run) {_ABSENT}"),
    _Sign("tool", rf"^find: {_ABSENT}", context=r"-exec(?:dir)? {}"),
    _Sign("tool", r"FileNotFoundError: .{0,40}directory: '([\w.+-]++|\S*/bin/[^']++)'", context="_execute_child"),
    _Sign("tool", r"Cannot run program \"([^\"]++)\".{0,300}error=2\b"),
    _Sign("tool", rf"^\S+: line \d++: {_NAME}: (?:No such file or directory|cannot execute: required file not found)$"),
    _Sign("tool", rf"^(?:\S+: )?\S+: (?:line )?\d++: (?:exec: )?{_NAME}: not found$"),
    _Sign("tool", rf"^\S*sh: {_NAME}: not found$|^\S*python[\d.]*+: No module named {_NAME}$"),
    _Sign("tool", r"Failed to spawn: `([^`]++)`|no such (?:sub)?command: `([^`]++)`|Command \"([^\"]++)\" not found"),
    _Sign("tool", r"exec: \"([^\"]++)\": executable file not found|spawn ([\w-]++) ENOENT|Command not found: (\S++)"),
    _Sign(
        "tool", r"'(cargo-\w++)' is not installed|Executable doesn't exist at (\S++)|Executable `([^`]++)` not found"
    ),
    _Sign("tool", r"pytest: error: unrecognized arguments: (--cov|-n\b|--numprocesses|--timeout|--benchmark|--reruns)"),
    _Sign("version", r"(could not find python interpreter[^\n]{0,60}|No interpreter found for [^\n]{0,30}?(?= in))"),
    _Sign("version", r"(requires a different Python|go\.mod requires go >= [\d.]++|requires rustc [\d.]++)"),
    _Sign(
        "version", r"(invalid target release: \d++|release version \d++ not supported|engine \"node\" is incompatible)"
    ),
    _Sign("version", r"(JAVA_HOME is not (?:set|defined)|rustup could not choose a version|node: bad option: \S++)"),
    _Sign("earlier", r"^(No data to (?:report|combine))|Cannot find file \(or expand pattern\): '([^']++)"),
    _Sign("library", r"([\w.+-]{1,80}\.so[.\d]*+): cannot open shared object file|ld: cannot find (-l[\w+-]++)"),
    _Sign("module", r"(?:ModuleNotFoundError|ImportError)\b.{0,80}No module named '?([\w.]++)"),
    _Sign("module", r"Cannot find (?:module|package) ['\"]([^'\"]++)|Failed to resolve import \"([^\"]++)"),
    _Sign("module", r"library stub for module named \"([^\"]++)|Cannot find type definition file for '([^']++)"),
    _Sign("module", r"cannot load such file -- (\S++)|Could not find gem '([\w-]++)"),
    _Sign("module", r"fatal error: '?([\w/.+-]++)'?(?:: No such file or directory| file not found)"),
    _Sign("history", r"fatal: (?:ambiguous argument|bad revision) '([^']++)'(?:$|: unknown revision)"),
    _Sign("history", r"fatal: (?:Not a valid object name|Invalid (?:revision range|symmetric \w++ \w++)) '?([^\s']++)"),
    _Sign("history", r"fatal: (No names found|No (?:annotated )?tags can describe|no tag exactly matches)"),
    _Sign("service", r"(ECONNREFUSED(?: \S{1,40}:\d++)?|[Cc]onnection refused)", doubtful=True),
    _Sign("service", r"Failed to connect to (\S{1,80} port \d++)", doubtful=True),
    _Sign("variable", rf"KeyError: {_VARIABLE}$", context=r"<frozen os>|\bos\.py\b|environ\[.{}", doubtful=True),
    _Sign("variable", rf": {_VARIABLE}: (?:unbound variable|parameter (?:null or )?not set)", doubtful=True),
    _Sign(
        "variable",
        rf"(?i:env(?:ironment)? var(?:iable)?) {_VARIABLE} (?:is )?(?:not (?:set|defined|found)|missing|required|must)"
        rf"|{_VARIABLE} env(?:ironment)? var(?:iable)? (?:is )?(?:not (?:set|defined|found)|missing|required|must)"
        rf"|(?i:missing (?:required )?env(?:ironment)? var(?:iable)?|environment variable not found):? {_VARIABLE}"
        rf"|Set the {_VARIABLE} environment variable",
        doubtful=True,
    ),
)
# Names that are no slip of the pen, wherever they are called from.
_KNOWN_TOOL = re.compile(
    r"cargo(?:-\w+)?|rustc|go|node|np[mx]|pnpm|yarn|bun|deno|python[\d.]*|pip3?|uvx?|poetry|pytest|tox|ruff|mypy|java"
    r"|mvn|gradle|ruby|bundle|php|dotnet|c?make|gcc|g\+\+|clang|-.+|/.+"
)
_ERROR = re.compile(r"^(?:E +)?[\w.]{0,80}(?:Error|Exception)\b|^error\b|^panic:|^--- FAIL|^FAIL", re.MULTILINE)
# A test ran, and judged the code.
_ASSERTION = re.compile(
    r"^[ \t]*+(?:E +)?(?:AssertionError\b|assert |expect\(|assertion .{0,40}failed"
    r"|\S*(?:AssertionFailed|ComparisonFail)|Failed: DID NOT RAISE|Error:\s++(?:Not equal|Should be)"
    r"|\w++\.go:\d++: (?!.*refused).{0,300}\b(?:[Ww]ant(?:ed)?|[Ee]xpected)\b).*",
    re.MULTILINE,
)
# Source code, a diff or an assertion that a test runner shows, as opposed to an error that happened.
_QUOTED = re.compile(
    r"\s*+(?:>|\d++ ?\||[-+] |E +[-+?] |(?:E +)?(?:assert|AssertionError|Expected|Received|raise|print|self\.assert)\b"
    r"|FAILED .* - (?:assert|AssertionError))"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*+m")
_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|Pipfile|environment\.ya?ml|package\.json|Gemfile"
    r"|[\w-]*requirements[\w/-]*+\.(?:txt|in)|(?:uv|poetry|pdm)\.lock)$"
)
# Packages whose name does not hold the name by which they are imported.
_PACKAGES = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "attr": "attrs",
    "git": "gitpython",
    "pkg_resources": "setuptools",
    "rest_framework": "djangorestframework",
}


def obstacle(
    step: Step, ran: Ran, paths: Collection[str], read: Callable[[str], bytes | None], ci_log: str = ""
) -> Obstacle | None:
    """Why a check that failed cannot run here, or None if the failure is the repository's own.

    `paths` and `read` describe the repository; `ci_log` is what the same check printed in CI, if that is known.
    """
    output = _COLOUR.sub("", ran.output)
    if ran.code == 0:
        return None
    assertions = [line.strip()[:80] for line in _ASSERTION.findall(output)] if ran.code != 127 else []
    submodules = re.findall(r"(?m)^[ \t]*+path ?= ?(\S++)", (read(".gitmodules") or b"").decode(errors="replace"))
    signs = [
        *_SIGNS,
        *(_Sign("submodule", rf"^(?=.*No such file|.*ENOENT).*({re.escape(s)})/") for s in submodules[:50]),
    ]
    in_ci = {(sign.kind, thing) for sign, thing, _ in _signs(ci_log, step, signs)}
    doubt, ours = None, False
    for sign, thing, line in _signs(output, step, signs):
        kind = sign.kind
        if kind == "tool" and _is_optional(thing, step):
            continue
        if (kind, thing) in in_ci:
            if sign.doubtful:
                break
            return None
        if (kind == "tool" and _is_our_program(thing, step, paths)) or (kind == "module" and _is_ours(thing, paths)):
            ours = True
            continue
        if kind == "module":  # Python names a submodule only once it has found the package
            certain = not re.search(r"No module named '?\w++\.", line) and _is_declared(thing, step, paths, read)
        elif kind == "tool":
            went_on = ran.code != 127 and "Error" not in line and _ERROR.search(output, output.rfind(line) + len(line))
            meant = ci_log or _KNOWN_TOOL.fullmatch(thing) or _is_declared(thing, step, paths, read)
            certain = bool(meant) and not went_on and not assertions
        else:
            certain = not sign.doubtful and not assertions
        reason = _REASONS[kind].format(thing)
        if certain:
            return Obstacle(reason, certain=True)
        # Among failed assertions these are mere words, unless CI failed in some other way.
        if not assertions or (ci_log and not sign.doubtful and not any(each in ci_log for each in assertions)):
            doubt = doubt or Obstacle(reason, certain=False)
    if doubt or ours or shows_failed_test(output):
        return doubt
    if ran.code == 127 and "exit code 127" not in ci_log:
        return Obstacle(_REASONS["unnamed"], certain=False)
    pointer = _lfs_pointer(f"{step.script}\n{output}", paths, read)
    return Obstacle(_REASONS["lfs"].format(pointer), certain=False) if pointer else None


def shows_failed_test(output: str) -> bool:
    """Whether a test ran, and one of its assertions failed."""
    return bool(_ASSERTION.search(_COLOUR.sub("", output)))


def _signs(output: str, step: Step, signs: list[_Sign]) -> Iterator[tuple[_Sign, str, str]]:
    """Each sign that the output shows, with the missing thing and the line."""
    lines = dict.fromkeys(line[:600].rstrip() for line in output.splitlines() if not _QUOTED.match(line[:600]))
    for sign in signs:
        for found in islice(filter(None, map(re.compile(sign.pattern).search, lines)), 100):
            thing = next(filter(None, found.groups()), "")
            context = re.compile(sign.context.format(re.escape(thing)))
            if context.search(step.script) or context.search(output):
                yield sign, thing, found.string


def _is_optional(name: str, step: Step) -> bool:
    """Whether the script goes on without this program, wherever it calls it."""
    calls = re.findall(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])(.*)", step.script)
    return bool(calls) and all(re.match(r"[^;]*\|\| *+(?:true\b|:|echo\b(?!.*\bexit\b))", rest) for rest in calls)


def _lfs_pointer(text: str, paths: Collection[str], read: Callable[[str], bytes | None]) -> str | None:
    """A file that the text names, and whose content is in Git LFS."""
    if not any(b"filter=lfs" in (read(path) or b"") for path in paths if path.endswith(".gitattributes")):
        return None
    names = set(re.findall(r"[\w.+-]++", text))
    named = (path for path in paths if posixpath.basename(path) in names)
    return next((path for path in islice(named, 200) if (read(path) or b"").startswith(LFS_POINTER)), None)


def _is_our_program(name: str, step: Step, paths: Collection[str]) -> bool:
    """Whether a missing program is one that the repository itself should hold."""
    if "/" not in name:
        return _is_ours(name, paths) and "." in name
    folder = posixpath.dirname(posixpath.normpath(posixpath.join(step.directory, name)))
    return not folder or any(each.startswith(folder + "/") for each in paths)


def _is_ours(name: str, paths: Collection[str]) -> bool:
    if name.startswith((".", "/", "@/", "~/", "#")):
        return "node_modules" not in name
    top = re.split(r"[./]", name)[0]
    if top in sys.stdlib_module_names and "." in name:
        return True  # no package can supply it
    own = re.compile(
        rf"(?:^|/){re.escape(top)}(?:\.(?:pyi?|h|hpp|rb)$|/__init__\.py$)|^(?:src/|lib/)?{re.escape(top)}/"
    )
    return any(top in path and own.search(path) for path in paths)


def _is_declared(name: str, step: Step, paths: Collection[str], read: Callable[[str], bytes | None]) -> bool:
    package = "/".join(name.split("/")[:2]) if name.startswith("@") else re.split(r"[./]", name)[0]
    if not package:  # a path, such as .venv/bin/pytest
        return name in step.script
    spelled = re.sub(r"\\?[-_]", "[-_.]", re.escape(_PACKAGES.get(package, package)))
    mention = re.compile(rf"(?<![a-z\d])(?:py)?{spelled}(?![a-z\d])", re.IGNORECASE)
    manifests = sorted(filter(_MANIFEST.search, paths), key=lambda path: path.count("/"))[:200]
    return bool(mention.search(step.script)) or any(
        mention.search((read(path) or b"").decode(errors="replace")) for path in manifests
    )
