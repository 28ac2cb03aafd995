//! Folds and holdouts by group and by time, their predictions, and comparisons.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{IRIS, LOANS};
use crate::support::{Server, Strict, Trained, id, some};

fn held_out(trained: &Trained) -> Vec<Value> {
    trained.server.all(&format!("/v1/jobs/{}/predictions", id(&trained.job)))
}

fn row_of(prediction: &Value) -> usize {
    prediction["row"].number() as usize - 1
}

/// Each patient has one label, and an x that gives the patient away.
fn visits() -> String {
    let visit = |row: usize| format!("p{},{},{}\n", row % 12, row % 12, ["no", "yes"][row % 2]);
    format!("patient,x,y\n{}", (0..600).map(visit).join(""))
}

#[test]
fn a_groups_rows_are_tested_together() {
    let server = Server::start();
    let request = |evaluation| json!({"algorithm": "additive", "params": {"max_terms": 12}, "evaluation": evaluation});
    let accuracy = |trained: &Trained| trained.model["metrics"]["evaluation"]["accuracy"].number();
    assert_eq!(accuracy(&server.train(visits(), request(json!({"folds": 3})))), 1.0);
    let grouped = server.train(visits(), request(json!({"folds": 3, "repeats": 2, "group_column": "patient"})));
    assert!(accuracy(&grouped) < 0.6 && grouped.features() == ["x"]);
    let by_fold = held_out(&grouped).into_iter().into_group_map_by(|own| (own["repeat"].clone(), own["fold"].clone()));
    assert_eq!(by_fold.len(), 6);
    for rows in by_fold.values() {
        assert_eq!(rows.iter().map(|own| row_of(own) % 12).counts().into_values().collect_vec(), [50; 4]);
        assert_eq!(rows.iter().filter(|own| own["actual_label"] == "yes").count(), 100);
    }
    let holdout = server.train(visits(), request(json!({"holdout": 0.01, "group_column": "patient"})));
    assert_eq!(held_out(&holdout).iter().map(|own| row_of(own) % 12).counts().into_values().collect_vec(), [50]);
}

#[test]
fn rows_are_tested_only_by_earlier_ones() {
    let server = Server::start();
    // The table is in falling order, and the rule turns round on its last 20 days.
    let line = |row: usize| format!("{},{},{}\n", 99 - row / 4, row % 2, row.is_multiple_of(2) == (row < 80));
    let dataset = server.upload(format!("day,x,y\n{}", (0..400).map(line).join("")));
    let folds = server.train_on(&dataset, json!({"evaluation": {"folds": 4, "time_column": "day"}}));
    assert!(some(held_out(&folds)).all(|own| own["fold"] == 4 - row_of(&own) / 80));
    let evaluation = &folds.model["metrics"]["evaluation"];
    assert_eq!(
        evaluation["folds"].items().iter().map(|fold| fold["accuracy"].number()).collect_vec(),
        [1.0, 1.0, 1.0, 0.0]
    );
    assert_eq!(evaluation["chosen_columns"], json!([{"name": "x", "folds": 4}]));
    let holdout = server.train_on(&dataset, json!({"evaluation": {"holdout": 0.2, "time_column": "day"}}));
    assert_eq!(held_out(&holdout).iter().map(row_of).collect_vec(), (0..80).collect_vec());
}

#[test]
fn predictions_come_in_pages_outlive_a_restart_and_go_with_their_job() {
    let mut server = Server::start();
    let job = server
        .train(
            LOANS,
            json!({"algorithm": "additive", "params": {"max_terms": 2}, "evaluation": {"folds": 2, "repeats": 3}}),
        )
        .job;
    server.restart();
    let path = format!("/v1/jobs/{}/predictions", id(&job));
    let all = server.all(&path);
    assert_eq!(all.iter().map(row_of).counts().into_values().counts(), [(3, 4000)].into());
    assert_eq!(
        server.get(&format!("{path}?after=11999&limit=5")).json(),
        json!({"results": [all[11_999]], "next": null})
    );
    assert_eq!(server.get(&format!("{path}?after=99999")).json(), json!({"results": [], "next": null}));
    server.delete(&format!("/v1/jobs/{}", id(&job)));
    server.get(&path).refused(404, "not_found", &["job"]);
    let plain = server.train(IRIS, json!({})).job;
    server.get(&format!("/v1/jobs/{}/predictions", id(&plain))).refused(404, "not_found", &["evaluation"]);
}

#[test]
fn a_scheme_that_cannot_work_is_refused_by_name() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    for (evaluation, named) in [
        (json!({"folds": 5, "group_column": "region"}), "4 values"),
        (json!({"folds": 2, "group_column": "years_employed"}), "missing in row"),
        (json!({"folds": 2, "group_column": "outcome"}), "target"),
        (json!({"folds": 2, "time_column": "region"}), "neither dates nor numbers"),
        (json!({"folds": 2, "time_column": "applied", "group_column": "region"}), "not both"),
        (json!({"folds": 2, "time_column": "applied", "repeats": 2}), "repeats"),
        (json!({"holdout": 0.2, "repeats": 2}), "repeats"),
        (json!({"dataset_id": dataset["id"], "time_column": "applied"}), "folds or a holdout"),
    ] {
        server.try_submit(&dataset, json!({"evaluation": evaluation})).refused(422, "invalid_parameter", &[named]);
    }
    let trained = server.train_on(&dataset, json!({"algorithm": "additive"}));
    let evaluate = |name: &str, value: &str| {
        server.post(&trained.path("/evaluate"), &json!({"dataset_id": dataset["id"], name: value}))
    };
    evaluate("group_by", "income").refused(422, "invalid_parameter", &["group_by", "200"]);
    evaluate("group_by", "nowhere").refused(422, "unknown_column", &["group_by"]);
    evaluate("against", "nothing").refused(422, "unknown_model", &["against"]);
    evaluate("against", id(&server.train(IRIS, json!({})).model)).refused(422, "invalid_parameter", &["against"]);
    let groups = evaluate("group_by", "years_employed").json()["groups"].clone();
    assert_eq!(groups.items().last().unwrap().member("group"), &Value::Null);
    assert_eq!(evaluate("against", id(&trained.model)).json()["against"]["differences"]["score_auc"]["value"], 0.0);
}
