//! Risks for a small table's rows, on which its neurons are then sought.
//!
//! Where an effect is gradual, many cuts fit a few rows about as well, and the best is mostly the luckiest.
//! The risks of a long additive card, mixed with those of a ridge regression, hold less of that luck.

use itertools::Itertools;

use crate::learn::TrainError;
use crate::learn::growth::tuning::*;
use crate::learn::growth::{Binned, Grower, Layer, Limits, Shape, Vocabulary};
use crate::separate::Monitor;
use crate::separate::logistic::{Regression, probability};

/// Rows times the square of the inputs, with which the regression's time grows.
const MOST_REGRESSION_WORK: usize = 1 << 26;
/// The range of a rank and of a flag among the regression's inputs. Both then have a spread near 0.7.
const RANK_RANGE: f64 = 2.5;
const FLAG_RANGE: f64 = 1.5;

/// `None` unless ramps promise more on new rows than the neurons of `trial` do, so that a crisp rule stays crisp.
pub fn risks(grower: Grower, base: &Layer, trial: &[(Layer, usize)]) -> Result<Option<Vec<f64>>, TrainError> {
    let wary_cost = |layer: &Layer| grower.full_cost(layer) + DOUBT_PRICE * layer.lines.len() as f64;
    let by_cost = |a: &&Layer, b: &&Layer| wary_cost(a).total_cmp(&wary_cost(b));
    let soundest_trial = trial.iter().map(|(layer, _)| layer).min_by(by_cost);
    if soundest_trial.is_some_and(|layer| layer.fit.is_perfect) {
        return Ok(None);
    }
    let lines = TEACHER_TERMS.max(2 * grower.limits.max_terms);
    let limits = Limits {
        max_terms: lines,
        max_lines: lines,
        vocabulary: Vocabulary::Curves,
        strictness: Strictness::ADDITIVE,
        owes_a_step: false,
        ..grower.limits
    };
    let ramped = Grower { limits, pairs: None, ..grower }.layers(base)?;
    let soundest = soundest_trial.into_iter().chain(ramped.iter().map(|(layer, _)| layer)).min_by(by_cost);
    let is_gradual = soundest.is_some_and(|layer| layer.specs().any(|line| matches!(line.shape, Shape::Ramp { .. })));
    let Some((card, _)) = ramped.last().filter(|_| is_gradual) else { return Ok(None) };

    let share = REGRESSION_ROWS / (REGRESSION_ROWS + grower.context.likelihood.total_weight);
    let log_odds = card.design(grower.context.likelihood).scores(&card.fit.coefficients);
    let mut risks = log_odds.into_iter().map(probability).collect_vec();
    for (risk, linear) in risks.iter_mut().zip(risks_of_regression(grower).unwrap_or_default()) {
        *risk += share * (linear - *risk);
    }
    Ok(Some(risks))
}

/// `None` if the table is too wide.
fn risks_of_regression(Grower { context, columns, .. }: Grower) -> Option<Vec<f64>> {
    let rows = context.sample.rows();
    let inputs = columns.iter().flat_map(|binned| inputs(binned).map(move |by_bin| (binned, by_bin))).collect_vec();
    let width = inputs.len() + 1;
    if rows.max(width).saturating_mul(width * width) > MOST_REGRESSION_WORK {
        return None;
    }
    let example = |row: usize| {
        inputs.iter().map(move |(binned, by_bin)| by_bin[usize::from(binned.bin_of_row[row])]).chain([1.0])
    };
    let examples = (0..rows).flat_map(example).collect_vec();
    let classes = (0..rows).map(|row| context.likelihood.sides(row)).collect_vec();
    let regression = Regression { examples: &examples, classes: &classes, ridge: TEACHER_RIDGE };
    let slopes = regression.fit(vec![0.0; width], 1e-3, &|| context.stage.should_stop()).coefficients;
    let log_odds = |example: &[f64]| example.iter().zip(&slopes).map(|(value, slope)| value * slope).sum();
    Some(examples.chunks(width).map(log_odds).map(probability).collect())
}

/// Each with its value in every bin: the rank on a scale, and 1 for each level or gap.
fn inputs(binned: &Binned) -> impl Iterator<Item = Vec<f64>> {
    let bins = binned.bins();
    let ranked = binned.amounts().map_or(0, |amounts| amounts.means.len());
    let range = if ranked == 2 { FLAG_RANGE } else { RANK_RANGE };
    // A bin's rank is the weight up to its middle, from 0 for the first bin to 1 for the last.
    let middle =
        |bin: usize| binned.weights[..bin].iter().sum::<f64>() + (binned.weights[bin] - binned.weights[0]) / 2.0;
    let rank = |bin: usize| if bin < ranked { range * (middle(bin) / middle(ranked - 1) - 0.5) } else { 0.0 };
    let alone = move |own: usize| (0..bins).map(|bin| f64::from(bin == own)).collect();
    (ranked > 1).then(|| (0..bins).map(rank).collect()).into_iter().chain((ranked..bins).map(alone))
}
