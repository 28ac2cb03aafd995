//! Every kind of job heeds a cancel and its time limit, and still gives a model that keeps its constraints.

use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::server::eventually;
use crate::support::tables::generated;
use crate::support::{Server, id};

const COLUMNS: usize = 120;
/// An unoptimised build is as slow on far fewer.
const ROWS: usize = if cfg!(debug_assertions) { 2000 } else { 20_000 };
/// Far more than any of these jobs needs in order to stop, and less than the slow ones need in order to end.
const PATIENCE: Duration = Duration::from_secs(if cfg!(debug_assertions) { 120 } else { 10 });

#[test]
fn every_kind_of_job_ends_soon_after_a_cancel_or_its_time_limit() {
    let server = Server::start();
    let table = generated(1, ROWS, COLUMNS, |x, rng| x.iter().sum::<f64>() + 8.0 * rng.f64() > 64.0);
    let with_class =
        |(row, line): (usize, &str)| if row == 0 { format!("k,{line}") } else { format!("class {},{line}", row % 60) };
    let dataset = server.upload(table.lines().enumerate().map(with_class).join("\n"));
    let names = (1..COLUMNS).map(|column| format!("x{column}")).collect_vec();
    let rising: Value = names.iter().map(|name| (name.clone(), json!("increasing"))).collect();
    let all = json!({"max_terms": COLUMNS, "required": names});
    let starts = (1..8).map(|eighth| f64::from(eighth) / 8.0).collect_vec();
    let bins: Value = names.iter().map(|name| (name.clone(), json!(starts))).collect();
    let binned = json!({"algorithm": "additive", "bins": bins, "params": {"max_terms": COLUMNS}});
    let parent = |mut request: Value| {
        request["time_limit_s"] = json!(0.5);
        request["features"] = json!(names);
        server.train_on(&dataset, request).model["id"].clone()
    };
    let requests = [
        json!({"algorithm": "additive", "params": all}),
        json!({"algorithm": "additive", "params": {"max_terms": COLUMNS, "required": names, "monotone": rising}}),
        json!({"algorithm": "cpnet", "params": all}),
        json!({"task": "regression", "target": "x0", "params": all}),
        json!({"task": "survival", "duration_column": "x0", "params": all}),
        json!({"task": "rate", "target": "x0", "params": all}),
        json!({"refit": parent(binned.clone())}),
        json!({"refit": parent(json!({"params": all}))}),
        binned,
        json!({"algorithm": "additive", "target": "k", "params": all}),
        json!({"algorithm": "cpnet", "target": "k"}),
        json!({"params": {"growth": "paper"}}),
        json!({"params": {"growth": "exact", "max_terms": 10, "max_points": 20}}),
        json!({"params": {"growth": "exact", "max_terms": 10, "objective": "log_loss"}}),
        json!({"algorithm": "hyperplane"}),
        json!({"algorithm": "hypercube", "params": {"projection": "auto", "max_boxes": 256}}),
        json!({"algorithm": "additive", "params": {"max_terms": COLUMNS}, "evaluation": {"folds": 20, "repeats": 10}}),
    ];
    for (mut request, is_cancelled) in requests.into_iter().cartesian_product([true, false]) {
        request["time_limit_s"] = json!(if is_cancelled { 600.0 } else { 0.3 });
        request["features"] = json!(names);
        let job = server.submit(&dataset, request.clone());
        eventually(|| server.job(&job)["started_at"].as_str().map(drop));
        let began = Instant::now();
        if is_cancelled {
            server.get(&format!("/v1/jobs/{}?wait=0.3", id(&job)));
            server.cancel(&job);
        }
        let trained = server.trained(server.wait(&job));
        assert!(began.elapsed() < PATIENCE, "{:?} for {request}", began.elapsed());
        if !request["params"]["required"].is_null() {
            assert_eq!(trained.features().len(), names.len(), "{request}");
        }
    }
}
