//! The points of a card for an amount, and the interval around its total.

use itertools::{Itertools, izip};

use super::draft::Draft;
use super::points::WholePoints;
use crate::decimal::compose;
use crate::learn::sample::Sample;
use crate::model::{AmountOutput, Margin, Unit};

/// Rounding the amounts may add this share to the squared error.
const ROUNDING_SHARE: f64 = 0.001;
/// An exact fit is rounded as if it left this share of the variance.
const LEAST_VARIANCE: f64 = 1e-15;
const COVERAGE: f64 = 0.95;
/// Errors often grow with the amount, so totals have margins of their own, as far as rows are enough to measure them.
const MOST_MARGINS: usize = 5;
const FEWEST_ROWS_A_MARGIN: f64 = 250.0;

/// The amount of each attribute, in whole units. All but the averages are multiples of the roundest step that loses
/// little.
pub fn round_amounts(draft: &Draft, sample: &Sample) -> (WholePoints, Unit) {
    let likelihood = &draft.cells.likelihood;
    let variance = likelihood.variance(draft.loss);
    let magnitude = |size: f64| size.abs().log10().clamp(-180.0, 180.0).floor() as i32;
    let widest = magnitude(draft.widest_span() * likelihood.spread);
    // Totals must stay exact in a double.
    let largest = sample.amounts.iter().fold(0.0, |largest, amount| amount.abs().max(largest));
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

/// The base that leaves no mean error, and margins from the errors of training. `points` are each row's, in units,
/// and `freedom` counts the degrees of freedom that were fitted.
pub fn amount_output(sample: &Sample, points: &[i64], unit: Unit, freedom: usize) -> (i64, AmountOutput) {
    let weights = &sample.weights.frequencies;
    let all: f64 = weights.iter().sum();
    let errors =
        sample.amounts.iter().zip(points).map(|(amount, &points)| amount / unit.0 - points as f64).collect_vec();
    let base = errors.iter().zip(weights).map(|(error, weight)| error * (weight / all)).sum::<f64>().round();
    // The points and their boundaries were fitted to the training rows, so new rows err more than those do.
    let freedom = freedom as f64 + 1.0;
    let widening = (all + freedom) / (all - freedom).max(all / 4.0);

    let mut rows = (0..sample.rows()).collect_vec();
    rows.sort_unstable_by_key(|&row| points[row]);
    let enough = (all / (MOST_MARGINS as f64 + 0.5)).max(FEWEST_ROWS_A_MARGIN);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut filled = enough;
    let mut left = all;
    for equals in rows.chunk_by(|&a, &b| points[a] == points[b]) {
        if groups.is_empty() || (filled >= enough && left >= enough) {
            groups.push(Vec::new());
            filled = 0.0;
        }
        let weight: f64 = equals.iter().map(|&row| weights[row]).sum();
        filled += weight;
        left -= weight;
        groups.last_mut().into_iter().for_each(|group| group.extend(equals));
    }
    let margin = |group: &Vec<usize>| {
        let mut own = group.iter().map(|&row| (errors[row] - base, weights[row])).collect_vec();
        own.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
        let tail = (1.0 - COVERAGE) / 2.0 * (own.iter().map(|(_, weight)| weight).sum::<f64>() + 1.0) - 1.0;
        let reach = |outermost_first: &mut dyn Iterator<Item = &(f64, f64)>, sign: f64| {
            let mut passed = 0.0;
            let mut within = outermost_first.filter(|(_, weight)| {
                passed += weight;
                passed > tail
            });
            rounded_up(within.next().map_or(0.0, |(error, _)| sign * error * widening))
        };
        Margin {
            from: unit.amount(base as i64 + points[group[0]]),
            below: unit.amount(reach(&mut own.iter(), -1.0)),
            above: unit.amount(reach(&mut own.iter().rev(), 1.0)),
            rows: group.iter().map(|&row| sample.repeats(row)).sum(),
        }
    };
    (base as i64, AmountOutput { unit, coverage: COVERAGE, margins: groups.iter().map(margin).collect() })
}

/// To a whole number of three significant digits, and at least 0.
fn rounded_up(units: f64) -> i64 {
    let whole = (units - 1e-6).ceil().min(1e15) as u64;
    whole.next_multiple_of(10_u64.pow(whole.checked_ilog10().unwrap_or(0).saturating_sub(2))) as i64
}
