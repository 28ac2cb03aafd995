//! The stand-ins of boxes.
//!
//! A row lies in a box or outside it, so the unknown cannot be a blend of values. It counts as the one value that,
//! given to every row, leaves the model's mean probabilities nearest to what they are.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::learn::sample::Sample;
use crate::model::{Definition, Feature, Input, Rule, Target};

/// The trials take about so many products in all, on no more and no fewer rows than these.
const WORK: usize = 20_000_000;
const TRIAL_ROWS: [usize; 2] = [10, 1000];
/// The quantiles that may stand in for a number, the preferred one first.
const QUANTILES: [f64; 5] = [0.5, 0.3, 0.7, 0.1, 0.9];
/// A risk below the average counts as this many times as far off. So of two values, the safer stands in only if over
/// three quarters of the rows have it.
const SAFE_SIDE_PENALTY: f64 = 3.0;

/// Evenly spread rows, on which each value is tried.
struct Trial<'a> {
    model: &'a Definition,
    rows: Vec<Vec<f64>>,
    weights: Vec<f64>,
}

pub fn give_average(model: &mut Definition, sample: &Sample) {
    let Rule::Boxes(boxes) = &model.rule else { return };
    let by_feature = model.rule.inputs().into_iter().into_group_map_by(|input| input.feature());
    let values_of = |feature: usize| match model.features[feature].field.is_number() {
        true => QUANTILES.len(),
        false => levels_to_try(&model.features[feature], &by_feature[&feature]).len(),
    };
    let work_per_row = (0..model.features.len()).map(values_of).sum::<usize>() * (boxes.terms() + boxes.axes.len());
    let rows = WORK / work_per_row.max(1);
    let trial = Trial::new(model, sample, rows.clamp(TRIAL_ROWS[0], TRIAL_ROWS[1]));
    let usual = trial.mean_probabilities(None);
    // A projection blends many columns, so there a number's median is average enough.
    let has_projections = boxes.axes.iter().any(|axis| axis.is_projection());
    // Blanks that have an axis of their own stay in the boxes that were cut for them.
    let has_blank_axis = |feature: usize| by_feature[&feature].contains(&Input::Missing { feature });
    let takes_blanks =
        (0..model.features.len()).map(|own| !model.features[own].knows_blanks() && !has_blank_axis(own)).collect_vec();
    let stand_in = |feature: usize| {
        let values = match model.features[feature].field.is_number() {
            true if has_projections || !takes_blanks[feature] => Vec::new(),
            true => trial.quantiles(feature),
            false => levels_to_try(&model.features[feature], &by_feature[&feature]),
        };
        // A model that is too large for any trial gets the preferred value.
        if rows == 0 {
            return values.first().copied();
        }
        let distances = values.into_iter().map(|value| (trial.distance(feature, value, &usual), value));
        distances.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, value)| value)
    };
    let stand_ins = (0..model.features.len()).map(stand_in).collect_vec();
    for input in model.rule.inputs_mut() {
        let feature = input.feature();
        match (input, stand_ins[feature]) {
            (Input::Number { fill, .. }, Some(value)) => *fill = value,
            (Input::Level { level, if_new, if_missing, .. }, Some(value)) => {
                *if_new = f64::from(*level as f64 == value);
                *if_missing = if takes_blanks[feature] { *if_new } else { 0.0 };
            }
            _ => {}
        }
    }
}

/// One of the levels that the boxes do not name, which all fare alike, and then those that they do.
fn levels_to_try(feature: &Feature, inputs: &[Input]) -> Vec<f64> {
    let named =
        inputs.iter().filter_map(|input| if let Input::Level { level, .. } = *input { Some(level) } else { None });
    let named: BTreeSet<usize> = named.collect();
    let unnamed = (0..feature.field.levels.len()).find(|level| !named.contains(level));
    unnamed.into_iter().chain(named).map(|level| level as f64).collect()
}

impl<'a> Trial<'a> {
    fn new(model: &'a Definition, sample: &Sample, most_rows: usize) -> Self {
        let positions = sample.positions_of(&model.features);
        let count = most_rows.min(sample.rows());
        let spread = || (0..count).map(|index| index * sample.rows() / count);
        let cells = |row: usize| positions.iter().map(|&own| sample.columns[own].values[row]).collect();
        Self {
            model,
            rows: spread().map(cells).collect(),
            weights: spread().map(|row| sample.weights.frequencies[row]).collect(),
        }
    }

    fn quantiles(&self, feature: usize) -> Vec<f64> {
        let values = self.rows.iter().map(|row| row[feature]).filter(|value| !value.is_nan());
        let values = values.sorted_by(f64::total_cmp).collect_vec();
        QUANTILES.iter().filter_map(|share| values.get((share * values.len() as f64) as usize).copied()).collect()
    }

    /// `replaced` is a feature, with the value that every row gets in it.
    fn mean_probabilities(&self, replaced: Option<(usize, f64)>) -> Vec<f64> {
        let all: f64 = self.weights.iter().sum();
        let mut means = vec![0.0; self.model.classes().len()];
        let mut probabilities = means.clone();
        for (row, weight) in self.rows.iter().zip(&self.weights) {
            let mut cells = row.clone();
            replaced.into_iter().for_each(|(feature, value)| cells[feature] = value);
            self.model.predict(&cells, &mut probabilities);
            means.iter_mut().zip(&probabilities).for_each(|(mean, probability)| *mean += probability * weight / all);
        }
        means
    }

    /// How far the mean probabilities lie from the `usual` ones if every row has this value.
    fn distance(&self, feature: usize, value: f64, usual: &[f64]) -> f64 {
        let means = self.mean_probabilities(Some((feature, value)));
        let apart: f64 = means.iter().zip(usual).map(|(mean, usual)| (mean - usual).abs()).sum();
        match self.model.target {
            Target::Binary { positive, .. } if means[positive] < usual[positive] => SAFE_SIDE_PENALTY * apart,
            Target::Binary { .. }
            | Target::Multiclass { .. }
            | Target::Amount
            | Target::Survival(_)
            | Target::Rate { .. } => apart,
        }
    }
}
