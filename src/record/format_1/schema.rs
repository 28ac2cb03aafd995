//! Format 1 as versions 0.1.0 and 0.2.0 wrote it. These types must never change.
//!
//! A card was a list of lines, each a condition or a ladder with points. Features and levels went by index.

use serde::Deserialize;

use crate::model::{Aim, Band, Basis, Boxes, Feature, Linear, Scaling};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    #[serde(rename = "format_version")]
    _version: u32,
    pub target: String,
    /// Empty for an amount.
    pub classes: Vec<String>,
    pub positive_class: Option<usize>,
    pub features: Vec<Feature>,
    pub rule: Rule,
    #[serde(default)]
    pub basis: Basis,
    pub aim: Option<Aim>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Rule {
    Scorecard { tally: Tally, cutoff: i64, scale: Option<Scale> },
    PerClass { cards: Vec<ClassCard> },
    Additive { lines: Vec<Line>, output: Output },
    Linear(Linear),
    Boxes(Boxes),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassCard {
    pub tally: Tally,
    pub weight: i64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    pub items: Vec<Item>,
    pub bands: Vec<Band>,
}

#[derive(Deserialize)]
pub struct Item {
    pub points: i64,
    pub condition: Condition,
}

#[derive(Deserialize)]
pub struct Line {
    pub test: Test,
    /// Where the condition holds, or for each rung reached.
    pub points: Vec<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    Condition(Condition),
    Ladder(Ladder),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Condition {
    Threshold {
        terms: Vec<Term>,
        comparison: Comparison,
        threshold: f64,
        or_missing: bool,
        #[serde(default)]
        or_special: Vec<f64>,
    },
    OneOf {
        feature: usize,
        levels: Vec<usize>,
        or_missing: bool,
    },
    Missing {
        feature: usize,
    },
    Special {
        feature: usize,
        value: f64,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    pub feature: usize,
    pub coefficient: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    AtLeast,
    Below,
}

/// Counts the full steps by which a value lies beyond `from`, up to `rungs`. A negative step counts downward.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ladder {
    pub feature: usize,
    pub from: f64,
    pub step: f64,
    pub rungs: usize,
    /// The count for a missing value.
    pub if_missing: usize,
    #[serde(default)]
    pub if_special: Vec<SpecialCount>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpecialCount {
    pub value: f64,
    pub count: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Output {
    Risk { cutoff: i64, bands: Vec<Band>, scale: Option<Scale> },
    Classes { start: Vec<i64>, shares: Vec<u32>, bonus: Vec<i64>, rows: usize },
    Amount { unit: f64, base: i64, coverage: f64, margins: Vec<Margin> },
}

/// The score was `base` less `step` times the total.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    pub base: i64,
    pub step: i64,
    pub scaling: Scaling,
}

/// In units.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Margin {
    pub from: i64,
    pub below: i64,
    pub above: i64,
    pub rows: usize,
}
