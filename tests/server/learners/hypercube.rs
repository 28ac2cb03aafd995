use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{IRIS, WINE, generated, noise, repeated};
use crate::support::{Server, Strict, Trained};

fn boxes(trained: &Trained) -> Vec<Value> {
    trained.get("/rules?format=json").json()["boxes"]["boxes"].items().to_vec()
}

fn hypercube(params: Value) -> Value {
    json!({"algorithm": "hypercube", "params": params})
}

/// Each cell's sides, as shares of the two axes, whose range must be 0 to 1.
fn lengths(trained: &Trained) -> Vec<[f64; 2]> {
    let of_box = |hypercube: &Value| {
        let mut lengths = [1.0; 2];
        for side in hypercube["sides"].as_array().unwrap() {
            lengths[side["axis"].as_u64().unwrap() as usize] =
                side["high"].as_f64().unwrap_or(1.0) - side["low"].as_f64().unwrap_or(0.0);
        }
        lengths
    };
    boxes(trained).iter().map(of_box).collect()
}

#[test]
fn no_cell_is_shorter_or_thinner_than_allowed() {
    let server = Server::start();
    let dataset = server.upload(generated(4, 600, 2, |x, _| x[0] * x[0] + x[1] * x[1] < 0.6) + "0,0,yes\n1,1,no\n");
    let train = |limit: &str, value| {
        lengths(&server.train_on(&dataset, hypercube(json!({"boxes": "cells", "max_boxes": 60, limit: value}))))
    };
    assert!(train("min_length", 0.0).iter().flatten().any(|length| *length < 0.1));
    let long = train("min_length", 0.15);
    let square = train("min_aspect_ratio", 0.4);
    assert!(long.len() > 3 && long.iter().flatten().all(|length| *length >= 0.15 - 1e-9), "{long:?}");
    assert!(square.len() > 3 && square.iter().all(|[a, b]| a.min(*b) / a.max(*b) >= 0.4 - 1e-9), "{square:?}");
}

#[test]
fn a_box_is_homogeneous_inhomogeneous_or_empty() {
    let server = Server::start();
    let table = repeated("x,z,y / 0,0,a / 0,0.2,b / 1,1,b / 1,1,b / 1,1,a", 10);
    let trained = server.train(table, hypercube(json!({"boxes": "cells", "min_aspect_ratio": 0.45})));
    let states = boxes(&trained)
        .iter()
        .map(|hypercube| hypercube["state"].as_str().unwrap().to_owned())
        .sorted()
        .dedup()
        .collect_vec();
    assert_eq!(states, ["empty", "homogeneous", "inhomogeneous"], "{}", trained.rules());
    assert_eq!(trained.errors(), 10);
    let last = trained.events().pop().unwrap();
    assert_eq!(
        (&last["scope"], &last["bounds"]["dual_errors"], &last["proven_optimal"]),
        (&json!("cover"), &json!(0.0), &json!(false))
    );
}

#[test]
fn a_row_midway_between_two_boxes_goes_to_the_first() {
    let server = Server::start();
    let trained = server.train(repeated("x,y / 1,a / 1.9,a / 3,b / 4,b", 5), hypercube(json!({})));
    // In f64, 2.45 - 1.9 is more than 3 - 2.45.
    assert_eq!(trained.labels(json!([{"x": 2.45}, {"x": 2.451}, {"x": -50}, {"x": 50}])), ["a", "b", "a", "b"]);
    assert_eq!(trained.predict(json!([{"x": 1}]))[0]["probabilities"], json!({"a": 10.5 / 11.0, "b": 0.5 / 11.0}));
}

#[test]
fn cuts_that_gain_nothing_at_first_still_solve_xor() {
    let server = Server::start();
    let trained = server.train(repeated("a,b,y / 0,0,n / 0,1,p / 1,0,p / 1,1,n", 10), hypercube(json!({})));
    assert_eq!((trained.errors(), boxes(&trained).len()), (0, 4));
}

#[test]
fn noise_gives_no_more_boxes_than_the_cap() {
    let server = Server::start();
    let dataset = server.upload(noise(2000, 5));
    assert!(boxes(&server.train_on(&dataset, hypercube(json!({})))).len() <= 12);
    assert!(boxes(&server.train_on(&dataset, hypercube(json!({"max_boxes": 3})))).len() <= 3);
}

#[test]
fn weights_decide_a_mixed_box() {
    let server = Server::start();
    let dataset = server.upload(repeated("x,y / 0,no / 1,no / 1,no / 1,yes", 10));
    let label = |weights| {
        server
            .train_on(&dataset, json!({"algorithm": "hypercube", "class_weights": weights}))
            .labels(json!([{"x": 1}]))
            .remove(0)
    };
    assert_eq!([label(json!({})), label(json!({"yes": 3}))], ["no", "yes"]);
}

#[test]
fn projected_axes_are_printed_as_formulas_and_hold_up_on_unseen_rows() {
    let server = Server::start();
    for (table, projection, least) in
        [(WINE, "lda", 0.96), (WINE, "pca", 0.9), (WINE, "auto", 0.96), (IRIS, "lda", 0.95)]
    {
        let trained = server.train(
            table,
            json!({"algorithm": "hypercube", "params": {"projection": projection}, "evaluation": {"folds": 5}}),
        );
        assert!(trained.rules().contains("axis 1    "), "{}", trained.rules());
        assert!(
            trained.job["metrics"]["evaluation"]["accuracy"].number() > least,
            "{projection}: {}",
            trained.job["metrics"]["evaluation"]
        );
    }
}
