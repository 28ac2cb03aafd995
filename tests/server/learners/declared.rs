//! Special values and ordered categories.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;

use crate::support::tables::repeated;
use crate::support::{Server, Strict, codes};

#[test]
fn a_special_value_has_its_own_risk_against_the_columns_direction() {
    let server = Server::start();
    let mut rng = Rng::with_seed(1);
    let line = |row: usize| {
        let amount = rng.i32(0..60);
        let (months, risk) =
            [(-7, 0.1), (-8, 0.7)].get(row % 4).copied().unwrap_or((amount, 0.8 - f64::from(amount) / 100.0));
        format!("{months},{}\n", rng.f64() < risk)
    };
    let dataset = server.upload(format!("months,y\n{}", (0..4000).map(line).join("")));
    for (algorithm, special_values) in [("cpnet", json!([-7, -8])), ("additive", json!({"months": [-8, -7]}))] {
        let params = json!({"monotone": {"months": "decreasing"}});
        let trained = server
            .train_on(&dataset, json!({"algorithm": algorithm, "special_values": special_values, "params": params}));
        let predictions = trained.predict([-7, -8, 1, 58].map(|months| json!({"months": months})));
        for (prediction, risk) in predictions.iter().zip_eq([0.1, 0.7, 0.76, 0.25]) {
            assert!((prediction["probabilities"]["true"].number() - risk).abs() < 0.08, "{}", trained.rules());
            assert!(codes(prediction).is_empty());
        }
    }
}

#[test]
fn a_special_value_that_training_never_saw_is_warned_of_and_takes_no_row() {
    let server = Server::start();
    let table = repeated("months,y / -7,no / 3,yes / 40,no", 30);
    for algorithm in ["cpnet", "additive"] {
        let trained = server.train(&table, json!({"algorithm": algorithm, "special_values": [-7, -9]}));
        let predictions = trained.predict(json!([{"months": -7}, {"months": -9}]));
        assert_eq!(predictions.iter().map(codes).collect_vec(), [vec![], vec!["unseen_special_value"]]);
        let rules = trained.rules();
        assert!(
            !rules.contains("is -9") && rules.contains("In months, the codes -9 and -7 lie in no range"),
            "{rules}"
        );
    }
}

#[test]
fn the_exact_search_sends_a_special_value_to_its_own_side() {
    let server = Server::start();
    let table = repeated("x,y / -9,b / -7,a / 1,a / 2,b / ,a", 10);
    let trained =
        server.train(table, json!({"special_values": [-9, -7], "params": {"growth": "paper", "max_terms": 1}}));
    assert_eq!(
        trained.table(),
        ["x: code -9: 5", "x: code -7: 1", "x: under 2: 0", "x: 2 or more: 5", "x: missing: 1", "x: unknown: 2"]
    );
    assert_eq!(trained.errors(), 0);
    trained.events();
}

#[test]
fn an_ordered_category_is_cut_like_a_number() {
    let server = Server::start();
    let dataset = server.upload(repeated("stage,y / none,no / mild,no / moderate,yes / grave,yes", 10));
    let test_set = server.upload("stage,y\nsevere,yes\nmild,no\n");
    for algorithm in ["cpnet", "additive"] {
        let request = json!({
            "algorithm": algorithm,
            "ordered": {"stage": ["none", "mild", "moderate", "severe", "grave"]},
            "params": {"monotone": {"stage": "increasing"}},
            "evaluation": {"dataset_id": test_set["id"]},
        });
        let trained = server.train_on(&dataset, request);
        assert!(
            trained.terms() == 1 && trained.conditions() == ["stage is moderate, severe, grave"],
            "{}",
            trained.rules()
        );
        assert_eq!(trained.labels(json!([{"stage": "severe"}, {"stage": "mild"}])), ["yes", "no"]);
        assert_eq!(trained.job["metrics"]["evaluation"]["errors"], 0);
    }
}

#[test]
fn a_declaration_that_does_not_fit_is_refused_by_name() {
    let server = Server::start();
    let dataset = server.upload(repeated("x,stage,y / 1,low,no / 2,high,yes", 10));
    for (request, named) in [
        (json!({"ordered": {"stage": ["low"]}}), "high"),
        (json!({"ordered": {"stage": ["low", "high", "low"]}}), "twice"),
        (json!({"ordered": {"stage": ["low", "high", ""]}}), "missing"),
        (json!({"ordered": {"x": ["1", "2"]}}), "an order already"),
        (json!({"special_values": {"stage": [1]}}), "does not hold numbers"),
        (json!({"special_values": [1], "algorithm": "hypercube"}), "cpnet and additive"),
    ] {
        server.try_submit(&dataset, request).refused(422, "invalid_parameter", &[named]);
    }
    server.try_submit(&dataset, json!({"special_values": {"z": [1]}})).refused(422, "unknown_column", &["z"]);
}
