//! One interface to the records of delimited text and of a workbook's grid. An *offset* is a byte position in text, and
//! a row number in a grid.

use std::borrow::Cow;
use std::ops::Range;

use csv::StringRecord;
use itertools::Itertools;

use super::records::{RecordReader, RecordSpan};
use crate::parallel;
use crate::table::cell::line_breaks;
use crate::table::source::Grid;

pub enum RecordSource<'a> {
    Text { text: Cow<'a, str>, delimiter: u8 },
    Grid(Grid),
}

/// Iterates over the records in a range of offsets.
pub enum Cursor<'a> {
    Text(Box<RecordReader<'a>>),
    Grid {
        grid: &'a Grid,
        rows: Range<usize>,
        /// For each cell of the last record, whether it is a number, a date or a boolean.
        literals: Vec<bool>,
    },
}

impl RecordSource<'_> {
    pub fn end(&self) -> usize {
        match self {
            Self::Text { text, .. } => text.len(),
            Self::Grid(grid) => grid.rows(),
        }
    }

    pub fn cursor(&self, range: Range<usize>) -> Cursor<'_> {
        match self {
            Self::Text { text, delimiter } => {
                Cursor::Text(Box::new(RecordReader::new(&text[..range.end], range.start, *delimiter)))
            }
            Self::Grid(grid) => Cursor::Grid { grid, rows: range, literals: Vec::new() },
        }
    }

    /// The number of lines before an offset. It scans the text from the start, so use it only for messages.
    pub fn lines_before(&self, offset: usize) -> usize {
        match self {
            Self::Text { text, .. } => line_breaks(&text[..offset]),
            Self::Grid(_) => offset,
        }
    }

    /// The offset of the blank line that is `above` lines before the record at `offset`. Only text has blank lines.
    pub fn blank_line(&self, offset: usize, above: usize) -> usize {
        let Self::Text { text, .. } = self else { return offset };
        offset.saturating_sub(if text[..offset].ends_with("\r\n") { 2 * above } else { above })
    }

    /// Whether the range holds any letter or digit.
    pub fn has_alphanumeric(&self, range: Range<usize>) -> bool {
        match self {
            Self::Text { text, .. } => text[range].contains(char::is_alphanumeric),
            Self::Grid(grid) => {
                range.flat_map(|row| grid.row(row)).any(|(_, text)| text.contains(char::is_alphanumeric))
            }
        }
    }

    /// Splits a range at line ends into chunks of about `bytes` each. If a split falls inside a quoted cell, reading
    /// that chunk fails with an unclosed quote, and the caller must read sequentially. A grid has no chunks.
    pub fn chunks(&self, Range { start, end }: Range<usize>, bytes: usize) -> Vec<Range<usize>> {
        let Self::Text { text, .. } = self else { return Vec::new() };
        let breaks_line = |at: usize| matches!(text.as_bytes()[start + at], b'\r' | b'\n');
        let spans = parallel::spans(end - start, bytes).skip(1);
        let cuts = spans.filter_map(|mut range| range.find(|&at| breaks_line(at) && !breaks_line(at - 1)));
        [0].into_iter()
            .chain(cuts)
            .chain([end - start])
            .tuple_windows()
            .map(|(from, to)| start + from..start + to)
            .collect()
    }

    /// The memory that it owns, on top of the caller's file.
    pub fn copied_bytes(&self) -> usize {
        match self {
            Self::Text { text: Cow::Owned(text), .. } => text.len(),
            Self::Text { .. } => 0,
            Self::Grid(grid) => grid.bytes(),
        }
    }
}

impl Cursor<'_> {
    #[inline]
    pub fn next(&mut self, record: &mut StringRecord) -> Option<RecordSpan> {
        let (grid, row, literals) = match self {
            Self::Text(records) => return records.next(record),
            Self::Grid { grid, rows, literals } => (grid, rows.next()?, literals),
        };
        record.clear();
        literals.clear();
        let mut cells = grid.row(row).peekable();
        for column in 0..grid.width {
            let cell = cells.next_if(|(grid_cell, _)| usize::from(grid_cell.column) == column);
            record.push_field(cell.map_or("", |(_, text)| text));
            literals.push(cell.is_some_and(|(grid_cell, _)| grid_cell.is_literal));
        }
        Some(RecordSpan { offset: row, end: row + 1, blank_lines_before: 0, quotes_close: true, is_truncated: false })
    }

    pub fn literals(&self) -> &[bool] {
        match self {
            Self::Text(_) => &[],
            Self::Grid { literals, .. } => literals,
        }
    }
}
