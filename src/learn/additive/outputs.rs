//! What a card's totals stand for: a risk, shares of several classes, or an amount with its interval.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::learn::risk::{self, Count};
use crate::learn::sample::Sample;
use crate::model::{AmountOutput, Band, Margin, Risk, RiskTable, Scaling, Softmax, Unit};
use crate::separate::logistic::probability;

/// What a model file may hold.
const MOST_BANDS: usize = 1000;
/// Beyond these, a risk prints as the least or the greatest that there is.
const MOST_LOG_ODDS: f64 = 15.0;
/// The share of the class with the highest total.
const FULL_SHARE: f64 = 1000.0;

const COVERAGE: f64 = 0.95;
/// Errors often grow with the amount, so totals have margins of their own, as far as rows are enough to measure them.
const MOST_MARGINS: usize = 5;
const FEWEST_ROWS_A_MARGIN: f64 = 250.0;

/// One logistic curve in the total. `ridge` is the prior's precision for its slope.
pub fn risk_curve(sample: &Sample, totals: &[i64], range: [i64; 2], ridge: f64) -> RiskTable {
    let by_total = risk::by_total(sample, totals, sample.positive());
    tabulated(sample, &by_total, range, risk::logistic_curve(&by_total, ridge), 1)
}

/// The curve that the scale prescribes, with the base that gives the right mean risk. `unit` is a point's log-odds.
/// Also returns that base, and the step by which the score falls for each point.
pub fn scaled_curve(
    sample: &Sample,
    totals: &[i64],
    range: [i64; 2],
    scaling: Scaling,
    unit: f64,
) -> (RiskTable, [i64; 2]) {
    let by_total = risk::by_total(sample, totals, sample.positive());
    let excess = |intercept: f64| {
        let of_total = |(&total, count): (&i64, &Count)| {
            probability(intercept + unit * total as f64) * count.weights().iter().sum::<f64>() - count.weights()[1]
        };
        by_total.iter().map(of_total).sum::<f64>()
    };
    let mut ends = [-MOST_LOG_ODDS - unit * range[1] as f64, MOST_LOG_ODDS - unit * range[0] as f64];
    for _ in 0..60 {
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(excess(middle) > 0.0)] = middle;
    }
    let base = scaling.score(ends[0]).round() as i64;
    let step = (unit / scaling.unit()).round() as i64;
    let risk_at = |total: f64| probability(scaling.log_odds(base as f64 - step as f64 * total));
    (tabulated(sample, &by_total, range, risk_at, step).on_scale(scaling, base, step), [base, step])
}

fn tabulated(
    sample: &Sample,
    by_total: &BTreeMap<i64, Count>,
    [lowest, highest]: [i64; 2],
    risk_at: impl Fn(f64) -> f64,
    step: i64,
) -> RiskTable {
    let positive = sample.positive();
    let width = ((highest - lowest + 1) as usize).div_ceil(MOST_BANDS);
    let starts = (lowest..=highest).step_by(width).collect_vec();
    let percents = starts.iter().map(|&from| 100.0 * risk_at(from as f64 + (width - 1) as f64 / 2.0)).collect_vec();
    let mut bands: Vec<Band> = Vec::new();
    for (index, &from) in starts.iter().enumerate() {
        let count =
            by_total.range(from..from + width as i64).fold(Count::default(), |sum, (_, &count)| sum.joined(count));
        let Risk { rows, cases, .. } = count.risk();
        let percent = printed_percent(&percents, index, step);
        match bands.last_mut() {
            Some(Band { risk, .. }) if risk.percent >= percent => {
                *risk = Risk { rows: risk.rows + rows, cases: risk.cases + cases, ..*risk }
            }
            _ => bands.push(Band { from, risk: Risk { percent, rows, cases } }),
        }
    }
    let [negative_weight, positive_weight] = [1 - positive, positive].map(|class| sample.weights.by_class[class]);
    let is_positive =
        |band: &&Band| band.risk.probability() * positive_weight >= band.risk.complement() * negative_weight;
    RiskTable { cutoff: bands.iter().find(is_positive).map_or(highest + 1, |band| band.from), bands, scaling: None }
}

/// With the fewest decimals that keep it well apart from its neighbours, and from 0 and 100. On a scale it is as near
/// as if each of the `step` scores up to a neighbour had its own.
fn printed_percent(percents: &[f64], index: usize, step: i64) -> f64 {
    let percent = percents[index];
    let steps = percents[index.saturating_sub(1)..].iter().take(3).tuple_windows().map(|(below, above)| above - below);
    let room = steps.fold(percent.min(100.0 - percent) / 5.0, f64::min) / step as f64;
    let per_percent =
        [1.0, 10.0, 100.0, 1000.0].into_iter().find(|per_percent| room * per_percent >= 1.5).unwrap_or(1e4);
    (percent * per_percent).round().clamp(1.0, 100.0 * per_percent - 1.0) / per_percent
}

/// `unit` is a point's worth in log-odds, and no class can fall more than `furthest` points behind.
pub fn softmax(sample: &Sample, unit: f64, furthest: i64) -> Softmax {
    let shares = (0..=furthest).map(|behind| (FULL_SHARE * (-unit * behind as f64).exp()).round().max(1.0) as u32);
    Softmax {
        shares: shares.take_while_inclusive(|&share| share > 1).take(MOST_BANDS).collect(),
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

/// The base that leaves no mean error, and margins from the errors of training. `points` are each row's, in units.
pub fn amount_output(sample: &Sample, points: &[i64], unit: Unit, lines: usize) -> (i64, AmountOutput) {
    let weights = &sample.weights.frequencies;
    let all: f64 = weights.iter().sum();
    let errors =
        sample.amounts.iter().zip(points).map(|(amount, &points)| amount / unit.0 - points as f64).collect_vec();
    let base = errors.iter().zip(weights).map(|(error, weight)| error * (weight / all)).sum::<f64>().round();
    // A line is fitted in its place and its height, so new rows err more than the training rows do.
    let freedom = 2.0 * lines as f64 + 1.0;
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
