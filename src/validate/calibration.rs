//! Whether things happen as often as a model says.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::interval::{Mean, normal, wilson};
use super::weights::WeightSum;

const BANDS: usize = 10;

/// How near a classifier's probabilities lie to what happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Calibration {
    /// The mean squared error of the positive class's probability. With more classes, the sum over all of them.
    pub brier: f64,
    /// Its 95% interval.
    pub brier_interval: Option<[f64; 2]>,
    /// By rising probability of the positive class, or with more classes, of the predicted one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub calibration: Vec<CalibrationBand>,
}

/// About a tenth of the rows. Equal predictions are never parted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct CalibrationBand {
    /// How many it holds.
    pub rows: usize,
    /// Their mean probability, or their mean predicted amount.
    pub predicted: f64,
    /// The share of them that are of the class, or their mean true amount.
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
    pub fn from_counts(probability: f64, rows: [usize; 2]) -> Self {
        let mut bin = Self::default();
        [0.0, 1.0]
            .into_iter()
            .zip(rows)
            .for_each(|(observed, rows)| bin.add(probability, observed, WeightSum::unweighted(rows)));
        bin
    }

    pub fn add(&mut self, predicted: f64, observed: f64, size: WeightSum) {
        self.predicted.add(predicted, size);
        self.observed.add(observed, size);
    }

    fn rows(&self) -> usize {
        self.observed.size.rows
    }

    fn joined(mut self, other: Self) -> Self {
        self.predicted.absorb(other.predicted);
        self.observed.absorb(other.observed);
        self
    }

    /// Each row was predicted `repeats` times, which makes nothing surer.
    pub fn as_share(self, repeats: f64) -> CalibrationBand {
        self.band(Some(wilson(self.observed.value.clamp(0.0, 1.0), self.rows() as f64 / repeats)))
    }

    pub fn as_amount(self, repeats: f64) -> CalibrationBand {
        self.band(normal(self.observed.value, self.observed.variance() * repeats, [f64::MIN, f64::MAX]))
    }

    fn band(self, observed_interval: Option<[f64; 2]>) -> CalibrationBand {
        CalibrationBand {
            rows: self.rows(),
            predicted: self.predicted.value,
            observed: self.observed.value,
            observed_interval,
        }
    }
}

/// Joins neighbours, by the tenth in which their middle row lies.
pub fn in_tenths(rising: impl Iterator<Item = CalibrationBin> + Clone) -> Vec<CalibrationBin> {
    let all: usize = rising.clone().map(|bin| bin.rows()).sum();
    let mut before = 0;
    let placed = rising.filter(|bin| bin.rows() > 0).map(|bin| {
        before += bin.rows();
        ((before - bin.rows().div_ceil(2)) * BANDS / all, bin)
    });
    let by_band = placed.chunk_by(|(band, _)| *band);
    by_band.into_iter().filter_map(|(_, own)| own.map(|(_, bin)| bin).reduce(CalibrationBin::joined)).collect()
}
