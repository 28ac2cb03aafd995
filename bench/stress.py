"""Hard kills under load, then many jobs from many clients. It fails if anything acknowledged is lost.

python -m bench.stress [--kills N] [--jobs N] [--seed N]
"""

import argparse
import contextlib
import hashlib
import http.client
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from bench.harness import Json, Server, memory_mb, print_row, serving

CLIENTS = 32


def table(rng: random.Random, rows: int) -> bytes:
    lines = (f"{n % 7},{rng.random():.6f},{'ab'[n % 7 > 3 or rng.random() < 0.1]}\n" for n in range(rows))
    return ("step,level,y\n" + "".join(lines)).encode()


def work_until_killed(server: Server, rng: random.Random, files: list[bytes], acknowledged: dict[str, Json]) -> None:
    with contextlib.suppress(OSError, http.client.HTTPException):
        while True:
            file = rng.choice(files)
            dataset = server.post("/v1/datasets", file)
            assert dataset["sha256"] == hashlib.sha256(file).hexdigest()
            acknowledged[f"/v1/datasets/{dataset['id']}"] = dataset
            job = server.submit(dataset, algorithm=rng.choice(["cpnet", "hypercube"]), time_limit_s=0.05)
            acknowledged[f"/v1/jobs/{job['id']}"] = {"request": job["request"]}
            if model := server.get(f"/v1/jobs/{job['id']}?wait=0.1")["model_id"]:
                acknowledged[f"/v1/models/{model}"] = {"job_id": job["id"]}


def kills(count: int, rng: random.Random) -> None:
    # The largest spans several chunks, so that some kills land in the middle of its write.
    files = [table(rng, rows) for rows in (50, 200, 500, 2000, 140_000)]
    acknowledged: dict[str, Json] = {}
    with serving() as server:
        for _ in range(count):
            with ThreadPoolExecutor(3) as pool:
                clients = [
                    pool.submit(work_until_killed, server, random.Random(rng.random()), files, acknowledged)
                    for _ in range(3)
                ]
                time.sleep(rng.uniform(0, 0.4))
                server.kill()
            for client in clients:
                client.result()
            server.start()
        jobs = [server.wait(job) for job in server.every("/v1/jobs")]
        for path, fields in acknowledged.items():
            assert fields.items() <= server.get(path).items(), path
        for dataset in server.every("/v1/datasets"):
            assert len(server.get(f"/v1/datasets/{dataset['id']}/rows?after={dataset['rows'] - 1}")["results"]) == 1
        endings = Counter(job["error"]["code"] if job["error"] else job["status"] for job in jobs)
        assert endings.keys() <= {"succeeded", "interrupted"}, endings
        assert {job["model_id"] for job in jobs} - {None} == {model["id"] for model in server.every("/v1/models")}
        assert server.sql("PRAGMA integrity_check") == [("ok",)]
        assert server.sql("PRAGMA foreign_key_check") == []
    print_row(f"{count} kills", f"{len(acknowledged)} acknowledged things all there", dict(endings), "integrity ok")


def crowd(count: int, rng: random.Random) -> None:
    with serving() as server:
        dataset = server.post("/v1/datasets", table(rng, 300))
        memory, lock = [], threading.Lock()

        def one_job(seed: int) -> str:
            job = server.wait(server.submit(dataset, seed=seed))
            server.labels(job["model_id"], [{"step": 1, "level": 0.5}])
            with lock:
                memory.append(memory_mb(server.process.pid))
            return str(job["status"])

        began = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            assert set(pool.map(one_job, range(count))) == {"succeeded"}
    quarters = ", ".join(f"{memory[count * quarter // 4 - 1]:.0f}" for quarter in range(1, 5))
    print_row(
        f"{count} jobs from {CLIENTS} clients",
        f"{time.perf_counter() - began:.1f} s, no error",
        f"MB after each quarter: {quarters}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    kills(arguments.kills, random.Random(arguments.seed))
    crowd(arguments.jobs, random.Random(arguments.seed))
