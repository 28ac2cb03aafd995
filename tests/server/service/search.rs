//! Finding an item by a part of its name or id, and renaming a model.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::IRIS;
use crate::support::{Server, id};

/// The names on all pages of one item each.
fn found(server: &Server, list: &str, query: &str) -> Vec<String> {
    let page = |after: &Value| server.get(&format!("/v1/{list}?{query}&limit=1&after={after}")).json();
    let pages = std::iter::successors(Some(page(&json!(0))), |last| last["next"].as_i64().map(|_| page(&last["next"])));
    let items = pages.flat_map(|page| page["results"].as_array().unwrap().clone());
    items.map(|item| item["name"].as_str().unwrap_or("").to_owned()).collect()
}

#[test]
fn a_part_of_a_name_or_an_id_is_found_in_any_case() {
    let server = Server::start();
    let dataset = server.try_upload("name=M%C3%A4rz.csv", IRIS).json();
    let names = [json!("Churn ÉTÉ"), json!("100%_sure"), Value::Null, json!("churn, old")];
    let models = names.map(|name| server.train_on(&dataset, json!({"name": name, "tags": {"name": "churn"}})).model);
    for list in ["models", "jobs"] {
        assert_eq!(found(&server, list, "search=HURN"), ["Churn ÉTÉ", "churn, old"]);
        assert_eq!(found(&server, list, "search=%C3%A9t%C3%A9&target=species"), ["Churn ÉTÉ"]);
        assert_eq!(found(&server, list, "search=%25"), ["100%_sure"]);
        assert!(found(&server, list, "search=%00").is_empty());
    }
    assert_eq!(found(&server, "models", &format!("search={}", id(&models[2])[20..].to_uppercase())), [""]);
    assert_eq!(found(&server, "datasets", "search=%C3%84RZ"), ["März.csv"]);
    server.send("PUT", "/v1/aliases/Live", &[], json!({"model_id": models[0]["id"]}).to_string()).json();
    assert_eq!(["search=liv", "search=x"].map(|query| found(&server, "aliases", query).len()), [1, 0]);
}

#[test]
fn a_renamed_model_keeps_all_else() {
    let mut server = Server::start();
    let before = server.train(IRIS, json!({"name": "draft", "tags": {"team": "risk"}})).model;
    let path = format!("/v1/models/{}", id(&before));
    let rename = |name: &str| server.send("PATCH", &path, &[], json!({"name": name}).to_string());
    rename(" ").refused(422, "invalid_parameter", &["name"]);
    rename(&"x".repeat(201)).refused(422, "invalid_parameter", &["200"]);
    let after = rename("Final <1>").json();
    let changed = before.as_object().unwrap().keys().filter(|field| before[field] != after[field]).collect_vec();
    assert_eq!(changed, ["name", "request"]);
    assert!(server.get(&format!("{path}/report")).text().contains("<h1><bdi>Final &lt;1&gt;"));
    server.restart();
    assert_eq!(server.get(&path).json(), after);
    let counts = ["name=draft", "search=draft", "search=final", "tag=team:risk"]
        .map(|query| found(&server, "models", query).len());
    assert_eq!(counts, [0, 0, 1, 1]);
}
