//! The rules for programs: names in place of indices, and each part's words beside its numbers.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::card::{CardRules, card_rules};
use super::notes;
use super::phrase::{self, Phrases};
use crate::model::{Basis, BoxShape, Boxes, ColumnLabel, Definition, Input, Risk, Rule, UnknownPolicy, WeightedInput};

#[derive(Serialize, ToSchema)]
#[schema(as = Rules)]
pub struct RulesJson {
    target: String,
    classes: Vec<String>,
    positive_class: Option<String>,
    basis: Basis,
    /// What the rule text says of its chances and counts, such as how several cards' chances become probabilities.
    notes: Vec<String>,
    /// Null for a model of version 0.2.0 or earlier, and for an edited one unless it refuses.
    unknown: Option<UnknownPolicy>,
    /// For such a model: the columns in which a blank or a new value gains, as `notes` says.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown_gains_in: Vec<String>,
    /// For each category that has an input with `if_new`: the values that are not new.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    known_values: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    labels: BTreeMap<String, ColumnLabel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    card: Option<CardRules>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hyperplane: Option<HyperplaneRule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    boxes: Option<BoxesRule>,
}

#[derive(Serialize, ToSchema)]
struct HyperplaneRule {
    terms: Vec<TermRule>,
    /// The least sum that predicts the positive class.
    threshold: f64,
    risk_below: Risk,
    risk_above: Risk,
}

#[derive(Serialize, ToSchema)]
struct TermRule {
    coefficient: f64,
    input: NamedInput,
}

/// A number that is worked out from one column.
#[derive(Serialize, ToSchema)]
pub struct NamedInput {
    column: String,
    /// `number`: the value, or `fill` if missing. `days`, `seconds`: likewise, for a date counted from 1970.
    /// `equals`: 1 if it is `value`, else 0. `missing`: 1 if missing, else 0.
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    fill: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// What `equals` counts for a missing value and for a new one, unless both are 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    if_missing: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    if_new: Option<f64>,
    /// For a column of 4-byte floats: round a value to so many decimals, if that moves it by at most 2^-24 of itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    decimals: Option<u8>,
}

#[derive(Serialize, ToSchema)]
struct BoxesRule {
    shape: BoxShape,
    axes: Vec<AxisRule>,
    /// The one with the least distance decides, and the first of equals.
    boxes: Vec<BoxRule>,
    /// Added to a box's distance once for every box before it.
    tie_step: f64,
}

#[derive(Serialize, ToSchema)]
struct AxisRule {
    name: String,
    terms: Vec<TermRule>,
    weight: f64,
}

#[derive(Serialize, ToSchema)]
struct BoxRule {
    class: String,
    /// `homogeneous`, `inhomogeneous` or `empty`, by its training rows.
    state: &'static str,
    sides: Vec<SideRule>,
    training_rows: usize,
    /// In the order of `classes`.
    counts: Vec<f64>,
}

#[derive(Serialize, ToSchema)]
struct SideRule {
    text: String,
    /// An index into `axes`.
    axis: usize,
    low: Option<f64>,
    high: Option<f64>,
}

pub fn rules_json(model: &Definition) -> RulesJson {
    let field = |feature: usize| &model.features[feature].field;
    let known_values = |feature: usize| (field(feature).name.clone(), field(feature).levels.clone());
    let mut rules = RulesJson {
        target: model.target_column.clone(),
        classes: model.classes().to_vec(),
        positive_class: model.target.positive_label().map(str::to_owned),
        basis: model.basis,
        notes: notes::notes_on_formulas(model),
        unknown: model.unknown,
        unknown_gains_in: model.features_where_unknown_gains().into_iter().map(|own| field(own).name.clone()).collect(),
        known_values: model.features_with_stand_ins().into_iter().map(known_values).collect(),
        labels: model.labels.clone(),
        card: None,
        hyperplane: None,
        boxes: None,
    };
    match &model.rule {
        Rule::Card(card) => rules.card = Some(card_rules(model, card)),
        Rule::Linear(linear) => {
            let terms = term_rules(model, &linear.terms);
            rules.hyperplane = Some(HyperplaneRule {
                terms,
                threshold: linear.threshold,
                risk_below: linear.risk_below,
                risk_above: linear.risk_above,
            });
        }
        Rule::Boxes(boxes) => rules.boxes = Some(boxes_rule(model, boxes)),
    }
    rules
}

pub fn named_input(model: &Definition, input: Input) -> NamedInput {
    let field = &model.features[input.feature()].field;
    let (kind, fill, value) = match input {
        Input::Number { fill, .. } => (Phrases { model }.time_unit(input).unwrap_or("number"), Some(fill), None),
        Input::Level { level, .. } => ("equals", None, Some(field.levels[level].clone())),
        Input::Missing { .. } => ("missing", None, None),
    };
    let [if_missing, if_new] = input.stand_ins().map_or([None; 2], |both| both.map(Some));
    let decimals = field.float_decimals.filter(|decimals| *decimals > 0 && !input.is_indicator());
    NamedInput { column: field.name.clone(), kind, fill, value, if_missing, if_new, decimals }
}

fn term_rules(model: &Definition, terms: &[WeightedInput]) -> Vec<TermRule> {
    terms.iter().map(|term| TermRule { coefficient: term.coefficient, input: named_input(model, term.input) }).collect()
}

fn boxes_rule(model: &Definition, boxes: &Boxes) -> BoxesRule {
    let words = phrase::Phrases { model };
    let axes = boxes.axes.iter().enumerate().map(|(index, axis)| AxisRule {
        name: words.axis(boxes, index),
        terms: term_rules(model, &axis.terms),
        weight: axis.weight,
    });
    let rules = boxes.boxes.iter().map(|hypercube| BoxRule {
        class: model.classes()[hypercube.class].clone(),
        state: match hypercube.counts.iter().filter(|count| **count > 0.0).count() {
            0 => "empty",
            1 => "homogeneous",
            _ => "inhomogeneous",
        },
        sides: hypercube
            .sides
            .iter()
            .map(|side| SideRule { text: words.side(boxes, side), axis: side.axis, low: side.low, high: side.high })
            .collect(),
        training_rows: hypercube.rows,
        counts: hypercube.counts.clone(),
    });
    BoxesRule { shape: boxes.shape, axes: axes.collect(), boxes: rules.collect(), tie_step: boxes.tie_step }
}
