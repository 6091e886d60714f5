"""Starting a program in a network namespace where only loopback is up, and only the given stand-ins answer.

Run as a script inside the namespace, this file listens on each stand-in's port, hands the sockets out, and becomes the
program. The stand-ins then serve those sockets directly, so no relay adds to any timing.
"""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager


@contextmanager
def isolated(command, servers, **options):
    """The running process. `options` are Popen's."""
    ours, theirs = socket.socketpair()
    ports = ",".join(server.url.rpartition(":")[2] for server in servers)
    enter = [shutil.which("bwrap") or "bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
    listen = [sys.executable, "-I", "-S", __file__, str(theirs.fileno()), ports]
    with theirs:
        process = subprocess.Popen([*enter, *listen, *command], pass_fds=[theirs.fileno()], **options)
    _, descriptors, _, _ = socket.recv_fds(ours, 1, len(servers))
    listeners = {socket.socket(fileno=number): server for number, server in zip(descriptors, servers, strict=True)}
    done = threading.Event()

    def serve():
        while not done.is_set():
            for listener in select.select(listeners, [], [], 0.05)[0]:
                listeners[listener]._server.process_request(*listener.accept())

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        done.set()
        thread.join()
        for one in (ours, *listeners):
            one.close()


if __name__ == "__main__":
    with socket.socket(fileno=int(sys.argv[1])) as channel:
        sockets = [socket.create_server(("127.0.0.1", int(port))) for port in sys.argv[2].split(",")]
        socket.send_fds(channel, [b"."], [one.fileno() for one in sockets])
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp(sys.argv[3], sys.argv[3:])
