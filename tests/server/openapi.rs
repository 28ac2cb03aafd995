use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::contract::{DOCUMENT, YAML, assert_fits};
use crate::support::{Server, Strict};

#[test]
fn the_file_is_the_document_that_the_routes_make() {
    let served = Server::start().get("/openapi.yaml").text();
    assert!(served == YAML, "run `cargo run --release -- openapi > openapi.yaml`");
    assert!(DOCUMENT["openapi"].as_str().unwrap().starts_with("3.1"));
}

#[test]
fn each_path_takes_just_the_methods_that_the_file_lists() {
    let server = Server::start();
    for (pattern, item) in DOCUMENT["paths"].as_object().unwrap() {
        let path = pattern.replace("{id}", &uuid::Uuid::nil().to_string()).replace(['{', '}'], "");
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            let reply = server.send(method, &path, &[], []);
            assert_eq!(reply.status == 405, item.get(method.to_lowercase()).is_none(), "{method} {path}");
            assert!(!String::from_utf8_lossy(&reply.bytes).contains("There is no route"), "{method} {path}");
        }
    }
}

#[test]
fn every_example_fits_its_schema() {
    let operations =
        DOCUMENT["paths"].as_object().unwrap().values().flat_map(|item| item.as_object().unwrap().values());
    let bodies = operations
        .flat_map(|operation| operation["responses"].as_object().unwrap().values().chain(operation.get("requestBody")));
    let contents = bodies.filter_map(|body| body["content"].as_object()).flat_map(|content| content.values());
    let examples: Vec<_> = contents.filter_map(|content| Some((&content["schema"], content.get("example")?))).collect();
    assert!(examples.len() >= 8);
    examples.into_iter().for_each(|(schema, example)| assert_fits(schema, example));
}

#[test]
fn the_examples_are_what_the_server_answers() {
    let example = |body: &Value, media_type: &str| body["content"].member(media_type).member("example").clone();
    let [upload, submit, predict] =
        ["/v1/datasets", "/v1/jobs", "/v1/models/{id}/predict"].map(|path| &DOCUMENT["paths"][path]["post"]);
    let mut request = example(&submit["requestBody"], "application/json");
    request.as_object_mut().unwrap().remove("dataset_id");
    let server = Server::start();
    let trained = server.train(example(&upload["requestBody"], "text/csv").as_str().unwrap(), request);
    let rules = &DOCUMENT["paths"]["/v1/models/{id}/rules"]["get"]["responses"]["200"];
    assert_eq!(example(rules, "text/plain"), trained.rules());
    let reply = server.post(&trained.path("/predict"), &example(&predict["requestBody"], "application/json")).json();
    assert_eq!(reply["predictions"], example(&predict["responses"]["200"], "application/json")["predictions"]);
}

#[test]
fn the_file_and_the_manual_list_the_same_error_codes() {
    let manual = include_str!("../../docs/api.md");
    let table =
        manual.lines().skip_while(|line| !line.starts_with("| status |")).take_while(|line| line.starts_with('|'));
    let in_manual: BTreeSet<&str> = table.flat_map(|line| line.split('`').skip(1).step_by(2)).collect();
    let in_file = DOCUMENT["components"]["schemas"]["ErrorCode"]["enum"].items();
    assert_eq!(in_manual, in_file.iter().map(|code| code.as_str().unwrap()).collect());
}
