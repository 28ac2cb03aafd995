//! What a card's totals stand for if the target has classes: a table of risks, or of each class's share.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::decimal::round_to_digits;
use crate::learn::growth::Derivatives;
use crate::learn::growth::tuning::MOST_RISKS;
use crate::learn::risk::{Count, Curve};
use crate::learn::sample::Sample;
use crate::learn::segments::{Segment, SegmentCount, best_runs};
use crate::model::{Band, Risk, RiskTable, Scaling, Softmax};
use crate::separate::logistic::probability;

/// What a model file may hold.
const MOST_SHARES: usize = 1000;
/// Beyond these, a risk on a scale is the least or the greatest that a model can hold.
const MOST_LOG_ODDS: f64 = 15.0;
/// The share of the class with the highest total.
const FULL_SHARE: f64 = 1000.0;
/// Totals whose log-odds lie closer than this always share a band.
const FINEST_BAND: f64 = 0.04;
/// This share of the rows is spread over all totals, so that those which training never had get fair bands too.
const SPREAD_SHARE: f64 = 0.02;
/// For each such row, what a band without training rows must gain. That is a step of about 0.35 in the log-odds.
const UNSEEN_BAND_PRICE: f64 = 0.015;
/// The least ridge on the slope of a risk curve, which keeps it finite if the points part the classes cleanly.
const LEAST_RIDGE: f64 = 1e-3;

/// A table of risks that follows one logistic curve in a card's total.
pub struct RiskCurve {
    pub table: RiskTable,
    /// The printed score is `base`, plus `per_point` for each point of the total.
    pub base: i64,
    pub per_point: i64,
    /// The log-loss of the training rows on the curve itself.
    pub loss: f64,
}

pub fn log_loss(by_total: &BTreeMap<i64, Count>, risk_at: impl Fn(i64) -> f64) -> f64 {
    let of_total = |(&total, count): (&i64, &Count)| {
        let ([others, cases], risk) = (count.weights(), risk_at(total).clamp(1e-300, 1.0 - 1e-16));
        -cases * risk.ln() - others * (-risk).ln_1p()
    };
    by_total.iter().map(of_total).sum()
}

/// The few bands of totals that lose least against the curve, each with its mean risk. `reachable` are the totals
/// that a row can have, and `ridge` is the prior's precision for the curve's slope.
pub fn in_bands(sample: &Sample, by_total: &BTreeMap<i64, Count>, reachable: &[i64], ridge: f64) -> RiskCurve {
    let curve = Curve::fitted(by_total, ridge.max(LEAST_RIDGE));
    // No table tells risks apart beyond these.
    let log_odds = |total: i64| curve.log_odds(total as f64).clamp(-12.0, 8.0);
    let all =
        Totals::new(by_total.iter().map(|(&total, count)| (total, count.weights().iter().sum())).collect(), reachable);
    let risk = |total: i64| curve.risk(total as f64);
    let bands = all.in_bands(log_odds, |total| risk(total) * (1.0 - risk(total)));
    let percents = bands.iter().map(|totals| (totals[0], readable_percent(100.0 * all.mean(totals, risk))));
    let table = tabulated(sample, by_total, percents, all.rising[all.rising.len() - 1]);
    RiskCurve { table, base: 0, per_point: 1, loss: log_loss(by_total, risk) }
}

/// The totals that a row can have, and how much each counts when they are joined into bands.
pub struct Totals {
    rising: Vec<i64>,
    /// The weight of each one's training rows.
    seen: BTreeMap<i64, f64>,
    /// The weight that each has beside that.
    spread: f64,
}

impl Totals {
    pub fn new(seen: BTreeMap<i64, f64>, reachable: &[i64]) -> Self {
        let rising = reachable.iter().chain(seen.keys()).copied().sorted().dedup().collect_vec();
        Self { spread: SPREAD_SHARE * seen.values().sum::<f64>() / rising.len() as f64, rising, seen }
    }

    fn seen(&self, total: i64) -> f64 {
        self.seen.get(&total).copied().unwrap_or(0.0)
    }

    fn weight(&self, total: i64) -> f64 {
        self.seen(total) + self.spread
    }

    /// The mean of a value over some totals.
    pub fn mean(&self, totals: &[i64], value: impl Fn(i64) -> f64) -> f64 {
        let sum: f64 = totals.iter().map(|&total| self.weight(total) * value(total)).sum();
        sum / totals.iter().map(|&total| self.weight(total)).sum::<f64>()
    }

    /// The totals in each of the few bands that lose least, if each band has one `score` for all its totals. `variance`
    /// is the curvature of one row's loss at a total.
    pub fn in_bands(&self, score: impl Fn(i64) -> f64, variance: impl Fn(i64) -> f64) -> Vec<Vec<i64>> {
        let step = |total: i64| (score(total) / FINEST_BAND).floor();
        let runs = self.rising.chunk_by(|&a, &b| step(a) == step(b)).collect_vec();
        let atom = |run: &&[i64]| {
            let mut atom = Segment { derivatives: Derivatives::none(1), weight: 0.0 };
            for &total in *run {
                let curvature = self.weight(total) * variance(total).max(1e-9);
                atom.weight += self.seen(total);
                atom.derivatives.add(&Derivatives { slopes: vec![curvature * score(total)], curvature });
            }
            atom
        };
        let count = SegmentCount { least: 1, most: MOST_RISKS };
        // Totals without training rows get a band of their own only if their risk is clearly another.
        let price = |_, weight: f64| if weight > 0.0 { 0.0 } else { UNSEEN_BAND_PRICE * self.spread };
        let firsts = best_runs(&runs.iter().map(atom).collect_vec(), count, price);
        firsts.into_iter().chain([runs.len()]).tuple_windows().map(|(first, end)| runs[first..end].concat()).collect()
    }
}

/// Two significant digits, from 0.001% up to 99%, and then 99.9%.
pub fn readable_percent(percent: f64) -> f64 {
    if percent >= 99.5 { 99.9 } else { round_to_digits(percent.max(0.001), 2) }
}

/// The curve that the scale prescribes, with the base that gives the right mean risk. `unit` is a point's log-odds.
pub fn on_a_scale(
    sample: &Sample,
    by_total: &BTreeMap<i64, Count>,
    reachable: &[i64],
    scaling: Scaling,
    unit: f64,
) -> RiskCurve {
    let [lowest, highest] = [reachable[0], reachable[reachable.len() - 1]];
    let excess = |intercept: f64| {
        let of_total = |(&total, count): (&i64, &Count)| {
            probability(intercept + unit * total as f64) * count.weights().iter().sum::<f64>() - count.weights()[1]
        };
        by_total.iter().map(of_total).sum::<f64>()
    };
    let mut ends = [-MOST_LOG_ODDS - unit * highest as f64, MOST_LOG_ODDS - unit * lowest as f64];
    for _ in 0..60 {
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(excess(middle) > 0.0)] = middle;
    }
    let base = scaling.score(ends[0]).round() as i64;
    let step = (unit / scaling.unit()).round() as i64;
    let percents = (lowest..=highest).map(|total| (total, scaling.percent(base - step * total)));
    let table = tabulated(sample, by_total, percents, highest).on_scale(scaling, base, step);
    let loss = log_loss(by_total, |total| probability(scaling.log_odds((base - step * total) as f64)));
    RiskCurve { table, base, per_point: -step, loss }
}

/// `percents` has the lowest total of each band with its risk, rising. Neighbours with the same risk are joined.
fn tabulated(
    sample: &Sample,
    by_total: &BTreeMap<i64, Count>,
    percents: impl Iterator<Item = (i64, f64)>,
    highest: i64,
) -> RiskTable {
    let distinct = percents.dedup_by(|(_, one), (_, other)| one == other).chain([(highest + 1, 0.0)]);
    let band = |((from, percent), (next, _)): ((i64, f64), (i64, f64))| {
        let count = by_total.range(from..next).fold(Count::default(), |sum, (_, &count)| sum.joined(count));
        Band { from, risk: Risk { percent, ..count.risk() } }
    };
    let bands = distinct.tuple_windows().map(band).collect_vec();
    let positive = sample.positive();
    let [negative_weight, positive_weight] = [1 - positive, positive].map(|class| sample.weights.by_class[class]);
    let is_positive =
        |band: &&Band| band.risk.probability() * positive_weight >= band.risk.complement() * negative_weight;
    RiskTable { cutoff: bands.iter().find(is_positive).map_or(highest + 1, |band| band.from), bands, scaling: None }
}

/// `unit` is a point's worth in log-odds, and no class can fall more than `furthest` points behind.
pub fn softmax(sample: &Sample, unit: f64, furthest: i64) -> Softmax {
    let shares = (0..=furthest).map(|behind| (FULL_SHARE * (-unit * behind as f64).exp()).round().max(1.0) as u32);
    Softmax {
        shares: shares.take_while_inclusive(|&share| share > 1).take(MOST_SHARES).collect(),
        bonus: from_zero(
            &sample.weights.by_class.iter().map(|weight| (weight.ln() / unit).round() as i64).collect_vec(),
        ),
        rows: (0..sample.rows()).map(|row| sample.repeats(row)).sum(),
    }
}

/// The same differences, with 0 as the least.
pub fn from_zero(points: &[i64]) -> Vec<i64> {
    let least = points.iter().copied().min().unwrap_or(0);
    points.iter().map(|points| points - least).collect()
}
