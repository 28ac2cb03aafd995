//! A model as JSON, out and in again. The other exports are run in their own engines by tests/clients.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::tables::{Awkward, IRIS, every_kind_of_model};
use crate::support::{Server, Trained};

fn imported<'a>(server: &'a Server, model: Value) -> Trained<'a> {
    Trained { server, job: Value::Null, model }
}

/// The JSON pointer of every number, string, boolean and null.
fn leaves(value: &Value, at: String) -> Vec<String> {
    match value {
        Value::Object(members) => {
            members.iter().flat_map(|(name, member)| leaves(member, format!("{at}/{name}"))).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(index, item)| leaves(item, format!("{at}/{index}"))).collect()
        }
        _ => vec![at],
    }
}

#[test]
fn an_export_is_the_same_model_on_another_server() {
    let source = Server::start();
    let destination = Server::start();
    for (classes, request) in every_kind_of_model() {
        let mut table = Awkward::new(1, classes);
        let trained = source.train(table.training(160), request);
        let rows = table.probes(100);
        let copy =
            imported(&destination, destination.post("/v1/models", &trained.get("/export?format=json").json()).json());
        assert_eq!((copy.rules(), copy.predict(&rows)), (trained.rules(), trained.predict(&rows)));
        for kept in ["dataset_sha256", "request", "trained_by", "metrics"] {
            assert!(copy.model[kept] == trained.model[kept] && !copy.model[kept].is_null());
        }
        assert_eq!((&trained.model["imported"], &copy.model["imported"]), (&json!(false), &json!(true)));
    }
}

#[test]
fn a_model_that_is_not_sound_is_refused_by_its_fault() {
    let server = Server::start();
    let model = server.train(IRIS, json!({"algorithm": "hypercube", "params": {"boxes": "cells"}})).model;
    for (at, value, code, named) in [
        ("/definition/format_version", json!(3), "unsupported_format_version", "version 3"),
        ("/definition/rule/boxes/boxes/0/class", json!(9), "invalid_model", "classes"),
        ("/definition/rule/boxes/boxes/0/sides/0/high", json!(0.01), "invalid_model", "cover"),
        (
            "/definition/rule/boxes/axes/0/terms/0/input",
            json!({"type": "missing", "feature": 7}),
            "invalid_model",
            "axes[0]: terms[0]",
        ),
        ("/definition/rule", json!({"forest": {}}), "invalid_model", "definition.rule"),
        ("/classes/0", json!("renamed"), "invalid_model", "classes does not match"),
    ] {
        let mut changed = model.clone();
        *changed.pointer_mut(at).unwrap() = value;
        server.post("/v1/models", &changed).refused(422, code, &[named]);
    }
    assert_eq!(server.all("/v1/models").len(), 1);
}

#[test]
fn a_changed_model_is_refused_or_else_still_scores_and_prints() {
    let server = Server::start();
    let mut rng = Rng::with_seed(1);
    let mut accepted = 0;
    let others = [
        json!(0),
        json!(1),
        json!(2),
        json!(-3),
        json!(0.5),
        json!(1e300),
        json!(i64::MAX),
        json!(null),
        json!(true),
        json!(""),
    ];
    for (classes, request) in every_kind_of_model() {
        let mut table = Awkward::new(2, classes);
        let model = server.train(table.training(160), request).model;
        let rows = table.probes(10);
        let places = leaves(&model["definition"]["rule"], "/definition/rule".to_owned());
        for _ in 0..40 {
            let mut changed = model.clone();
            *changed.pointer_mut(rng.choice(&places).unwrap()).unwrap() = rng.choice(&others).unwrap().clone();
            let reply = server.post("/v1/models", &changed);
            if reply.status != 422 {
                let copy = imported(&server, reply.json());
                for export in [
                    "/rules",
                    "/rules?format=latex",
                    "/export?format=network",
                    "/export?format=sql&table=t",
                    "/export?format=python",
                    "/export?format=onnx",
                ] {
                    assert_eq!(copy.get(export).status, 200);
                }
                assert_eq!(copy.labels(&rows).len(), 10);
                accepted += 1;
            }
        }
    }
    assert!((20..300).contains(&accepted), "{accepted}");
}

#[test]
fn an_edit_of_anything_that_was_measured_is_noticed() {
    let server = Server::start();
    let file = server.train(IRIS, json!({"algorithm": "additive", "evaluation": {"folds": 2}})).model;
    let edits = [
        ("/proof/dual", json!(5)),
        ("/proof/proven_optimal", json!(true)),
        ("/proof/covers", json!("Every model.")),
        ("/warnings", json!([{"code": "few_rows", "message": "Approved."}])),
        ("/dataset_sha256", json!("0")),
        ("/request/evaluation/folds", json!(10)),
    ];
    for (place, value) in edits {
        let mut edited = file.clone();
        *edited.pointer_mut(place).unwrap() = value;
        let model = server.post("/v1/models", &edited).json();
        assert!(
            model["proof"].is_null() && model["metrics"].is_null() && model["warnings"][0]["code"] == "edited_model"
        );
    }
    let mut renamed = file.clone();
    renamed["name"] = json!("irises");
    assert_eq!(server.post("/v1/models", &renamed).json()["proof"], file["proof"]);
}
