"""How well cards of a few lines do on unseen rows, beside logistic or ridge regression and XGBoost on the same folds.

python -m bench.field FOLDER [--regression]

FOLDER holds tables with the target last, and folds/NAME.txt gives each row's test fold as one digit.
"""

import argparse
import io
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRegressor

from bench.harness import Json, Server, print_row, serving

# A single row that is given no chance would otherwise decide a table's log-loss.
LEAST_CHANCE = 0.001

# From training and test rows to each class's probabilities, or to one column of values.
Learner = Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame]


def ours(server: Server, request: Json, training: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    job = server.train(training.to_csv(index=False).encode(), **request)
    reply = server.post(f"/v1/models/{job['model_id']}/predict", test.to_csv(index=False).encode())
    return pd.DataFrame([row.get("probabilities") or {"value": row["value"]} for row in reply["predictions"]])


def peer(model: Json, is_regression: bool, training: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    typed = pd.read_csv(io.StringIO(pd.concat([training, test]).iloc[:, :-1].to_csv(index=False)))
    inputs = pd.get_dummies(typed).to_numpy(float)
    seen, unseen = inputs[: len(training)], inputs[len(training) :]
    if is_regression:
        return pd.DataFrame({"value": model.fit(seen, training.iloc[:, -1].astype(float)).predict(unseen)})
    classes, labels = np.unique(training.iloc[:, -1], return_inverse=True)
    return pd.DataFrame(model.fit(seen, labels).predict_proba(unseen), columns=classes)


def learners(server: Server, is_regression: bool) -> dict[str, Learner]:
    linear = Ridge() if is_regression else LogisticRegression(max_iter=1000)
    pipeline = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler(), linear)
    trees = (XGBRegressor if is_regression else XGBClassifier)(n_estimators=200, max_depth=4, learning_rate=0.05)
    requests: dict[str, Json] = {
        "additive": {"algorithm": "additive"},
        "cpnet": {},
        "cpnet, log_loss": {"params": {"objective": "log_loss"}},
    }
    if is_regression:
        requests = {"additive": {"task": "regression"}}
    return {
        **{name: partial(ours, server, request) for name, request in requests.items()},
        "ridge regression" if is_regression else "logistic regression": partial(peer, pipeline, is_regression),
        "XGBoost": partial(peer, trees, is_regression),
    }


def figures(truths: Json, predicted: pd.DataFrame, is_regression: bool) -> dict[str, float]:
    if is_regression:
        return {"R²": r2_score(truths.astype(float), predicted["value"])}
    own_chances = predicted.to_numpy()[np.arange(len(truths)), predicted.columns.get_indexer(truths)]
    return {
        "AUC": float(np.mean([roc_auc_score(truths == label, predicted[label]) for label in predicted])),
        "log-loss": -np.log(own_chances.clip(LEAST_CHANCE)).mean(),
        "likeliest class right": (predicted.idxmax(axis=1).to_numpy() == truths).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--regression", action="store_true")
    arguments = parser.parse_args()
    results = []
    with serving() as server:
        for path in sorted(arguments.folder.glob("*.csv")):
            table = pd.read_csv(path, dtype=str, keep_default_na=False)
            folds = np.array(list((path.parent / "folds" / f"{path.stem}.txt").read_text().strip()))
            for name, learner in learners(server, arguments.regression).items():
                for fold in np.unique(folds):
                    test = table[folds == fold]
                    began = time.monotonic()
                    predicted = learner(table[folds != fold], test)
                    seconds = time.monotonic() - began
                    reached = figures(test.iloc[:, -1].to_numpy(), predicted, arguments.regression)
                    results.append({"learner": name, **reached, "seconds": seconds})
    means = pd.DataFrame(results).groupby("learner", sort=False).mean()
    print_row("learner", *means.columns)
    for row in means.itertuples():
        print_row(row[0], *(f"{figure:.3f}" for figure in row[1:]))


if __name__ == "__main__":
    main()
