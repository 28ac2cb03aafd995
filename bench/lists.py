"""Filtered lists of many models, on SQLite and on PostgreSQL. 100,000 models take about 8 GB of disk.

python -m bench.lists [--models N] [--folds N]
"""

import argparse
import contextlib
import os
import sqlite3
import subprocess
import time
import uuid
from datetime import datetime, timedelta
from statistics import median

from bench.harness import PROGRAM, Server, print_row, serving
from bench.postgres import cluster
from bench.serving import TABLE

QUERIES = [
    "name=card-777",
    "tag=team:7&algorithm=additive",
    "tag=team:7",
    "tag=team:7&tag=week:3&order=newest",
    "target=diagnosis&algorithm=cpnet&order=newest",
    "tag=team:7&created_after=2026-01-20&created_before=2026-01-27",
    "created_after=2026-01-02&order=newest",
    "target=diagnosis&algorithm=cpnet&tag=half:0&tag=team:7",
    "tag=half:0&tag=odd:yes",
]


def multiply(server: Server, count: int) -> None:
    """Copies its one model within the database, over 30 days, since an import for each would take too long."""
    with contextlib.closing(sqlite3.connect(server.folder / "hyperplain.sqlite")) as database, database:
        definition, origin = database.execute("SELECT definition, origin FROM models").fetchone()
        shared = [term for (term,) in database.execute("SELECT term FROM model_terms")]
        for table in ("model_terms", "drift_references", "models"):
            database.execute(f"DELETE FROM {table}")
        for seq in range(1, count + 1):
            created_at = (datetime(2026, 1, 1) + timedelta(30) * seq / count).isoformat("T", "milliseconds") + "Z"
            insert = "INSERT INTO models (seq, id, created_at, definition, origin) VALUES (?, ?, ?, ?, ?)"
            database.execute(insert, (seq, str(uuid.uuid4()), created_at, definition, origin))
            own = [f"name:card-{seq}", f"tag:team:{seq % 10}", f"tag:week:{seq % 53}", f"tag:half:{seq % 2}"]
            own.append(f"tag:odd:{'yes' if seq % 2 else 'no'}")
            terms = shared + [term.encode() for term in own]
            database.executemany("INSERT INTO model_terms VALUES (?, ?)", [(term, seq) for term in terms])


def milliseconds(server: Server, query: str) -> float:
    """Until the last byte, on a new connection. Every request asks the database."""

    def once() -> float:
        began = time.perf_counter()
        server.send("GET", f"/v1/models?{query}")
        return 1e3 * (time.perf_counter() - began)

    return median(once() for _ in range(21))


def main(models: int, folds: int | None) -> None:
    with serving() as local, cluster() as database:
        job = local.train(TABLE.read_bytes(), evaluation=folds and {"folds": folds})
        size = len(local.send("GET", f"/v1/models/{job['model_id']}"))
        local.kill()
        multiply(local, models)

        began = time.perf_counter()
        copy = [str(PROGRAM), "copy", "--data-dir", str(local.folder), "--database-url", database.url]
        subprocess.run(copy, check=True, stdout=subprocess.DEVNULL)
        stored = database.sql("SELECT pg_size_pretty(pg_database_size(current_database()))")
        print_row(f"copying {models:,} models of {size / 1000:.0f} kB", f"{time.perf_counter() - began:.0f} s", stored)
        database.sql("CHECKPOINT")
        os.sync()

        local.start()
        print_row("list", "on the page", "SQLite, ms", "PostgreSQL, ms")
        with serving("--database-url", database.url) as shared:
            for query in QUERIES:
                times = [f"{milliseconds(server, query):.1f}" for server in (local, shared)]
                print_row(f"`{query}`", len(shared.get(f"/v1/models?{query}")["results"]), *times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=100_000)
    parser.add_argument("--folds", type=int, help="evaluates the card, which makes it larger")
    main(**vars(parser.parse_args()))
