"""A PostgreSQL of its own on loopback, from Debian's package.

python -m bench.postgres COMMAND...    runs a command with TEST_DATABASE_URL set to one
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.harness import free_port

# It refuses to run as root.
USER = "postgres" if os.geteuid() == 0 else None


class Cluster:
    def __init__(self, folder: Path, settings: dict[str, str], primary: "Cluster | None") -> None:
        self.folder = folder
        self.data = folder / "data"
        self.port = free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        if primary:
            self.run("pg_basebackup", "--no-sync", "-c", "fast", "-R", "-d", primary.url, "-D", "data")
        else:
            self.run("initdb", "--no-sync", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C", "-D", "data")
        own = {"listen_addresses": "127.0.0.1", "port": str(self.port), "unix_socket_directories": str(folder)}
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in (own | settings).items())
        self.start()

    def run(self, program: str, *arguments: str) -> str:
        path = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda own: float(own.parent.name)) / program
        command = [str(path), *arguments]
        return subprocess.run(command, cwd=self.folder, user=USER, check=True, stdout=subprocess.PIPE, text=True).stdout

    def start(self) -> None:
        self.run("pg_ctl", "-D", "data", "-l", "log", "start")

    def crash(self) -> None:
        """Stops it without a checkpoint, so that the next start must recover."""
        self.run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def sql(self, statement: str) -> str:
        return self.run("psql", "-XAtqc", statement, self.url).strip()


@contextmanager
def cluster(standby_of: Cluster | None = None, **settings: str) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory() as folder:
        if USER:
            shutil.chown(folder, USER)
        running = Cluster(Path(folder), settings, standby_of)
        try:
            yield running
        finally:
            if (running.data / "postmaster.pid").exists():
                running.crash()


if __name__ == "__main__":
    with cluster(fsync="off", max_connections="500") as database:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": database.url})
    sys.exit(status)
