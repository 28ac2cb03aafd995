//! Features as plain numbers, for the rules that add and compare them all alike.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Input {
    /// The number, or `fill` where it is missing.
    Number { feature: usize, fill: f64 },
    /// 1 for this level of a category, else 0.
    Level { feature: usize, level: usize },
    /// 1 where the value is missing, else 0.
    Missing { feature: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WeightedInput {
    pub input: Input,
    pub coefficient: f64,
}

impl Input {
    pub fn feature(self) -> usize {
        match self {
            Self::Number { feature, .. } | Self::Level { feature, .. } | Self::Missing { feature } => feature,
        }
    }

    pub(super) fn feature_mut(&mut self) -> &mut usize {
        match self {
            Self::Number { feature, .. } | Self::Level { feature, .. } | Self::Missing { feature } => feature,
        }
    }

    pub fn is_indicator(self) -> bool {
        !matches!(self, Self::Number { .. })
    }

    /// The input, given its feature's cell.
    #[inline]
    pub fn value(self, cell: f64) -> f64 {
        match self {
            Self::Number { fill, .. } if cell.is_nan() => fill,
            Self::Number { .. } => cell,
            Self::Level { level, .. } => f64::from(cell == level as f64),
            Self::Missing { .. } => f64::from(cell.is_nan()),
        }
    }
}

impl WeightedInput {
    pub fn value(&self, row: &[f64]) -> f64 {
        self.coefficient * self.input.value(row[self.input.feature()])
    }
}

pub fn weighted_sum(terms: &[WeightedInput], row: &[f64]) -> f64 {
    terms.iter().fold(0.0, |sum, term| sum + term.value(row))
}
