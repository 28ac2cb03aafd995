//! The points that a trained card gives to blanks, special values and the unknown.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{repeated, to_csv};
use crate::support::{Server, Strict, Trained, some};

const CARDS: [&str; 2] = ["additive", "cpnet"];
const HOMES: [&str; 3] = ["rents", "owns", "mortgage"];

fn applicants(seed: u64, rows: usize) -> Vec<Value> {
    let mut rng = Rng::with_seed(seed);
    let applicant = |_| {
        let (score, home) = (rng.u32(500..850), HOMES[rng.usize(..3)]);
        let log_odds = (600.0 - f64::from(score)) / 70.0 + f64::from(home == "rents") - 0.5;
        json!({"score": score, "home": home, "y": rng.f64() < 1.0 / (1.0 + (-log_odds).exp())})
    };
    (0..rows).map(applicant).collect()
}

/// So many rows with this score, of which `cases` are cases.
fn with_score(score: Value, rows: usize, cases: usize) -> Vec<Value> {
    (0..rows).map(|row| json!({"score": score, "home": HOMES[row % 3], "y": row < cases})).collect()
}

fn request(algorithm: &str) -> Value {
    json!({"algorithm": algorithm, "positive_class": "true", "special_values": [-8]})
}

fn risk(trained: &Trained, score: Value) -> f64 {
    let answers = trained.predict(with_score(score, 3, 0));
    answers.iter().map(|answer| answer["probabilities"]["true"].number()).sum::<f64>() / 3.0
}

/// Each `unknown` row has its column's mean points over the training rows, to within `slack`.
#[track_caller]
fn assert_average_unknown(trained: &Trained, slack: f64) {
    for characteristic in some(trained.characteristics()) {
        let lines = trained.model["metrics"]["by_line"].items().iter();
        let lines = lines.filter(|line| line["columns"] == characteristic["columns"]).collect_vec();
        let rows: f64 = lines.iter().map(|line| line["rows"].number()).sum();
        for (output, points) in
            characteristic["attributes"].items().last().unwrap()["points"].items().iter().enumerate()
        {
            let mean =
                lines.iter().map(|line| line["rows"].number() * line["points"][output].number()).sum::<f64>() / rows;
            assert!((points.number() - mean).abs() <= slack, "a mean of {mean} in\n{}", trained.rules());
        }
    }
}

#[test]
fn the_unknown_has_the_mean_points_for_every_kind_of_target() {
    let server = Server::start();
    let dataset = server.upload(to_csv(&applicants(1, 3000)));
    for (request, slack) in [
        (json!({"algorithm": "additive"}), 0.8),
        (json!({"algorithm": "cpnet", "params": {"max_features": 1}}), 0.8),
        (json!({"algorithm": "cpnet", "params": {"growth": "paper", "max_features": 1}}), 0.8),
        (json!({"algorithm": "additive", "target": "home"}), 0.8),
        (json!({"task": "regression", "target": "score"}), 5.0),
    ] {
        assert_average_unknown(&server.train_on(&dataset, request), slack);
    }
}

#[test]
fn a_single_condition_leaves_room_for_the_average_and_gives_it_a_risk_between() {
    let server = Server::start();
    let rows = [with_score(json!(1), 300, 30), with_score(json!(9), 300, 240)].concat();
    let dataset = server.upload(to_csv(&rows));
    for request in
        [request("additive"), request("cpnet"), json!({"algorithm": "hyperplane", "params": {"max_features": 1}})]
    {
        let trained = server.train_on(&dataset, request);
        assert!((0.3..0.55).contains(&risk(&trained, Value::Null)), "{}", trained.rules());
    }
}

#[test]
fn a_few_blanks_or_codes_decide_nothing() {
    let server = Server::start();
    for (algorithm, gap, cases) in itertools::iproduct!(CARDS, [Value::Null, json!(-8)], [0, 2]) {
        let rows = [applicants(2, 3000), with_score(gap.clone(), 2, cases)].concat();
        let trained = server.train(to_csv(&rows), request(algorithm));
        let own_rows = trained.table().into_iter().filter(|row| row.contains("missing") || row.contains("code"));
        assert_eq!(own_rows.count(), 0, "{}", trained.rules());
        assert!((0.13..0.33).contains(&risk(&trained, gap)), "{}", trained.rules());
        let wrong =
            trained.labels(&rows).iter().zip(&rows).filter(|(label, row)| row["y"] != (*label == "true")).count();
        assert_eq!(trained.errors(), wrong as u64);
        if let Some(bounds) = trained.events().pop().unwrap().get("bounds").filter(|bounds| !bounds.is_null()) {
            assert_eq!(bounds["primal_errors"].number(), wrong as f64, "{bounds}");
        }
    }
}

#[test]
fn many_blanks_or_codes_get_their_own_risk_also_in_a_refit() {
    let server = Server::start();
    for (algorithm, gap, cases) in itertools::iproduct!(CARDS, [Value::Null, json!(-8)], [30, 100, 240]) {
        let table = to_csv(&[applicants(3, 3000), with_score(gap.clone(), 400, cases)].concat());
        let parent = server.train(to_csv(&applicants(4, 3000)), request(algorithm));
        for request in [request(algorithm), json!({"refit": parent.model["id"]})] {
            let trained = server.train(&table, request);
            assert!((risk(&trained, gap.clone()) - cases as f64 / 400.0).abs() < 0.09, "{cases}: {}", trained.rules());
        }
    }
}

#[test]
fn a_refit_on_rows_without_a_gap_gives_it_the_average() {
    let server = Server::start();
    for (algorithm, gap) in CARDS.into_iter().cartesian_product([Value::Null, json!(-8)]) {
        let rows = [applicants(5, 3000), with_score(gap.clone(), 300, 280)].concat();
        let parent = server.train(to_csv(&rows), request(algorithm));
        let child = server.train(to_csv(&applicants(6, 3000)), json!({"refit": parent.model["id"]}));
        assert!(risk(&parent, gap.clone()) > 0.8 && (0.13..0.33).contains(&risk(&child, gap)), "{}", child.rules());
    }
}

#[test]
fn the_levels_that_no_condition_names_keep_their_own_points() {
    let others = (0..40).map(|level| format!(" / level{level},no")).join("");
    let server = Server::start();
    let trained = server.train(repeated(&format!("kind,y{}{others}", " / odd,yes".repeat(30)), 5), json!({}));
    let answers = trained.predict(["level7", "new", "odd"].map(|kind| json!({"kind": kind})));
    assert!(answers.iter().map(|answer| answer["score"].number()).is_sorted_by(|a, b| a < b), "{}", trained.rules());
    assert_eq!((trained.errors(), trained.terms()), (0, 1));
}

#[test]
fn a_cpnet_whose_gap_has_left_its_side_claims_no_proof_of_its_points() {
    let server = Server::start();
    let rows = [with_score(json!(1), 300, 30), with_score(json!(9), 300, 240), with_score(Value::Null, 2, 1)].concat();
    let progress = &server.train(to_csv(&rows), request("cpnet")).job["progress"];
    let [primal, dual] = ["primal_errors", "dual_errors"].map(|side| progress["bounds"][side].number());
    assert_eq!((primal, dual, &progress["proven_optimal"]), (91.0, 89.0, &json!(false)));
}

#[test]
fn an_empty_row_has_the_mean_total_however_coarse_the_points_and_also_after_other_policies() {
    let server = Server::start();
    let mut rng = Rng::with_seed(7);
    let line = |_| {
        let flags = [(); 6].map(|()| u8::from(rng.f64() < 0.4));
        let log_odds = f64::from(flags.iter().sum::<u8>()) - 2.4;
        format!("{},{}\n", flags.iter().join(","), rng.f64() < 1.0 / (1.0 + (-log_odds).exp()))
    };
    let dataset = server.upload(format!("a,b,c,d,e,f,y\n{}", (0..4000).map(line).join("")));
    let empty = json!([{"a": null, "b": null, "c": null, "d": null, "e": null, "f": null}]);
    for (algorithm, most) in CARDS.into_iter().cartesian_product([1, 20]) {
        let mut trained = server.train_on(&dataset, json!({"algorithm": algorithm, "params": {"max_points": most}}));
        let before = trained.predict(&empty).remove(0);
        assert!((0.35..0.65).contains(&before["probabilities"]["true"].number()), "{}", trained.rules());
        for policy in ["riskiest", "average"] {
            trained.model = server.post(&trained.path("/adjust"), &json!({"unknown": policy})).json();
        }
        assert_eq!(trained.predict(&empty)[0]["probabilities"], before["probabilities"]);
    }
}
