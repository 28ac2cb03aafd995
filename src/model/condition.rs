//! A CPNet neuron: a test of at most two features.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Condition {
    /// Compares a sum of numbers. If one is missing, it holds only with `or_missing`.
    Threshold {
        terms: Vec<Term>,
        comparison: Comparison,
        threshold: f64,
        or_missing: bool,
    },
    /// `levels` index the feature's own. A category that training never saw is in no set.
    OneOf {
        feature: usize,
        levels: Vec<usize>,
        or_missing: bool,
    },
    Missing {
        feature: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Term {
    pub feature: usize,
    pub coefficient: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    AtLeast,
    Below,
}

impl Comparison {
    pub fn opposite(self) -> Self {
        match self {
            Self::AtLeast => Self::Below,
            Self::Below => Self::AtLeast,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::AtLeast => ">=",
            Self::Below => "<",
        }
    }
}

impl Condition {
    /// `cell` gives a feature's value in the row.
    #[inline]
    pub fn holds(&self, cell: impl Fn(usize) -> f64) -> bool {
        match self {
            Self::Threshold { terms, comparison, threshold, or_missing } => {
                let sum = terms.iter().fold(0.0, |sum, term| sum + term.coefficient * cell(term.feature));
                if sum.is_nan() { *or_missing } else { (sum >= *threshold) == (*comparison == Comparison::AtLeast) }
            }
            Self::OneOf { feature, levels, or_missing } => {
                let value = cell(*feature);
                if value.is_nan() { *or_missing } else { levels.iter().any(|&level| level as f64 == value) }
            }
            Self::Missing { feature } => cell(*feature).is_nan(),
        }
    }

    pub fn terms(&self) -> usize {
        match self {
            Self::Threshold { terms, .. } => terms.len(),
            Self::OneOf { levels, .. } => levels.len(),
            Self::Missing { .. } => 1,
        }
    }

    pub fn features(&self) -> Vec<usize> {
        match self {
            Self::Threshold { terms, .. } => terms.iter().map(|term| term.feature).collect(),
            Self::OneOf { feature, .. } | Self::Missing { feature } => vec![*feature],
        }
    }

    pub(super) fn for_each_feature(&mut self, visit: &mut dyn FnMut(&mut usize)) {
        match self {
            Self::Threshold { terms, .. } => terms.iter_mut().for_each(|term| visit(&mut term.feature)),
            Self::OneOf { feature, .. } | Self::Missing { feature } => visit(feature),
        }
    }
}
