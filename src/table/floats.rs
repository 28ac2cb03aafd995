//! Columns of 4-byte floats. Such a column holds 0.7 as 0.699999988, which lies on the wrong side of a boundary at 0.7.
//!
//! The reader turns each float into the decimal that it stands for. Other programs widen it to a double instead, so
//! predict and every export also round such a double back, by one formula.

use super::Field;
use crate::decimal;

/// The most by which a 4-byte float differs from the number that it stands for, as a share of that: 2^-24.
pub const FLOAT_ERROR: f64 = 5.960_464_477_539_063e-8;

/// The decimal places of these numbers, if 4-byte floats tell all numbers with so many apart.
pub fn decimals_of_floats(values: &[f64]) -> Option<u8> {
    let places = decimal::places(values.iter().copied())?;
    let is_told_apart = |value: &f64| value.is_nan() || value.abs() * decimal::compose(1, places) * FLOAT_ERROR < 0.5;
    values.iter().all(is_told_apart).then_some(places as u8)
}

impl Field {
    /// The power of ten that makes this column's decimals whole, if it held 4-byte floats that may have any.
    #[inline]
    pub fn float_scale(&self) -> Option<f64> {
        self.float_decimals.filter(|decimals| *decimals > 0).map(|decimals| 10_f64.powi(decimals.into()))
    }

    /// The number with the column's decimals that lies within a 4-byte float's error of this one, or else itself.
    #[inline]
    pub(super) fn as_decimal(&self, value: f64) -> f64 {
        let rounded = self.float_scale().map(|scale| (value * scale).round_ties_even() / scale);
        rounded.filter(|rounded| (rounded - value).abs() <= value.abs() * FLOAT_ERROR).unwrap_or(value)
    }
}
