//! An expert's change to a card, and its points fitted anew.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{Awkward, IRIS, LOANS, every_kind_of_model, generated, noise, repeated};
use crate::support::{Reply, Server, Strict, Trained, codes, id, pencil};

const CHARACTERISTICS: &str = "/definition/rule/card/characteristics";

fn try_edit(trained: &Trained, edit: impl FnOnce(&mut Vec<Value>)) -> Reply {
    let mut file = trained.model.clone();
    edit(file.pointer_mut(CHARACTERISTICS).unwrap().as_array_mut().unwrap());
    trained.server.post("/v1/models", &file)
}

fn edited(trained: &Trained, edit: impl FnOnce(&mut Vec<Value>)) -> Value {
    try_edit(trained, edit).json()
}

/// A characteristic without points.
fn column(name: &str, whens: Value) -> Value {
    json!({"column": name, "attributes": whens.items().iter().map(|when| json!({"when": when})).collect_vec()})
}

/// The ranges and groups of a card, without their points.
fn ranges_of(model: &Value) -> Vec<String> {
    let ranges = model.pointer(CHARACTERISTICS).unwrap().items().iter().flat_map(|own| {
        let whens = own["attributes"].items().iter().map(|attribute| &attribute["when"]);
        let whens = whens.filter(|when| ["from", "over", "levels"].iter().any(|kind| when.get(kind).is_some()));
        whens.map(move |when| format!("{} {} {} {when}", own["class"], own["column"], own["sum"]))
    });
    ranges.sorted().collect()
}

fn loss(trained: &Trained) -> f64 {
    trained.model["metrics"]["train"]["log_loss"].number()
}

#[test]
fn any_card_refitted_on_its_own_rows_stays_as_good_and_prints_true() {
    let server = Server::start();
    for (classes, request) in every_kind_of_model() {
        let mut table = Awkward::new(3, classes);
        let dataset = server.upload(table.training(300));
        let parent = server.train_on(&dataset, request.clone());
        let refit = json!({"refit": parent.model["id"], "evaluation": {"folds": 2}});
        if ["linear", "boxes"].iter().any(|kind| parent.model["definition"]["rule"].get(kind).is_some()) {
            server.try_submit(&dataset, refit).refused(422, "invalid_parameter", &["refit"]);
            continue;
        }
        let child = server.train_on(&dataset, refit);
        let rules = child.rules();
        assert_eq!((child.features(), &child.model["parent_id"]), (parent.features(), &parent.model["id"]));
        assert_eq!(ranges_of(&child.model), ranges_of(&parent.model), "{request}");
        assert_eq!(child.model["definition"]["aim"], parent.model["definition"]["aim"]);
        assert!(loss(&child) < loss(&parent) + 0.03, "{rules}\n{}", parent.rules());
        let rows = table.probes(100);
        assert_eq!(child.labels(&rows), rows.iter().map(|row| pencil::label(&rules, row)).collect_vec());
        child.events();
    }
}

#[test]
fn a_job_that_brings_its_own_edit_is_the_refit_of_that_edit_and_leaves_no_draft() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    let parent = server.train_on(&dataset, json!({"algorithm": "additive", "evaluation": {"folds": 2}}));
    let table = vec![column("income", json!([{"from": 31_000}])), column("region", json!([{"levels": ["east"]}]))];
    let request = json!({"refit": parent.model["id"], "characteristics": table, "evaluation": {"folds": 2}});
    let child = server.train_on(&dataset, request);
    assert_eq!((server.all("/v1/models").len(), &child.model["parent_id"]), (2, &parent.model["id"]));
    assert_eq!(
        child.model["metrics"]["parent_evaluation"]["auc"].number(),
        parent.model["metrics"]["evaluation"]["auc"]
    );
    assert!(child.get("/report").text().contains("A person edited"));
    let draft = edited(&parent, |characteristics| *characteristics = table.clone());
    assert_eq!(child.rules(), server.train_on(&dataset, json!({"refit": draft["id"]})).rules());
    assert!(!codes(&server.post("/v1/models", &child.model).json()).contains(&"edited_model"));

    let twice = [column("income", json!([{"from": 5}, {"from": 5}]))];
    for request in [json!({"characteristics": table}), json!({"refit": parent.model["id"], "characteristics": twice})] {
        server.try_submit(&dataset, request).refused(422, "invalid_parameter", &["characteristics"]);
    }
}

#[test]
fn the_groups_of_an_ordered_category_may_come_in_any_order() {
    let server = Server::start();
    let dataset = server.upload(repeated("size,y / S,no / M,no / L,yes / XL,yes", 50));
    let parent =
        server.train_on(&dataset, json!({"algorithm": "additive", "ordered": {"size": ["S", "M", "L", "XL"]}}));
    let refit = |groups: Value| json!({"refit": parent.model["id"], "characteristics": [column("size", groups)]});
    let child =
        server.train_on(&dataset, refit(json!([{"levels": ["XL", "L"]}, {"levels": ["M"]}, {"levels": ["S"]}])));
    assert_eq!(
        child.model.pointer(CHARACTERISTICS).unwrap()[0]["attributes"][2]["when"],
        json!({"levels": ["L", "XL"]})
    );
    let apart = refit(json!([{"levels": ["S", "L"]}, {"levels": ["M", "XL"]}]));
    server.try_submit(&dataset, apart).refused(422, "invalid_parameter", &["order"]);
}

#[test]
fn a_column_is_dropped_and_others_are_added_by_name() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    let parent = server.train_on(&dataset, json!({"algorithm": "additive", "features": ["debt_ratio", "inquiries"]}));
    let draft = edited(&parent, |characteristics| {
        characteristics.retain(|own| own["column"] != "debt_ratio");
        characteristics.extend([
            column("housing", json!([{"levels": ["rents", "other"]}, {"levels": ["boat"]}])),
            column("months_since_late", json!([{"special": -7}])),
            column("years_employed", json!([{"from": 10}, {"from": 5}])),
        ]);
    });
    assert_eq!((codes(&draft), &draft["parent_id"]), (vec!["edited_model"], &parent.model["id"]));
    server.send("PUT", "/v1/aliases/draft", &[], json!({"model_id": draft["id"]}).to_string());
    let child = server.train_on(&dataset, json!({"refit": "draft"}));
    assert_eq!((&child.model["parent_id"], &child.job["request"]["refit"]), (&draft["id"], &draft["id"]));
    assert_eq!(child.features(), ["inquiries", "housing", "months_since_late", "years_employed"]);
    assert_eq!(codes(&child.model), ["line_dropped", "imbalanced_classes"]);
    let points = |text: &str| {
        let lines = child.model["metrics"]["by_line"].items();
        lines.iter().find(|line| line["text"] == text).unwrap_or_else(|| panic!("{lines:?}"))["points"][0].number()
    };
    assert!(points("housing is other or rents") > points("housing is mortgage or owns"));
    assert!(
        points("months_since_late is -7") == 0.0
            && points("years_employed is 10 or more") == 0.0
            && !child.rules().contains("edited")
    );
}

#[test]
fn last_years_card_takes_this_years_risks_and_keeps_its_settings() {
    let server = Server::start();
    let year = |seed: u64, shift: f64| {
        generated(seed, 4000, 2, |x, rng| rng.f64() < 1.0 / (1.0 + (shift - 3.0 * x[0] + 2.0 * x[1]).exp()))
    };
    let scaling = json!({"points": 600, "odds": 20, "double": 20});
    let settings = json!({"algorithm": "additive", "decision": {"min_sensitivity": 0.8}, "scaling": scaling});
    let parent = server.train(year(1, 3.0), settings.clone());
    let child = server.train(year(2, 1.0), json!({"refit": parent.model["id"]}));
    assert_eq!(ranges_of(&child.model), ranges_of(&parent.model));
    let rows = child.training_rows();
    let risk: f64 = child.predict(&rows).iter().map(|answer| answer["probabilities"]["yes"].number()).sum();
    assert!((risk / rows.iter().filter(|row| row["y"] == "yes").count() as f64 - 1.0).abs() < 0.02);
    assert!((0.8..0.9).contains(&child.model["metrics"]["train"]["sensitivity"].number()));
    assert_eq!(child.model["request"]["scaling"]["double"], 20.0);

    let amounts = json!({"target": "x1", "task": "regression", "features": ["y"]});
    let parent = server.train(year(1, 1.0), amounts);
    let child = server.train(year(2, 1.0), json!({"target": "x1", "refit": parent.model["id"]}));
    assert!(
        child.model["metrics"]["train"]["r2"].number() > 0.02 && ranges_of(&child.model) == ranges_of(&parent.model)
    );
}

#[test]
fn a_refit_reads_the_new_table_as_its_parent_would() {
    let server = Server::start();
    let table = |lines: &str| format!("kind,x,y\n{}", lines.repeat(30));
    let old = server.try_upload("also_missing=-999", table("m,1,no\nz,1,yes\nm,9,yes\nm,-999,yes\nk,1,no\n")).json();
    let parent = server.train_on(&old, json!({"algorithm": "additive"}));
    let child =
        server.train(table("a,1,no\nm,1,no\nz,1,yes\nm,9,yes\nm,-999,yes\n"), json!({"refit": parent.model["id"]}));
    assert_eq!(child.errors(), 0, "{}", child.rules());
    assert_eq!(child.labels([json!({"kind": "k", "x": 1}), json!({"kind": "m", "x": null})]), ["no", "yes"]);

    let refit = |table: &str, more: Value| {
        let mut request = more;
        request["refit"] = parent.model["id"].clone();
        server.try_submit(&server.upload(table), request)
    };
    refit(&table("m,low,no\nz,high,yes\n"), json!({})).refused(422, "not_a_number", &["x", "low"]);
    refit(&table("m,1,off\nz,9,on\n"), json!({"positive_class": "on"})).refused(
        422,
        "invalid_parameter",
        &["refit", "classes"],
    );
    refit("kind,y\nm,no\nz,yes\n", json!({})).refused(422, "unknown_column", &["refit", "x"]);
    refit(&table("m,1,no\nz,9,yes\n"), json!({"exclude": ["x"]})).refused(422, "invalid_parameter", &["exclude"]);
    refit(&table("m,1,no\nz,9,yes\n"), json!({"algorithm": "cpnet"})).refused(422, "invalid_parameter", &["algorithm"]);
    server.try_submit(&old, json!({"refit": "nothing"})).refused(422, "unknown_model", &["refit"]);
}

#[test]
fn a_date_that_the_parent_took_for_missing_is_missing_in_a_later_table() {
    let server = Server::start();
    let table = "ends,y\n".to_owned() + &"1970-04-10,no\n1970-01-02,yes\n9999-12-31,yes\n1970-06-01,no\n".repeat(30);
    let old = server.try_upload("also_missing=9999-12-31,99", &table).json();
    let parent = server.train_on(&old, json!({"algorithm": "additive"}));
    // The 10th of April is day 99.
    let child = server.train(table, json!({"refit": parent.model["id"]}));
    assert_eq!((parent.errors(), child.errors()), (0, 0), "{}", child.rules());
}

#[test]
fn a_column_that_an_editor_tests_for_gaps_keeps_its_type() {
    let server = Server::start();
    let rows = (0..200).map(|n| if n % 4 == 0 { "1,,yes\n".to_owned() } else { format!("1,{n},no\n9,{n},yes\n") });
    let dataset = server.upload("x,pay,y\n".to_owned() + &rows.collect::<String>());
    let parent = server.train_on(&dataset, json!({"algorithm": "additive", "features": ["x"]}));
    for whens in [json!(["missing"]), json!(["missing", {"from": 50}])] {
        let draft = edited(&parent, |characteristics| characteristics.push(column("pay", whens)));
        let child = server.train_on(&dataset, json!({"refit": draft["id"]}));
        assert_eq!((&child.model["features"][1]["type"], child.errors()), (&json!("number"), 0));
    }
}

#[test]
fn a_new_boundary_changes_no_score_until_the_refit() {
    let server = Server::start();
    let parent =
        server.train(repeated("x,y / 1,no / 5,no / 5,yes / 5,yes / 9,yes", 30), json!({"params": {"max_terms": 1}}));
    let model = edited(&parent, |own| own[0]["attributes"].as_array_mut().unwrap().push(json!({"when": {"from": 7}})));
    let draft = Trained { server: &server, job: Value::Null, model };
    assert_eq!(draft.table(), ["x: under 4: 0", "x: 4 to under 7: 5", "x: 7 or more: 5", "x: unknown: 4"]);
    let child = server.train_on(
        &server.get(&format!("/v1/datasets/{}", parent.job["dataset_id"].as_str().unwrap())).json(),
        json!({"refit": draft.model["id"]}),
    );
    assert!(child.steps().len() == 2 && child.steps().iter().all(|step| *step > 0.0), "{}", child.rules());
}

#[test]
fn a_table_that_cannot_be_applied_is_refused_by_its_fault() {
    let server = Server::start();
    let table = repeated("grade,y / a,no / b,no / c,yes", 30);
    let parent = server.train(table, json!({"algorithm": "additive", "ordered": {"grade": ["a", "b", "c"]}}));
    let huge = |column: &str| json!({"column": column, "coefficient": 1e308});
    for (characteristic, named) in [
        (column("grade", json!([{"levels": ["a", "b", "c", "zz"]}])), "no level \"zz\""),
        (column("grade", json!([{"levels": ["a", "c"]}, {"levels": ["b"]}])), "in their order"),
        (column("grade", json!([{"levels": ["a", "b"]}, {"levels": ["b", "c"]}])), "\"b\" is listed twice"),
        (column("grade", json!([{"from": 1}])), "cannot be compared"),
        (column("x", json!([{"from": 1}, {"from": 1}])), "on \"x\": the range from 1 is listed twice"),
        (column("grade", json!([{"special": 1}])), "only a number column"),
        (json!({"sum": [huge("a"), huge("b")], "attributes": []}), "coefficients are too large"),
        (column("x", json!([{"from": "soon"}])), "soon"),
        (json!({"column": "x", "attributes": [{"when": "lowest", "points": [0.5]}]}), "whole"),
        (json!({"column": "x", "attributes": [{"when": "lowest", "points": [1, 2]}]}), "length 1"),
        (json!({"attributes": []}), "`column`"),
    ] {
        try_edit(&parent, |own| own[0] = characteristic).refused(422, "invalid_model", &["characteristics[0]", named]);
    }
    try_edit(&parent, |own| own.push(own[0].clone())).refused(422, "invalid_model", &["the same column"]);
    let dated = server.train(repeated("day,y / 2020-01-01,no / 2021-01-01,yes", 30), json!({}));
    for (start, named) in [(json!("2020-06-01T12:00:00"), "whole days"), (json!(2021), "write 2021 as a date")] {
        try_edit(&dated, |own| own[0] = column("day", json!([{"from": start}]))).refused(
            422,
            "invalid_model",
            &[named],
        );
    }
}

#[test]
fn a_model_stays_until_its_refit_has_ended() {
    let server = Server::with(&["--workers", "1"]);
    let parent = server.train(IRIS, json!({}));
    let blocker = server.submit(&server.upload(noise(400, 12)), json!({"algorithm": "hyperplane"}));
    let waiting = server.submit(
        &json!({"id": parent.job["dataset_id"], "columns": [{"name": "species"}]}),
        json!({"refit": parent.model["id"]}),
    );
    server.delete(&parent.path("")).refused(409, "in_use", &[id(&waiting)]);
    server.cancel(&blocker);
    let child = server.trained(server.wait(&waiting));
    assert_eq!(server.delete(&parent.path("")).status, 204);
    assert_eq!(child.get("").json()["parent_id"], parent.model["id"]);
}
