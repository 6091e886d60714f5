"""A folder of the locked wheels, for jobs that have no network. It is downloaded once and kept in `.tools`."""

import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
LOCKS = ROOT / "action/locks"
# Ends with this Python's folder, so that the launcher has a suitable one on any machine.
PATH = f"/usr/bin:/bin:/usr/local/bin:{Path(sys.executable).resolve().parent}"


def launcher_python() -> str:
    """The Python that the launcher settles on in a job with this PATH."""
    find = "import interpreter, os; print(interpreter.find(os.environ))"
    env = {"PATH": PATH, "GITHUB_WORKSPACE": str(ROOT)}
    return subprocess.check_output([sys.executable, "-c", find], cwd=LOCKS.parent, env=env, text=True).strip()


def wheels(*names: str) -> Path:
    """The wheels of these locks; by default, those of an ordinary job."""
    python, folder = launcher_python(), ROOT / ".tools/wheels"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        for lock in (LOCKS / f"{name}.txt" for name in names or ("installer", "base")):
            done = folder / f".{hashlib.sha256(lock.read_bytes() + python.encode()).hexdigest()[:12]}"
            if not done.exists():
                download = ["download", "-qq", "--no-deps", "--only-binary", ":all:", "-r", lock, "-d", folder]
                subprocess.run([sys.executable, "-m", "pip", "--python", python, *download], check=True)
                done.touch()
    return folder


def offline(*names: str) -> dict[str, str]:
    """The settings that send the launcher to those wheels alone."""
    return {"PIP_CONFIG_FILE": "/dev/null", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels(*names))}
