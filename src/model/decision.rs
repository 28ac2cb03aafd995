//! Why a model's cut-off lies where it does.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What the cut-off was placed by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schema(as = CutoffAim)]
pub enum Aim {
    MinSensitivity(f64),
    MinSpecificity(f64),
    MaxPositiveRate(f64),
    MinProbability(f64),
    Costs(Costs),
    /// The least risky score that is flagged.
    Score(f64),
}

impl Aim {
    /// Whether it is a share of some rows, and so is met by counting them.
    pub fn is_a_share(self) -> bool {
        match self {
            Self::MinSensitivity(_) | Self::MinSpecificity(_) | Self::MaxPositiveRate(_) => true,
            Self::MinProbability(_) | Self::Costs(_) | Self::Score(_) => false,
        }
    }
}

/// What each kind of error costs. Only their ratio counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Costs {
    pub false_positive: f64,
    pub false_negative: f64,
}
