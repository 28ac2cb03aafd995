//! The points of a card for an amount.

use itertools::{Itertools, izip};

use super::draft::Draft;
use super::points::WholePoints;
use crate::decimal::compose;
use crate::learn::sample::Sample;
use crate::model::Unit;

/// Rounding the amounts may add this share to the squared error.
const ROUNDING_SHARE: f64 = 0.001;
/// An exact fit is rounded as if it left this share of the variance.
const LEAST_VARIANCE: f64 = 1e-15;

/// The amount of each attribute, in whole units. All but the averages are multiples of the roundest step that loses
/// little.
pub fn round_amounts(draft: &Draft, sample: &Sample) -> (WholePoints, Unit) {
    let likelihood = &draft.cells.likelihood;
    let variance = likelihood.variance(draft.loss);
    let magnitude = |size: f64| size.abs().log10().clamp(-180.0, 180.0).floor() as i32;
    let widest = magnitude(draft.widest_span() * likelihood.spread);
    // Totals must stay exact in a double.
    let largest = sample.outcomes.amounts.iter().fold(0.0, |largest, amount| amount.abs().max(largest));
    let finest = (magnitude(largest) - 13).max(widest - 8);
    let steps = (finest..=widest.max(finest)).rev().cartesian_product([5, 2, 1]);
    let rounded = |(exponent, digit): (i32, i64)| {
        (WholePoints::new(draft, compose(digit, exponent) / likelihood.spread, i64::MAX), exponent, digit)
    };
    let allowed = ROUNDING_SHARE * 0.5 * likelihood.total_weight * variance.max(LEAST_VARIANCE);
    let close = steps.map(rounded).find_or_last(|(points, ..)| points.loss <= allowed);
    let (mut points, exponent, digit) = close.expect("there is a step");

    // The base and the intervals need a finer unit than the points do, and so may an average.
    let noise = likelihood.spread * variance.max(LEAST_VARIANCE).sqrt();
    let unit_exponent = (exponent - 1).min(magnitude(noise) - 1).max(finest);
    let step = digit * 10_i64.pow((exponent - unit_exponent) as u32);
    points.columns.iter_mut().flatten().flatten().for_each(|own| *own *= step);
    points.settle_averages(draft);
    for (column, by_output) in izip!(&draft.columns, &mut points.columns) {
        let span = by_output[0].iter().copied().max().unwrap_or(0);
        let grain = step.min(10_i64.pow((span / 10).max(1).ilog10()));
        let averages = izip!(&mut by_output[0], &column.is_average).filter(|(_, is_average)| **is_average);
        averages.for_each(|(own, _)| *own = (*own + grain / 2) / grain * grain);
    }
    (points, Unit(compose(1, unit_exponent)))
}
