"""A built hyperplain on loopback, and a small client for it."""

import http.client
import json
import os
import socket
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("PROGRAM", ROOT / "target/release/hyperplain")).resolve()

Json = Any


class RefusedError(Exception):
    def __init__(self, status: int, body: bytes, retry_after: str | None) -> None:
        super().__init__(f"{status}: {body[:300]!r}")
        self.status = status
        self.retry_after = retry_after


class Server:
    def __init__(self, folder: Path, *flags: str, program: Path = PROGRAM) -> None:
        self.folder = folder
        self.log = folder / "log"
        self.flags = flags
        self.program = program
        self.start()

    def start(self, address: str = "127.0.0.1:0") -> None:
        command = [str(self.program), "serve", "--listen", address, "--data-dir", str(self.folder), *self.flags]
        self.folder.mkdir(exist_ok=True)
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        assert self.process.stdout
        with self.process.stdout as output:
            line = output.readline()
        assert line, self.log.read_text()
        self.url = line.split()[-1]
        self.address = self.url.removeprefix("http://")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def restart(self) -> None:
        """On the same port."""
        self.kill()
        self.start(self.address)

    def sql(self, statement: str, *values: str) -> list[tuple[Json, ...]]:
        """Its rows, from the data folder's database."""
        with closing(sqlite3.connect(self.folder / "hyperplain.sqlite")) as database:
            return database.execute(statement, values).fetchall()

    def send(self, method: str, path: str, body: Json = None, headers: Mapping[str, str] | None = None) -> bytes:
        connection = http.client.HTTPConnection(self.address, timeout=300)
        try:
            payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
            connection.request(method, path, payload, dict(headers or {}))
            reply = connection.getresponse()
            data = reply.read()
        finally:
            connection.close()
        if reply.status >= 300:
            raise RefusedError(reply.status, data, reply.getheader("Retry-After"))
        return data

    def get(self, path: str) -> Json:
        return json.loads(self.send("GET", path))

    def post(self, path: str, body: Json, headers: Mapping[str, str] | None = None) -> Json:
        return json.loads(self.send("POST", path, body, headers))

    def every(self, path: str) -> list[Json]:
        page: Json = {"next": 0}
        results = []
        while page["next"] is not None:
            page = self.get(f"{path}?limit=1000&after={page['next']}")
            results += page["results"]
        return results

    def submit(self, dataset: Json, **request: Json) -> Json:
        """The target is the dataset's last column."""
        return self.post("/v1/jobs", {"dataset_id": dataset["id"], "target": dataset["columns"][-1]["name"], **request})

    def wait(self, job: Json) -> Json:
        while not job["finished_at"]:
            job = self.get(f"/v1/jobs/{job['id']}?wait=60")
        return job

    def train(self, table: bytes, query: str = "", **request: Json) -> Json:
        """Returns the job, once it has succeeded."""
        job = self.wait(self.submit(self.post(f"/v1/datasets?{query}", table), **request))
        assert job["status"] == "succeeded", job
        return job

    def labels(self, model: str, rows: bytes | list[Json]) -> list[str | float]:
        """For a regression, the values."""
        reply = self.post(f"/v1/models/{model}/predict", rows if isinstance(rows, bytes) else {"rows": rows})
        return [prediction["value" if "value" in prediction else "label"] for prediction in reply["predictions"]]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def memory_mb(process: int, figure: str = "VmRSS") -> float:
    """From Linux's /proc. VmHWM is the peak."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(figure)) / 1024


@contextmanager
def serving(*flags: str, program: Path = PROGRAM) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), *flags, program=program)
        try:
            yield server
        finally:
            server.kill()


def print_row(*cells: object) -> None:
    """One line of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
