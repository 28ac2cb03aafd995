//! One hyperplane over any number of inputs.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Risk, WeightedInput};

/// Predicts the positive class when the terms add up to `threshold` or more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Linear {
    pub terms: Vec<WeightedInput>,
    pub threshold: f64,
    pub risk_below: Risk,
    pub risk_above: Risk,
}
