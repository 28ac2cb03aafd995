//! What predict has scored, against what training saw.

use itertools::Itertools;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::host::signal;
use crate::support::tables::{Awkward, every_kind_of_model, repeated, to_csv};
use crate::support::{Server, Strict, Trained, codes, id};

/// A quarter of the rows are smokers, and both columns matter.
fn patients(server: &Server) -> Trained<'_> {
    let lines = "smoker,ward,y / 0,east,no / 0,east,no / 0,west,yes / 1,east,yes";
    server.train(repeated(lines, 250), json!({"algorithm": "additive"}))
}

fn column<'a>(drift: &'a Value, name: &str) -> &'a Value {
    drift["columns"].items().iter().find(|column| column["name"] == name).unwrap()
}

#[test]
fn the_training_rows_show_no_drift_in_any_kind_of_model() {
    let server = Server::start();
    for (classes, request) in every_kind_of_model() {
        let trained = server.train(Awkward::new(1, classes).training(300), request.clone());
        let nothing_yet = trained.get("/drift").json();
        assert!(nothing_yet["rows"] == 0 && nothing_yet.member("score_psi").is_null(), "{nothing_yet}");
        trained.predict(trained.training_rows());
        let of_table = server.post(&trained.path("/drift"), &json!({"dataset_id": trained.job["dataset_id"]})).json();
        for drift in [trained.get("/drift").json(), of_table] {
            assert_eq!([&drift["rows"], &drift["reference"]["rows"]], [300, 300], "{request}");
            let columns = drift["columns"].items().iter().map(|column| &column["psi"]);
            assert!(columns.chain([&drift["score_psi"]]).all(|psi| psi.number() == 0.0), "{drift}");
        }
    }
}

#[test]
fn a_trial_is_answered_alike_and_not_counted() {
    let server = Server::start();
    let trained = patients(&server);
    let rows = [json!({"smoker": 1, "ward": "west"})];
    let tried = trained.try_predict("drift=false", &rows).json();
    assert_eq!(trained.get("/drift").json()["rows"], 0);
    assert_eq!(trained.try_predict("drift=true", &rows).json(), tried);
    assert_eq!(trained.get("/drift").json()["rows"], 1);
}

#[test]
fn psi_is_the_textbook_sum_and_gaps_and_strangers_are_counted() {
    let server = Server::start();
    let trained = patients(&server);
    trained.predict_file("", repeated("smoker,ward / 0,east / 1,east / 1,west / 1,north", 5000)).text();
    let drift = trained.get("/drift").json();
    let smoker = column(&drift, "smoker");
    assert!((smoker["psi"].number() - 3_f64.ln()).abs() < 1e-12, "{smoker}");
    let bins = smoker["bins"].items().iter().map(|bin| (bin["text"].as_str().unwrap(), bin["share"].number()));
    assert_eq!(bins.collect_vec(), [("0 to under 1", 0.25), ("1", 0.75)]);
    assert!(column(&drift, "ward")["unseen"] == 5000 && drift["score_psi"].number() > 0.25, "{drift}");

    trained.predict([json!({"smoker": null, "ward": "east"}), json!({"smoker": 7, "ward": "east"})]);
    let drift = trained.get("/drift").json();
    assert_eq!(["missing", "above_range", "below_range"].map(|name| &column(&drift, "smoker")[name]), [1, 1, 0]);
    let days = drift["days"].items().iter().map(|day| day["rows"].number());
    assert_eq!([days.sum(), drift["rows"].number()], [20_002.0; 2]);
    assert_eq!(trained.get("/drift?from=2020-01-01&to=2020-12-31").json()["rows"], 0);
    trained.get("/drift?from=2020-01-02&to=2020-01-01").refused(422, "invalid_parameter", &["366"]);
}

#[test]
fn a_tables_weights_count_as_repeats_only_if_they_are_whole() {
    let server = Server::start();
    let trained = server
        .train("x,n,y\n0,300,no\n1,200,yes\n0,3,no\n1,2,yes\n", json!({"weight_column": "n", "weight_kind": "counts"}));
    let drift = |weights: [f64; 2]| {
        let table = server.upload(format!("x,n\n0,{}\n1,{}\n", weights[0], weights[1]));
        server.post(&trained.path("/drift"), &json!({"dataset_id": table["id"]}))
    };
    for (weights, rows) in [([3.0, 4.0], 7), ([0.0, 4.0], 4), ([0.5, 4.0], 2)] {
        assert_eq!(drift(weights).json()["rows"], rows, "{weights:?}");
    }
    drift([0.0, 0.0]).refused(422, "invalid_parameter", &["is 0 in every row"]);
    drift([-1.0, 4.0]).refused(422, "invalid_parameter", &["negative in row 1"]);
}

#[test]
fn a_shift_is_seen_however_an_outlier_has_stretched_the_range() {
    let server = Server::start();
    let row = |year: usize| json!({"year": year, "y": if year >= 1970 { "young" } else { "old" }});
    let rows = (0..1000).map(|index| row(1940 + index % 60)).chain([row(99_999_999)]).collect_vec();
    let trained = server.train(to_csv(&rows), json!({}));
    trained.predict((0..1000).map(|index| row(1965 + index % 35)).collect_vec());
    assert!(column(&trained.get("/drift").json(), "year")["psi"].number() > 0.25);
}

#[test]
fn each_answered_row_counts_once_and_survives_a_stop() {
    let mut server = Server::start();
    let trained = patients(&server);
    let rows = json!([{"smoker": 1, "ward": "east"}, {"smoker": "perhaps", "ward": "east"}]);
    trained.try_predict("", &rows).refused(422, "not_a_number", &[]);
    trained.try_predict("on_error=row", &rows).text();
    // Its reply is too long for the quick way, so it is answered twice.
    trained.predict_file("explain=true", repeated("smoker,ward / 1,west", 2000)).text();
    let inputs = json!([
        {"name": "smoker", "shape": [2], "datatype": "FP64", "data": [0, 1]},
        {"name": "ward", "shape": [2], "datatype": "BYTES", "data": ["east", "west"]},
    ]);
    server.post(&format!("/v2/models/{}/infer", id(&trained.model)), &json!({"inputs": inputs})).text();
    let path = trained.path("/drift");
    signal(server.process.id(), Signal::TERM);
    assert!(server.process.wait().unwrap().success());
    server.flags.push("--no-drift".to_owned());
    server.restart();
    server.post(&path.replace("drift", "predict"), &json!({"rows": [rows[0]]})).text();
    let drift = server.get(&path).json();
    assert_eq!((&drift["rows"], codes(&drift)), (&json!(2003), vec!["not_counted"]));
}

#[test]
fn an_imported_model_gets_its_reference_from_a_stored_dataset() {
    let (server, elsewhere) = (Server::start(), Server::start());
    let file = repeated("x,y / 1,no / 2,no / 3,yes", 200);
    let imported = server.post("/v1/models", &elsewhere.train(&file, json!({})).model).json();
    let path = format!("/v1/models/{}/drift", id(&imported));
    server.post(&path.replace("drift", "predict"), &json!({"rows": [{"x": 1}]})).text();
    let drift = server.get(&path).json();
    assert!(drift["rows"] == 1 && drift.member("score_psi").is_null() && codes(&drift) == ["no_reference"], "{drift}");

    let dataset = server.upload(&file);
    assert_eq!(server.get(&path).json()["reference"], json!({"dataset_id": dataset["id"], "rows": 600}));
    server.delete(&format!("/v1/datasets/{}", id(&dataset))).text();
    let drift = server.get(&path).json();
    assert!(drift["score_psi"].number() > 0.0 && codes(&drift) == ["few_rows"], "{drift}");

    let set = |file: &str| {
        server.send(
            "PUT",
            &format!("{path}/reference"),
            &[],
            json!({"dataset_id": server.upload(file)["id"]}).to_string(),
        )
    };
    set("z\n1\n2\n").refused(422, "unknown_column", &["\"x\""]);
    assert_eq!(set("x,note\n1,a\n1,b\n").json()["rows"], 2);
    assert_eq!(server.get(&path).json()["score_psi"], 0.0);
}

#[test]
fn metrics_show_the_drift_of_aliased_models_alone() {
    let server = Server::start();
    let [named, unnamed] = [(); 2].map(|()| patients(&server));
    server.send("PUT", "/v1/aliases/live", &[], json!({"model_id": named.model["id"]}).to_string()).text();
    for trained in [&named, &unnamed] {
        trained.predict_file("", repeated("smoker,ward / 0,east / 1,east / 1,west / 1,east", 100)).text();
    }
    let metrics = server.get("/metrics").text();
    let labels = format!("alias=\"live\",model_id=\"{}\"", id(&named.model));
    for line in [
        format!("hyperplain_drift_rows{{{labels}}} 400"),
        format!("hyperplain_drift_score_psi{{{labels}}} "),
        format!("hyperplain_drift_column_psi{{{labels},column=\"smoker\"}} 1.0986"),
    ] {
        assert!(metrics.contains(&line), "{line} in {metrics}");
    }
    assert!(!metrics.contains(id(&unnamed.model)));
}
