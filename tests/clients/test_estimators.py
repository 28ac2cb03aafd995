"""The scikit-learn estimators, against a real server. test_packages.py runs these on the lowest versions too."""

import gc
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_html_repr
from sklearn.utils.estimator_checks import parametrize_with_checks

from bench.harness import serving
from hyperplain import (
    Client,
    HyperplainClassifier,
    HyperplainRateRegressor,
    HyperplainRegressor,
    HyperplainSurvivalAnalysis,
    HyperplainWarning,
)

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


def test_weights_reach_every_estimator(own_server):
    X, weights = np.arange(200)[:, None] % 2, np.tile([1, 1, 3, 3], 50)
    y = np.tile([0, 0, 1, 2], 50)
    assert HyperplainClassifier(own_server.url).fit(X, y > 0, weights).predict_proba(X)[0, 1] == pytest.approx(
        0.75, abs=0.01
    )
    for estimator in (HyperplainRegressor, HyperplainRateRegressor):
        assert estimator(own_server.url).fit(X, y, weights).predict(X[:2]) == pytest.approx([0.75, 1.5], abs=0.08)
    times = np.rec.fromarrays([y > 0, 3.0 - y], names=["event", "time"])
    assert HyperplainSurvivalAnalysis(own_server.url).fit(X, times, weights).score(X, times) > 0.5


@pytest.mark.parametrize("has_blanks", [False, True])
@pytest.mark.parametrize(
    "binned",
    [
        lambda ages: pd.cut(ages, [0, 40, 60, 100]),
        lambda ages: pd.cut(ages, [0, 40.5, 60, np.inf], right=False),
        lambda ages: pd.qcut(ages, 4),
        lambda ages: pd.cut(pd.to_datetime(ages, unit="D"), 3),
        lambda ages: pd.cut(ages, [0, 40, 60, 100]).astype(object),
        lambda ages: pd.to_datetime(ages * 9, unit="D").dt.to_period("Q").astype("category"),
    ],
)
def test_a_binned_column_gives_the_same_labels_in_every_form(own_server, binned, has_blanks):
    rng = np.random.default_rng(1)
    ages = pd.Series(rng.integers(20, 80, 600))
    X = pd.DataFrame({"age": binned(ages), "noise": rng.random(600)})
    X["age"] = X["age"].mask(has_blanks & (X["noise"] < 0.1))
    y = (ages > 60).to_numpy()
    for training in (X, X.values):
        fitted = HyperplainClassifier(own_server.url).fit(training, y)
        wanted = fitted.predict_proba(training)
        assert fitted.score(training, y) > 0.8
        for form in (X, X.values, X.to_dict("records"), pd.DataFrame(X.to_dict("records")), X.to_records(index=False)):
            assert (fitted.predict_proba(form) == wanted).all()
        assert (fitted.predict_proba(X.dropna().values) == wanted[X["age"].notna()]).all()


def test_the_servers_warnings_about_rows_are_passed_on(own_server):
    X = pd.DataFrame({"home": ["rents", "owns"] * 50})
    fitted = HyperplainClassifier(own_server.url).fit(X, X["home"] == "rents")
    with pytest.warns(HyperplainWarning, match="unseen_category: in 2 of 3 rows. Row 2: .*boat"):
        fitted.predict(pd.DataFrame({"home": ["owns", "boat", "tent"]}))


def test_no_repr_or_error_shows_the_key():
    key = "a-secret-of-sixteen-or-more"
    X, y = load_wine(return_X_y=True)
    with serving("--api-key", key) as server:
        estimator = HyperplainClassifier(server.url, api_key=f"{key}\n")
        search = GridSearchCV(make_pipeline(estimator), {"hyperplainclassifier__max_terms": [2]}, cv=2).fit(X, y)
        others = [search, pickle.loads(pickle.dumps(estimator)), HyperplainRegressor().set_params(api_key=key)]
        others += [HyperplainRegressor(api_key=own) for own in (np.str_(key), key.encode())]
        for own in [estimator, *others]:
            assert "secret" not in repr(own) + repr(own.get_params()) + estimator_html_repr(own)
        for odd in ("a-secret\nkey-of-two-lines", "a-secret-kéy-with-an-accent"):
            with pytest.raises(ValueError, match="visible ASCII") as refusal:
                Client(server.url, odd)
            assert "secret" not in str(refusal.value)


def test_a_generator_gives_the_seed_and_outputs_may_be_a_list(own_server):
    X, y = load_wine(return_X_y=True)
    for generator in (np.random.RandomState, np.random.default_rng):
        fits = [HyperplainClassifier(own_server.url, random_state=generator(seed)).fit(X, y > 0) for seed in (0, 0, 1)]
        first, again, other = (own.document_["request"]["seed"] for own in fits)
        assert first == again != other
    model = fits[0].model_
    assert model.export("sql", table="t", outputs=["label", "score"]) == model.export(
        "sql", table="t", outputs="label,score"
    )


@pytest.mark.parametrize("processes", [1, 2])
def test_a_search_leaves_only_the_model_that_was_asked_for(processes):
    X, y = load_wine(return_X_y=True)
    with serving() as server:
        search = GridSearchCV(HyperplainClassifier(server.url), {"max_terms": [1, 3, 6]}, cv=3, n_jobs=processes).fit(
            X, y
        )
        wanted, saved = search.predict(X), pickle.dumps(search)
        assert len(server.every("/v1/models")) == 1 and server.every("/v1/jobs") == []
        del search
        gc.collect()
        assert server.every("/v1/models") == []
        search = pickle.loads(saved)
        kept = search.best_estimator_.model_.id
        assert (pickle.loads(pickle.dumps(search)).predict(X) == wanted).all()
        del search
        gc.collect()
        assert [model["id"] for model in server.every("/v1/models")] == [kept]


def test_a_pickle_that_lacks_later_attributes_predicts(own_server):
    X, y = load_wine(return_X_y=True)
    fitted = HyperplainClassifier(own_server.url).fit(X, y)
    wanted = fitted.predict(X)
    for name in ("max_ranges", "bins", "unknown", "weight_kind", "_kept"):
        delattr(fitted, name)
    loaded = pickle.loads(pickle.dumps(fitted))
    assert (loaded.predict(X) == wanted).all() and clone(loaded).bins is None


def test_a_fit_that_fails_leaves_no_old_model_to_answer(own_server):
    X, y = load_wine(return_X_y=True)
    estimator = HyperplainClassifier(own_server.url).fit(X, y)
    with pytest.raises(ValueError, match="max_terms"):
        estimator.set_params(max_terms=0).fit(X, y > 0)
    with pytest.raises(NotFittedError):
        estimator.predict(X)
