"""Run by test_apply_sweep.py: applies one patch again and again, with a fault at each step in turn.

Each attempt is a forked process with a fresh copy of the user's files. An audit hook sees every call that would change
the file system, and a profile hook each write, flush and sync of an open file. The fault strikes just before that call.
"""

import errno
import itertools
import os
import pickle
import shutil
import signal
import sys
from pathlib import Path

from fixwright.values.errors import Cancelled
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.store import Store
from fixwright.workspace.writing import write_all

CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "os.link", "os.chmod", "os.chown"}
FAULTS = ("one error", "errors from then on", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL")


def cancel(*_):
    raise Cancelled


def arm(root, fault, at, struck):
    steps = itertools.count()

    def step():
        number = next(steps)
        if number == at or (number > at and fault == "errors from then on"):
            os.write(struck, b"!")
            if not fault.startswith("SIG"):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            os.kill(os.getpid(), signal.Signals[fault])

    def audit(event, arguments):
        writes = event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and any(str(argument).startswith(str(root)) for argument in arguments[:2]):
            step()

    def profile(frame, event, function):
        if event == "c_call" and function.__name__ in ("write", "flush", "fsync"):
            step()

    signal.signal(signal.SIGINT, cancel)
    signal.signal(signal.SIGTERM, cancel)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    sys.addaudithook(audit)
    sys.setprofile(profile)


def attempt(root, writes, fault, at):
    """Whether the fault struck, and whether the attempt reported success."""
    reader, struck = os.pipe()
    child = os.fork()
    if not child:
        status = 2
        try:
            arm(root, fault, at, struck)
            write_all(root, writes)
            status = 0
        except (OSError, Cancelled):
            status = 1
        finally:
            os._exit(status)
    os.close(struck)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status != 2
    with open(reader, "rb") as pipe:
        return bool(pipe.read()), status == 0


def state(root):
    found = {}
    for path in root.rglob("*"):
        if path.is_symlink() or path.is_file():
            content = os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
            found[path.relative_to(root).as_posix()] = content, path.lstat().st_mode
    return found


def main(root, scratch, start, tree):
    checkout = Checkout.find(root)
    (scratch / "sweep").mkdir()
    store = Store(scratch / "sweep", checkout.git_folder)
    shutil.copytree(scratch / "git/objects", store.folder / "objects", dirs_exist_ok=True)
    writes, left = checkout.writes(store, start, tree, merge=False)
    assert not left
    copy, results = scratch / "copy", []
    for fault in FAULTS:
        for at in itertools.count():
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(root, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            before = state(copy)
            struck, succeeded = attempt(copy, writes, fault, at)
            if not struck:
                break
            results.append((fault, at, succeeded, state(copy)))
    sys.stdout.buffer.write(pickle.dumps((before, state(copy), results)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
