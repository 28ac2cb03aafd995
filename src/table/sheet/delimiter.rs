//! Detects the delimiter between cells.

use std::borrow::Cow;

use itertools::Itertools;

use super::{header, records};
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::table::cell;

/// In the order of preference: a comma is the likeliest to be part of a cell.
const DELIMITERS: [u8; 4] = *b"\t;|,";

pub fn from_name(name: &str) -> Result<u8, Refusal> {
    match name.as_bytes() {
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        b"tab" | b"\\t" => Ok(b'\t'),
        b"pipe" => Ok(b'|'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(Refusal::new(
            ErrorCode::InvalidParameter,
            format!(
                "delimiter: {} is not one ASCII character, nor comma, semicolon, tab, pipe or space.",
                quoted(name)
            ),
        )),
    }
}

/// Picks the delimiter that Excel's `sep=` line names, or else one under which a line holds all `known` column names,
/// or else the one that gives the most lines the same number of cells.
pub fn detect(text: &str, known: &[&str]) -> u8 {
    if let Some(&[byte, b'\r' | b'\n']) = text
        .strip_prefix("sep=")
        .and_then(|rest| rest.as_bytes().first_chunk())
        .filter(|[byte, _]| byte.is_ascii_punctuation() && *byte != b'"' || *byte == b'\t')
    {
        return byte;
    }
    // A wrong delimiter can leave a quote open to the end, so only the first lines are looked at.
    let start = &text
        [..records::after_lines(text, 300).min(records::after_lines(text, 20).max(text.floor_char_boundary(1 << 20)))];
    let fit = |delimiter: u8| {
        let lines = records::sample(&without_padding(start.into(), 0, delimiter), 0, delimiter);
        let has_names = !known.is_empty() && lines.iter().any(|line| header::contains_names(line, known));
        let widths = lines.iter().filter(|line| line.span.quotes_close).map(|line| line.len()).counts();
        let (width, count) = widths.into_iter().max_by_key(|&(width, count)| (count, width)).unwrap_or_default();
        // A title is one cell under any delimiter, so it is left out of the score.
        let titles =
            lines.iter().take_while(|line| line.len() == 1 && line.span.quotes_close).count().min(lines.len() / 10);
        let share = if width > 1 { count as f64 / (lines.len() - titles) as f64 } else { 0.0 };
        // Decimal commas also give the rows a constant width, so one short line could make the comma win. A semicolon
        // that also splits the header therefore gets the full score.
        let splits_header = delimiter == b';' && share > 0.8 && lines[0].len() == width;
        (has_names, if splits_header { 1.0 } else { share })
    };
    let present = DELIMITERS.into_iter().filter(|delimiter| *delimiter == b',' || start.as_bytes().contains(delimiter));
    let fits = present.map(|delimiter| (fit(delimiter), delimiter));
    let best = fits
        .reduce(|best, other| if other.0 > best.0 || (other.0 == best.0 && best.0.1 == 0.0) { other } else { best })
        .unwrap_or_default();
    // Numbers aligned with spaces may have a tab before a last column of names.
    let is_aligned = |line: &str| {
        let mut parts = line.split('\t').next().unwrap_or_default().split_whitespace();
        parts.clone().count() > 2
            && parts.all(|part| cell::number::plain(part).is_some() || part == "?")
            && line.contains("  ")
    };
    if best.1 == b'\t' && !best.0.0 && start.lines().take(20).all(is_aligned) {
        return b' ';
    }
    // A space is more often inside a cell than a delimiter, so it must score strictly better to win.
    match (best, (start.contains(' ') || start.contains("\t\t")).then(|| fit(b' '))) {
        (((false, share), _), Some((has_names, spaced))) if has_names || (spaced > 0.8 && spaced > share + 0.001) => {
            b' '
        }
        ((_, delimiter), _) => delimiter,
    }
}

/// Removes padding that would mislead the csv crate: spaces before an opening quote and, if the delimiter is a space,
/// all but one of each run of spaces and tabs. Line numbers do not change.
pub fn without_padding(text: Cow<'_, str>, start: usize, delimiter: u8) -> Cow<'_, str> {
    let delimiter = char::from(delimiter);
    let is_padded = |(at, _): (usize, &str)| text[..at].trim_end_matches(' ').ends_with(delimiter);
    if delimiter != ' ' && !(text.contains('"') && text.match_indices(" \"").any(is_padded)) {
        return text;
    }
    let mut tidy = text[..start].to_owned();
    let mut rest = &text[start..];
    while !rest.is_empty() {
        let unpadded = rest.trim_start_matches(|c| c == ' ' || (c == '\t' && delimiter == ' '));
        if delimiter == ' ' || unpadded.starts_with('"') {
            rest = unpadded;
        }
        let mut length = 0;
        while rest[length..].starts_with('"') {
            length = rest[length + 1..].find('"').map_or(rest.len(), |closing| length + closing + 2);
        }
        length = rest[length..]
            .find([delimiter, if delimiter == ' ' { '\t' } else { delimiter }, '\r', '\n'])
            .map_or(rest.len(), |end| length + end + 1);
        tidy.push_str(&rest[..length]);
        rest = &rest[length..];
        if delimiter == ' ' && tidy.ends_with('\t') {
            tidy.replace_range(tidy.len() - 1.., " ");
        }
        if delimiter == ' '
            && tidy.ends_with(' ')
            && rest.trim_start_matches([' ', '\t']).chars().next().is_none_or(|next| "\r\n".contains(next))
        {
            tidy.pop();
        }
    }
    tidy.into()
}
