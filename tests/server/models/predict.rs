use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{BREAST_CANCER, IRIS, repeated, to_csv};
use crate::support::{Server, Strict, codes, id};

const BOTH_HIGH: &str = "z,a,y / 1,1,no / 1,9,no / 9,1,no / 9,9,yes";

#[test]
fn columns_match_by_name_and_an_absent_one_is_named() {
    let server = Server::start();
    let trained = server.train(repeated(BOTH_HIGH, 10), json!({}));
    let from_csv = trained.predict_file("", "a,z,extra\n9,9,what\n1,9,ever\n").json();
    assert_eq!(
        from_csv["predictions"],
        json!(trained.predict(json!([{"a": "9", "z": 9, "extra": [1]}, {"z": 9.0, "a": 1}])))
    );
    assert_eq!(
        (&from_csv["predictions"][0]["label"], &from_csv["predictions"][1]["label"]),
        (&json!("yes"), &json!("no"))
    );
    assert_eq!(from_csv["model_id"], id(&trained.model));
    trained.try_predict("", json!([{"a": 1, "z": 1}, {"a": 1}])).refused(422, "absent_column", &["rows[1]", "\"z\""]);
    trained.predict_file("", "a,y\n1,no\n").refused(422, "absent_column", &["\"z\""]);
}

#[test]
fn a_bad_cell_fails_the_request_or_only_its_row() {
    let server = Server::start();
    let trained = server.train(repeated(BOTH_HIGH, 10), json!({}));
    let rows = json!([{"z": 9, "a": 9, "case": 7}, {"z": "high", "a": 9, "case": "b"}]);
    trained.try_predict("", &rows).refused(422, "not_a_number", &["rows[1]", "\"z\"", "high"]);
    trained.predict_file("", "z,a\n9,9\n9,inf\n").refused(422, "not_a_number", &["Line 3", "\"a\"", "inf"]);
    trained.predict_file("", r#"{"rows": [{"z": 1, "a": 1, "z": 9}]}"#).refused(422, "duplicate_column", &["\"z\""]);
    let predictions = &trained.try_predict("on_error=row&id_column=case", &rows).json()["predictions"];
    assert_eq!((&predictions[0]["label"], &predictions[0]["id"]), (&json!("yes"), &json!(7)));
    assert_eq!(
        (&predictions[1]["error"]["code"], &predictions[1]["id"], &predictions[1]["label"]),
        (&json!("not_a_number"), &json!("b"), &Value::Null)
    );
}

#[test]
fn a_row_gets_the_same_answer_alone_and_in_a_batch_of_any_size() {
    let server = Server::start();
    let trained = server.train(repeated("income,y / ,bad / 10,ok / 90,ok", 10), json!({}));
    let [lacking, earning] =
        [json!({"income": null}), json!({"income": 5})].map(|row| (trained.predict([&row]).remove(0), row));
    for size in [0, 100, 20_000] {
        let (expected, rows): (Vec<_>, Vec<_>) =
            (0..size).map(|index| if index % 3 == 0 { lacking.clone() } else { earning.clone() }).unzip();
        assert!(trained.predict(rows) == expected);
    }
    let with_a_blank_line = trained.predict_file("", "income\n5\n\n5\n").json();
    assert_eq!(with_a_blank_line["predictions"], json!([earning.0, lacking.0, earning.0]));
}

#[test]
fn codes_keep_their_zeros_and_an_unseen_one_is_flagged() {
    let server = Server::start();
    let trained = server.train(repeated("code,y / 007,spy / 7,clerk / A1,clerk", 10), json!({}));
    assert_eq!(trained.conditions(), ["code is 007"]);
    assert_eq!(trained.predict_file("", "code\n007\n").json()["predictions"][0]["label"], "spy");
    let predictions = trained.predict(json!([{"code": "007"}, {"code": 7}, {"code": "teal"}]));
    assert_eq!(predictions.iter().map(|prediction| &prediction["label"]).collect_vec(), ["spy", "clerk", "clerk"]);
    assert_eq!(predictions.iter().map(codes).collect_vec(), [vec![], vec![], vec!["unseen_category"]]);
}

#[test]
fn a_value_unlike_any_in_training_is_flagged() {
    let server = Server::start();
    let trained = server.train(repeated("temp,y / 36.5,well / 39.5,ill", 10), json!({}));
    let predictions = trained.predict(json!([{"temp": 41}, {"temp": 101.3}, {"temp": null}]));
    assert_eq!(predictions.iter().map(codes).collect_vec(), [vec![], vec!["out_of_range"], vec!["unexpected_missing"]]);
}

#[test]
fn labels_are_as_the_user_wrote_them() {
    let server = Server::start();
    for (low, high) in [("stay", "leave"), ("2", "4"), ("0.0", "1.0")] {
        let trained = server.train(repeated(&format!("x,y / 1,{low} / 1,{low} / 2,{high}"), 10), json!({}));
        let prediction = trained.predict(json!([{"x": 2}])).remove(0);
        assert_eq!((&prediction["label"], &trained.model["positive_class"]), (&json!(high), &json!(high)));
        assert_eq!(prediction["probabilities"], json!({low: 0.05, high: 0.95}));
        assert!(trained.rules().starts_with(&format!("Predict y = {high} when")));
    }
}

#[test]
fn reasons_are_the_rows_ranges_with_the_most_points_first() {
    let server = Server::start();
    let trained = server.train(BREAST_CANCER, json!({}));
    let reply = trained.try_predict("explain=true", trained.training_rows()).json();
    let features = trained.features();
    for prediction in reply["predictions"].items() {
        let reasons = prediction["reasons"].as_array().unwrap();
        let points = reasons.iter().map(|reason| reason["points"].number()).collect_vec();
        assert!(points.iter().rev().is_sorted() && prediction["score"] == points.iter().sum::<f64>());
        assert_eq!(prediction["label"] == "malignant", prediction["score"].number() >= prediction["cutoff"].number());
        for reason in reasons {
            let codes = reason["code"].as_str().unwrap().split('+');
            let columns = codes.map(|code| features[code[1..].parse::<usize>().unwrap() - 1]).collect_vec();
            assert!(reason["columns"] == json!(columns) && reason["text"].as_str().unwrap().contains(columns[0]));
        }
    }
    let boxes = server.train(IRIS, json!({"algorithm": "hypercube"}));
    let inside = &boxes.try_predict("explain=true", &boxes.training_rows()[..1]).json()["predictions"][0]["reasons"];
    assert!(
        inside[0]["code"] == "B1.1" && inside.as_array().unwrap().iter().all(|reason| reason["distance"] == 0.0),
        "{inside}"
    );
}

#[test]
fn another_probability_cutoff_changes_labels_and_nothing_else() {
    let server = Server::start();
    let trained = server.train(repeated("x,y / 1,no / 1,no / 1,no / 2,no / 2,no / 2,yes / 3,yes", 30), json!({}));
    let rows = json!([{"x": 1}, {"x": 2}, {"x": 3}]);
    assert_eq!(trained.labels(&rows), ["no", "no", "yes"]);
    let wary = trained.try_predict("min_probability=0.3", &rows).json();
    assert_eq!(
        wary["predictions"].as_array().unwrap().iter().map(|prediction| &prediction["label"]).collect_vec(),
        ["no", "yes", "yes"]
    );
    assert_eq!(
        (&wary["predictions"][1]["probabilities"]["yes"], &wary["predictions"][1]["training_rows"]),
        (&json!(0.33), &json!(90))
    );
    assert_eq!(wary["cutoff"].number(), wary["predictions"][1]["score"].number());
    trained.try_predict("min_probability=30", &rows).refused(422, "invalid_parameter", &["min_probability"]);
}

#[test]
fn a_csv_reply_holds_no_formula() {
    let server = Server::start();
    let trained = server.train(repeated("x,y / 1,-1 / 2,=SUM(A1)", 10), json!({}));
    let reply = server
        .send(
            "POST",
            &trained.path("/predict?id_column=who&on_error=row"),
            &[("accept", "text/csv")],
            "who,x\n@me,2\n+3,1\nbad,x\n",
        )
        .text();
    let lines = reply.lines().collect_vec();
    assert_eq!(
        lines[..3],
        [
            "who,label,probability_-1,probability_=SUM(A1),score,training_rows,warnings,error",
            "'@me,'=SUM(A1),0.05,0.95,2,10,,",
            "+3,-1,0.95,0.05,0,10,,"
        ]
    );
    assert!(lines[3].starts_with("bad,,,,,,,\"Row 3"), "{reply}");
}

#[test]
fn a_large_batch_keeps_its_order_in_either_format_and_names_its_bad_row() {
    let server = Server::start();
    let trained = server.train("x,y\n1,n\n2,n\n3,p\n4,p\n", json!({}));
    let is_high = |row: usize| row.is_multiple_of(7);
    let row = |row| json!({"x": if is_high(row) { 4 } else { 1 }, "who": format!("[customer number {row:>40}]")});
    let mut rows = (0..12_001).map(row).collect_vec();
    let expected = (0..rows.len())
        .map(|row| format!("{},{}", rows[row]["who"].as_str().unwrap(), if is_high(row) { "p" } else { "n" }));
    for body in
        [json!({"rows": rows}).to_string(), json!({"rows": rows, "id_column": "who"}).to_string(), to_csv(&rows)]
    {
        let reply =
            server.send("POST", &trained.path("/predict?id_column=who"), &[("accept", "text/csv")], body).text();
        assert!(reply.lines().skip(1).map(|line| line.split(',').take(2).join(",")).eq(expected.clone()));
    }
    assert!(trained.labels(&rows).iter().map(|label| label == "p").eq((0..rows.len()).map(is_high)));

    rows[11_000]["x"] = json!("high");
    trained.try_predict("", &rows).refused(422, "not_a_number", &["rows[11000]"]);
    trained.predict_file("", to_csv(&rows)).refused(422, "not_a_number", &["Line 11002"]);
    let lenient = trained.try_predict("on_error=row", &rows).json();
    assert!(lenient["predictions"].as_array().unwrap().iter().positions(|row| row["error"].is_object()).eq([11_000]));
}

#[test]
fn a_decimal_comma_in_one_column_makes_a_point_in_another_doubtful() {
    let server = Server::start();
    let table = repeated("pay,debt,y / 20000,0.2,no / 90000,0.2,yes / 90000,0.8,no / 20000,0.8,no", 30);
    let trained = server.train(table, json!({"params": {"max_features": 1}}));
    let file = "pay;debt\n90.000;0,2\n";
    trained.predict_file("", file).refused(422, "ambiguous_number", &["0,2", "`decimal`"]);
    assert_eq!(trained.predict_file("decimal=comma", file).json()["predictions"][0]["label"], "yes");
}

#[test]
fn a_value_far_out_gives_away_no_training_cell() {
    let server = Server::start();
    let answers = |top: u32| {
        let trained = server.train(format!("salary,y\n{}{top},b\n", "21000,a\n90000,b\n".repeat(20)), json!({}));
        let probes = (0..400).map(|step| json!({"salary": 500_000 + 997 * step})).collect::<Vec<_>>();
        trained.predict(probes).into_iter().map(|answer| answer["warnings"].clone()).collect::<Vec<_>>()
    };
    let warnings = answers(373_737);
    assert_eq!(warnings, answers(391_919));
    assert!(warnings[0].is_null() && warnings[399][0]["code"] == "out_of_range");
}
