//! The slots of a model's score and of each of its columns. Stored counts are in their order, which must never change.

use itertools::Itertools;

use super::edges::{edges, round_numbers};
use crate::decimal::round_to_digits;
use crate::model::{Definition, Feature, Input, Linear, Predicted, Rule, Target, Verdict, WeightedInput};

/// Levels past so many share a slot.
pub(super) const MOST_LEVELS: usize = 500;
pub(super) const MISSING: usize = 0;
pub(super) const UNSEEN: usize = 1;

pub struct Slots {
    pub(super) score: Axis,
    /// One for each feature.
    pub(super) columns: Vec<Axis>,
    pub(super) count: usize,
}

pub(super) struct Axis {
    /// Its first slot, among those of the model.
    pub first: usize,
    pub kind: Kind,
}

pub(super) enum Kind {
    /// Missing, each special value, below the first edge, and from each edge up.
    Numbers { specials: Vec<f64>, edges: Vec<f64> },
    /// Missing, unseen, and each of so many levels.
    Levels(usize),
}

impl Kind {
    pub fn slots(&self) -> usize {
        match self {
            Self::Numbers { specials, edges } => 2 + specials.len() + edges.len(),
            Self::Levels(levels) => 2 + (*levels).min(MOST_LEVELS + 1),
        }
    }

    #[inline]
    fn slot_of(&self, value: f64) -> usize {
        match self {
            _ if value.is_nan() => MISSING,
            Self::Numbers { specials, edges } => match specials.iter().position(|special| *special == value) {
                Some(special) => 1 + special,
                None => 1 + specials.len() + edges.partition_point(|edge| *edge <= value),
            },
            Self::Levels(_) if value < 0.0 => UNSEEN,
            Self::Levels(_) => 2 + (value as usize).min(MOST_LEVELS),
        }
    }
}

impl Slots {
    pub fn new(model: &Definition) -> Self {
        let mut count = 0;
        let mut axis = |kind: Kind| {
            let first = count;
            count += kind.slots();
            Axis { first, kind }
        };
        let score = axis(score_axis(model));
        let columns = model.features.iter().zip(thresholds(model)).map(column_axis).map(axis).collect();
        Self { score, columns, count }
    }

    /// About what they take in memory.
    pub fn bytes(&self) -> usize {
        8 * self.count
    }

    /// A row's slot on each axis.
    #[inline]
    pub(super) fn row_slots(&self, cells: &[f64], score: f64) -> impl Iterator<Item = u32> {
        let values = [(&self.score, score)].into_iter().chain(self.columns.iter().zip(cells.iter().copied()));
        values.map(|(axis, value)| (axis.first + axis.kind.slot_of(value)) as u32)
    }
}

/// What stands for a row's score: its amount, a card's total, or with two classes its score or else its risk, or else its class.
#[inline]
pub(super) fn score_of(model: &Definition, verdict: &Verdict, probabilities: &[f64]) -> f64 {
    match (verdict.predicted, model.target.positive()) {
        (Predicted::Amount(estimate), _) => estimate.value,
        (Predicted::Survival { .. } | Predicted::Rate(_), _) => verdict.score.unwrap_or_default(),
        (_, Some(positive)) => verdict.score.unwrap_or(probabilities[positive]),
        (Predicted::Class(class), None) => class as f64,
    }
}

fn score_axis(model: &Definition) -> Kind {
    let edges = match (&model.target, &model.rule) {
        (Target::Multiclass { classes }, _) => return Kind::Levels(classes.len()),
        (_, Rule::Card(card)) => edges(model.drift_range.unwrap_or_else(|| card.score_range()), []),
        (_, Rule::Linear(linear)) => edges_of_sum(model, linear),
        (_, Rule::Boxes(_)) => edges([0.0, 1.0], []),
    };
    Kind::Numbers { specials: Vec::new(), edges }
}

/// Most rows lie near the threshold, far from the least and the greatest sum.
fn edges_of_sum(model: &Definition, Linear { terms, threshold, .. }: &Linear) -> Vec<f64> {
    let reach = |WeightedInput { input, coefficient }: &WeightedInput| {
        let ends = match *input {
            Input::Number { feature, fill } => model.features[feature].range.unwrap_or([fill; 2]),
            Input::Level { .. } | Input::Missing { .. } => [0.0, 1.0],
        };
        ends.map(|end| end * coefficient)
    };
    let widen = |[least, most]: [f64; 2], [one, other]: [f64; 2]| [least + one.min(other), most + one.max(other)];
    let [least, most] = terms.iter().map(reach).fold([0.0; 2], widen);
    let near = round_numbers(least - threshold, most - threshold).into_iter().map(|offset| threshold + offset);
    let near = near.filter(|edge| edge.is_finite()).map(|edge| round_to_digits(edge, 6));
    let range = Some([least, most]).filter(|ends| ends.iter().all(|end| end.is_finite()));
    edges(range.unwrap_or([*threshold; 2]), near.chain([*threshold]))
}

fn column_axis((Feature { field, range, .. }, thresholds): (&Feature, Vec<f64>)) -> Kind {
    if !field.is_number() {
        return Kind::Levels(field.levels.len());
    }
    // An editor may have added a column, whose range is not known.
    let span = || thresholds.iter().copied().minmax().into_option().map_or([0.0; 2], Into::into);
    let range = range.unwrap_or_else(span);
    Kind::Numbers { specials: field.special_values.clone(), edges: edges(range, thresholds) }
}

/// For each feature, the boundaries that a card puts on it alone.
fn thresholds(model: &Definition) -> Vec<Vec<f64>> {
    let mut by_feature = vec![Vec::new(); model.features.len()];
    let characteristics = model.card().into_iter().flat_map(|card| &card.characteristics);
    for characteristic in characteristics.filter(|own| own.column.is_some()) {
        by_feature[characteristic.terms()[0].feature].extend(characteristic.edges().map(|(_, edge)| edge.at));
    }
    by_feature
}
