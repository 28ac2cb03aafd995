//! The chance of a class at each total, counted on the training rows without class weights.

use std::collections::BTreeMap;

use super::growth::tuning::CURVE_ROWS;
use super::sample::Sample;
use crate::model::{Band, Risk};
use crate::separate::logistic::{Regression, probability};
use crate::validate::WeightSum;

/// A longer table of risks is joined where neighbours differ least.
const MOST_BANDS: usize = 24;
/// The prior's precision for the effect of a card's largest condition, in the curve behind its risks.
const CURVE_RIDGE: f64 = 0.1;

/// The size of a set of rows: first those outside a class, then those inside it.
#[derive(Clone, Copy, Default)]
pub struct Count([WeightSum; 2]);

impl Count {
    pub fn add_row(&mut self, sample: &Sample, row: usize, class: usize) {
        let is_case = sample.labels[row] as usize == class;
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

/// The chance at any total, which never falls. `ridge` is the prior's precision for the slope in log-odds.
pub fn logistic_curve(by_total: &BTreeMap<i64, Count>, ridge: f64) -> impl Fn(f64) -> f64 {
    let examples: Vec<f64> = by_total.keys().flat_map(|&total| [total as f64, 1.0]).collect();
    let classes: Vec<[f64; 2]> = by_total.values().map(|count| count.weights()).collect();
    let fit = |ridge: f64| {
        Regression { examples: &examples, classes: &classes, ridge }.fit(vec![0.0; 2], 1e-9, &|| false).coefficients
    };
    let coefficients =
        Some(fit(ridge)).filter(|coefficients| coefficients[0] >= 0.0).unwrap_or_else(|| vec![0.0, fit(1e30)[1]]);
    move |total| probability(coefficients[0] * total + coefficients[1])
}

/// The rows of some neighbouring totals.
struct Group {
    from: i64,
    count: Count,
}

/// Each total's rate leans on one logistic curve. Neighbours are joined until the risk rises from band to band.
/// No band reaches across the cut-off. `lowest` is the least total, and `largest` the most points of one condition.
pub fn bands(by_total: &BTreeMap<i64, Count>, lowest: i64, largest: i64, cutoff: Option<i64>) -> Vec<Band> {
    let curve = logistic_curve(by_total, CURVE_RIDGE * largest.pow(2) as f64);
    // Through two totals a curve says no more than their own rates do.
    let has_a_curve = by_total.len() > 2;
    let risk_of = if has_a_curve { Count::rate } else { Count::risk };
    let group = |(&from, count): (&i64, &Count)| {
        let risk = curve(from as f64);
        let prior = Count([1.0 - risk, risk].map(|chance| WeightSum::new(0, chance * CURVE_ROWS)));
        Group { from, count: if has_a_curve { count.joined(prior) } else { *count } }
    };
    let mut groups: Vec<Group> = by_total.iter().map(group).collect();
    let is_cut = |pair: &[Group]| cutoff.is_some_and(|cutoff| pair[0].from < cutoff && cutoff <= pair[1].from);
    loop {
        let difference = |pair: &[Group]| {
            let lower = pair[0].count;
            let upper = pair[1].count;
            let apart = lower.log_likelihood() + upper.log_likelihood() - lower.joined(upper).log_likelihood();
            if risk_of(upper).percent > risk_of(lower).percent { apart } else { -1.0 - apart }
        };
        let joinable = groups.windows(2).enumerate().filter(|(_, pair)| !is_cut(pair));
        let nearest = joinable.map(|(index, pair)| (difference(pair), index)).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, index)) = nearest.filter(|(difference, _)| *difference < -0.5 || groups.len() > MOST_BANDS) else {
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
