//! The figures of a model whose target is a count or a cost over an exposure.

use std::collections::BTreeMap;

use derive_more::{Add, AddAssign, Sum};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::calibration::{BANDS, CalibrationBand, in_parts};
use super::calibration_line::{CalibrationData, CalibrationLine, Link, OutcomeSums};
use super::grades::{GradeFigures, jeffreys_for_a_count};
use super::interval::{Mean, Z};
use super::test_set::TestSet;
use super::weights::WeightSum;
use crate::model::{Definition, Grade};

/// How near a model's rates lie to what happened. Rows count by their weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct RateFigures {
    /// The rows that have a target.
    pub rows: usize,
    /// The sum of their exposures.
    pub exposure: f64,
    /// The sum of their counts or costs.
    pub observed: f64,
    /// The sum of their rates times their exposures.
    pub expected: f64,
    /// The calibration slope and intercept, and observed over expected.
    #[serde(flatten)]
    pub line: CalibrationLine,
    /// Twice the area between the diagonal and the Lorenz curve, of the target against the exposure by rising rate.
    pub gini: Option<f64>,
    /// The Poisson deviance, for each unit of exposure.
    pub deviance: Option<f64>,
    /// The share by which that lies below the deviance of these rows' own mean rate.
    pub deviance_explained: Option<f64>,
    /// The variance around the expected values, over their mean. It is 1 for Poisson counts.
    pub dispersion: Option<f64>,
    /// By rising rate, in tenths of the exposure.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub calibration: Vec<CalibrationBand>,
    /// For a model with grades: the back-test of each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub by_grade: Vec<GradeFigures>,
}

/// Weighted sums over some rows.
#[derive(Clone, Copy, Default, Add, AddAssign, Sum)]
struct RateSums {
    size: WeightSum,
    exposure: f64,
    observed: f64,
    expected: f64,
    outcomes: OutcomeSums,
}

/// What [`RateFigures`] follow from. Several models may add to it, each on its own rows.
#[derive(Clone, Default)]
pub struct Experience {
    /// By the bits of the predicted rate, which rise with it.
    by_rate: BTreeMap<u64, RateSums>,
    deviance: f64,
    /// The sum of `y ln(y / exposure)`, from which the deviance of any one rate for all rows follows.
    saturated: f64,
    /// The sum of the squared errors, by the rows' weights and by their squared weights.
    squares: [f64; 2],
    grades: Vec<Grade>,
}

impl RateSums {
    #[inline]
    fn of_row(test: &TestSet, row: usize, rate: f64) -> Self {
        let size = test.weights.sum(row);
        let outcomes = OutcomeSums::new(test.outcomes.amounts[row], test.outcomes.exposures[row], size);
        let OutcomeSums { exposure, observed, .. } = outcomes;
        Self { size, exposure, observed, expected: exposure * rate, outcomes }
    }

    /// The score interval for the true sum, of a Poisson count whose variance is `dispersion` times its mean.
    fn interval(self, dispersion: f64) -> [f64; 2] {
        let middle = self.observed + dispersion * Z * Z / 2.0;
        let reach = Z * (dispersion * (self.observed + dispersion * Z * Z / 4.0)).sqrt();
        [(middle - reach).max(0.0), middle + reach]
    }
}

/// What one row adds to the deviance.
pub fn deviance(observed: f64, expected: f64) -> f64 {
    2.0 * (expected - observed + if observed > 0.0 { observed * (observed / expected).ln() } else { 0.0 })
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

impl Experience {
    pub fn empty(model: &Definition) -> Self {
        Self { grades: model.grades.clone(), ..Self::default() }
    }

    pub fn add(&mut self, model: &Definition, test: &TestSet) {
        let mut by_rate = foldhash::HashMap::<u64, RateSums>::default();
        test.for_each_answer(model, |row, verdict, _| {
            let rate = verdict.value().unwrap_or_default();
            let own = RateSums::of_row(test, row, rate);
            let (amount, exposure) = (test.outcomes.amounts[row], test.outcomes.exposures[row]);
            *by_rate.entry(rate.to_bits()).or_default() += own;
            self.deviance += own.size.weight * deviance(amount, rate * exposure);
            self.saturated += if amount > 0.0 { own.observed * (amount / exposure).ln() } else { 0.0 };
            let square = (amount - rate * exposure).powi(2);
            self.squares = [self.squares[0] + own.size.weight * square, self.squares[1] + own.size.squared * square];
        });
        by_rate.into_iter().for_each(|(rate, sums)| *self.by_rate.entry(rate).or_default() += sums);
    }

    fn all(&self) -> RateSums {
        self.by_rate.values().copied().sum()
    }

    pub fn deviance_explained(&self) -> Option<f64> {
        let RateSums { exposure, observed, .. } = self.all();
        let of_one_rate = 2.0 * (self.saturated - observed * (observed / exposure).ln());
        // Where all rows have the same rate, only rounding is left of that.
        finite(1.0 - self.deviance / of_one_rate).filter(|_| of_one_rate > 1e-10 * observed)
    }

    pub fn calibration_data(&self) -> CalibrationData {
        let points = self.by_rate.iter().map(|(&rate, sums)| (f64::from_bits(rate), sums.outcomes));
        CalibrationData { link: Link::Log, points: points.collect() }
    }

    fn gini(&self) -> Option<f64> {
        let (mut below, mut area) = (0.0, 0.0);
        let all = self.all();
        for sums in self.by_rate.values() {
            area += sums.exposure / all.exposure * (below + sums.observed / 2.0) / all.observed;
            below += sums.observed;
        }
        finite(1.0 - 2.0 * area)
    }

    /// Each row was scored `repeats` times, which narrows no interval.
    pub fn figures(&self, repeats: f64) -> RateFigures {
        let all = self.all();
        // No sum is taken to be surer than the model's own level would make it.
        let variance_per_mean = repeats * self.squares[1] / all.observed.max(all.expected);
        let interval = |sums: RateSums, divisor: f64| {
            Some(sums.interval(variance_per_mean).map(|end| end / divisor)).filter(|[_, high]| high.is_finite())
        };
        let by_exposure = |sums: &RateSums| WeightSum::new(0, sums.exposure);
        let band = |part: Vec<RateSums>| {
            let sums: RateSums = part.into_iter().sum();
            CalibrationBand {
                rows: sums.size.rows,
                predicted: sums.expected / sums.exposure,
                observed: sums.observed / sums.exposure,
                observed_interval: interval(sums, sums.exposure),
            }
        };
        let back_test = |(index, grade): (usize, &Grade)| {
            let own =
                self.by_rate.iter().filter(|(rate, _)| Grade::index(&self.grades, f64::from_bits(**rate)) == index);
            let sums: RateSums = own.map(|(_, sums)| *sums).sum();
            GradeFigures {
                rows: sums.size.rows,
                predicted: finite(sums.expected / sums.exposure),
                observed: finite(sums.observed / sums.exposure),
                observed_interval: interval(sums, sums.exposure),
                p_value: jeffreys_for_a_count(sums.observed, sums.expected, variance_per_mean),
                ..GradeFigures::new(grade, Mean::default())
            }
        };
        RateFigures {
            rows: all.size.rows,
            exposure: all.exposure,
            observed: all.observed,
            expected: all.expected.min(f64::MAX),
            line: self.calibration_data().line(Some(all.observed), interval(all, 1.0), all.expected, repeats),
            gini: self.gini(),
            by_grade: self.grades.iter().enumerate().map(back_test).collect(),
            deviance: finite(self.deviance / all.exposure),
            deviance_explained: self.deviance_explained(),
            dispersion: finite(self.squares[0] / all.expected),
            calibration: in_parts(self.by_rate.values().copied().collect(), BANDS, by_exposure)
                .into_iter()
                .map(band)
                .collect(),
        }
    }
}
