"""Cards for a time to an event and for a rate, beside a regression on every column and XGBoost.

python -m bench.events survival|rate [FOLDER]

With FOLDER, it gives the mean figure on unseen rows. FOLDER is as for bench.field, and its tables have the time at
risk as their last column but one. Without it, it gives the time to fit a million generated rows.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xgboost
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import d2_tweedie_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench.harness import Json, Server, print_row, serving

Numbers = NDArray[np.float64]


def request_for(task: str, table: pd.DataFrame) -> Json:
    return {"task": task, "duration_column" if task == "survival" else "exposure_column": table.columns[-2]}


def ours(server: Server, task: str, training: pd.DataFrame, test: pd.DataFrame) -> Numbers:
    """Like the peers, it gives each test row's score or rate."""
    model = server.train(training.to_csv(index=False).encode(), **request_for(task, training))["model_id"]
    reply = server.post(f"/v1/models/{model}/predict", test.to_csv(index=False).encode())
    return np.array([row["score" if task == "survival" else "value"] for row in reply["predictions"]])


def regression(task: str, inputs: Numbers, times: Numbers, events: Numbers, unseen: Numbers) -> Numbers:
    scaler = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    inputs, unseen = scaler.fit_transform(inputs), scaler.transform(unseen)
    if task == "rate":
        return np.asarray(PoissonRegressor(alpha=1e-3, max_iter=500).fit(inputs, events / times, times).predict(unseen))
    varies = inputs.std(axis=0) > 0
    table = pd.DataFrame(inputs[:, varies]).assign(time=times, event=events)
    cox = CoxPHFitter(penalizer=0.01).fit(table, "time", "event")
    return np.asarray(unseen[:, varies] @ cox.params_.to_numpy())


def trees(task: str, inputs: Numbers, times: Numbers, events: Numbers, unseen: Numbers) -> Numbers:
    if task == "rate":
        objective, table = "count:poisson", xgboost.DMatrix(inputs, events / times, weight=times)
    else:
        objective, table = "survival:cox", xgboost.DMatrix(inputs, np.where(events > 0, times, -times))
    booster = xgboost.train({"objective": objective, "max_depth": 3, "eta": 0.05}, table, 200)
    return np.asarray(booster.predict(xgboost.DMatrix(unseen)), float)


def figure(task: str, times: Numbers, events: Numbers, predicted: Numbers) -> float:
    if task == "rate":
        return float(d2_tweedie_score(events / times, predicted, sample_weight=times, power=1))
    return float(concordance_index(times, -predicted, events))


def on_unseen_rows(server: Server, task: str, folder: Path) -> None:
    results = []
    for path in sorted(folder.glob("*.csv")):
        table = pd.read_csv(path)
        folds = np.array(list((folder / "folds" / f"{path.stem}.txt").read_text().strip()))
        inputs = pd.get_dummies(table.iloc[:, :-2]).to_numpy(float)
        times, events = table.iloc[:, -2:].to_numpy(float).T
        for is_test in (folds == fold for fold in np.unique(folds)):
            given = (task, inputs[~is_test], times[~is_test], events[~is_test], inputs[is_test])
            predictions = [ours(server, task, table[~is_test], table[is_test]), regression(*given), trees(*given)]
            results.append([figure(task, times[is_test], events[is_test], own) for own in predictions])
    print_row("card", "regression", "XGBoost")
    print_row(*(f"{mean:.4f}" for mean in np.mean(results, axis=0)))


def time_to_fit(server: Server, task: str) -> None:
    rng = np.random.default_rng(0)
    hidden = 0.7 * (rng.normal(size=(1_000_000, 1)) + rng.normal(size=(1_000_000, 20)))
    rates = 0.2 * np.exp(hidden[:, :10] @ rng.normal(scale=0.3, size=10))
    inputs, times = np.round(50 * np.exp(hidden), 1), np.round(rng.uniform(0.1, 5, len(rates)), 3)
    events = rng.poisson(rates * times).astype(float)
    if task == "survival":
        waits = np.round(rng.exponential(1 / rates), 3) + 0.001
        times, events = np.minimum(times, waits), (waits <= times).astype(float)
    table = pd.DataFrame(inputs).add_prefix("x").assign(any=events > 0, time=times, y=events)
    dataset = server.post("/v1/datasets", table.to_csv(index=False).encode())
    seconds = []
    for request in [{"target": "any"}, request_for(task, table)]:
        began = time.monotonic()
        job = server.wait(server.submit(dataset, algorithm="additive", features=list(table)[:20], **request))
        seconds.append(time.monotonic() - began)
        assert job["stop_reason"] == "converged", job
    began = time.monotonic()
    regression(task, inputs, times, events, inputs[:1])
    print_row("two classes, s", f"{task}, s", "regression, s")
    print_row(*(f"{own:.2f}" for own in [*seconds, time.monotonic() - began]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["survival", "rate"])
    parser.add_argument("folder", type=Path, nargs="?")
    arguments = parser.parse_args()
    with serving() as server:
        if arguments.folder:
            on_unseen_rows(server, arguments.task, arguments.folder)
        else:
            time_to_fit(server, arguments.task)


if __name__ == "__main__":
    main()
