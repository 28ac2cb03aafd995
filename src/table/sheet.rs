//! Text to named columns and rows of cells: the delimiter, the header, and broken lines.

use std::borrow::Cow;

use csv::StringRecord;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{BadRows, DecimalMark, Layout, cell, encoding};
use crate::notice::{Refusal, Warning, counted, quoted};

/// In the order of preference: a comma is the likeliest to be part of a cell.
const DELIMITERS: [u8; 4] = *b"\t;|,";
const SAMPLED_ROWS: usize = 200;
const MOST_COLUMNS: usize = 20_000;

/// How a file was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Dialect {
    pub delimiter: String,
    pub header: bool,
    pub encoding: String,
}

pub struct Sheet<'a> {
    text: Cow<'a, str>,
    delimiter: u8,
    pub dialect: Dialect,
    pub names: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// One row of the right width, and the byte at which it starts.
pub struct Row<'a> {
    record: &'a StringRecord,
    pub offset: usize,
}

impl Row<'_> {
    pub fn cell(&self, column: usize) -> &str {
        self.record[column].trim()
    }

    pub fn is_empty(&self) -> bool {
        self.record.iter().all(|cell| cell.trim().is_empty())
    }
}

impl<'a> Sheet<'a> {
    /// `is_header` sees the first row and the next few, unless the layout settles the matter.
    pub fn open(
        bytes: &'a [u8],
        layout: &Layout,
        is_header: impl FnOnce(&StringRecord, &[StringRecord]) -> bool,
    ) -> Result<Self, Refusal> {
        let encoding::Text { text, encoding, warning } = encoding::decode(bytes, layout.encoding.as_deref())?;
        let delimiter = layout.delimiter.as_deref().map_or_else(|| Ok(detect_delimiter(&text)), named_delimiter)?;
        let sample = sample(&text, delimiter);
        let Some((first, rest)) = sample.split_first() else {
            return Err(Refusal::new("empty_table", "The file is empty. Send a CSV table as the request's body."));
        };
        if first.len() > MOST_COLUMNS {
            let detail = format!("The file has {} columns, and the limit is {MOST_COLUMNS}.", first.len());
            return Err(Refusal::new("too_many_columns", detail));
        }
        let header = layout.header.unwrap_or_else(|| is_header(first, rest));
        let name = |(index, cell): (usize, &str)| match cell.trim() {
            written if header && !written.is_empty() => written.to_owned(),
            _ => positional_name(index),
        };
        let names = first.iter().enumerate().map(name).collect();
        let dialect = Dialect { delimiter: char::from(delimiter).to_string(), header, encoding: encoding.to_owned() };
        Ok(Self { text, delimiter, dialect, names, warnings: warning.into_iter().collect() })
    }

    /// Refuses a name that stands twice, if it `matters`.
    pub fn check_names(&self, matters: impl Fn(&str) -> bool) -> Result<(), Refusal> {
        let mut seen = FxHashSet::default();
        match self.names.iter().find(|name| !seen.insert(*name) && matters(name)) {
            Some(name) => {
                let detail = format!(
                    "The header names two columns {}. Rename one, or pass header=false if the first line is data.",
                    quoted(name)
                );
                Err(Refusal::new("duplicate_column", detail))
            }
            None => Ok(()),
        }
    }

    /// Visits the rows below the header. Returns the offsets of those that `bad_rows` skipped.
    pub fn for_each_row(
        &self,
        bad_rows: BadRows,
        mut visit: impl FnMut(Row) -> Result<(), Refusal>,
    ) -> Result<Vec<usize>, Refusal> {
        let mut reader = reader(&self.text, self.delimiter);
        let (mut record, mut skipped) = (StringRecord::new(), Vec::new());
        let (width, mut started, mut last_end) = (self.names.len(), false, 0);
        let unreadable = |error: csv::Error| Refusal::new("malformed_csv", error.to_string());
        while reader.read_record(&mut record).map_err(unreadable)? {
            let raw = &self.text[last_end..reader.position().byte() as usize];
            let offset = last_end + raw.len() - raw.trim_start_matches(['\r', '\n']).len();
            let written = raw.trim_matches(['\r', '\n']);
            let gap = &self.text[last_end..offset];
            last_end = offset + written.len();
            if width == 1 && started {
                // With one column, an empty line is how a missing value is saved.
                for _ in 1..line_breaks(gap) {
                    visit(Row { record: &StringRecord::from(vec![""]), offset })?;
                }
            }
            if written.contains('"') && !quotes_close(written, self.delimiter) {
                let detail = format!(
                    "Line {} opens a quote that does not close at the end of a cell. Close it, and write \"\" for a quote inside a cell.",
                    self.line(offset)
                );
                return Err(Refusal::new("malformed_csv", detail));
            }
            if (width > 1 || !started) && is_blank(&record) {
                continue;
            }
            if !std::mem::replace(&mut started, true) && self.dialect.header {
                continue;
            }
            if record.len() == width {
                visit(Row { record: &record, offset })?;
            } else if bad_rows == BadRows::Skip {
                skipped.push(offset);
            } else {
                return Err(self.ragged(offset, record.len()));
            }
        }
        Ok(skipped)
    }

    /// The line, from 1, that holds this byte. It counts from the start, so it is for messages only.
    pub fn line(&self, offset: usize) -> usize {
        line_breaks(&self.text[..offset]) + 1
    }

    fn ragged(&self, offset: usize, cells: usize) -> Refusal {
        let detail = format!(
            "Line {} has {}, but the first line has {}, with {} as the delimiter. Repair the line or pass `delimiter`; an upload can leave such lines out with bad_rows=skip.",
            self.line(offset),
            counted(cells, "cell"),
            self.names.len(),
            quoted(&self.dialect.delimiter),
        );
        Refusal::new("ragged_line", detail)
    }
}

pub fn positional_name(index: usize) -> String {
    format!("column_{}", index + 1)
}

/// A first row is data if it has a number, and no word above a column of numbers.
pub fn looks_like_header(first: &StringRecord, rest: &[StringRecord]) -> bool {
    let is_number =
        |text: &str| [DecimalMark::Point, DecimalMark::Comma].iter().any(|&mark| cell::number(text, mark).is_some());
    let is_word = |text: &str| !text.is_empty() && !is_number(text) && !cell::missing_among_numbers(text);
    let below = |column| rest.iter().filter_map(move |row| row.get(column)).map(str::trim);
    let cells = || first.iter().map(str::trim).enumerate();
    let heads_numbers = cells()
        .any(|(column, text)| is_word(text) && below(column).filter(|cell| is_word(cell)).count() * 2 < rest.len());
    let recurs = |(column, text): (usize, &str)| below(column).any(|cell| cell == text);
    let counts_columns = first.len() > 2 && cells().all(|(column, text)| text == column.to_string());
    // Years or wavelengths as names: a word that heads repeating words, but is not one of them.
    let heads_levels = cells().any(|(column, text)| {
        is_word(text) && !recurs((column, text)) && below(column).unique().count() * 10 <= rest.len()
    });
    let like_data = cells().any(|(_, text)| is_number(text)) || (cells().all(recurs) && !rest.contains(first));
    heads_numbers || counts_columns || heads_levels || !like_data
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

fn is_blank(record: &StringRecord) -> bool {
    record.len() == 1 && record[0].trim().is_empty()
}

fn sample(text: &str, delimiter: u8) -> Vec<StringRecord> {
    reader(text, delimiter)
        .into_records()
        .map_while(Result::ok)
        .filter(|record| !is_blank(record))
        .take(SAMPLED_ROWS)
        .collect()
}

/// The delimiter that gives the most rows the first row's width.
fn detect_delimiter(text: &str) -> u8 {
    let fit = |delimiter: &u8| {
        let rows = sample(text, *delimiter);
        let width = rows.first().map_or(0, StringRecord::len);
        if width > 1 { rows.iter().filter(|row| row.len() == width).count() } else { 0 }
    };
    let fits = DELIMITERS.iter().rev().map(|delimiter| (fit(delimiter), *delimiter));
    fits.filter(|(fit, _)| *fit > 0).max_by_key(|(fit, _)| *fit).map_or(b',', |(_, delimiter)| delimiter)
}

fn named_delimiter(name: &str) -> Result<u8, Refusal> {
    match name.as_bytes() {
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        b"tab" | b"\\t" => Ok(b'\t'),
        b"pipe" => Ok(b'|'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => {
            let detail = format!(
                "delimiter: {} is not one ASCII character, nor comma, semicolon, tab, pipe or space.",
                quoted(name)
            );
            Err(Refusal::new("invalid_parameter", detail))
        }
    }
}

fn line_breaks(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}

/// The csv crate lets a stray quote swallow the lines after it, so rows would vanish unseen.
fn quotes_close(mut rest: &str, delimiter: u8) -> bool {
    let delimiter = char::from(delimiter);
    loop {
        if let Some(inside) = rest.strip_prefix('"') {
            let Some((_, after)) = inside.split_once('"') else { return false };
            rest = after;
            if rest.starts_with('"') {
                continue;
            }
            if !rest.split(delimiter).next().unwrap_or_default().trim().is_empty() {
                return false;
            }
        }
        match rest.split_once(delimiter) {
            Some((_, next)) => rest = next,
            None => return true,
        }
    }
}
