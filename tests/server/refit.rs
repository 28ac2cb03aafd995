//! An expert's change to a card, and its points fitted anew.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{Awkward, IRIS, LOANS, every_kind_of_model, generated, noise};
use crate::support::{Server, Strict, Trained, codes, id, pencil};

const LINES: &str = "/definition/rule/additive/lines";

fn edited(trained: &Trained, edit: impl FnOnce(&mut Vec<Value>)) -> Value {
    let mut file = trained.model.clone();
    edit(file.pointer_mut(LINES).unwrap().as_array_mut().unwrap());
    trained.server.post("/v1/models", &file).json()
}

fn tests_of(model: &Value) -> Vec<String> {
    model.pointer(LINES).unwrap().items().iter().map(|line| line["test"].to_string()).sorted().collect()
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
        assert_eq!(child.model["size"]["neurons"], parent.model["size"]["neurons"], "{request}");
        assert_eq!(child.model["definition"]["aim"], parent.model["definition"]["aim"]);
        assert!(loss(&child) < loss(&parent) + 0.03, "{rules}\n{}", parent.rules());
        let rows = table.probes(100);
        assert_eq!(child.labels(&rows), rows.iter().map(|row| pencil::label(&rules, row)).collect_vec());
        child.events();
    }
}

#[test]
fn a_line_is_dropped_and_others_are_added_by_name() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    let parent = server.train_on(&dataset, json!({"algorithm": "additive", "features": ["debt_ratio", "inquiries"]}));
    let draft = edited(&parent, |lines| {
        lines.retain(|line| !line["test"].to_string().contains("\"feature\":0"));
        lines.extend([
            json!({"test": {"condition": {"type": "one_of", "feature": "housing", "levels": ["rents", "other"]}}}),
            json!({"test": {"condition": {"type": "special", "feature": "months_since_late", "value": -7}}}),
            json!({"test": {"ladder": {"feature": "years_employed", "from": 0, "step": 5, "rungs": 2}}}),
            json!({"test": {"condition": {"type": "one_of", "feature": "housing", "levels": ["boat"]}}}),
        ]);
    });
    assert_eq!((codes(&draft), &draft["parent_id"]), (vec!["edited_model"], &parent.model["id"]));
    server.send("PUT", "/v1/aliases/draft", &[], json!({"model_id": draft["id"]}).to_string());
    let child = server.train_on(&dataset, json!({"refit": "draft"}));
    assert_eq!((&child.model["parent_id"], &child.job["request"]["refit"]), (&draft["id"], &draft["id"]));
    assert_eq!(child.features(), ["inquiries", "housing", "months_since_late", "years_employed"]);
    assert_eq!(codes(&child.model), ["line_dropped"]);
    let points = |text: &str| {
        let lines = child.model["metrics"]["by_line"].items();
        lines.iter().find(|line| line["text"] == text).unwrap_or_else(|| panic!("{lines:?}"))["points"][0].number()
    };
    assert!(points("housing is other or rents") > 0.0 && points("months_since_late is -7") < 0.0);
    assert!(points("years_employed is 10 or more") < 0.0 && !child.rules().contains("edited"));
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
    assert_eq!(tests_of(&child.model), tests_of(&parent.model));
    let rows = child.training_rows();
    let risk: f64 = child.predict(&rows).iter().map(|answer| answer["probabilities"]["yes"].number()).sum();
    assert!((risk / rows.iter().filter(|row| row["y"] == "yes").count() as f64 - 1.0).abs() < 0.02);
    assert!((0.8..0.9).contains(&child.model["metrics"]["train"]["sensitivity"].number()));
    assert_eq!(child.model["request"]["scaling"]["double"], 20.0);

    let amounts = json!({"target": "x1", "task": "regression", "features": ["y"]});
    let parent = server.train(year(1, 1.0), amounts);
    let child = server.train(year(2, 1.0), json!({"target": "x1", "refit": parent.model["id"]}));
    assert!(child.model["metrics"]["train"]["r2"].number() > 0.02 && tests_of(&child.model) == tests_of(&parent.model));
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
    let gap = json!({"type": "missing", "feature": "pay"});
    let cut = json!({"type": "threshold", "feature": "pay", "comparison": "at_least", "threshold": 50});
    for conditions in [vec![&gap], vec![&gap, &cut]] {
        let draft =
            edited(&parent, |lines| lines.extend(conditions.iter().map(|own| json!({"test": {"condition": own}}))));
        let child = server.train_on(&dataset, json!({"refit": draft["id"]}));
        assert_eq!((&child.model["features"][1]["type"], child.errors()), (&json!("number"), 0));
    }
}

#[test]
fn a_threshold_on_a_level_without_a_rank_is_refused() {
    let server = Server::start();
    let table = "grade,y\n".to_owned() + &"a,no\nb,no\nc,yes\n".repeat(30);
    let mut file = server.train(table, json!({"algorithm": "additive", "ordered": {"grade": ["a", "b", "c"]}})).model;
    file.pointer_mut("/definition/features/0/field/levels").unwrap().as_array_mut().unwrap().push(json!("zz"));
    let cut = json!({"type": "threshold", "feature": "grade", "comparison": "at_least", "threshold": "zz"});
    file.pointer_mut(LINES).unwrap().as_array_mut().unwrap().push(json!({"test": {"condition": cut}}));
    server.post("/v1/models", &file).refused(422, "invalid_model", &["grade", "zz"]);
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
