//! What a sheet is written on: delimited text, or a workbook's grid. An offset is a byte of one, and a row of the
//! other.

use std::borrow::Cow;
use std::ops::Range;

use csv::StringRecord;
use itertools::Itertools;

use super::records::{Read, Records};
use crate::parallel;
use crate::table::cell::line_breaks;
use crate::table::source::Grid;

pub enum Page<'a> {
    Text { text: Cow<'a, str>, delimiter: u8 },
    Grid(Grid),
}

/// Gives one record after another.
pub enum Cursor<'a> {
    Text(Box<Records<'a>>),
    Grid {
        grid: &'a Grid,
        rows: Range<usize>,
        /// For each cell of the last record, whether it is a number, a date or a boolean.
        literals: Vec<bool>,
    },
}

impl Page<'_> {
    pub fn end(&self) -> usize {
        match self {
            Self::Text { text, .. } => text.len(),
            Self::Grid(grid) => grid.rows(),
        }
    }

    pub fn cursor(&self, span: Range<usize>) -> Cursor<'_> {
        match self {
            Self::Text { text, delimiter } => {
                Cursor::Text(Box::new(Records::new(&text[..span.end], span.start, *delimiter)))
            }
            Self::Grid(grid) => Cursor::Grid { grid, rows: span, literals: Vec::new() },
        }
    }

    /// It counts from the start, so it is for messages only.
    pub fn lines_before(&self, offset: usize) -> usize {
        match self {
            Self::Text { text, .. } => line_breaks(&text[..offset]),
            Self::Grid(_) => offset,
        }
    }

    /// The offset of the blank line that lies so many above a record. Only text has such lines.
    pub fn blank_line(&self, offset: usize, above: usize) -> usize {
        let Self::Text { text, .. } = self else { return offset };
        offset.saturating_sub(if text[..offset].ends_with("\r\n") { 2 * above } else { above })
    }

    /// Whether any letter or digit stands there.
    pub fn says_anything(&self, span: Range<usize>) -> bool {
        match self {
            Self::Text { text, .. } => text[span].contains(char::is_alphanumeric),
            Self::Grid(grid) => {
                span.flat_map(|row| grid.row(row)).any(|(_, text)| text.contains(char::is_alphanumeric))
            }
        }
    }

    /// A span in runs of whole lines, of about `bytes` each. If a run ends inside a quoted
    /// cell, reading it fails for a quote that does not close.
    pub fn stretches(&self, Range { start, end }: Range<usize>, bytes: usize) -> Vec<Range<usize>> {
        let cuts = match self {
            Self::Text { text, .. } => {
                let breaks_line = |at: usize| matches!(text.as_bytes()[start + at], b'\r' | b'\n');
                let spans = parallel::spans(end - start, bytes).skip(1);
                spans.filter_map(|mut span| span.find(|&at| breaks_line(at) && !breaks_line(at - 1))).collect_vec()
            }
            Self::Grid(grid) => {
                parallel::spans(end - start, bytes / 8 / grid.width.max(1) + 1).skip(1).map(|span| span.start).collect()
            }
        };
        [0].into_iter()
            .chain(cuts)
            .chain([end - start])
            .tuple_windows()
            .map(|(from, to)| start + from..start + to)
            .collect()
    }

    /// The bytes that it holds beside the file.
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
    pub fn next(&mut self, record: &mut StringRecord) -> Option<Read> {
        let (grid, row, literals) = match self {
            Self::Text(records) => return records.next(record),
            Self::Grid { grid, rows, literals } => (grid, rows.next()?, literals),
        };
        record.clear();
        literals.clear();
        let mut cells = grid.row(row).peekable();
        for column in 0..grid.width {
            let cell = cells.next_if(|(slot, _)| usize::from(slot.column) == column);
            record.push_field(cell.map_or("", |(_, text)| text));
            literals.push(cell.is_some_and(|(slot, _)| slot.is_literal));
        }
        Some(Read { offset: row, end: row + 1, blank_lines_before: 0, quotes_close: true, is_cut_short: false })
    }

    pub fn literals(&self) -> &[bool] {
        match self {
            Self::Text(_) => &[],
            Self::Grid { literals, .. } => literals,
        }
    }
}
