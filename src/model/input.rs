//! Features as plain numbers, for the rules that add and compare them all alike.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Input {
    /// The number, or `fill` where it is missing.
    Number { feature: usize, fill: f64 },
    /// 1 for this level of a category, and 0 for its other levels.
    Level {
        feature: usize,
        level: usize,
        /// The stand-in for a level that training never saw.
        #[serde(default, skip_serializing_if = "is_zero")]
        if_new: f64,
        /// The stand-in for a missing value.
        #[serde(default, skip_serializing_if = "is_zero")]
        if_missing: f64,
    },
    /// 1 where the value is missing, else 0.
    Missing { feature: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WeightedInput {
    pub input: Input,
    pub coefficient: f64,
}

fn is_zero(value: &f64) -> bool {
    *value == 0.0
}

impl Input {
    /// Without stand-ins.
    pub fn level(feature: usize, level: usize) -> Self {
        Self::Level { feature, level, if_new: 0.0, if_missing: 0.0 }
    }

    /// A level's stand-ins for a missing value and for a new level, unless both are 0.
    pub fn stand_ins(self) -> Option<[f64; 2]> {
        match self {
            Self::Level { if_new, if_missing, .. } => Some([if_missing, if_new]).filter(|both| *both != [0.0; 2]),
            Self::Number { .. } | Self::Missing { .. } => None,
        }
    }

    pub fn without_stand_ins(self) -> Self {
        if let Self::Level { feature, level, .. } = self { Self::level(feature, level) } else { self }
    }

    pub fn feature(self) -> usize {
        match self {
            Self::Number { feature, .. } | Self::Level { feature, .. } | Self::Missing { feature } => feature,
        }
    }

    pub fn feature_mut(&mut self) -> &mut usize {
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
            Self::Level { if_missing, .. } if cell.is_nan() => if_missing,
            Self::Level { if_new, .. } if cell < 0.0 => if_new,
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
