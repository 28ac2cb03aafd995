//! A level in another letter case is that level.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{applications, repeated, to_csv};
use crate::support::{Server, codes};

/// Every fifth row has its `home` in capitals.
fn carelessly_typed(rows: &[Value]) -> String {
    let mut rows = rows.to_vec();
    rows.iter_mut().step_by(5).for_each(|row| row["home"] = row["home"].as_str().unwrap().to_uppercase().into());
    to_csv(&rows)
}

#[test]
fn training_joins_spellings_under_the_commonest() {
    let server = Server::start();
    let rows = applications(800, 1);
    let (clean, careless) = (server.upload(to_csv(&rows)), server.upload(carelessly_typed(&rows)));
    let ordered = json!({"algorithm": "additive", "ordered": {"home": ["Owns", "MORTGAGE", "rents"]}});
    for request in [json!({}), ordered, json!({"algorithm": "hypercube"})] {
        let [clean, careless] = [&clean, &careless].map(|dataset| server.train_on(dataset, request.clone()));
        assert_eq!(clean.rules(), careless.rules());
        assert!(codes(&careless.job).contains(&"merged_levels") && !codes(&clean.job).contains(&"merged_levels"));
    }
    let parent = server.train_on(&clean, json!({"algorithm": "additive"}));
    let refits =
        [&clean, &careless].map(|dataset| server.train_on(dataset, json!({"refit": parent.model["id"]})).rules());
    assert_eq!(refits[0], refits[1]);
}

#[test]
fn predict_reads_any_case_without_a_warning() {
    let server = Server::start();
    let trained = server.train(repeated("city,y / Köln,a / ΟΔΟΣ,b / new york,c", 20), json!({}));
    let answers = trained.predict(["KÖLN", " ko\u{308}ln", "οδος", "New York "].map(|city| json!({"city": city})));
    assert_eq!(answers.iter().map(|answer| answer["label"].as_str().unwrap()).join(""), "aabc");
    assert!(answers.iter().all(|answer| codes(answer).is_empty()));
}

#[test]
fn short_codes_that_training_has_in_both_cases_stay_apart() {
    let server = Server::start();
    let trained = server.train(repeated("gene,y / AA,a / aa,b / Bb,c", 20), json!({}));
    assert_eq!(trained.labels(["AA", "aa", "BB"].map(|gene| json!({"gene": gene}))), ["a", "b", "c"]);
    assert_eq!(codes(&trained.predict([json!({"gene": "Aa"})])[0]), ["unseen_category"]);
}

#[test]
fn the_type_text_keeps_spellings_apart_until_a_refit_on_a_category() {
    let server = Server::start();
    let table = repeated("plan,y / gold,a / gold,a / Gold,b / basic,b", 20);
    let as_text = server.try_upload("types=plan:text", &table).json();
    let apart = server.train_on(&as_text, json!({"features": ["plan"]}));
    assert_eq!(apart.labels(["gold", "Gold"].map(|plan| json!({"plan": plan}))), ["a", "b"]);

    // Earlier releases made such models of categories.
    let mut file = apart.model.clone();
    file["definition"]["features"][0]["field"]["type"] = json!("category");
    let parent = server.post("/v1/models", &file).json();
    let refit = server.train(&table, json!({"refit": parent["id"]}));
    assert!(refit.scores(["gold", "Gold", "GOLD"].map(|plan| json!({"plan": plan}))).iter().all_equal());
}
