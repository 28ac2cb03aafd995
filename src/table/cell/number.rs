//! Numbers, with the signs and separators that people put on them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What parts a number's whole from its fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    /// As in `1,234.5`.
    #[default]
    #[serde(alias = ".")]
    Point,
    /// As in `1.234,5`.
    #[serde(alias = ",")]
    Comma,
}

/// The largest magnitude accepted. Sums and products of larger numbers could overflow in a rule.
const MAX_MAGNITUDE: f64 = 1e100;
const CURRENCIES: [&str; 20] = [
    "US$", "R$", "A$", "C$", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "USD", "EUR", "GBP", "JPY", "CHF", "INR", "kr",
    "zł",
];
pub const PERCENT: &str = "%";

/// The possible values of a number cell. Only a cell like `1,234` has two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParsedNumber {
    /// The value if the decimal mark is a point, and if it is a comma. At least one is `Some`.
    values: [Option<f64>; 2],
    pub unit: Option<&'static str>,
}

impl ParsedNumber {
    pub fn with(self, mark: DecimalMark) -> Option<f64> {
        self.values[usize::from(mark == DecimalMark::Comma)]
    }

    /// The value, if the decimal mark makes no difference to it or only one mark makes sense.
    pub fn unambiguous(self) -> Option<f64> {
        match self.values {
            [Some(point), Some(comma)] if point != comma => None,
            [point, comma] => point.or(comma),
        }
    }

    /// The decimal mark, if the cell is valid under only one.
    pub fn mark(self) -> Option<DecimalMark> {
        match self.values {
            [Some(_), None] => Some(DecimalMark::Point),
            [None, Some(_)] => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}

pub fn is_allowed(value: f64) -> bool {
    value.abs() <= MAX_MAGNITUDE
}

/// Parses a number as programs write it: a decimal point, and no separators or units.
#[inline]
pub fn plain(text: &str) -> Option<f64> {
    // Adding zero turns -0 into 0, so that equal numbers have equal bits.
    text.parse::<f64>().ok().filter(|&value| is_allowed(value)).map(|value| value + 0.0)
}

pub fn parse(text: &str) -> Option<ParsedNumber> {
    let is_word = text.starts_with(char::is_alphabetic) && !CURRENCIES.iter().any(|sign| text.starts_with(sign));
    if is_word || text.len() > 400 || !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let bracketed = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
    let mut rest = bracketed.unwrap_or(text).trim();
    let mut minuses = usize::from(bracketed.is_some());
    let mut unit = None;
    // A sign may stand on either side of a currency.
    for _ in 0..2 {
        let signed = rest.strip_prefix(['-', '−', '–']).or_else(|| rest.strip_suffix('-'));
        minuses += usize::from(signed.is_some());
        rest = signed.or(rest.strip_prefix('+')).unwrap_or(rest);
        let is_bare = rest.starts_with(|c: char| c.is_ascii_digit()) && rest.ends_with(|c: char| c.is_ascii_digit());
        if unit.is_none() && !is_bare {
            let percent = rest.strip_suffix(PERCENT).map(|rest| (PERCENT, rest));
            let found = percent.or_else(|| {
                CURRENCIES.iter().find_map(|&sign| Some((sign, rest.strip_prefix(sign).or(rest.strip_suffix(sign))?)))
            });
            (unit, rest) = found.map_or((None, rest), |(sign, rest)| (Some(sign), rest.trim()));
        }
    }
    let (mantissa, exponent) = rest
        .split_once(['e', 'E'])
        .map_or(Some((rest, 0)), |(mantissa, exponent)| Some((mantissa, exponent.parse::<i16>().ok()?)))?;
    let value = |mark: char| {
        let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
        let is_valid =
            minuses < 2 && whole.len() + fraction.len() > 0 && are_digits(fraction) && is_whole_part(whole, mark);
        let digits = is_valid.then(|| whole.replace(|c: char| !c.is_ascii_digit(), ""))?;
        // Shifting the exponent is exact, and dividing by 100 is not.
        let exponent = i32::from(exponent) - if unit == Some(PERCENT) { 2 } else { 0 };
        plain(&format!("{}0{digits}.{fraction}e{exponent}", if minuses == 1 { "-" } else { "" }))
    };
    Some(ParsedNumber { values: ['.', ','].map(value), unit }).filter(|number| number.values != [None; 2])
}

fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Plain digits, or groups of three (or of two and then three, as in India) with one kind of separator.
fn is_whole_part(text: &str, decimal_mark: char) -> bool {
    let Some(separator) = text.chars().find(|c| !c.is_ascii_digit()) else { return true };
    let groups: Vec<&str> = text.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    let all_of = |length| middle.iter().all(|group| group.len() == length);
    separator != decimal_mark
        && ",. '’\u{A0}\u{202F}\u{2009}".contains(separator)
        && groups.iter().all(|group| are_digits(group))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all_of(3) || (separator == ',' && all_of(2)))
}

/// Whether `mark` could be a thousands separator here, as in `1,234`.
#[inline]
pub fn may_group_thousands(text: &str, mark: char) -> bool {
    let text = text.strip_prefix(['-', '+']).unwrap_or(text);
    (5..=7).contains(&text.len())
        && text.as_bytes()[text.len() - 4] == mark as u8
        && !text.starts_with('0')
        && are_digits(&text[..text.len() - 4])
        && are_digits(&text[text.len() - 3..])
}

/// Why `text` is not accepted as a number, worded to follow the cell's text in a message.
pub fn rejection_reason(text: &str) -> &'static str {
    match text.parse::<f64>() {
        Ok(value) if value.abs() > MAX_MAGNITUDE => "is beyond the largest number allowed, 1e100",
        _ => "is not a number",
    }
}

/// Whether `text` is digits that parsing as a number would change: leading zeros, or more than an `f64` holds.
#[inline]
pub fn is_code(text: &str) -> bool {
    let is_too_long = || {
        text.len() > 15
            && text.parse::<f64>().is_ok_and(|value| format!("{value:.0}") != text && format!("{value}") != text)
    };
    text.len() > 1
        && (text.starts_with('0') || text.len() > 15)
        && are_digits(text)
        && (text.starts_with('0') || is_too_long())
}

/// The unit in a cell like `12 kg`. What follows the number is none in `1. Married`, `7590-VHVEG`, `17 Apr`, `2nd` or
/// the stage `2b`.
pub fn unknown_unit(text: &str) -> Option<&str> {
    let (bare, rest) = text.split_at(text.trim_end_matches(|c: char| !c.is_ascii_digit()).len());
    let is_a_label = ["a", "b", "c", "e", "st", "nd", "rd", "th"].iter().any(|own| own.eq_ignore_ascii_case(rest));
    let unit = rest.trim();
    let is_no_unit =
        unit.is_empty() || unit.starts_with(['.', ')', '-', '_', ':']) || super::date::month_named(unit).is_some();
    (!is_a_label && !is_no_unit && parse(bare).is_some()).then_some(unit)
}

/// The number of a reading past a detection limit, such as `>900` or `≤ 0.6`.
#[inline]
pub fn limit(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(['<', '>']).map(|rest| rest.strip_prefix('=').unwrap_or(rest));
    rest.or_else(|| text.strip_prefix(['≤', '≥'])).map(str::trim_start).filter(|rest| parse(rest).is_some())
}

/// As [`parse`], but a reading past a detection limit counts as that limit.
pub fn parse_or_limit(text: &str) -> Option<ParsedNumber> {
    parse(limit(text).unwrap_or(text))
}

/// A decimal without the zeros that end its fraction: `2.0` is `2`, and `2.50` is `2.5`. Other text stays as it is.
#[inline]
pub fn shortest(text: &str) -> &str {
    let is_decimal = || {
        let parts = text.trim_start_matches('-').split_once('.');
        parts.is_some_and(|(whole, fraction)| !whole.is_empty() && are_digits(whole) && are_digits(fraction))
    };
    if text.ends_with(['0', '.']) && is_decimal() { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}
