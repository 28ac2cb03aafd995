//! The figures of a model whose target is an amount.

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::calibration::{CalibrationBand, CalibrationBin, in_tenths};
use super::calibration_line::{CalibrationData, CalibrationLine, Link, OutcomeSums};
use super::interval::{Mean, normal};
use super::test_set::TestSet;
use crate::model::{Definition, Estimate};

/// How far a model's values lie from the true amounts. Rows count by their weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct RegressionFigures {
    /// The rows that have a target.
    pub rows: usize,
    /// The share of the amounts' variance that the model explains. None if they are all the same.
    pub r2: Option<f64>,
    /// The mean absolute error.
    pub mae: f64,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The share of the rows whose amount lies in its interval.
    pub coverage: f64,
    /// The 95% interval of the mean absolute error.
    pub mae_interval: Option<[f64; 2]>,
    /// The 95% interval of the root of the mean squared error.
    pub rmse_interval: Option<[f64; 2]>,
    /// Wilson's 95% interval of the coverage.
    pub coverage_interval: Option<[f64; 2]>,
    /// The calibration slope and intercept, and observed over expected.
    #[serde(flatten)]
    pub line: CalibrationLine,
    /// By rising prediction.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub calibration: Vec<CalibrationBand>,
}

/// What [`RegressionFigures`] follow from. Several models may add to them, each on its own rows.
#[derive(Clone, Default)]
pub struct Errors {
    amount: Mean,
    absolute: Mean,
    squared: Mean,
    covered: Mean,
    /// Of the true amount less the predicted one.
    error: Mean,
    has_negative_values: bool,
    /// The rows, grouped by the leading bits of their prediction so that the groups are few.
    by_value: HashMap<u64, (CalibrationBin, OutcomeSums)>,
}

impl Errors {
    pub fn add(&mut self, model: &Definition, test: &TestSet) {
        test.for_each_answer(model, |row, verdict, _| {
            let (amount, size) = (test.outcomes.amounts[row], test.weights.sum(row));
            let Some(Estimate { value, interval }) = verdict.estimate().filter(|_| size.weight > 0.0) else { return };
            self.amount.add(amount, size);
            self.absolute.add((value - amount).abs(), size);
            self.squared.add((value - amount).powi(2), size);
            self.covered.add(f64::from((interval[0]..=interval[1]).contains(&amount)), size);
            self.error.add(amount - value, size);
            self.has_negative_values |= value.min(amount) < 0.0;
            let (bin, errors) = self.by_value.entry(value.to_bits() >> 40).or_default();
            bin.add(value, amount, size);
            *errors += OutcomeSums::new(amount - value, 1.0, size);
        });
    }

    pub fn r2(&self) -> Option<f64> {
        Some(1.0 - self.squared.value / self.amount.spread()).filter(|r2| r2.is_finite())
    }

    fn rising(&self) -> impl Iterator<Item = (CalibrationBin, OutcomeSums)> {
        self.by_value.values().copied().sorted_by(|(a, _), (b, _)| a.predicted.value.total_cmp(&b.predicted.value))
    }

    pub fn calibration_data(&self) -> CalibrationData {
        let points = self.rising().map(|(bin, errors)| (bin.predicted.value, errors));
        CalibrationData { link: Link::Identity, points: points.collect() }
    }

    /// Each row was scored `repeats` times, which narrows no interval.
    pub fn figures(&self, repeats: f64) -> RegressionFigures {
        let interval = |mean: Mean| normal(mean.value, mean.variance() * repeats, [0.0, f64::MAX]);
        let rising = self.rising().map(|(bin, _)| bin);
        // A ratio says nothing of amounts that can be negative.
        let observed = Some(self.amount.value).filter(|_| !self.has_negative_values);
        let around = observed.and_then(|mean| normal(mean, self.error.variance() * repeats, [0.0, f64::MAX]));
        RegressionFigures {
            rows: self.amount.size.rows,
            r2: self.r2(),
            mae: self.absolute.value,
            rmse: self.squared.value.sqrt(),
            coverage: self.covered.value,
            mae_interval: interval(self.absolute),
            rmse_interval: interval(self.squared).map(|ends| ends.map(f64::sqrt)),
            coverage_interval: self.covered.share_interval(repeats),
            line: self.calibration_data().line(observed, around, self.amount.value - self.error.value, repeats),
            calibration: in_tenths(rising).into_iter().map(|bin| bin.as_amount(repeats)).collect(),
        }
    }
}
