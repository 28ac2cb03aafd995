//! Units of durations. Those from Parquet and Arrow are held in seconds, and a workbook's in days, as in its formulas.

use super::cell::date::SECONDS_PER_DAY;
use crate::decimal::round_to_digits;

/// The values of `Field::unit` for durations.
pub const SECONDS: &str = "s";
pub const DAYS: &str = "d";

/// Rounded to the 15 digits of a workbook's number.
pub fn as_days(seconds: f64) -> f64 {
    round_to_digits(seconds / SECONDS_PER_DAY, 15)
}

/// Rounded to milliseconds, which is a workbook's precision.
pub fn as_seconds(days: f64) -> f64 {
    (days * SECONDS_PER_DAY * 1e3).round() / 1e3
}

/// A duration as a count of its file's unit, for a field that training read as plain numbers. Stored models of version
/// 0.1.0 have such fields for all durations.
pub fn as_ticks(seconds: f64, ticks_per_second: u32) -> f64 {
    (seconds * f64::from(ticks_per_second)).round()
}
