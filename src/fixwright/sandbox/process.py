"""Child processes with a time limit, bounded output, and an end that takes their descendants along."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fixwright.values.process import Ran

CANNOT_RUN = 126
NOT_FOUND = 127
INFO_FD = "\0info"  # in a command line, stands for the pipe on which bubblewrap names the sandbox's first process
_HALF = 8000
_LONGEST_MARK = 64

Listener = Callable[[bytes], None]  # gets all of the output as it comes, on another thread


class Output:
    """The head and the tail of a stream."""

    def __init__(self) -> None:
        self._head = self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        room = _HALF - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:][-_HALF:])[-_HALF:]

    def text(self) -> str:
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[... {dropped:,} bytes left out ...]\n" if dropped else ""
        return (self._head + gap.encode() + self._tail).decode(errors="replace")


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: Path = Path("/")


class Process:
    """One child, started and reaped by a thread of its own.

    bubblewrap's --die-with-parent fires when the starting thread ends, so that thread must last as long as the child.
    It also keeps an exception in the caller from landing between the fork and the note of its pid.
    """

    def __init__(self, launch: Launch, *, interactive: bool, listener: Listener | None = None) -> None:
        self._changed = threading.Condition()
        self._listener = listener
        self._child: subprocess.Popen[bytes] | None = None
        self._init: int | None = None
        self._output, self._held = Output(), b""
        self._mark: re.Pattern[bytes] | None = None
        self._answer: tuple[int, str] | None = None
        self._killed = False
        self._idle = False
        self.code: int | None = None
        self.thread = threading.Thread(target=self._live, args=(launch, interactive), daemon=True)

    def wait(self, seconds: float) -> Ran:
        """Wait for the end, or for the answer to `ask`. The time limit and any exception kill the process."""
        started = time.monotonic()
        try:
            with self._changed:
                in_time = self._changed.wait_for(lambda: self._answer or self.code is not None, max(seconds, 0))
                if answer := self._answer:
                    self._answer = None
                    return Ran(*answer, time.monotonic() - started)
        except BaseException:
            self.kill()
            raise
        self.kill()
        self.thread.join(10)
        with self._changed:
            text = self._flush(self._held)
            if not in_time and self._answer:
                text = self._answer[1]
        return Ran(self.code if in_time else None, text, time.monotonic() - started)

    def ask(self, line: str, mark: re.Pattern[bytes]) -> None:
        """Send input. The answer is the output up to `mark`, whose first group is a status."""
        with self._changed:
            self._mark, self._idle = mark, False
            self._changed.wait_for(lambda: self._child or self.code is not None)
        if self._child and self._child.stdin:
            with suppress(OSError, ValueError):
                self._child.stdin.write(os.fsencode(line))

    @property
    def alive(self) -> bool:
        return self.code is None and not self._killed

    def kill(self) -> None:
        with self._changed:
            self._killed = True
            if self._child and self._child.returncode is None:
                self._signal(self._child)

    def _signal(self, child: subprocess.Popen[bytes]) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
            elif self._init:  # bubblewrap then exits only once the whole pid namespace is empty
                os.kill(self._init, signal.SIGKILL)
            else:
                os.killpg(child.pid, signal.SIGKILL)

    def _live(self, launch: Launch, interactive: bool) -> None:
        try:
            reader, writer = os.pipe()
            with open(reader, "rb", buffering=0) as info:  # open to the end, or bubblewrap dies of SIGPIPE
                with open(writer, "wb"):
                    child = self._spawn(launch, interactive, writer)
                self._note(child, info.read(4096))
                code = self._supervise(child)
        except (OSError, ValueError) as error:
            self._output.add(os.fsencode(f"{error}\n"))
            if self._listener:
                self._listener(os.fsencode(f"{error}\n"))
            code = NOT_FOUND if isinstance(error, FileNotFoundError) else CANNOT_RUN
        with self._changed:
            self.code = code
            self._changed.notify_all()

    def _spawn(self, launch: Launch, interactive: bool, info: int) -> subprocess.Popen[bytes]:
        child = subprocess.Popen(
            [str(info) if word == INFO_FD else word for word in launch.argv],
            env=launch.env,
            cwd=launch.cwd,
            stdin=subprocess.PIPE if interactive else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            pass_fds=[info] if INFO_FD in launch.argv else [],
            start_new_session=True,
        )
        self._note(child, b"")
        return child

    def _note(self, child: subprocess.Popen[bytes], info: bytes) -> None:
        named = re.search(rb'"child-pid": *(\d+)', info)
        with self._changed:
            self._child, self._init = child, int(named[1]) if named else None
            self._changed.notify_all()
            if self._killed:
                self._signal(child)

    def _supervise(self, child: subprocess.Popen[bytes]) -> int:
        reader = threading.Thread(target=self._read, args=(child,), daemon=True)
        reader.start()
        code = child.wait()
        with self._changed:
            confined, self._init, self._idle = self._init, None, False
            self._signal(child)
        reader.join(2 if confined else 0.2)  # without a pid namespace, a daemon may hold the pipe for ever
        if child.stdin:
            child.stdin.close()
        return code if code >= 0 else 128 - code

    def _read(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdout
        with child.stdout as stream:
            while self.code is None and (chunk := stream.read(1 << 16)):
                if self._listener:
                    self._listener(chunk)
                with self._changed:
                    data = self._held + chunk
                    if self._mark and (found := self._mark.search(data)):
                        self._answer = int(found[1]), self._flush(data[: found.start()])
                        self._mark, self._idle, data = None, True, data[found.end() :]
                        self._changed.notify_all()
                    self._output.add(data[:-_LONGEST_MARK])
                    self._held = data[-_LONGEST_MARK:]
                if self._idle and len(chunk) > 4096:
                    time.sleep(0.02)  # a flood from a background job must not take a whole core

    def _flush(self, last: bytes) -> str:
        output, self._output, self._held = self._output, Output(), b""
        output.add(last)
        return output.text()


class Processes:
    """Every child of one sandbox, so that all can be ended at once."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._started: dict[Process, Path | None] = {}
        self._chores: list[threading.Thread] = []
        self._stopped: set[Path] = set()
        self.closed = False

    def start(
        self, launch: Launch, *, interactive: bool = False, listener: Listener | None = None, tree: Path | None = None
    ) -> Process:
        process = Process(launch, interactive=interactive, listener=listener)
        with self._lock:
            if self.closed or tree in self._stopped:
                raise InterruptedError("the sandbox is closed")
            self._started = {other: its for other, its in self._started.items() if other.code is None}
            self._started[process] = tree
            process.thread.start()
        return process

    def run(self, launch: Launch, seconds: float, listener: Listener | None = None, tree: Path | None = None) -> Ran:
        return self.start(launch, listener=listener, tree=tree).wait(seconds)

    def stop(self, tree: Path) -> None:
        """End those that were started for this tree, and start no more."""
        with self._lock:
            self._stopped.add(tree)
            for process, its in self._started.items():
                if its == tree:
                    process.kill()

    def in_background(self, chore: Callable[[], object]) -> None:
        """Start work that ends by itself soon after `closed` is set."""
        self._chores.append(thread := threading.Thread(target=chore, daemon=True))
        thread.start()

    def close(self, deadline: float) -> None:
        with self._lock:
            self.closed = True
        for process in self._started:
            process.kill()
        for thread in (*(process.thread for process in self._started), *self._chores):
            if thread.is_alive():
                thread.join(max(deadline - time.monotonic(), 0))


def refusal(error: OSError) -> Ran:
    return Ran(CANNOT_RUN, f"The sandbox could not start: {error}\n", 0.0)
