//! Records of delimited text, with where each one starts.

use std::io;

use csv::StringRecord;

use crate::table::cell::{self, line_breaks};

/// Enough records to see past titles, and to tell a header from data.
pub const SAMPLED_RECORDS: usize = 200;
const SAMPLED_BYTES: usize = 1 << 20;
const LONG_RECORD: usize = 1 << 16;
/// The most cells in one record, and in a whole sample.
const MAX_CELLS: usize = 1 << 20;

pub struct RecordReader<'a> {
    text: &'a str,
    start: usize,
    reader: csv::Reader<CappedInput<'a>>,
    delimiter: u8,
    /// Where the previous record ends, before its line break.
    end: usize,
}

#[derive(Clone, Copy)]
pub struct RecordSpan {
    pub offset: usize,
    /// Where the record ends, before its line break.
    pub end: usize,
    pub blank_lines_before: usize,
    pub quotes_close: bool,
    /// Whether the record has so many cells that it was not read to its end. Nothing is read after it.
    pub is_truncated: bool,
}

/// The csv crate's input. It ends early inside a record with too many cells, each of which costs 8 bytes.
struct CappedInput<'a> {
    rest: &'a [u8],
    delimiter: u8,
    /// The bytes and delimiters since the current record began. Delimiters are counted only once the record is long.
    bytes: usize,
    delimiters: usize,
    /// Whether the input so far has a quote. Until it does, no record needs its quotes checked.
    has_quotes: bool,
}

impl io::Read for CappedInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.delimiters > MAX_CELLS {
            self.rest = &[];
        }
        let length = self.rest.read(buffer)?;
        self.has_quotes = self.has_quotes || buffer[..length].contains(&b'"');
        self.bytes += length;
        if self.bytes > LONG_RECORD {
            self.delimiters += buffer[..length].iter().filter(|&&byte| byte == self.delimiter).count();
        }
        Ok(length)
    }
}

impl<'a> RecordReader<'a> {
    pub fn new(text: &'a str, start: usize, delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        Self {
            text,
            start,
            reader: builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(CappedInput {
                rest: &text.as_bytes()[start..],
                delimiter,
                bytes: 0,
                delimiters: 0,
                has_quotes: false,
            }),
            delimiter,
            end: start,
        }
    }

    #[inline]
    pub fn next(&mut self, record: &mut StringRecord) -> Option<RecordSpan> {
        // Reading from memory with flexible widths can fail only where the input was truncated.
        let has_more = self.reader.read_record(record).unwrap_or(false);
        let input = self.reader.get_mut();
        let is_truncated = std::mem::take(&mut input.delimiters) > MAX_CELLS;
        input.bytes = 0;
        if is_truncated {
            // The truncation may split a UTF-8 character, so the text must not be sliced.
            input.rest = &[];
            return Some(RecordSpan {
                offset: self.end,
                end: self.end,
                blank_lines_before: 0,
                quotes_close: true,
                is_truncated,
            });
        }
        if !has_more {
            return None;
        }
        let is_line_end = |byte: &&u8| matches!(byte, b'\r' | b'\n');
        let raw = &self.text[self.end..self.start + self.reader.position().byte() as usize];
        let (gap, written) = raw.split_at(raw.as_bytes().iter().take_while(is_line_end).count());
        let written = &written[..written.len() - written.as_bytes().iter().rev().take_while(is_line_end).count()];
        let offset = self.end + gap.len();
        let own_line_end = usize::from(self.end > 0 && !self.text[..self.end].ends_with(['\r', '\n']));
        self.end = offset + written.len();
        let blank_lines_before =
            if gap.len() > own_line_end { line_breaks(gap).saturating_sub(own_line_end) } else { 0 };
        let has_quotes = self.reader.get_ref().has_quotes && written.contains('"');
        Some(RecordSpan {
            offset,
            end: self.end,
            blank_lines_before,
            is_truncated,
            quotes_close: !has_quotes || quotes_close(written, self.delimiter),
        })
    }
}

/// A record from the start of a file, kept for detecting the delimiter and the header.
#[derive(derive_more::Deref)]
pub struct SampledRecord {
    #[deref]
    pub cells: StringRecord,
    pub span: RecordSpan,
}

pub fn sample(text: &str, start: usize, delimiter: u8) -> Vec<SampledRecord> {
    let mut records = RecordReader::new(text, start, delimiter);
    sample_from(|record| records.next(record), SAMPLED_RECORDS)
}

/// The first non-empty records.
pub fn sample_from(mut next: impl FnMut(&mut StringRecord) -> Option<RecordSpan>, most: usize) -> Vec<SampledRecord> {
    let mut cells = StringRecord::new();
    let mut lines = Vec::new();
    let mut sampled_cells = 0;
    let mut sampled_bytes = 0;
    while let Some(span) = next(&mut cells) {
        sampled_bytes += cells.as_slice().len() + cells.len();
        if non_empty_cells(&cells).next().is_some() {
            sampled_cells += cells.len();
            lines.push(SampledRecord { cells: cells.clone(), span });
        }
        if lines.len() == most
            || sampled_cells > MAX_CELLS
            || span.is_truncated
            || (lines.len() > 20 && sampled_bytes > SAMPLED_BYTES)
        {
            break;
        }
    }
    lines
}

/// The non-empty cells, trimmed, with their columns.
#[inline]
pub fn non_empty_cells(record: &StringRecord) -> impl Iterator<Item = (usize, &str)> {
    record.iter().map(cell::trimmed).enumerate().filter(|(_, cell)| !cell.is_empty())
}

/// The offset after the first `lines` lines.
pub fn after_lines(text: &str, lines: usize) -> usize {
    let mut ends =
        text.match_indices(['\r', '\n']).map(|(at, _)| at + 1).filter(|&end| !text[end - 1..].starts_with("\r\n"));
    lines.checked_sub(1).map_or(0, |last| ends.nth(last).unwrap_or(text.len()))
}

/// Whether every quoted cell of a record is closed. The csv crate lets a stray quote absorb the following lines, so
/// rows would be lost without an error.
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
