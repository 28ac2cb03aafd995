//! pandas' periods, such as months, which a file holds as their number since 1970.

use arrow_schema::Field;

use crate::table::cell::date::{EPOCH, SECONDS_PER_DAY};

const METADATA: &str = "ARROW:extension:metadata";

#[derive(Clone, Copy)]
pub enum Period {
    Months(i64),
    Seconds(f64),
    /// From Monday to Sunday.
    Week,
}

impl Period {
    /// `None` for other columns, and for fiscal periods, which stay numbers.
    pub fn from_field(field: &Field) -> Option<Self> {
        let about: serde_json::Value = field.metadata().get(METADATA)?.parse().ok()?;
        Some(match about["freq"].as_str()? {
            "Y-DEC" | "A-DEC" => Self::Months(12),
            "Q-DEC" => Self::Months(3),
            "M" => Self::Months(1),
            "W-SUN" => Self::Week,
            "D" => Self::Seconds(SECONDS_PER_DAY),
            "h" | "H" => Self::Seconds(3600.0),
            "min" | "T" => Self::Seconds(60.0),
            "s" | "S" => Self::Seconds(1.0),
            _ => return None,
        })
    }

    /// The start of the period with this ordinal, in seconds since 1970.
    pub fn start(self, ordinal: i64) -> f64 {
        match self {
            Self::Seconds(length) => ordinal as f64 * length,
            // Week 1 began on 29 December 1969.
            Self::Week => (7.0 * ordinal as f64 - 10.0) * SECONDS_PER_DAY,
            Self::Months(length) => {
                let months = jiff::Span::new().try_months(ordinal.saturating_mul(length));
                let start = months.and_then(|months| EPOCH.checked_add(months));
                start.map_or(f64::MAX, |start| start.duration_since(EPOCH).as_secs_f64())
            }
        }
    }
}
