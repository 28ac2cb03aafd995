"""Growth `exact`: how often it ends with a proof, its loss beside two heuristics', and how it does on unseen rows.

python -m bench.exact [--peers | --unseen] [--limit SECONDS] TABLE.csv ...

A table has two classes in its last column. FasterRisk takes minutes on a table of some thousand rows.
"""

import argparse
import contextlib
import io
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from fasterrisk.fasterrisk import RiskScoreOptimizer
from imodels import FastRiskScoreClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from bench.harness import Json, Server, print_row, serving

SIZES = [3, 4, 5, 7]
MAX_POINTS = 5


def as_flags(table: pd.DataFrame) -> pd.DataFrame:
    """Each number above each of its deciles, and each level, as different columns of 0 and 1 that are not constant."""
    flags = []
    for _, column in table.items():
        if pd.api.types.is_numeric_dtype(column):
            flags += [column > cut for cut in column.quantile(np.arange(1, 10) / 10, interpolation="higher")]
        else:
            flags += [column == level for level in column.dropna().unique()[int(column.nunique() == 2) :]]
    distinct = np.unique(np.array(flags, int), axis=0)
    return pd.DataFrame(distinct[distinct.std(axis=1) > 0].T).add_prefix("x")


def at_the_best_scale(totals: Json, labels: Json) -> float:
    column = np.asarray(totals, float)[:, None]
    return float(log_loss(labels, LogisticRegression(C=1e9, tol=1e-9).fit(column, labels).predict_proba(column)))


def fasterrisk(flags: pd.DataFrame, labels: Json, size: int) -> Json:
    optimizer = RiskScoreOptimizer(flags.to_numpy(float), 2.0 * labels - 1, k=size, lb=-MAX_POINTS, ub=MAX_POINTS)
    with contextlib.redirect_stdout(io.StringIO()):
        optimizer.optimize()
    return flags.to_numpy() @ optimizer.get_models(0)[2]


def fast_risk_score(flags: pd.DataFrame, labels: Json, size: int) -> Json:
    return FastRiskScoreClassifier(k=size, max_points=MAX_POINTS).fit(flags, labels).decision_function(flags)


def in_training(server: Server, table: pd.DataFrame, limit: float, with_peers: bool) -> list[dict[str, float]]:
    flags, labels = as_flags(table.iloc[:, :-1]), (table.iloc[:, -1] == table.iloc[0, -1]).to_numpy(int)
    file = flags.assign(y=labels).to_csv(index=False).encode()
    results = []
    for size in SIZES:
        params = {"growth": "exact", "objective": "log_loss", "max_terms": size, "max_points": MAX_POINTS}
        progress = server.train(file, params=params, time_limit_s=limit)["progress"]
        loss = progress["loss_bounds"]["primal"]
        result = {"size": size, "proven": progress["proven_optimal"], "loss": loss, "s": progress["elapsed_s"]}
        for name, peer in [("FasterRisk", fasterrisk), ("FastRiskScore", fast_risk_score)] if with_peers else []:
            began = time.monotonic()
            totals = peer(flags, labels, size)
            seconds, own = time.monotonic() - began, at_the_best_scale(totals, labels)
            result |= {f"{name}: loss": own, f"{name}: as good": own < loss + 1e-6, f"{name}: s": seconds}
        results.append(result)
    return results


def on_unseen_rows(server: Server, table: pd.DataFrame, limit: float) -> list[dict[str, float]]:
    """Each against the default growth with as many conditions on one column, on the same five folds."""
    file = table.to_csv(index=False).encode()
    results = []
    for size in (3, 5):
        result: dict[str, float] = {"size": size}
        for objective, figure in [("log_loss", "score_auc"), ("errors", "accuracy")]:
            for growth in ("exact", "refit"):
                params = {"growth": growth, "objective": objective, "max_terms": size, "max_features": 1}
                job = server.train(file, params=params, evaluation={"folds": 5}, time_limit_s=limit)
                result[f"{growth}: {figure}"] = job["metrics"]["evaluation"][figure]
        results.append(result)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--unseen", action="store_true")
    parser.add_argument("--limit", type=float, default=30)
    arguments = parser.parse_args()
    measure = on_unseen_rows if arguments.unseen else partial(in_training, with_peers=arguments.peers)
    with serving() as server:
        results = [own for path in arguments.tables for own in measure(server, pd.read_csv(path), arguments.limit)]
    by_size = pd.DataFrame(results).groupby("size")
    means = by_size.mean()
    times = [name for name in means if name == "s" or name.endswith(": s")]
    means[times] = by_size[times].median()
    print_row("size", *means.columns)
    for row in means.itertuples():
        print_row(row[0], *(f"{figure:.4f}" for figure in row[1:]))


if __name__ == "__main__":
    main()
