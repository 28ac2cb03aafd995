"""How well cards do on unseen rows, how large they are and how long they take, beside other tools on the same folds.

python -m bench.field FOLDER [--regression]

FOLDER holds tables with the target last, and folds/NAME.txt gives each row's test fold as one digit.
"""

import argparse
import io
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from imodels import FastRiskScoreClassifier
from optbinning import BinningProcess
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRegressor

from bench.harness import Json, Server, print_row, serving

# A single row that is given no chance would otherwise decide a table's log-loss.
LEAST_CHANCE = 0.001


@dataclass
class Outcome:
    # Each class's probabilities on the test rows, or one column of values.
    predicted: pd.DataFrame
    # Of the fit alone, with the table already read.
    seconds: float
    # A card's columns, and its ranges, groups and gaps that hold training rows.
    columns: float = np.nan
    ranges: float = np.nan


# From training and test rows.
Learner = Callable[[pd.DataFrame, pd.DataFrame], Outcome]


def ours(server: Server, request: Json, training: pd.DataFrame, test: pd.DataFrame) -> Outcome:
    dataset = server.post("/v1/datasets", training.to_csv(index=False).encode())
    began = time.monotonic()
    job = server.wait(server.submit(dataset, **request))
    seconds = time.monotonic() - began
    model = server.get(f"/v1/models/{job['model_id']}")
    reply = server.post(f"/v1/models/{model['id']}/predict", test.to_csv(index=False).encode())
    predicted = pd.DataFrame([row.get("probabilities") or {"value": row["value"]} for row in reply["predictions"]])
    ranges = sum(line["rows"] > 0 for line in model["metrics"].get("by_line", []))
    return Outcome(predicted, seconds, len(model["features"]), ranges)


def typed_inputs(training: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """The columns of both without the target, with the types that pandas gives them."""
    return pd.read_csv(io.StringIO(pd.concat([training, test]).iloc[:, :-1].to_csv(index=False)))


def fitted(model: Json, is_regression: bool, inputs: Json, targets: Json) -> Outcome:
    """`inputs` has the training rows, for which there are `targets`, and then the test rows."""
    seen, unseen = inputs[: len(targets)], inputs[len(targets) :]
    classes, labels = np.unique(targets, return_inverse=True)
    began = time.monotonic()
    model.fit(seen, targets.astype(float) if is_regression else labels)
    seconds = time.monotonic() - began
    if is_regression:
        return Outcome(pd.DataFrame({"value": model.predict(unseen)}), seconds)
    return Outcome(pd.DataFrame(model.predict_proba(unseen), columns=classes), seconds)


def on_dummies(model: Json, is_regression: bool, training: pd.DataFrame, test: pd.DataFrame) -> Outcome:
    inputs = pd.get_dummies(typed_inputs(training, test)).to_numpy(float)
    return fitted(model, is_regression, inputs, training.iloc[:, -1])


def fast_risk_score(training: pd.DataFrame, test: pd.DataFrame) -> Outcome:
    model = FastRiskScoreClassifier(k=8)
    outcome = fitted(model, False, typed_inputs(training, test), training.iloc[:, -1])
    columns = {rule[0] for rule, points in zip(model.binarizer_.rules_, model.coef_, strict=True) if points}
    # Each of its conditions parts one more range from its column.
    return Outcome(outcome.predicted, outcome.seconds, len(columns), len(columns) + len(model.points_))


def optbinning_card(training: pd.DataFrame, test: pd.DataFrame) -> Outcome:
    """A logistic regression on the weights of evidence of the ten columns with most information value."""
    inputs = typed_inputs(training, test)
    categories = list(inputs.select_dtypes(exclude="number"))
    inputs = inputs.astype(dict.fromkeys(categories, object))
    criteria = {"iv": {"strategy": "highest", "top": 10}}
    binning = BinningProcess(list(inputs), categorical_variables=categories, selection_criteria=criteria)
    outcome = fitted(make_pipeline(binning, LogisticRegression()), False, inputs, training.iloc[:, -1])
    chosen = binning.summary().query("selected")
    return Outcome(outcome.predicted, outcome.seconds, len(chosen), chosen["n_bins"].sum())


def learners(server: Server, classes: int | None) -> dict[str, Learner]:
    """`classes` is None for an amount."""
    is_regression = classes is None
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
    cards: dict[str, Learner] = {"FastRiskScore": fast_risk_score, "optbinning": optbinning_card}
    return {
        **{name: partial(ours, server, request) for name, request in requests.items()},
        **(cards if classes == 2 else {}),
        "ridge regression" if is_regression else "logistic regression": partial(on_dummies, pipeline, is_regression),
        "XGBoost": partial(on_dummies, trees, is_regression),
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
    results: list[dict[str, Json]] = []
    with serving() as server:
        for path in sorted(arguments.folder.glob("*.csv")):
            table = pd.read_csv(path, dtype=str, keep_default_na=False)
            folds = np.array(list((path.parent / "folds" / f"{path.stem}.txt").read_text().strip()))
            classes = None if arguments.regression else table.iloc[:, -1].nunique()
            for name, learner in learners(server, classes).items():
                # The first fit in a process may compile the peer's code, and is not counted.
                if all(result["learner"] != name for result in results):
                    learner(table, table)
                for fold in np.unique(folds):
                    test = table[folds == fold]
                    outcome = learner(table[folds != fold], test)
                    reached = figures(test.iloc[:, -1].to_numpy(), outcome.predicted, arguments.regression)
                    sizes = {"columns": outcome.columns, "ranges": outcome.ranges, "seconds": outcome.seconds}
                    results.append({"learner": name, **reached, **sizes})
    means = pd.DataFrame(results).groupby("learner", sort=False).mean()
    print_row("learner", *means.columns)
    for row in means.itertuples():
        print_row(row[0], *(f"{figure:.3f}" for figure in row[1:]))


if __name__ == "__main__":
    main()
