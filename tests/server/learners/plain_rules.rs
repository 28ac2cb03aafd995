//! Tables whose rule is plain to see, which the additive card must find.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::generated;
use crate::support::{Server, Strict, Trained, some};

fn figure(trained: &Trained, name: &str) -> f64 {
    trained.model["metrics"]["train"][name].number()
}

#[test]
fn a_large_table_keeps_a_rare_flag_that_holds_its_variance_or_is_required() {
    let server = Server::start();
    let mut rng = Rng::with_seed(1);
    let line = |row: usize| {
        let (a, flag, idle) = (rng.f64(), u8::from(row % 50_000 == 7), u8::from(row == 9));
        format!("{a:.2},{flag},{idle},{:.1}\n", 30.0 * (a + rng.f64()) + 20_000.0 * f64::from(flag))
    };
    let dataset = server.upload(format!("a,flag,idle,y\n{}", (0..200_000).map(line).join("")));
    for seed in 0..3 {
        let trained =
            server.train_on(&dataset, json!({"task": "regression", "seed": seed, "params": {"required": ["idle"]}}));
        assert_eq!(trained.features(), ["a", "flag", "idle"]);
        assert!(figure(&trained, "rmse") < 9.0, "{}", trained.rules());
    }
}

#[test]
fn a_required_column_whose_trend_opposes_its_direction_gets_the_least_points() {
    let server = Server::start();
    let dataset = server.upload(generated(1, 2000, 2, |x, rng| rng.f64() < (x[0] + x[1]) / 2.0));
    for algorithm in ["additive", "cpnet"] {
        let params = json!({"required": ["x0"], "monotone": {"x0": "decreasing"}});
        let trained =
            server.train_on(&dataset, json!({"algorithm": algorithm, "positive_class": "yes", "params": params}));
        let scores = trained.predict([0.0, 1.0].map(|x0| json!({"x0": x0, "x1": 0.5})));
        assert!(scores[0]["score"].number() > scores[1]["score"].number(), "{}", trained.rules());
    }
}

#[test]
fn a_huge_effect_hides_no_small_one() {
    let server = Server::start();
    let mut rng = Rng::with_seed(2);
    let line = |_| {
        let (flag, kind, a) = (rng.u32(..2), rng.u32(..5), rng.u32(..5));
        format!(
            "{flag},k{kind},{a},{:.2}\n",
            1e9 * f64::from(flag) + 1e6 * f64::from(kind) + 1000.0 * f64::from(a) + rng.f64()
        )
    };
    let trained =
        server.train(format!("flag,kind,a,y\n{}", (0..2000).map(line).join("")), json!({"task": "regression"}));
    assert!(figure(&trained, "rmse") < 3.0, "{}", trained.rules());
}

#[test]
fn one_column_tells_twenty_clean_classes_apart() {
    let server = Server::start();
    let mut rng = Rng::with_seed(3);
    let rows = (0..1000).map(|_| rng.u32(..740)).map(|x| format!("{x},k{}\n", x / 37)).join("");
    let trained = server.train(format!("x,y\n{rows}"), json!({"algorithm": "additive", "time_limit_s": 600}));
    assert!(trained.job["stop_reason"] == "converged" && figure(&trained, "accuracy") > 0.95, "{}", trained.rules());
}

#[test]
fn few_points_never_lose_to_the_empty_card_and_a_refit_keeps_their_limit() {
    let server = Server::start();
    let mut rng = Rng::with_seed(4);
    let line = |_| {
        let x = [(); 3].map(|()| rng.u32(..100));
        format!("{},c{}\n", x.iter().join(","), (3 * x[0] + 2 * x[1] + x[2] + rng.u32(..200)) / 160)
    };
    let dataset = server.upload(format!("a,b,c,y\n{}", (0..2000).map(line).join("")));
    for most in [1, 2, 5] {
        let parent = server.train_on(&dataset, json!({"algorithm": "additive", "params": {"max_points": most}}));
        let child = server.train_on(&dataset, json!({"refit": parent.model["id"]}));
        let empty = parent.events()[0]["loss_bounds"]["primal"].number();
        assert!(figure(&parent, "log_loss") < 0.9 * empty, "{}", parent.rules());
        assert!(figure(&child, "log_loss") < figure(&parent, "log_loss") + 0.03, "{}", child.rules());
        let attributes =
            child.characteristics().iter().flat_map(|own| own["attributes"].items().to_vec()).collect_vec();
        let points = attributes.iter().flat_map(|own| own["points"].items()).map(Value::as_f64);
        assert!(some(points).all(|points| (0.0..=f64::from(most)).contains(&points.unwrap())), "{}", child.rules());
    }
}

#[test]
fn a_scaled_score_has_its_scales_risk_to_within_half_a_point() {
    let server = Server::start();
    let dataset = server
        .upload(generated(5, 5000, 4, |x, rng| rng.f64() < 1.0 / (1.0 + (9.0 - 4.0 * x.iter().sum::<f64>()).exp())));
    for (algorithm, double) in ["additive", "cpnet"].into_iter().cartesian_product([5.0, 20.0, 100.0]) {
        let scaling = json!({"points": 600, "odds": 20, "double": double});
        let trained =
            server.train_on(&dataset, json!({"algorithm": algorithm, "positive_class": "yes", "scaling": scaling}));
        for answer in trained.predict(trained.training_rows()) {
            let risk = answer["probabilities"]["yes"].number();
            let due = 600.0 + double * ((1.0 - risk) / risk / 20.0).log2();
            assert!((answer["score"].number() - due).abs() <= 0.5, "{answer}");
        }
    }
}

#[test]
fn a_clean_step_stays_where_it_is_although_a_rounder_place_is_near() {
    let server = Server::start();
    for (rows, cases) in [(8000, 16), (3000, 73), (10_000, 137)] {
        for is_case in [&|x: usize| x >= rows - cases, &|x: usize| x < cases] as [&dyn Fn(usize) -> bool; 2] {
            let table = (0..rows).map(|x| format!("{x},{}\n", is_case(x))).join("");
            let trained = server.train(format!("x,y\n{table}"), json!({"algorithm": "additive"}));
            assert!(trained.errors() <= 1, "{}", trained.rules());
        }
    }
}

#[test]
fn thirty_rows_of_an_amount_are_not_learnt_by_heart() {
    let server = Server::start();
    let table = |seed: u64, rows: usize| {
        let mut rng = Rng::with_seed(seed);
        let line = |_| {
            let x = [(); 6].map(|()| rng.u32(..100) + rng.u32(..100));
            format!("{},{}\n", x[..5].iter().join(","), x[0] + x[1] / 2 + x[5])
        };
        server.upload(format!("a,b,c,d,e,y\n{}", (0..rows).map(line).join("")))
    };
    let request = json!({"task": "regression", "evaluation": {"dataset_id": table(0, 2000)["id"]}});
    let unseen =
        (1..=20).map(|seed| server.train_on(&table(seed, 30), request.clone()).job["metrics"]["evaluation"].clone());
    let unseen = unseen.collect_vec();
    let [r2, coverage] = ["r2", "coverage"].map(|name| unseen.iter().map(|own| own[name].number()).sum::<f64>() / 20.0);
    assert!(r2 > 0.1 && coverage > 0.9, "R² {r2}, coverage {coverage}");
}

#[test]
fn a_few_distinct_rows_give_one_card_in_any_order() {
    let server = Server::start();
    let mut rng = Rng::with_seed(6);
    let header = (0..30).map(|column| format!("x{column}")).join(",");
    for _ in 0..3 {
        let line = |_| format!("{},{},{}\n", (0..30).map(|_| rng.u32(..1000)).join(","), rng.u32(1..5), rng.u32(..3));
        let mut lines = (0..10).map(line).collect_vec();
        let tables = [(); 4].map(|()| {
            rng.shuffle(&mut lines);
            let table = format!("{header},count,y\n{}", lines.concat());
            server
                .train(table, json!({"task": "regression", "weight_column": "count", "weight_kind": "counts"}))
                .table()
        });
        assert!(tables.iter().all_equal(), "{tables:?}");
    }
}
