//! What a card's total stands for if the target is a time to an event: the risk by each horizon.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::decimal::nearest_whole;
use crate::model::{Predicted, ScoreBand, Verdict, band_at};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SurvivalTable {
    /// The hazard ratio of one point. It describes the bands, and no answer is worked out from it.
    pub per_point: f64,
    /// By rising total. The first starts at the least total that a row can have.
    pub bands: Vec<SurvivalBand>,
    /// If the model has a `decision`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cutoff: Option<HorizonCutoff>,
}

/// The totals from `from` up to, but without, the next band's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SurvivalBand {
    pub from: i64,
    /// The risk of the event by each horizon. It is never 0 or 100, and has at most four decimals.
    pub percents: Vec<f64>,
    /// The training rows with such a total.
    pub rows: usize,
    /// Those of them whose event was seen, at any time.
    pub events: usize,
}

/// A row is flagged if its total is `score` or more. The decision was about the risk by `horizon`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HorizonCutoff {
    pub score: i64,
    pub horizon: f64,
}

/// The risk of the event by one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct HorizonRisk {
    /// In the unit of the duration.
    pub horizon: f64,
    /// That the event happens by then.
    pub probability: f64,
}

impl HorizonRisk {
    pub(crate) fn all(horizons: &[f64], probabilities: &[f64]) -> Vec<Self> {
        horizons.iter().zip(probabilities).map(|(&horizon, &probability)| Self { horizon, probability }).collect()
    }
}

impl ScoreBand for SurvivalBand {
    fn start(&self) -> i64 {
        self.from
    }

    fn set_start(&mut self, score: i64) {
        self.from = score;
    }
}

impl SurvivalBand {
    /// `horizon` is an index among the target's.
    #[inline]
    pub fn probability(&self, horizon: usize) -> f64 {
        nearest_whole(self.percents[horizon] * 1e4) / 1e6
    }
}

impl SurvivalTable {
    /// Writes the risk by each horizon.
    #[inline]
    pub(super) fn decide(&self, total: i64, risks: &mut [f64]) -> Verdict {
        let band = &self.bands[band_at(&self.bands, 1, total)];
        risks.iter_mut().enumerate().for_each(|(horizon, risk)| *risk = band.probability(horizon));
        let is_flagged = self.cutoff.map(|cutoff| total >= cutoff.score);
        Verdict { predicted: Predicted::Survival { is_flagged }, score: Some(total as f64), support: band.rows }
    }
}
