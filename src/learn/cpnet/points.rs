//! Small whole points for a hidden layer: by errors first where asked, then likelihood, then size.

use itertools::Itertools;

use super::hidden::{Hidden, RIDGE};
use super::problem::Problem;
use crate::learn::growth::tuning::{FINE_POINTS, POINT_PRICE};
use crate::separate::logistic::Regression;
use crate::separate::{Monitor, Weight};

/// Points are first sought up to this size, then up to twice it, and so on.
const SMALL: i64 = 5;
const LARGEST: i64 = 10_000;
/// Patterns times units that take a fraction of a millisecond.
const QUICK_RATING: usize = 1 << 16;

/// Points for each unit, and the least total that predicts the positive class.
#[derive(Clone, Debug)]
pub struct OutputWeights {
    pub points: Vec<i64>,
    pub cutoff: i64,
    pub errors: Weight,
    /// The loss of a logistic fit on the total, plus the price of the points.
    pub loss: f64,
}

impl OutputWeights {
    pub fn total(&self, pattern: &[f64]) -> i64 {
        total(&self.points, pattern)
    }

    pub fn is_positive(&self, pattern: &[f64]) -> bool {
        self.total(pattern) >= self.cutoff
    }
}

fn total(points: &[i64], pattern: &[f64]) -> i64 {
    points.iter().zip(pattern).map(|(points, bit)| points * *bit as i64).sum()
}

pub struct PointSearch<'a> {
    problem: &'a Problem<'a>,
    hidden: &'a Hidden,
    /// For each pattern, the signed weight of its negative and of its positive rows.
    weights: &'a [[Weight; 2]],
}

impl<'a> PointSearch<'a> {
    pub fn new(problem: &'a Problem<'a>, hidden: &'a Hidden, weights: &'a [[Weight; 2]]) -> Self {
        Self { problem, hidden, weights }
    }

    pub fn is_constrained(&self) -> bool {
        self.problem.settings.max_points.is_some()
            || self.hidden.units.iter().any(|unit| unit.is_directed || unit.is_required)
    }

    /// Whether time is up, and rating a set of points takes too long to go on.
    fn must_stop(&self) -> bool {
        self.hidden.patterns.len() > QUICK_RATING && self.problem.stage.should_stop()
    }

    fn largest(&self) -> i64 {
        self.problem.settings.max_points.unwrap_or(LARGEST)
    }

    /// The points that rank the rows best, whatever their errors.
    pub fn likeliest(&self) -> OutputWeights {
        let slopes = &self.hidden.fit.coefficients[..self.hidden.units.len()];
        self.best_up_to(SMALL.min(self.largest()), &[slopes.to_vec()], Weight::MAX)
    }

    /// The likeliest small points found that make at most `target` errors, as `exact` does. Where limits
    /// allow none, those with the fewest.
    pub fn as_few_errors(&self, target: Weight, exact: &[f64], mut best: OutputWeights) -> OutputWeights {
        let slopes = unit_scale(&self.hidden.fit.coefficients[..exact.len()]);
        let exact = unit_scale(exact);
        let blends = [0.0, 0.25, 0.5, 0.75, 1.0]
            .map(|share| slopes.iter().zip(&exact).map(|(slope, exact)| slope + share * (exact - slope)).collect_vec());
        let limit = if self.is_constrained() { self.largest().min(4 * SMALL) } else { LARGEST };
        for cap in std::iter::successors(Some(SMALL.min(limit)), |&cap| (cap < limit).then(|| (2 * cap).min(limit))) {
            let found = self.best_up_to(cap, &blends, target);
            if found.errors.max(target) < best.errors || (found.errors <= target && found.loss < best.loss) {
                best = found;
            }
            if (best.errors <= target && cap >= FINE_POINTS) || self.must_stop() {
                break;
            }
        }
        best
    }

    /// Rounds each direction at several scales, and climbs from the best few by single points.
    fn best_up_to(&self, cap: i64, directions: &[Vec<f64>], target: Weight) -> OutputWeights {
        let rank = |card: &OutputWeights| (card.errors.max(target), card.loss);
        let order =
            |a: &OutputWeights, b: &OutputWeights| rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1));
        let tops = (1..=10).map(|tenths| (cap * tenths).div_euclid(10).max(1)).dedup();
        let seeds =
            directions.iter().cartesian_product(tops).map(|(direction, top)| self.rounded(direction, top)).unique();
        let seeds = seeds.collect_vec().into_iter().rev().take_while_inclusive(|_| !self.must_stop());
        let seeds = seeds.map(|points| self.card(points)).collect_vec().into_iter().rev().sorted_by(order).take(3);
        let climb = |mut card: OutputWeights| {
            while !self.problem.stage.should_stop() {
                let moves = (0..card.points.len())
                    .cartesian_product([-1, 1])
                    .filter_map(|(unit, by)| self.moved(&card.points, unit, by, cap))
                    .take_while(|_| !self.must_stop());
                let Some(better) =
                    moves.map(|points| self.card(points)).min_by(order).filter(|moved| order(moved, &card).is_lt())
                else {
                    break;
                };
                card = better;
            }
            card
        };
        let best = seeds.map(climb).min_by(order).expect("there is a direction and a scale");
        let divisor = best.points.iter().copied().fold(0, num_integer::gcd);
        if divisor > 1 { self.card(best.points.iter().map(|points| points / divisor).collect()) } else { best }
    }

    /// The direction with its largest entry at `top`, made to keep all limits.
    fn rounded(&self, direction: &[f64], top: i64) -> Vec<i64> {
        let units = &self.hidden.units;
        let allowed = direction
            .iter()
            .zip(units)
            .map(|(&weight, unit)| if unit.is_directed { weight.max(0.0) } else { weight })
            .collect_vec();
        let mut points = vec![0; units.len()];
        let by_claim = |&a: &usize, &b: &usize| {
            units[b].is_required.cmp(&units[a].is_required).then(allowed[b].abs().total_cmp(&allowed[a].abs()))
        };
        let scaled = unit_scale(&allowed);
        for unit in (0..units.len()).sorted_by(by_claim).take(self.problem.settings.max_output_weights) {
            points[unit] = (scaled[unit] * top as f64).round() as i64;
            if points[unit] == 0 && units[unit].is_required {
                points[unit] = if allowed[unit] < 0.0 { -1 } else { 1 };
            }
        }
        points
    }

    fn moved(&self, points: &[i64], unit: usize, by: i64, cap: i64) -> Option<Vec<i64>> {
        let mut points = points.to_vec();
        points[unit] += by;
        let new = points[unit];
        let unit = &self.hidden.units[unit];
        let is_allowed = new.abs() <= cap && (new >= 0 || !unit.is_directed) && (new != 0 || !unit.is_required);
        (is_allowed && points.iter().filter(|points| **points != 0).count() <= self.problem.settings.max_output_weights)
            .then_some(points)
    }

    /// Finds the cut-off with the fewest errors. Of equals, it takes the one nearest to even odds.
    pub fn card(&self, points: Vec<i64>) -> OutputWeights {
        let mut by_total: Vec<(i64, usize)> =
            (0..self.weights.len()).map(|pattern| (total(&points, self.hidden.pattern(pattern)), pattern)).collect();
        by_total.sort_unstable();
        let mut places = Vec::new();
        let mut classes = Vec::new();
        let mut net_weights = Vec::new();
        for patterns in by_total.chunk_by(|a, b| a.0 == b.0) {
            places.extend([patterns[0].0 as f64, 1.0]);
            classes.push(
                [0, 1].map(|side| patterns.iter().map(|&(_, pattern)| self.hidden.classes[pattern][side]).sum::<f64>()),
            );
            net_weights.push((
                patterns[0].0,
                patterns
                    .iter()
                    .map(|&(_, pattern)| self.weights[pattern][0] + self.weights[pattern][1])
                    .sum::<Weight>(),
            ));
        }
        let regression = Regression {
            examples: &places,
            classes: &classes,
            ridge: RIDGE * points.iter().map(|points| points * points).sum::<i64>() as f64,
        };
        let fit = regression.fit(vec![0.0; 2], 1e-3, &|| false);
        let even_odds = -fit.coefficients[1] / fit.coefficients[0].max(1e-9) + 0.5;

        let [lowest, highest] =
            [i64::min, i64::max].map(|side| points.iter().map(|&points| side(points, 0)).sum::<i64>());
        let mut errors: Weight = self.weights.iter().map(|weights| -weights[0]).sum();
        let mut cutoffs = vec![(errors, lowest)];
        for (index, &(total, net)) in net_weights.iter().enumerate() {
            errors += net;
            cutoffs.push((
                errors,
                net_weights
                    .get(index + 1)
                    .map_or(highest + 1, |&(next, _)| (even_odds.round() as i64).clamp(total + 1, next)),
            ));
        }
        let distance = |cutoff: i64| (cutoff as f64 - even_odds).abs();
        let (errors, cutoff) = cutoffs
            .into_iter()
            .min_by(|a, b| a.0.cmp(&b.0).then(distance(a.1).total_cmp(&distance(b.1))))
            .unwrap_or_default();
        // Points that rank the rows backwards are no better than none.
        let loss = if fit.coefficients[0] < 0.0 {
            f64::MAX
        } else {
            fit.loss + POINT_PRICE * points.iter().map(|points| points.abs()).sum::<i64>() as f64
        };
        OutputWeights { points, cutoff, errors, loss }
    }
}

fn unit_scale(direction: &[f64]) -> Vec<f64> {
    let largest = direction.iter().fold(f64::MIN_POSITIVE, |largest, weight| largest.max(weight.abs()));
    direction.iter().map(|weight| weight / largest).collect()
}
