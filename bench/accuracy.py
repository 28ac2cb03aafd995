"""Test accuracy and time to fit at 8 terms: CPNet against FasterRisk, FIGS and CART, on the same folds.

python -m bench.accuracy [--folds FOLDER] TABLE.csv ...

A table has two classes in its last column. FOLDER/NAME.txt may hold one digit for each row: its
fold. Otherwise five stratified folds are drawn.
"""

import argparse
import contextlib
import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer
from imodels import FIGSClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from bench.harness import Server, print_row, serving

TERMS = 8
# FasterRisk needs 0/1 columns, and its time grows with both their number and the rows.
THRESHOLDS = 10
FASTERRISK_ROWS = 5000

Array = Any
Peer = Callable[[Array, Array, Array], Array]


def fasterrisk(training: Array, labels: Array, testing: Array) -> Array:
    quantiles = np.linspace(0, 1, THRESHOLDS + 2)[1:-1]
    cuts = []
    for column, values in enumerate(training.T):
        distinct = np.unique(values)
        few = distinct if len(distinct) <= THRESHOLDS + 1 else np.unique(np.quantile(values, quantiles))
        cuts += [(column, cut) for cut in few if cut < distinct[-1]]
    bits = [
        np.column_stack([rows[:, column] <= cut for column, cut in cuts]).astype(float) for rows in (training, testing)
    ]
    some = np.random.default_rng(0).permutation(len(labels))[:FASTERRISK_ROWS]
    optimizer = RiskScoreOptimizer(bits[0][some], 2.0 * labels[some] - 1, k=TERMS)
    with contextlib.redirect_stdout(io.StringIO()):
        optimizer.optimize()
    return RiskScoreClassifier(*optimizer.get_models(0)).predict(bits[1]) > 0


def figs(training: Array, labels: Array, testing: Array) -> Array:
    return FIGSClassifier(max_rules=TERMS).fit(training, labels).predict(testing)


def cart(training: Array, labels: Array, testing: Array) -> Array:
    return DecisionTreeClassifier(max_leaf_nodes=TERMS + 1, random_state=0).fit(training, labels).predict(testing)


PEERS: dict[str, Peer] = {"FasterRisk": fasterrisk, "FIGS": figs, "CART": cart}


def one_fold(server: Server, table: pd.DataFrame, is_tested: Array) -> list[tuple[float, float]]:
    """The accuracy and the seconds of CPNet, and then of each peer. CPNet's time includes the upload."""
    training, testing = (table[rows].to_csv(index=False).encode() for rows in (~is_tested, is_tested))
    began = time.perf_counter()
    job = server.train(training, params={"max_terms": TERMS})
    seconds = time.perf_counter() - began
    results = [(np.mean(server.labels(job["model_id"], testing) == table.iloc[is_tested, -1].astype(str)), seconds)]
    places = pd.get_dummies(table.iloc[:, :-1]).to_numpy(float)
    labels = (table.iloc[:, -1] == table.iloc[0, -1]).to_numpy(int)
    for peer in PEERS.values():
        began = time.perf_counter()
        predicted = peer(places[~is_tested], labels[~is_tested], places[is_tested])
        results.append((np.mean(predicted == labels[is_tested]), time.perf_counter() - began))
    return results


def test_masks(file: Path, table: pd.DataFrame, folder: Path | None) -> list[Array]:
    if folder:
        digits = np.array(list((folder / f"{file.stem}.txt").read_text().strip()))
        return [digits == digit for digit in np.unique(digits)]
    splits = StratifiedKFold(5, shuffle=True, random_state=0).split(table, table.iloc[:, -1])
    return [np.isin(np.arange(len(table)), tested) for _, tested in splits]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--folds", type=Path)
    arguments = parser.parse_args()
    names = ["CPNet", *PEERS]
    print_row("table", *(f"{name} %" for name in names), *(f"{name} s" for name in names))
    print_row(*["---"] * (1 + 2 * len(names)))

    def show(name: str, means: Array) -> None:
        print_row(name, *(f"{100 * accuracy:.1f}" for accuracy in means[:, 0]), *(f"{s:.2f}" for s in means[:, 1]))

    means = []
    with serving() as server:
        for file in arguments.tables:
            table = pd.read_csv(file)
            means.append(
                np.mean([one_fold(server, table, mask) for mask in test_masks(file, table, arguments.folds)], 0)
            )
            show(file.stem, means[-1])
    show("mean", np.mean(means, 0))


if __name__ == "__main__":
    main()
