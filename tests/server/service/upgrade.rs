//! What each release stored must open, whole, in this one. See tests/fixtures/README.md.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Server, Strict, id};

/// These members of a model follow its format, which the changelog lets change. The recorded predictions guard it.
const OF_THE_MODEL_FORMAT: [&str; 3] = ["definition", "checksum", "size"];

/// A later release may add fields to a reply, but keeps all that was there.
fn assert_keeps(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(members) => {
            assert!(now.is_object(), "{place} is {now}");
            for (name, member) in members.iter().filter(|(name, _)| !OF_THE_MODEL_FORMAT.contains(&name.as_str())) {
                if name == "proven_optimal" {
                    // Before 0.3.0 it also spoke of a part of a model.
                    let is_whole = then["scope"] == "hyperplane" && then.get("fold").is_none();
                    let covers = |part| then["covers"].as_str().is_some_and(|own| own.contains(part));
                    let is_whole = is_whole || covers("every hyperplane") || covers("every card");
                    assert_eq!(now.member(name), *member == true && is_whole, "{place}");
                } else if name != "covers" {
                    assert_keeps(now.member(name), member, &format!("{place}.{name}"));
                }
            }
        }
        Value::Array(items) if now.as_array().is_some_and(|now| now.len() == items.len()) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| assert_keeps(&now[index], item, &format!("{place}[{index}]")));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
#[should_panic(expected = "has no error")]
fn a_field_that_was_null_may_not_vanish() {
    assert_keeps(&json!({}), &json!({"error": null}), "a reply");
}

#[test]
fn every_released_database_opens_and_answers_as_it_did() {
    let releases = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let releases: Vec<_> = releases.filter(|path| path.is_dir()).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let server = Server::on_fixture(&release);
        let record: Value = serde_json::from_slice(&std::fs::read(release.join("replies.json")).unwrap()).unwrap();
        for exchange in record["exchanges"].items() {
            let path = exchange["path"].as_str().unwrap();
            let reply =
                if exchange["body"].is_null() { server.get(path) } else { server.post(path, &exchange["body"]) };
            assert_keeps(&reply.json(), &exchange["reply"], path);
        }
        for list in ["/v1/datasets", "/v1/jobs"] {
            let found = server.get(&format!("{list}?created_after=2000-01-01")).json();
            assert_eq!(found["results"].items().len(), server.all(list).len());
        }
        for model in server.all("/v1/models") {
            let (target, algorithm) = (model["target"].as_str().unwrap(), model["algorithm"].as_str().unwrap());
            let since = model["created_at"].as_str().unwrap();
            let found = server.get(&format!("/v1/models?target={target}&algorithm={algorithm}&created_after={since}"));
            assert!(found.json()["results"].items().contains(&model));
            let alone = server.get(&format!("/v1/models/{}", id(&model))).json();
            assert_eq!(model, alone);
            let drift = server.get(&format!("/v1/models/{}/drift", id(&model))).json();
            assert_eq!(drift["reference"]["dataset_id"], model["request"]["dataset_id"]);
        }
        for exported in record["exports"].items() {
            let imported = server.post("/v1/models", exported).json();
            let stored = server.get(&format!("/v1/models/{}", id(exported))).json();
            for member in ["definition", "checksum", "metrics", "warnings"] {
                assert_eq!(imported.member(member), stored.member(member), "the import's {member}");
            }
        }
        assert_eq!(server.wait(&record["unfinished_job"])["status"], "succeeded");
    }
}
