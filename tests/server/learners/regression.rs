//! An amount as the target.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;

use crate::support::tables::repeated;
use crate::support::{Server, Strict, codes, some};

/// A premium whose noise is skewed, and grows with it.
fn premiums(seed: u64, rows: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let line = |_| {
        let age = rng.u32(18..65);
        let smokes = rng.bool();
        let premium = (2000.0 + 250.0 * f64::from(age) + 20_000.0 * f64::from(smokes)) * (0.9 - 0.1 * rng.f64().ln());
        format!("{age},{},{},{premium:.2}\n", if smokes { "yes" } else { "no" }, rng.u32(0..5))
    };
    format!("age,smoker,children,premium\n{}", (0..rows).map(line).join(""))
}

#[test]
fn an_exact_tariff_is_found_in_its_own_amounts() {
    let server = Server::start();
    let table = repeated("smoker,region,y / no,north,100.5 / yes,north,150.5 / no,south,120.5 / yes,south,170.5", 20);
    let trained = server.train(table, json!({"task": "regression"}));
    assert!(trained.rules().starts_with("Predict y as 100.5, plus"), "{}", trained.rules());
    let reply = trained.try_predict("explain=true", json!([{"smoker": "yes", "region": "south"}])).json();
    let prediction = &reply["predictions"][0];
    assert_eq!((&prediction["value"], &prediction["interval"]), (&json!(170.5), &json!([170.5, 170.5])));
    let reasons =
        prediction["reasons"].items().iter().map(|reason| json!([reason["text"], reason["points"]])).collect_vec();
    assert_eq!(json!(reasons), json!([["smoker is yes", 50.0], ["region is south", 20.0]]));
    assert_eq!(
        (&trained.model["algorithm"], &trained.model["metrics"]["train"]["r2"]),
        (&json!("additive"), &json!(1.0))
    );
}

#[test]
fn the_intervals_hold_95_in_100_new_rows() {
    let server = Server::start();
    let fresh = server.upload(premiums(0, 5000));
    for rows in [60, 300, 3000] {
        let coverage = |seed| {
            let trained = server
                .train(premiums(seed, rows), json!({"task": "regression", "evaluation": {"dataset_id": fresh["id"]}}));
            trained.job["metrics"]["evaluation"]["coverage"].number()
        };
        let mean = (1..=8).map(coverage).sum::<f64>() / 8.0;
        // Few rows cannot tell a simple table from one that a card overfits, so there the interval errs wide.
        let most = if rows < 100 { 0.998 } else { 0.975 };
        assert!((0.93..most).contains(&mean), "{mean} from {rows} rows");
    }
}

#[test]
fn the_figures_are_those_of_the_predictions() {
    let server = Server::start();
    let trained = server.train(premiums(1, 800), json!({"task": "regression", "evaluation": {"folds": 3}}));
    assert!(trained.job["metrics"]["evaluation"]["r2"].number() > 0.9);
    let fresh = server.upload(premiums(2, 400));
    let rows = server.rows(&fresh);
    let truths = rows.iter().map(|row| row["premium"].number()).collect_vec();
    let errors = trained
        .predict(&rows)
        .iter()
        .zip(&truths)
        .map(|(prediction, truth)| prediction["value"].number() - truth)
        .collect_vec();
    let mean = |values: &[f64], of: &dyn Fn(f64) -> f64| values.iter().map(|&value| of(value)).sum::<f64>() / 400.0;
    let middle = mean(&truths, &|truth| truth);
    let squared = mean(&errors, &|error| error * error);
    let r2 = 1.0 - squared / mean(&truths, &|truth| (truth - middle).powi(2));
    let figures = server.post(&trained.path("/evaluate"), &json!({"dataset_id": fresh["id"]})).json();
    for (name, expected) in [("r2", r2), ("mae", mean(&errors, &f64::abs)), ("rmse", squared.sqrt())] {
        assert!((figures[name].number() / expected - 1.0).abs() < 1e-9, "{name}: {figures}");
    }
    let loss = trained.job["progress"]["loss_bounds"]["primal"].number();
    assert!((loss.sqrt() / trained.job["metrics"]["train"]["rmse"].number() - 1.0).abs() < 1e-9);
}

#[test]
fn a_direction_holds_against_the_rows() {
    let server = Server::start();
    let steps = |direction: &str| {
        let params = json!({"monotone": {"age": direction}, "required": ["age"]});
        server.train(premiums(1, 400), json!({"task": "regression", "features": ["age"], "params": params})).steps()
    };
    assert!(some(steps("increasing")).all(|step| step > 0.0));
    assert!(steps("decreasing").iter().all(|step| *step <= 0.0));
}

#[test]
fn every_reply_gives_the_same_value() {
    let server = Server::start();
    let trained = server.train(premiums(1, 800), json!({"task": "regression", "features": ["age"]}));
    let prediction = trained.predict(json!([{"age": 40}])).remove(0);
    let expected = [&prediction["value"], &prediction["interval"][0], &prediction["interval"][1]].map(Strict::number);
    let csv = server.send("POST", &trained.path("/predict"), &[("accept", "text/csv")], "age\n40\n").text();
    assert!(
        csv.starts_with(&format!(
            "value,interval_low,interval_high,training_rows,warnings,error\n{},",
            expected.iter().join(",")
        )),
        "{csv}"
    );
    let request = json!({"inputs": [{"name": "age", "datatype": "FP64", "shape": [1], "data": [40]}]});
    let outputs = &server.post(&trained.path("/infer").replace("/v1", "/v2"), &request).json()["outputs"];
    assert_eq!((&outputs[0]["data"], &outputs[1]["data"]), (&json!([expected[0]]), &prediction["interval"]));
    assert_eq!(
        server.post("/v1/models", &trained.get("/export?format=json").json()).json()["metrics"],
        trained.model["metrics"]
    );
}

#[test]
fn a_classifier_that_is_given_an_amount_points_to_regression() {
    let server = Server::start();
    server.try_submit(&server.upload(premiums(1, 300)), json!({})).refused(422, "too_many_classes", &["regression"]);
    assert!(codes(&server.submit(&server.upload(premiums(1, 20)), json!({}))).contains(&"target_looks_like_amount"));
}

#[test]
fn what_has_no_meaning_for_an_amount_is_refused_by_name() {
    let server = Server::start();
    let dataset = server.upload(premiums(1, 50));
    for (field, value) in [
        ("algorithm", json!("cpnet")),
        ("class_weights", json!("balanced")),
        ("positive_class", json!("1")),
        ("target", json!("smoker")),
        ("params", json!({"max_points": 5})),
    ] {
        server.try_submit(&dataset, json!({"task": "regression", field: value})).refused(
            422,
            "invalid_parameter",
            &[field],
        );
    }
}
