use itertools::Itertools;
use serde_json::json;

use crate::support::tables::{BREAST_CANCER, generated, noise, repeated};
use crate::support::{Server, Strict, codes};

#[test]
fn a_stored_model_is_scored_on_a_stored_dataset() {
    let server = Server::start();
    let trained = server.train(repeated("kind,y / cat,no / dog,yes", 10), json!({}));
    let other = server.upload("y,kind\nNO,cat\nno,cat\nno,dog\nyes,dog\nno,cat\n,dog\n");
    let score = server.post(&trained.path("/evaluate"), &json!({"dataset_id": other["id"]})).json();
    for (figure, expected) in [
        ("rows", 5.0),
        ("accuracy", 0.8),
        ("balanced_accuracy", 0.875),
        ("auc", 0.875),
        ("majority_baseline", 0.8),
        ("log_loss", -(4.0 * 0.95_f64.ln() + 0.05_f64.ln()) / 5.0),
    ] {
        assert!((score[figure].number() - expected).abs() < 1e-12, "{figure} in {score}");
    }
    assert_eq!((&score["confusion"], &score["is_training_data"]), (&json!([[3, 1], [0, 1]]), &json!(false)));
    let on_its_own = server.post(&trained.path("/evaluate"), &json!({"dataset_id": trained.job["dataset_id"]})).json();
    assert_eq!(on_its_own["is_training_data"], true);
    for (file, code, named) in
        [("kind,y\ncat,maybe\n", "unknown_class", "maybe"), ("sort,y\ncat,no\n", "unknown_column", "kind")]
    {
        server.post(&trained.path("/evaluate"), &json!({"dataset_id": server.upload(file)["id"]})).refused(
            422,
            code,
            &[named],
        );
    }
}

#[test]
fn nothing_of_the_test_rows_reaches_training() {
    let server = Server::start();
    let params = json!({"projection": "lda", "max_boxes": 40});
    let trained =
        server.train(noise(120, 60), json!({"algorithm": "hypercube", "params": params, "evaluation": {"folds": 4}}));
    let metrics = &trained.job["metrics"];
    assert!(
        metrics["train"]["accuracy"].number() > 0.75 && metrics["evaluation"]["accuracy_interval"][0].number() < 0.55,
        "{metrics}"
    );
    assert_eq!((&metrics["evaluation"]["method"], &metrics["evaluation"]["rows"]), (&json!("folds"), &json!(120)));
    assert_eq!(trained.events().iter().filter_map(|event| event["fold"].as_u64()).dedup().collect_vec(), [1, 2, 3, 4]);
    assert!(trained.job["progress"].as_object().is_some_and(|progress| !progress.contains_key("fold")));
}

#[test]
fn a_holdout_is_stratified_and_follows_the_seed() {
    let server = Server::start();
    let dataset = server.upload(BREAST_CANCER);
    let [first, again, other] =
        [1, 1, 2].map(|seed| server.train_on(&dataset, json!({"seed": seed, "evaluation": {"holdout": 0.25}})).model);
    let by_class = first["metrics"]["evaluation"]["confusion"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[0].as_u64().unwrap() + row[1].as_u64().unwrap());
    assert_eq!((by_class.collect_vec(), &first["metrics"]["train"]["rows"]), (vec![89, 53], &json!(427)));
    assert!(first["definition"] == again["definition"] && first["definition"] != other["definition"]);
}

#[test]
fn a_column_that_gives_the_target_away_is_named() {
    let server = Server::start();
    let honest = generated(5, 400, 3, |x, rng| x[0] + 0.4 * rng.f64() > 0.7);
    assert_eq!(server.train(&honest, json!({})).job["warnings"], json!([]));
    let leaky = honest
        .lines()
        .enumerate()
        .map(|(index, line)| {
            format!(
                "{},{line}\n",
                if index == 0 {
                    "refund"
                } else if line.ends_with("yes") {
                    "sent"
                } else {
                    "none"
                }
            )
        })
        .join("");
    let job = server.train(leaky, json!({})).job;
    assert!(
        codes(&job) == ["possible_leak"] && job["warnings"][0]["message"].as_str().unwrap().contains("\"refund\""),
        "{job}"
    );
}

#[test]
fn a_required_column_may_be_constant_within_a_fold() {
    let rows: String =
        (0..40).map(|row| format!("{}.5,{},{}\n", row, u8::from(row == 7), if row < 20 { "n" } else { "p" })).collect();
    let server = Server::start();
    let trained = server
        .train(format!("x,rare,y\n{rows}"), json!({"params": {"required": ["rare"]}, "evaluation": {"folds": 4}}));
    assert!(trained.features().contains(&"rare"));
    assert_eq!(trained.get("").json()["metrics"]["evaluation"]["method"], "folds");
}

#[test]
fn weights_do_not_turn_a_comparison_round() {
    let server = Server::start();
    let table = |weight: &str| {
        let lines = format!("x,w,y / 1,{weight},no / 1,{weight},no / 2,{weight},no / 2,1,yes / 2,1,yes / 3,1,yes");
        server.upload(repeated(&lines, 50))
    };
    let whole = table("10");
    let request = json!({"features": ["x"], "weight_column": "w", "weight_kind": "counts", "evaluation": {"folds": 2}});
    let weighted = server.train_on(&whole, request);
    let plain = server.train_on(&whole, json!({"features": ["x"], "positive_class": "no"}));
    for (own, other) in [(&weighted, &plain), (&plain, &weighted)] {
        let request = json!({"dataset_id": whole["id"], "against": other.model["id"]});
        let reply = server.post(&own.path("/evaluate"), &request).json();
        let rival = &reply["against"];
        let difference = reply["accuracy"].number() - rival["accuracy"].number();
        assert!((difference - rival["differences"]["accuracy"]["value"].number()).abs() < 1e-9 && difference > 0.0);
        assert!(reply["rows"] == rival["rows"] && codes(rival).contains(&"other_positive_class"));
    }
    let turned = server.train_on(&whole, json!({"refit": plain.model["id"], "positive_class": "yes"}));
    assert!(codes(&turned.job).contains(&"not_inherited"));
}
