"""The figures of validation, against scikit-learn and scipy."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

from bench.harness import ROOT

LOANS = pd.read_csv(ROOT / "samples/loans.csv")
EARLY, LATE = LOANS[:2500], LOANS[2500:]
SCALING = {"points": 600, "odds": 20, "double": 20}
Z = stats.norm.ppf(0.975)


def as_file(frame):
    return frame.to_csv(index=False).encode()


def train(server, frame, **request):
    return server.train(as_file(frame), exclude=["applied"], **request)


def evaluate(server, model, frame, **request):
    dataset = server.post("/v1/datasets", as_file(frame))
    return server.post(f"/v1/models/{model}/evaluate", {"dataset_id": dataset["id"], **request})


def answers(server, model, frame):
    found = server.post(f"/v1/models/{model}/predict", as_file(frame))["predictions"]
    return with_risk(pd.DataFrame(found).assign(actual_label=frame["outcome"].to_numpy()))


def with_risk(found):
    risk = [own["default"] for own in found["probabilities"]]
    return found.assign(risk=risk, truth=found["actual_label"] == "default", flag=found["label"] == "default")


def held_out(server, job):
    pages = [{"next": 0, "results": []}]
    while pages[-1]["next"] is not None:
        pages.append(server.get(f"/v1/jobs/{job['id']}/predictions?after={pages[-1]['next']}"))
    return pd.DataFrame([row for page in pages for row in page["results"]])


def placements(truth, score):
    """DeLong's, from every pair of a positive and a negative row."""
    wins = np.sign(np.subtract.outer(score[truth].to_numpy(), score[~truth].to_numpy())) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


def around(parts):
    spread = Z * np.sqrt(sum(part.var(ddof=1) / len(part) for part in parts))
    return approx([parts[0].mean() - spread, parts[0].mean() + spread])


def check_flags(figures, found):
    truth, flag = found["truth"], found["flag"]
    shares = {
        "sensitivity": flag[truth],
        "specificity": ~flag[~truth],
        "ppv": truth[flag],
        "npv": ~truth[~flag],
        "false_omission_rate": truth[~flag],
        "positive_rate": flag,
    }
    for name, hits in shares.items():
        assert figures[name] == approx(hits.mean())
        assert figures[f"{name}_interval"] == approx(
            stats.binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
        )
    assert figures["brier"] == approx(metrics.brier_score_loss(truth, found["risk"]))
    assert figures["log_loss"] == approx(metrics.log_loss(truth, found["risk"]))


@pytest.mark.parametrize(
    "request_",
    [
        {"algorithm": "additive", "scaling": SCALING},
        {"algorithm": "cpnet"},
        {"algorithm": "hyperplane", "params": {"tolerance": 0.5}},
    ],
)
def test_the_figures_of_two_classes(server, request_):
    model = train(server, EARLY, positive_class="default", decision={"min_sensitivity": 0.7}, **request_)["model_id"]
    figures, found = evaluate(server, model, LATE, group_by="region"), answers(server, model, LATE)
    sign = -1 if "scaling" in request_ else 1
    truth, score = found["truth"], sign * found["score"]
    check_flags(figures, found)
    assert figures["score_auc"] == approx(metrics.roc_auc_score(truth, score))
    assert figures["score_auc_interval"] == around(placements(truth, score))
    assert figures["ks"] == approx(stats.ks_2samp(score[truth], score[~truth]).statistic)
    assert figures["brier_interval"] == around([(found["risk"] - truth) ** 2])

    assert sum(row["rows"] for row in figures["by_cutoff"]) == len(LATE)
    assert [row["sensitivity"] for row in figures["by_cutoff"] if row["chosen"]] == [figures["sensitivity"]]
    for row in figures["by_cutoff"]:
        flag = score >= sign * row["cutoff"]
        assert [row["sensitivity"], row["ppv"]] == approx(
            [metrics.recall_score(truth, flag), metrics.precision_score(truth, flag)]
        )

    bands = np.repeat(range(len(figures["calibration"])), [band["rows"] for band in figures["calibration"]])
    means = found.sort_values("risk").groupby(bands)[["risk", "truth"]].mean().to_numpy()
    assert np.array([[band["predicted"], band["observed"]] for band in figures["calibration"]]) == approx(means)

    assert [group["group"] for group in figures["groups"]] == ["east", "north", "south", "west"]
    for group in figures["groups"]:
        check_flags(group, found[LATE["region"].to_numpy() == group["group"]])


def test_two_models_are_compared_in_pairs(server):
    models = [train(server, EARLY, algorithm="additive", params={"max_terms": terms})["model_id"] for terms in (8, 2)]
    differences = evaluate(server, models[0], LATE, against=models[1])["against"]["differences"]
    own, other = (answers(server, model, LATE) for model in models)
    pairs = zip(placements(own["truth"], own["score"]), placements(other["truth"], other["score"]), strict=True)
    assert differences["score_auc"]["interval"] == around([first - second for first, second in pairs])
    assert differences["score_auc"]["interval"][0] > 0
    errors = [(found["risk"] - found["truth"]) ** 2 for found in (own, other)]
    assert differences["brier"]["interval"] == approx(stats.ttest_rel(*errors).confidence_interval(), rel=0.01)


def test_the_figures_of_repeated_folds_follow_from_their_predictions(server):
    job = train(server, LOANS, algorithm="additive", evaluation={"folds": 3, "repeats": 3})
    figures, found = job["metrics"]["evaluation"], with_risk(held_out(server, job))
    assert (found["actual_label"].to_numpy() == LOANS["outcome"].to_numpy()[found["row"] - 1]).all()
    assert found.groupby("repeat")["row"].apply(sorted).tolist() == [list(range(1, len(LOANS) + 1))] * 3
    assert found.groupby("repeat")["row"].apply(tuple).nunique() == 3
    for fold, (_, own) in zip(figures["folds"], found.groupby(["repeat", "fold"]), strict=True):
        check_flags(fold, own)
        assert fold["score_auc"] == approx(metrics.roc_auc_score(own["truth"], own["score"]))
    assert figures["score_auc"] == approx(np.mean([fold["score_auc"] for fold in figures["folds"]]))
    assert figures["brier"] == approx(metrics.brier_score_loss(found["truth"], found["risk"]))
    once = train(server, LOANS, algorithm="additive", evaluation={"folds": 3})["metrics"]["evaluation"]
    for name in ("score_auc_interval", "specificity_interval"):
        assert np.ptp(figures[name]) == approx(np.ptp(once[name]), rel=0.15)


def test_the_figures_of_an_amount_and_of_several_classes(server):
    job = train(server, LOANS, target="debt_ratio", task="regression", evaluation={"folds": 3})
    figures, found = job["metrics"]["evaluation"], held_out(server, job)
    scores = [metrics.r2_score, metrics.mean_absolute_error, metrics.root_mean_squared_error]
    assert [figures[name] for name in ("r2", "mae", "rmse")] == approx(
        [score(found["actual_value"], found["value"]) for score in scores]
    )
    assert figures["mae_interval"] == around([(found["actual_value"] - found["value"]).abs()])

    job = train(server, LOANS, target="housing", algorithm="additive", evaluation={"holdout": 0.3})
    found = held_out(server, job)
    chances = pd.DataFrame(found["probabilities"].tolist())
    assert job["metrics"]["evaluation"]["brier"] == approx(metrics.brier_score_loss(found["actual_label"], chances))


def test_sampling_weights_enter_every_figure(server):
    weights = np.random.default_rng(1).lognormal(0, 1, len(LOANS)) * np.where(LOANS["outcome"] == "default", 1, 20)
    early, late = LOANS.assign(w=weights)[:2500], LOANS.assign(w=weights)[2500:]
    request = {"algorithm": "additive", "target": "outcome", "positive_class": "default", "weight_column": "w"}
    model = train(server, early, **request, decision={"min_sensitivity": 0.7})["model_id"]
    figures, found, weight = evaluate(server, model, late), answers(server, model, late), late["w"].to_numpy()
    truth, flag, risk = found["truth"], found["flag"], found["risk"]
    false_alarms, hits, _ = metrics.roc_curve(truth, found["score"], sample_weight=weight)
    wanted = {
        "accuracy": metrics.accuracy_score(truth, flag, sample_weight=weight),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, flag, sample_weight=weight),
        "auc": metrics.roc_auc_score(truth, risk, sample_weight=weight),
        "score_auc": metrics.roc_auc_score(truth, found["score"], sample_weight=weight),
        "ks": np.abs(hits - false_alarms).max(),
        "log_loss": metrics.log_loss(truth, risk, sample_weight=weight),
        "brier": metrics.brier_score_loss(truth, risk, sample_weight=weight),
        "sensitivity": metrics.recall_score(truth, flag, sample_weight=weight),
        "specificity": metrics.recall_score(~truth, ~flag, sample_weight=weight),
        "ppv": metrics.precision_score(truth, flag, sample_weight=weight),
        "npv": metrics.precision_score(~truth, ~flag, sample_weight=weight),
        "positive_rate": np.average(flag, weights=weight),
        "majority_baseline": np.average(~truth, weights=weight),
    }
    assert {name: figures[name] for name in wanted} == approx(wanted)
    confusion = metrics.confusion_matrix(found["actual_label"], found["label"], sample_weight=weight)
    assert np.array(figures["confusion"]) == approx(confusion)
    for entry in figures["by_cutoff"]:
        flagged = found["score"] >= entry["cutoff"]
        assert entry["ppv"] == approx(metrics.precision_score(truth, flagged, sample_weight=weight))
    rising = np.argsort(risk.to_numpy(), kind="stable")
    ends = np.cumsum([band["rows"] for band in figures["calibration"]])
    for band, rows in zip(figures["calibration"], np.split(rising, ends[:-1]), strict=True):
        assert band["observed"] == approx(np.average(truth[rows], weights=weight[rows]))
