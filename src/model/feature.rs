//! The columns that a model uses, as training saw them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::table::{Column, ColumnType, Field};

/// A blank or a special value that fewer training rows had is rare: they are no evidence on it.
pub const FEW_ROWS: usize = 10;

/// A column that the rule uses, as training saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    pub field: Field,
    /// The least and the greatest training value of a number, special values aside.
    pub range: Option<[f64; 2]>,
    pub had_missing: bool,
    /// Whether it had blanks, but fewer than 10. A model of version 0.2.0 or earlier does not tell.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub had_few_missing: bool,
    /// Whether a column that runs from 0 to 1 had values between the two, and so is no flag.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub had_fractions: bool,
    /// The special values that were declared, but that no training row had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen_specials: Vec<f64>,
    /// The special values that some training rows had, but fewer than 10.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rare_specials: Vec<f64>,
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
            had_few_missing: false,
            rare_specials: Vec::new(),
        }
    }

    /// Notes which blanks and special values are rare among the training rows' `cells`. `repeats` says how many rows
    /// each one stands for.
    pub fn note_rare_cells(&mut self, cells: &[f64], repeats: impl Fn(usize) -> usize) {
        let is_rare = |is_one: &dyn Fn(f64) -> bool| {
            let rows = cells.iter().positions(|&cell| is_one(cell)).take(FEW_ROWS);
            (1..FEW_ROWS).contains(&rows.map(&repeats).sum())
        };
        self.had_few_missing = self.had_missing && is_rare(&f64::is_nan);
        let codes = self.field.special_values.iter().copied();
        self.rare_specials = codes.filter(|&code| is_rare(&|cell| cell == code)).collect();
    }

    /// Whether training had enough blanks to be evidence.
    #[inline]
    pub fn knows_blanks(&self) -> bool {
        self.had_missing && !self.had_few_missing
    }

    /// The same for a special value.
    #[inline]
    pub fn knows_code(&self, code: f64) -> bool {
        !self.unseen_specials.contains(&code) && !self.rare_specials.contains(&code)
    }

    /// Whether some training rows have a blank or a special value that is rare.
    pub fn had_rare_cells(&self) -> bool {
        self.had_few_missing || !self.rare_specials.is_empty()
    }

    /// A column that an editor added to a card, and that no training has seen.
    pub fn unread(field: Field) -> Self {
        Self {
            field,
            range: None,
            had_missing: false,
            had_few_missing: false,
            had_fractions: false,
            unseen_specials: Vec::new(),
            rare_specials: Vec::new(),
        }
    }

    /// Whether training saw only the numbers 0 and 1.
    pub fn is_flag(&self) -> bool {
        self.field.kind == ColumnType::Number && self.range == Some([0.0, 1.0]) && !self.had_fractions
    }

    /// Whether a number lies outside the training range by more than about that range's width.
    ///
    /// The ends of the range are cells of training rows. Those who may only predict could find them by trying values,
    /// so the answer changes only at round numbers.
    pub fn is_far_out(&self, value: f64) -> bool {
        let Some([least, most]) = self.range else { return false };
        let width = most - least;
        if (least - width..=most + width).contains(&value) || self.field.special_values.contains(&value) {
            return false;
        }
        let step = 10_f64.powf(width.log10().floor());
        let round_ends = ((least - width) / step).floor() * step..=((most + width) / step).ceil() * step;
        !round_ends.contains(&value)
    }
}
