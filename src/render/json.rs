//! The rules for programs: names in place of indices, and each part's words beside its numbers.

use serde::Serialize;
use utoipa::ToSchema;

use super::additive::band_ends;
use super::phrase::{self, Phrases};
use super::{basis, card};
use crate::model::{
    Additive, Basis, BoxShape, Boxes, Condition, Definition, Input, Line, Output, Risk, Rule, Scale, Softmax, Tally,
    Tariff, WeightedInput, total_range,
};

#[derive(Serialize, ToSchema)]
#[schema(as = Rules)]
pub struct RulesJson {
    target: String,
    classes: Vec<String>,
    positive_class: Option<String>,
    basis: Basis,
    /// What the rule text says of its chances and counts, such as how several cards' chances become probabilities.
    notes: Vec<String>,
    /// If the job had `scaling`: how the totals, cut-offs and points below become the scores of the rule text.
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<Scale>,
    /// One card for two classes, or one for each class.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scorecards: Vec<CardRule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hyperplane: Option<HyperplaneRule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    boxes: Option<BoxesRule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additive: Option<AdditiveRule>,
}

/// A row of a card as the rule text has it.
#[derive(Serialize, ToSchema)]
struct PrintedRow {
    /// 1 below a column's name, and 2 for what a range gets on top.
    depth: usize,
    when: String,
    /// One entry, or one for each class of a joint card. A column's name alone has none.
    /// A regression's are in units of `tariff.unit`, and a joint card's `always` is in `softmax.start`.
    points: Vec<i64>,
}

/// The model's `definition` has its lines as numbers.
#[derive(Serialize, ToSchema)]
struct AdditiveRule {
    rows: Vec<PrintedRow>,
    /// With two classes: the least total that predicts the positive one, and each total's risk.
    cutoff: Option<i64>,
    totals: Vec<TotalsRule>,
    /// With more.
    softmax: Option<Softmax>,
    /// For an amount.
    tariff: Option<Tariff>,
}

#[derive(Serialize, ToSchema)]
struct CardRule {
    class: String,
    /// With two classes: the least total that predicts `class`.
    cutoff: Option<i64>,
    /// With more: the highest chance times its weight wins, and the first of equals.
    weight: Option<i64>,
    conditions: Vec<ConditionRule>,
    /// The same conditions, gathered by column.
    rows: Vec<PrintedRow>,
    totals: Vec<TotalsRule>,
}

#[derive(Serialize, ToSchema)]
struct ConditionRule {
    text: String,
    points: i64,
    training_rows: usize,
    columns: Vec<String>,
    /// `>=` or `<` for a sum of the columns, `in` for a category, `missing`, or `=` for a special value.
    operator: &'static str,
    coefficients: Vec<f64>,
    /// For a date, in days from 1970, and for a time, in seconds.
    threshold: Option<f64>,
    values: Vec<String>,
    /// Whether the condition holds when one of its columns is missing.
    if_missing: bool,
    /// The special values for which a comparison of one column holds. It holds for no other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    if_special: Vec<f64>,
}

#[derive(Serialize, ToSchema)]
struct TotalsRule {
    from: i64,
    to: i64,
    risk: Risk,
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
    let mut rules = RulesJson {
        target: model.target.clone(),
        classes: model.classes.clone(),
        positive_class: model.positive_class.map(|class| model.classes[class].clone()),
        basis: model.basis,
        notes: basis::notes_on_formulas(model),
        scale: model.rule.scale(),
        scorecards: Vec::new(),
        hyperplane: None,
        boxes: None,
        additive: None,
    };
    match &model.rule {
        Rule::Scorecard(card) => rules
            .scorecards
            .push(CardRule { cutoff: Some(card.cutoff), ..card_rule(model, model.sides()[1], &card.tally) }),
        Rule::PerClass(cards) => {
            let cards = cards.cards.iter().enumerate();
            rules.scorecards.extend(
                cards.map(|(class, card)| CardRule {
                    weight: Some(card.weight),
                    ..card_rule(model, class, &card.tally)
                }),
            );
        }
        Rule::Linear(linear) => {
            let terms = term_rules(model, &linear.terms);
            rules.hyperplane = Some(HyperplaneRule {
                terms,
                threshold: linear.threshold,
                risk_below: linear.risk_below,
                risk_above: linear.risk_above,
            });
        }
        Rule::Additive(card) => rules.additive = Some(additive_rule(model, card)),
        Rule::Boxes(boxes) => rules.boxes = Some(boxes_rule(model, boxes)),
    }
    rules
}

fn card_rule(model: &Definition, class: usize, tally: &Tally) -> CardRule {
    let conditions = tally.items.iter().map(|item| {
        let missing = ConditionRule {
            text: Phrases { model }.condition(&item.condition),
            points: item.points,
            training_rows: item.rows,
            columns: item
                .condition
                .features()
                .into_iter()
                .map(|feature| model.features[feature].field.name.clone())
                .collect(),
            operator: "missing",
            coefficients: Vec::new(),
            threshold: None,
            values: Vec::new(),
            if_missing: item.condition.holds_if_missing(),
            if_special: Vec::new(),
        };
        match &item.condition {
            Condition::Threshold { terms, comparison, threshold, .. }
                if !model.features[terms[0].feature].field.is_number() =>
            {
                let feature = &model.features[terms[0].feature];
                let levels = feature.levels_where(|rank| comparison.holds(rank, *threshold));
                ConditionRule {
                    operator: "in",
                    values: levels.into_iter().map(|level| feature.field.levels[level].clone()).collect(),
                    ..missing
                }
            }
            Condition::Special { value, .. } => ConditionRule { operator: "=", threshold: Some(*value), ..missing },
            Condition::Threshold { terms, comparison, threshold, or_special, .. } => {
                let coefficients = terms.iter().map(|term| term.coefficient).collect();
                ConditionRule {
                    operator: comparison.symbol(),
                    coefficients,
                    threshold: Some(*threshold),
                    if_special: or_special.clone(),
                    ..missing
                }
            }
            Condition::OneOf { feature, levels, .. } => {
                let values = levels.iter().map(|&level| model.features[*feature].field.levels[level].clone()).collect();
                ConditionRule { operator: "in", values, ..missing }
            }
            Condition::Missing { .. } => missing,
        }
    });
    let totals =
        tally.bands_with_ends().into_iter().map(|(band, to)| TotalsRule { from: band.from, to, risk: band.risk });
    CardRule {
        class: model.classes[class].clone(),
        cutoff: None,
        weight: None,
        conditions: conditions.collect(),
        rows: printed_rows(model, &tally.lines()),
        totals: totals.collect(),
    }
}

fn printed_rows(model: &Definition, lines: &[Line]) -> Vec<PrintedRow> {
    let rows = card::rows(Phrases { model }, lines).into_iter();
    rows.map(|row| PrintedRow { depth: row.depth, when: row.when, points: row.points }).collect()
}

fn additive_rule(model: &Definition, card: &Additive) -> AdditiveRule {
    let bare = AdditiveRule {
        rows: printed_rows(model, &card.lines),
        cutoff: None,
        totals: Vec::new(),
        softmax: None,
        tariff: None,
    };
    match &card.output {
        Output::Risk(curve) => {
            let bands = band_ends(&curve.bands, total_range(&card.lines, 0)[1]).zip(&curve.bands);
            let totals = bands.map(|((from, to), band)| TotalsRule { from, to, risk: band.risk }).collect();
            AdditiveRule { cutoff: Some(curve.cutoff), totals, ..bare }
        }
        Output::Classes(softmax) => AdditiveRule { softmax: Some(softmax.clone()), ..bare },
        Output::Amount(tariff) => AdditiveRule { tariff: Some(tariff.clone()), ..bare },
    }
}

pub fn named_input(model: &Definition, input: Input) -> NamedInput {
    let field = &model.features[input.feature()].field;
    let (kind, fill, value) = match input {
        Input::Number { fill, .. } => (Phrases { model }.time_unit(input).unwrap_or("number"), Some(fill), None),
        Input::Level { level, .. } => ("equals", None, Some(field.levels[level].clone())),
        Input::Missing { .. } => ("missing", None, None),
    };
    NamedInput { column: field.name.clone(), kind, fill, value }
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
        class: model.classes[hypercube.class].clone(),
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
