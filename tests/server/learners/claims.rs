//! What is said of a model is true of that model.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::host::execute;
use crate::support::tables::{IRIS, generated, noise, repeated};
use crate::support::{Server, Strict, Trained, codes};

fn warning<'a>(thing: &'a Value, code: &str) -> &'a str {
    let found = thing["warnings"].items().iter().find(|warning| warning["code"] == code);
    found.unwrap_or_else(|| panic!("no {code} in {}", thing["warnings"]))["message"].as_str().unwrap()
}

#[test]
fn a_conflict_holds_a_wrong_row_however_many_levels_a_category_has() {
    let server = Server::start();
    let rows = (0..70)
        .flat_map(|level| vec![(level, level % 2); if level < 64 { 3 } else { 2 }])
        .rev()
        .chain([(0, 1)])
        .collect_vec();
    let table = format!("c,y\n{}", rows.iter().map(|(level, class)| format!("L{level:02},{class}")).join("\n"));
    let trained =
        server.train_on(&server.try_upload("types=c:category", table).json(), json!({"algorithm": "hyperplane"}));
    let evidence = trained.get("/evidence").json();
    assert_eq!(evidence["given_up_rows"], json!([rows.len()]));
    for member in evidence.member("conflict")["rows"].items() {
        assert_eq!(rows[member["row"].number() as usize - 1].0, 0, "{evidence}");
    }
}

#[test]
fn an_unchecked_conflict_that_the_model_gets_right_is_not_served() {
    let server = Server::on_sqlite(&[]);
    let trained = server.train(repeated("x,y / 1,a / 2,b / 3,a / 4,b", 5), json!({"algorithm": "hyperplane"}));
    let stored = trained.get("/evidence").json();
    execute(&server, "UPDATE models SET evidence = json_remove(evidence, '$.is_checked')");
    assert!(stored["conflict"].is_object() && trained.get("/evidence").json() == stored);
    execute(&server, "UPDATE models SET evidence = json_set(evidence, '$.given_up_rows', json('[]'))");
    assert!(trained.get("/evidence").json().member("conflict").is_null());
}

#[test]
fn every_bound_says_what_it_covers_and_no_card_of_several_is_called_optimal() {
    let server = Server::start();
    let cards = server.train(IRIS, json!({}));
    for progress in cards.events().iter().chain([&cards.job["progress"]]) {
        assert!(
            progress["proven_optimal"] == false && progress["covers"].as_str().unwrap().contains("only the card for")
        );
    }
    assert!(cards.rules().contains("divided by the sum of the chances"));
    let boxes = server.train(IRIS, json!({"algorithm": "hypercube"}));
    assert!(boxes.job["progress"]["covers"].as_str().unwrap().contains("Other boxes may do better"));
}

#[test]
fn a_csv_reply_has_a_line_for_each_line_below_the_header() {
    let server = Server::start();
    let trained = server.train(repeated("x,y / 1,low / 40,high", 10), json!({}));
    for odd in ["\"\"", "pending,,", ",,pending", "Subtotal", "A,abc,def", "---,---,---", ",mm,kg", ",,", "x,b,c"] {
        for lines in [["1,2,3", odd, "40,5,6"], [odd, "1,2,3", "40,5,6"], ["1,2,3", "40,5,6", odd]] {
            let file = format!("x,b,c\n{}\n", lines.join("\n"));
            let reply = server.send("POST", &trained.path("/predict?on_error=row"), &[("accept", "text/csv")], &file);
            if reply.status == 422 {
                reply.refused(422, "ragged_line", &[]);
                continue;
            }
            let text = reply.text();
            let labels = text.lines().skip(1).map(|line| line.split(',').next().unwrap()).collect_vec();
            assert_eq!(labels.len(), 3, "{file}{text}");
            let label_of = |line: &str| labels[lines.iter().position(|own| *own == line).unwrap()];
            assert_eq!([label_of("1,2,3"), label_of("40,5,6")], ["low", "high"], "{file}{text}");
        }
    }
}

#[test]
fn an_edited_model_shows_none_of_the_old_figures() {
    let server = Server::start();
    let elsewhere = Server::start();
    let original = server.train(repeated("x,y / 1,a / 50,b", 100), json!({})).model;
    let without_checksum = |document: &Value| {
        let mut document = document.clone();
        document.as_object_mut().unwrap().remove("checksum").unwrap();
        document
    };
    assert_eq!(codes(&server.post("/v1/models", &without_checksum(&original)).json()), codes(&original));
    warning(&elsewhere.post("/v1/models", &without_checksum(&original)).json(), "unverified_model");
    for (at, value) in
        [("/definition/rule/card/characteristics/0/attributes/1/when/from", 60), ("/metrics/train/errors", 7)]
    {
        let mut document = original.clone();
        *document.pointer_mut(at).unwrap() = json!(value);
        for (server, document) in [(&elsewhere, &document), (&server, &without_checksum(&document))] {
            let edited = Trained { server, job: Value::Null, model: server.post("/v1/models", document).json() };
            assert!(codes(&edited.model) == ["edited_model"] && edited.model.member("metrics").is_null());
            assert!(edited.rules().contains("edited after training") && !edited.rules().contains("of 100"));
            assert_eq!(edited.predict([json!({"x": 1})])[0]["training_rows"], 0);
            assert_eq!(codes(&elsewhere.post("/v1/models", &edited.get("/export").json()).json()), ["edited_model"]);
        }
    }
}

#[test]
fn a_table_of_counts_is_its_rows_written_out() {
    let server = Server::start();
    let counts = [("yes,ill", 700), ("yes,well", 300), ("no,ill", 100), ("no,well", 900)];
    let counted =
        server.upload(format!("n,smoker,y\n{}", counts.iter().map(|(row, n)| format!("{n},{row}")).join("\n")));
    let written_out =
        server.upload(format!("smoker,y\n{}", counts.map(|(row, n)| format!("{row}\n").repeat(n)).concat()));
    for algorithm in ["cpnet", "hyperplane", "hypercube"] {
        let mut request = json!({"algorithm": algorithm, "positive_class": "ill", "evaluation": {"folds": 4}});
        let plain = server.train_on(&written_out, request.clone());
        request["weight_column"] = json!("n");
        request["weight_kind"] = json!("counts");
        let weighted = server.train_on(&counted, request);
        assert_eq!(weighted.rules(), plain.rules());
        let evaluated = server.post(&weighted.path("/evaluate"), &json!({"dataset_id": counted["id"]})).json();
        for figure in ["rows", "errors", "accuracy", "confusion", "majority_baseline"] {
            for kind in ["train", "evaluation"] {
                assert_eq!(weighted.model["metrics"][kind].member(figure), plain.model["metrics"][kind].member(figure));
            }
            assert_eq!(evaluated.member(figure), plain.model["metrics"]["train"].member(figure));
        }
    }
}

#[test]
fn training_rows_in_a_test_set_are_warned_of_and_chance_twins_are_not() {
    let server = Server::start();
    let table = |seed, rows| generated(seed, rows, 2, |x, rng| x[0] > rng.f64());
    let training = server.upload(table(1, 400));
    let overlapping = server.upload(table(1, 450));
    let trained = server.train_on(&training, json!({"evaluation": {"dataset_id": overlapping["id"]}}));
    assert!(warning(&trained.job, "overlapping_rows").contains("400 of the test set's 450"));
    let evaluate =
        |dataset: &Value| server.post(&trained.path("/evaluate"), &json!({"dataset_id": dataset["id"]})).json();
    warning(&evaluate(&overlapping), "overlapping_rows");
    assert_eq!(evaluate(&server.upload(table(2, 400)))["warnings"], json!([]));

    let fine = generated(1, 150, 2, |x, _| x[0] > 0.5).replace(",yes", "17,yes").replace(",no", "31,no");
    let oversampled = server.upload(format!("{fine}{}", fine.split_once('\n').unwrap().1));
    let leaked = server.upload(fine.lines().take(60).join("\n"));
    warning(
        &server.train_on(&oversampled, json!({"evaluation": {"dataset_id": leaked["id"]}})).job,
        "overlapping_rows",
    );

    let mut rng = Rng::with_seed(1);
    let mut bits = || {
        server
            .upload(format!("u,v,y\n{}", (0..300).map(|_| format!("{0},{1},{0}", rng.u8(..2), rng.u8(..2))).join("\n")))
    };
    let coarse = server.train_on(&bits(), json!({"evaluation": {"dataset_id": bits()["id"]}}));
    assert!(!codes(&coarse.job).contains(&"overlapping_rows"));
}

#[test]
fn a_weak_model_is_warned_of_with_its_real_cause() {
    let server = Server::start();
    let noise = server.upload(noise(300, 3));
    let overfit = server.train_on(&noise, json!({"algorithm": "hypercube", "evaluation": {"folds": 3}}));
    warning(&overfit.job, "no_better_than_majority");
    assert!(warning(&server.train_on(&noise, json!({})).job, "constant_model").contains("chance"));
    let rare = server.train(repeated("x,y / 1,a / 1,a / 1,a / 2,b / 2,b / 2,b / 2,c", 20), json!({}));
    assert!(warning(&rare.job, "class_never_predicted").contains("\"c\""));
    let sound = server.train(IRIS, json!({"evaluation": {"folds": 3}}));
    assert_eq!(codes(&sound.job), [""; 0]);

    let learnable = generated(1, 5000, 5, |x, _| x[0] + x[1] > 1.0);
    let rushed = server.train(learnable, json!({"algorithm": "hypercube", "time_limit_s": 0.001}));
    assert!(warning(&rushed.job, "constant_model").contains("time ran out"));
}

#[test]
fn the_model_is_trained_before_its_folds() {
    let server = Server::start();
    let events = server.train(IRIS, json!({"evaluation": {"folds": 3}})).events();
    let folds = events.iter().map(|event| event["fold"].as_u64()).dedup().collect_vec();
    assert_eq!(folds, [None, Some(1), Some(2), Some(3), None]);
}
