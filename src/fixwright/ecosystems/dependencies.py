"""Changes to a project's declared dependencies, and the files that a reviewer must be told about."""

import logging
import re
import shlex
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from fixwright.ecosystems import known
from fixwright.ecosystems.base import Manifest, Words
from fixwright.ecosystems.languages import is_test
from fixwright.values.change import FileChange

log = logging.getLogger(__name__)

_AGENT_INSTRUCTIONS = """
    AGENTS.md AGENT.md AGENTS.override.md CLAUDE.md CLAUDE.local.md GEMINI.md SKILL.md .cursorrules .windsurfrules
    .clinerules .mcp.json .aider* copilot-instructions.md *.instructions.md *.prompt.md .claude/ .cursor/ .codex/
    .gemini/ .windsurf/ .clinerules/ .agents/ .github/agents/
"""


def notable(path: str) -> str | None:
    """The kind of a file that runs, installs or instructs something beyond the code under review."""
    manifests = " ".join(manifest.names for manifest in known().manifests if not manifest.is_build_file)
    kinds = {
        "agent instructions": _AGENT_INSTRUCTIONS,
        "dependencies": f"{manifests} {known().dependency_files}",
        "build": known().build_files,
    }
    for kind, names in kinds.items():
        if _is_named(path.lower(), names.lower()):
            return kind
    return None


def manifest_at(path: str) -> Manifest | None:
    return next((manifest for manifest in known().manifests if _is_named(path, manifest.names)), None)


def relock_command(changes: Sequence[FileChange], paths: Collection[str]) -> str | None:
    """The shell command that brings the lock files or the installation in line with this change, if it needs one."""
    commands = []
    present = set(paths)
    for change in changes:
        manifest = manifest_at(change.path)
        if manifest is None or change.after is None or _is_fixture(change.path):
            continue
        if _alters_dependencies(manifest, change):
            log.debug("%s declares other dependencies than before, so it needs relocking", change.path)
            commands.append(_command(manifest, PurePosixPath(change.path), present))
    return " && ".join(dict.fromkeys(commands)) or None


def _is_named(path: str, names: Words) -> bool:
    """Whether one of these globs fits the end of the path or, if it ends in a slash, a folder on the way."""
    parts = path.split("/")
    for name in names.split():
        if name.endswith("/"):
            if f"/{name}" in f"/{path}":
                return True
        elif fnmatchcase("/".join(parts[-1 - name.count("/") :]), name):
            return True
    return False


def _is_fixture(path: str) -> bool:
    return is_test(path) and bool(re.search("fixtures|testdata|resources", path))


def _alters_dependencies(manifest: Manifest, change: FileChange) -> bool:
    def declared(content: bytes | None) -> set[str]:
        text = (content or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return {entry.replace(" ", "") for entry in manifest.declared(text)}

    try:
        return declared(change.before) != declared(change.after)
    except (ValueError, SyntaxError, RecursionError):
        log.debug("%s is broken, or is being mended, so it is left for the check to judge", change.path)
        return False


def _command(manifest: Manifest, path: PurePosixPath, present: set[str]) -> str:
    for folder in path.parents:
        for name, command in manifest.relock_by_file:
            if str(folder / name) in present:
                return _in_folder(str(folder), command)
    if "{name}" in manifest.relock:
        return manifest.relock.format(name=shlex.quote(str(path)))
    return _in_folder(str(path.parent), manifest.relock)


def _in_folder(folder: str, command: str) -> str:
    return command if folder == "." else f"(cd {shlex.quote(folder)} && {command})"
