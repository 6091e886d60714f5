"""The actions of Node's tools, as the scripts that they amount to."""

import re
import shlex
from functools import partial

from fixwright.ecosystems.actions import exact_version, language_step, npm_tool, unless_present, words
from fixwright.ecosystems.base import ActionCall, ActionSteps, KnownAction, LanguageInstall
from fixwright.values.process import Step

_INSTALL = (
    "from=${{NODEJS_ORG_MIRROR:-https://nodejs.org/dist}}/latest-v{}.x"
    ' cpu=$(uname -m | sed "s/x86_64/x64/;s/aarch/arm/")'
    ' && file=$(curl -fsSL "$from/SHASUMS256.txt" | grep -o "node-.*-linux-$cpu.tar.gz")'
    ' && curl -fsSL "$from/$file" | tar -xzo --strip-components=1 -C "$root"'
)
_IN_FILE = r"""(?m)(?:^v?|^node(?:js)?[ ="]++|"node": ?"[\^~]?)(\d++)"""
_FROM_LOCK = (
    ("yarn.lock", "yarn install --frozen-lockfile"),
    ("package-lock.json", "npm ci"),
    ("package.json", "npm install"),
)


def _set_up_node(call: ActionCall) -> ActionSteps:
    """Any release of the major version will do. Without a log, `lts/*` and the like mean the runner's own."""
    asked = call.input("node-version") or call.file(call.input("node-version-file"))
    found = re.search(_IN_FILE, asked.lstrip("^~"))
    major = found[1] if found else call.logged(r"(?m)(?:^node: v|/node/)(\d++)\.")
    return ActionSteps(_node(major) if major else [])


def _node(major: str) -> list[Step]:
    is_here = f"node -v 2>&1 | grep -q '^v{major}\\.'"
    return [language_step(f"Node {major}", f"node/{major}.*/*64", is_here, _INSTALL.format(major))]


def _set_up_pnpm(call: ActionCall) -> ActionSteps:
    manifest = call.file(call.input("package_json_file", "package.json"))
    pinned = re.search(r'"packageManager":\s*+"pnpm@([\d.]++)|"name":\s*+"pnpm",\s*+"version":\s*+"([^"]++)', manifest)
    version = call.input("version", (pinned[1] or pinned[2]) if pinned else "")
    steps = [_tool("pnpm", version)]
    runtime, _, runtime_version = call.input("runtime").partition("@")
    if runtime == "node":
        steps[:0] = _set_up_node(call._replace(inputs={"node-version": runtime_version})).setup
    if call.input("run_install", "false") not in ("false", "null"):
        steps.append(Step("pnpm install", "Install dependencies"))
    return ActionSteps(steps)


def _tool(program: str, version: str) -> Step:
    if version:
        return npm_tool(program, f"{program}@{version}")
    return unless_present(program, npm_tool(program, program))


def _set_up_runtime(program: str, call: ActionCall) -> ActionSteps:
    return ActionSteps([_tool(program, exact_version(call.input(f"{program}-version").removesuffix(".x")))])


def _install_from_lock(call: ActionCall) -> ActionSteps:
    folder = call.input("working-directory", ".")
    command = next((command for file, command in _FROM_LOCK if call.file(f"{folder}/{file}")), "true")
    return ActionSteps([Step(call.input("install-command", command), "Install dependencies", directory=folder)])


def _install_node_and_packages(call: ActionCall) -> ActionSteps:
    install = [] if call.input("skip-install") == "true" else [Step("npm install", "Install dependencies")]
    return ActionSteps([*_set_up_node(call).setup, *install])


def _markdownlint(call: ActionCall) -> ActionSteps:
    version = call.logged(r"markdownlint-cli2 v([\d.]++)") or "latest"
    config = f"--config {words(call.input('config'))} " if call.input("config") else ""
    globs = shlex.join(call.input("globs", "*.{md,markdown}").split(call.input("separator", "\n")))
    return ActionSteps([npm_tool("markdownlint", f"markdownlint-cli2@{version}")], f"markdownlint-cli2 {config}{globs}")


LANGUAGE_INSTALLS = (
    LanguageInstall(r"""nvm install(?: --default| --latest-npm)*+ ["']?v?(\d++)[\w.]*+["']?(?: --\S++)*+""", _node),
    LanguageInstall(r".*\$\((nvm which) .*GITHUB_PATH.*", lambda _: []),  # that step has put it on PATH
)
ACTIONS = (
    KnownAction("actions/setup-node", _set_up_node),
    KnownAction("pnpm/action-setup pnpm/setup", _set_up_pnpm),
    KnownAction("oven-sh/setup-bun", partial(_set_up_runtime, "bun")),
    KnownAction("denoland/setup-deno", partial(_set_up_runtime, "deno")),
    KnownAction("bahmutov/npm-install", _install_from_lock),
    KnownAction("ljharb/actions/node/install", _install_node_and_packages),
    KnownAction("DavidAnson/markdownlint-cli2-action", _markdownlint),
)
