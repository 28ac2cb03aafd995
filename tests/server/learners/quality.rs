//! A guard against a loss of quality. Each limit lies a little past what the learners reach on unseen rows.

use serde_json::json;

use crate::support::tables::{BREAST_CANCER, WINE, generated};
use crate::support::{Server, Strict};

/// Gradual effects, a bend, a step, and four columns of noise.
fn outcomes(seed: u64, rows: usize) -> String {
    generated(seed, rows, 10, |x, rng| {
        let gradual = 2.5 * x[0] - 1.5 * x[1] + x[2] + 3.0 * x[3].powi(4);
        let log_odds = gradual + 3.0 * (x[4] - 0.5).abs() + f64::from(x[5] > 0.8) - 4.0;
        rng.f64() < 1.0 / (1.0 + (-log_odds).exp())
    })
}

#[test]
fn cards_rank_generated_rows_nearly_as_well_as_their_true_risk() {
    let server = Server::start();
    let [training, testing] = [outcomes(1, 3000), outcomes(2, 20_000)].map(|table| server.upload(table));
    for (algorithm, least) in [("additive", 0.778), ("cpnet", 0.745)] {
        let trained =
            server.train_on(&training, json!({"algorithm": algorithm, "evaluation": {"dataset_id": testing["id"]}}));
        let auc = trained.job["metrics"]["evaluation"]["auc"].number();
        assert!(auc >= least, "{algorithm}: {auc}");
    }
}

#[test]
fn cards_keep_their_cross_validated_figures_on_the_sample_tables() {
    let server = Server::start();
    for (table, request, figure, most) in [
        (BREAST_CANCER, json!({"algorithm": "additive"}), "log_loss", 0.13),
        (BREAST_CANCER, json!({}), "errors", 35.0),
        (WINE, json!({"algorithm": "additive"}), "log_loss", 0.27),
        (WINE, json!({"task": "regression", "target": "flavanoids"}), "rmse", 0.4),
    ] {
        let mut request = request;
        request["evaluation"] = json!({"folds": 5});
        let reached = server.train(table, request.clone()).job["metrics"]["evaluation"][figure].number();
        assert!(reached <= most, "{request}: {figure} {reached}");
    }
}
