//! Names, tags, filters and retention.

use itertools::Itertools;
use serde_json::{Value, json};

use super::jobs::endless_job;
use crate::support::server::eventually;
use crate::support::tables::{IRIS, repeated};
use crate::support::{Server, Strict, id};

/// Of every page, with one item on each.
fn names(server: &Server, list: &str, query: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut after = String::new();
    loop {
        let page = server.get(&format!("/v1/{list}?limit=1&{query}{after}")).json();
        found.extend(page["results"].as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap().to_owned()));
        match page.member("next") {
            Value::Null => return found,
            next => after = format!("&after={next}"),
        }
    }
}

#[test]
fn jobs_and_models_are_found_by_every_filter() {
    let server = Server::start();
    let [iris, small] = [IRIS, &repeated("x,y / 1,no / 2,yes", 10)].map(|file| server.upload(file));
    let trained = [
        (&iris, json!({"name": "a", "tags": {"team": "risk", "url": "https://x/?a=1&b"}})),
        (&small, json!({"name": "b", "tags": {"team": "risk"}, "algorithm": "additive"})),
        (&small, json!({"name": "100% 'c'\u{0}", "tags": {"team": "risky"}})),
    ]
    .map(|(dataset, request)| server.train_on(dataset, request));
    assert_eq!([&trained[1].job["tags"], &trained[1].model["tags"]], [&json!({"team": "risk"}); 2]);
    for list in ["jobs", "models"] {
        let second = if list == "jobs" { &trained[1].job } else { &trained[1].model };
        let second = second["created_at"].as_str().unwrap();
        for (query, expected) in [
            ("name=b", vec!["b"]),
            ("name=B", vec![]),
            ("name=100%25+'c'%00", vec!["100% 'c'\0"]),
            ("tag=team:risk", vec!["a", "b"]),
            ("tag=team:risk&order=newest", vec!["b", "a"]),
            ("tag=team:risk&tag=url:https://x/?a=1%26b", vec!["a"]),
            ("target=species", vec!["a"]),
            ("algorithm=cpnet&target=y", vec!["100% 'c'\0"]),
            (&format!("dataset_id={}&tag=team:risk", id(&small)), vec!["b"]),
            (&format!("created_before={second}"), vec!["a"]),
            (&format!("created_after={second}&tag=team:risk"), vec!["b"]),
            ("created_after=2000-01-01&created_before=2000-01-02", vec![]),
            ("name=a&created_before=9999-12-31", vec!["a"]),
        ] {
            assert_eq!(names(&server, list, query), expected, "{list}?{query}");
        }
    }
    assert_eq!(names(&server, "jobs", "status=succeeded&name=a"), ["a"]);
    assert!(names(&server, "jobs", "status=failed&name=a").is_empty());
    server.delete(&trained[0].path("")).text();
    assert_eq!(names(&server, "models", "tag=team:risk"), ["b"]);
}

#[test]
fn datasets_are_found_by_name_tag_and_hash() {
    let server = Server::start();
    let first = server.try_upload("name=march&tag=source:crm&tag=pii:no", IRIS).json();
    server.try_upload("name=april&tag=source:crm", "x,y\n1,a\n2,b\n").text();
    assert_eq!(first["tags"], json!({"pii": "no", "source": "crm"}));
    assert_eq!(names(&server, "datasets", "tag=source:crm"), ["march", "april"]);
    assert_eq!(names(&server, "datasets", "name=april&tag=source:crm"), ["april"]);
    assert_eq!(names(&server, "datasets", &format!("sha256={}", first["sha256"].as_str().unwrap())), ["march"]);
    let since = first["created_at"].as_str().unwrap();
    assert_eq!(names(&server, "datasets", &format!("created_after={since}&order=newest")), ["april", "march"]);
    assert!(names(&server, "datasets", &format!("created_before={since}")).is_empty());
    server.delete(&format!("/v1/datasets/{}", id(&first))).text();
    assert_eq!(names(&server, "datasets", "tag=source:crm"), ["april"]);
}

#[test]
fn a_list_takes_every_filter_and_all_32_tags_at_once() {
    let server = Server::start();
    let dataset = server.upload(IRIS);
    for last in ["1", "2"] {
        let value = |key: usize| if key == 31 { last } else { "0" };
        let tags: serde_json::Map<_, _> = (0..32).map(|key| (key.to_string(), json!(value(key)))).collect();
        server.train_on(&dataset, json!({"name": "a", "tags": tags}));
    }
    let shared_tags = (0..31).map(|key| format!("tag={key}:0")).join("&");
    let others = format!("name=a&target=species&algorithm=cpnet&dataset_id={}&created_after=2000-01-01", id(&dataset));
    for list in ["jobs", "models"] {
        for (last_tag, count) in [("", 2), ("&tag=31:2", 1), ("&tag=31:3", 0)] {
            assert_eq!(names(&server, list, &format!("{others}&{shared_tags}{last_tag}")).len(), count, "{last_tag}");
        }
    }
}

#[test]
fn a_bad_filter_name_or_tag_is_refused_by_its_cause() {
    let server = Server::start();
    for (query, code, named) in [
        ("models?tag=team", "invalid_parameter", "KEY:VALUE"),
        ("models?tag=a:1&tag=a:2", "invalid_parameter", "two values"),
        ("models?algorithm=forest", "invalid_parameter", "algorithm"),
        ("jobs?created_after=monday", "invalid_parameter", "created_after"),
        ("jobs?created_before=2026-01-01T10:00", "invalid_parameter", "created_before"),
        ("datasets?target=y", "unknown_field", "target"),
        ("models?tags=team:risk", "unknown_field", "tag=KEY:VALUE"),
        (&format!("datasets?name={}", "n".repeat(1001)), "invalid_parameter", "1000"),
    ] {
        server.get(&format!("/v1/{query}")).refused(422, code, &[named]);
    }
    let dataset = server.upload(IRIS);
    let many: serde_json::Map<_, _> = (0..33).map(|key| (key.to_string(), json!(""))).collect();
    for (request, named) in [
        (json!({"name": "n".repeat(201)}), "name"),
        (json!({"tags": {"a:b": "c"}}), "colon"),
        (json!({"tags": {"a": "v".repeat(257)}}), "256"),
        (json!({"tags": {"a": 1}}), "tags.a"),
        (json!({"tags": many}), "32"),
    ] {
        server.try_submit(&dataset, request).refused(422, "invalid_parameter", &[named]);
    }
}

#[test]
fn an_import_may_rename_its_model_and_is_stored_once_for_each_key() {
    let server = Server::start();
    let mut file = server.train(IRIS, json!({"name": "old", "tags": {"stage": "test"}})).model;
    (file["name"], file["tags"]) = (json!("new"), json!({"stage": "live"}));
    let import = |file: &Value| server.send("POST", "/v1/models", &[("idempotency-key", "once")], file.to_string());
    let imported = std::thread::scope(|scope| {
        let racing = [(); 4].map(|()| scope.spawn(|| import(&file).json()));
        racing.map(|reply| reply.join().unwrap()).into_iter().all_equal_value().unwrap()
    });
    assert_eq!(imported["metrics"], file["metrics"]);
    assert_eq!(names(&server, "models", "tag=stage:live"), ["new"]);
    file["name"] = json!("newer");
    import(&file).refused(422, "idempotency_key_reused", &[]);
}

#[test]
fn retention_removes_old_jobs_and_datasets_but_no_model_and_nothing_in_use() {
    let mut server = Server::start();
    let model = server.train(IRIS, json!({})).model;
    let running = endless_job(&server, "auto");
    server.flags.extend(["--keep-jobs-days", "1e-6", "--keep-datasets-days", "1e-6"].map(String::from));
    server.restart();
    let ids = |list: &str| server.all(list).iter().map(|item| item["id"].clone()).collect_vec();
    eventually(|| (ids("/v1/jobs").len() == 1 && ids("/v1/datasets").len() == 1).then_some(()));
    assert_eq!([ids("/v1/jobs"), ids("/v1/datasets")].concat(), [running["id"].clone(), running["dataset_id"].clone()]);
    assert_eq!(server.get(&format!("/v1/models/{}", id(&model))).json(), model);
}
