//! The chance of a class at each total, counted on the training rows without class weights.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::growth::tuning::{CURVE_ROWS, MOST_RISKS};
use super::sample::Sample;
use crate::model::{Band, Risk};
use crate::separate::logistic::{Regression, probability};
use crate::validate::{FollowUp, WeightSum};

/// Of more totals that a card can reach, only an even spread is listed.
const MOST_TOTALS: usize = 4096;
/// The same for the totals that no training row has.
const MOST_UNSEEN_TOTALS: usize = 64;
/// Such totals get a band of their own from this step in log-odds, or from one that the card spans only so many of.
const CLEAR_STEP: f64 = 0.35;
const MOST_UNSEEN_STEPS: f64 = 8.0;
/// The prior's precision for the effect of a card's largest condition, in the curve behind its risks.
const CURVE_RIDGE: f64 = 0.1;

/// The size of a set of rows: first those outside a class, then those inside it.
#[derive(Clone, Copy, Default)]
pub struct Count([WeightSum; 2]);

impl Count {
    pub fn add_row(&mut self, sample: &Sample, row: usize, class: usize) {
        let is_case = sample.outcomes.labels[row] as usize == class;
        self.0[usize::from(is_case)] += WeightSum::new(sample.repeats(row), sample.weights.frequencies[row]);
    }

    pub fn joined(self, other: Self) -> Self {
        Self([0, 1].map(|side| self.0[side] + other.0[side]))
    }

    /// The weight outside and inside the class.
    pub fn weights(self) -> [f64; 2] {
        self.0.map(|side| side.weight)
    }

    /// The share of the class. Half a row is added to each side, so that it is never 0 or 100%.
    pub fn risk(self) -> Risk {
        let percent = 100.0 * (self.weights()[1] + 0.5) / (self.weights()[0] + self.weights()[1] + 1.0);
        self.with_percent(percent, 2.0)
    }

    /// Rounds to a whole percent, or to one decimal within `edge` of 0 or 100.
    fn with_percent(self, percent: f64, edge: f64) -> Risk {
        let is_central = (edge..=100.0 - edge).contains(&percent);
        let percent = if is_central { percent.round() } else { (percent * 10.0).round().clamp(1.0, 999.0) / 10.0 };
        Risk { percent, rows: self.0[0].rows + self.0[1].rows, cases: self.0[1].rows }
    }

    fn rate(self) -> Risk {
        self.with_percent(100.0 * self.weights()[1] / (self.weights()[0] + self.weights()[1]), 10.0)
    }

    fn log_likelihood(self) -> f64 {
        let total = self.weights()[0] + self.weights()[1];
        self.weights().iter().filter(|weight| **weight > 0.0).map(|weight| weight * (weight / total).ln()).sum()
    }
}

pub fn by_total(sample: &Sample, totals: &[i64], class: usize) -> BTreeMap<i64, Count> {
    let mut counts: foldhash::HashMap<i64, Count> = foldhash::HashMap::default();
    totals.iter().enumerate().for_each(|(row, &total)| counts.entry(total).or_default().add_row(sample, row, class));
    counts.into_iter().collect()
}

/// For a time to an event: the rows whose outcome at the horizon is known, weighted to stand for the others too.
pub fn by_total_at(sample: &Sample, totals: &[i64], horizon: f64) -> BTreeMap<i64, Count> {
    let mut counts: foldhash::HashMap<i64, Count> = foldhash::HashMap::default();
    FollowUp::new(&sample.outcomes, &sample.row_weights, |row| row as u32).for_each_known(
        horizon,
        |own, is_case, size| {
            counts.entry(totals[own.group as usize]).or_default().0[usize::from(is_case)] += size;
        },
    );
    counts.into_iter().collect()
}

/// The totals that a card can reach, rising, with both ends. `points` has each characteristic's.
pub fn reachable_totals<'a>(points: impl Iterator<Item = &'a Vec<i64>>) -> Vec<i64> {
    points.fold(vec![0], |totals, points| {
        let sums = points.iter().unique().flat_map(|own| totals.iter().map(move |total| total + own));
        evenly_spread(sums.sorted().dedup().collect(), MOST_TOTALS)
    })
}

/// About `most` of the values, with the first and the last.
fn evenly_spread(values: Vec<i64>, most: usize) -> Vec<i64> {
    values.iter().step_by(values.len() / most + 1).chain(values.last()).copied().dedup().collect()
}

/// A logistic curve in a card's total. It never falls.
#[derive(Clone, Copy)]
pub struct Curve {
    /// In log-odds.
    pub slope: f64,
    pub intercept: f64,
}

impl Curve {
    /// `ridge` is the prior's precision for the slope.
    pub fn fitted(by_total: &BTreeMap<i64, Count>, ridge: f64) -> Self {
        let examples: Vec<f64> = by_total.keys().flat_map(|&total| [total as f64, 1.0]).collect();
        let classes: Vec<[f64; 2]> = by_total.values().map(|count| count.weights()).collect();
        let fit = |ridge: f64| {
            Regression { examples: &examples, classes: &classes, ridge }.fit(vec![0.0; 2], 1e-9, &|| false).coefficients
        };
        match fit(ridge)[..] {
            [slope, intercept] if slope >= 0.0 => Self { slope, intercept },
            _ => Self { slope: 0.0, intercept: fit(1e30)[1] },
        }
    }

    /// For a card of conditions, the largest of which has so many points.
    pub fn for_conditions(by_total: &BTreeMap<i64, Count>, largest: i64) -> Self {
        Self::fitted(by_total, CURVE_RIDGE * largest.pow(2) as f64)
    }

    pub fn log_odds(self, total: f64) -> f64 {
        self.slope * total + self.intercept
    }

    pub fn risk(self, total: f64) -> f64 {
        probability(self.log_odds(total))
    }

    /// The log-loss of some rows with this total.
    pub fn loss(self, total: f64, count: Count) -> f64 {
        let log_odds = self.log_odds(total);
        let [others, cases] = count.weights();
        (others + cases) * (log_odds.max(0.0) + (-log_odds.abs()).exp().ln_1p()) - cases * log_odds
    }
}

/// The rows of some neighbouring totals.
struct Group {
    from: i64,
    count: Count,
}

/// Each total's rate leans on one logistic curve. Neighbours are joined until the risk rises from band to band, and
/// where they differ least until the table is short. No band reaches across the cut-off. `reachable` are the totals
/// that a row can have, and `largest` is the most points of one condition.
pub fn bands(by_total: &BTreeMap<i64, Count>, reachable: &[i64], largest: i64, cutoff: Option<i64>) -> Vec<Band> {
    let curve = Curve::for_conditions(by_total, largest);
    // Through two totals a curve says no more than their own rates do.
    let has_a_curve = by_total.len() > 2;
    let risk_of = if has_a_curve { Count::rate } else { Count::risk };
    let on_curve = |total: i64, rows: f64| {
        let risk = curve.risk(total as f64);
        Count([1.0 - risk, risk].map(|chance| WeightSum::new(0, chance * rows)))
    };
    let seen = by_total.iter().map(|(&from, count)| Group {
        from,
        count: if has_a_curve { count.joined(on_curve(from, CURVE_ROWS)) } else { *count },
    });
    // An unknown value gives totals between those of training, which must not get the risk of the one below.
    let lies_between = |total: &i64| {
        !by_total.contains_key(total)
            && by_total.range(..total).next().is_some()
            && by_total.range(total..).next().is_some()
    };
    let unseen = evenly_spread(reachable.iter().copied().filter(lies_between).collect(), MOST_UNSEEN_TOTALS);
    let rows = CURVE_ROWS / unseen.len() as f64;
    let unseen = unseen.into_iter().map(|from| Group { from, count: on_curve(from, rows) });
    let mut groups = seen.chain(unseen).sorted_by_key(|group| group.from).collect_vec();
    let lowest = reachable[0];
    let span = curve.slope * (reachable[reachable.len() - 1] - lowest) as f64;
    let clear_step = CLEAR_STEP.max(span / MOST_UNSEEN_STEPS);
    let is_cut = |pair: &[Group]| cutoff.is_some_and(|cutoff| pair[0].from < cutoff && cutoff <= pair[1].from);
    loop {
        let difference = |pair: &[Group]| {
            let lower = pair[0].count;
            let upper = pair[1].count;
            let apart = lower.log_likelihood() + upper.log_likelihood() - lower.joined(upper).log_likelihood();
            let [low, high] = [lower, upper].map(risk_of);
            let log_odds_ratio = (high.probability() * low.complement() / (low.probability() * high.complement())).ln();
            match low.rows.min(high.rows) {
                _ if high.percent <= low.percent => -2.0 - apart,
                // Totals without rows keep a band of their own only if its risk is clearly another.
                0 if log_odds_ratio < clear_step => (log_odds_ratio - clear_step) / clear_step - 1.0,
                _ => apart,
            }
        };
        let joinable = groups.windows(2).enumerate().filter(|(_, pair)| !is_cut(pair));
        let nearest = joinable.map(|(index, pair)| (difference(pair), index)).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, index)) = nearest.filter(|(difference, _)| *difference < -0.5 || groups.len() > MOST_RISKS) else {
            break;
        };
        groups[index].count = groups[index].count.joined(groups.remove(index + 1).count);
    }
    let mut bands: Vec<Band> = Vec::new();
    for (index, &Group { from: total, count }) in groups.iter().enumerate() {
        let from = if index == 0 { lowest } else { cutoff.filter(|_| is_cut(&groups[index - 1..])).unwrap_or(total) };
        let floor = bands.last().map_or(0.0, |before| before.risk.percent);
        bands.push(Band { from, risk: Risk { percent: risk_of(count).percent.max(floor), ..risk_of(count) } });
    }
    bands
}
