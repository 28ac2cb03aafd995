//! Whether things happen as often as a model says.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::calibration_line::CalibrationLine;
use super::interval::{Mean, normal};
use super::weights::WeightSum;

pub const BANDS: usize = 10;

/// How near a classifier's probabilities lie to what happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Calibration {
    /// The mean squared error of the positive class's probability. With more classes, the sum over all of them.
    pub brier: f64,
    /// Its 95% interval.
    pub brier_interval: Option<[f64; 2]>,
    /// The slope, the intercept, and observed over expected.
    #[serde(flatten)]
    pub line: CalibrationLine,
    /// By rising probability of the positive class, or with more classes, of the predicted one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub calibration: Vec<CalibrationBand>,
}

/// About a tenth of the rows by weight, or a fifth for a time to an event. Equal predictions are never parted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct CalibrationBand {
    /// How many it holds.
    pub rows: usize,
    /// Their mean probability, their mean predicted amount, or their predicted rate.
    pub predicted: f64,
    /// The share of them that are of the class, their mean true amount, their true rate, or their Kaplan-Meier risk.
    pub observed: f64,
    /// Its 95% interval.
    pub observed_interval: Option<[f64; 2]>,
}

/// The rows with one prediction.
#[derive(Clone, Copy, Default)]
pub struct CalibrationBin {
    pub predicted: Mean,
    pub observed: Mean,
}

impl CalibrationBin {
    /// From the rows that are not of the class, and those that are.
    pub fn from_sides(probability: f64, sides: [WeightSum; 2]) -> Self {
        let mut bin = Self::default();
        [0.0, 1.0].into_iter().zip(sides).for_each(|(observed, size)| bin.add(probability, observed, size));
        bin
    }

    pub fn add(&mut self, predicted: f64, observed: f64, size: WeightSum) {
        self.predicted.add(predicted, size);
        self.observed.add(observed, size);
    }

    fn joined(mut self, other: Self) -> Self {
        self.predicted.absorb(other.predicted);
        self.observed.absorb(other.observed);
        self
    }

    /// `sides` are all rows outside the class and inside it. Each row was predicted `repeats` times, which makes
    /// nothing surer.
    pub fn as_share(self, sides: [WeightSum; 2], repeats: f64) -> CalibrationBand {
        self.band(self.observed.share_interval_between(sides, repeats))
    }

    pub fn as_amount(self, repeats: f64) -> CalibrationBand {
        self.band(normal(self.observed.value, self.observed.variance() * repeats, [f64::MIN, f64::MAX]))
    }

    fn band(self, observed_interval: Option<[f64; 2]>) -> CalibrationBand {
        CalibrationBand {
            rows: self.observed.size.rows,
            predicted: self.predicted.value,
            observed: self.observed.value,
            observed_interval,
        }
    }
}

/// Joins neighbours, by the tenth in which their middle row lies.
pub fn in_tenths(rising: impl Iterator<Item = CalibrationBin>) -> Vec<CalibrationBin> {
    let parts = in_parts(rising.collect(), BANDS, |bin| bin.observed.size);
    parts.into_iter().filter_map(|bins| bins.into_iter().reduce(CalibrationBin::joined)).collect()
}

/// Groups neighbouring sets of rows into at most `count` parts of about equal weight. Sets without weight are dropped.
pub fn in_parts<T>(rising: Vec<T>, count: usize, size: impl Fn(&T) -> WeightSum) -> Vec<Vec<T>> {
    let all: f64 = rising.iter().map(|own| size(own).weight).sum();
    let mut before = 0.0;
    let placed = rising.into_iter().filter(|own| size(own).weight > 0.0).map(|own| {
        let WeightSum { rows, weight, .. } = size(&own);
        // The middle of whole rows is rounded down.
        let middle = before + if weight == rows as f64 { (weight / 2.0).floor() } else { weight / 2.0 };
        before += weight;
        (((middle * count as f64 / all) as usize).min(count - 1), own)
    });
    placed.chunk_by(|(part, _)| *part).into_iter().map(|(_, part)| part.map(|(_, own)| own).collect()).collect()
}
