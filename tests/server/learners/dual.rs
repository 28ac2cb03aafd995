//! An additive card's bounds, against a solve that shares nothing with the learner.

use fastrand::Rng;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::tables::{cohort, policies, to_csv};
use crate::support::{Server, Strict, Trained, seeded};

/// Correlated columns of which one has blanks, and a weight. The target has so many classes, or is an amount.
fn table(seed: u64, classes: Option<usize>) -> String {
    let mut rng = Rng::with_seed(seed);
    let line = |_| {
        let age = rng.u32(20..80);
        let debt = age / 2 + rng.u32(0..40);
        let home = rng.usize(0..4);
        let effect = f64::from(age) / 25.0 - f64::from(debt) / 30.0 + home as f64 / 3.0 - 1.0;
        let target = match classes {
            Some(classes) if rng.u8(..3) == 0 => format!("c{}", rng.usize(..classes)),
            Some(classes) => format!("c{}", ((effect + rng.f64()) as usize).min(classes - 1)),
            None => format!("{:.2}", 100.0 * (effect + rng.f64())),
        };
        let debt = if rng.u8(..10) == 0 { String::new() } else { debt.to_string() };
        format!("{age},{debt},h{home},{},{target}\n", 0.5 + f64::from(rng.u8(..3)))
    };
    format!("age,debt,home,weight,y\n{}", (0..1200).map(line).join(""))
}

/// For each characteristic of the model's file, the attribute that each row has.
fn attributes(trained: &Trained, rows: &[Value]) -> Vec<Vec<usize>> {
    let of_characteristic = |characteristic: &Value| {
        let whens = characteristic["attributes"].items().iter().map(|attribute| &attribute["when"]).collect_vec();
        let attribute = |row: &Value| {
            let cell = &row[characteristic["column"].as_str().unwrap()];
            let holds = |when: &&Value| match cell {
                Value::Null => **when == "missing",
                Value::String(_) => when["levels"].as_array().is_some_and(|levels| levels.contains(cell)),
                _ => **when == "lowest" || when["from"].as_f64().is_some_and(|from| cell.number() >= from),
            };
            whens.iter().rposition(holds).unwrap_or(whens.len() - 1)
        };
        rows.iter().map(attribute).collect()
    };
    let card = &trained.model["definition"]["rule"]["card"];
    card["characteristics"].items().iter().map(of_characteristic).collect()
}

/// Sums `value` over the rows of each attribute, by their weights.
fn sums(attributes: &[usize], weights: &[f64], value: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; attributes.iter().max().unwrap() + 1];
    attributes.iter().enumerate().for_each(|(row, &own)| sums[own] += weights[row] * value(row));
    sums
}

/// Iterative proportional fitting: each column in turn scales the chances until its attributes have their own counts.
fn least_log_loss(columns: &[Vec<usize>], weights: &[f64], labels: &[usize], classes: usize) -> f64 {
    let mut chances = vec![vec![1.0 / classes as f64; classes]; labels.len()];
    for attributes in columns.iter().cycle().take(300 * columns.len()) {
        let ratios = |class: usize| {
            let observed = sums(attributes, weights, |row| f64::from(labels[row] == class));
            let expected = sums(attributes, weights, |row| chances[row][class]);
            observed.iter().zip(expected).map(|(observed, expected)| observed / expected.max(1e-300)).collect_vec()
        };
        let ratios = (0..classes).map(ratios).collect_vec();
        for (chances, &own) in chances.iter_mut().zip(attributes) {
            chances.iter_mut().zip(&ratios).for_each(|(chance, ratios)| *chance *= ratios[own]);
            let sum: f64 = chances.iter().sum();
            chances.iter_mut().for_each(|chance| *chance /= sum);
        }
    }
    let losses = (0..labels.len()).map(|row| -weights[row] * chances[row][labels[row]].ln());
    losses.sum::<f64>() / weights.iter().sum::<f64>()
}

/// Backfitting: each column in turn takes the mean error of each of its attributes.
fn least_squared_error(columns: &[Vec<usize>], weights: &[f64], mut errors: Vec<f64>) -> f64 {
    for attributes in columns.iter().cycle().take(300 * columns.len()) {
        let [totals, sizes] = [sums(attributes, weights, |row| errors[row]), sums(attributes, weights, |_| 1.0)];
        errors.iter_mut().zip(attributes).for_each(|(error, &own)| *error -= totals[own] / sizes[own]);
    }
    errors.iter().zip(weights).map(|(error, weight)| weight * error * error).sum::<f64>() / weights.iter().sum::<f64>()
}

/// Each column in turn scales the rows' `hazards`, until its attributes expect as many events as they have.
fn balance(columns: &[Vec<usize>], events: &[f64], exposures: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
    let (mut hazards, ones) = (vec![1.0; events.len()], vec![1.0; events.len()]);
    for attributes in columns.iter().cycle().take(300 * columns.len()) {
        let exposures = exposures(&hazards);
        let observed = sums(attributes, &ones, |row| events[row]);
        let expected = sums(attributes, &ones, |row| hazards[row] * exposures[row]);
        hazards.iter_mut().zip(attributes).for_each(|(hazard, &own)| *hazard *= observed[own] / expected[own]);
    }
    hazards
}

fn column(rows: &[Value], name: &str) -> Vec<f64> {
    rows.iter().map(|row| row[name].number()).collect()
}

#[track_caller]
fn assert_bounds_hold(trained: &Trained, least: f64) {
    let [dual, primal] = ["dual", "primal"].map(|side| trained.job["progress"]["loss_bounds"][side].number());
    assert!((0.9999 * least..=least).contains(&dual), "{dual} against {least}");
    assert!((least * (1.0 - 1e-12)..1.03 * least).contains(&primal), "{primal} against {least}");
    assert!(trained.events().iter().all(|event| event["proven_optimal"] == false));
}

#[test]
fn the_dual_of_a_rate_is_the_least_deviance_for_the_printed_ranges() {
    let server = Server::start();
    proptest!(seeded(4), |(seed: u64)| {
        let rows = policies(3000, seed);
        let request = json!({"task": "rate", "target": "claims", "exposure_column": "years"});
        let trained = server.train(to_csv(&rows), request);
        let [claims, years] = ["claims", "years"].map(|name| column(&rows, name));
        let rates = balance(&attributes(&trained, &rows), &claims, |_| years.clone());
        let deviance = |row: usize| {
            let (observed, expected) = (claims[row], rates[row] * years[row]);
            2.0 * (expected - observed + if observed > 0.0 { observed * (observed / expected).ln() } else { 0.0 })
        };
        assert_bounds_hold(&trained, (0..rows.len()).map(deviance).sum::<f64>() / years.iter().sum::<f64>());
    });
}

#[test]
fn the_dual_of_a_time_to_an_event_is_coxs_least_loss_for_the_printed_ranges() {
    let server = Server::start();
    proptest!(seeded(4), |(seed: u64)| {
        let rows = cohort(500, seed);
        let request = json!({"task": "survival", "target": "died", "duration_column": "years"});
        let trained = server.train(to_csv(&rows), request);
        let [died, years] = ["died", "years"].map(|name| column(&rows, name));
        // Each event, with the rows at risk for it by Efron's rule, and how much each of those counts.
        let risk_set = |event: usize| {
            let is_tied = |row: &usize| died[*row] == 1.0 && years[*row] == years[event];
            let left = (event..rows.len()).filter(is_tied).count() as f64;
            let share = left / (0..rows.len()).filter(is_tied).count() as f64;
            let at_risk = (0..rows.len()).filter(|row| years[*row] >= years[event]);
            (event, left, at_risk.map(|row| (row, if is_tied(&row) { share } else { 1.0 })).collect_vec())
        };
        let risk_sets = died.iter().positions(|died| *died == 1.0).map(risk_set).collect_vec();
        let sum = |set: &[(usize, f64)], hazards: &[f64]| set.iter().map(|(row, share)| share * hazards[*row]).sum::<f64>();
        let hazards = balance(&attributes(&trained, &rows), &died, |hazards| {
            let mut exposures = vec![0.0; rows.len()];
            for (_, _, set) in &risk_sets {
                let all = sum(set, hazards);
                set.iter().for_each(|(row, share)| exposures[*row] += share / all);
            }
            exposures
        });
        let losses = risk_sets.iter().map(|(event, left, set)| (sum(set, &hazards) / left / hazards[*event]).ln());
        assert_bounds_hold(&trained, losses.sum::<f64>() / rows.len() as f64);
    });
}

#[test]
fn the_dual_is_the_least_loss_of_any_points_for_the_printed_ranges() {
    let server = Server::start();
    for classes in [Some(2), Some(3), None] {
        proptest!(seeded(4), |(seed: u64)| {
            let task = if classes.is_some() { "classification" } else { "regression" };
            let request = json!({"algorithm": "additive", "task": task, "weight_column": "weight"});
            let trained = server.train(table(seed, classes), request);
            let rows = trained.training_rows();
            let columns = attributes(&trained, &rows);
            let weights = rows.iter().map(|row| row["weight"].number()).collect_vec();
            let targets = rows.iter().map(|row| &row["y"]);
            let least = match classes {
                Some(classes) => {
                    let labels = targets.map(|label| label.as_str().unwrap()[1..].parse().unwrap()).collect_vec();
                    least_log_loss(&columns, &weights, &labels, classes)
                }
                None => least_squared_error(&columns, &weights, targets.map(Strict::number).collect()),
            };
            prop_assert!(columns.len() > 1, "{}", trained.rules());
            assert_bounds_hold(&trained, least);
        });
    }
}
