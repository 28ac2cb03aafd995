//! Scores on which so many points double the odds, as in credit.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The score is `points` at `odds` negatives to one positive, and `double` more each time those odds double.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    pub points: f64,
    pub odds: f64,
    pub double: f64,
}

/// A card's score is `base` less `step` times its total, so it falls as the risk rises.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    pub base: i64,
    pub step: i64,
    pub scaling: Scaling,
}

impl Scaling {
    /// What one point of the score is worth in log-odds.
    pub fn unit(self) -> f64 {
        LN_2 / self.double
    }

    /// At these log-odds of the positive class.
    pub fn score(self, log_odds: f64) -> f64 {
        self.points - (log_odds + self.odds.ln()) / self.unit()
    }

    /// Of the positive class.
    pub fn log_odds(self, score: f64) -> f64 {
        (self.points - score) * self.unit() - self.odds.ln()
    }
}

impl Scale {
    pub fn score(self, total: i64) -> i64 {
        self.base + self.points(total)
    }

    /// What a line's points add to the score.
    pub fn points(self, points: i64) -> i64 {
        -self.step * points
    }
}
