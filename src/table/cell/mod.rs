//! Parsing the text of one cell, without regard to its column.

pub mod date;
pub mod number;

use std::borrow::Cow;
use std::ops::RangeInclusive;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Spellings that mean "missing" in any column, in any letter case.
pub const MISSING_ANYWHERE: [&str; 8] = ["?", "na", "n/a", "<na>", "nan", "nat", "null", "\\n"];
/// The errors that a spreadsheet shows in place of a value. They also mean "missing" in any column.
pub const SPREADSHEET_ERRORS: [&str; 19] = [
    "#n/a",
    "#div/0!",
    "#value!",
    "#ref!",
    "#name?",
    "#num!",
    "#null!",
    "#error!",
    "#spill!",
    "#calc!",
    "#field!",
    "#blocked!",
    "#connect!",
    "#busy!",
    "#unknown!",
    "#python!",
    "#timeout!",
    "#data!",
    "#getting_data",
];
/// Spellings that mean "missing" among numbers and dates, but may be a level of a category.
pub const MISSING_AMONG_NUMBERS: [&str; 11] =
    ["none", "nil", "missing", "unknown", "n.a.", ".", "..", "-", "--", "–", "—"];

/// In this exact case and in a category, these are given names, not NaN and NaT.
pub const NOT_MISSING: [&str; 2] = ["Nan", "Nat"];
pub const BOOLEAN_WORDS: [(bool, [&str; 4]); 2] =
    [(true, ["true", "yes", "t", "y"]), (false, ["false", "no", "f", "n"])];
/// Unicode's white space, and the invisible marks that editors leave.
pub const PADDING: [RangeInclusive<char>; 11] = [
    '\t'..='\r',
    ' '..=' ',
    '\u{85}'..='\u{85}',
    '\u{A0}'..='\u{A0}',
    '\u{1680}'..='\u{1680}',
    '\u{2000}'..='\u{200B}',
    '\u{2028}'..='\u{2029}',
    '\u{202F}'..='\u{202F}',
    '\u{205F}'..='\u{205F}',
    '\u{3000}'..='\u{3000}',
    '\u{FEFF}'..='\u{FEFF}',
];

#[inline]
fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_missing_anywhere(text: &str) -> bool {
    is_among(text, if text.starts_with('#') { &SPREADSHEET_ERRORS } else { &MISSING_ANYWHERE })
}

pub fn usually_missing(text: &str) -> bool {
    is_missing_anywhere(text) && !NOT_MISSING.contains(&text)
}

pub fn missing_among_numbers(text: &str) -> bool {
    is_missing_anywhere(text) || is_among(text, &MISSING_AMONG_NUMBERS)
}

pub fn boolean(text: &str) -> Option<bool> {
    BOOLEAN_WORDS.into_iter().find(|(_, words)| is_among(text, words)).map(|(truth, _)| truth)
}

#[inline]
pub fn trimmed(text: &str) -> &str {
    match (text.as_bytes().first(), text.as_bytes().last()) {
        (Some(first), Some(last)) if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| PADDING.iter().any(|range| range.contains(&c))),
    }
}

/// One spelling for text that looks the same: accents composed, and line ends as on Unix.
pub fn normalised(text: &str) -> Cow<'_, str> {
    if (text.is_ascii() || is_nfc(text)) && !text.contains('\r') {
        text.into()
    } else {
        text.replace("\r\n", "\n").nfc().collect()
    }
}

/// Whether a cell holds a number or a date, as opposed to a name or a level.
pub fn is_quantity(text: &str) -> bool {
    number::parse(text).is_some() || date::parse(text).is_some()
}

pub fn is_word(text: &str) -> bool {
    !text.is_empty() && !is_quantity(text) && !missing_among_numbers(text)
}

pub fn line_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    let ends_a_line =
        |&(at, &byte): &(usize, &u8)| byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    bytes.iter().enumerate().filter(ends_a_line).count()
}
