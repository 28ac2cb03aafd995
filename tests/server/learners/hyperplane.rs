use bigdecimal::BigDecimal;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::tables::{BREAST_CANCER, generated, noise, repeated};
use crate::support::{Server, Strict, Trained, brute_force, seeded, some};

/// Rows on a coarse grid with signed weights, with both classes and a first column that varies.
fn instances(rows: usize) -> impl Strategy<Value = Vec<(Vec<i64>, i64)>> {
    let of_width = move |(features, grid): (usize, i64)| {
        prop::collection::vec(
            (prop::collection::vec(0..grid, features), prop::sample::select(vec![-3, -1, -1, 1, 1, 2])),
            2..rows,
        )
    };
    (1..=4_usize, 2..5_i64).prop_flat_map(of_width).prop_map(|mut rows| {
        rows[0].1 = 1;
        rows[1].1 = -2;
        rows[0].0[0] = 0;
        rows[1].0[0] = 1;
        rows
    })
}

/// In tenths, with weights in halves, so that neither is whole.
fn as_csv(rows: &[(Vec<i64>, i64)]) -> String {
    let line = |(place, weight): &(Vec<i64>, i64)| {
        format!(
            "{},{},{}\n",
            place.iter().map(|value| format!("0.{value}")).join(","),
            weight.abs() as f64 / 2.0,
            *weight > 0
        )
    };
    format!(
        "{},w,y\n{}",
        (0..rows[0].0.len()).map(|column| format!("x{column}")).join(","),
        rows.iter().map(line).join("")
    )
}

/// Asserts that the printed model makes the fewest errors, and that no bound on the way was false.
fn assert_optimal(trained: &Trained, rows: &[(Vec<i64>, i64)], max_features: usize) {
    let optimum = brute_force::fewest_errors(rows, max_features) as f64 / 2.0;
    let labels = trained.labels(trained.training_rows());
    let errors: i64 = labels
        .iter()
        .zip_eq(rows)
        .filter(|(label, (_, weight))| (*label == "true") != (*weight > 0))
        .map(|(_, (_, weight))| weight.abs())
        .sum();
    assert_eq!(errors as f64 / 2.0, optimum, "{}", trained.rules());
    assert!(trained.features().len() <= max_features);
    for event in trained.events() {
        assert!(
            event["bounds"]["dual_errors"].number() <= optimum && optimum <= event["bounds"]["primal_errors"].number(),
            "{optimum}: {event}"
        );
    }
}

#[test]
fn the_fast_engine_proves_what_brute_force_finds() {
    let server = Server::start();
    proptest!(seeded(120), |(rows in instances(16), max_features in 1..=4_usize)| {
        let trained = server.train(
            as_csv(&rows),
            json!({"algorithm": "hyperplane", "weight_column": "w", "weight_kind": "sampling", "params": {"max_features": max_features}}),
        );
        assert_optimal(&trained, &rows, max_features);
        prop_assert_eq!(
            (&trained.job["stop_reason"], &trained.job["progress"]["proven_optimal"]),
            (&json!("converged"), &json!(true))
        );
    });
}

#[test]
fn the_papers_engine_equals_brute_force_and_proves_it_without_a_limit_on_features() {
    let server = Server::start();
    proptest!(seeded(60), |(rows in instances(16), max_features in 1..=6_usize)| {
        let params = json!({"max_features": max_features, "engine": "milp"});
        let trained = server.train(
            as_csv(&rows),
            json!({"algorithm": "hyperplane", "weight_column": "w", "weight_kind": "sampling", "params": params}),
        );
        assert_optimal(&trained, &rows, max_features);
        prop_assert!(trained.job["progress"]["proven_optimal"] == true || max_features < rows[0].0.len());
    });
}

#[test]
fn one_neuron_of_the_papers_growth_equals_brute_force_on_either_engine() {
    let server = Server::start();
    proptest!(seeded(40), |(rows in instances(16), engine in prop::sample::select(vec!["auto", "milp"]))| {
        let params = json!({"growth": "paper", "max_neurons": 1, "tolerance": 0, "engine": engine});
        let trained = server.train(as_csv(&rows), json!({"weight_column": "w", "weight_kind": "sampling", "params": params}));
        let optimum = brute_force::fewest_errors(&rows, 2) as f64 / 2.0;
        prop_assert_eq!(&trained.job["progress"]["bounds"]["primal_errors"], optimum);
        for event in some(trained.events().iter().filter(|event| event["scope"] == "neuron")) {
            prop_assert!(event["bounds"]["dual_errors"].number() <= optimum);
            prop_assert!(event["bounds"]["primal_errors"].number() >= optimum);
        }
    });
}

#[test]
fn the_column_that_decides_is_the_one_used() {
    let server = Server::start();
    for request in [
        json!({}),
        json!({"algorithm": "hyperplane"}),
        json!({"algorithm": "hyperplane", "params": {"engine": "milp"}}),
    ] {
        let trained = server.train(repeated("a,b,y / 0,0,n / 0,1,n / 1,0,p / 1,1,p", 10), request);
        assert_eq!((trained.features(), trained.errors()), (vec!["a"], 0));
        assert_eq!(trained.job["progress"]["proven_optimal"], trained.model["algorithm"] == "hyperplane");
    }
}

#[test]
fn columns_of_very_different_size_are_parted_all_the_same() {
    let server = Server::start();
    let lines = (0..64)
        .map(|n| (n % 4, n / 4 % 4, n / 16))
        .map(|(a, b, c)| format!("{a}e-9,{b}e12,{c},7,{},{}\n", 2 * c + 1, a + b + c >= 5));
    let trained = server.train(
        format!("tiny,huge,plain,constant,twin,y\n{}", lines.collect::<String>()),
        json!({"algorithm": "hyperplane"}),
    );
    assert_eq!((trained.errors(), trained.terms()), (0, 3), "{}", trained.rules());
}

#[test]
fn a_category_counts_as_one_feature() {
    let server = Server::start();
    let lines =
        (0..96).map(|n| (["a", "b", "c", "d"][n % 4], n / 4 % 4, n / 16 % 3, n / 48)).map(|(kind, x, z, idle)| {
            format!("{kind},{x},{z},{idle},{}\n", x + z + usize::from(kind == "b") * 2 + usize::from(kind == "d") >= 4)
        });
    let trained = server.train(
        format!("kind,x,z,idle,y\n{}", lines.collect::<String>()),
        json!({"algorithm": "hyperplane", "params": {"max_features": 3}}),
    );
    assert_eq!((trained.features(), trained.errors()), (vec!["kind", "x", "z"], 0));
}

#[test]
fn a_tolerance_ends_the_search_early_and_claims_no_proof() {
    let server = Server::start();
    let trained = server.train(noise(300, 30), json!({"algorithm": "hyperplane", "params": {"tolerance": 0.4}}));
    let progress = &trained.job["progress"];
    assert_eq!((&trained.job["stop_reason"], &progress["proven_optimal"]), (&json!("tolerance"), &json!(false)));
    assert!(progress["bounds"]["gap"].number() <= 0.4);
}

#[test]
fn an_input_too_large_to_prove_still_gets_a_dual_above_zero() {
    let server = Server::start();
    let table = generated(2, 20_000, 8, |x, rng| x[0] + x[1] - x[2] + rng.f64() > 1.0);
    let trained = server.train(table, json!({"algorithm": "hyperplane", "params": {"tolerance": 0.17}}));
    assert!(trained.job["progress"]["bounds"]["dual_errors"].number() > 500.0, "{}", trained.job["progress"]);
}

#[test]
fn the_evidence_lists_the_wrong_rows_and_a_conflict_that_adds_up() {
    let server = Server::start();
    let three = json!(["mean_radius", "worst_texture", "worst_smoothness"]);
    for (table, request) in [
        (BREAST_CANCER.to_owned(), json!({"algorithm": "hyperplane", "params": {"max_features": 2}})),
        (
            BREAST_CANCER.to_owned(),
            json!({"algorithm": "hyperplane", "features": three, "params": {"tolerance": 0.03}}),
        ),
        ("x,diagnosis\n5,\n1,a\n1,a\n1,b\n2,b\n".to_owned(), json!({"algorithm": "hyperplane"})),
    ] {
        let trained = server.train(table, request);
        let evidence = trained.get("/evidence").json();
        let rows = trained.training_rows();
        let wrong = trained
            .labels(&rows)
            .iter()
            .zip(&rows)
            .positions(|(label, row)| !row["diagnosis"].is_null() && row["diagnosis"] != *label)
            .map(|row| row + 1)
            .collect_vec();
        assert_eq!(evidence["given_up_rows"], json!(wrong));

        let inputs = evidence["conflict"]["inputs"].as_array().unwrap();
        let members = evidence["conflict"]["rows"].as_array().unwrap();
        assert!((2..=inputs.len() + 2).contains(&members.len()));
        let row = |member: &Value| &rows[member["row"].as_u64().unwrap() as usize - 1];
        for input in inputs.iter().map(|input| input.as_str()).chain([None]) {
            let term = |member: &Value| {
                let value: BigDecimal = input.map_or(1.into(), |name| row(member)[name].to_string().parse().unwrap());
                let coefficient: BigDecimal = member["coefficient"].as_str().unwrap().parse().unwrap();
                assert!(coefficient > 0 && member["label"] == row(member)["diagnosis"]);
                value * if member["label"] == members[0]["label"] { coefficient } else { -coefficient }
            };
            assert_eq!(members.iter().map(term).sum::<BigDecimal>(), 0);
        }
    }
}

#[test]
fn two_features_may_be_a_category_and_a_number() {
    let table = repeated("kind,x,other,y / a,1,0,n / a,2,0,p / a,3,1,p / b,1,1,n / b,2,0,n / b,3,0,p", 3);
    let server = Server::start();
    let trained = server.train(table, json!({"algorithm": "hyperplane", "params": {"max_features": 2}}));
    assert_eq!((trained.errors(), trained.features()), (0, vec!["kind", "x"]));
}

#[test]
fn a_pair_over_gaps_claims_no_bound_on_all_hyperplanes() {
    let server = Server::start();
    let table = repeated("a,b,c,y / 1,1,0,n / ,1,1,n / ,3,0,p / 3,2,1,p", 3);
    let trained = server.train(table, json!({"algorithm": "hyperplane", "params": {"max_features": 2}}));
    assert_eq!(trained.job["progress"]["scope"], "neuron");
}

#[test]
fn a_weight_too_small_to_count_is_refused() {
    let server = Server::start();
    let dataset = server.upload("x,w,y\n1,1e20,n\n2,1,p\n3,1,n\n");
    server.try_submit(&dataset, json!({"weight_column": "w"})).refused(422, "invalid_parameter", &["row 2"]);
}
