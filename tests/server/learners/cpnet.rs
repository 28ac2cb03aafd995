use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::tables::{BREAST_CANCER, IRIS, generated, repeated};
use crate::support::{Server, Strict, Trained, brute_force, codes, seeded, some};

const ALL_THREE: &str = "a,b,c,y / 0,0,0,n / 0,0,1,n / 0,1,0,n / 0,1,1,n / 1,0,0,n / 1,0,1,n / 1,1,0,n / 1,1,1,p";

#[test]
fn the_points_are_the_best_for_their_conditions_on_either_engine() {
    let server = Server::start();
    proptest!(seeded(12), |(seed: u64, engine in prop::sample::select(vec!["auto", "milp"]))| {
        assert_best_points(&server, seed, engine);
    });
}

fn assert_best_points(server: &Server, seed: u64, engine: &str) {
    let high_values = |x: &[f64]| x.iter().filter(|value| **value > 0.5).count() as f64;
    let table = generated(seed, 300, 4, |x, rng| high_values(x) + 2.5 * rng.f64() > 3.2);
    let trained = server.train(table, json!({"params": {"max_terms": 4, "max_features": 1, "engine": engine}}));
    let rows = trained.training_rows();
    let conditions = trained.conditions();
    let pattern = |row: &Value| {
        let holds = |(column, threshold): (&str, &str)| row[column].number() >= threshold.parse().unwrap();
        some(&conditions).map(|text| i64::from(holds(text.split_once(" >= ").unwrap()))).collect_vec()
    };
    let counts = rows.iter().map(pattern).zip_eq(rows.iter().map(|row| row["y"] == "yes")).counts();
    let rows_of = |pattern: &Vec<i64>, is_yes| counts.get(&(pattern.clone(), is_yes)).map_or(0, |&rows| rows as i64);
    let patterns = counts.keys().map(|(pattern, _)| pattern).unique().collect_vec();
    let unavoidable: i64 = patterns.iter().map(|pattern| rows_of(pattern, true).min(rows_of(pattern, false))).sum();
    let net = patterns.into_iter().map(|pattern| (pattern.clone(), rows_of(pattern, true) - rows_of(pattern, false)));
    assert_eq!(trained.errors() as i64, unavoidable + brute_force::fewest_errors(&net.collect_vec(), 4));
    assert_eq!(trained.job["progress"]["scope"], "output");
    let progress = &trained.job["progress"];
    assert_eq!((&progress["bounds"]["gap"], &progress["proven_optimal"]), (&json!(0.0), &json!(false)));
}

#[test]
fn every_limit_on_size_holds() {
    let server = Server::start();
    let cancer = server.upload(BREAST_CANCER);
    for growth in ["refit", "paper"] {
        let limited = server.train_on(&cancer, json!({"params": {"growth": growth, "max_neurons": 2}}));
        assert!((1..=2).contains(&limited.conditions().len()));
        for max_terms in [1, 3, 5] {
            assert!((1..=max_terms).contains(
                &server.train_on(&cancer, json!({"params": {"growth": growth, "max_terms": max_terms}})).terms()
            ));
        }
    }
    assert_eq!(server.train_on(&cancer, json!({"params": {"max_output_weights": 2}})).steps().len(), 2);
    assert!(
        some(server.train_on(&cancer, json!({"params": {"max_points": 1}})).steps()).all(|points| points.abs() == 1.0)
    );
    let singles = server.train_on(&cancer, json!({"params": {"max_features": 1}}));
    assert_eq!(singles.terms() as usize, some(singles.conditions()).len());
}

#[test]
fn growth_gets_past_a_first_step_that_saves_no_error() {
    let server = Server::start();
    for (table, times) in [
        ("a,b,y / 0,0,n / 0,1,p / 1,0,p / 1,1,n", 10),
        (ALL_THREE, 10),
        ("x,y / 1,n / 2,p / 3,n", 10),
        ("x,y / 1,n / 2,n / 3,p / 4,p", 1),
    ] {
        let trained = server.train(repeated(table, times), json!({}));
        assert_eq!(trained.errors(), 0, "{}", trained.rules());
    }
}

#[test]
fn pure_noise_gives_a_constant_model_that_says_so() {
    let server = Server::start();
    let trained = (0..30)
        .map(|seed| {
            server.train(generated(seed, [60, 300, 2000][seed as usize % 3], 12, |_, rng| rng.bool()), json!({}))
        })
        .collect_vec();
    let constant = trained.iter().filter(|trained| trained.terms() == 0).collect_vec();
    let says_so =
        |trained: &&Trained| codes(&trained.job).into_iter().filter(|code| *code != "few_cases").eq(["constant_model"]);
    assert!(constant.len() >= 25 && constant.iter().all(says_so), "{} of 30", constant.len());
}

#[test]
fn columns_that_add_nothing_stay_out() {
    let server = Server::start();
    let trained =
        server.train(generated(3, 1500, 10, |x, rng| rng.f64() < if x[4] > 0.6 { 0.9 } else { 0.15 }), json!({}));
    assert_eq!((trained.features(), trained.terms()), (vec!["x4"], 1), "{}", trained.rules());
}

#[test]
fn a_small_table_with_a_crisp_rule_gets_that_rule() {
    let server = Server::start();
    for seed in 0..4 {
        let both = server.train(generated(seed, 200, 6, |x, _| x[1] > 0.3 && x[4] < 0.7), json!({}));
        let sum = server.train(generated(seed, 200, 6, |x, _| x[0] + x[2] > 1.0), json!({}));
        for (trained, columns) in [(both, ["x1", "x4"]), (sum, ["x0", "x2"])] {
            assert_eq!(
                (trained.features(), trained.terms(), trained.errors()),
                (columns.into(), 2, 0),
                "{}",
                trained.rules()
            );
        }
    }
}

#[test]
fn wrong_labels_in_a_small_table_add_few_conditions_to_its_rule() {
    let server = Server::start();
    let terms =
        |seed| server.train(generated(seed, 200, 5, |x, rng| (x[0] > 0.6) != (rng.f64() < 0.08)), json!({})).terms();
    let terms = (0..10).map(terms).collect_vec();
    assert!(terms.iter().filter(|&&terms| terms == 1).count() >= 7, "{terms:?}");
}

#[test]
fn under_log_loss_class_weights_move_only_the_cutoff() {
    let server = Server::start();
    let dataset = server.upload(diffuse(1, 300));
    let [even, tilted] = [1, 10].map(|weight| {
        let request = json!({"class_weights": {"yes": weight}, "params": {"objective": "log_loss"}});
        server.train_on(&dataset, request)
    });
    assert!(even.terms() > 2 && even.errors() < tilted.errors());
    assert_eq!(even.table(), tilted.table());
}

/// Every column raises the risk a little, so that a card of few terms has much to choose from.
fn diffuse(seed: u64, rows: usize) -> String {
    generated(seed, rows, 8, |x, rng| x.iter().sum::<f64>() + 1.5 * rng.f64() > 4.75)
}

#[test]
fn a_card_does_not_follow_the_order_of_the_rows() {
    let server = Server::start();
    let table = diffuse(1, 150);
    let (header, rows) = table.split_once('\n').unwrap();
    let sorted = format!("{header}\n{}", rows.lines().sorted().join("\n"));
    // Of pairs that fit equally well, the order of the rows decides.
    for request in [json!({"params": {"max_features": 1}}), json!({"algorithm": "additive"})] {
        assert_eq!(server.train(&table, request.clone()).rules(), server.train(&sorted, request).rules());
    }
}

#[test]
fn a_column_of_codes_enters_no_pair() {
    let server = Server::start();
    let line = |row: usize| {
        let course = [33, 171, 8014, 9003, 9500, 9991][row % 6];
        let grade = row / 6 % 50;
        format!("{course},{grade},{}\n", course > 200 * grade)
    };
    let trained = server.train(format!("course,grade,y\n{}", (0..1200).map(line).join("")), json!({}));
    assert!(
        some(trained.conditions()).all(|text| !(text.contains("course") && text.contains("grade"))),
        "{}",
        trained.rules()
    );
}

#[test]
fn a_search_on_a_sample_says_so_and_claims_no_proof() {
    let server = Server::start();
    let events = server.train(diffuse(1, 5000), json!({})).events();
    for event in some(events.iter().filter(|event| event["scope"] == "neuron")) {
        assert!(event["sampled_rows"].number() < 2500.0 && event["proven_optimal"] == false, "{event}");
    }
    let exact = server.train(diffuse(1, 5000), json!({"params": {"tolerance": 0.01, "max_terms": 2}})).events();
    assert!(exact.iter().all(|event| event.get("sampled_rows").is_none()));
}

#[test]
fn no_condition_counts_against_its_effect_to_save_a_training_error() {
    let server = Server::start();
    for seed in 0..6 {
        // The last columns matter so little that either sign would save some rows.
        let table = generated(seed, 600, 5, |x, rng| {
            3.0 * x[0] + 2.0 * x[1] + 0.5 * (x[2] + x[3] + x[4]) + 3.0 * rng.f64() > 4.75
        });
        let trained = server.train(table, json!({"params": {"max_features": 1}}));
        assert!(some(trained.steps()).all(|points| points > 0.0), "{}", trained.rules());
    }
}

#[test]
fn the_job_reports_what_each_term_buys() {
    let server = Server::start();
    let trained = server.train(BREAST_CANCER, json!({"evaluation": {"folds": 3}}));
    let sizes = trained.job["metrics"]["by_size"].as_array().unwrap();
    assert!(sizes.len() >= 4 && sizes.iter().map(|size| size["terms"].number()).tuple_windows().all(|(a, b)| a < b));
    assert_eq!((&sizes[0]["terms"], &sizes[0]["train_accuracy"]), (&json!(0), &json!(357.0 / 569.0)));
    let chosen = sizes.iter().filter(|size| size["chosen"] == true).exactly_one().unwrap();
    assert_eq!(chosen["terms"], trained.terms());
    assert_eq!(chosen["evaluation_accuracy"].number(), trained.job["metrics"]["evaluation"]["accuracy"].number());
    assert_eq!(trained.job["progress"]["best_accuracy"].number(), trained.job["metrics"]["train"]["accuracy"].number());
}

#[test]
fn a_monotone_score_never_falls_and_the_bounds_stay_true() {
    let server = Server::start();
    let dataset = server.upload(repeated("debt,y / 1,ok / 2,bad / 3,ok / 4,bad", 10));
    assert_eq!(server.train_on(&dataset, json!({})).errors(), 0);
    for growth in ["refit", "paper"] {
        let trained = server.train_on(
            &dataset,
            json!({"positive_class": "bad", "params": {"growth": growth, "monotone": {"debt": "increasing"}}}),
        );
        let predictions = trained.predict((0..=10).map(|half| json!({"debt": f64::from(half) / 2.0})).collect_vec());
        assert!(predictions.iter().map(|prediction| prediction["score"].number()).is_sorted());
        assert!(predictions.iter().map(|prediction| prediction["probabilities"]["bad"].number()).is_sorted());
        assert_eq!((trained.errors(), &trained.job["progress"]["bounds"]["primal_errors"]), (10, &json!(10.0)));
        assert!(
            some(trained.events().iter().filter(|event| event["scope"] == "output"))
                .all(|event| event["bounds"]["primal_errors"].number() >= 10.0)
        );
    }
}

#[test]
fn directions_hold_inside_pairs_and_against_the_data() {
    let server = Server::start();
    proptest!(seeded(6), |(seed: u64)| {
        let table = generated(seed, 500, 3, |x, rng| x[0] - x[1] + (6.0 * x[2]).sin() / 2.0 + 0.3 * rng.f64() > 0.15);
        let trained = server.train(
            table,
            json!({"params": {
                "monotone": {"x0": "increasing", "x1": "increasing", "x2": "decreasing"},
                "required": ["x1"],
            }}),
        );
        prop_assert!(trained.features().contains(&"x1"));
        let rows = trained.training_rows();
        let scores = |column: &str, by: f64| {
            let mut moved = rows.clone();
            moved.iter_mut().for_each(|row| row[column] = json!(row[column].number() + by));
            trained.predict(moved).iter().map(|prediction| prediction["score"].number()).collect_vec()
        };
        for (column, by) in [("x0", 0.2), ("x1", 0.2), ("x2", -0.2)] {
            prop_assert!(
                scores(column, 0.0).iter().zip_eq(scores(column, by)).all(|(before, after)| *before <= after),
                "{}",
                trained.rules()
            );
        }
    });
}

#[test]
fn a_class_weight_moves_the_label_but_not_the_probability() {
    let server = Server::start();
    let dataset = server.upload(format!("x,y\n{}{}{}", "0,no\n".repeat(180), "1,no\n".repeat(14), "1,yes\n".repeat(6)));
    let plain = server.train_on(&dataset, json!({}));
    assert_eq!(codes(&plain.job), ["imbalanced_classes"]);
    for weights in [json!({"yes": 10}), json!("balanced")] {
        let prediction =
            server.train_on(&dataset, json!({"class_weights": weights})).predict(json!([{"x": 1}])).remove(0);
        assert_eq!(
            (&prediction["label"], &prediction["probabilities"]["yes"], &prediction["training_rows"]),
            (&json!("yes"), &json!(0.31), &json!(20))
        );
    }
}

#[test]
fn a_whole_row_weight_is_the_same_as_repeating_the_row() {
    let server = Server::start();
    let weighted = server.train(
        "x,kind,n,y\n1,a,40,no\n2,a,30,yes\n2,b,50,no\n3,b,20,yes\n3,b,5,no\n9,c,0,maybe\n",
        json!({"weight_column": "n", "weight_kind": "counts"}),
    );
    let lines = [("1,a,no\n", 40), ("2,a,yes\n", 30), ("2,b,no\n", 50), ("3,b,yes\n", 20), ("3,b,no\n", 5)]
        .map(|(line, times)| line.repeat(times));
    let repeated = server.train(format!("x,kind,y\n{}", lines.concat()), json!({}));
    assert!(some(weighted.conditions()).eq(repeated.conditions()));
    assert_eq!(
        weighted.model["metrics"]["train"]["weighted_accuracy"].number(),
        repeated.model["metrics"]["train"]["accuracy"].number()
    );
    assert_eq!(codes(&weighted.job), ["rows_without_weight"]);
}

#[test]
fn log_loss_ranks_a_rare_class_and_its_probabilities_hold_on_new_rows() {
    let server = Server::start();
    let table = |seed| generated(seed, 6000, 5, |x, rng| rng.f64() < 0.25 * x[0] * x[1]);
    let fresh = server.upload(table(2));
    let trained =
        server.train(table(1), json!({"params": {"objective": "log_loss"}, "evaluation": {"dataset_id": fresh["id"]}}));
    assert!(trained.job["metrics"]["evaluation"]["auc"].number() > 0.7, "{}", trained.job["metrics"]);
    let rows = server.rows(&fresh);
    let by_risk = trained
        .predict(&rows)
        .iter()
        .zip(&rows)
        .map(|(prediction, row)| (prediction["probabilities"]["yes"].to_string(), row["y"] == "yes"))
        .into_group_map();
    for (risk, outcomes) in some(by_risk.iter().filter(|(_, outcomes)| outcomes.len() > 300)) {
        let rate = outcomes.iter().filter(|is_case| **is_case).count() as f64 / outcomes.len() as f64;
        assert!((rate - risk.parse::<f64>().unwrap()).abs() < 0.04, "{risk} came true at {rate}");
    }
}

#[test]
fn each_of_several_classes_gets_a_card() {
    let server = Server::start();
    let trained = server.train(repeated("x,y / 1,r / 2,g / 3,b", 10), json!({}));
    assert_eq!(trained.labels(json!([{"x": 1}, {"x": 2}, {"x": 3}])), ["r", "g", "b"]);
    assert_eq!(trained.rules().matches("Card for y = ").count(), 3);
    assert!(server.train(IRIS, json!({"params": {"max_terms": 7}})).terms() <= 7);
    let iris = server.train(IRIS, json!({}));
    assert!(iris.terms() <= 12 && iris.errors() <= 8, "{}", iris.rules());
}

#[test]
fn rules_name_categories() {
    let server = Server::start();
    let trained = server.train(repeated("colour,y / red,p / blue,n / green,p / grey,n / white,n", 10), json!({}));
    assert_eq!(trained.conditions(), ["colour is green, red"]);
}
