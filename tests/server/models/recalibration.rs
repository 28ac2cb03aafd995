//! New risks for a card whose points stay.

use serde_json::{Value, json};

use crate::support::tables::{IRIS, applications, cohort, policies, riskier_applications, to_csv, with_cell};
use crate::support::{Server, Strict, codes, merged, pencil};

fn card() -> Value {
    json!({"algorithm": "additive", "positive_class": "bad"})
}

fn is_near(figure: &Value, ideal: f64, tolerance: f64) -> bool {
    (figure.number() - ideal).abs() < tolerance
}

#[test]
fn the_risks_fit_the_new_rows_and_no_point_moves() {
    let server = Server::start();
    let dataset = server.upload(to_csv(&applications(3000, 1)));
    // A fifth of the rows get the outcome of another, which flattens the slope.
    let mut rows = riskier_applications(6000, 2);
    (0..rows.len() - 1).step_by(5).for_each(|row| rows[row]["outcome"] = rows[row + 1]["outcome"].clone());
    let later = server.upload(to_csv(&rows));
    let scaled = json!({"scaling": {"points": 600, "odds": 20, "double": 20}});
    for request in [card(), merged(card(), scaled), merged(card(), json!({"algorithm": "cpnet"}))] {
        let parent = server.train_on(&dataset, request);
        assert_eq!(codes(&parent.evaluate(&later)), ["miscalibrated"]);
        for kind in ["intercept", "slope"] {
            let moved = parent.adjust(json!({"recalibrate": kind, "dataset_id": later["id"]}));
            let (figures, rules) = (moved.evaluate(&later), moved.rules());
            assert_eq!((moved.scores(&rows), moved.table()), (parent.scores(&rows), parent.table()));
            assert!(is_near(&figures["observed_to_expected"], 1.0, 0.005), "{figures}");
            assert_eq!(is_near(&figures["calibration_slope"], 1.0, 0.005), kind == "slope");
            assert!(rules.contains("recalibrated") && moved.model.member("proof").is_null());
            for (row, answer) in rows.iter().zip(moved.predict(&rows[..200])) {
                assert_eq!(answer["label"], pencil::label(&rules, row));
            }
            assert!(!codes(&server.post("/v1/models", &moved.model).json()).contains(&"edited_model"));
        }
    }
}

#[test]
fn a_cut_off_that_is_a_risk_follows_and_a_score_stays() {
    let server = Server::start();
    let (dataset, rows) = (server.upload(to_csv(&applications(3000, 1))), riskier_applications(4000, 2));
    let recalibrate = json!({"recalibrate": "intercept", "dataset_id": server.upload(to_csv(&rows))["id"]});
    for (decision, least) in [(json!({"min_probability": 0.2}), 0.2), (Value::Null, 0.5)] {
        let moved =
            server.train_on(&dataset, merged(card(), json!({"decision": decision}))).adjust(recalibrate.clone());
        for answer in moved.predict(&rows) {
            assert_eq!(answer["label"] == "bad", answer["probabilities"]["bad"].number() >= least);
        }
    }
    let scaling = json!({"points": 600, "odds": 20, "double": 20});
    let parent = server.train_on(&dataset, merged(card(), json!({"scaling": scaling, "decision": {"score": 560}})));
    let moved = parent.adjust(recalibrate);
    assert_eq!(moved.labels(&rows), parent.labels(&rows));
    assert_eq!(server.train_on(&dataset, json!({"refit": moved.model["id"]})).job["request"]["scaling"]["odds"], 20.0);
}

#[test]
fn other_targets_are_recalibrated_too() {
    let server = Server::start();
    let scaled = |rows: Vec<Value>, column: &str, factor: f64| {
        let scale = |row: &Value| merged(row.clone(), json!({column: row[column].number() * factor}));
        server.upload(to_csv(&rows.iter().map(scale).collect::<Vec<_>>()))
    };
    let survival = json!({"task": "survival", "duration_column": "years", "horizons": [1, 3]});
    for (rows, request, later, line) in [
        (cohort(3000, 1), survival, scaled(cohort(3000, 2), "years", 0.5), "/by_horizon/1"),
        (
            policies(3000, 1),
            json!({"task": "rate", "exposure_column": "years"}),
            scaled(policies(3000, 2), "years", 0.5),
            "",
        ),
        (
            applications(3000, 1),
            json!({"task": "regression", "target": "bureau"}),
            scaled(applications(3000, 2), "bureau", 1.1),
            "",
        ),
    ] {
        let parent = server.train(to_csv(&rows), request);
        let moved = parent.adjust(json!({"recalibrate": "intercept", "dataset_id": later["id"]}));
        let [before, after] = [&parent, &moved].map(|model| model.evaluate(&later));
        assert!(codes(&before) == ["miscalibrated"] && moved.table() == parent.table(), "{before}");
        assert!(is_near(&after.pointer(line).unwrap()["observed_to_expected"], 1.0, 0.02), "{after}");
    }
}

#[test]
fn what_cannot_be_recalibrated_is_refused_by_name() {
    let server = Server::start();
    let rows = applications(500, 1);
    let (dataset, iris) = (server.upload(to_csv(&rows)), server.upload(IRIS));
    let all_good = server.upload(to_csv(&with_cell(&rows, "outcome", json!("good"))));
    let amount = json!({"task": "regression", "target": "bureau"});
    for (table, request, later, named) in [
        (&dataset, card(), &Value::Null, "recent rows"),
        (&dataset, card(), &all_good, "both outcomes"),
        (&dataset, amount, &dataset, "its own unit"),
        (&dataset, json!({"algorithm": "hypercube"}), &dataset, "only a card"),
        (&iris, json!({}), &iris, "more than two classes"),
    ] {
        let reply =
            server.train_on(table, request).try_adjust(json!({"recalibrate": "slope", "dataset_id": later["id"]}));
        reply.refused(422, "invalid_parameter", &["recalibrate", named]);
    }
}

#[test]
fn the_table_of_a_recalibration_is_no_test_of_it() {
    let server = Server::start();
    let trained = server.train(to_csv(&applications(2000, 1)), json!({"algorithm": "additive"}));
    let [fitted, later] = [2, 3].map(|seed| server.upload(to_csv(&applications(2000, seed))));
    let recalibrated = trained.adjust(json!({"recalibrate": "slope", "dataset_id": fitted["id"]}));
    let renamed = recalibrated.adjust(json!({"name": "June"}));
    let is_warned = |dataset: &Value| renamed.evaluate(dataset)["warnings"].to_string().contains("by construction");
    assert!(is_warned(&fitted) && !is_warned(&later));
}
