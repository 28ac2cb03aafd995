//! Rows that a model has seen are never called unseen: not in a test set, and not in a refit's folds.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::json::Strict;
use crate::support::tables::generated;
use crate::support::{Server, Trained, codes, id};

fn table(seed: u64, rows: usize) -> String {
    generated(seed, rows, 3, |x, rng| x[0] + x[1] + rng.f64() > 1.5)
}

fn first_rows(table: &str, rows: usize) -> String {
    table.lines().take(rows + 1).join("\n")
}

fn warnings_on(model: &Trained, table: &str) -> Vec<String> {
    let request = json!({"dataset_id": model.server.upload(table)["id"]});
    codes(&model.server.post(&model.path("/evaluate"), &request).json()).into_iter().map(str::to_owned).collect()
}

#[test]
fn training_rows_are_known_after_their_table_is_deleted() {
    let server = Server::start();
    // The digest holds only a sample of the larger table.
    for rows in [500, 50_000] {
        let training = table(1, rows);
        let dataset = server.upload(&training);
        let trained = server.train_on(&dataset, json!({"algorithm": "additive"}));
        assert_eq!(server.delete(&format!("/v1/datasets/{}", id(&dataset))).status, 204);
        let mixed = format!("{}{}", table(2, 300), first_rows(&training, 60).split_once('\n').unwrap().1);
        for model in [&trained, &trained.adjust(json!({"name": "renamed"}))] {
            assert_eq!(warnings_on(model, &mixed), ["overlapping_rows"]);
            assert!(warnings_on(model, &table(3, 300)).is_empty());
        }
        let elsewhere = Server::start();
        let model = elsewhere.post("/v1/models", &trained.model).json();
        assert_eq!(warnings_on(&Trained { server: &elsewhere, job: Value::Null, model }, &mixed), ["overlap_unknown"]);
    }
}

#[test]
fn a_refit_has_figures_on_unseen_rows_only_if_those_did_not_choose_its_ranges() {
    let server = Server::start();
    let training = table(1, 600);
    let (own, part, later) =
        (server.upload(&training), server.upload(first_rows(&training, 400)), server.upload(table(2, 600)));
    let folds = json!({"folds": 3});
    let parent = server.train_on(&own, json!({"algorithm": "additive", "evaluation": folds}));
    let auc = &parent.model["metrics"]["evaluation"]["score_auc"];
    let refit = |dataset: &Value, of: &Value, evaluation: &Value| {
        server.train_on(dataset, json!({"refit": of["id"], "evaluation": evaluation}))
    };
    let mut file = parent.model.clone();
    file["definition"]["rule"]["card"]["characteristics"][0]["attributes"] = json!([{"when": {"from": 0.5}}]);
    let edited = server.post("/v1/models", &file).json();
    let plain = refit(&own, &parent.model, &Value::Null).model;
    for (of, is_by_hand) in [(&parent.model, false), (&plain, false), (&edited, true)] {
        for (dataset, evaluation) in
            [(&own, &folds), (&part, &json!({"holdout": 0.3})), (&later, &json!({"dataset_id": part["id"]}))]
        {
            let child = refit(dataset, of, evaluation);
            let metrics = &child.model["metrics"];
            assert!(metrics.member("evaluation").is_null() && metrics["parent_evaluation"]["score_auc"] == *auc);
            assert!(codes(&child.job).contains(&"rows_chose_ranges"));
            let report = child.get("/report").text();
            assert!(report.contains(&format!("an AUC of {:.3} on unseen rows", auc.number())));
            assert_eq!(report.contains("by hand"), is_by_hand);
        }
        let fresh = refit(&later, of, &folds);
        assert!(fresh.model["metrics"]["evaluation"]["rows"] == 600 && codes(&fresh.job).is_empty(), "{}", fresh.job);
        assert_eq!(warnings_on(&fresh, &training), ["overlapping_rows"]);
    }
}
