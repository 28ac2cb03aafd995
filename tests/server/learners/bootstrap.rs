//! The whole training, repeated on resamples.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{IRIS, applications, cohort, generated, noise, policies, repeated, to_csv};
use crate::support::{Server, Strict, codes, merged};

fn resampled(count: usize) -> Value {
    json!({"algorithm": "additive", "evaluation": {"bootstrap": count}})
}

#[test]
fn a_lucky_card_is_told_from_a_steady_one() {
    let server = Server::start();
    let steady = server.train(to_csv(&applications(3000, 1)), resampled(40));
    let figures = &steady.model["metrics"]["bootstrap"];
    assert!(figures["optimism"]["score_auc"].number().abs() < 0.01 && figures["same_columns"] == 40, "{figures}");
    assert!(figures["prediction_change"].number() < 0.05 && codes(&steady.job).is_empty(), "{}", steady.job);
    let done = steady.events().iter().filter_map(|event| event["resamples"].as_u64()).collect_vec();
    assert!(done.len() >= 5 && done.is_sorted() && done.last() == Some(&40), "{done:?}");

    let table = generated(1, 126, 28, |x, rng| x[0] + (x[1] + x[2] + x[3]) / 2.0 + 1.5 * rng.f64() > 2.0);
    let lucky = server.train(table, resampled(40));
    assert!(lucky.model["metrics"]["bootstrap"]["optimism"]["score_auc"].number() > 0.05);
    let report = lucky.get("/report").text();
    for code in ["few_cases", "unstable_card"] {
        assert!(codes(&lucky.job).contains(&code) && report.contains(code), "{code}");
    }
}

#[test]
fn every_learner_and_target_is_resampled_alike_on_any_number_of_threads() {
    let servers = ["1", "3"].map(|threads| Server::with(&["--threads", threads]));
    let loans = to_csv(&applications(400, 1));
    for (table, request, figure) in [
        (&loans, json!({"algorithm": "cpnet"}), "score_auc"),
        (&loans, json!({"algorithm": "cpnet", "params": {"growth": "exact", "max_terms": 2}}), "accuracy"),
        (&loans, json!({"algorithm": "hyperplane", "features": ["bureau"]}), "accuracy"),
        (&loans, json!({"algorithm": "hypercube"}), "accuracy"),
        (&loans, json!({"task": "regression", "target": "bureau"}), "r2"),
        (&IRIS.to_owned(), json!({}), "log_loss"),
        (
            &to_csv(&cohort(400, 1)),
            json!({"task": "survival", "duration_column": "years", "horizons": [2]}),
            "auc_by_2",
        ),
        (&to_csv(&policies(800, 1)), json!({"task": "rate", "exposure_column": "years"}), "deviance_explained"),
    ] {
        let [one, other] = servers.each_ref().map(|server| server.train(table, merged(resampled(12), request.clone())));
        let figures = &one.model["metrics"]["bootstrap"];
        assert!(figures["resamples"] == 12 && figures["optimism"][figure].number().abs() < 0.2, "{figures}");
        assert_eq!(figures, &other.model["metrics"]["bootstrap"]);
        assert!(one.get("/report").text().contains("Stability") && one.events().len() > 1);
    }
}

#[test]
fn counts_are_drawn_one_by_one_and_groups_whole() {
    let server = Server::start();
    let change = |table: String, more: Value| {
        let trained = server.train(table, merged(resampled(100), more));
        trained.model["metrics"]["bootstrap"]["prediction_change"].number()
    };
    let written_out = change(repeated("x,y / 0,0 / 0,0 / 0,1 / 1,0 / 1,1 / 1,1", 150), json!({}));
    let counts = json!({"weight_column": "n", "weight_kind": "counts"});
    let counted = change("x,n,y\n0,300,0\n0,150,1\n1,150,0\n1,300,1\n".to_owned(), counts);
    assert!((0.7..1.4).contains(&(counted / written_out)), "{counted} {written_out}");

    let people = applications(150, 1).into_iter().zip(0..).map(|(row, person)| merged(json!({"person": person}), row));
    let visits = to_csv(&people.flat_map(|row| vec![row; 10]).collect_vec());
    let by_rows = change(visits.clone(), json!({"exclude": ["person"]}));
    assert!(change(visits, json!({"evaluation": {"bootstrap": 100, "group_column": "person"}})) > 1.5 * by_rows);
}

#[test]
fn the_time_limit_ends_the_resamples_and_keeps_the_model() {
    let server = Server::start();
    let table = generated(1, 20_000, 20, |x, rng| x[0] + x[1] + rng.f64() > 1.5);
    let job = server.train(table, merged(resampled(2000), json!({"time_limit_s": 1.5}))).job;
    assert!(job["outcome"] == "cut_short" && codes(&job).contains(&"evaluation_incomplete"), "{job}");
}

#[test]
fn a_new_cut_off_keeps_what_does_not_rest_on_it() {
    let server = Server::start();
    let parent = server.train(to_csv(&applications(1000, 1)), merged(resampled(10), json!({"positive_class": "bad"})));
    let moved = parent.adjust(json!({"decision": {"min_sensitivity": 0.95}}));
    let [before, after] = [&parent, &moved].map(|own| &own.model["metrics"]["bootstrap"]["optimism"]);
    assert!(after["score_auc"].number() == before["score_auc"].number() && after.get("sensitivity").is_none());
}

#[test]
fn a_bootstrap_that_would_mislead_is_refused() {
    let server = Server::start();
    let dataset = server.upload(noise(100, 2));
    let parent = server.train_on(&dataset, json!({"algorithm": "additive", "params": {"required": ["x0"]}}));
    for (change, named) in [
        (json!({"evaluation": {"bootstrap": 3}}), "10 to 2000"),
        (json!({"evaluation": {"bootstrap": 10, "time_column": "x0"}}), "time_column"),
        (json!({"decision": {"score": 1}}), "resample"),
        (json!({"refit": parent.model["id"]}), "keeps its ranges"),
    ] {
        server.try_submit(&dataset, merged(resampled(10), change)).refused(422, "invalid_parameter", &[named]);
    }
}
