//! What a job says about its request, its searches and its evaluation.

use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{assert_lacks, assert_warns};
use crate::support::host::signal;
use crate::support::server::eventually;
use crate::support::tables::{generated, noise, repeated};
use crate::support::{Server, codes};

/// One threshold separates the classes, so every search ends at once.
fn separable() -> String {
    generated(1, 100, 2, |values, _| values[0] > 0.5)
}

#[test]
fn a_refit_names_the_parameters_that_it_ignores() {
    let server = Server::start();
    let dataset = server.upload(separable());
    let parent = server.train_on(&dataset, json!({"algorithm": "additive", "params": {"max_terms": 3}}));
    let refit = |params: Value| server.train_on(&dataset, json!({"refit": parent.model["id"], "params": params})).job;
    assert_warns(&refit(json!({"max_terms": 2})), "unused_params", &["refit", "max_terms"]);
    assert_lacks(&refit(json!({})), "unused_params");
    assert_lacks(&parent.job, "unused_params");
}

#[test]
fn a_card_that_ranks_a_rare_class_is_told_of_its_cut_off_and_of_nothing_else() {
    let server = Server::start();
    let rare = generated(1, 6000, 2, |x, rng| rng.f64() < 0.12 * x[0].powi(3));
    for algorithm in ["additive", "cpnet"] {
        let job = server.train(&rare, json!({"algorithm": algorithm, "evaluation": {"folds": 3}})).job;
        let unseen = &job["metrics"]["evaluation"];
        assert!(unseen["score_auc"].as_f64().unwrap() > 0.72 && unseen["auc"] == unseen["score_auc"], "{unseen}");
        assert_eq!(codes(&job), ["imbalanced_classes"], "{algorithm}");
        assert_warns(&job, "imbalanced_classes", &["\"yes\"", "miss 100%", "`decision`"]);
    }
    let decided = server.train(&rare, json!({"algorithm": "additive", "decision": {"min_sensitivity": 0.8}}));
    assert_lacks(&decided.job, "imbalanced_classes");
    assert_lacks(&server.train(generated(1, 2000, 1, |x, _| x[0] > 0.95), json!({})).job, "imbalanced_classes");
}

#[test]
fn a_regression_that_fails_on_unseen_rows_says_so() {
    let server = Server::start();
    let training = server.upload(repeated("x,y / 0,10 / 0,11 / 1,20 / 1,21", 20));
    let tested_on = |lines: &str| {
        let evaluation = json!({"dataset_id": server.upload(repeated(lines, 10))["id"]});
        server.train_on(&training, json!({"task": "regression", "evaluation": evaluation})).job
    };
    assert_warns(&tested_on("x,y / 0,20.5 / 1,10.5"), "no_better_than_mean", &["unseen rows R² is -"]);
    assert_lacks(&tested_on("x,y / 0,10.5 / 1,20.5"), "no_better_than_mean");
}

#[test]
fn folds_that_cut_elsewhere_than_the_model_are_reported() {
    let server = Server::start();
    // Where x is 1, most rows of the north are cases. Only the model that sees both sites follows that.
    let job = |south: &str| {
        let north = "0,north,no / 0,north,no / 0,north,no / 1,north,yes / 1,north,yes / 1,north,yes / 1,north,yes";
        let file = repeated(&format!("x,site,y / {north} / 0,south,no / 0,south,no / 1,south,yes / {south}"), 30);
        let evaluation = json!({"folds": 2, "group_column": "site"});
        server.train(file, json!({"algorithm": "hyperplane", "features": ["x"], "evaluation": evaluation})).job
    };
    let named = ["find 20% of the rows of \"yes\"", "this model finds 100%"];
    assert_warns(&job("1,south,no / 1,south,no"), "operating_point_differs", &named);
    assert_lacks(&job("1,south,yes / 1,south,yes"), "operating_point_differs");
}

#[test]
fn a_bound_that_leaves_out_the_constraints_says_so() {
    let server = Server::start();
    let dataset = server.upload(separable());
    let job = |direction: &str| {
        let params = json!({"objective": "errors", "required": ["x0"], "monotone": {"x0": direction}});
        server.train_on(&dataset, json!({"algorithm": "cpnet", "positive_class": "yes", "params": params})).job
    };
    assert_warns(&job("decreasing"), "dual_ignores_constraints", &["dual", "`monotone`"]);
    assert_lacks(&job("increasing"), "dual_ignores_constraints");
}

#[test]
fn a_search_that_its_step_limit_ends_is_reported() {
    let server = Server::start();
    let job = |file: String, limit: f64| {
        let params = json!({"engine": "milp", "max_neurons": 1, "step_time_limit_s": limit});
        server.train(file, json!({"algorithm": "cpnet", "time_limit_s": 600, "params": params})).job
    };
    assert_warns(&job(noise(400, 2), 0.001), "step_time_limit", &["`step_time_limit_s`"]);
    assert_lacks(&job(separable(), 60.0), "step_time_limit");
}

#[test]
fn a_search_that_the_dual_ends_while_the_primal_runs_is_reported() {
    let server = Server::start();
    let dataset = server.upload(noise(300, 8));
    let job = |tolerance: f64| {
        let params = json!({"engine": "milp", "max_features": 8, "tolerance": tolerance});
        server.train_on(&dataset, json!({"algorithm": "hyperplane", "time_limit_s": 100, "params": params})).job
    };
    // The first answer errs on about 40% of the rows. The primal never finishes, and the dual soon passes 5%.
    assert_warns(&job(0.35), "timing_decided", &["dual ended a search while the primal still ran"]);
    assert_lacks(&job(0.5), "timing_decided");
}

#[test]
fn folds_that_run_out_of_time_are_counted() {
    let server = Server::start();
    let job = |file: String, limit: f64| {
        let request = json!({
            "algorithm": "hyperplane", "params": {"max_features": 30}, "evaluation": {"folds": 2}, "time_limit_s": limit,
        });
        server.train(file, request).job
    };
    // On a busy machine, time may run out before a fold begins, which is another warning.
    let rushed =
        eventually(|| Some(job(noise(400, 30), 6.0)).filter(|job| !codes(job).contains(&"evaluation_incomplete")));
    assert_warns(&rushed, "evaluation_rushed", &["2 of 2 folds", "`time_limit_s`"]);
    assert_lacks(&job(separable(), 100.0), "evaluation_rushed");
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_that_runs_out_of_time_without_the_processor_says_so() {
    // On PostgreSQL, the pause would also cost the job its lease.
    let server = Server::on_sqlite(&[]);
    let dataset = server.upload(noise(400, 30));
    let request = json!({"algorithm": "hyperplane", "params": {"max_features": 30}, "time_limit_s": 1});
    // The pause may come too late to starve the job, so this tries until it does not.
    let starved = eventually(|| {
        let job = server.submit(&dataset, request.clone());
        eventually(|| (server.job(&job)["status"] != "queued").then_some(()));
        signal(server.process.id(), Signal::STOP);
        std::thread::sleep(Duration::from_secs(2));
        signal(server.process.id(), Signal::CONT);
        Some(server.wait(&job)).filter(|job| codes(job).contains(&"short_of_processor"))
    });
    assert_warns(&starved, "short_of_processor", &["ran out of time", "of one core"]);
    assert_eq!(starved["stop_reason"], "time_limit");
    assert_lacks(&server.train(separable(), json!({"algorithm": "hyperplane"})).job, "short_of_processor");
}

#[test]
fn a_few_negative_codes_are_told_from_negative_amounts() {
    let server = Server::start();
    let job = |cell: fn(i32) -> i32, request: Value| {
        let rows: String = (0..400).map(|row| format!("{},{}\n", cell(row), row % 7 < 3)).collect();
        server.train(format!("months,y\n{rows}"), request).job
    };
    let coded = |row: i32| if row % 10 == 0 { -7 - row % 3 } else { row % 60 };
    assert_warns(&job(coded, json!({})), "undeclared_special_values", &["\"months\" (-9, -8, -7)", "special_values"]);
    assert_warns(&job(coded, json!({"special_values": [-7]})), "undeclared_special_values", &["(-9, -8)"]);
    let flag = |row: i32| if row % 40 == 0 { -999 } else { row % 2 };
    assert_warns(&job(flag, json!({"algorithm": "hypercube"})), "undeclared_special_values", &["-999", "also_missing"]);
    assert_lacks(&job(coded, json!({"special_values": [-7, -8, -9]})), "undeclared_special_values");
    let amounts: [fn(i32) -> i32; 4] =
        [|row| row % 5 - 2, |row| row % 4 * 10 - 10, |row| row % 40 - 2, |row| row % 90 - 30];
    for amount in amounts {
        assert_lacks(&job(amount, json!({})), "undeclared_special_values");
    }
}
