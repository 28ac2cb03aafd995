//! Conditions that promise to explain what a logistic fit leaves over.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Finder, Reach, category, number};
use crate::decimal::Decimal;
use crate::learn::knob;
use crate::learn::plain::{Grid, rounded_pairs};
use crate::learn::request::Direction;
use crate::learn::weights::Scale;
use crate::model::{Comparison, Condition};
use crate::separate::Weight;
use crate::separate::plane::Axis;

/// The slope and the curvature of the log-likelihood in each row's score.
pub struct Residuals {
    pub(super) by_row: Vec<[f64; 2]>,
    total: [f64; 2],
    ridge: f64,
}

/// A condition worth fitting. Both figures are in nats of log-likelihood.
#[derive(Clone, Debug)]
pub struct Lead {
    pub condition: Condition,
    /// What one Newton step would gain with it.
    pub promise: f64,
    /// What picking it out of so many would gain on noise alone.
    pub price: f64,
}

impl Residuals {
    pub fn new(by_row: Vec<[f64; 2]>, ridge: f64) -> Self {
        let total = by_row.iter().fold([0.0; 2], |sum, row| [sum[0] + row[0], sum[1] + row[1]]);
        Self { by_row, total, ridge }
    }

    /// The slopes as whole row weights, for the exact searches.
    pub fn as_weights(&self) -> (Vec<Weight>, Scale) {
        let largest = self.by_row.iter().fold(f64::MIN_POSITIVE, |largest, row| largest.max(row[0].abs()));
        let per_unit = f64::from(1 << 16) / largest;
        let weights =
            self.by_row.iter().map(|row| crate::decimal::nearest_whole(row[0] * per_unit) as Weight).collect_vec();
        let scale = Scale { total: weights.iter().map(|weight| weight.abs()).sum(), per_unit };
        (weights, scale)
    }

    /// For rows with these sums, with the intercept free to follow. Negative if they lean to the negative class.
    #[inline]
    pub(super) fn promise(&self, [slope, curvature]: [f64; 2]) -> f64 {
        let share = curvature / (self.total[1] + f64::MIN_POSITIVE);
        let excess = slope - share * self.total[0];
        0.5 * excess * excess.abs() / ((curvature * (1.0 - share)).max(0.0) + self.ridge)
    }
}

impl Finder<'_> {
    /// The likeliest conditions on each column.
    pub fn single_leads(&self, residuals: &Residuals, reach: Reach) -> Vec<Lead> {
        let on_column = |feature: usize| {
            let column = &self.sample.columns[feature];
            let mut leads = match self.axis(feature) {
                Some(axis) => {
                    let likely = number::likely_cut(axis, residuals, self.direction(feature));
                    Vec::from_iter(likely.map(|(cut, promise, price)| Lead {
                        condition: self.single(feature, axis, cut),
                        promise,
                        price,
                    }))
                }
                None if column.field.is_number() => Vec::new(),
                None => category::likely_sets(column, feature, residuals, reach.max_terms),
            };
            if self.has_missing[feature] {
                let lacking = column.values.iter().zip(&residuals.by_row).filter(|(value, _)| value.is_nan());
                let sums = lacking.fold([0.0; 2], |sum, (_, row)| [sum[0] + row[0], sum[1] + row[1]]);
                leads.insert(
                    0,
                    Lead {
                        condition: Condition::Missing { feature },
                        promise: residuals.promise(sums).abs(),
                        price: 0.0,
                    },
                );
            }
            leads.iter_mut().for_each(|lead| lead.price += self.column_price());
            leads
        };
        (0..self.sample.columns.len())
            .into_par_iter()
            .filter(|&feature| reach.admits(&[feature]))
            .flat_map_iter(on_column)
            .collect()
    }

    fn column_price(&self) -> f64 {
        (self.sample.columns.len() as f64).ln()
    }

    /// A pair as an exact search found it, and its roundings. A reader pays for each digit, and
    /// most digits only fit noise, so each has a price.
    pub fn pair_leads(&self, exact: &Condition, residuals: &Residuals) -> Vec<Lead> {
        let Condition::Threshold { terms, comparison, .. } = exact else { return Vec::new() };
        let [first, second] = terms[..] else { return Vec::new() };
        let found = [first.coefficient, second.coefficient];
        let digits = |pair: &[f64; 2]| {
            pair.iter().filter(|by| by.abs() != 1.0).map(|&by| Decimal::of(by).significant_digits()).sum::<u32>()
        };
        let miss = |pair: &[f64; 2]| (pair[0] / pair[1] * found[1] / found[0]).ln().abs();
        let finer = rounded_pairs(found, 2).into_iter().sorted_by(|a, b| miss(a).total_cmp(&miss(b))).take(1);
        let candidates = rounded_pairs(found, 1)
            .into_iter()
            .chain(finer)
            .chain([found])
            .unique_by(|pair| pair.map(f64::to_bits))
            .collect_vec();
        let direction = self.is_directed(exact).then_some(if *comparison == Comparison::AtLeast {
            Direction::Increasing
        } else {
            Direction::Decreasing
        });
        let lead = |pair: [f64; 2]| {
            let terms = [(first.feature, pair[0]), (second.feature, pair[1])];
            let snap = Grid::of(terms.map(|(feature, coefficient)| (coefficient, self.places[feature]))).snap();
            let [x, y] = terms.map(|(feature, _)| &self.sample.columns[feature].values);
            let axis = Axis::new(&x.iter().zip(y).map(|(x, y)| snap(pair[0] * x + pair[1] * y)).collect_vec());
            let (cut, promise, price) = number::likely_cut(&axis, residuals, direction)?;
            let price = price
                + 2.0 * self.column_price()
                + knob("PAIR", 1.0)
                + knob("DIGIT", 1.0) * f64::from(digits(&pair).max(1) - 1) * (1.0 + 0.01 * promise);
            Some(Lead { condition: self.threshold_on(&terms, &axis, cut), promise, price })
        };
        candidates.into_par_iter().filter_map(lead).collect()
    }
}
