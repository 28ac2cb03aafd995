//! Each column alone against the target. `tests/clients` holds the figures to optbinning.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{Awkward, IRIS, applications, cohort, policies, repeated, to_csv};
use crate::support::{Reply, Server, Strict, codes, id, merged};

fn try_screen(server: &Server, table: impl AsRef<[u8]>, request: Value) -> Reply {
    server.post(&format!("/v1/datasets/{}/screen", id(&server.upload(table))), &request)
}

fn screen(server: &Server, table: impl AsRef<[u8]>, request: Value) -> Vec<Value> {
    try_screen(server, table, request).json()["columns"].items().to_vec()
}

fn each(column: &Value, field: &str) -> Vec<Value> {
    column["bins"].items().iter().map(|bin| bin.member(field).clone()).collect()
}

#[test]
fn every_row_lies_in_one_bin_of_every_column() {
    let server = Server::start();
    let special = json!({"target": "class", "special_values": [-2, -0.3]});
    for (table, request) in [
        (Awkward::new(1, 2).training(500), json!({})),
        (Awkward::new(2, 4).training(500), json!({})),
        (Awkward::new(4, 4).training_for_an_amount(500, 90), json!({"task": "regression"})),
        (Awkward::new(5, 4).training_for_events(500, 1), json!({"task": "survival", "duration_column": "time"})),
        (Awkward::new(7, 4).training_for_events(500, 1), json!({"task": "rate", "exposure_column": "time"})),
    ] {
        let columns = screen(&server, table, merged(special.clone(), request));
        assert!(columns.len() == 7 && columns.iter().rev().map(|own| own["information_value"].number()).is_sorted());
        for column in columns {
            assert_eq!(each(&column, "rows").iter().map(Strict::number).sum::<f64>(), 500.0);
            assert!(column["missing_share"].number() > 0.03 && each(&column, "text").contains(&json!("missing")));
        }
    }
}

#[test]
fn the_weights_of_evidence_are_the_true_effects() {
    let server = Server::start();
    let rate = json!({"target": "claims", "task": "rate", "exposure_column": "years"});
    let survival = json!({"target": "died", "task": "survival", "duration_column": "years"});
    for (rows, request, range) in [(policies(20_000, 1), rate, "30 or more"), (cohort(20_000, 1), survival, "under 60")]
    {
        let columns = screen(&server, to_csv(&rows), request);
        let woes = each(&columns[0], "woe");
        assert!(((woes[0].number() - woes[1].number()).abs() - 3_f64.ln()).abs() < 0.12, "{}", columns[0]);
        let edge = range.split(' ').find_map(|word| word.parse::<f64>().ok()).unwrap();
        assert!(each(&columns[1], "when").iter().any(|when| when["from"] == edge), "{}", columns[1]);
    }
    let petals = &screen(&server, IRIS, json!({"target": "species"}))[0];
    assert_eq!(petals["bins"][0]["rate_by_class"], json!([1.0, 0.0, 0.0]));
}

#[test]
fn many_levels_that_differ_by_chance_do_not_look_strong() {
    let server = Server::start();
    let mut rng = Rng::with_seed(1);
    let with_branch = |row: Value| merged(json!({"branch": format!("b{}", rng.u8(..150))}), row);
    let columns = screen(
        &server,
        to_csv(&applications(4000, 1).into_iter().map(with_branch).collect_vec()),
        json!({"target": "outcome"}),
    );
    assert!(columns[2]["name"] == "branch" && columns[2]["information_value"].number() < 0.02, "{}", columns[2]);
}

#[test]
fn counts_and_given_bins_hold_and_a_job_lists_the_same_candidates() {
    let server = Server::start();
    let request = json!({"target": "y", "bins": {"x": [2]}});
    let written_out = screen(&server, repeated("x,y / 1,0 / 1,0 / 1,1 / 2,1 / 3,1", 5), request.clone());
    let counts = merged(request, json!({"weight_column": "n", "weight_kind": "counts"}));
    assert_eq!(screen(&server, "x,n,y\n1,10,0\n1,5,1\n2,5,1\n3,5,1\n", counts), written_out);
    assert_eq!(each(&written_out[0], "text"), ["under 2", "2 or more"]);

    let rows = applications(1000, 1)
        .into_iter()
        .zip(0..)
        .map(|(row, number)| merged(json!({"id": format!("k{number}")}), row));
    let table = to_csv(&rows.collect_vec());
    let screened = try_screen(&server, &table, json!({"target": "outcome"})).json();
    assert_eq!(codes(&screened), ["unused_columns"]);
    let model = server.train(&table, json!({"algorithm": "hypercube"})).model;
    for (candidate, column) in
        model["training_summary"]["candidates"].items().iter().zip_eq(screened["columns"].items())
    {
        assert!((candidate["information_value"].number() / column["information_value"].number() - 1.0).abs() < 1e-3);
    }
    try_screen(&server, &table, json!({"target": "outcom"})).refused(422, "unknown_column", &["Did you mean"]);
}
