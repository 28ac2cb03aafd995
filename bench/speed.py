"""A default fit's time and memory on generated tables, beside 200 XGBoost trees of depth 4 on the same cores.

python -m bench.speed
"""

import time

import numpy as np
import pandas as pd
import xgboost
from numpy.typing import NDArray

from bench.harness import memory_mb, print_row, serving

# Rows, columns and classes.
SHAPES = [(30_000, 20, 2), (300_000, 20, 2), (1_000_000, 20, 2), (5_000, 2_000, 2), (30_000, 20, 100)]
TINY = b"a,b,y\n" + b"".join(b"%d,%d,%d\n" % (row, row % 7, row % 5 + row // 20 > 3) for row in range(100))


def generated(rows: int, columns: int, classes: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Skewed, correlated columns, of which ten bear on the class."""
    rng = np.random.default_rng(0)
    hidden = 0.7 * (rng.normal(size=(rows, 1)) + rng.normal(size=(rows, columns)))
    scores = hidden[:, :10] @ rng.normal(scale=0.5, size=(10, classes)) + rng.gumbel(size=(rows, classes))
    return np.round(50 * np.exp(hidden), 1), scores.argmax(axis=1)


def main() -> None:
    titles = [f"{name}, {figure}" for name in ("additive", "cpnet") for figure in ("s", "memory / doubles")]
    print_row("rows", "columns", "classes", "XGBoost, s", *titles)
    for rows, columns, classes in SHAPES:
        values, labels = generated(rows, columns, classes)
        objective = {"objective": "binary:logistic"} if classes == 2 else {"num_class": classes}
        began = time.monotonic()
        xgboost.train({**objective, "max_depth": 4, "eta": 0.05}, xgboost.DMatrix(values, labels), 200)
        cells = [f"{time.monotonic() - began:.2f}"]
        table = pd.DataFrame(values).add_prefix("x").assign(y=labels).to_csv(index=False).encode()
        with serving() as server:
            dataset = server.post("/v1/datasets", table)
            for algorithm in ("additive", "cpnet"):
                # A new process, so that the peak is this job's and not the upload's.
                server.kill()
                server.start()
                # A tiny job first, so that the program's own code and threads do not count.
                server.train(TINY, algorithm=algorithm)
                idle = memory_mb(server.process.pid)
                began = time.monotonic()
                job = server.wait(server.submit(dataset, algorithm=algorithm))
                seconds = time.monotonic() - began
                assert job["stop_reason"] in ("converged", "tolerance"), job["stop_reason"]
                grown = (memory_mb(server.process.pid, "VmHWM") - idle) * 2**20
                cells += [f"{seconds:.2f}", f"{grown / values.nbytes:.1f}"]
        print_row(f"{rows:,}", f"{columns:,}", classes, *cells)


if __name__ == "__main__":
    main()
