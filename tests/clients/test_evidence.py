"""Screening, calibration, grades, groups and the bootstrap, against statsmodels, scipy, dcurves and optbinning."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from dcurves import dca
from optbinning import ContinuousOptimalBinning, OptimalBinning
from pytest import approx
from scipy import special, stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep
from statsmodels.stats.weightstats import DescrStatsW
from test_event_figures import SURVIVAL, patients, risks_in, scored  # noqa: F401 (patients is a fixture)
from test_figures import EARLY, LATE, LOANS, answers, as_file, evaluate, train

GRADES = [{"name": "A", "max_probability": 0.08}, {"name": "B", "max_probability": 0.25}, {"name": "C"}]
CARD = {"algorithm": "additive", "target": "outcome", "positive_class": "default"}
WEIGHTS = np.random.default_rng(1).lognormal(0, 0.7, len(LOANS)).round(3)


def screen(server, frame, **request):
    dataset = server.post("/v1/datasets", as_file(frame))
    reply = server.post(f"/v1/datasets/{dataset['id']}/screen", request)
    return {column["name"]: column for column in reply["columns"]}


def starts_of(column):
    return [own["when"]["from"] for own in column["bins"] if "from" in own["when"]]


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_weights_of_evidence_are_optbinnings(server, weights):
    frame, weighted = (LOANS, {}) if weights is None else (LOANS.assign(w=weights), {"weight_column": "w"})
    request = {"target": "outcome", "positive_class": "default", "special_values": [-7], **weighted}
    columns, truth = screen(server, frame, **request), (LOANS["outcome"] == "default").astype(int)
    for name in ("income", "debt_ratio", "years_employed", "months_since_late"):
        column, starts = columns[name], starts_of(columns[name])
        fixed = {"user_splits": starts, "user_splits_fixed": [True] * len(starts), "monotonic_trend": None}
        # It rounds sums of weights to whole numbers, which large weights make harmless.
        large = None if weights is None else 1e3 * weights
        peer = OptimalBinning(special_codes=[-7], **fixed).fit(LOANS[name], truth, large).binning_table
        table = peer.build(add_totals=False).query("Count > 0")
        assert sorted(own["woe"] for own in column["bins"]) == approx(sorted(table["WoE"]), abs=1e-4)
        assert column["information_value"] == approx(peer.iv, abs=1e-4)
        assert column["missing_share"] == approx(np.average(LOANS[name].isna(), weights=weights))
        if weights is None:
            free = OptimalBinning(special_codes=[-7], max_n_bins=6).fit(LOANS[name], truth).binning_table
            free.build()
            assert column["information_value"] == approx(free.iv, rel=0.15)


def test_an_amount_is_screened_as_optbinning_does(server):
    frame = LOANS.dropna(subset=["income", "years_employed"])
    column = screen(server, frame, target="income", task="regression")["years_employed"]
    starts = starts_of(column)
    peer = ContinuousOptimalBinning(user_splits=starts, user_splits_fixed=[True] * len(starts), monotonic_trend=None)
    table = peer.fit(frame["years_employed"], frame["income"]).binning_table.build(add_totals=False).query("Count > 0")
    assert [own["woe"] for own in column["bins"]] == approx(table["WoE"].tolist())
    assert column["information_value"] == approx(table["IV"].sum())


def check_line(figures, outcomes, line, family, offset=0, **options):
    """`line` has the predictions on the link's scale."""
    fit = {"cov_type": options.pop("cov_type", "nonrobust")}
    tilted = sm.GLM(outcomes, sm.add_constant(line), family, offset=offset + 0 * line, **options).fit(**fit)
    level = sm.GLM(outcomes, np.ones(len(line)), family, offset=offset + line, **options).fit(**fit)
    for name, peer, place in [("calibration_slope", tilted, 1), ("calibration_intercept", level, 0)]:
        assert figures[name] == approx(np.asarray(peer.params)[place], abs=1e-6)
        assert figures[f"{name}_interval"] == approx(np.asarray(peer.conf_int())[place], abs=1e-5)


def test_calibration_grades_and_net_benefit_of_two_classes(server):
    model = train(server, EARLY, **CARD, grades=GRADES)["model_id"]
    figures, found = evaluate(server, model, LATE), answers(server, model, LATE)
    truth, risk = found["truth"].astype(int).to_numpy(), found["risk"].to_numpy()
    check_line(figures, truth, special.logit(risk), sm.families.Binomial())
    assert figures["observed_to_expected"] == approx(truth.sum() / risk.sum())
    wilson = stats.binomtest(truth.sum(), len(truth)).proportion_ci(method="wilson")
    assert figures["observed_to_expected_interval"] == approx(np.array(wilson) / risk.mean())

    thresholds = [point["threshold"] for point in figures["net_benefit"]]
    curves = dca(pd.DataFrame({"truth": truth, "risk": risk}), "truth", ["risk"], thresholds=thresholds)
    for ours, theirs in [("model", "risk"), ("all", "all")]:
        wanted = curves[curves["model"] == theirs]["net_benefit"].tolist()
        assert [point[ours] for point in figures["net_benefit"]] == approx(wanted)

    for grade, (name, own) in zip(figures["by_grade"], found.groupby("grade"), strict=True):
        cases = own["truth"].sum()
        assert (grade["grade"], grade["rows"], grade["cases"]) == (name, len(own), cases)
        assert grade["p_value"] == approx(stats.beta.cdf(own["risk"].mean(), cases + 0.5, len(own) - cases + 0.5))


@pytest.mark.parametrize("times", [40, 4000])
def test_the_jeffreys_test_holds_for_large_counts(server, times):
    model = train(server, EARLY.assign(n=1), **CARD, grades=GRADES, weight_column="n", weight_kind="counts")["model_id"]
    found = answers(server, model, LATE)
    # Each row comes with both outcomes, as often as its own risk says, and a little more.
    cases = (times * found["risk"].to_numpy() * (1 + 0.08 / times**0.5)).round()
    table = pd.concat([LATE.assign(outcome="default", n=cases), LATE.assign(outcome="repaid", n=times - cases)])
    for grade in evaluate(server, model, table)["by_grade"]:
        shapes = grade["cases"] + 0.5, grade["rows"] - grade["cases"] + 0.5
        assert grade["p_value"] == approx(stats.beta.cdf(grade["predicted"], *shapes), abs=2e-3)


def test_sampling_weights_enter_the_calibration_line(server):
    weighted = LOANS.assign(w=WEIGHTS)
    model, late = train(server, weighted[:2500], **CARD, weight_column="w")["model_id"], weighted[2500:]
    figures, found, weight = evaluate(server, model, late), answers(server, model, late), late["w"].to_numpy()
    truth, risk = found["truth"].astype(int).to_numpy(), found["risk"].to_numpy()
    check_line(figures, truth, special.logit(risk), sm.families.Binomial(), var_weights=weight, cov_type="HC0")
    for point in figures["net_benefit"]:
        odds = point["threshold"] / (1 - point["threshold"])
        gains = (risk >= point["threshold"]) * (truth - (1 - truth) * odds)
        assert point["model"] == approx(np.average(gains, weights=weight))


def test_the_calibration_line_of_a_rate_and_of_an_amount(server):
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"x": rng.integers(0, 50, 6000), "years": rng.integers(1, 9, 6000) / 4})
    table["claims"] = rng.poisson(table["years"] * np.exp(table["x"] / 30 - 1.5) * np.repeat([1, 1.3], 3000))
    early, late = table[:3000], table[3000:]
    model = server.train(as_file(early), task="rate", exposure_column="years")["model_id"]
    figures, rates = evaluate(server, model, late), scored(server, model, late)["value"].to_numpy()
    claims, exposure = late["claims"].to_numpy(), np.log(late["years"].to_numpy())
    check_line(figures, claims, np.log(rates), sm.families.Poisson(), exposure, cov_type="HC0")
    assert "miscalibrated" in [warning["code"] for warning in figures["warnings"]]

    model = server.train(as_file(early), task="regression")["model_id"]
    values = scored(server, model, late)["value"].to_numpy()
    figures, peer = evaluate(server, model, late), sm.OLS(claims, sm.add_constant(values)).fit(cov_type="HC0")
    assert figures["calibration_slope_interval"] == approx(peer.conf_int()[1], abs=1e-3)
    assert figures["calibration_intercept"] == approx((claims - values).mean())


def test_the_net_benefit_of_a_time_to_an_event(server, patients):  # noqa: F811
    model, test = server.train(as_file(patients[:1200]), **SURVIVAL)["model_id"], patients[1200:]
    last = evaluate(server, model, test)["by_horizon"][-1]
    points = [point for point in last["net_benefit"] if point["threshold"] <= 0.5]
    table = test.assign(risk=risks_in(scored(server, model, test))[:, -1])
    thresholds = [point["threshold"] for point in points]
    curves = dca(table, "died", ["risk"], thresholds=thresholds, time=last["horizon"], time_to_outcome_col="days")
    assert [point["all"] for point in points] == approx(curves[curves["model"] == "all"]["net_benefit"].tolist())
    # dcurves takes Kaplan-Meier among the flagged rows, where we weight them by the censoring of all.
    wanted = curves[curves["model"] == "risk"]["net_benefit"].tolist()
    assert [point["model"] for point in points] == approx(wanted, abs=0.015)


def test_the_adverse_impact_ratio_needs_no_outcome(server):
    model = train(server, EARLY, **CARD, decision={"max_positive_rate": 0.3})["model_id"]
    groups = evaluate(server, model, LATE.drop(columns="outcome"), group_by="housing")["groups"]
    cleared = (~answers(server, model, LATE)["flag"]).groupby(LATE["housing"].to_numpy()).agg(["sum", "size", "mean"])
    best = cleared.loc[cleared["mean"].idxmax()]
    for group in groups:
        own = cleared.loc[group["group"]]
        assert group["adverse_impact_ratio"] == approx(own["mean"] / best["mean"])
        if own.name != best.name:
            counts = own["sum"], own["size"], best["sum"], best["size"]
            katz = confint_proportions_2indep(*counts, compare="ratio", method="log")
            assert group["adverse_impact_ratio_interval"] == approx(katz)


def test_the_table_of_rows_follows_the_weights(server):
    job = train(server, LOANS.assign(w=WEIGHTS), **CARD, weight_column="w")
    for group in server.get(f"/v1/models/{job['model_id']}")["training_summary"]["groups"]:
        is_in = np.full(len(LOANS), True) if group["outcome"] is None else LOANS["outcome"] == group["outcome"]
        rows, weights, columns = LOANS[is_in], WEIGHTS[is_in], {own["name"]: own for own in group["columns"]}
        known = rows["years_employed"].notna()
        peer = DescrStatsW(rows["years_employed"][known], weights[known]).quantile([0.25, 0.5, 0.75])
        assert [float(own) for own in columns["years_employed"]["quartiles"]] == peer.tolist()
        assert columns["years_employed"]["missing_share"] == approx(np.average(~known, weights=weights), abs=1e-4)
        for level in columns["housing"]["values"]:
            assert level["share"] == approx(np.average(rows["housing"] == level["value"], weights=weights), abs=1e-4)


def test_the_optimism_is_that_of_a_bootstrap_by_hand(server):
    table, rng, gaps = LOANS[:300], np.random.default_rng(1), []
    for _ in range(60):
        resample = table.iloc[rng.integers(0, len(table), len(table))]
        model = train(server, resample, **CARD)["model_id"]
        found = [answers(server, model, rows) for rows in (resample, table)]
        gaps.append(np.subtract(*(roc_auc_score(own["truth"], own["score"]) for own in found)))
    bootstrap = train(server, table, **CARD, evaluation={"bootstrap": 400})["metrics"]["bootstrap"]
    assert bootstrap["optimism"]["score_auc"] == approx(np.mean(gaps), abs=3 * stats.sem(gaps))
    assert np.mean(gaps) > 6 * stats.sem(gaps)
