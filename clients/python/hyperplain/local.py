"""The private server behind `url="local"`. A process has one, which starts at its first use and ends with it."""

import atexit
import os
import secrets
import shutil
import subprocess
import threading
from contextlib import suppress
from importlib import metadata

from .errors import HyperplainError

LOCAL = "local"
LONGEST_STOP_S = 10
# The starts of the variables that a private server heeds.
LIMITS = ("HYPERPLAIN_MAX_", "HYPERPLAIN_JOB_MEMORY_MB", "HYPERPLAIN_THREADS")


def find_program() -> str:
    """The one that came in the wheel, since the environment's scripts need not be on the PATH. Or else one that is."""
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("hyperplain") or []:
            if file.name in ("hyperplain", "hyperplain.exe") and os.path.isfile(path := str(file.locate())):
                return path
    if found := shutil.which("hyperplain"):
        return found
    raise HyperplainError(
        "no_program",
        'url="local" needs the program hyperplain, and only the client is installed. Install the whole package, or '
        "put the program on the PATH.",
    )


class LocalServer:
    """It listens on loopback, and has a key and a temporary folder of its own.

    Only this process holds the pipe to its standard input. When that closes, it stops and deletes the folder.
    """

    def __init__(self) -> None:
        self.key = secrets.token_hex(32)
        # Another server's settings, such as its database, are not meant for this one.
        environment = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(LIMITS) or not name.startswith("HYPERPLAIN_")
        }
        self.process = subprocess.Popen(
            [find_program(), "serve", "--temporary", "--listen", "127.0.0.1:0", "--log", "off"],
            env=environment | {"HYPERPLAIN_API_KEY": self.key},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # Ctrl-C is for the job that is being waited for.
            start_new_session=True,
        )
        assert self.process.stdout
        with self.process.stdout as output:
            line = output.readline().decode(errors="replace").strip()
        if not line.startswith("Listening on "):
            self.stop()
            raise HyperplainError("unreachable", f"The local server did not start. {line}")
        self.url = line.split()[-1]

    def let_go(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()

    def stop(self) -> None:
        self.let_go()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(LONGEST_STOP_S)


_server: LocalServer | None = None
_starting = threading.Lock()


def server() -> LocalServer:
    """This process's. One that has died is replaced by an empty one."""
    global _server
    with _starting:
        if _server is None or _server.process.poll() is not None:
            _stop()
            _server = LocalServer()
        return _server


@atexit.register
def _stop() -> None:
    if _server:
        _server.stop()


def _leave_to_parent() -> None:
    """A forked child must not keep its parent's server alive. It starts its own if it needs one."""
    global _server, _starting
    if _server:
        _server.let_go()
        # It is not this process's child, so there is nothing to wait for.
        _server.process.returncode = 0
    _server, _starting = None, threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)
