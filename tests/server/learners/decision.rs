//! Cut-offs that the user chooses, and scaled scores.

use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::tables::{IRIS, LOANS, generated};
use crate::support::{Server, Strict, Trained, codes, seeded, some};

fn noisy(seed: u64, rows: usize) -> String {
    generated(seed, rows, 3, |x, rng| rng.f64() < 1.0 / (1.0 + (2.0 - 6.0 * x[0] + 4.0 * x[1]).exp()))
}

/// Sensitivity, specificity and the share flagged, if the rows with this score or more are flagged.
fn rates(scored: &[(f64, bool)], least: f64) -> [f64; 3] {
    let share = |among: &dyn Fn(bool) -> bool, is_flagged: bool| {
        let own = scored.iter().filter(|(_, is_case)| among(*is_case)).collect_vec();
        own.iter().filter(|(score, _)| (*score >= least) == is_flagged).count() as f64 / own.len() as f64
    };
    [share(&|is_case| is_case, true), share(&|is_case| !is_case, false), share(&|_| true, true)]
}

fn scored(trained: &Trained) -> Vec<(f64, bool)> {
    let rows = trained.training_rows();
    trained
        .predict(&rows)
        .iter()
        .zip(&rows)
        .map(|(answer, row)| (answer["score"].number(), row["y"] == "yes"))
        .collect()
}

#[test]
fn the_cut_off_is_the_best_that_meets_the_decision() {
    let server = Server::start();
    proptest!(seeded(6), |(seed: u64, percent in 30..100)| {
        let dataset = server.upload(noisy(seed, 300));
        let share = f64::from(percent) / 100.0;
        let aims = ["min_sensitivity", "min_specificity", "max_positive_rate"].into_iter().enumerate();
        for (algorithm, (index, aim)) in ["cpnet", "additive", "hyperplane"].into_iter().cartesian_product(aims) {
            let params = if algorithm == "hyperplane" { json!({"tolerance": 0.3}) } else { json!({}) };
            let request = json!({"algorithm": algorithm, "params": params, "decision": {aim: share}});
            let trained = server.train_on(&dataset, request);
            let scored = scored(&trained);
            // A hyperplane's sums that differ only by rounding are one score.
            let cutoffs = scored.iter().map(|(score, _)| score - 1e-9).chain([f64::MAX]);
            let meeting = cutoffs
                .map(|least| rates(&scored, least))
                .filter(|own| if index == 2 { own[2] <= share } else { own[index] >= share });
            let meeting = meeting.sorted_by(|a, b| a[2].total_cmp(&b[2])).collect_vec();
            let best = if index == 0 { meeting[0] } else { meeting[meeting.len() - 1] };
            let train = &trained.model["metrics"]["train"];
            let reached = ["sensitivity", "specificity", "positive_rate"].map(|name| train[name].number());
            prop_assert_eq!(reached, best, "{} {}", algorithm, aim);
            assert!(trained.rules().contains(&format!(" {percent}% of the training rows")));
            trained.events();
        }
    });
}

#[test]
fn a_probability_or_costs_cut_at_the_printed_risk() {
    let server = Server::start();
    let dataset = server.upload(noisy(1, 1000));
    let decisions = [json!({"min_probability": 0.2}), json!({"costs": {"false_positive": 1, "false_negative": 4}})];
    for (algorithm, decision) in ["cpnet", "additive"].into_iter().cartesian_product(decisions) {
        let trained = server.train_on(&dataset, json!({"algorithm": algorithm, "decision": decision}));
        for answer in some(trained.predict(trained.training_rows())) {
            assert_eq!(answer["label"] == "yes", answer["probabilities"]["yes"].number() >= 0.2);
        }
    }
}

#[test]
fn the_bounds_speak_of_the_cut_off_that_the_model_has() {
    let server = Server::start();
    let dataset = server.upload(noisy(2, 80));
    for request in [json!({"algorithm": "hyperplane"}), json!({"params": {"objective": "errors"}})] {
        let plain = server.train_on(&dataset, request.clone());
        let mut request = request;
        request["decision"] = json!({"min_sensitivity": 1});
        let moved = server.train_on(&dataset, request);
        let [before, after] = [&plain, &moved].map(|trained| &trained.job["progress"]);
        assert!(moved.errors() > plain.errors() && before["bounds"]["gap"] == 0.0 && after["proven_optimal"] == false);
        assert_eq!(after["bounds"]["primal_errors"].number(), moved.errors() as f64);
        assert_eq!(after["bounds"]["dual_errors"], before["bounds"]["dual_errors"]);
        assert_eq!(moved.model["proof"]["proven_optimal"], false);
        assert_eq!(moved.get("/evidence").status, 404);
    }
}

#[test]
fn a_decision_that_flags_every_row_or_fails_on_unseen_ones_is_warned_of() {
    let server = Server::start();
    let all = server.train(noisy(1, 500), json!({"params": {"max_terms": 1}, "decision": {"min_sensitivity": 1}}));
    assert!(all.model["warnings"][0]["message"].as_str().unwrap().contains("`decision`"), "{}", all.model["warnings"]);
    let shifted = server.upload(generated(2, 500, 3, |_, rng| rng.bool()));
    let evaluation = json!({"dataset_id": shifted["id"]});
    let request = json!({"algorithm": "additive", "decision": {"min_sensitivity": 0.9}, "evaluation": evaluation});
    assert_eq!(
        codes(&server.train(noisy(1, 500), request).model),
        ["miscalibrated", "decision_missed", "no_better_than_majority"]
    );
}

#[test]
fn a_scaled_score_has_the_odds_that_its_scale_says() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    let scales: [[f64; 3]; 3] = [[600.0, 20.0, 20.0], [0.0, 0.5, 100.0], [50.5, 9.0, 4.0]];
    for (algorithm, [points, odds, double]) in ["cpnet", "additive"].into_iter().cartesian_product(scales) {
        let with = |setting: &str, value: Value| {
            server.train_on(&dataset, json!({"algorithm": algorithm, "positive_class": "default", setting: value}))
        };
        let plain = with("decision", json!({"min_probability": 0.5}));
        let trained = with("scaling", json!({"points": points, "odds": odds, "double": double}));
        let answers = trained.predict(trained.training_rows());
        for answer in some(&answers) {
            let [score, risk] = [&answer["score"], &answer["probabilities"]["default"]].map(Strict::number);
            assert!(
                score.fract() == 0.0 && (points + double * ((1.0 - risk) / risk / odds).log2() - score).abs() < 0.5,
                "{answer}"
            );
            assert_eq!(answer["label"] == "default", score <= answer["cutoff"].number());
        }
        let loss = |own: &Trained| own.model["metrics"]["train"]["log_loss"].number();
        assert!(loss(&trained) < loss(&plain) + 0.004, "{}", trained.rules());
        assert_eq!(server.post("/v1/models", &trained.model).json()["definition"], trained.model["definition"]);
    }
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    let server = Server::start();
    let [two, three] = [noisy(1, 50).as_str(), IRIS].map(|table| server.upload(table));
    let decision = json!({"min_sensitivity": 0.9});
    let scaling = json!({"points": 600, "odds": 20, "double": 20});
    let cases: [(&Value, Value, &[&str]); 11] = [
        (&two, json!({"decision": {}}), &["decision", "exactly one"]),
        (&two, json!({"decision": {"min_sensitivity": 0.9, "min_specificity": 0.9}}), &["exactly one"]),
        (&two, json!({"decision": {"min_sensitivity": 95}}), &["decision.min_sensitivity"]),
        (&two, json!({"decision": {"costs": {"false_positive": 0, "false_negative": 1}}}), &["false_positive"]),
        (&two, json!({"decision": decision, "class_weights": "balanced"}), &["class_weights"]),
        (&two, json!({"decision": decision, "algorithm": "hypercube"}), &["decision", "hypercube"]),
        (&three, json!({"decision": decision}), &["decision", "two classes"]),
        (&two, json!({"decision": decision, "target": "x0", "task": "regression"}), &["decision", "regression"]),
        (&three, json!({"scaling": scaling}), &["scaling", "two classes"]),
        (&two, json!({"scaling": scaling, "algorithm": "hyperplane"}), &["scaling"]),
        (&two, json!({"scaling": {"points": 600, "odds": 20, "double": 0}}), &["scaling.double"]),
    ];
    for (dataset, request, named) in cases {
        server.try_submit(dataset, request).refused(422, "invalid_parameter", named);
    }
}
