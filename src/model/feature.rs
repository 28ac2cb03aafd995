//! The columns that a model uses, as training saw them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::table::{Column, ColumnType, Field};

/// A column that the rule uses, as training saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    pub field: Field,
    /// The least and the greatest training value of a number, special values aside.
    pub range: Option<[f64; 2]>,
    pub had_missing: bool,
    /// Whether a column that runs from 0 to 1 had values between the two, and so is no flag.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub had_fractions: bool,
    /// The special values that were declared, but that no training row had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen_specials: Vec<f64>,
}

impl Feature {
    pub fn from_column(column: &Column) -> Self {
        let amounts = column.amounts();
        let range = crate::table::range(&amounts).filter(|_| column.field.is_number()).map(<[f64; 2]>::from);
        Self {
            field: Field { spellings: Vec::new(), ..column.field.clone() },
            range,
            had_missing: column.has_missing(),
            had_fractions: range == Some([0.0, 1.0]) && amounts.iter().any(|amount| amount.fract() > 0.0),
            unseen_specials: column
                .field
                .special_values
                .iter()
                .copied()
                .filter(|value| !column.values.contains(value))
                .collect(),
        }
    }

    /// A column that an editor added to a card, and that no training has seen.
    pub fn unread(field: Field) -> Self {
        Self { field, range: None, had_missing: false, had_fractions: false, unseen_specials: Vec::new() }
    }

    /// Whether training saw only the numbers 0 and 1.
    pub fn is_flag(&self) -> bool {
        self.field.kind == ColumnType::Number && self.range == Some([0.0, 1.0]) && !self.had_fractions
    }

    /// Whether a number lies outside the training range by more than that range's width.
    pub fn is_far_out(&self, value: f64) -> bool {
        self.range.is_some_and(|[least, most]| value < least - (most - least) || value > most + (most - least))
            && !self.field.special_values.contains(&value)
    }
}
