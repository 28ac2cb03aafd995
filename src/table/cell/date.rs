//! Dates, as days since 1970-01-01, and times, as whole seconds since its midnight in UTC.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub const SECONDS_PER_DAY: f64 = 86_400.0;
/// A civil date, because jiff's timestamps end a day short of 9999-12-31.
pub const EPOCH: Date = Date::constant(1970, 1, 1);
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// How to read a date like 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    /// The day first.
    Dmy,
    /// The month first.
    Mdy,
}

/// The possible values of a date or time cell, in seconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParsedDate {
    /// The value if the day comes first, and if the month does. At least one is `Some`.
    seconds: [Option<f64>; 2],
    pub has_short_year: bool,
}

impl ParsedDate {
    pub fn with(self, order: Option<DateOrder>) -> Option<f64> {
        match (order, self.seconds) {
            (Some(order), seconds) => seconds[usize::from(order == DateOrder::Mdy)],
            (None, [Some(a), Some(b)]) if a != b => None,
            (None, [a, b]) => a.or(b),
        }
    }

    /// The order of day and month, if the cell is valid in only one.
    pub fn order(self) -> Option<DateOrder> {
        match self.seconds {
            [Some(_), None] => Some(DateOrder::Dmy),
            [None, Some(_)] => Some(DateOrder::Mdy),
            _ => None,
        }
    }
}

fn digits<T: std::str::FromStr>(text: &str, lengths: &[usize]) -> Option<T> {
    (lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}

pub(super) fn month_named(text: &str) -> Option<i8> {
    let short = text.as_bytes().first_chunk::<3>()?.map(|byte| byte.to_ascii_lowercase());
    let index = MONTHS.iter().position(|month| month.as_bytes().starts_with(&short))?;
    MONTHS[index].get(..text.len())?.eq_ignore_ascii_case(text).then_some(index as i8 + 1)
}

/// The day, the month and the year of a date as SAS writes it, such as `16MAR39` or `1MAR1939`.
fn sas_parts(text: &str) -> Option<[&str; 3]> {
    let (day, rest) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
    let (month, year) = rest.split_at_checked(3)?;
    digits::<i8>(day, &[1, 2]).and(month_named(month)).and(digits::<i16>(year, &[2, 4])).map(|_| [day, month, year])
}

pub fn parse(text: &str) -> Option<ParsedDate> {
    if !(6..=48).contains(&text.len())
        || !text.is_ascii()
        || (text.as_bytes()[0].is_ascii_alphabetic() && month_named(&text[..3]).is_none())
    {
        return None;
    }
    // SAS parts a date from its time with a colon.
    let after_date =
        |colon: usize| sas_parts(&text[..colon]).map(|_| colon).or_else(|| text[..colon].rfind([' ', 'T']));
    let (date, time) = match text.find(':').map(after_date) {
        Some(at) => (&text[..at?], seconds_into_day(&text[at? + 1..])?),
        None => (text, 0.0),
    };
    let mut parts = date.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let [first, second, third] = match (parts.next(), parts.next(), parts.next(), parts.next()) {
        (Some(first), Some(second), Some(third), None) => [first, second, third],
        (Some(whole), None, ..) => sas_parts(whole)?,
        _ => return None,
    };
    let small = |part| digits::<i8>(part, &[1, 2]);
    // Two-digit years are 1969 to 2068, as in POSIX.
    let year = digits::<i16>(third, &[4])
        .or_else(|| digits::<i16>(third, &[2]).map(|year| year + if year < 69 { 2000 } else { 1900 }));
    let is_numeric = date.starts_with(first)
        && !date.contains([' ', ','])
        && date.len() == first.len() + second.len() + third.len() + 2;
    let readings = match (digits::<i16>(first, &[4]), month_named(first), month_named(second)) {
        (Some(year), _, named) if is_numeric || named.is_some() => [(year, named.or(small(second))?, small(third)?); 2],
        (None, Some(month), _) => [(year?, month, small(second)?); 2],
        (None, _, Some(month)) => [(year?, month, small(first)?); 2],
        // Dots mean day first, but 1.2.10 is a version.
        _ if is_numeric && date.contains('.') && (third.len() == 4 || date.len() == 8) => {
            [(year?, small(second)?, small(first)?); 2]
        }
        _ if is_numeric && !date.contains('.') => {
            [(year?, small(second)?, small(first)?), (year?, small(first)?, small(second)?)]
        }
        _ => return None,
    };
    let seconds = readings.map(|(year, month, day)| {
        let seconds = Date::new(year, month, day).ok()?.duration_since(EPOCH).as_secs() as f64 + time;
        civil(seconds).map(|_| seconds)
    });
    (seconds != [None; 2]).then_some(ParsedDate { seconds, has_short_year: first.len() < 4 && third.len() == 2 })
}

/// Parses `14:30`, `2:30:05 PM` or `14:30:05.2+01:00` to seconds after midnight UTC. Fractions are dropped.
fn seconds_into_day(text: &str) -> Option<f64> {
    let text = text.to_ascii_uppercase();
    let (clock, suffix) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && !":.".contains(c)).unwrap_or(text.len()));
    let mut parts = clock.split('.').next()?.split(':').map(|part| digits::<i32>(part, &[1, 2]));
    let hour = parts.next()??;
    let minute = parts.next()??;
    let second = parts.next().unwrap_or(Some(0))?;
    let (hour, offset) = match suffix.trim() {
        "" | "Z" | "UTC" | "GMT" => (hour, 0),
        "AM" if hour <= 12 => (hour % 12, 0),
        "PM" if hour <= 12 => (hour % 12 + 12, 0),
        zone => {
            let size = zone.strip_prefix(['+', '-'])?.replace(':', "");
            let minutes = digits::<i32>(&size, &[2])
                .map(|hours| hours * 60)
                .or_else(|| digits::<i32>(&size, &[4]).map(|both| both / 100 * 60 + both % 100))?;
            (hour, if zone.starts_with('-') { -minutes } else { minutes })
        }
    };
    (hour < 24 && minute < 60 && second <= 60).then(|| f64::from(3600 * hour + 60 * (minute - offset) + second))
}

/// The date and time at `seconds` since 1970, or `None` outside the supported calendar.
pub fn civil(seconds: f64) -> Option<DateTime> {
    DateTime::from(EPOCH).checked_add(SignedDuration::from_secs(seconds as i64)).ok()
}

pub fn spell_days(days: f64) -> String {
    civil(days * SECONDS_PER_DAY).map_or_else(|| days.to_string(), |time| time.date().to_string())
}

pub fn spell_seconds(seconds: f64) -> String {
    civil(seconds).map_or_else(|| seconds.to_string(), |time| format!("{time}Z"))
}
