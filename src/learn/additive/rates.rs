//! What a card's totals stand for if the target is a rate, and the dispersion by which its lines are priced.

use itertools::{Itertools, izip};

use crate::decimal::round_to_digits;
use crate::learn::sample::Sample;
use crate::model::{RateBand, RateTable, band_at};
use crate::validate::{Outcomes, deviance};

/// What a model file may hold. On a card with more totals, neighbours share a rate.
const MOST_BANDS: i64 = 1000;

/// Each row's factor, against the highest total's.
fn factors(totals: &[i64], per_point: f64) -> (i64, impl Iterator<Item = f64> + Clone) {
    let (highest, unit) = (totals.iter().copied().max().unwrap_or(0), per_point.ln());
    (highest, totals.iter().map(move |total| (unit * (total - highest) as f64).exp()))
}

/// The rate at the highest of the rows' totals, such that as much is expected as was observed.
fn balanced_rate(sample: &Sample, factors: impl Iterator<Item = f64>) -> f64 {
    let (Outcomes { amounts, exposures, .. }, weights) = (&sample.outcomes, &sample.weights.frequencies);
    let observed: f64 = izip!(amounts, weights).map(|(amount, weight)| amount * weight).sum();
    let exposure: f64 = izip!(exposures, weights, factors).map(|(own, weight, factor)| own * weight * factor).sum();
    // A fold may have no event. Half of one keeps its rate above 0.
    (if observed > 0.0 { observed } else { 0.5 }) / exposure.max(f64::MIN_POSITIVE)
}

/// A rate of three digits for each total from the least to the greatest that is `reachable`.
pub fn table(sample: &Sample, totals: &[i64], reachable: &[i64], per_point: f64) -> RateTable {
    let (highest, factors) = factors(totals, per_point);
    let top = balanced_rate(sample, factors);
    let [first, last] = [reachable[0], reachable[reachable.len() - 1]];
    let stride = (last - first) / MOST_BANDS + 1;
    let band = |from: i64| {
        let rate = top * per_point.powf((from - highest) as f64 + (stride - 1) as f64 / 2.0);
        RateBand { from, rate: round_to_digits(rate.clamp(1e-200, 1e200), 3), rows: 0 }
    };
    let bands = (first..=last).step_by(stride as usize).map(band).dedup_by(|a, b| a.rate == b.rate);
    let mut table = RateTable { per_point, bands: bands.collect() };
    count_rate_rows(&mut table, sample, totals);
    table
}

pub fn count_rate_rows(table: &mut RateTable, sample: &Sample, totals: &[i64]) {
    table.bands.iter_mut().for_each(|band| band.rows = 0);
    for (row, &total) in totals.iter().enumerate() {
        let band = band_at(&table.bands, 1, total);
        table.bands[band].rows += sample.repeats(row);
    }
}

/// The deviance for each unit of exposure: by the printed rates or by the curve behind them, whichever is more.
pub fn loss(sample: &Sample, table: &RateTable, totals: &[i64]) -> f64 {
    let (Outcomes { amounts, exposures, .. }, weights) = (&sample.outcomes, &sample.weights.frequencies);
    let (_, factors) = factors(totals, table.per_point);
    let top = balanced_rate(sample, factors.clone());
    let [mut printed, mut on_curve, mut all] = [0.0; 3];
    for (&total, factor, &amount, exposure, weight) in izip!(totals, factors, amounts, exposures, weights) {
        printed += weight * deviance(amount, exposure * table.band(total).rate);
        on_curve += weight * deviance(amount, exposure * top * factor);
        all += weight * exposure;
    }
    (printed.max(on_curve) / all.max(f64::MIN_POSITIVE)).clamp(0.0, f64::MAX)
}

/// The variance of the targets around these rates' means, over those means. `fitted` counts the rates' parameters.
/// None if the rows leave no variance to measure.
pub fn dispersion(sample: &Sample, rates: impl Iterator<Item = f64>, fitted: usize) -> Option<f64> {
    let (Outcomes { amounts, exposures, .. }, weights) = (&sample.outcomes, &sample.weights.frequencies);
    let [mut squares, mut means, mut rows] = [0.0; 3];
    for (rate, amount, exposure, weight) in izip!(rates, amounts, exposures, weights) {
        squares += weight * (amount - rate * exposure).powi(2);
        means += weight * rate * exposure;
        rows += weight;
    }
    Some(squares / means * rows / (rows - fitted as f64)).filter(|own| own.is_normal() && *own > 0.0)
}

/// That around one rate for all rows.
pub fn dispersion_without_lines(sample: &Sample) -> f64 {
    let rate = balanced_rate(sample, std::iter::repeat(1.0));
    let mean = sample.outcomes.amounts.iter().sum::<f64>() / sample.rows() as f64;
    // Where all rows have one rate, only rounding is left, and no line should be fitted to that.
    dispersion(sample, std::iter::repeat(rate), 1).unwrap_or(1.0).max(1e-6 * mean)
}
