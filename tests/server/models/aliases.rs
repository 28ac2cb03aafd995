use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};

use crate::support::client::Reply;
use crate::support::tables::repeated;
use crate::support::{Server, Strict, codes, id};

/// A model that gives x = 2 this label.
fn model(server: &Server, label: &str) -> Value {
    server.train(repeated(&format!("x,y / 1,other / 2,{label}"), 10), json!({})).model
}

fn point(server: &Server, name: &str, model: &Value) -> Reply {
    server.send("PUT", &format!("/v1/aliases/{name}"), &[], json!({"model_id": model["id"]}).to_string())
}

fn predict(server: &Server) -> Value {
    server.post("/v1/models/churn/predict", &json!({"rows": [{"x": 2}]})).json()
}

#[test]
fn an_alias_moves_keeps_its_history_and_rolls_back() {
    let mut server = Server::start();
    let models = ["first", "second", "third"].map(|label| model(&server, label));
    for model in [&models[0], &models[1], &models[1], &models[2]] {
        assert_eq!(point(&server, "churn", model).json()["model_id"], model["id"]);
        assert_eq!(predict(&server)["model_id"], model["id"]);
    }
    assert_eq!(server.get("/v1/models/churn").json(), models[2]);
    server.delete(&format!("/v1/models/{}", id(&models[2]))).refused(409, "in_use", &["churn"]);
    server.restart();

    let roll_back = || server.send("POST", "/v1/aliases/churn/rollback", &[], []);
    let history = roll_back().json()["history"].clone();
    assert_eq!(
        (
            history.as_array().unwrap().len(),
            history[0]["undone_at"].is_string(),
            history[1].member("undone_at").is_null()
        ),
        (3, true, true)
    );
    assert_eq!(predict(&server)["predictions"][0]["label"], "second");
    server.delete(&format!("/v1/models/{}", id(&models[0]))).text();
    roll_back().refused(409, "no_earlier_model", &["deleted"]);

    assert_eq!(json!(server.all("/v1/aliases")), json!([{"name": "churn", "model_id": models[1]["id"]}]));
    server.delete("/v1/aliases/churn").text();
    server.get("/v1/models/churn/rules").refused(404, "not_found", &["churn"]);
}

#[test]
fn a_bad_name_or_model_is_refused() {
    let server = Server::start();
    let model = model(&server, "a");
    for name in ["a%20b", "-a", id(&model)] {
        point(&server, name, &model).refused(422, "invalid_parameter", &["name"]);
    }
    point(&server, "churn", &json!({"id": uuid::Uuid::nil()})).refused(422, "unknown_model", &["model_id"]);
}

#[test]
fn while_an_alias_moves_each_prediction_names_the_model_that_made_it() {
    let server = Server::start();
    let models = ["first", "second"].map(|label| model(&server, label));
    let is_done = AtomicBool::new(false);
    point(&server, "churn", &models[0]).text();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            models.iter().cycle().take(60).for_each(|model| drop(point(&server, "churn", model)));
            is_done.store(true, Relaxed);
        });
        loop {
            let reply = predict(&server);
            assert_eq!(
                reply["predictions"][0]["label"],
                if reply["model_id"] == models[0]["id"] { "first" } else { "second" }
            );
            if is_done.load(Relaxed) {
                break;
            }
        }
    });
    assert_eq!(predict(&server)["model_id"], models[1]["id"]);
}

#[test]
fn a_rollback_steps_over_deleted_models() {
    let server = Server::start();
    let models = ["first", "second", "third"].map(|label| model(&server, label));
    models.iter().for_each(|model| drop(point(&server, "churn", model).text()));
    server.delete(&format!("/v1/models/{}", id(&models[1]))).text();
    assert_eq!(server.send("POST", "/v1/aliases/churn/rollback", &[], []).json()["model_id"], models[0]["id"]);
    assert_eq!(predict(&server)["predictions"][0]["label"], "first");
    assert_eq!(server.get(&format!("/v1/aliases?model_id={}", id(&models[0]))).json()["results"][0]["name"], "churn");
    assert_eq!(server.get(&format!("/v1/aliases?model_id={}", id(&models[2]))).json()["results"], json!([]));
}

#[test]
fn of_those_who_move_an_alias_from_one_model_only_one_succeeds() {
    let server = Server::start();
    let models = ["a", "b", "c", "d", "e"].map(|label| model(&server, label));
    let put = |model: &Value, header: (&str, &str)| {
        server.send("PUT", "/v1/aliases/churn", &[header], json!({"model_id": model["id"]}).to_string())
    };
    put(&models[0], ("if-match", "*")).refused(412, "precondition_failed", &["no such alias"]);
    let etag = put(&models[0], ("if-none-match", "*")).header("etag").to_owned();
    assert_eq!([&etag, server.get("/v1/aliases/churn").header("etag")], [&format!("\"{}\"", id(&models[0])); 2]);
    put(&models[1], ("if-none-match", "*")).refused(412, "precondition_failed", &[id(&models[0])]);
    put(&models[1], ("if-match", "\"nonsense\"")).refused(412, "precondition_failed", &["ETag"]);

    let mut statuses = std::thread::scope(|scope| {
        let (put, etag) = (&put, &etag);
        let racing: Vec<_> =
            models[1..].iter().map(|model| scope.spawn(move || put(model, ("if-match", etag)))).collect();
        racing.into_iter().map(|reply| reply.join().unwrap().status).collect::<Vec<_>>()
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 412, 412, 412]);
    for (method, path) in [("POST", "/v1/aliases/churn/rollback"), ("DELETE", "/v1/aliases/churn")] {
        server.send(method, path, &[("if-match", &etag)], []).refused(412, "precondition_failed", &[]);
    }
}

#[test]
fn a_move_says_what_callers_will_find_changed() {
    let server = Server::start();
    let train = |lines: &str, request: Value| server.train(repeated(lines, 10), request).model;
    let moved = |model: Value| point(&server, "churn", &model).json();
    assert!(codes(&moved(train("x,y / 1,no / 2,yes", json!({})))).is_empty());
    assert!(codes(&moved(train("x,y / 1,no / 5,yes", json!({})))).is_empty());
    let other_column = moved(train("z,y / 1,no / 2,yes", json!({})));
    assert_eq!(codes(&other_column), ["other_columns"]);
    assert!(other_column["warnings"][0]["message"].as_str().unwrap().contains("\"z\""));
    assert_eq!(codes(&moved(train("z,y / 1,no / 2,yes", json!({"positive_class": "no"})))), ["other_classes"]);
    let scaled = json!({"positive_class": "no", "scaling": {"points": 600, "odds": 20, "double": 20}});
    assert_eq!(codes(&moved(train("z,y / 1,no / 2,yes", scaled))), ["other_scale"]);
}
