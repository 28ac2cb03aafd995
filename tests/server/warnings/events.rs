//! What a job says about times to an event and about rates.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{assert_lacks, assert_warns};
use crate::support::Server;
use crate::support::tables::{cohort, policies, repeated, to_csv};

fn survival() -> Value {
    json!({"task": "survival", "target": "died", "duration_column": "years"})
}

#[test]
fn a_classifier_of_rows_that_were_followed_for_different_times_is_pointed_to_survival() {
    let server = Server::start();
    let table = to_csv(&cohort(600, 1));
    let job = |time: &str, target: &str, exclude: &[&str]| {
        let table = table.replace("years", time).replace("died", target);
        server.submit(&server.upload(table), json!({"target": target, "exclude": exclude}))
    };
    for (time, target) in [("years", "died"), ("fu_months", "y"), ("timeToEvent", "y"), ("tenure", "churned")] {
        assert_warns(&job(time, target, &[]), "looks_censored", &[time, "survival", "duration_column"]);
        assert_warns(&job(time, target, &[time]), "looks_censored", &[time]);
    }
    assert_lacks(&job("years_employed", "died", &[]), "looks_censored");
    // Loans with a long term fail more often, where censored rows would be the long ones.
    let loans = repeated("time,status / 6,0 / 12,0 / 24,0 / 24,1 / 48,1", 50);
    assert_lacks(&server.submit(&server.upload(loans), json!({})), "looks_censored");
}

#[test]
fn a_regression_on_counts_or_on_mostly_zeros_is_pointed_to_rate() {
    let server = Server::start();
    let job = |cells: &str| {
        let rows = cells.split(' ').enumerate().map(|(row, cell)| format!("{row},{cell}")).join(" / ");
        server.submit(&server.upload(repeated(&format!("x,y / {rows}"), 10)), json!({"task": "regression"}))
    };
    assert_warns(&job("0 0 0 0 1250.5 80.25"), "target_looks_like_rate", &["is 0 in 67%", "\"rate\""]);
    assert_warns(&job("0 1 1 2 2 3 9"), "target_looks_like_rate", &["looks like a count"]);
    for cells in ["0 1 2 3 4 5", "0 0 0 -1 4", "0 1.5 1.5 2 9"] {
        assert_lacks(&job(cells), "target_looks_like_rate");
    }
}

#[test]
fn a_cost_that_hides_every_effect_is_named_by_its_row() {
    let server = Server::start();
    let mut rows = policies(2000, 1);
    rows[41]["claims"] = json!(5000);
    let job = server.train(to_csv(&rows), json!({"task": "rate", "target": "claims", "exposure_column": "years"})).job;
    assert_warns(&job, "constant_model", &["Row 42 alone holds 8", "Cap"]);
}

#[test]
fn an_effect_that_fades_is_named() {
    let server = Server::start();
    let mut rng = Rng::with_seed(1);
    let mut rows = cohort(4000, 1);
    assert_lacks(&server.train(to_csv(&rows), survival()).job, "effect_changes_over_time");
    // Surgery kills a third at once, and spares the others nothing.
    for row in &mut rows {
        row["surgery"] = json!(rng.bool());
        if row["surgery"] == true && rng.u8(..3) == 0 {
            (row["years"], row["died"]) = (json!(0.1 * rng.f64()), json!(1));
        }
    }
    assert_warns(&server.train(to_csv(&rows), survival()).job, "effect_changes_over_time", &["\"surgery\" fades"]);
}

#[test]
fn a_card_that_fails_on_unseen_rows_says_so() {
    let server = Server::start();
    let job = |rows: fn(usize, u64) -> Vec<Value>, mut request: Value, swapped: [&str; 2]| {
        let test = to_csv(&rows(1500, 2)).replace(swapped[0], "?!").replace(swapped[1], swapped[0]);
        request["evaluation"] = json!({"dataset_id": server.upload(test.replace("?!", swapped[1]))["id"]});
        server.train(to_csv(&rows(1500, 1)), request).job
    };
    assert_warns(&job(cohort, survival(), ["early", "late"]), "no_better_than_chance", &["Harrell's C"]);
    assert_lacks(&job(cohort, survival(), ["early"; 2]), "no_better_than_chance");
    let rate = json!({"task": "rate", "target": "claims", "exposure_column": "years"});
    assert_warns(&job(policies, rate.clone(), ["city", "country"]), "no_better_than_mean", &["deviance"]);
    assert_lacks(&job(policies, rate, ["city"; 2]), "no_better_than_mean");
}
