"""Jobs on three replicas, under kills, freezes and crashes of PostgreSQL. It fails unless each ends once.

python -m bench.fleet [--jobs N] [--seed N]
"""

import argparse
import http.client
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from bench.harness import Json, RefusedError, Server, print_row, serving
from bench.postgres import Cluster, cluster
from bench.stress import table

CLIENTS = 12
LEASE_S = 2
PATIENCE_S = 120


class Client:
    """Does what a careful caller would: it asks any replica, and retries with the same key."""

    def __init__(self, replicas: list[Server], rng: random.Random) -> None:
        self.replicas = replicas
        self.rng = rng

    def call(self, path: str, body: Json = None, key: str = "") -> Json:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            replica = self.rng.choice(self.replicas)
            try:
                return replica.post(path, body, {"Idempotency-Key": key}) if key else replica.get(path)
            except RefusedError as error:
                if error.status != 503:
                    raise
            except (OSError, http.client.HTTPException):
                pass
            assert time.monotonic() < deadline, f"no replica answers {path}"
            time.sleep(0.05)

    def one_job(self, key: str) -> tuple[Json, Json]:
        """A table of its own, and a job on it as it was when it was first seen to have ended."""
        dataset = self.call("/v1/datasets", table(self.rng, self.rng.choice([50, 300, 3000])), key)
        algorithm = self.rng.choice(["cpnet", "additive", "hyperplane"])
        request = {"dataset_id": dataset["id"], "target": "y", "algorithm": algorithm, "time_limit_s": 0.2}
        job = self.call("/v1/jobs", request, key)
        deadline = time.monotonic() + PATIENCE_S
        while not job["finished_at"]:
            assert time.monotonic() < deadline, job
            job = self.call(f"/v1/jobs/{job['id']}?wait=1")
        return dataset, job


def wreak_havoc(replicas: list[Server], database: Cluster, rng: random.Random, done: threading.Event) -> Counter[str]:
    blows: Counter[str] = Counter()
    thaws = []
    due: list[str] = []
    while not done.wait(rng.uniform(0.2, 2)):
        due = due or rng.sample(["kills", "kills", "freezes", "freezes", "database crashes"], 5)
        blow, replica = due.pop(), rng.choice(replicas)
        blows[blow] += 1
        if blow == "kills":
            replica.kill()
            replica.start()
        elif blow == "freezes":
            replica.process.send_signal(signal.SIGSTOP)
            thaws.append(threading.Timer(rng.uniform(0.5, 3) * LEASE_S, replica.process.send_signal, [signal.SIGCONT]))
            thaws[-1].start()
        else:
            database.crash()
            time.sleep(rng.uniform(0, 1))
            database.start()
    for thaw in thaws:
        thaw.join()
    return blows


def check(client: Client, acknowledged: list[tuple[Json, Json]], database: Cluster) -> None:
    for dataset, job in acknowledged:
        assert job["status"] == "succeeded" and client.call(f"/v1/jobs/{job['id']}") == job, job
        assert client.call(f"/v1/models/{job['model_id']}")["job_id"] == job["id"]
        assert client.call(f"/v1/datasets/{dataset['id']}") == dataset
        assert len(client.call(f"/v1/datasets/{dataset['id']}/rows?after={dataset['rows'] - 1}")["results"]) == 1
    for stored in ("datasets", "jobs", "models"):
        assert int(database.sql(f"SELECT count(*) FROM {stored}")) == len(acknowledged), stored


def main(jobs: int, seed: int) -> None:
    with cluster() as database, ExitStack() as stack, ThreadPoolExecutor(CLIENTS + 1) as pool:
        flags = ["--database-url", database.url, "--lease-s", str(LEASE_S)]
        replicas = [stack.enter_context(serving(*flags)) for _ in range(3)]
        done, began = threading.Event(), time.perf_counter()
        havoc = pool.submit(wreak_havoc, replicas, database, random.Random(seed), done)

        def one_job(number: int) -> tuple[Json, Json]:
            return Client(replicas, random.Random(f"{seed} {number}")).one_job(f"job-{number}")

        try:
            acknowledged = list(pool.map(one_job, range(jobs)))
        finally:
            done.set()
        seconds, blows = time.perf_counter() - began, havoc.result()
        check(Client(replicas, random.Random(seed)), acknowledged, database)
    again = sum(job["attempts"] > 1 for _, job in acknowledged)
    print_row(f"{jobs} jobs in {seconds:.0f} s", dict(blows), f"{again} ran again", "each ended once, with one model")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    main(**vars(parser.parse_args()))
