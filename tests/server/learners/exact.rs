//! Growth `exact`: its proof is about the printed card, on the stated candidates.

use fastrand::Rng;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::server::eventually;
use crate::support::tables::{IRIS, LOANS, applications, noise, repeated, to_csv};
use crate::support::{Server, Strict, Trained, codes, id, seeded, some};

fn exact(mut params: Value) -> Value {
    params["growth"] = json!("exact");
    json!({"params": params})
}

fn with(mut request: Value, more: Value) -> Value {
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

fn candidates<'a>(trained: &'a Trained) -> Vec<&'a str> {
    trained.model["proof"]["candidates"].items().iter().map(|own| own.as_str().unwrap()).collect()
}

#[test]
fn the_printed_card_makes_the_fewest_weighted_errors_that_its_constraints_allow() {
    let server = Server::start();
    proptest!(seeded(12), |(seed: u64)| {
        let mut rng = Rng::with_seed(seed);
        let row = |_| {
            let flags = [(); 5].map(|_| rng.i64(0..2));
            let pull = (flags[0] ^ flags[1]) + 2 * flags[2] - flags[3] + rng.i64(-1..2);
            (flags, rng.i64(1..5), pull > 0)
        };
        let rows = (0..60).map(row).collect_vec();
        let lines = rows.iter().map(|(flags, weight, label)| format!("{},{weight},{label}\n", flags.iter().join(",")));
        let params = json!({"max_terms": 3, "max_points": 2, "required": ["e"], "monotone": {"d": "increasing"}});
        let weighted = json!({"weight_column": "w", "weight_kind": "sampling", "class_weights": {"true": 2}});
        let trained = server.train(format!("a,b,c,d,e,w,y\n{}", lines.format("")), with(exact(params), weighted));

        let errors = |flagged: Vec<bool>| -> i64 {
            let wrong = rows.iter().zip_eq(flagged).filter(|((.., label), flagged)| label != flagged);
            wrong.map(|((_, weight, label), _)| weight * (1 + i64::from(*label))).sum()
        };
        let all_points = (0..5).map(|_| -2..=2_i64).multi_cartesian_product();
        let allowed = all_points.filter(|own| own[3] >= 0 && own[4] != 0 && own.iter().filter(|own| **own != 0).count() <= 3);
        let fewest = allowed.cartesian_product(-6..8).map(|(points, cutoff)| {
            let total = |flags: &[i64; 5]| flags.iter().zip(&points).map(|(flag, points)| flag * points).sum::<i64>();
            errors(rows.iter().map(|(flags, ..)| total(flags) >= cutoff).collect())
        });
        let fewest = fewest.min().unwrap();
        prop_assert_eq!(errors(trained.labels(trained.training_rows()).iter().map(|own| own == "true").collect()), fewest);
        prop_assert!(trained.features().contains(&"e") && trained.terms() <= 3, "{}", trained.rules());
        for event in trained.events() {
            prop_assert_eq!((&event["search"], &event["scope"]), (&json!(1), &json!("network")));
            prop_assert!(event["bounds"]["dual_errors"].number() <= fewest as f64);
        }
        let progress = &trained.job["progress"];
        prop_assert_eq!((&progress["proven_optimal"], &progress["share_done"]), (&json!(true), &json!(1.0)));
        prop_assert_eq!(progress["bounds"]["primal_errors"].number(), fewest as f64);
    });
}

#[test]
fn the_proven_log_loss_is_that_of_the_printed_totals_and_beats_a_smaller_cards() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    let request = |terms: usize| {
        let codes = json!({"special_values": {"months_since_late": [-7]}, "positive_class": "default"});
        with(exact(json!({"max_terms": terms, "objective": "log_loss"})), codes)
    };
    let [small, trained] = [1, 3].map(|terms| server.train_on(&dataset, request(terms)));
    let loss = |trained: &Trained| trained.model["proof"]["primal"].number();
    assert!(
        trained.model["proof"]["proven_optimal"] == true && loss(&trained) < loss(&small) - 0.01,
        "{}",
        trained.job
    );
    assert!(trained.events().iter().all(|event| event["search"] == 1));

    // Newton's method for the scale and the intercept.
    let rows = trained.training_rows();
    let scored = trained.scores(&rows).into_iter().zip(rows.iter().map(|row| f64::from(row["outcome"] == "default")));
    let sum = |[scale, intercept]: [f64; 2], part: &dyn Fn(f64, f64, f64) -> f64| -> f64 {
        scored.clone().map(|(total, case)| part(total, case, 1.0 / (1.0 + (-scale * total - intercept).exp()))).sum()
    };
    let curve = (0..30).fold([0.0; 2], |curve, _| {
        let [g0, g1] = [0, 1].map(|power| sum(curve, &|total, case, risk| (case - risk) * total.powi(power)));
        let [h0, h1, h2] = [0, 1, 2].map(|power| sum(curve, &|total, _, risk| risk * (1.0 - risk) * total.powi(power)));
        let determinant = h0 * h2 - h1 * h1;
        [curve[0] + (h0 * g1 - h1 * g0) / determinant, curve[1] + (h2 * g0 - h1 * g1) / determinant]
    });
    let least = sum(curve, &|_, case, risk| -(if case == 1.0 { risk } else { 1.0 - risk }).ln()) / rows.len() as f64;
    assert!((loss(&trained) - least).abs() < 1e-8 && trained.model["proof"]["dual"].number() <= least);
    assert_eq!(server.train_on(&dataset, request(3)).rules(), trained.rules());
}

#[test]
fn the_proof_and_the_report_list_the_candidates() {
    let server = Server::start();
    let row = |row: usize| {
        let late = [json!(-7), json!(null), json!(1), json!(5)][row % 4].clone();
        let [home, stage] = [["owns", "rents", "other"][row % 3], ["I", "II", "III"][row / 7 % 3]];
        json!({"age": row, "smokes": row % 2, "late": late, "home": home, "stage": stage, "y": row % 5 + row / 40 > 3})
    };
    let dataset = server.upload(to_csv(&(0..100).map(row).collect_vec()));
    let declared = json!({
        "features": ["age", "smokes", "late", "home", "stage"], "special_values": [-7], "ordered": {"stage": ["I", "II", "III"]},
    });
    let request = with(exact(json!({"max_terms": 2})), declared);
    let trained = server.train_on(&dataset, request.clone());
    let others = [
        "smokes is 1 or more",
        "late is 4 or more",
        "late is 4 or more, or code -7, or missing",
        "late is missing",
        "late is code -7",
        "home is other",
        "home is owns",
        "home is rents",
        "stage is II or more",
        "stage is III or more",
    ];
    let ages = (1..10).map(|tenth| format!("age is {tenth}0 or more"));
    assert_eq!(candidates(&trained), ages.chain(others.map(str::to_owned)).collect_vec());
    let report = trained.get("/report").text();
    assert!(report.contains("The 19 candidate conditions") && others.iter().all(|own| report.contains(own)));

    let bins = json!({"bins": {"age": [33, 61], "home": [["owns", "other"]], "stage": [["I", "II"], ["III"]]}});
    let binned = server.train_on(&dataset, with(request, bins));
    let given = ["age is 33 or more", "age is 61 or more", "home is other, or owns", "stage is III or more"];
    let own = candidates(&binned).into_iter().filter(|own| !own.starts_with("late") && !own.starts_with("smokes"));
    assert_eq!(own.collect_vec(), given);
}

#[test]
fn a_rare_blank_gets_the_average_and_the_bounds_then_speak_of_that_card() {
    let server = Server::start();
    let table = |blanks: usize| {
        let mut rows = applications(600, 1);
        let risky = rows.iter_mut().filter(|row| row["outcome"] == "good" && row["home"] == "owns");
        risky.take(blanks).for_each(|row| row["home"] = json!(null));
        to_csv(&rows)
    };
    let request = exact(json!({"max_terms": 2, "objective": "log_loss"}));
    let rare = server.train(table(2), request.clone());
    let scores = rare.scores(["owns", "rents", ""].map(|home| json!({"bureau": 500, "home": home})));
    assert!(scores[0] < scores[2] && scores[2] < scores[1], "{}", rare.rules());
    let proof = &rare.model["proof"];
    assert!(proof["proven_optimal"] == false && proof["primal"].number() - proof["dual"].number() < 1e-3, "{proof}");
    assert!(codes(&rare.job).contains(&"rare_values_unproven"));
    assert!(rare.events().iter().all(|event| event["proven_optimal"] == false));
    let riskiest =
        server.train(table(2), with(request.clone(), json!({"unknown": "riskiest", "positive_class": "bad"})));
    let worse = &riskiest.model["proof"];
    assert!(worse["dual"] == proof["dual"] && worse["primal"].number() > proof["primal"].number(), "{worse}");

    let common = server.train(table(30), request);
    assert!(common.model["proof"]["proven_optimal"] == true && !codes(&common.job).contains(&"rare_values_unproven"));
}

#[test]
fn a_cancel_keeps_the_best_card_with_a_true_gap() {
    let server = Server::start();
    let request = with(exact(json!({"max_terms": 7, "objective": "log_loss"})), json!({"time_limit_s": 600}));
    let job = server.submit(&server.upload(noise(400, 20)), request);
    eventually(|| server.job(&job)["progress"].get("share_done").map(drop));
    server.cancel(&job);
    let trained = server.trained(server.wait(&job));
    let (progress, bounds) = (&trained.job["progress"], &trained.job["progress"]["loss_bounds"]);
    assert!(progress["proven_optimal"] == false && progress["share_done"].number() < 0.5, "{progress}");
    assert!(0.0 < bounds["dual"].number() && bounds["dual"].number() < bounds["primal"].number() - 0.01, "{bounds}");
    assert_eq!((&trained.job["outcome"], trained.terms()), (&json!("usable"), 7));
    trained.events();
}

#[test]
fn folds_prove_nothing_of_the_model_and_its_own_proof_comes_last() {
    let server = Server::start();
    let request = with(exact(json!({"max_terms": 2})), json!({"evaluation": {"folds": 3}}));
    let trained = server.train(to_csv(&applications(500, 1)), request);
    let events = trained.events();
    assert!(
        some(events.iter().filter(|event| event.get("fold").is_some())).all(|event| event["proven_optimal"] == false)
    );
    let last = events.last().unwrap();
    assert_eq!((&last["search"], &last["proven_optimal"]), (&json!(5), &json!(true)));
    assert_eq!(trained.model["metrics"]["by_size"].items().last().unwrap()["terms"], trained.terms());

    let refit = server.train(to_csv(&applications(500, 2)), json!({"refit": id(&trained.model)}));
    assert_eq!(
        (&refit.model["proof"]["proven_optimal"], refit.model["proof"].get("candidates")),
        (&json!(false), None)
    );
}

#[test]
fn a_table_without_any_candidate_gives_a_constant() {
    let server = Server::start();
    let request = with(exact(json!({})), json!({"bins": {"x": [100]}}));
    let dataset = server.upload(repeated("x,y / 1,a / 2,b / 2,b", 10));
    assert_eq!(server.train_on(&dataset, request).job["outcome"], "uninformative");
    let job = server.submit(&dataset, with(exact(json!({"required": ["x"]})), json!({"bins": {"x": [100]}})));
    assert!(server.wait(&job)["error"]["detail"].as_str().unwrap().contains("\"x\" must appear"));
}

#[test]
fn what_it_cannot_do_is_refused_by_name() {
    let server = Server::start();
    let dataset = server.upload(noise(20, 2));
    for (name, value) in [
        ("max_features", json!(2)),
        ("engine", json!("milp")),
        ("step_time_limit_s", json!(1)),
        ("max_terms", json!(11)),
        ("max_points", json!(21)),
    ] {
        server.try_submit(&dataset, exact(json!({name: value}))).refused(
            422,
            "invalid_parameter",
            &[name, "\"exact\""],
        );
    }
    let scaled = with(exact(json!({})), json!({"scaling": {"points": 600, "odds": 20, "double": 20}}));
    server.try_submit(&dataset, scaled).refused(422, "invalid_parameter", &["scaling", "\"exact\""]);
    server.try_submit(&server.upload(IRIS), exact(json!({}))).refused(
        422,
        "invalid_parameter",
        &["growth", "two classes"],
    );
}

#[test]
fn a_value_that_most_rows_have_is_cut_on_both_sides() {
    let server = Server::start();
    let rows = [-1; 20].into_iter().chain([0; 950]).chain(1..=30).map(|z| format!("{z},{}\n", z < 0));
    let trained = server.train(format!("z,y\n{}", rows.format("")), exact(json!({"max_terms": 1})));
    assert_eq!((trained.errors(), &trained.job["progress"]["proven_optimal"]), (0, &json!(true)));
}

#[test]
fn a_required_column_has_an_effect_and_one_that_cannot_rank_is_told_of() {
    let server = Server::start();
    let table = repeated("c,x,y / p,0,0 / q,0,0 / r,0,0 / p,1,1 / q,1,1 / r,1,1 / p,1,0 / q,1,0 / r,1,0", 20);
    let trained = server.train(table, exact(json!({"objective": "log_loss", "required": ["c"]})));
    let scores = trained.scores(["p", "q", "r"].map(|level| json!({"c": level, "x": 0})));
    assert!(!scores.iter().all_equal(), "{}", trained.rules());

    let against_the_rows = json!({"objective": "log_loss", "required": ["a"], "monotone": {"a": "increasing"}});
    let trained = server.train(repeated("a,y / 0,1 / 0,1 / 0,0 / 1,0 / 1,0 / 1,1", 20), exact(against_the_rows));
    assert_eq!(trained.job["outcome"], "uninformative");
}
