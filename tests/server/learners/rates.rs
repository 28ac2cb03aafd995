//! A count or a cost over an exposure as the target.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{policies, to_csv, with_cell};
use crate::support::{Server, Strict, Trained, codes, some};

fn rate(mut request: Value) -> Value {
    request["task"] = json!("rate");
    request["target"] = json!("claims");
    request["exposure_column"] = json!("years");
    request
}

fn value(trained: &Trained, age: i32, area: &str) -> f64 {
    trained.predict(json!([{"age": age, "area": area}]))[0]["value"].number()
}

#[test]
fn the_rates_and_the_relativities_are_the_true_ones() {
    let server = Server::start();
    let trained = server.train(to_csv(&policies(30_000, 1)), rate(json!({})));
    for (age, area, truth) in [(45, "country", 0.1), (22, "country", 0.2), (45, "city", 0.3), (22, "city", 0.6)] {
        assert!((value(&trained, age, area) / truth - 1.0).abs() < 0.08, "{}", trained.rules());
    }
    let rules = trained.rules();
    let (_, printed) = rules.lines().find(|line| line.contains(" city ")).unwrap().rsplit_once(" x").unwrap();
    let ratio = value(&trained, 45, "city") / value(&trained, 45, "country");
    assert!((printed.parse::<f64>().unwrap() / ratio - 1.0).abs() < 0.01, "{rules}");

    let metrics = &trained.model["metrics"];
    assert!((metrics["train"]["observed_to_expected"].number() - 1.0).abs() < 0.005, "{metrics}");
    let lines = metrics["by_line"].items().iter().filter(|line| line["rows"] != 0);
    assert!(some(lines).all(|line| (line["observed"][0].number() / line["expected"].number() - 1.0).abs() < 0.1));
    assert_eq!(codes(&trained.job), [""; 0]);
}

#[test]
fn the_unit_of_a_cost_changes_no_range() {
    let server = Server::start();
    let in_units_of = |unit: f64| {
        let mut rows = policies(4000, 1);
        rows.iter_mut().for_each(|row| row["claims"] = json!(unit * row["claims"].number()));
        server.train(to_csv(&rows), rate(json!({})))
    };
    let [counts, costs] = [1.0, 1000.0].map(in_units_of);
    assert_eq!(costs.table(), counts.table());
    assert!((value(&costs, 22, "city") / value(&counts, 22, "city") - 1000.0).abs() < 1e-6);
}

#[test]
fn a_refit_and_folds_keep_the_exposure() {
    let server = Server::start();
    let parent = server.train(to_csv(&policies(6000, 1)), rate(json!({"evaluation": {"folds": 3}})));
    let unseen = &parent.model["metrics"]["evaluation"];
    assert!((0.08..0.2).contains(&unseen["deviance_explained"].number()), "{unseen}");
    let mut later = policies(6000, 2);
    later.iter_mut().for_each(|row| row["years"] = json!(2.0 * row["years"].number()));
    let refit = server.train(to_csv(&later), json!({"refit": parent.model["id"], "target": "claims"}));
    assert_eq!(refit.conditions(), parent.conditions());
    assert!((value(&refit, 45, "city") / 0.15 - 1.0).abs() < 0.15, "{}", refit.rules());
}

#[test]
fn every_reply_gives_the_same_rate() {
    let server = Server::start();
    let trained = server.train(to_csv(&policies(2000, 1)), rate(json!({"features": ["area"]})));
    let expected = value(&trained, 0, "city");
    let csv = server.send("POST", &trained.path("/predict"), &[("accept", "text/csv")], "area\ncity\n").text();
    assert_eq!(csv.lines().map(|line| line.split(',').next().unwrap()).collect_vec(), ["value", &expected.to_string()]);
    let request = json!({"inputs": [{"name": "area", "datatype": "BYTES", "shape": [1], "data": ["city"]}]});
    let outputs = &server.post(&trained.path("/infer").replace("/v1", "/v2"), &request).json()["outputs"];
    assert_eq!(outputs[0]["data"], json!([expected]));
    assert!(trained.get("/rules?format=csv").text().lines().next().unwrap().contains("relativity"));
    trained.get("/export?format=sql&table=t&outputs=label").refused(
        422,
        "invalid_parameter",
        &["no \"label\"", "value"],
    );
}

#[test]
fn a_row_that_cannot_be_right_is_refused_by_its_number() {
    let server = Server::start();
    let submit = |claims: Value, years: Value| {
        let mut rows = policies(200, 1);
        (rows[6]["claims"], rows[6]["years"]) = (claims, years);
        server.try_submit(&server.upload(to_csv(&rows)), rate(json!({})))
    };
    for (claims, years, fault) in [
        (json!(1), json!(0), "the exposure is 0"),
        (json!(-1), json!(1), "\"claims\" is negative"),
        (json!(0), json!(-1), "\"years\" is negative"),
        (json!(0), json!(null), "\"years\" is missing"),
    ] {
        submit(claims, years).refused(422, "invalid_parameter", &["row 7", fault]);
    }
    assert_eq!(server.wait(&submit(json!(0), json!(0)).json())["status"], "succeeded");
    let none = server.upload(to_csv(&with_cell(&policies(20, 1), "claims", json!(0))));
    server.try_submit(&none, rate(json!({}))).refused(422, "one_class", &["above 0 in no row"]);
}
