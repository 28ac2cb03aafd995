//! What the report says. `tests/clients` has how it looks.

use serde_json::json;

use crate::support::tables::{BREAST_CANCER, LOANS};
use crate::support::{Server, Strict, id};

#[test]
fn the_report_has_the_models_own_figures_and_claims_no_more_than_was_proven() {
    let server = Server::start();
    let dataset = server.try_upload("name=march.csv", LOANS).json();
    let request = json!({"algorithm": "additive", "positive_class": "default", "decision": {"max_positive_rate": 0.2}, "evaluation": {"folds": 3}});
    let trained = server.train_on(&dataset, request);
    server.delete(&format!("/v1/jobs/{}", id(&trained.job)));
    let report = trained.get("/report").text();
    let auc = format!("{:.3}", trained.model["metrics"]["evaluation"]["score_auc"].number());
    let sha256 = trained.model["dataset_sha256"].as_str().unwrap();
    for part in [
        &auc,
        sha256,
        "march.csv",
        "decision.max_positive_rate",
        "← the model",
        "not proven optimal",
        "Other ranges may do better",
    ] {
        assert!(report.contains(part), "{part}");
    }
    assert!(!report.contains("<script") && !report.contains("http://") && !report.contains("https://"));

    let proven = server.train(BREAST_CANCER, json!({"algorithm": "hyperplane", "features": ["worst_area"]}));
    assert!(proven.get("/report").text().contains("proven to be the best"));
}

#[test]
fn an_edited_model_has_figures_only_on_a_table_that_is_named() {
    let server = Server::start();
    let trained = server.train(LOANS, json!({"algorithm": "additive"}));
    let mut file = trained.model.clone();
    file["definition"]["rule"]["card"]["output"]["risk"]["cutoff"] = json!(3);
    let path = format!("/v1/models/{}/report", id(&server.post("/v1/models", &file).json()));
    let bare = server.get(&path).text();
    assert!(bare.contains("no figures") && bare.contains("Nothing: the model was edited") && !bare.contains("<svg"));
    let tried = server.get(&format!("{path}?dataset_id={}", trained.job["dataset_id"].as_str().unwrap())).text();
    assert!(tried.contains("<svg") && tried.contains("overlapping_rows") && tried.contains("flatter"));
}

#[test]
fn a_table_without_outcomes_gets_the_figures_that_need_none() {
    let server = Server::start();
    let trained = server.train(
        LOANS,
        json!({"algorithm": "additive", "positive_class": "default", "decision": {"max_positive_rate": 0.3}}),
    );
    let applicants =
        server.upload(LOANS.lines().map(|line| line.rsplit_once(',').unwrap().0).collect::<Vec<_>>().join("\n"));
    let figures = trained.evaluate(&applicants);
    assert!(
        (figures["positive_rate"].number() - trained.model["metrics"]["train"]["positive_rate"].number()).abs() < 1e-9
    );
    assert!(figures.get("accuracy").is_none() && crate::support::codes(&figures) == ["rows_without_target"]);
    let query = format!("/report?dataset_id={}&group_by=housing&against={}", id(&applicants), id(&trained.model));
    let report = trained.get(&query).text();
    assert!(report.contains("4,000 rows without outcomes") && report.contains("below four fifths"));
    trained.get("/report?group_by=housing").refused(422, "invalid_parameter", &["dataset_id"]);
}
