//! Sampling weights and counts. tests/clients holds the weighted figures to scikit-learn's.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::json::Strict;
use crate::support::tables::{applications, repeated, to_csv};
use crate::support::{Server, codes};

/// Every bad loan, and one good one in five.
fn undersampled(count: usize, seed: u64) -> Vec<Value> {
    let mut rng = Rng::with_seed(seed + 1000);
    let weighted = |row: Value| {
        let weight = if row["outcome"] == "bad" { 1 } else { 5 };
        (rng.u32(..weight) == 0)
            .then(|| json!({"w": weight, "bureau": row["bureau"], "home": row["home"], "outcome": row["outcome"]}))
    };
    applications(count, seed).into_iter().filter_map(weighted).collect()
}

fn sampling() -> Value {
    json!({"algorithm": "additive", "weight_column": "w", "weight_kind": "sampling", "positive_class": "bad"})
}

fn normal(rng: &mut Rng) -> f64 {
    (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0
}

fn holds(figures: &Value, name: &str, truth: f64) -> bool {
    let ends = &figures[format!("{name}_interval")];
    (ends[0].number()..=ends[1].number()).contains(&truth)
}

#[test]
fn whole_weights_must_say_what_they_are() {
    let server = Server::start();
    let table = |weights: [&str; 2]| {
        server.upload(repeated(&format!("x,w,y / 1,{},no / 2,{},yes / 1,0,yes", weights[0], weights[1]), 10))
    };
    let (whole, fractional) = (table(["3", "1"]), table(["2.5", "1"]));
    let weighted = |kind: Value| json!({"weight_column": "w", "weight_kind": kind});
    server.try_submit(&whole, weighted(Value::Null)).refused(
        422,
        "invalid_parameter",
        &["weight_kind", "counts", "sampling"],
    );
    server.try_submit(&fractional, weighted(json!("counts"))).refused(422, "invalid_parameter", &["row 1"]);
    server.try_submit(&whole, json!({"weight_kind": "counts"})).refused(422, "invalid_parameter", &["weight_column"]);
    server.train_on(&table(["1", "1"]), weighted(Value::Null));
    for (kind, rows) in [("counts", 40), ("sampling", 20)] {
        let parent = server.train_on(&whole, weighted(json!(kind)));
        let mut file = parent.model.clone();
        file["definition"]["rule"]["card"]["output"]["risk"]["cutoff"] = json!(0);
        let edited = server.post("/v1/models", &file).json();
        for id in [&parent.model["id"], &edited["id"]] {
            let refit = server.train_on(&whole, json!({"refit": id})).model;
            assert_eq!(
                [&refit["request"]["weight_kind"], &refit["metrics"]["train"]["rows"]],
                [&json!(kind), &json!(rows)]
            );
        }
        assert_eq!(parent.model["metrics"]["train"]["confusion"], json!([[30, 0], [0, 10]]));
    }
}

#[test]
fn a_test_set_with_a_bad_weight_is_refused() {
    let server = Server::start();
    let table = |weight: &str| server.upload(repeated(&format!("x,w,y / 1,0.5,a / 2,{weight},b / 3,2.5,b"), 10));
    let trained = server.train_on(&table("1.5"), json!({"weight_column": "w"}));
    for (weight, route) in ["-1.5", ""].into_iter().cartesian_product(["/evaluate", "/drift"]) {
        let reply = server.post(&trained.path(route), &json!({"dataset_id": table(weight)["id"]}));
        reply.refused(422, "invalid_parameter", &["\"w\"", "row 2"]);
    }
}

#[test]
fn an_undersampled_table_shows_no_drift_from_its_population() {
    let server = Server::start();
    let sample = server.upload(to_csv(&undersampled(20_000, 1)));
    let trained = server.train_on(&sample, sampling());
    for dataset in [server.upload(to_csv(&applications(20_000, 2))), server.upload(to_csv(&undersampled(20_000, 3)))] {
        let drift = server.post(&trained.path("/drift"), &json!({"dataset_id": dataset["id"]})).json();
        assert!(drift["score_psi"].number() < 0.02 && drift["reference"]["rows"] == sample["rows"], "{drift}");
    }
    assert!(trained.get("/report").text().contains("of the weight"));
}

#[test]
fn intervals_hold_the_populations_figures_under_sampling_weights() {
    const SAMPLES: u64 = 200;
    let server = Server::start();
    let trained = server.train(to_csv(&undersampled(4000, 1)), sampling());
    let evaluate = |rows: &[Value]| {
        let request = json!({"dataset_id": server.upload(to_csv(rows))["id"]});
        server.post(&trained.path("/evaluate"), &request).json()
    };
    let truth = evaluate(&applications(150_000, 2));
    // The first kind has heavy good loans. In the second, any loan may be heavy.
    let uneven = |seed: u64| {
        let mut rng = Rng::with_seed(seed + 500);
        applications(600, seed).into_iter().update(|row| row["w"] = json!(normal(&mut rng).exp())).collect_vec()
    };
    for sample in [&(|seed| undersampled(1500, seed)) as &dyn Fn(u64) -> Vec<Value>, &uneven] {
        let all = (10..10 + SAMPLES).map(|seed| evaluate(&sample(seed))).collect_vec();
        for name in ["score_auc", "sensitivity", "specificity", "ppv", "npv", "positive_rate", "accuracy", "brier"] {
            let held = all.iter().filter(|figures| holds(figures, name, truth[name].number())).count();
            assert!(held as f64 >= 0.91 * SAMPLES as f64, "{name} is held {held} times of {SAMPLES}");
        }
    }
}

#[test]
fn an_amounts_intervals_hold_under_very_uneven_weights() {
    let server = Server::start();
    let table = |seed: u64, rows: usize, spread: f64| {
        let mut rng = Rng::with_seed(seed);
        let row = |_| {
            let x = normal(&mut rng);
            format!("{},{x:.2},{:.3}\n", (spread * normal(&mut rng)).exp(), 2.0 * x + normal(&mut rng))
        };
        server.upload(format!("w,x,y\n{}", (0..rows).map(row).collect::<String>()))
    };
    let population = table(0, 10_000, 0.0);
    let trial = |seed: u64| {
        let evaluation = json!({"dataset_id": table(100 + seed, 1000, 2.0)["id"]});
        let request = json!({"task": "regression", "weight_column": "w", "evaluation": evaluation});
        let trained = server.train_on(&table(seed, 300, 2.0), request);
        let truth = server.post(&trained.path("/evaluate"), &json!({"dataset_id": population["id"]})).json();
        let truth = truth["coverage"].number();
        (truth, holds(&trained.model["metrics"]["evaluation"], "coverage", truth))
    };
    let (coverages, held): (Vec<f64>, Vec<bool>) = (1..=40).map(trial).unzip();
    let coverage = coverages.iter().sum::<f64>() / 40.0;
    assert!((0.935..0.99).contains(&coverage), "{coverage}");
    assert!(held.iter().filter(|held| **held).count() >= 36, "{held:?}");
}

#[test]
fn rows_of_one_group_narrow_no_interval() {
    let server = Server::start();
    let loans = applications(400, 1);
    let width = |copies: usize| {
        let visits = loans
            .iter()
            .zip(0..)
            .flat_map(|(row, id)| vec![json!({"who": id, "bureau": row["bureau"], "outcome": row["outcome"]}); copies]);
        let request = json!({"algorithm": "additive", "evaluation": {"folds": 4, "group_column": "who"}});
        let job = server.train(to_csv(&visits.collect_vec()), request).job;
        assert!(!codes(&job).contains(&"no_better_than_majority"));
        let ends = &job["metrics"]["evaluation"]["score_auc_interval"];
        ends[1].number() - ends[0].number()
    };
    assert!((0.8..1.25).contains(&(width(16) / width(1))));
}
