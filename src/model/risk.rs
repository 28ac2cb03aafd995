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

/// A row of a table that says what a card's scores stand for.
pub trait ScoreBand {
    /// Its least risky score.
    fn start(&self) -> i64;
    fn set_start(&mut self, score: i64);
}

impl ScoreBand for Band {
    fn start(&self) -> i64 {
        self.from
    }

    fn set_start(&mut self, score: i64) {
        self.from = score;
    }
}

/// The index of the band that a score lies in. `direction` is 1 if the bands' scores rise, and -1 if they fall.
#[inline]
pub fn band_at(bands: &[impl ScoreBand], direction: i64, score: i64) -> usize {
    bands.partition_point(|band| direction * band.start() <= direction * score).saturating_sub(1)
}

impl Band {
    #[inline]
    pub fn risk_at(bands: &[Self], direction: i64, score: i64) -> &Risk {
        &bands[band_at(bands, direction, score)].risk
    }
}
