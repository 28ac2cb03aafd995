//! Tables to train on.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Map, Value, json};

pub const BREAST_CANCER: &str = include_str!("../../samples/breast_cancer.csv");
pub const IRIS: &str = include_str!("../../samples/iris.csv");
pub const LOANS: &str = include_str!("../../samples/loans.csv");
pub const PATIENTS: &str = include_str!("../../samples/patients.csv");
pub const WINE: &str = include_str!("../../samples/wine.csv");

/// From `"x,y / 1,a / 2,b"`: the header once, and the rows so many times.
pub fn repeated(lines: &str, times: usize) -> String {
    let (header, rows) = lines.split_once(" / ").unwrap();
    format!("{header}\n{}", format!("{}\n", rows.replace(" / ", "\n")).repeat(times))
}

/// Columns x0, x1, … of four decimals between 0 and 1, and a label that `label` gives.
pub fn generated(seed: u64, rows: usize, columns: usize, label: impl Fn(&[f64], &mut Rng) -> bool) -> String {
    let mut rng = Rng::with_seed(seed);
    let lines = (0..rows).map(|_| {
        let values = (0..columns).map(|_| f64::from(rng.u32(0..10_000)) / 1e4).collect_vec();
        format!("{},{}\n", values.iter().join(","), if label(&values, &mut rng) { "yes" } else { "no" })
    });
    format!("{},y\n{}", (0..columns).map(|column| format!("x{column}")).join(","), lines.collect::<String>())
}

/// Coin-flip labels. With 30 columns, no hyperplane is ever proven on it.
pub fn noise(rows: usize, columns: usize) -> String {
    generated(1, rows, columns, |_, rng| rng.bool())
}

/// Loans whose risk falls with `bureau`, and is higher where `home` is `rents`. About a quarter are `bad`.
pub fn applications(count: usize, seed: u64) -> Vec<Value> {
    let mut rng = Rng::with_seed(seed);
    let application = |_| {
        let bureau = rng.i32(400..800);
        let home = ["rents", "rents", "owns", "owns", "mortgage"][rng.usize(..5)];
        let log_odds = f64::from(470 - bureau) / 50.0 + if home == "rents" { 2.5 } else { 0.0 } - 0.8;
        let is_bad = rng.f64() < 1.0 / (1.0 + (-log_odds).exp());
        json!({"bureau": bureau, "home": home, "outcome": if is_bad { "bad" } else { "good" }})
    };
    (0..count).map(application).collect()
}

/// Patients who were followed for up to 8 `years`. Their yearly hazard is 0.1, times 2 from the `age` of 60, and times 3
/// at the `stage` late. The column `dose` has no effect.
pub fn cohort(count: usize, seed: u64) -> Vec<Value> {
    let mut rng = Rng::with_seed(seed);
    let patient = |_| {
        let (age, stage) = (rng.i32(30..90), ["early", "early", "late"][rng.usize(..3)]);
        let hazard = 0.1 * if age >= 60 { 2.0 } else { 1.0 } * if stage == "late" { 3.0 } else { 1.0 };
        let [event, end] = [-rng.f64().ln() / hazard, 8.0 * rng.f64()];
        let years = (event.min(end) * 100.0).ceil() / 100.0;
        json!({"age": age, "dose": rng.u8(..50), "stage": stage, "years": years, "died": u8::from(event <= end)})
    };
    (0..count).map(patient).collect()
}

/// Policies whose yearly rate of `claims` is 0.1, times 2 under the `age` of 30, and times 3 where `area` is city.
pub fn policies(count: usize, seed: u64) -> Vec<Value> {
    let mut rng = Rng::with_seed(seed);
    let policy = |_| {
        let (age, area) = (rng.i32(18..60), ["city", "country"][rng.usize(..2)]);
        let rate = 0.1 * if age < 30 { 2.0 } else { 1.0 } * if area == "city" { 3.0 } else { 1.0 };
        let years = f64::from(rng.u8(1..=12)) / 4.0;
        json!({"age": age, "area": area, "years": years, "claims": event_times(&mut rng, rate, years).len()})
    };
    (0..count).map(policy).collect()
}

/// How long it takes until each event of a Poisson process, up to the time `end`.
fn event_times(rng: &mut Rng, rate: f64, end: f64) -> Vec<f64> {
    let next = |time: &f64| Some(time - rng.f64().ln() / rate);
    std::iter::successors(Some(0.0), next).skip(1).take_while(|time| *time <= end).collect()
}

/// Applications of which every other good one is left out, so that the odds of `bad` are twice as high.
pub fn riskier_applications(count: usize, seed: u64) -> Vec<Value> {
    let rows = applications(count, seed).into_iter().enumerate();
    rows.filter(|(index, row)| index % 2 == 0 || row["outcome"] == "bad").map(|(_, row)| row).collect()
}

/// The rows, with this cell in a column of each.
pub fn with_cell(rows: &[Value], column: &str, cell: Value) -> Vec<Value> {
    rows.iter().cloned().update(|row| row[column] = cell.clone()).collect()
}

pub fn to_csv(rows: &[Value]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(rows[0].as_object().unwrap().keys()).unwrap();
    let text = |cell: &Value| {
        if cell.is_null() { String::new() } else { cell.as_str().map_or_else(|| cell.to_string(), str::to_owned) }
    };
    rows.iter().for_each(|row| writer.write_record(row.as_object().unwrap().values().map(text)).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// A small table of all that is awkward: names that look like syntax, coarse grids on which sums
/// tie, tiny and huge units, dates, categories and missing values.
pub struct Awkward {
    rng: Rng,
    classes: usize,
    missing_share: f64,
}

const NUMBERS: [(&str, i32); 5] = [("size (cm)", -1), ("plan=gold", 0), ("dose\"; --", -8), ("or", 6), ("größe", -2)];
const LEVELS: [&str; 5] = ["O'Neil", "a, b", "missing", "007", "x|`y`\\"];
const LABELS: [&str; 4] = ["stay", "leave *now*", "-1", "it's 100%"];

impl Awkward {
    pub fn new(seed: u64, classes: usize) -> Self {
        Self { rng: Rng::with_seed(seed), classes, missing_share: if seed.is_multiple_of(3) { 0.0 } else { 0.08 } }
    }

    /// Numbers take `reach` steps of their grid either way, and a level is new with chance `unseen`.
    fn row(&mut self, reach: i32, missing_share: f64, unseen: f64) -> Value {
        let steps = NUMBERS.map(|_| self.rng.i32(-reach..=reach));
        let level = self.rng.usize(..LEVELS.len());
        let mut row = Map::new();
        for ((name, exponent), steps) in NUMBERS.into_iter().zip(steps) {
            row.insert(name.to_owned(), json!(format!("{steps}e{exponent}").parse::<f64>().unwrap()));
        }
        let day = self.rng.i32(-reach..=reach);
        row.insert("seen".to_owned(), json!(format!("2024-03-{}", 20 + day)));
        row.insert("who {is}".to_owned(), json!(if self.rng.f64() < unseen { "teal" } else { LEVELS[level] }));
        row.values_mut().filter(|_| self.rng.f64() < missing_share).for_each(|cell| *cell = Value::Null);
        let pull = day
            + steps[0]
            + 2 * steps[4]
            + steps[1].signum() * 2
            + (steps[2] - steps[3]) / 2
            + [6, -6, 5, 0, 0][level]
            + if row["größe"].is_null() { 9 } else { 0 };
        let class = (f64::from(pull + self.rng.i32(-2..=2)) / 9.0 + self.classes as f64 / 2.0)
            .clamp(0.0, self.classes as f64 - 1.0);
        row.insert("class".to_owned(), json!(LABELS[class as usize]));
        Value::Object(row)
    }

    pub fn training(&mut self, rows: usize) -> String {
        to_csv(&(0..rows).map(|_| self.row(5, self.missing_share, 0.0)).collect_vec())
    }

    /// With the class's number and some noise as an amount, in this power of ten.
    pub fn training_for_an_amount(&mut self, rows: usize, exponent: i32) -> String {
        let row = |_| {
            let mut row = self.row(5, self.missing_share, 0.0);
            let units = 100 * LABELS.iter().position(|label| row["class"] == *label).unwrap() + self.rng.usize(..30);
            row["class"] = json!(format!("{units}e{exponent}").parse::<f64>().unwrap());
            row
        };
        to_csv(&(0..rows).map(row).collect_vec())
    }

    /// With a `time`, and in place of the class how often an event came in it. At `most` so many are counted.
    pub fn training_for_events(&mut self, rows: usize, most: usize) -> String {
        let row = |_| {
            let mut row = self.row(5, self.missing_share, 0.0);
            let rate = 2f64.powi(LABELS.iter().position(|label| row["class"] == *label).unwrap() as i32) / 20.0;
            let followed = f64::from(self.rng.u8(1..=12));
            let times = event_times(&mut self.rng, rate, followed);
            row["time"] = json!(times.get(most - 1).map_or(followed, |last| last.ceil()));
            row["class"] = json!(times.len().min(most));
            row
        };
        to_csv(&(0..rows).map(row).collect_vec())
    }

    /// Rows on the training grid but beyond its range, with missing values and unseen levels.
    pub fn probes(&mut self, rows: usize) -> Vec<Value> {
        (0..rows).map(|_| self.row(7, 0.1, 0.1)).collect()
    }
}

/// A request for every kind of rule, with the number of classes that it is to be tried on.
pub fn every_kind_of_model() -> Vec<(usize, Value)> {
    let hypercube = |params| json!({"algorithm": "hypercube", "params": params});
    let order = json!({"who {is}": ["a, b", "x|`y`\\", "007", "missing", "O'Neil"]});
    let declared = |algorithm| json!({"algorithm": algorithm, "special_values": [-0.3, 2, 0.01], "ordered": order});
    let scaling = json!({"points": 500, "odds": 4, "double": 15});
    let directed = |mut request: Value| {
        request["positive_class"] = json!(LABELS[1]);
        request
    };
    vec![
        (2, json!({})),
        (2, declared("cpnet")),
        (2, json!({"algorithm": "additive"})),
        (2, declared("additive")),
        (2, directed(json!({"scaling": scaling, "decision": {"min_sensitivity": 0.9}}))),
        (2, directed(json!({"algorithm": "additive", "scaling": scaling, "decision": {"max_positive_rate": 0.3}}))),
        (
            2,
            directed(
                json!({"algorithm": "hyperplane", "params": {"tolerance": 0.15}, "decision": {"max_positive_rate": 0.3}}),
            ),
        ),
        (4, json!({"algorithm": "additive", "class_weights": "balanced"})),
        (2, json!({"params": {"growth": "paper", "max_terms": 5}})),
        (2, json!({"params": {"growth": "exact", "max_terms": 3}})),
        (2, {
            let mut request = declared("cpnet");
            request["params"] = json!({"growth": "exact", "max_terms": 3, "objective": "log_loss"});
            request
        }),
        (3, json!({"class_weights": "balanced"})),
        (2, json!({"algorithm": "hyperplane", "params": {"max_features": 2}})),
        (2, json!({"algorithm": "hyperplane", "params": {"tolerance": 0.15}})),
        (2, directed(json!({"algorithm": "hyperplane", "params": {"tolerance": 0.15}, "unknown": "riskiest"}))),
        (
            2,
            directed(
                json!({"algorithm": "additive", "special_values": [2, -99], "scaling": scaling, "unknown": "riskiest"}),
            ),
        ),
        (2, directed(json!({"unknown": "riskiest"}))),
        (4, hypercube(json!({}))),
        (3, hypercube(json!({"boxes": "cells", "min_aspect_ratio": 0.2}))),
        (3, hypercube(json!({"projection": "lda"}))),
        (2, hypercube(json!({"projection": "pca", "boxes": "cells"}))),
    ]
}
