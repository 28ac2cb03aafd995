//! The additive card, for two classes and for more.

use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::tables::{WINE, generated, repeated};
use crate::support::{Server, Strict, codes, seeded, some};

fn additive(params: Value) -> Value {
    json!({"algorithm": "additive", "params": params})
}

fn gradual(seed: u64, rows: usize) -> String {
    generated(seed, rows, 4, |x, rng| rng.f64() < 1.0 / (1.0 + (1.0 - 5.0 * x[0] + 3.0 * x[1]).exp()))
}

#[test]
fn one_wrong_label_adds_no_line() {
    let server = Server::start();
    for (algorithm, size) in ["cpnet", "additive"].into_iter().cartesian_product([60, 100, 400, 4000]) {
        let rows = (0..size).map(|x| format!("{x},{}\n", (x < size / 2) != (x == 10))).join("");
        let trained = server.train(format!("x,y\n{rows}"), json!({"algorithm": algorithm}));
        assert_eq!((trained.terms(), trained.errors()), (1, 1), "{}", trained.rules());
    }
}

#[test]
fn noise_gives_a_constant_card() {
    let server = Server::start();
    let terms = |seed| server.train(generated(seed, 500, 12, |_, rng| rng.bool()), additive(json!({}))).terms();
    assert!((0..10).map(terms).filter(|&terms| terms == 0).count() >= 9);
}

#[test]
fn directions_required_columns_and_the_most_points_hold() {
    let server = Server::start();
    proptest!(seeded(8), |(seed: u64, most in 1..=12_i64)| {
        let monotone = json!({"x0": "increasing", "x1": "increasing", "x2": "decreasing"});
        let params = json!({"monotone": monotone, "required": ["x1", "x2", "x3"], "max_points": most});
        let trained = server.train(gradual(seed, 600), additive(params));
        prop_assert_eq!(trained.features(), ["x0", "x1", "x2", "x3"]);
        prop_assert!(some(trained.steps()).all(|step| step.abs() <= most as f64), "{}", trained.rules());
        for (column, sign) in [("x0", 1.0), ("x1", 1.0), ("x2", -1.0)] {
            let row = |step: i32| {
                let mut row = json!({"x0": 0.5, "x1": 0.5, "x2": 0.5, "x3": 0.5});
                row[column] = json!(f64::from(step) / 100.0);
                row
            };
            let predictions = trained.predict((0..=100).map(row).collect_vec());
            prop_assert!(predictions.iter().map(|prediction| sign * prediction["score"].number()).is_sorted(), "{}", trained.rules());
        }
    });
}

#[test]
fn whole_weights_are_repeats_and_class_weights_move_only_the_cutoff() {
    let server = Server::start();
    let groups = (0..12).flat_map(|x| [(x, "yes", 5 + 6 * x), (x, "no", 90 - 4 * x)]).collect_vec();
    let counted = groups.iter().map(|(x, y, rows)| format!("{x},{rows},{y}\n")).join("");
    let written_out = groups.iter().map(|(x, y, rows)| format!("{x},{y}\n").repeat(*rows)).join("");
    let dataset = server.upload(format!("x,y\n{written_out}"));
    let plain = server.train_on(&dataset, additive(json!({})));
    let weighted = server.train(
        format!("x,n,y\n{counted}"),
        json!({"algorithm": "additive", "weight_column": "n", "weight_kind": "counts"}),
    );
    assert_eq!(plain.rules(), weighted.rules());
    let tilted = server.train_on(&dataset, json!({"algorithm": "additive", "class_weights": {"yes": 3}})).rules();
    assert_eq!(tilted.split_once('\n').unwrap().1, plain.rules().split_once('\n').unwrap().1);
    assert_ne!(tilted, plain.rules());
}

#[test]
fn reasons_add_up_to_the_score_and_an_import_is_the_same_model() {
    let server = Server::start();
    for table in [&gradual(1, 500), WINE] {
        let trained = server.train(table, additive(json!({})));
        let start = &trained.model["definition"]["rule"]["card"]["start"];
        for prediction in
            some(trained.try_predict("explain=true", trained.training_rows()).json()["predictions"].items())
        {
            let class =
                trained.model["classes"].items().iter().position(|class| *class == prediction["label"]).unwrap();
            let points: f64 =
                prediction["reasons"].as_array().unwrap().iter().map(|reason| reason["points"].number()).sum();
            assert_eq!(start[class].as_f64().unwrap_or(0.0) + points, prediction["score"].number());
        }
        let imported = server.post("/v1/models", &trained.get("/export?format=json").json()).json();
        assert_eq!((codes(&imported), &imported["definition"]), (codes(&trained.model), &trained.model["definition"]));
        assert!(trained.get("/rules?format=latex").text().contains(r"\mathbf{1}"));
    }
}

#[test]
fn a_rare_class_that_is_found_is_no_cause_for_a_warning() {
    let server = Server::start();
    let dataset = server.upload(repeated(&format!("x,y{} / 2,yes", " / 1,no".repeat(20)), 10));
    assert!(!codes(&server.train_on(&dataset, json!({})).job).contains(&"imbalanced_classes"));
    assert!(!codes(&server.train_on(&dataset, additive(json!({}))).job).contains(&"imbalanced_classes"));
}

#[test]
fn a_table_too_large_to_grow_on_is_still_counted_whole() {
    let server = Server::start();
    let dataset = server.upload(gradual(1, 140_000));
    for algorithm in ["additive", "cpnet"] {
        let trained = server.train_on(&dataset, json!({"algorithm": algorithm, "params": {"max_terms": 2}}));
        assert!(trained.events().iter().any(|event| event.get("sampled_rows").is_some()));
        assert_eq!((trained.features(), trained.job["progress"].get("sampled_rows")), (vec!["x0", "x1"], None));
        let rules = trained.get("/rules?format=json").json();
        let totals = &rules["card"]["risk_tables"][0]["bands"];
        assert_eq!(totals.items().iter().map(|band| band["risk"]["rows"].number()).sum::<f64>(), 140_000.0);
    }
}

/// Four classes along `x0`, of which the last never occurs where `x1` is low.
fn four_classes(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut row = || {
        let [x0, x1] = [rng.u32(..1000), rng.u32(..1000)];
        let class = ((x0 + rng.u32(..400)) / 350).min(if x1 < 300 { 2 } else { 3 });
        format!("{x0},{x1},c{class}\n")
    };
    format!("x0,x1,y\n{}", (0..1500).map(|_| row()).join(""))
}

#[test]
fn few_points_or_lines_still_beat_the_class_rates() {
    let server = Server::start();
    for table in [four_classes(1), gradual(1, 1500)] {
        let dataset = server.upload(table);
        let loss =
            |params: Value| server.train_on(&dataset, additive(params)).job["metrics"]["train"]["log_loss"].number();
        let [free, one_line] = [json!({}), json!({"max_terms": 1})].map(loss);
        let constant = server.train_on(&dataset, additive(json!({}))).events()[0]["loss_bounds"]["primal"].number();
        assert!(one_line < (free + constant) / 2.0, "{one_line}, between {free} and {constant}");
        for most in 1..=5 {
            let limited = loss(json!({"max_points": most}));
            let wanted = if most < 3 { constant } else { (free + constant) / 2.0 };
            assert!(limited < wanted, "{most} points: {limited}, between {free} and {constant}");
        }
    }
}

#[test]
fn a_class_that_never_occurs_under_a_line_leaves_the_dual_close() {
    let bounds = &Server::start().train(four_classes(2), additive(json!({}))).job["progress"]["loss_bounds"];
    assert!(bounds["dual"].number() > 0.85 * bounds["primal"].number(), "{bounds}");
}

#[test]
fn times_are_cut_at_midnight_and_counted_in_days() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut row = || {
        let share = rng.f64();
        let time = jiff::Timestamp::from_second(1_500_000_000 + (share * 2e8) as i64).unwrap();
        format!("{time},{}\n", rng.f64() < share)
    };
    let table = format!("opened,y\n{}", (0..2000).map(|_| row()).join(""));
    let server = Server::start();
    for algorithm in ["additive", "cpnet"] {
        let rules = server.train(&table, json!({"algorithm": algorithm})).rules();
        let mut times = some(rules.split([' ', ',', '\n']).filter(|word| word.ends_with('Z')));
        assert!(times.all(|time| time.ends_with("T00:00:00Z")) && !rules.contains("seconds"), "{rules}");
    }
}
