//! Reasons that are fit for a letter, and the outputs that exports are asked for.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{IRIS, LOANS};
use crate::support::{Server, Strict, some};

#[test]
fn a_reason_has_the_points_that_the_columns_best_value_would_save() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    let scaling = json!({"points": 600, "odds": 20, "double": 20});
    for (request, sign) in [
        (json!({"algorithm": "additive", "special_values": [-7]}), 1.0),
        (json!({"algorithm": "additive", "positive_class": "default", "scaling": scaling}), -1.0),
        (json!({"params": {"max_features": 1, "objective": "log_loss"}, "positive_class": "repaid"}), -1.0),
    ] {
        let trained = server.train_on(&dataset, request);
        let rows = trained.training_rows();
        for row in &rows[..5] {
            let answer = &trained.try_predict("reasons_for=default", [row]).json()["predictions"][0];
            let saving = |column: &str| {
                let changed = rows.iter().map(|other| &other[column]).unique().map(|cell| {
                    let mut changed = row.clone();
                    changed[column] = cell.clone();
                    changed
                });
                let scores = trained.predict(changed.collect_vec()).into_iter().map(|other| other["score"].number());
                scores.map(|score| sign * (answer["score"].number() - score)).fold(0.0, f64::max)
            };
            let wanted = trained
                .features()
                .into_iter()
                .map(|column| (column, saving(column)))
                .filter(|(_, saving)| *saving > 0.0);
            let given = some(answer["reasons"].items())
                .map(|own| (own["code"].as_str().unwrap(), own["points"].number()))
                .collect_vec();
            assert!(given.is_sorted_by(|a, b| a.1 >= b.1));
            assert_eq!(
                given.into_iter().sorted_by_key(|own| own.0).collect_vec(),
                wanted.sorted_by_key(|own| own.0).collect_vec()
            );
        }
    }
}

#[test]
fn a_reason_says_what_is_true_of_its_row() {
    let server = Server::start();
    let table = "x,kind,y\n".to_owned() + &"1,a,no\n9,a,yes\n,a,yes\n1,b,yes\n1,c,yes\n1,a,no\n".repeat(30);
    let trained = server.train(table, json!({"algorithm": "additive"}));
    let rows = [json!({"x": 70, "kind": "a"}), json!({"x": null, "kind": "a"}), json!({"x": 1, "kind": "a"})];
    let reply = trained.try_predict("reasons_for=yes", rows).json();
    let texts = |answer: &Value| {
        answer["reasons"].as_array().unwrap().iter().map(|own| own["text"].as_str().unwrap()).join("; ")
    };
    assert_eq!(reply["predictions"].items().iter().map(texts).collect_vec(), ["x is 5 or more", "x is missing", ""]);
}

#[test]
fn a_reasons_code_is_its_columns_name_unless_that_could_be_a_pairs() {
    let server = Server::start();
    for (name, code) in [("credit score", "credit score"), ("a+b", "\"a+b\"")] {
        let trained = server.train(format!("{name},y\n{}", "1,no\n9,yes\n".repeat(30)), json!({}));
        let reply = trained.try_predict("reasons_for=yes", [json!({ name: 9 })]).json();
        assert_eq!(reply["predictions"][0]["reasons"][0]["code"], code);
    }
}

#[test]
fn reasons_and_outputs_that_a_model_lacks_are_refused_by_name() {
    let server = Server::start();
    let [card, boxes] = ["additive", "hypercube"].map(|algorithm| server.train(IRIS, json!({"algorithm": algorithm})));
    let rows = card.training_rows();
    assert!(!card.try_predict("reasons_for=setosa", &rows[..1]).json()["predictions"][0]["reasons"].items().is_empty());
    card.try_predict("reasons_for=rose", &rows).refused(422, "unknown_class", &["reasons_for", "setosa"]);
    card.try_predict("reasons_for=setosa&explain=true", &rows).refused(422, "invalid_parameter", &["explain"]);
    boxes.try_predict("reasons_for=setosa", &rows).refused(422, "invalid_parameter", &["reasons_for"]);
    for (trained, query, named) in [
        (&boxes, "sql&table=t&outputs=score", "score"),
        (&boxes, "onnx&outputs=reasons", "reasons"),
        (&card, "onnx&outputs=reasons", "reasons_for"),
        (&card, "onnx&outputs=label,score:label", "same name"),
        (&card, "onnx&reasons_for=setosa", "outputs"),
        (&card, "python&outputs=score", "outputs"),
        (&card, "onnx&typed=true", "typed"),
        (&card, "pmml&reasons_for=setosa", "reasons_for"),
    ] {
        trained.get(&format!("/export?format={query}")).refused(422, "invalid_parameter", &[named]);
    }
}

#[test]
fn typed_sql_states_a_card_once_in_a_few_lines() {
    let server = Server::start();
    let trained = server.train(LOANS, json!({"params": {"max_terms": 3, "objective": "log_loss"}}));
    for dialect in ["sqlite", "postgresql", "duckdb", "spark"] {
        let sql = trained
            .get(&format!("/export?format=sql&table=t&typed=true&outputs=label,score,probability&dialect={dialect}"))
            .text();
        let code = sql.lines().filter(|line| !line.starts_with("--")).join("\n");
        assert!(code.len() < 1800 && code.matches("AS total").count() == 1, "{sql}");
    }
}
