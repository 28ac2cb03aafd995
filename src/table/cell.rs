//! What the text of one cell says.

use super::DecimalMark;

/// Sums and products of larger numbers could overflow in a rule.
const LARGEST: f64 = 1e100;

/// Spellings that mean "missing" in any column, in any letter case.
const MISSING_ANYWHERE: [&str; 8] = ["?", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n"];
/// Spellings that mean "missing" among numbers, but may be a level of a category.
const MISSING_AMONG_NUMBERS: [&str; 7] = ["none", "nil", "missing", ".", "-", "--", "–"];

pub fn usually_missing(text: &str) -> bool {
    MISSING_ANYWHERE.iter().any(|word| word.eq_ignore_ascii_case(text))
}

pub fn missing_among_numbers(text: &str) -> bool {
    usually_missing(text) || MISSING_AMONG_NUMBERS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The number that the text spells with this decimal mark.
pub fn number(text: &str, mark: DecimalMark) -> Option<f64> {
    let value: f64 = match mark {
        DecimalMark::Point => text.parse().ok()?,
        DecimalMark::Comma if text.contains('.') => return None,
        DecimalMark::Comma => text.replacen(',', ".", 1).parse().ok()?,
    };
    // Adding zero turns -0 into 0, so that equal numbers have equal bits.
    (value.abs() <= LARGEST).then_some(value + 0.0)
}

/// Why `number` found none, to follow the cell's text in a message.
pub fn why_no_number(text: &str) -> &'static str {
    match text.parse::<f64>() {
        Ok(value) if value.abs() > LARGEST => "is beyond the largest number allowed, 1e100",
        _ => "is not a number",
    }
}

/// Digits that a number would not keep: leading zeros, or more than an `f64` holds.
pub fn is_code(text: &str) -> bool {
    let too_long = || text.parse::<f64>().is_ok_and(|value| format!("{value:.0}") != text);
    text.len() > 1
        && text.bytes().all(|byte| byte.is_ascii_digit())
        && (text.starts_with('0') || (text.len() > 15 && too_long()))
}

/// Whether `mark` could be a thousands separator here, as in `1,234`.
pub fn may_group_thousands(text: &str, mark: char) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(head, tail)| {
        (1..=3).contains(&head.len()) && !head.starts_with('0') && tail.len() == 3 && digits(head) && digits(tail)
    })
}

/// A number with a unit, a currency sign or thousands separators: `$1,200`, `15%`, `3 400`.
pub fn is_dressed_number(text: &str) -> bool {
    let dress = |c: char| "$€£¥%,.'’ ()\u{A0}\u{202F}".contains(c);
    let bare = text.trim_start_matches(['-', '+', '−']).chars().filter(|&c| !dress(c)).collect::<String>();
    let digits = bare.trim_start_matches('-');
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}
