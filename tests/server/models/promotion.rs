//! An alias that a job moves, and a move's dry run.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{IRIS, applications, cohort, noise, policies, to_csv};
use crate::support::{Server, Strict, codes, id, merged};

fn nightly() -> Value {
    json!({"algorithm": "additive", "positive_class": "bad", "evaluation": {"holdout": 0.3}, "promote": {"alias": "live"}})
}

/// The job's promotion, after checking that the alias answers as it says.
fn night(server: &Server, table: String, request: Value) -> Value {
    let job = server.train(table, request).job;
    let live = server.get("/v1/models/live/rules");
    assert_eq!(job["promotion"]["promoted"], live.header("x-model-id") == job["model_id"], "{}", job["promotion"]);
    job["promotion"].clone()
}

#[test]
fn only_a_model_that_is_no_worse_and_needs_no_change_is_promoted() {
    let server = Server::start();
    let bureau = json!({"features": ["bureau"]});
    let nights = [
        (json!({"params": {"max_terms": 1, "max_ranges": 2, "required": ["bureau"]}}), "first_model"),
        (bureau.clone(), "no_worse"),
        (json!({"features": ["bureau"], "params": {"max_ranges": 2}}), "worse"),
        (json!({}), "other_columns"),
        (merged(bureau.clone(), json!({"positive_class": "good"})), "other_answers"),
        (merged(bureau, json!({"decision": {"min_probability": 1}})), "constant_model"),
        (json!({"promote": {"alias": "live", "allow_other_columns": true}}), "no_worse"),
    ];
    for ((change, reason), seed) in nights.into_iter().zip(1..) {
        let promotion = night(&server, to_csv(&applications(3000, seed)), merged(nightly(), change));
        assert_eq!(promotion["reason"], reason, "{promotion}");
    }
    assert_eq!(server.get("/v1/aliases/live").json()["history"].items().len(), 3);
}

#[test]
fn the_comparison_is_that_of_both_models_on_the_tested_rows() {
    let server = Server::start();
    let first = server.train(to_csv(&applications(300, 1)), nightly());
    let rows = applications(2000, 2)
        .into_iter()
        .zip(0..)
        .map(|(row, day)| merged(json!({"day": day, "w": 0.5 + f64::from(day % 3)}), row));
    let rows = rows.collect_vec();
    let (dataset, latest) = (server.upload(to_csv(&rows)), server.upload(to_csv(&rows[1500..])));
    let by_time = json!({"weight_column": "w", "evaluation": {"holdout": 0.25, "time_column": "day"}});
    let second = server.train_on(&dataset, merged(nightly(), by_time));
    let both = server
        .post(&second.path("/evaluate"), &json!({"dataset_id": latest["id"], "against": id(&first.model)}))
        .json();
    let wanted = json!({
        "figure": "score_auc", "rows": 500, "new": both["score_auc"], "live": both["against"]["score_auc"],
        "difference_interval": both["against"]["differences"]["score_auc"]["interval"],
    });
    assert_eq!(second.job["promotion"]["comparison"], wanted);
    assert_eq!(second.job["promotion"]["live_model_id"], first.model["id"]);

    let again = server.train_on(&dataset, merged(nightly(), json!({"evaluation": {"folds": 3}}))).job;
    assert!(
        again["promotion"]["comparison"]["rows"] == 2000 && codes(&again["promotion"]) == ["overlapping_rows"],
        "{again}"
    );
}

#[test]
fn each_kind_of_target_has_its_figure() {
    let survival = json!({"task": "survival", "duration_column": "years", "horizons": [2]});
    for (table, request, figure) in [
        (to_csv(&cohort(2000, 1)), survival, "concordance"),
        (to_csv(&policies(4000, 1)), json!({"task": "rate", "exposure_column": "years"}), "deviance"),
        (IRIS.to_owned(), json!({"task": "regression", "target": "sepal_length"}), "mse"),
        (IRIS.to_owned(), json!({}), "log_loss"),
    ] {
        let server = Server::start();
        let request = merged(merged(nightly(), json!({"positive_class": null})), request);
        let small = merged(request.clone(), json!({"params": {"max_terms": 1, "max_ranges": 2}}));
        let verdicts = [request.clone(), small, request].map(|request| night(&server, table.clone(), request));
        assert_eq!(verdicts.each_ref().map(|own| &own["reason"]), ["first_model", "worse", "no_worse"]);
        assert_eq!(verdicts[1]["comparison"]["figure"], figure);
    }
}

#[test]
fn a_cancelled_job_or_one_without_a_test_promotes_nothing() {
    let server = Server::start();
    let dataset = server.upload(noise(400, 30));
    let endless = merged(nightly(), json!({"algorithm": "hyperplane", "positive_class": "yes", "time_limit_s": 600}));
    let job = server.submit(&dataset, endless.clone());
    crate::support::server::eventually(|| Some(()).filter(|()| !server.job(&job)["progress"].is_null()));
    server.cancel(&job);
    assert_eq!(server.wait(&job)["promotion"]["reason"], "cancelled");
    assert!(server.all("/v1/aliases").is_empty());
    for (change, named) in
        [(json!({"evaluation": null}), "evaluation"), (json!({"promote": {"alias": "a b"}}), "promote.alias")]
    {
        server.try_submit(&dataset, merged(endless.clone(), change)).refused(422, "invalid_parameter", &[named]);
    }
}

#[test]
fn a_dry_run_warns_and_moves_nothing() {
    let server = Server::start();
    let dataset = server.upload(to_csv(&applications(1000, 1)));
    let [small, large] = [json!({"features": ["home"]}), json!({"algorithm": "additive"})]
        .map(|request| server.train_on(&dataset, request));
    let put = |query: &str, model: &Value| {
        server.send("PUT", &format!("/v1/aliases/live?{query}"), &[], json!({"model_id": model["id"]}).to_string())
    };
    assert_eq!(put("dry_run=true", &small.model).header("etag"), "");
    assert!(server.all("/v1/aliases").is_empty());
    let etag = put("", &small.model).header("etag").to_owned();
    let dry = put("dry_run=true", &large.model);
    assert_eq!((codes(&dry.json()), dry.header("etag")), (vec!["other_columns"], &*etag));
    put("dry_run=true", &json!({"id": uuid::Uuid::nil()})).refused(422, "unknown_model", &["model_id"]);
    for route in ["", "/rules", "/report", "/export?format=python", "/drift"] {
        assert_eq!(server.get(&format!("/v1/models/live{route}")).header("x-model-id"), id(&small.model));
    }
}
