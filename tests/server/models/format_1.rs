//! Cards of model format 1, which were lists of conditions and ladders, become ranges with the same answers.

use fastrand::Rng;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Server, Strict, Trained, network, pencil, seeded};

const CODES: [f64; 2] = [-2.0, 0.0];
const LEVELS: [&str; 4] = ["a", "b", "c", "d"];
const RANKS: [f64; 4] = [2.0, 0.0, 3.0, 1.0];
const NAMES: [&str; 4] = ["x", "z", "kind", "grade"];

/// A file of version 0.1.0 or 0.2.0 without its checksum, whose rule uses all four features.
fn file(rule: Value) -> Value {
    let number = |name: &str| {
        let field = json!({"name": name, "type": "number", "special_values": CODES});
        json!({"field": field, "range": [-5, 5], "had_missing": true})
    };
    let category = |field: Value| json!({"field": field, "range": null, "had_missing": false});
    let features = [
        number("x"),
        number("z"),
        category(json!({"name": "kind", "type": "category", "levels": LEVELS})),
        category(json!({"name": "grade", "type": "category", "levels": LEVELS, "ranks": [2, 0, 3, 1]})),
    ];
    json!({
        "id": uuid::Uuid::now_v7(), "created_at": "2026-01-01T00:00:00.000Z", "job_id": null, "warnings": [],
        "request": {"dataset_id": uuid::Uuid::nil(), "target": "y"}, "dataset_sha256": "", "trained_by": "0.2.0",
        "definition": {
            "format_version": 1, "target": "y", "classes": ["no", "yes"], "positive_class": 1,
            "features": features, "rule": rule,
        },
    })
}

fn additive(lines: Vec<Value>, scale: Value) -> Value {
    let band = |from: i64, percent: f64| json!({"from": from, "risk": {"percent": percent, "rows": 1, "cases": 0}});
    let risk = json!({"cutoff": 1, "bands": [band(-100_000, 10.0), band(1, 60.0), band(4, 90.0)], "scale": scale});
    file(json!({"additive": {"lines": lines, "output": {"risk": risk}}}))
}

fn random_line(rng: &mut Rng, feature: usize) -> Value {
    let half = |rng: &mut Rng| f64::from(rng.i32(-8..=8)) / 2.0;
    let codes = CODES.into_iter().filter(|_| feature < 2 && rng.bool()).collect_vec();
    let comparison = if rng.bool() { "at_least" } else { "below" };
    let threshold = |rng: &mut Rng, terms: Value, or_special: &[f64]| {
        json!({"condition": {
            "type": "threshold", "terms": terms, "comparison": comparison, "threshold": half(rng),
            "or_missing": rng.bool(), "or_special": or_special,
        }})
    };
    let term = |feature: usize, coefficient: i32| json!({"feature": feature, "coefficient": coefficient});
    let test = match (feature, rng.usize(..6)) {
        (_, 0) => json!({"condition": {"type": "missing", "feature": feature}}),
        (0 | 1, 1) => json!({"condition": {"type": "special", "feature": feature, "value": CODES[rng.usize(..2)]}}),
        (0, 2) => threshold(rng, json!([term(0, 2), term(1, -1)]), &[]),
        (1, 2) => threshold(rng, json!([term(1, -2)]), &codes),
        (2, _) | (3, 1) => {
            let levels = [rng.usize(..4), rng.usize(..4)];
            json!({"condition": {"type": "one_of", "feature": feature, "levels": levels, "or_missing": rng.bool()}})
        }
        (_, 3) => threshold(rng, json!([term(feature, 1)]), &codes),
        _ => {
            let rungs = rng.usize(1..6);
            let if_special =
                codes.iter().map(|code| json!({"value": code, "count": rng.usize(..=rungs)})).collect_vec();
            json!({"ladder": {
                "feature": feature, "from": half(rng), "step": ([-1.5, -0.5, 0.5, 1.0][rng.usize(..4)]), "rungs": rungs,
                "if_missing": rng.usize(..=rungs), "if_special": if_special,
            }})
        }
    };
    json!({"test": test, "points": [rng.i32(-3..=3)], "rows": 1})
}

/// How many times a row got a line's points, as the manual of version 0.2.0 describes it.
fn count(test: &Value, row: &Value) -> f64 {
    let cell = |part: &Value| &row[NAMES[part["feature"].number() as usize]];
    let level = |cell: &Value| LEVELS.iter().position(|level| cell == level);
    let amount = |cell: &Value| {
        cell.as_f64().filter(|value| !CODES.contains(value)).or_else(|| level(cell).map(|level| RANKS[level]))
    };
    if let Some(ladder) = test.get("ladder") {
        let [from, step, rungs] = ["from", "step", "rungs"].map(|name| ladder[name].number());
        let special = ladder["if_special"].as_array().unwrap().iter().find(|own| own["value"] == *cell(ladder));
        return match amount(cell(ladder)) {
            Some(amount) => ((amount - from) / step).floor().clamp(0.0, rungs),
            None if cell(ladder).is_null() => ladder["if_missing"].number(),
            None => special.map_or(0.0, |special| special["count"].number()),
        };
    }
    let condition = &test["condition"];
    let holds = match condition["type"].as_str().unwrap() {
        "missing" => cell(condition).is_null(),
        "special" => *cell(condition) == condition["value"],
        "one_of" if cell(condition).is_null() => condition["or_missing"] == true,
        "one_of" => condition["levels"].items().contains(&json!(level(cell(condition)))),
        _ => {
            let terms = condition["terms"].items();
            let products = terms.iter().map(|term| Some(term["coefficient"].number() * amount(cell(term))?));
            match (products.sum::<Option<f64>>(), terms) {
                (Some(sum), _) => (sum >= condition["threshold"].number()) == (condition["comparison"] == "at_least"),
                (None, [term]) if !cell(term).is_null() => {
                    condition["or_special"].as_array().unwrap().contains(cell(term))
                }
                (None, _) => condition["or_missing"] == true,
            }
        }
    };
    f64::from(holds)
}

fn random_row(rng: &mut Rng) -> Value {
    let [x, z] = [(); 2].map(|()| (rng.f64() > 0.1).then(|| f64::from(rng.i32(-24..=24)) / 4.0));
    let [kind, grade] =
        [(); 2].map(|()| [Some("a"), Some("b"), Some("c"), Some("d"), Some("new"), None][rng.usize(..6)]);
    json!({"x": x, "z": z, "kind": kind, "grade": grade})
}

#[test]
fn any_lines_give_every_row_the_score_that_they_gave() {
    let server = Server::start();
    proptest!(seeded(40), |(seed: u64, is_scaled: bool)| {
        let mut rng = Rng::with_seed(seed);
        let lines = (0..rng.usize(4..16)).map(|line| random_line(&mut rng, line % 4)).collect_vec();
        let scale = json!({"base": 600, "step": 5, "scaling": {"points": 600, "odds": 20, "double": 20}});
        let file = additive(lines.clone(), if is_scaled { scale } else { Value::Null });
        let imported = Trained { server: &server, job: Value::Null, model: server.post("/v1/models", &file).json() };
        let rules = imported.rules();
        let weights = imported.get("/export?format=network").json();
        let rows = (0..200).map(|_| random_row(&mut rng)).collect_vec();
        for (row, answer) in rows.iter().zip_eq(imported.predict(&rows)) {
            let total: f64 = lines.iter().map(|line| line["points"][0].number() * count(&line["test"], row)).sum();
            let score = if is_scaled { 600.0 - 5.0 * total } else { total };
            let risk = [0.1, 0.6, 0.9][usize::from(total >= 1.0) + usize::from(total >= 4.0)];
            let label = if total >= 1.0 { "yes" } else { "no" };
            let served = [&answer["score"], &answer["probabilities"]["yes"]].map(Strict::number);
            prop_assert_eq!((served, &answer["label"]), ([score, risk], &json!(label)), "{}\n{}", row, rules);
            prop_assert_eq!(pencil::score(&rules, row).to_string(), answer["score"].to_string(), "{}\n{}", row, rules);
            prop_assert_eq!(pencil::risk(&rules, row), risk, "{}\n{}", row, rules);
            prop_assert_eq!(network::label(&weights, row), label, "{}\n{}", row, rules);
        }
        let again = server.post("/v1/models", &imported.model).json();
        prop_assert_eq!(&again["definition"], &imported.model["definition"]);
    });
}

fn ladders(count: usize, changed: (&str, Value)) -> Value {
    let line = |index: usize| {
        let mut ladder = json!({"feature": 0, "from": index * 100, "step": 1, "rungs": 100, "if_missing": 0});
        ladder[changed.0] = changed.1.clone();
        json!({"test": {"ladder": ladder}, "points": [1], "rows": 1})
    };
    additive((0..count).map(line).collect(), Value::Null)
}

#[test]
fn a_card_of_900_ladders_prints_each_of_its_ranges() {
    let server = Server::start();
    let model = server.post("/v1/models", &ladders(900, ("step", json!(1)))).json();
    assert_eq!(model["size"]["ranges"], 90_001);
    let imported = Trained { server: &server, job: Value::Null, model };
    assert!(imported.rules().contains("  89999 to under 90000  +89999\n"));
    assert_eq!(imported.predict([json!({"x": 54_321.5})])[0]["score"], 54_321);
    server.try_submit(&server.upload("x,y\n1,no\n2,yes\n"), json!({"refit": imported.model["id"]})).refused(
        422,
        "invalid_parameter",
        &["ranges"],
    );
}

#[test]
fn a_ladder_that_cannot_be_applied_is_not_imported() {
    let server = Server::start();
    for changed in [
        ("step", json!(0)),
        ("rungs", json!(1_000_000)),
        ("if_missing", json!(101)),
        ("from", json!(1e300)),
        ("feature", json!(2)),
        ("feature", json!(9)),
    ] {
        server.post("/v1/models", &ladders(1, changed)).refused(422, "invalid_model", &["lines[0]"]);
    }
}

#[test]
fn a_small_file_that_stands_for_a_huge_table_is_not_imported() {
    let mut file = ladders(200, ("step", json!(1)));
    let definition = &mut file["definition"];
    definition["classes"] = json!((0..1000).map(|class| class.to_string()).collect_vec());
    definition["positive_class"] = Value::Null;
    let card = &mut definition["rule"]["additive"];
    card["lines"].as_array_mut().unwrap().iter_mut().for_each(|line| line["points"] = json!(vec![1; 1000]));
    card["output"] = json!({"classes": {"start": vec![0; 1000], "shares": [1], "bonus": vec![0; 1000], "rows": 1}});
    Server::start().post("/v1/models", &file).refused(422, "invalid_model", &["too large"]);
}
