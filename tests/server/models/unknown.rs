//! The policies for a blank, a new level or a special value on which training gave no evidence.

use std::ops::RangeInclusive;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::client::Trained;
use crate::support::tables::{IRIS, applications, to_csv, with_cell};
use crate::support::{Server, Strict, codes, id};

fn mean_risk(trained: &Trained, rows: &[Value]) -> f64 {
    trained.predict(rows).iter().map(|answer| answer["probabilities"]["bad"].number()).sum::<f64>() / rows.len() as f64
}

/// With so many more rows that have this cell as their `bureau`, and this outcome.
fn table_with(count: usize, bureau: Value, outcome: &str) -> String {
    let more = with_cell(&with_cell(&applications(count, 2), "bureau", bureau), "outcome", json!(outcome));
    to_csv(&[applications(1500, 1), more].concat())
}

fn hyperplane() -> Value {
    json!({"algorithm": "hyperplane", "params": {"tolerance": 0.2}})
}

fn with_policy(mut request: Value, policy: &str) -> Value {
    request["unknown"] = json!(policy);
    request["positive_class"] = json!("bad");
    request
}

#[test]
fn riskiest_scores_the_unknown_as_the_worst_value_of_its_column() {
    let server = Server::start();
    let dataset = server.upload(table_with(2, Value::Null, "good"));
    let scaled = json!({"algorithm": "additive", "scaling": {"points": 600, "odds": 20, "double": 20}});
    for request in [json!({"algorithm": "additive"}), scaled, json!({"params": {"max_features": 1}}), hyperplane()] {
        let trained = server.train_on(&dataset, with_policy(request, "riskiest"));
        let row = |bureau: Value, home: &str| json!({"bureau": bureau, "home": home});
        let worst = trained.scores([row(json!(400), "rents")])[0];
        assert_eq!(trained.scores([row(Value::Null, "rents"), row(json!(400), "houseboat")]), [worst; 2]);
        let warning = &trained.predict([row(Value::Null, "rents")])[0]["warnings"][0]["message"];
        assert!(["seldom", "riskiest"].iter().all(|word| warning.as_str().unwrap().contains(word)), "{warning}");
        assert!(trained.rules().contains("riskiest"));
    }
}

#[test]
fn counts_and_bounds_are_those_of_the_rule_with_its_policy() {
    let server = Server::start();
    let dataset = server.upload(table_with(9, Value::Null, "good"));
    for request in [json!({"algorithm": "additive"}), json!({}), hyperplane()] {
        let trained = server.train_on(&dataset, with_policy(request, "riskiest"));
        let answers = trained.predict(trained.training_rows());
        let rules = trained.get("/rules?format=json").json();
        let rows_in =
            |scores: RangeInclusive<f64>| answers.iter().filter(|own| scores.contains(&own["score"].number())).count();
        match rules.get("hyperplane") {
            Some(plane) => assert_eq!(plane["risk_above"]["rows"], rows_in(plane["threshold"].number()..=f64::MAX)),
            None => {
                for band in rules["card"]["risk_tables"][0]["bands"].items() {
                    assert_eq!(band["risk"]["rows"], rows_in(band["from"].number()..=band["to"].number()));
                }
            }
        }
        let (proof, train) = (&trained.model["proof"], &trained.model["metrics"]["train"]);
        let figure = &train[if proof["measure"] == "loss" { "log_loss" } else { "accuracy" }];
        assert!((proof["primal"].number() - figure.number()).abs() < 1e-9, "{proof} {figure}");
        trained.events();
    }
}

#[test]
fn many_blanks_and_seen_levels_keep_their_points_under_every_policy() {
    let server = Server::start();
    let rare = |(index, row): (usize, Value)| with_cell(&[row], "home", json!(format!("rare {}", index % 30)));
    let rare = applications(60, 3).into_iter().enumerate().flat_map(rare).collect_vec();
    let rows = [applications(1500, 1), with_cell(&applications(200, 2), "bureau", Value::Null), rare].concat();
    let dataset = server.upload(to_csv(&rows));
    for algorithm in ["additive", "cpnet"] {
        let scores =
            |policy| server.train_on(&dataset, with_policy(json!({"algorithm": algorithm}), policy)).scores(&rows);
        assert_eq!(scores("average"), scores("riskiest"));
        assert_eq!(scores("average"), scores("refuse"));
    }
}

#[test]
fn refuse_makes_the_row_an_error_wherever_rows_are_scored() {
    let server = Server::start();
    let dataset = server.upload(table_with(2, Value::Null, "bad"));
    let rows = [
        json!({"bureau": 500, "home": "Rents"}),
        json!({"bureau": null, "home": "owns"}),
        json!({"bureau": 500, "home": "boat"}),
    ];
    for request in [json!({"algorithm": "additive"}), json!({}), hyperplane(), json!({"algorithm": "hypercube"})] {
        let trained = server.train_on(&dataset, with_policy(request, "refuse"));
        trained.try_predict("", &rows).refused(422, "unknown_value", &["rows[1]", "\"bureau\"", "missing"]);
        let answers = trained.try_predict("on_error=row", &rows).json();
        let errors = answers["predictions"].items().iter().map(|answer| answer["error"]["code"].as_str()).collect_vec();
        assert_eq!(errors, [None, Some("unknown_value"), Some("unknown_value")]);
        let input =
            |name: &str, kind: &str, cell: Value| json!({"name": name, "shape": [1], "datatype": kind, "data": [cell]});
        let inputs = json!({"inputs": [input("bureau", "FP64", json!(500)), input("home", "BYTES", json!("boat"))]});
        assert_eq!(server.post(&format!("/v2/models/{}/infer", id(&trained.model)), &inputs).status / 100, 4);
        trained.get("/export?format=network").refused(422, "invalid_parameter", &["unknown", "refuse"]);
        for form in ["/rules", "/rules?format=html", "/rules?format=latex", "/rules?format=json", "/report"] {
            assert!(trained.get(form).text().contains("is refused"), "{form}");
        }
    }
}

#[test]
fn a_card_prints_its_refusal_in_place_of_points_and_keeps_it_under_its_checksum() {
    let server = Server::start();
    let request = json!({"algorithm": "additive", "special_values": [-9], "unknown": "refuse"});
    let trained = server.train(to_csv(&applications(1500, 1)), request);
    trained.try_predict("", [json!({"bureau": -9, "home": "owns"})]).refused(422, "unknown_value", &["the code -9"]);
    let rules = trained.rules();
    assert_eq!(rules.lines().filter(|line| line.split_whitespace().eq(["unknown", "refused"])).count(), 2, "{rules}");
    assert!(trained.get("/rules?format=csv").text().contains("bureau,unknown,unknown,,,,,refuse,\n"));

    let mut file = trained.model.clone();
    assert_eq!(server.post("/v1/models", &file).json()["definition"]["unknown"], "refuse");
    file["definition"]["unknown"] = json!("riskiest");
    let edited = server.post("/v1/models", &file).json();
    assert!(codes(&edited) == ["edited_model"] && edited["definition"].get("unknown").is_none());
    let refit = server.train_on(
        &json!({"id": trained.job["dataset_id"], "columns": [{"name": "outcome"}]}),
        json!({"refit": trained.model["id"]}),
    );
    assert_eq!(refit.model["definition"]["unknown"], "refuse");
}

#[test]
fn a_spreadsheets_empty_last_rows_are_not_refused() {
    let server = Server::start();
    let trained = server.train(to_csv(&applications(500, 1)), json!({"algorithm": "additive", "unknown": "refuse"}));
    let padded = trained.predict_file("", "bureau,home,note\n500,owns,a\n,,\n,,\n").json();
    assert_eq!(padded["predictions"].items().len(), 1);
    trained.predict_file("", "bureau,home,note\n500,owns,a\n,,\n600,owns,b\n").refused(
        422,
        "unknown_value",
        &["Line 3"],
    );
}

#[test]
fn figures_and_drift_say_how_they_treat_refused_rows() {
    let server = Server::start();
    let dataset = server.upload(table_with(3, Value::Null, "bad"));
    let request = json!({"algorithm": "additive", "unknown": "refuse", "evaluation": {"folds": 3}});
    let trained = server.train_on(&dataset, request);
    assert!(trained.job["warnings"].to_string().contains("refuses 3 of the 1503 training rows"), "{}", trained.job);
    assert_eq!(trained.model["metrics"]["evaluation"]["rows"], 1503);

    let later =
        server.upload(to_csv(&[applications(90, 5), with_cell(&applications(10, 6), "home", json!("boat"))].concat()));
    let figures = server.post(&trained.path("/evaluate"), &json!({"dataset_id": later["id"]})).json();
    assert!(figures["warnings"].to_string().contains("refuses 10 of the 100 rows"), "{figures}");
    assert_eq!(server.post(&trained.path("/drift"), &json!({"dataset_id": later["id"]})).json()["rows"], 100);
    assert!(codes(&trained.get("/drift").json()).contains(&"refused_rows"));
}

#[test]
fn riskiest_is_refused_where_nothing_is_the_riskiest() {
    let server = Server::start();
    let (iris, loans) = (server.upload(IRIS), server.upload(to_csv(&applications(100, 1))));
    for (dataset, mut request, cause) in [
        (&iris, json!({}), "more than two classes"),
        (&loans, json!({"task": "regression", "target": "bureau"}), "amount"),
        (&loans, json!({"algorithm": "hypercube", "positive_class": "bad"}), "boxes"),
    ] {
        request["unknown"] = json!("riskiest");
        server.try_submit(dataset, request).refused(422, "invalid_parameter", &["unknown", cause]);
    }
}

#[test]
fn a_hyperplane_gives_a_new_level_the_mean_of_its_category() {
    let server = Server::start();
    let rows = applications(1500, 1);
    let trained = server.train(to_csv(&rows), hyperplane());
    let mean = |rows: &[Value]| trained.scores(rows).iter().sum::<f64>() / rows.len() as f64;
    let [rents, owns, new, blank] =
        [json!("rents"), json!("owns"), json!("boat"), Value::Null].map(|home| mean(&with_cell(&rows, "home", home)));
    assert!(rents > owns && new == blank && (new - mean(&rows)).abs() < 0.02 * (rents - owns), "{}", trained.rules());
    let reasons = trained.try_predict("explain=true", [json!({"bureau": 500, "home": "boat"})]).text();
    assert!(reasons.contains("for an unknown value"), "{reasons}");
}

#[test]
fn one_blank_decides_nothing_in_a_hyperplane_or_in_boxes() {
    let server = Server::start();
    let new = applications(500, 9);
    let boxes = |shape: &str| json!({"algorithm": "hypercube", "params": {"boxes": shape, "min_rows": 1}});
    let one_condition = json!({"algorithm": "hyperplane", "params": {"max_features": 1}});
    for request in [hyperplane(), one_condition, boxes("cells"), boxes("tight")] {
        let risks = ["good", "bad"].map(|outcome| {
            let trained = server.train(table_with(1, Value::Null, outcome), request.clone());
            let labels = trained.labels(trained.training_rows()).into_iter().zip(trained.training_rows());
            let right = labels.filter(|(label, row)| row["outcome"] == **label).count();
            assert_eq!(trained.job["progress"]["bounds"]["primal_errors"], (1501 - right) as f64);
            mean_risk(&trained, &with_cell(&new, "bureau", Value::Null))
        });
        assert!((risks[0] - risks[1]).abs() < 0.1, "{request}: {risks:?}");
    }
}

#[test]
fn boxes_do_not_take_a_new_level_for_the_safest() {
    let server = Server::start();
    let new = applications(500, 9);
    for shape in ["cells", "tight"] {
        let trained =
            server.train(to_csv(&applications(1500, 1)), json!({"algorithm": "hypercube", "params": {"boxes": shape}}));
        let [owns, boat] = ["owns", "boat"].map(|home| mean_risk(&trained, &with_cell(&new, "home", json!(home))));
        assert!(boat > owns + 0.05, "{}", trained.rules());
        assert_eq!(codes(&server.post("/v1/models", &trained.model).json()), codes(&trained.model));
    }
}
