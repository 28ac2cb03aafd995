//! Named grades: in the text, in every reply, and in their back-test.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{IRIS, applications, cohort, policies, riskier_applications, to_csv};
use crate::support::{Server, Strict, codes, merged};

fn grades() -> Value {
    json!([{"name": "A", "max_probability": 0.05}, {"name": "B", "max_probability": 0.3}, {"name": "C"}])
}

fn card() -> Value {
    json!({"algorithm": "additive", "positive_class": "bad", "grades": grades()})
}

/// The grade whose printed scores hold this one.
fn by_pencil(rules: &str, score: f64) -> &str {
    let holds = |line: &&str| {
        let words = line.split_whitespace().collect_vec();
        let high = if words[2] == "to" { words[3] } else { words[1] };
        words[1] != "none" && (words[1].parse().unwrap()..=high.parse().unwrap()).contains(&score)
    };
    let table = rules.lines().skip_while(|line| !line.starts_with("  grade")).skip(1).take(3);
    table.filter(holds).exactly_one().ok().unwrap().split_whitespace().next().unwrap()
}

#[test]
fn the_text_and_every_reply_give_the_grade_of_the_printed_risk() {
    let server = Server::start();
    let (dataset, rows) = (server.upload(to_csv(&applications(2000, 1))), applications(300, 2));
    let scaled = json!({"scaling": {"points": 600, "odds": 20, "double": 20}});
    for request in [card(), merged(card(), scaled), merged(card(), json!({"algorithm": "cpnet"}))] {
        let trained = server.train_on(&dataset, request);
        let (rules, answers) = (trained.rules(), trained.predict(&rows));
        for answer in &answers {
            let risk = answer["probabilities"]["bad"].number();
            assert_eq!(answer["grade"], ["A", "B", "C"][usize::from(risk > 0.05) + usize::from(risk > 0.3)]);
            assert_eq!(answer["grade"], by_pencil(&rules, answer["score"].number()), "{rules}");
        }
        let wanted = answers.iter().map(|answer| answer["grade"].as_str().unwrap()).collect_vec();
        let csv = server.send("POST", &trained.path("/predict"), &[("accept", "text/csv")], to_csv(&rows)).text();
        let place = csv.lines().next().unwrap().split(',').position(|title| title == "grade").unwrap();
        assert_eq!(csv.lines().skip(1).map(|line| line.split(',').nth(place).unwrap()).collect_vec(), wanted);
        let input = |(name, datatype): (&str, &str)| {
            let data = rows.iter().map(|row| &row[name]).collect_vec();
            json!({"name": name, "datatype": datatype, "shape": [rows.len()], "data": data})
        };
        let request =
            json!({"inputs": ([("bureau", "FP64"), ("home", "BYTES")].map(input)), "outputs": [{"name": "grade"}]});
        let reply = server.post(&trained.path("/infer").replace("/v1/", "/v2/"), &request).json();
        assert_eq!(reply["outputs"][0]["data"], json!(wanted));
    }
}

#[test]
fn a_back_test_fails_only_where_the_risk_has_risen() {
    let server = Server::start();
    let trained = server.train(to_csv(&applications(6000, 1)), card());
    let [same, risen] = [applications(6000, 2), riskier_applications(12_000, 3)]
        .map(|rows| trained.evaluate(&server.upload(to_csv(&rows))));
    let p_values =
        |figures: &Value| figures["by_grade"].items().iter().map(|own| own["p_value"].number()).collect_vec();
    assert!(p_values(&same).iter().all(|own| *own > 0.005) && codes(&same).is_empty(), "{same}");
    assert!(p_values(&risen).iter().all(|own| *own < 0.005) && codes(&risen) == ["miscalibrated"], "{risen}");
    let report = trained.get(&format!("/report?dataset_id={}", risen["dataset_id"].as_str().unwrap())).text();
    assert!(report.contains("the risk is too low in: A, B, C") && report.contains("miscalibrated"));
}

#[test]
fn a_time_to_an_event_and_a_rate_have_grades() {
    let server = Server::start();
    let by_one = json!([{"name": "low", "max_probability": 0.15, "horizon": 1}, {"name": "high"}]);
    let request = json!({"task": "survival", "duration_column": "years", "horizons": [1, 4], "grades": by_one});
    let survival = server.train(to_csv(&cohort(3000, 1)), request);
    for answer in survival.predict(cohort(100, 2)) {
        assert_eq!(answer["grade"] == "low", answer["risks"][0]["probability"].number() <= 0.15);
    }
    let low = &survival.model["metrics"]["train"]["by_grade"][0];
    assert!((low["observed"].number() - 0.095).abs() < 0.025 && low["p_value"].number() > 0.05, "{low}");

    let classes = json!([{"name": "low", "max_rate": 0.25}, {"name": "high"}]);
    let rate = server
        .train(to_csv(&policies(3000, 1)), json!({"task": "rate", "exposure_column": "years", "grades": classes}));
    for answer in rate.predict(policies(100, 2)) {
        assert_eq!(answer["grade"] == "low", answer["value"].number() <= 0.25);
    }
}

#[test]
fn adjust_sets_and_removes_grades_and_a_refit_keeps_them() {
    let server = Server::start();
    let dataset = server.upload(to_csv(&applications(2000, 1)));
    let request = merged(card(), json!({"evaluation": {"holdout": 0.3}}));
    let graded = server.train_on(&dataset, request.clone());
    let plain = server.train_on(&dataset, merged(request, json!({"grades": null})));
    for (from, grades, wanted) in [(&plain, grades(), &graded), (&graded, json!([]), &plain)] {
        let adjusted = from.adjust(json!({"grades": grades}));
        assert_eq!((adjusted.rules(), &adjusted.model["metrics"]), (wanted.rules(), &wanted.model["metrics"]));
    }
    let refit = server.train_on(&dataset, json!({"refit": graded.model["id"]}));
    assert_eq!(refit.model["definition"]["grades"], grades());
}

#[test]
fn grades_that_make_no_sense_are_refused() {
    let server = Server::start();
    let dataset = server.upload(to_csv(&applications(200, 1)));
    for (change, named) in [
        (
            json!({"grades": [{"name": "A", "max_probability": 0.3}, {"name": "B", "max_probability": 0.1}, {"name": "C"}]}),
            "above the one before",
        ),
        (json!({"grades": [{"name": "A", "max_probability": 0.3}]}), "all that is left"),
        (json!({"grades": [{"name": "A", "max_probability": 0.3}, {"name": "A"}]}), "same name"),
        (json!({"grades": [{"name": "A\nB"}]}), "line break"),
        (json!({"algorithm": "hyperplane"}), "only a card"),
        (json!({"positive_class": null}), "positive_class"),
    ] {
        server.try_submit(&dataset, merged(card(), change)).refused(422, "invalid_parameter", &[named]);
    }
    server.try_submit(&server.upload(IRIS), json!({"grades": grades()})).refused(
        422,
        "invalid_parameter",
        &["need a risk"],
    );
}
