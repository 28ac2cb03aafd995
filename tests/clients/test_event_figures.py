"""The figures of a time to an event and of a rate, against lifelines, scikit-survival and scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.utils import concordance_index
from pytest import approx
from sklearn.metrics import d2_tweedie_score, mean_poisson_deviance
from sklearn.model_selection import GridSearchCV
from sksurv import metrics
from sksurv.util import Surv
from test_figures import as_file, evaluate, held_out

from bench.harness import ROOT, RefusedError
from hyperplain import HyperplainSurvivalAnalysis

SURVIVAL = {"task": "survival", "target": "died", "duration_column": "days", "horizons": [365, 1095]}
RATE = {"task": "rate", "target": "claims", "exposure_column": "years"}


@pytest.fixture(scope="module")
def patients():
    table = pd.read_csv(ROOT / "samples/patients.csv", parse_dates=["first_seen", "last_seen"])
    died = table.pop("status") == "died"
    # The tools differ on a row that is censored at the very time of an event, so none is.
    days = (table.pop("last_seen") - table.pop("first_seen")).dt.days + np.where(died, 0.25, 0.5)
    return table.assign(days=days, died=died.astype(int))


def scored(server, model, frame):
    found = pd.DataFrame(server.post(f"/v1/models/{model}/predict", as_file(frame))["predictions"])
    return found.set_index(frame.index)


def risks_in(found):
    return np.array([[risk["probability"] for risk in risks] for risks in found["risks"]])


def test_the_figures_of_a_time_to_an_event(server, patients):
    model = server.train(as_file(patients[:1200]), **SURVIVAL)["model_id"]
    test = patients[1200:]
    figures, found = evaluate(server, model, test), scored(server, model, test)
    outcomes, risks = Surv.from_arrays(test["died"], test["days"]), risks_in(found)
    assert figures["concordance"] == approx(concordance_index(test["days"], -found["score"], test["died"]))

    by_horizon = pd.DataFrame(figures["by_horizon"])
    horizons = SURVIVAL["horizons"]
    aucs, _ = metrics.cumulative_dynamic_auc(outcomes, outcomes, found["score"], horizons)
    assert by_horizon["auc"].tolist() == approx(aucs)
    assert by_horizon["brier"].tolist() == approx(metrics.brier_score(outcomes, outcomes, 1 - risks, horizons)[1])
    assert by_horizon["predicted"].tolist() == approx(risks.mean(axis=0))

    for band, curve in enumerate(figures["curves"]):
        is_in_band = found["score"].between(*curve["scores"])
        own = test[is_in_band]
        peer = KaplanMeierFitter().fit(own["days"], own["died"])
        assert curve["risks"] == approx(peer.cumulative_density_at_times(curve["times"]).tolist(), abs=1e-6)
        assert curve["at_risk"] == [(own["days"] >= time).sum() for time in curve["times"]]
        for place, horizon in enumerate(horizons):
            calibration = by_horizon["calibration"][place][band]
            assert calibration["predicted"] == approx(risks[is_in_band, place].mean())
            assert calibration["observed"] == approx(1 - peer.predict(horizon))
            assert calibration["observed_interval"] == approx(sorted(1 - peer.confidence_interval_.asof(horizon)))
    assert len(figures["curves"]) == 5


def test_ties_count_as_in_harrells_c_whose_interval_is_the_bootstraps(server, patients):
    coarse = patients.assign(days=patients["days"] // 180 * 180 + 180)
    model = server.train(as_file(coarse[:1200]), **SURVIVAL)["model_id"]
    test = coarse[1200:2000].assign(score=scored(server, model, coarse[1200:2000])["score"])
    figures = evaluate(server, model, test)

    def peer(rows):
        return metrics.concordance_index_censored(rows["died"] == 1, rows["days"], rows["score"])[0]

    assert figures["concordance"] == approx(peer(test))
    resampled = [peer(test.sample(frac=1, replace=True, random_state=seed)) for seed in range(150)]
    assert np.ptp(figures["concordance_interval"]) == approx(2 * 1.96 * np.std(resampled), rel=0.15)


def test_sampling_weights_enter_the_observed_risk(server, patients):
    weighted = patients.assign(w=np.where(patients["age"] > 70, 0.5, 3.5))
    job = server.train(as_file(weighted), **SURVIVAL, weight_column="w")
    with pytest.warns(match="weights"):
        peer = KaplanMeierFitter().fit(weighted["days"], weighted["died"], weights=weighted["w"])
    for figures in job["metrics"]["train"]["by_horizon"]:
        assert figures["observed"] == approx(1 - peer.predict(figures["horizon"]))
        assert figures["predicted"] == approx(figures["observed"], abs=0.015)


def test_the_printed_risks_are_those_of_a_cox_model_on_the_total(server, patients):
    found = scored(server, server.train(as_file(patients), **SURVIVAL)["model_id"], patients)
    table = patients[["days", "died"]].assign(total=found["score"])
    survival = CoxPHFitter().fit(table, "days", "died").predict_survival_function(table, SURVIVAL["horizons"])
    assert np.abs(risks_in(found) - (1 - survival.T.to_numpy())).mean() < 0.01


def test_a_duration_counts_in_days_and_is_never_mixed_with_plain_numbers(server, patients):
    spans = patients.assign(days=pd.to_timedelta(patients["days"], unit="D"))
    plain, typed = (server.train(file, **SURVIVAL) for file in (as_file(patients), spans.to_parquet()))
    assert typed["metrics"]["train"] == plain["metrics"]["train"]
    with pytest.raises(RefusedError, match="plain numbers"):
        evaluate(server, typed["model_id"], patients)


def test_the_figures_of_folds_follow_from_their_predictions(server, patients):
    job = server.train(as_file(patients), **SURVIVAL, evaluation={"folds": 3})
    found = held_out(server, job)
    assert (found["duration"].to_numpy() == patients["days"].to_numpy()[found["row"] - 1]).all()
    folds = [concordance_index(own["duration"], -own["score"], own["event"]) for _, own in found.groupby("fold")]
    assert job["metrics"]["evaluation"]["concordance"] == approx(np.mean(folds))


@pytest.mark.parametrize("cost", [1, 730.5], ids=["counts", "costs"])
def test_the_figures_of_a_rate(server, cost):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"age": rng.integers(18, 80, 6000), "years": rng.uniform(0.1, 2, 6000).round(2)})
    table["w"] = rng.choice([0.5, 2.5], 6000)
    table["claims"] = cost * rng.poisson(table["years"] * np.exp(0.5 - table["age"] / 30))
    model = server.train(as_file(table[:3000]), **RATE, weight_column="w")["model_id"]
    test = table[3000:]
    figures, rates = evaluate(server, model, test), scored(server, model, test)["value"]
    observed, weights = test["claims"] / test["years"], test["years"] * test["w"]
    assert figures["deviance"] == approx(mean_poisson_deviance(observed, rates, sample_weight=weights))
    assert figures["deviance_explained"] == approx(d2_tweedie_score(observed, rates, sample_weight=weights, power=1))
    assert figures["observed_to_expected"] == approx((observed * weights).sum() / (rates * weights).sum())

    rising = np.argsort(rates.to_numpy(), kind="stable")
    ends = np.cumsum([band["rows"] for band in figures["calibration"]])
    for band, rows in zip(figures["calibration"], np.split(rising, ends[:-1]), strict=True):
        means = [np.average(own.iloc[rows], weights=weights.iloc[rows]) for own in (rates, observed)]
        assert [band["predicted"], band["observed"]] == approx(means)


@pytest.mark.filterwarnings("ignore::hyperplain.HyperplainWarning")
def test_a_time_to_an_event_takes_scikit_survivals_target(server):
    X = pd.read_csv(ROOT / "samples/patients.csv", parse_dates=["first_seen", "last_seen"])
    y = Surv.from_arrays(X.pop("status") == "died", (X.pop("last_seen") - X.pop("first_seen")).dt.days)
    estimator = HyperplainSurvivalAnalysis(server.url, horizons=[365, 1095])
    search = GridSearchCV(estimator, {"max_terms": [1, 5]}, cv=3).fit(X, y)
    assert search.best_params_ == {"max_terms": 5} and search.best_score_ > 0.66
    fitted = pickle.loads(pickle.dumps(search.best_estimator_))
    assert fitted.score(X, y) == pytest.approx(
        metrics.concordance_index_censored(y["event"], y["time"], fitted.predict(X))[0]
    )
    risks = fitted.predict_risk(X)
    assert fitted.horizons_.tolist() == [365, 1095] and (risks[:, 0] < risks[:, 1]).all()
    with pytest.raises(ValueError, match="structured array"):
        estimator.fit(X, y["time"])
