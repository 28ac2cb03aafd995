//! The ranges and groups of an additive card: few, round, and none by luck.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::generated;
use crate::support::{Server, Strict, Trained, codes, some};

fn additive(params: Value) -> Value {
    json!({"algorithm": "additive", "positive_class": "yes", "params": params})
}

fn is_case(log_odds: f64, rng: &mut Rng) -> bool {
    rng.f64() < 1.0 / (1.0 + (-log_odds).exp())
}

/// A table with this header, whose lines `line` draws.
fn drawn(seed: u64, rows: usize, header: &str, line: impl Fn(&mut Rng) -> String) -> String {
    let mut rng = Rng::with_seed(seed);
    format!("{header}\n{}", (0..rows).map(|_| line(&mut rng) + "\n").join(""))
}

fn label(is_case: bool) -> &'static str {
    if is_case { "yes" } else { "no" }
}

/// The number of ranges or groups of each column.
fn ranges(trained: &Trained) -> Vec<usize> {
    let count = |own: &Value| {
        own["attributes"].items().iter().filter(|own| own["kind"] == "range" || own["kind"] == "levels").count()
    };
    trained.characteristics().iter().map(count).collect()
}

fn risks(trained: &Trained, rows: impl serde::Serialize) -> Vec<f64> {
    trained.predict(rows).iter().map(|answer| answer["probabilities"]["yes"].number()).collect()
}

#[test]
fn a_gradual_effect_is_a_few_round_steps_in_one_direction() {
    let server = Server::start();
    let dataset = server.upload(generated(1, 8000, 4, |x, rng| is_case(5.0 * x[0] - 3.0 * x[1] - 1.0, rng)));
    for (params, most) in [(json!({"max_terms": 2}), 6), (json!({"max_terms": 2, "max_ranges": 3}), 3)] {
        let trained = server.train_on(&dataset, additive(params));
        let rules = trained.rules();
        assert_eq!((trained.features(), ranges(&trained)), (vec!["x0", "x1"], vec![most; 2]), "{rules}");
        assert_eq!(trained.steps().iter().map(|step| step.signum()).dedup().collect_vec(), [1.0, -1.0], "{rules}");
        assert!((16.0..=20.0).contains(&trained.steps()[..most - 1].iter().sum::<f64>()), "{rules}");
        assert!(some(trained.conditions()).all(|condition| condition.len() <= "x0 >= 0.25".len()), "{rules}");
    }
}

#[test]
fn the_table_of_risks_is_short_and_its_figures_are_too() {
    let server = Server::start();
    let table = generated(2, 20_000, 8, |x, rng| is_case(x.iter().map(|value| 5.0 * (value - 0.5)).sum(), rng));
    let trained = server.train(table, additive(json!({})));
    let bands = trained.model["definition"]["rule"]["card"]["output"]["risk"]["bands"].items();
    assert!((12..=20).contains(&bands.len()), "{}", trained.rules());
    for risk in bands.iter().map(|band| &band["risk"]) {
        let [percent, rows, cases] = ["percent", "rows", "cases"].map(|name| risk[name].number());
        assert!(percent == 99.9 || format!("{percent:.1e}").parse() == Ok(percent), "{percent}");
        assert!((cases - rows * percent / 100.0).abs() < 4.0 * (rows / 4.0).sqrt(), "{risk}");
    }
}

#[test]
fn a_category_enters_whole_as_one_term_and_its_levels_are_grouped_by_effect() {
    let server = Server::start();
    let table = drawn(3, 9000, "grade,x,y", |rng| {
        let (grade, x) = (rng.u32(..36), rng.f64());
        format!("g{grade},{x:.3},{}", label(is_case(f64::from(grade % 3) + x - 2.5, rng)))
    });
    let trained = server.train(table, additive(json!({"max_terms": 1})));
    assert!(trained.features() == ["grade"] && ranges(&trained)[0] <= 6, "{}", trained.rules());
    let risks = risks(&trained, (0..36).map(|grade| json!({"grade": format!("g{grade}")})).collect_vec());
    for (grade, risk) in risks.iter().enumerate() {
        assert!((risk - [0.12, 0.27, 0.5][grade % 3]).abs() < 0.1, "g{grade}: {}", trained.rules());
    }
}

#[test]
fn a_category_of_many_levels_that_says_nothing_is_left_out() {
    let server = Server::start();
    let table = |seed: u64| {
        drawn(seed, 1500, "code,x,y", |rng| {
            let x = rng.f64();
            format!("c{},{x:.3},{}", rng.u32(..150), label(is_case(3.0 * x - 2.0, rng)))
        })
    };
    assert!((0..10).filter(|&seed| server.train(table(seed), additive(json!({}))).features() == ["x"]).count() >= 9);
}

#[test]
fn a_thin_range_is_not_made_by_luck() {
    let server = Server::start();
    // The months late matter only as "any" against "none", and the higher counts are rare.
    let table = |seed: u64| {
        drawn(seed, 6000, "late,y", |rng| {
            let late = if rng.f64() < 0.3 { 1 + (-rng.f64().ln()) as u32 } else { 0 };
            format!("{late},{}", label(is_case(if late > 0 { 0.0 } else { -2.0 }, rng)))
        })
    };
    let has_a_thin_range = |&seed: &u64| {
        let trained = server.train(table(seed), additive(json!({})));
        trained.model["metrics"]["by_line"].items().iter().any(|line| (1.0..120.0).contains(&line["rows"].number()))
    };
    assert!((0..20).filter(has_a_thin_range).count() <= 1);
}

#[test]
fn an_outlier_gets_no_range_of_its_own() {
    let server = Server::start();
    for seed in 0..5 {
        let mut table = drawn(seed, 200, "a,b,c,y", |rng| {
            let [a, b, c] = [(); 3].map(|()| rng.u32(..30));
            format!("{a},{b},{c},{:.2}", f64::from(a + b / 2) + 6.0 * rng.f64())
        });
        table.push_str("10,10,35,70\n");
        let trained = server.train(table, json!({"task": "regression"}));
        let lines = trained.model["metrics"]["by_line"].items();
        assert!(lines.iter().all(|line| !(1.0..4.0).contains(&line["rows"].number())), "{}", trained.rules());
    }
}

#[test]
fn a_clean_step_in_a_thin_tail_is_cut_in_its_place() {
    let server = Server::start();
    for is_high in [true, false] {
        let is_inside = |x: f64| if is_high { x >= 0.998 } else { x < 0.002 };
        let amounts = drawn(4, 20_000, "x0,y", |rng| {
            let x = f64::from(rng.u32(..100_000)) / 1e5;
            format!("{x},{}", 100 * u8::from(is_inside(x)))
        });
        let trained = server.train(amounts, json!({"task": "regression"}));
        assert_eq!(trained.model["metrics"]["train"]["r2"], 1.0, "{}", trained.rules());
        let dataset = server.upload(generated(4, 20_000, 1, |x, rng| is_inside(x[0]) || rng.f64() < 0.02));
        for algorithm in ["additive", "cpnet"] {
            let trained = server.train_on(&dataset, json!({"algorithm": algorithm, "positive_class": "yes"}));
            let probes = if is_high { [0.9985, 0.9965] } else { [0.0015, 0.0035] };
            let risks = risks(&trained, probes.map(|x| json!({"x0": x})));
            assert!(risks[0] > 0.8 && risks[1] < 0.03, "{}", trained.rules());
        }
    }
}

#[test]
fn a_column_that_runs_against_its_own_rates_must_pay_and_is_warned_of() {
    let server = Server::start();
    // Treated patients are the sicker ones, so they die more often although the treatment helps.
    let table = |help: f64| {
        drawn(5, 4000, "severity,treated,y", move |rng| {
            let severity = rng.f64();
            let is_treated = rng.f64() < severity;
            format!(
                "{severity:.3},{is_treated},{}",
                label(is_case(6.0 * severity - 3.0 - help * f64::from(is_treated), rng))
            )
        })
    };
    for algorithm in ["additive", "cpnet"] {
        let trained = server.train(table(1.2), json!({"algorithm": algorithm}));
        let warnings = trained.job["warnings"].items();
        let warning = warnings.iter().find(|own| own["code"] == "reversed_effect");
        assert!(
            warning.is_some_and(|own| own["message"].as_str().unwrap().contains("\"treated\" run")),
            "{}",
            trained.rules()
        );
    }
    let slight = server.train(table(0.1), additive(json!({})));
    assert!(
        slight.features() == ["severity"] && !codes(&slight.job).contains(&"reversed_effect"),
        "{}",
        slight.rules()
    );
}

#[test]
fn given_bins_are_kept_in_every_fold_and_other_columns_are_chosen_as_usual() {
    let server = Server::start();
    let table = drawn(6, 4000, "age,home,debt,noise,y", |rng| {
        let (age, home, debt) = (rng.u32(18..80), rng.usize(..4), rng.f64());
        let log_odds = 3.0 * debt - f64::from(age) / 30.0 + f64::from(home == 0);
        format!("{age},h{home},{debt:.2},{},{}", rng.u8(..), label(is_case(log_odds, rng)))
    });
    let bins = json!({"age": [33, 47, 200], "home": [["h0"], ["h1", "h2"]], "noise": [100]});
    let trained = server.train(table, json!({"algorithm": "additive", "bins": bins, "evaluation": {"folds": 3}}));
    let rows = trained.table().iter().map(|row| row.rsplit_once(':').unwrap().0.to_owned()).collect_vec();
    let of = |column: &str| rows.iter().filter_map(|row| row.strip_prefix(column)).join(";");
    assert_eq!(of("age:"), " under 33; 33 to under 47; 47 to under 200; 200 or more; unknown");
    assert_eq!(of("home:"), " h0; h1, h2; h3; unknown");
    assert_eq!(of("noise:"), " under 100; 100 or more; unknown");
    assert!(trained.features().contains(&"debt") && trained.job["metrics"]["evaluation"]["auc"].number() > 0.72);
}
