"""The time of 200 resamples of 5,000 rows by 20 columns, beside that of as many fits of 200 XGBoost trees.

python -m bench.bootstrap
"""

import time

import numpy as np
import pandas as pd
import xgboost

from bench.harness import print_row, serving
from bench.speed import generated

RESAMPLES = 200
# The peer's time for all resamples is worked out from so many.
PEER_RESAMPLES = 10


def main() -> None:
    values, labels = generated(5000, 20, 2)
    rng, began = np.random.default_rng(0), time.monotonic()
    for _ in range(PEER_RESAMPLES):
        rows = rng.integers(0, len(labels), len(labels))
        settings = {"objective": "binary:logistic", "max_depth": 4, "eta": 0.05}
        xgboost.train(settings, xgboost.DMatrix(values[rows], labels[rows]), 200)
    peer = (time.monotonic() - began) * RESAMPLES / PEER_RESAMPLES
    table = pd.DataFrame(values).add_prefix("x").assign(y=labels).to_csv(index=False).encode()
    print_row("algorithm", "s", "against XGBoost", "events")
    with serving() as server:
        for algorithm in ("additive", "cpnet"):
            job = server.train(table, algorithm=algorithm, evaluation={"bootstrap": RESAMPLES})
            assert job["metrics"]["bootstrap"]["resamples"] == RESAMPLES, job["warnings"]
            events = sum("resamples" in event for event in server.every(f"/v1/jobs/{job['id']}/events"))
            seconds = job["progress"]["elapsed_s"]
            print_row(algorithm, f"{seconds:.1f}", f"{seconds / peer:.2f}", events)


if __name__ == "__main__":
    main()
