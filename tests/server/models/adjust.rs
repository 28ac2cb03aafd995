//! A new cut-off or policy for a finished model, without moving a point.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::client::Trained;
use crate::support::tables::{applications, to_csv, with_cell};
use crate::support::{Server, Strict, codes, id, pencil};

fn card() -> Value {
    json!({"algorithm": "additive", "positive_class": "bad"})
}

fn scaled() -> Value {
    json!({"algorithm": "additive", "positive_class": "bad", "scaling": {"points": 600, "odds": 20, "double": 20}})
}

fn scores_and_risks(trained: &Trained, rows: &[Value]) -> Vec<[Value; 2]> {
    trained.predict(rows).iter().map(|answer| ["score", "probabilities"].map(|name| answer[name].clone())).collect()
}

fn answers(trained: &Trained, rows: &[Value]) -> Vec<[Value; 4]> {
    let members = |answer: &Value| ["label", "value", "score", "probabilities"].map(|name| answer[name].clone());
    trained.predict(rows).iter().map(members).collect()
}

fn psi_of_training_table(trained: &Trained) -> f64 {
    let request = json!({"dataset_id": trained.job["dataset_id"]});
    trained.server.post(&trained.path("/drift"), &request).json()["score_psi"].number()
}

#[test]
fn a_score_as_the_cut_off_moves_no_point_and_no_risk() {
    let server = Server::start();
    let (dataset, new) = (server.upload(to_csv(&applications(1500, 1))), applications(300, 9));
    let parent = server.train_on(&dataset, scaled());
    let reply = parent.try_adjust(json!({"decision": {"score": 560.5}}));
    let moved = Trained { model: reply.json(), job: Value::Null, server: &server };
    assert_eq!((reply.status, reply.header("location")), (201, &*moved.path("")));
    assert_eq!(moved.model["parent_id"], parent.model["id"]);
    assert_eq!(scores_and_risks(&moved, &new), scores_and_risks(&parent, &new));
    let rules = moved.rules();
    for (row, answer) in new.iter().zip(moved.predict(&new)) {
        assert_eq!(answer["label"] == "bad", answer["score"].number() <= 560.0);
        assert_eq!(answer["label"], pencil::label(&rules, row));
    }
    assert!(!codes(&server.post("/v1/models", &moved.model).json()).contains(&"edited_model"));

    let mut with_decision = scaled();
    with_decision["decision"] = json!({"score": 560});
    for request in [with_decision, json!({"refit": moved.model["id"]})] {
        assert!(server.train_on(&dataset, request).rules().contains("the score is 560 or less"));
    }
}

#[test]
fn every_decision_lands_where_a_job_would_put_it() {
    let server = Server::start();
    let dataset = server.upload(to_csv(&applications(1500, 1)));
    let costs = json!({"costs": {"false_positive": 1, "false_negative": 4}});
    let decisions =
        [json!({"min_sensitivity": 0.9}), json!({"min_specificity": 0.95}), json!({"max_positive_rate": 0.1}), costs];
    let hyperplane = json!({"algorithm": "hyperplane", "positive_class": "bad", "params": {"tolerance": 0.2}});
    for request in [card(), hyperplane] {
        let parent = server.train_on(&dataset, request.clone());
        for decision in &decisions {
            let mut with_decision = request.clone();
            with_decision["decision"] = decision.clone();
            let (trained, adjusted) =
                (server.train_on(&dataset, with_decision), parent.adjust(json!({"decision": decision})));
            assert_eq!(adjusted.rules(), trained.rules());
            assert_eq!(adjusted.model["metrics"]["train"], trained.model["metrics"]["train"]);
            assert_eq!(adjusted.get("/drift").json()["reference"]["rows"], 1500);
            assert_eq!(
                server.post(&adjusted.path("/drift"), &json!({"dataset_id": dataset["id"]})).json()["score_psi"],
                0.0
            );
        }
    }
}

#[test]
fn a_refit_without_a_scale_inherits_the_risk_of_a_score() {
    let server = Server::start();
    let dataset = server.upload(to_csv(&applications(1500, 1)));
    let parent = server.train_on(&dataset, card());
    let answer = parent.predict([json!({"bureau": 600, "home": "rents"})]).remove(0);
    let moved = parent.adjust(json!({"decision": {"score": answer["score"]}}));
    let refit = server.train_on(&dataset, json!({"refit": moved.model["id"]}));
    assert_eq!(refit.job["request"]["decision"], json!({"min_probability": answer["probabilities"]["bad"]}));
}

#[test]
fn only_the_figures_that_still_hold_are_shown() {
    let server = Server::start();
    let dataset = server.upload(to_csv(&applications(1500, 1)));
    let with = |evaluation: Value| {
        server.train_on(&dataset, json!({"algorithm": "additive", "positive_class": "bad", "evaluation": evaluation}))
    };
    let (folded, held_out) = (with(json!({"folds": 3})), with(json!({"holdout": 0.2})));
    let decision = json!({"decision": {"min_sensitivity": 0.97}});

    for same_answers in [json!({"name": "approved", "tags": {"team": "risk"}}), json!({"unknown": "refuse"})] {
        let adjusted = folded.adjust(same_answers).model;
        assert!(["metrics", "proof", "warnings"].iter().all(|name| adjusted[name] == folded.model[name]));
    }
    assert_eq!(server.get("/v1/models?tag=team:risk").json()["results"][0]["name"], "approved");

    let moved = folded.adjust(decision.clone());
    assert!(moved.model["metrics"]["train"]["sensitivity"].number() >= 0.97);
    assert!(moved.model["metrics"].member("evaluation").is_null() && moved.model.member("proof").is_null());
    assert!(codes(&moved.model).contains(&"adjusted_model") && moved.get("/report").text().contains("was adjusted"));

    let metrics = held_out.adjust(decision.clone()).model["metrics"].take();
    assert_eq!([&metrics["train"]["rows"], &metrics["evaluation"]["rows"]], [1200, 300]);
    assert!(
        metrics["evaluation"]["sensitivity"].number() > held_out.model["metrics"]["evaluation"]["sensitivity"].number()
    );

    server.delete(&format!("/v1/datasets/{}", id(&dataset))).text();
    folded.try_adjust(decision).refused(422, "invalid_parameter", &["dataset_id", "share"]);
    let later = server.upload(to_csv(&applications(700, 5)));
    let elsewhere = folded.adjust(json!({"decision": {"min_sensitivity": 0.97}, "dataset_id": later["id"]}));
    assert!(elsewhere.model.member("metrics").is_null() && elsewhere.rules().contains("97% of another table's rows"));
    assert_eq!(elsewhere.get("/drift").json()["reference"], json!({"dataset_id": dataset["id"], "rows": 1500}));
    elsewhere.get("/report").text();
    folded.adjust(json!({"decision": {"min_probability": 0.1}, "unknown": "riskiest"}));
}

#[test]
fn average_gives_the_unknown_its_columns_mean_points() {
    let server = Server::start();
    let rows = applications(1500, 1);
    let dataset = server.upload(to_csv(&rows));
    let amount = json!({"task": "regression", "target": "bureau", "unknown": "refuse"});
    let riskiest = json!({"algorithm": "additive", "positive_class": "bad", "unknown": "riskiest"});
    for (request, column) in [(riskiest, "bureau"), (amount, "outcome")] {
        let parent = server.train_on(&dataset, request);
        let average = parent.adjust(json!({"unknown": "average"}));
        assert_eq!(average.predict(&rows), parent.predict(&rows));
        let mean = |rows: &[Value]| average.scores(rows).iter().sum::<f64>() / rows.len() as f64;
        assert!((mean(&with_cell(&rows, column, Value::Null)) - mean(&rows)).abs() <= 5.0, "{}", average.rules());
        assert!(average.model["proof"] == parent.model["proof"] && average.rules().contains("average points"));
    }
}

#[test]
fn a_stored_model_says_where_a_blank_gains_until_it_is_adjusted() {
    for release in ["format-1", "format-2"] {
        let server = Server::on_fixture(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(release));
        let mut noticed = 0;
        for model in server.all("/v1/models").into_iter().filter(|model| model["definition"].get("unknown").is_none()) {
            let job = json!({"dataset_id": model["request"]["dataset_id"]});
            let stored = Trained { server: &server, job, model };
            let has_notice = |trained: &Trained| {
                let forms = ["/rules", "/rules?format=html", "/report"]
                    .map(|form| trained.get(form).text().contains(" gain in "));
                forms.into_iter().all_equal_value().unwrap()
            };
            noticed += usize::from(has_notice(&stored));
            let mut whole = stored.training_rows();
            whole.retain(|row| stored.features().iter().all(|name| !row[name].is_null()));
            for policy in ["average", "refuse"] {
                let adjusted = stored.adjust(json!({"unknown": policy}));
                assert!(!has_notice(&adjusted) && adjusted.model["definition"]["unknown"] == policy);
                assert_eq!(answers(&adjusted, &whole), answers(&stored, &whole));
                assert!(!codes(&server.post("/v1/models", &adjusted.model).json()).contains(&"edited_model"));
                assert_eq!(psi_of_training_table(&adjusted), psi_of_training_table(&stored));
            }
        }
        assert!(noticed >= 2, "{release}");
    }
}

#[test]
fn a_retry_makes_no_second_model() {
    let server = Server::start();
    let parent = server.train(to_csv(&applications(300, 1)), json!({"positive_class": "bad"}));
    let send =
        |body: Value| server.send("POST", &parent.path("/adjust"), &[("idempotency-key", "k")], body.to_string());
    let first = send(json!({"unknown": "riskiest"})).json();
    assert_eq!(send(json!({"unknown": "riskiest"})).json(), first);
    send(json!({"unknown": "refuse"})).refused(422, "idempotency_key_reused", &[]);
    assert_eq!(server.all("/v1/models").len(), 2);
}

#[test]
fn a_mistake_is_named_and_stores_nothing() {
    let server = Server::start();
    let rows = applications(300, 1);
    let dataset = server.upload(to_csv(&rows));
    let (card, boxes) =
        (server.train_on(&dataset, scaled()), server.train_on(&dataset, json!({"algorithm": "hypercube"})));
    let all_good = server.upload(to_csv(&with_cell(&rows, "outcome", json!("good"))));
    let other = server.upload("x,outcome\n1,good\n2,bad\n");
    for (model, request, code, named) in [
        (&card, json!({}), "invalid_parameter", "nothing to adjust"),
        (&card, json!({"decision": {}}), "invalid_parameter", "exactly one"),
        (&card, json!({"decision": {"score": 5600}}), "invalid_parameter", "scores run from"),
        (&card, json!({"unknown": "safest"}), "invalid_parameter", "riskiest"),
        (&card, json!({"points": 1}), "unknown_field", "points"),
        (&card, json!({"tags": {"a:b": ""}}), "invalid_parameter", "tags"),
        (&card, json!({"name": "a", "dataset_id": uuid::Uuid::nil()}), "unknown_dataset", "dataset_id"),
        (&card, json!({"decision": {"min_sensitivity": 0.9}, "dataset_id": all_good["id"]}), "one_class", "\"bad\""),
        (&card, json!({"unknown": "riskiest", "dataset_id": other["id"]}), "unknown_column", "bureau"),
        (&boxes, json!({"decision": {"score": 1}}), "invalid_parameter", "no score to cut"),
        (&boxes, json!({"unknown": "riskiest"}), "invalid_parameter", "boxes"),
    ] {
        model.try_adjust(request).refused(422, code, &[named]);
    }
    assert_eq!(server.all("/v1/models").len(), 2);
    let request = json!({"algorithm": "hyperplane", "positive_class": "bad", "decision": {"score": 1}});
    server.try_submit(&dataset, request).refused(422, "invalid_parameter", &["decision.score", "adjust"]);
}
