//! An amount's predictions stay within what the target can be, and its special values are no amounts.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::json::Strict;
use crate::support::tables::{repeated, to_csv};
use crate::support::{Server, network, pencil};

type Amount = fn(f64) -> f64;

#[test]
fn values_and_intervals_keep_the_limits_in_every_form() {
    let server = Server::start();
    let kinds: [(Amount, [f64; 2]); 4] = [
        (|pull| (8.0 * pull).exp().round(), [0.0, f64::MAX]),
        (|pull| -(8.0 * pull).exp(), [f64::MIN, 0.0]),
        (|pull| 1.0 / (1.0 + (-12.0 * (pull - 0.5)).exp()), [0.0, 1.0]),
        (|pull| (12.0 * pull - 3.0).round().clamp(1.0, 5.0), [1.0, 5.0]),
    ];
    for (amount, [least, most]) in kinds {
        let mut rng = Rng::with_seed(1);
        let row = |_| {
            let [a, b, c] = [(); 3].map(|()| rng.u32(0..=100));
            json!({"a": a, "b": b, "c": c, "y": amount(f64::from(a + b + c + rng.u32(0..20)) / 320.0)})
        };
        let rows: Vec<Value> = (0..1500).map(row).collect();
        let trained = server.train(to_csv(&rows), json!({"task": "regression"}));
        let (rules, layers) = (trained.rules(), trained.get("/export?format=network").json());
        assert!(rules.contains("If that is "), "{rules}");
        let answers = trained.predict(&rows);
        for (row, answer) in rows.iter().zip(&answers).step_by(5) {
            let [value, low, high] =
                [&answer["value"], &answer["interval"][0], &answer["interval"][1]].map(Strict::number);
            assert!([least, low, value, high, most].is_sorted(), "{answer}");
            assert_eq!(pencil::amount(&rules, row), [value, low, high], "{rules}");
            assert_eq!(network::outputs(&layers, row), [value]);
        }
        let [actual, predicted] = [(&rows, "y"), (&answers, "value")]
            .map(|(all, name)| all.iter().map(|own| own[name].number()).sum::<f64>());
        assert!((predicted / actual - 1.0).abs() < 0.005, "{predicted} for {actual}");
        let (figures, proof) = (&trained.model["metrics"]["train"], &trained.model["proof"]);
        assert!(proof["dual"].number() <= figures["rmse"].number().powi(2) && figures["coverage"].number() > 0.94);
    }
}

#[test]
fn a_special_value_in_the_target_leaves_its_row_out() {
    let server = Server::start();
    let dataset = server.upload(repeated("x,y / 1,10 / 1,-999 / 2,20 / 2,20", 10));
    for codes in [json!([-999]), json!({"y": [-999]})] {
        let trained = server.train_on(&dataset, json!({"task": "regression", "special_values": codes}));
        assert!(trained.job["warnings"].to_string().contains("10 rows whose target is a special value"));
        let refit = server.train_on(&dataset, json!({"refit": trained.model["id"]}));
        for model in [trained, refit] {
            let values =
                model.predict(json!([{"x": 1}, {"x": 2}])).iter().map(|own| own["value"].number()).collect_vec();
            let figures = server.post(&model.path("/evaluate"), &json!({"dataset_id": dataset["id"]})).json();
            assert_eq!((values, figures["rows"].number(), figures["mae"].number()), (vec![10.0, 20.0], 30.0, 0.0));
        }
    }
    let classes =
        |lines: &str| server.train(repeated(lines, 10), json!({"special_values": [-1]})).model["classes"].clone();
    assert_eq!(classes("x,y / 1,0 / 2,1 / 3,-1"), json!(["0", "1"]));
    assert_eq!(classes("x,y / 1,-1 / 2,1"), json!(["-1", "1"]));
}
