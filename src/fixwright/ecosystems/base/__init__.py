"""The form that each ecosystem's module fills in. Every field may be left out.

A field is `Words`, `Patterns` or a tuple of the records below. It holds text and functions only, so that loading a
module costs nothing: whoever uses a pattern compiles it, and a function imports its own libraries.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fixwright.ecosystems.base.doc_rules import DocRules
from fixwright.ecosystems.base.language import Language
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.ecosystems.folder import ReadFile as ReadFile
from fixwright.text.logs.cues import Cue
from fixwright.values.process import Step

Words = str  # separated by spaces
Patterns = tuple[str, ...]  # regular expressions without groups, each taking time linear in its input
Missing = Literal[
    "docker", "root", "read-only", "service", "network", "tool", "version", "earlier", "library", "module", "history",
    "variable", "submodule",
]  # fmt: skip

WORD_END = r"(?![\w-])"
VERSION = r"(\d{1,3}(?:\.\d{1,3}){0,2})"


class Rewrite(NamedTuple):
    """The arguments of `re.sub`, for a line in which `only_if` is found."""

    pattern: str
    replacement: str
    only_if: str = ""


class Manifest(NamedTuple):
    """A file that declares dependencies."""

    names: Words  # globs on the end of its path
    declared: Callable[[str], Iterable[str]]  # its text to one entry for each dependency; ValueError if it is broken
    relock: str  # run in its folder; or at the root, if `{name}` stands for its path
    relock_by_file: tuple[tuple[str, str], ...] = ()  # a file beside or above it, and the command to run there instead
    is_build_file: bool = False  # a reviewer is told of it as such, since it is a program


class Prefetch(NamedTuple):
    """A command that downloads on first use, and the command that does its downloading in setup."""

    pattern: str  # how it starts
    command: str = ""  # may refer to the pattern's groups. Blank where nothing short of a run downloads it


class ExtraDownload(NamedTuple):
    """What a check needs offline beyond its prefetch."""

    needed_by: str  # searched in the check's command, and in the script or task that this runs
    step: Callable[[str, ReadFile], Step]  # for setup, given the check's folder
    env: Mapping[str, str]  # tells the check where to find it


class ActionCall(NamedTuple):
    """One use of an action."""

    inputs: Mapping[str, str]  # less those that only CI knew
    ref: str
    output: str  # the start of what it printed, if there is a log
    read: ReadFile

    def input(self, name: str, default: str = "") -> str:
        return self.inputs.get(name) or default

    def logged(self, pattern: str) -> str:
        """The pattern's group in the output, if it is a version and no more."""
        found = re.search(pattern, self.output)
        return found[1] if found and re.fullmatch(r"\d[\d.]*+", found[1]) else ""

    def file(self, path: str) -> str:
        path = posixpath.normpath(path)
        inside = path != "." and not path.startswith(("/", ".."))
        return (self.read(path) or b"").decode(errors="replace") if inside else ""


class ActionSteps(NamedTuple):
    setup: list[Step]
    check: str = ""  # the command that a lint action amounts to


class KnownAction(NamedTuple):
    """An action that installs or lints, and what does the same here."""

    names: Words
    steps: Callable[[ActionCall], ActionSteps]


class LanguageInstall(NamedTuple):
    """A command that installs a version of a language, and the steps that take it from the tool cache if they can."""

    pattern: str  # matches the whole command; its group is the version
    steps: Callable[[str], list[Step]]


class Sign(NamedTuple):
    """A line by which a check shows that it could not run."""

    missing: Missing
    pattern: str  # searched in one line; the first of its groups to match is the missing thing
    context: str = ""  # must also be in the script or the output; {} stands for the missing thing
    doubtful: bool = False  # a fault in the repository often reads the same
    may_be_typo: str = ""  # a module with such a name may be misspelt, even though its package is declared


class Scripts(NamedTuple):
    """The lines that `init` proposes. `setup` has the network, and `verify` does not."""

    setup: Sequence[str]
    verify: Sequence[str]


class PackageManager(NamedTuple):
    name: str
    applies: Callable[[ProjectFolder], bool]
    scripts: Callable[[ProjectFolder], Scripts]


class VersionClue(NamedTuple):
    files: Words
    pattern: str  # searched line by line; its group is a version


class Toolchain(NamedTuple):
    """How `init` recognises a language's project, and provides the language to our workflow."""

    language: str
    managers: tuple[PackageManager, ...]  # the first that applies is used
    project_files: Words  # a subfolder that holds one of these may be a project
    # The workflow step, where `{}` is the version. It caches nothing: our jobs can write to the repository, and a
    # cache is shared with jobs that cannot.
    step: str
    default_version: str = ""  # blank where the runner's own will do
    pins: tuple[VersionClue, ...] = ()  # these beat CI
    ci_input: str = ""  # the input by which CI names its version
    limits: tuple[VersionClue, ...] = ()  # CI beats these
    # Searched in the name of an action that we cannot run: it installs the project's packages, so a manager stands in.
    installing_actions: str = ""

    def manager_of(self, folder: ProjectFolder) -> PackageManager | None:
        return next((manager for manager in self.managers if manager.applies(folder)), None)


@dataclass(frozen=True, kw_only=True)
class Ecosystem:
    # Source files, for the code that the first prompt points at (work/briefing/pointers)
    suffixes: Words = ""  # without the dot
    folder_modules: Words = ""  # files that go by their folder's name, without their suffix
    definition_keywords: Words = ""  # stand before the name that a line defines
    generated_paths: Patterns = ()  # searched in a path: generated or vendored code
    library_folders: Patterns = ()  # end the name of a folder of dependencies, or of the standard library
    frames_to_paths: tuple[Callable[[str], str], ...] = ()  # rewrite stack frames that name no path, so that they do

    # Dependencies (ecosystems/dependencies.py). Files are globs on the end of a path; a folder ends in a slash.
    manifests: tuple[Manifest, ...] = ()
    dependency_files: Words = ""  # locks and registry settings, of which a reviewer is told
    build_files: Words = ""  # files that run when the project is built, of which a reviewer is told

    # What a command of CI is for (ci/purposes.py). These match its start once its wrappers are off, in this order.
    publishes: Patterns = ()  # acts on the world outside, and is never run
    reports: Patterns = ()  # sends results elsewhere
    changes_system: Patterns = ()
    installs: Patterns = ()  # needs the network
    skips_tests: Patterns = ()  # a build, though it looks like a check
    checks: Patterns = ()  # a command that says "test", "lint" or "check" needs no entry
    builds: Patterns = ()
    # These end with a space, before the command, task or script that says what they are for.
    wrappers: Patterns = ()
    task_runners: Patterns = ()
    interpreters: Patterns = ()

    # Running CI's steps in the sandbox (ci/offline.py)
    actions: tuple[KnownAction, ...] = ()
    language_installs: tuple[LanguageInstall, ...] = ()
    own_packages: Patterns = ()  # searched in a job's scripts: it uses the project's package, which another job built
    reads_results: Patterns = ()  # searched in a command: it reports on what the step before it ran
    adaptations: tuple[Rewrite, ...] = ()  # how a command changes for the sandbox
    prefetches: tuple[Prefetch, ...] = ()
    task_readers: tuple[Callable[[str, Callable[[str], str]], str], ...] = ()  # a command and files, to what it runs
    downloads: Patterns = ()  # searched in a script or task: it downloads, so setup runs it once
    extra_downloads: tuple[ExtraDownload, ...] = ()

    # Why a check cannot run (verify/obstacles.py)
    signs: tuple[Sign, ...] = ()
    programs: Patterns = ()  # whole names that are no slip of the pen, wherever they are called from
    failed_assertions: Patterns = ()  # start a line which shows that a test ran and judged the code
    errors: Patterns = ()  # start a line which shows that the check went on, and met an error
    quotations: Patterns = ()  # start a line of source, a diff or an assertion, as opposed to an error that happened
    margins: Patterns = ()  # what a test runner puts before each of those three
    package_lists: Patterns = ()  # whole names of files that mention the packages and programs which a check may use
    package_names: tuple[tuple[str, str], ...] = ()  # a module, and its package if that does not hold its name
    own_modules: Patterns = ()  # start the name of a module that no package can supply
    package_folders: Patterns = ()  # searched in a module's path: a package supplies it all the same
    module_endings: Patterns = ()  # follow a module's name, to the end of its file's path

    # Logs (text/logs)
    cues: tuple[Cue, ...] = ()  # what failures look like; `text/logs/cues.py` gives the rules for their patterns
    quiet_lines: Patterns = ()  # start a line of progress or success, whatever words it holds
    library_frames: Patterns = ()  # searched in a line: it is about code that is not the repository's
    # The next two decide when a failure counts as the same one, so a change makes known failures look new.
    version_prefixes: Words = ""  # stand before a version that differs between the legs of a matrix
    incidental: tuple[Rewrite, ...] = ()  # take out whatever else differs between two runs of one failure

    # Its source: how tests and what weakens them look (verify), and its comments and public names (tasks/docs)
    languages: tuple[Language, ...] = ()
    doc_rules: tuple[DocRules, ...] = ()  # the first that fits a file wins

    # What the sandbox lets in. A path may start with `~` or a variable of the job's, and is left out if that is unset.
    toolchain_paths: Words = ""  # shown read-only, so name no folder that may hold a credential
    cache_paths: Words = ""  # tools write here as they work
    installed_files: Words = ""  # what earlier steps install in the checkout: globs on a path's end, `/` after a folder
    variables: Words = ""  # globs
    registry_variables: Words = ""  # addresses, which lose any user and password
    offline_variables: tuple[tuple[str, str], ...] = ()  # make a tool use what is cached, and fail at once otherwise

    # `fixwright init` (cli/onboarding)
    toolchains: tuple[Toolchain, ...] = ()


def any_of(patterns: Iterable[str]) -> str:
    """One pattern that matches wherever one of these does."""
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def version_pins(names: str, files: Words) -> tuple[VersionClue, ...]:
    """The language's own version files, then asdf's and mise's, in which it goes by one of `names` (a pattern)."""
    return (
        VersionClue(files, rf"^(?:[a-z]+-|v)?{VERSION}"),
        VersionClue(".tool-versions mise.toml .mise.toml", rf"^(?:{names})[ =\"]++(?:[a-z]+-)?{VERSION}"),
    )


def version_manager(*roots: str) -> Words:
    """The parts of pyenv, or of a tool like it, that its shims need."""
    parts = ("bin", "libexec", "plugins", "pyenv.d", "rbenv.d", "shims", "version", "versions")
    return "".join(f" {root}/{part}" for root in roots for part in parts)
