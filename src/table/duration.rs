//! Durations. Parquet's and Arrow's count in seconds, and a workbook's in days, as its formulas have them.

use super::cell::date::SECONDS_PER_DAY;
use crate::decimal::round_to_digits;

/// A field's `unit`.
pub const SECONDS: &str = "s";
pub const DAYS: &str = "d";

/// With the digits that a workbook's number has.
pub fn as_days(seconds: f64) -> f64 {
    round_to_digits(seconds / SECONDS_PER_DAY, 15)
}

/// A workbook keeps milliseconds.
pub fn as_seconds(days: f64) -> f64 {
    (days * SECONDS_PER_DAY * 1e3).round() / 1e3
}

/// For a column that training read as plain numbers, as version 0.1.0 read every duration: in its file's unit.
pub fn as_ticks(seconds: f64, ticks_per_second: u32) -> f64 {
    (seconds * f64::from(ticks_per_second)).round()
}
