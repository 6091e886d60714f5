"""Small repositories of each kind that `init` knows, and running a command in one."""

import subprocess

from rig.remote import git
from rig.world import FIXWRIGHT, SHOP

NODE = '{"scripts": {"test": "node --test"}}'
PYTHON = {"pyproject.toml": '[project]\nname = "shop"\n', "tests/test_cart.py": ""}
SAMPLES = {
    "pip": PYTHON,
    "uv": {**PYTHON, "uv.lock": 'name = "pytest"'},
    "poetry": {**PYTHON, "poetry.lock": 'name = "pytest"'},
    "npm": {"package.json": NODE, "package-lock.json": "{}"},
    "pnpm": {"package.json": NODE, "pnpm-lock.yaml": "lockfileVersion: '6.0'"},
    "yarn": {"package.json": NODE, "yarn.lock": ""},
    "bun": {"package.json": NODE, "bun.lock": ""},
    "go": {"go.mod": "module shop\n"},
    "cargo": {"Cargo.toml": "", "rust-toolchain.toml": '[toolchain]\nchannel = "1.90"\n'},
    "maven": {"pom.xml": "<project/>"},
    "gradle": {"build.gradle.kts": "", "gradlew": ""},
    "unknown": {"Makefile": ""},
}
CI = {".github/workflows/ci.yml": SHOP[".github/workflows/ci.yml"]}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def repository(folder, files):
    write(folder, files)
    for command in (("init", "-q"), ("add", "."), ("commit", "-qm", "Start")):
        git(folder, *command)
    return folder


def fixwright(folder, *arguments, stdin=subprocess.DEVNULL, **env):
    """The exit status and everything that was printed."""
    env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(folder.parent), "LANG": "C.UTF-8", **env}
    options = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 120}
    done = subprocess.run([FIXWRIGHT, *arguments], cwd=folder, env=env, **options)
    print(done.stdout)
    return done.returncode, done.stdout
