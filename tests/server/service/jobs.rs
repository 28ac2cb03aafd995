use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::server::eventually;
use crate::support::tables::{BREAST_CANCER, IRIS, noise, repeated};
use crate::support::{Server, Strict, codes, id};

/// A job that runs until it is stopped, once it has bounds.
pub fn endless_job(server: &Server, engine: &str) -> Value {
    let job = server.submit(
        &server.upload(noise(300, 30)),
        json!({"algorithm": "hyperplane", "params": {"engine": engine}, "time_limit_s": 600}),
    );
    eventually(|| {
        Some(server.job(&job)).filter(|job| job["progress"]["bounds"]["dual"].as_f64().is_some_and(|dual| dual < 1.0))
    })
}

#[test]
fn a_bad_request_is_refused_by_its_cause_and_stores_nothing() {
    let server = Server::start();
    let dataset = server.upload(repeated("dose,kind,same,debt,y / 1,a,0,-1,no / 2,b,0,1,yes / 3,c,0,1,yes", 4));
    for (request, code, named) in [
        (json!({"target": "doze"}), "unknown_column", &["doze", "Did you mean \"dose\""][..]),
        (json!({"target": "same"}), "one_class", &["same", "\"0\""]),
        (json!({"features": ["same"]}), "no_usable_column", &["same", "constant"]),
        (json!({"features": ["y"]}), "invalid_parameter", &["features", "target"]),
        (json!({"features": ["dose"], "exclude": ["kind"]}), "invalid_parameter", &["exclude"]),
        (json!({"dataset_id": uuid::Uuid::nil()}), "unknown_dataset", &["dataset_id"]),
        (json!({"algorithm": "forest"}), "invalid_parameter", &["algorithm", "hypercube"]),
        (json!({"param": {}}), "unknown_field", &["param"]),
        (json!({"params": {"max_termz": 3}}), "unknown_field", &["max_termz", "max_terms"]),
        (json!({"params": {"max_terms": "many"}}), "invalid_parameter", &["params.max_terms"]),
        (json!({"params": {"max_terms": 0}}), "invalid_parameter", &["params.max_terms"]),
        (json!({"params": {"max_features": 3}}), "invalid_parameter", &["params.max_features", "1 to 2"]),
        (json!({"params": {"tolerance": 1.5}}), "invalid_parameter", &["params.tolerance"]),
        (json!({"params": {"min_length": 0.1}}), "invalid_parameter", &["params.min_length", "cpnet"]),
        (json!({"params": {"monotone": {"kind": "increasing"}}}), "invalid_parameter", &["monotone", "kind"]),
        (
            json!({"params": {"monotone": {"dose": "increasing"}, "engine": "milp"}}),
            "invalid_parameter",
            &["monotone", "auto"],
        ),
        (
            json!({"params": {"required": ["dose", "kind"], "max_terms": 1}}),
            "invalid_parameter",
            &["required", "max_terms"],
        ),
        (json!({"params": {"required": ["same"]}}), "unknown_column", &["required", "same"]),
        (json!({"time_limit_s": -1}), "invalid_parameter", &["time_limit_s"]),
        (json!({"positive_class": "maybe"}), "unknown_class", &["maybe", "\"yes\""]),
        (json!({"class_weights": {"yes": 0}}), "invalid_parameter", &["class_weights"]),
        (json!({"weight_column": "debt"}), "invalid_parameter", &["debt", "row 1"]),
        (json!({"target": "kind", "algorithm": "hyperplane"}), "too_many_classes", &["\"a\", \"b\", \"c\""]),
        (json!({"evaluation": {"folds": 3, "holdout": 0.2}}), "invalid_parameter", &["evaluation"]),
        (json!({"evaluation": {"holdout": 0.01}}), "invalid_parameter", &["holdout"]),
    ] {
        server.try_submit(&dataset, request).refused(422, code, named);
    }
    assert!(server.all("/v1/jobs").is_empty());
}

#[test]
fn while_the_only_worker_is_busy_the_api_answers_and_a_cancel_frees_it() {
    for engine in ["auto", "milp"] {
        let server = Server::with(&["--workers", "1"]);
        let running = endless_job(&server, engine);
        assert_eq!((&running["status"], &running["progress"]["scope"]), (&json!("running"), &json!("hyperplane")));
        let small = server.upload(repeated("x,y / 1,a / 2,b", 10));
        let dropped = server.submit(&small, json!({}));
        let waiting = server.submit(&small, json!({}));
        let polled = server.get(&format!("/v1/jobs/{}?wait=0.05", id(&waiting))).json();
        assert_eq!((&polled["status"], polled.member("progress")), (&json!("queued"), &Value::Null));
        assert_eq!(server.get("/v1/jobs?status=queued").json()["results"].as_array().unwrap().len(), 2);
        let elapsed = |job: &Value| job["progress"]["elapsed_s"].number();
        eventually(|| (elapsed(&server.job(&running)) > elapsed(&running)).then_some(()));
        server.delete(&format!("/v1/datasets/{}", id(&small))).refused(409, "in_use", &[id(&dropped)]);
        server.delete(&format!("/v1/jobs/{}", id(&running))).refused(409, "in_use", &["Cancel"]);

        let dropped = server.cancel(&dropped);
        assert_eq!(
            (&dropped["status"], &dropped["stop_reason"], dropped.member("model_id")),
            (&json!("cancelled"), &json!("cancelled"), &Value::Null)
        );
        server.cancel(&running);
        let cancelled = server.wait(&running);
        assert_eq!((&cancelled["status"], &cancelled["stop_reason"]), (&json!("cancelled"), &json!("cancelled")));
        assert_eq!(server.cancel(&running), cancelled);
        let kept = server.trained(cancelled);
        assert_eq!(kept.job["progress"]["bounds"]["primal_errors"], kept.errors() as f64);
        assert_eq!(server.wait(&waiting)["status"], "succeeded");
    }
}

#[test]
fn a_time_limit_ends_a_job_with_its_best_model_and_both_bounds() {
    let server = Server::start();
    let dataset = server.upload(noise(300, 30));
    for request in
        [json!({"algorithm": "hyperplane"}), json!({"algorithm": "hyperplane", "params": {"engine": "milp"}})]
    {
        let mut request = request;
        request["time_limit_s"] = json!(1);
        let trained = server.train_on(&dataset, request);
        let progress = &trained.job["progress"];
        assert_eq!((&trained.job["stop_reason"], &progress["proven_optimal"]), (&json!("time_limit"), &json!(false)));
        assert_eq!(progress["bounds"]["primal_errors"], trained.errors() as f64);
        assert_eq!(trained.events().last().unwrap()["bounds"], progress["bounds"]);
    }
}

#[test]
fn every_algorithm_has_a_model_even_with_no_time_at_all() {
    let server = Server::start();
    let dataset = server.upload(BREAST_CANCER);
    for algorithm in ["cpnet", "hyperplane", "hypercube"] {
        let trained = server
            .train_on(&dataset, json!({"algorithm": algorithm, "time_limit_s": 1e-6, "evaluation": {"folds": 3}}));
        assert_eq!(
            (&trained.job["stop_reason"], trained.job["metrics"].member("evaluation")),
            (&json!("time_limit"), &Value::Null)
        );
        assert!(codes(&trained.job).contains(&"evaluation_incomplete"));
        assert_eq!(trained.labels(trained.training_rows()).len(), 569);
        trained.events();
    }
}

#[test]
fn with_no_time_at_all_every_class_has_a_card_and_every_required_column_a_condition() {
    let server = Server::start();
    let classes: String = (0..400).map(|row| format!("{},class {}\n", row % 20, row % 20)).collect();
    let many = server.train(format!("x,y\n{classes}"), json!({"time_limit_s": 1e-6}));
    assert_eq!(many.predict(json!([{"x": 3}]))[0]["probabilities"].as_object().unwrap().len(), 20);

    let required: Vec<String> = (0..20).map(|column| format!("x{column}")).collect();
    let params = json!({"required": required, "max_terms": 20, "max_neurons": 20});
    let wide = server.train(noise(300, 30), json!({"time_limit_s": 1e-6, "params": params}));
    assert_eq!((&wide.job["stop_reason"], wide.conditions().len()), (&json!("time_limit"), 20));
}

#[test]
fn the_stream_carries_the_listed_events_and_then_the_job() {
    let server = Server::start();
    let job = server.submit(&server.upload(IRIS), json!({}));
    let stream = |headers: &[_]| {
        server
            .send(
                "GET",
                &format!("/v1/jobs/{}/events", id(&job)),
                &[&[("accept", "text/event-stream")], headers].concat(),
                [],
            )
            .text()
    };
    let data = |text: &str| {
        text.lines()
            .filter_map(|line| line.strip_prefix("data: "))
            .map(|data| serde_json::from_str::<Value>(data).unwrap())
            .collect_vec()
    };
    let live = stream(&[]);
    let trained = server.trained(server.job(&job));
    let events = trained.events();
    assert_eq!(data(&live), [&events[..], std::slice::from_ref(&trained.job)].concat());
    assert!(
        live.contains("event: end")
            && events.iter().map(|event| event["seq"].number()).tuple_windows().all(|(a, b)| a < b)
    );
    assert_eq!(data(&stream(&[("last-event-id", "3")]))[0], events[3]);
    assert_eq!(
        events.iter().filter_map(|event| event["class"].as_str()).dedup().collect_vec(),
        ["setosa", "versicolor", "virginica"]
    );
}

#[test]
fn the_same_request_gives_the_same_model_on_any_number_of_threads() {
    let requests = [
        json!({}),
        json!({"algorithm": "hypercube", "params": {"projection": "auto"}}),
        json!({
            "algorithm": "hyperplane",
            "features": ["mean_radius", "mean_texture", "worst_area", "worst_smoothness"],
            "params": {"max_features": 3, "tolerance": 0.01},
        }),
    ];
    let definitions = ["1", "3"].map(|threads| {
        let server = Server::with(&["--threads", threads]);
        requests.clone().map(|request| server.train(BREAST_CANCER, request).model.member("definition").clone())
    });
    assert_eq!(definitions[0], definitions[1]);
}
