"""SQLite beside PostgreSQL: the cost of counting drift, small jobs a second, and lists of many models. It needs wrk.

python -m bench.stores [--models N]
"""

import argparse
import contextlib
import random
import sqlite3
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from bench.harness import PROGRAM, Server, print_row, serving
from bench.postgres import Cluster, cluster
from bench.serving import ROWS, TABLE, wrk
from bench.stress import table

JOBS = 600
LISTS = [
    "name=card-77777",
    "tag=team:7",
    "tag=team:7&tag=week:3&order=newest",
    "target=y&algorithm=cpnet&order=newest",
    "tag=team:7&algorithm=additive",
    "tag=team:7&created_after=2026-01-20&created_before=2026-01-27",
]


def drift(store: str, *flags: str) -> None:
    with serving(*flags) as counting, serving(*flags, "--no-drift") as plain:
        urls = []
        for server in (counting, plain):
            model = server.get(f"/v1/models/{server.train(TABLE.read_bytes())['model_id']}")
            urls.append(f"{server.url}/v1/models/{model['id']}/predict")
        body = {"rows": [{feature["name"]: ROWS[0][feature["name"]] for feature in model["features"]}]}
        rates = [[wrk(url, body)[0] for url in urls] for _ in range(7)]
    with_it, without = (median(side) for side in zip(*rates, strict=True))
    share = median(one / other for one, other in rates)
    print_row(f"single-row predict on {store}", f"{with_it:,.0f}/s", f"{without:,.0f}/s without drift", f"{share:.1%}")


def jobs_per_second(*flags: str) -> float:
    with serving(*flags) as server, ThreadPoolExecutor(16) as pool:
        dataset = server.post("/v1/datasets", table(random.Random(1), 300))
        began = time.perf_counter()
        ended = pool.map(lambda seed: server.wait(server.submit(dataset, seed=seed))["status"], range(JOBS))
        assert set(ended) == {"succeeded"}
        return JOBS / (time.perf_counter() - began)


def multiply(server: Server, count: int) -> None:
    """Copies a trained model within the database, since an import for each would take minutes."""
    server.train(table(random.Random(1), 300))
    server.kill()
    with contextlib.closing(sqlite3.connect(server.folder / "hyperplain.sqlite")) as database, database:
        definition, origin = database.execute("SELECT definition, origin FROM models").fetchone()
        shared = [term for (term,) in database.execute("SELECT term FROM model_terms")]
        for seq in range(2, count + 1):
            created_at = f"2026-01-{1 + 30 * seq // count:02}T00:00:00.000Z"
            insert = "INSERT INTO models (seq, id, created_at, definition, origin) VALUES (?, ?, ?, ?, ?)"
            database.execute(insert, (seq, str(uuid.uuid4()), created_at, definition, origin))
            own = [f"name:card-{seq}", f"tag:team:{seq % 10}", f"tag:week:{seq % 53}"]
            terms = shared + [term.encode() for term in own]
            database.executemany("INSERT INTO model_terms VALUES (?, ?)", [(term, seq) for term in terms])


def milliseconds(server: Server, path: str) -> float:
    def once() -> float:
        began = time.perf_counter()
        server.send("GET", path)
        return 1e3 * (time.perf_counter() - began)

    return median(once() for _ in range(21))


def lists(count: int, database: Cluster) -> None:
    with serving() as local:
        multiply(local, count)
        began = time.perf_counter()
        copy = [str(PROGRAM), "copy", "--data-dir", str(local.folder), "--database-url", database.url]
        subprocess.run(copy, check=True, stdout=subprocess.DEVNULL)
        size = database.sql("SELECT pg_size_pretty(pg_database_size(current_database()))")
        print_row(f"copying {count:,} models", f"{time.perf_counter() - began:.0f} s", size)
        local.start()
        print_row("list", "found", "SQLite, ms", "PostgreSQL, ms")
        with serving("--database-url", database.url) as shared:
            for query in LISTS:
                times = [f"{milliseconds(server, f'/v1/models?{query}'):.1f}" for server in (local, shared)]
                print_row(f"`{query}`", len(shared.get(f"/v1/models?{query}")["results"]), *times)


def main(models: int) -> None:
    with cluster() as database:
        shared = ("--database-url", database.url)
        drift("SQLite")
        drift("PostgreSQL", *shared)
        rates = [(jobs_per_second(), jobs_per_second(*shared)) for _ in range(3)]
        local, remote = (median(side) for side in zip(*rates, strict=True))
        print_row("small jobs", f"{local:.0f}/s on SQLite", f"{remote:.0f}/s on PostgreSQL", f"{remote / local:.0%}")
    with cluster() as database:
        lists(models, database)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=100_000)
    main(**vars(parser.parse_args()))
