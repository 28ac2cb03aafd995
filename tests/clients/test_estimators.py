"""The scikit-learn estimators, against a real server."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from bench.harness import ROOT, serving
from hyperplain import HyperplainClassifier, HyperplainRateRegressor, HyperplainRegressor, HyperplainSurvivalAnalysis

pytestmark = pytest.mark.filterwarnings("ignore::hyperplain.HyperplainWarning")


@pytest.fixture(scope="module")
def own_server():
    with serving() as running:
        yield running
        assert running.every("/v1/datasets") == []


@parametrize_with_checks([HyperplainClassifier(), HyperplainRegressor(), HyperplainRateRegressor()])
def test_scikit_learns_own_checks(own_server, estimator, check, monkeypatch):
    """All of them apply. One would skip itself without this variable."""
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(clone(estimator).set_params(url=own_server.url))


@pytest.mark.parametrize(
    "labels",
    [
        [3, 10],
        [True, False],
        [1.0, -1.0],
        np.array([7, 200], np.uint8),
        ["NA", "None"],
        ["yes", "Yes", "y"],
        ["007", "7", "7.0"],
        ["", " a", "a"],
        ["e\u0301", "\u00e9"],
        ["2024-01-01", "2024-01-02"],
        ["TRUE", "no"],
        ["1,5", "$3"],
    ],
    ids=str,
)
def test_labels_keep_their_types(own_server, labels):
    y = np.repeat(labels, 30)
    X = np.repeat(np.arange(len(labels)), 30)[:, None]
    fitted = HyperplainClassifier(own_server.url, class_weight={labels[0]: 1.5}).fit(X, y)
    predicted = fitted.predict(X)
    assert predicted.dtype == y.dtype and (predicted == y).all()
    assert (fitted.classes_[fitted.predict_proba(X).argmax(axis=1)] == y).all()


def test_a_search_over_a_pipeline_in_several_processes(own_server):
    X, y = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(SimpleImputer(), HyperplainClassifier(own_server.url)).set_output(transform="pandas")
    grid = {"hyperplainclassifier__max_terms": [1, 6], "hyperplainclassifier__algorithm": ["additive", "cpnet"]}
    search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2).fit(X, y)
    assert search.best_params_["hyperplainclassifier__max_terms"] == 6 and search.best_score_ > 0.8
    assert any(name in search.best_estimator_[-1].rules_ for name in X)
    assert "Predict" in search.best_estimator_[-1]._repr_html_()


def test_a_regressor_takes_categories_and_gaps_as_they_are(own_server):
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    X = X.assign(sex=pd.Categorical(X.sex.map({1: "f", 2: "m"})), bp=X.bp.mask(X.age > 70), target=1)
    regressor = HyperplainRegressor(own_server.url)
    assert cross_val_score(regressor, X, y, cv=3).mean() > 0.35
    low, high = regressor.fit(X, y).predict_interval(X).T
    assert ((low <= y) & (y <= high)).mean() > 0.9


def test_a_time_to_an_event_takes_scikit_survivals_target(own_server):
    X = pd.read_csv(ROOT / "samples/patients.csv", parse_dates=["first_seen", "last_seen"])
    y = Surv.from_arrays(X.pop("status") == "died", (X.pop("last_seen") - X.pop("first_seen")).dt.days)
    estimator = HyperplainSurvivalAnalysis(own_server.url, horizons=[365, 1095])
    search = GridSearchCV(estimator, {"max_terms": [1, 5]}, cv=3).fit(X, y)
    assert search.best_params_ == {"max_terms": 5} and search.best_score_ > 0.66
    fitted = pickle.loads(pickle.dumps(search.best_estimator_))
    assert fitted.score(X, y) == pytest.approx(concordance_index_censored(y["event"], y["time"], fitted.predict(X))[0])
    risks = fitted.predict_risk(X)
    assert fitted.horizons_.tolist() == [365, 1095] and (risks[:, 0] < risks[:, 1]).all()
    with pytest.raises(ValueError, match="structured array"):
        estimator.fit(X, y["time"])


def test_a_rate_takes_an_exposure(own_server):
    rng = np.random.default_rng(1)
    X, exposure = pd.DataFrame({"exposure": rng.choice(["low", "high"], 4000)}), rng.uniform(0.5, 9, 4000)
    y = rng.poisson(exposure * np.where(X["exposure"] == "high", 0.6, 0.2))
    fitted = HyperplainRateRegressor(own_server.url).fit(X, y, exposure=exposure)
    assert fitted.predict(pd.DataFrame({"exposure": ["low", "high"]})) == pytest.approx([0.2, 0.6], rel=0.06)
    wanted = fitted.model_.metrics["train"]["deviance_explained"]
    assert fitted.score(X, y, exposure=exposure) == pytest.approx(wanted)


def test_a_pickle_predicts_on_a_server_that_never_saw_it(own_server):
    X, y = load_wine(return_X_y=True)
    fitted = HyperplainClassifier(own_server.url, algorithm="hypercube").fit(X, y)
    with serving() as elsewhere:
        copy = pickle.loads(pickle.dumps(fitted)).set_params(url=elsewhere.url)
        assert (copy.predict(X) == fitted.predict(X)).all() and (copy.predict_proba(X) == fitted.predict_proba(X)).all()
        assert len(elsewhere.every("/v1/models")) == 1


@pytest.mark.parametrize(
    ("labels", "dtype"), [([True, False], "boolean"), ([2**60, 2**60 + 1], "Int64"), ([True, False], "category")]
)
def test_pandas_own_types_of_label_stay_whole(own_server, labels, dtype):
    y = pd.Series(labels * 30, dtype=dtype, name="t")
    X = pd.DataFrame({"t ": pd.Categorical(["NA", "EMEA"] * 30)})
    fitted = HyperplainClassifier(own_server.url).fit(X, y)
    assert (
        list(map(repr, fitted.predict(X[:2]).tolist())) == list(map(repr, labels))
        and "t is missing" not in fitted.rules_
    )


def test_a_column_that_looks_like_an_identifier_can_be_asked_for(own_server):
    X = np.random.default_rng(1).permutation(200)[:, None] * 997 + 1_000_000
    y = X[:, 0] > 1_100_000
    assert HyperplainClassifier(own_server.url, features=["x0"]).fit(X, y).score(X, y) > 0.98
