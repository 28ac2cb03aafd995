//! What a card's total stands for if the target is a count or a cost: a rate for one unit of exposure.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::decimal::round_to_digits;
use crate::model::{Predicted, ScoreBand, Verdict, band_at};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RateTable {
    /// The factor by which one point multiplies the rate. The relativities follow from it, and no answer does.
    pub per_point: f64,
    /// By rising total. The first starts at the least total that a row can have.
    pub bands: Vec<RateBand>,
}

/// The totals from `from` up to, but without, the next band's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RateBand {
    pub from: i64,
    pub rate: f64,
    /// The training rows with such a total.
    pub rows: usize,
}

impl ScoreBand for RateBand {
    fn start(&self) -> i64 {
        self.from
    }

    fn set_start(&mut self, score: i64) {
        self.from = score;
    }
}

impl RateTable {
    /// The factor by which so many points multiply the rate, to three digits.
    pub fn relativity(&self, points: f64) -> f64 {
        round_to_digits(self.per_point.powf(points).clamp(1e-300, 1e300), 3)
    }

    #[inline]
    pub fn band(&self, total: i64) -> &RateBand {
        &self.bands[band_at(&self.bands, 1, total)]
    }

    #[inline]
    pub(super) fn decide(&self, total: i64) -> Verdict {
        let band = self.band(total);
        Verdict { predicted: Predicted::Rate(band.rate), score: Some(total as f64), support: band.rows }
    }
}
