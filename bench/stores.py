"""SQLite beside PostgreSQL: the cost of counting drift, and small jobs a second. It needs wrk.

python -m bench.stores
"""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from bench.harness import print_row, serving
from bench.postgres import cluster
from bench.serving import ROWS, TABLE, wrk
from bench.stress import table

JOBS = 600


def drift(store: str, *flags: str) -> None:
    with serving(*flags) as counting, serving(*flags, "--no-drift") as plain:
        urls = []
        for server in (counting, plain):
            model = server.get(f"/v1/models/{server.train(TABLE.read_bytes())['model_id']}")
            urls.append(f"{server.url}/v1/models/{model['id']}/predict")
        body = {"rows": [{feature["name"]: ROWS[0][feature["name"]] for feature in model["features"]}]}
        # Each goes first in half of the pairs, since the machine's speed drifts.
        rates = [[wrk(url, body)[0] for url in urls[::step]][::step] for step in (1, -1) * 10]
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


def main() -> None:
    with cluster() as database:
        shared = ("--database-url", database.url)
        drift("SQLite")
        drift("PostgreSQL", *shared)
        rates = [(jobs_per_second(), jobs_per_second(*shared)) for _ in range(3)]
        local, remote = (median(side) for side in zip(*rates, strict=True))
        print_row("small jobs", f"{local:.0f}/s on SQLite", f"{remote:.0f}/s on PostgreSQL", f"{remote / local:.0%}")


if __name__ == "__main__":
    main()
