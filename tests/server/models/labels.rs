//! Words for people, and reasons against the average row.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{IRIS, LOANS, applications, repeated, to_csv};
use crate::support::{Server, Strict, codes, merged};

fn labels() -> Value {
    json!({
        "income": {"text": "Yearly income", "unit": "EUR", "reason": "Income is too low", "reason_code": "R01"},
        "months_since_late": {"text": "Last late payment", "reason": "A recent late payment", "special_values": {"-7.0": "Never late"}},
        "years_employed": {"text": "Time in the job", "reason": "Too short a time in the job"},
        "housing": {"text": "Home", "levels": {"RENTS": "Rents a home"}},
        "region": {"text": "Not on the card"},
    })
}

fn card() -> Value {
    json!({"algorithm": "additive", "positive_class": "default", "special_values": [-7], "exclude": ["region", "applied"]})
}

#[test]
fn labels_word_the_card_and_its_reasons_and_change_no_answer() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    let (plain, worded) =
        (server.train_on(&dataset, card()), server.train_on(&dataset, merged(card(), json!({"labels": labels()}))));
    let rows = &plain.training_rows()[..200];
    assert_eq!(worded.predict(rows), plain.predict(rows));
    for form in [
        "/rules",
        "/rules?format=markdown",
        "/rules?format=html",
        "/rules?format=csv",
        "/rules?format=json",
        "/report",
        "/report?format=form",
    ] {
        let text = worded.get(form).text();
        assert!(
            ["Yearly income", "EUR", "Never late", "Rents a home"].iter().all(|words| text.contains(words)),
            "{text}"
        );
    }
    let row = json!({"income": 15000, "debt_ratio": 0.1, "years_employed": null, "months_since_late": 2, "inquiries": 0, "housing": "rents"});
    let reasons = |query: &str| {
        let reply = worded.try_predict(query, [&row]).json();
        let worded = |own: &Value| format!("{}: {}", own["code"].as_str().unwrap(), own["text"].as_str().unwrap());
        reply["predictions"][0]["reasons"].items().iter().map(worded).sorted().collect_vec()
    };
    // A wording would be untrue of a blank, and of the other outcome.
    assert_eq!(
        reasons("reasons_for=default"),
        [
            "R01: Income is too low",
            "housing: Home: Rents a home",
            "months_since_late: A recent late payment",
            "years_employed: Time in the job is missing"
        ]
    );
    assert!(reasons("reasons_for=repaid").iter().all(|own| !own.contains("too") && !own.contains("R01")));

    let adjusted = plain.adjust(json!({"labels": labels()}));
    assert_eq!((adjusted.rules(), &adjusted.model["metrics"]), (worded.rules(), &worded.model["metrics"]));
    assert!(codes(&adjusted.model).contains(&"unused_labels") && !codes(&worded.model).contains(&"unused_labels"));
    assert!(server.train_on(&dataset, json!({"refit": worded.model["id"]})).rules().contains("Never late"));
}

#[test]
fn a_reason_against_the_average_is_the_shortfall_from_the_training_mean() {
    let server = Server::start();
    let rows = applications(2000, 1).into_iter().zip([0.5, 3.0].into_iter().cycle());
    let rows = rows.map(|(row, weight)| merged(json!({"weight": weight}), row)).collect_vec();
    let trained = server
        .train(to_csv(&rows), json!({"algorithm": "additive", "positive_class": "bad", "weight_column": "weight"}));
    let points_in = |query: &str, column: &str| {
        let of_row = |answer: &Value| {
            let reasons = answer["reasons"].as_array().unwrap();
            reasons.iter().find(|own| own["columns"][0] == column).map_or(0.0, |own| own["points"].number())
        };
        trained.try_predict(query, &rows).json()["predictions"].items().iter().map(of_row).collect_vec()
    };
    for column in ["bureau", "home"] {
        let points = points_in("explain=true", column);
        let mean = points.iter().zip(&rows).map(|(own, row)| own * row["weight"].number()).sum::<f64>() / 3500.0;
        for (own, shortfall) in points.iter().zip(points_in("reasons_from=average", column)) {
            assert!((shortfall - (own - mean).max(0.0)).abs() < 1e-5, "{own} {mean} {shortfall}");
        }
    }
}

#[test]
fn equal_reasons_come_in_the_order_of_the_card() {
    let server = Server::start();
    let table = repeated("z,a,y / 0,0,0 / 0,0,0 / 0,1,0 / 0,1,1 / 1,0,0 / 1,0,1 / 1,1,1 / 1,1,1", 50);
    let trained = server.train(table, json!({"algorithm": "additive"}));
    let order = trained.characteristics().iter().map(|own| own["text"].clone()).collect_vec();
    for query in ["reasons_for=1", "reasons_from=average"] {
        let reply = trained.try_predict(query, [json!({"z": 1, "a": 1})]).json();
        let reasons = reply["predictions"][0]["reasons"].items();
        assert_eq!(reasons[0]["points"], reasons[1]["points"]);
        assert_eq!(reasons.iter().map(|own| own["code"].clone()).collect_vec(), order);
    }
}

#[test]
fn a_label_that_would_mislead_is_refused() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    for (labels, code, named) in [
        (json!({"incme": {"text": "Income"}}), "unknown_column", "Did you mean"),
        (json!({"income": {"text": "two\nlines"}}), "invalid_parameter", "line break"),
        (json!({"income": {"reason_code": "R1"}, "housing": {"reason_code": "R1"}}), "invalid_parameter", "R1"),
        (json!({"income": {"reason_code": "housing"}}), "invalid_parameter", "reason code"),
        (json!({"income": {"special_values": {"-9": "Unknown"}}}), "invalid_parameter", "special_values"),
        (json!({"income": {"levels": {"high": "High"}}}), "invalid_parameter", "holds numbers"),
        (json!({"income": {"reason": "Low", "reason_for": "bad"}}), "unknown_class", "reason_for"),
    ] {
        server.try_submit(&dataset, merged(card(), json!({"labels": labels}))).refused(422, code, &[named]);
    }
    let reason = json!({"labels": {"income": {"reason": "Low"}}});
    server.try_submit(&dataset, reason).refused(422, "invalid_parameter", &["positive_class"]);
    let reason = json!({"labels": {"petal_width": {"reason": "Wide"}}});
    server.try_submit(&server.upload(IRIS), reason).refused(422, "invalid_parameter", &["reason_for"]);
    let typo = merged(card(), json!({"labels": {"housing": {"levels": {"rnts": "Rents"}}}}));
    assert!(codes(&server.submit(&dataset, typo)).contains(&"unused_labels"));
}
