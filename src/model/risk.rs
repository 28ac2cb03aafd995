//! The chance of a class, as a model prints it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::decimal::nearest_whole;

/// The chance of a class among some training rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Risk {
    /// Never 0 or 100. It has at most one decimal, or four on a card for two classes.
    pub percent: f64,
    pub rows: usize,
    /// Those of the rows that are of the class.
    pub cases: usize,
}

/// The risk of the scores from `from` up to, but without, the next band's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Band {
    pub from: i64,
    pub risk: Risk,
}

impl Risk {
    pub fn per_thousand(&self) -> i64 {
        nearest_whole(self.percent * 10.0) as i64
    }

    pub fn per_million(&self) -> i64 {
        nearest_whole(self.percent * 1e4) as i64
    }

    pub fn probability(&self) -> f64 {
        self.per_million() as f64 / 1e6
    }

    pub fn complement(&self) -> f64 {
        (1_000_000 - self.per_million()) as f64 / 1e6
    }
}

impl Band {
    /// The risk at a score. `direction` is 1 if the bands' scores rise, and -1 if they fall.
    #[inline]
    pub fn risk_at(bands: &[Self], direction: i64, score: i64) -> &Risk {
        &bands[bands.partition_point(|band| direction * band.from <= direction * score).saturating_sub(1)].risk
    }
}
