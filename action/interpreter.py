"""Finding a Python that the locks cover, with pip. Run as a script, it prints this Python's path if it is one."""

import os
import site
import sys
from importlib.util import find_spec

MINORS = (14, 13, 12, 11)
NAMES = ("python3", "python", *("python3." + str(minor) for minor in MINORS))
SYSTEM = ("/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")


def suits():
    plain = sys.implementation.name == "cpython" and "t" not in getattr(sys, "abiflags", "")
    apart = outside_checkout([os.path.dirname(sys.executable)], os.environ)
    return plain and sys.version_info[1] in MINORS and apart and (has_pip() or find_spec("ensurepip"))


def has_pip():
    return any(os.path.isdir(os.path.join(folder, "pip")) for folder in site.getsitepackages([sys.base_prefix]))


def find(environ):
    """The job's PATH, then the system's folders, then the runner's tool cache. Never a program in the checkout."""
    import glob
    import shutil
    import subprocess

    cache = os.path.join(glob.escape(environ.get("RUNNER_TOOL_CACHE", "")), "Python", "3.*", "*")
    folders = [*os.get_exec_path(environ), *SYSTEM, *glob.glob(os.path.join(cache, "bin")), *glob.glob(cache)]
    for folder in outside_checkout(folders, environ):
        for python in filter(None, (shutil.which(name, path=folder) for name in NAMES)):
            try:
                return subprocess.check_output([python, "-I", "-S", __file__], stderr=subprocess.DEVNULL).decode()
            except (OSError, subprocess.CalledProcessError):
                continue
    return None


def outside_checkout(folders, environ):
    def place(path):
        return os.path.join(os.path.normcase(os.path.realpath(path)), "")

    checkout = place(environ["GITHUB_WORKSPACE"])
    return [folder for folder in folders if os.path.isabs(folder) and not place(folder).startswith(checkout)]


if __name__ == "__main__":
    if not suits():
        sys.exit(1)
    sys.stdout.buffer.write(sys.executable.encode())
