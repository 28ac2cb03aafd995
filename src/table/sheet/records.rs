//! Records of delimited text, with where each one starts.

use std::io;

use csv::StringRecord;

use crate::table::cell::{self, line_breaks};

/// Enough records to see past titles, and to tell a header from data.
pub const SAMPLED: usize = 200;
const SAMPLED_BYTES: usize = 1 << 20;
const LONG_RECORD: usize = 1 << 16;
/// Of a record, and of a sample.
const MOST_CELLS: usize = 1 << 20;

pub struct Records<'a> {
    text: &'a str,
    start: usize,
    reader: csv::Reader<Feed<'a>>,
    delimiter: u8,
    /// Of the last record, before its line end.
    end: usize,
}

pub struct Read {
    pub offset: usize,
    /// Before its line end.
    pub end: usize,
    pub blank_lines_before: usize,
    pub quotes_close: bool,
    /// Whether the record has so many cells that it was not read to its end. Nothing is read after it.
    pub is_cut_short: bool,
}

/// Gives the csv crate its text, and ends it within a record of far too many cells, which take 8 bytes each.
struct Feed<'a> {
    rest: &'a [u8],
    delimiter: u8,
    /// Both since the present record began. Delimiters are counted only once it is long.
    bytes: usize,
    delimiters: usize,
}

impl io::Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.delimiters > MOST_CELLS {
            self.rest = &[];
        }
        let length = self.rest.read(buffer)?;
        self.bytes += length;
        if self.bytes > LONG_RECORD {
            self.delimiters += buffer[..length].iter().filter(|&&byte| byte == self.delimiter).count();
        }
        Ok(length)
    }
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, start: usize, delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        Self {
            text,
            start,
            reader: builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(Feed {
                rest: &text.as_bytes()[start..],
                delimiter,
                bytes: 0,
                delimiters: 0,
            }),
            delimiter,
            end: start,
        }
    }

    #[inline]
    pub fn next(&mut self, record: &mut StringRecord) -> Option<Read> {
        // Text in memory, read with any number of cells, fails only where it was cut short.
        let has_more = self.reader.read_record(record).unwrap_or(false);
        let feed = self.reader.get_mut();
        let is_cut_short = std::mem::take(&mut feed.delimiters) > MOST_CELLS;
        feed.bytes = 0;
        if is_cut_short {
            // The cut may lie inside a character, so the text is not looked at.
            feed.rest = &[];
            return Some(Read {
                offset: self.end,
                end: self.end,
                blank_lines_before: 0,
                quotes_close: true,
                is_cut_short,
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
        Some(Read {
            offset,
            end: self.end,
            blank_lines_before,
            is_cut_short,
            quotes_close: !written.contains('"') || quotes_close(written, self.delimiter),
        })
    }
}

/// A record, with the bytes that it spans.
pub struct Line {
    pub cells: StringRecord,
    pub end: usize,
    pub quotes_close: bool,
}

impl std::ops::Deref for Line {
    type Target = StringRecord;

    fn deref(&self) -> &StringRecord {
        &self.cells
    }
}

pub fn sample(text: &str, start: usize, delimiter: u8) -> Vec<(usize, Line)> {
    let mut records = Records::new(text, start, delimiter);
    sample_of(|record| records.next(record), SAMPLED)
}

/// The first records that hold anything, with their offsets.
pub fn sample_of(mut next: impl FnMut(&mut StringRecord) -> Option<Read>, most: usize) -> Vec<(usize, Line)> {
    let mut cells = StringRecord::new();
    let mut lines = Vec::new();
    let mut sampled_cells = 0;
    let mut sampled_bytes = 0;
    while let Some(read) = next(&mut cells) {
        sampled_bytes += cells.as_slice().len() + cells.len();
        if filled(&cells).next().is_some() {
            sampled_cells += cells.len();
            lines.push((read.offset, Line { cells: cells.clone(), end: read.end, quotes_close: read.quotes_close }));
        }
        if lines.len() == most
            || sampled_cells > MOST_CELLS
            || read.is_cut_short
            || (lines.len() > 20 && sampled_bytes > SAMPLED_BYTES)
        {
            break;
        }
    }
    lines
}

/// The cells that hold anything, trimmed, with their columns.
#[inline]
pub fn filled(record: &StringRecord) -> impl Iterator<Item = (usize, &str)> {
    record.iter().map(cell::trimmed).enumerate().filter(|(_, cell)| !cell.is_empty())
}

/// The offset after so many lines.
pub fn after_lines(text: &str, lines: usize) -> usize {
    let mut ends =
        text.match_indices(['\r', '\n']).map(|(at, _)| at + 1).filter(|&end| !text[end - 1..].starts_with("\r\n"));
    lines.checked_sub(1).map_or(0, |last| ends.nth(last).unwrap_or(text.len()))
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
