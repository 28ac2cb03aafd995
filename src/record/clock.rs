//! The time that records carry.

use jiff::Timestamp;

/// In RFC 3339, to the millisecond. These texts sort as their times do.
pub fn spell_time(time: Timestamp) -> String {
    format!("{time:.3}")
}

pub fn now() -> String {
    spell_time(Timestamp::now())
}
