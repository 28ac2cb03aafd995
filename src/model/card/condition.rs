//! A yes-or-no test of at most two features. Learners work with these, and `tabulate` adds them up to a card.

use crate::table::Column;

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// Compares a sum of numbers, or the rank of an ordered category. If a value is missing, it holds only with
    /// `or_missing`, and so it does if one of two is special.
    Threshold {
        terms: Vec<Term>,
        comparison: Comparison,
        threshold: f64,
        or_missing: bool,
        /// With one term: the special values for which it holds.
        or_special: Vec<f64>,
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
    /// The cell is this one of the feature's special values.
    Special {
        feature: usize,
        value: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub feature: usize,
    pub coefficient: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    AtLeast,
    Below,
    Above,
    AtMost,
}

impl Comparison {
    pub fn opposite(self) -> Self {
        match self {
            Self::AtLeast => Self::Below,
            Self::Below => Self::AtLeast,
            Self::Above => Self::AtMost,
            Self::AtMost => Self::Above,
        }
    }

    #[inline]
    pub fn holds(self, sum: f64, threshold: f64) -> bool {
        match self {
            Self::AtLeast => sum >= threshold,
            Self::Below => sum < threshold,
            Self::Above => sum > threshold,
            Self::AtMost => sum <= threshold,
        }
    }

    /// Whether it holds for the values above the threshold.
    pub fn rises(self) -> bool {
        matches!(self, Self::AtLeast | Self::Above)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::AtLeast => ">=",
            Self::Below => "<",
            Self::Above => ">",
            Self::AtMost => "<=",
        }
    }
}

impl Condition {
    #[inline]
    pub fn holds(&self, columns: &[Column], row: usize) -> bool {
        let cell = |feature: usize| columns[feature].values[row];
        let amount = |feature: usize| columns[feature].field.amount(cell(feature));
        match self {
            Self::Threshold { terms, comparison, threshold, or_missing, or_special } => {
                let sum = terms.iter().fold(0.0, |sum, term| sum + term.coefficient * amount(term.feature));
                match terms[..] {
                    _ if !sum.is_nan() => comparison.holds(sum, *threshold),
                    [term] if !cell(term.feature).is_nan() => or_special.contains(&cell(term.feature)),
                    _ => *or_missing,
                }
            }
            Self::OneOf { feature, levels, or_missing } => {
                let value = cell(*feature);
                if value.is_nan() { *or_missing } else { levels.iter().any(|&level| level as f64 == value) }
            }
            Self::Missing { feature } => cell(*feature).is_nan(),
            Self::Special { feature, value } => cell(*feature) == *value,
        }
    }

    pub fn holds_if_missing(&self) -> bool {
        match self {
            Self::Threshold { or_missing, .. } | Self::OneOf { or_missing, .. } => *or_missing,
            Self::Missing { .. } => true,
            Self::Special { .. } => false,
        }
    }

    pub fn terms(&self) -> usize {
        match self {
            Self::Threshold { terms, .. } => terms.len(),
            Self::OneOf { levels, .. } => levels.len(),
            Self::Missing { .. } | Self::Special { .. } => 1,
        }
    }

    pub fn features(&self) -> Vec<usize> {
        match self {
            Self::Threshold { terms, .. } => terms.iter().map(|term| term.feature).collect(),
            Self::OneOf { feature, .. } | Self::Missing { feature } | Self::Special { feature, .. } => vec![*feature],
        }
    }
}
