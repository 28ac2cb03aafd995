//! The rows of delimited text, or of a workbook.

use std::ops::Range;

use serde_json::value::{RawValue, to_raw_value};

use super::parts::{Ending, PART_BYTES, Padding, Parts, RowSource};
use super::reader::{BatchReader, Cell, no_row};
use crate::diagnostics::Refusal;
use crate::table::cell::number;
use crate::table::duration::as_seconds;
use crate::table::sheet::{Line, Row, Sheet, Skip, Skipped};

pub struct SheetRows<'a> {
    reader: BatchReader<'a>,
    sheet: Sheet<'a>,
    /// Of the fields, and then of the id.
    columns: Vec<usize>,
    lists_every_line: bool,
    pub(super) part_bytes: usize,
}

/// What a stretch of the file held beside its rows.
#[derive(Default)]
struct Stretch {
    skipped: Skipped,
    /// The number of rows up to the last that held anything.
    last_filled: usize,
}

impl<'a> SheetRows<'a> {
    pub fn new(reader: BatchReader<'a>, sheet: Sheet<'a>, lists_every_line: bool) -> Result<Self, Refusal> {
        let columns = reader.find_in_header(&sheet.names)?;
        Ok(Self { reader, sheet, columns, lists_every_line, part_bytes: PART_BYTES })
    }

    fn read_stretch(&self, bytes: Range<usize>, parts: &mut Parts) -> Result<Stretch, Refusal> {
        let id_column = self.columns.get(self.reader.fields.len());
        let mut stretch = Stretch::default();
        if bytes.start == self.sheet.body().start {
            self.sheet.lines_of_units().try_for_each(|skip| self.pass_over(skip, parts))?;
        }
        self.sheet.for_each_line(bytes, |line| {
            let number = parts.rows() + 1;
            let batch = &mut parts.batch;
            let skip = match line {
                Line::Row(row) => {
                    if let Some(&column) = id_column {
                        batch.push_id(to_raw_value(row.cell(column)).expect("text is valid JSON"));
                    }
                    if !row.is_empty() {
                        stretch.last_filled = number;
                    }
                    // Finding a line takes a scan, too slow for each of many failing rows.
                    let by_number = self.reader.keep_going || batch.is_part;
                    let place = || if by_number { format!("Row {number}") } else { self.sheet.place(row.offset) };
                    let cells = (0..self.reader.fields.len()).map(|place| self.cell(&row, place));
                    self.reader.push_row(batch, cells, &place)?;
                    return parts.end_row();
                }
                Line::Skipped(skip, offset) => {
                    stretch.skipped.add(skip, offset);
                    skip
                }
                Line::Ragged { offset, cells } => return Err(self.sheet.ragged(offset, cells)),
                Line::Blank => Skip::Empty,
            };
            self.pass_over(skip, parts)
        })?;
        Ok(stretch)
    }

    #[inline]
    fn cell<'r>(&self, row: &'r Row, place: usize) -> Cell<'r> {
        let column = self.columns[place];
        let text = row.cell(column);
        if !row.is_literal(column) {
            return Cell::Text(text.into());
        }
        let wants_seconds = self.reader.fields[place].ticks_per_second.is_some() && self.sheet.holds_durations(column);
        match number::plain(text).filter(|_| wants_seconds) {
            Some(days) => Cell::Double(as_seconds(days)),
            None => Cell::Literal(text.into()),
        }
    }

    fn pass_over(&self, skip: Skip, parts: &mut Parts) -> Result<(), Refusal> {
        if self.lists_every_line {
            if self.reader.id_column.is_some() {
                parts.batch.push_id(RawValue::NULL.to_owned());
            }
            parts.batch.push_failure(no_row(skip));
        }
        parts.end_row()
    }

    fn ending(&self, whole: &Stretch) -> Ending {
        let about_the_table = self.sheet.warnings.iter().filter(|warning| warning.code != "duplicate_names");
        // Spreadsheets leave empty rows at the end. With no column but the model's, they may be meant.
        let has_padding = self.sheet.names.unique.len() > self.columns.len();
        Ending {
            warnings: about_the_table.cloned().chain(self.sheet.warnings_of(&whole.skipped)).collect(),
            padding: has_padding.then_some(Padding { first_row: whole.last_filled, is_listed: self.lists_every_line }),
        }
    }
}

impl RowSource for SheetRows<'_> {
    fn reader(&self) -> &BatchReader<'_> {
        &self.reader
    }

    fn spare_bytes(&self) -> usize {
        (self.sheet.body().len() / 4 * 5).saturating_sub(self.sheet.copied_bytes())
    }

    fn read_in_order(&self, parts: &mut Parts) -> Result<Ending, Refusal> {
        Ok(self.ending(&self.read_stretch(self.sheet.body(), parts)?))
    }

    fn read_at_once(&self, parts: &mut Parts) -> Option<Result<Ending, Refusal>> {
        let stretches = Some(self.sheet.stretches(self.part_bytes)).filter(|stretches| stretches.len() > 1)?;
        let mut whole = Stretch::default();
        let join = |stretch: Stretch, first_row: usize| {
            whole.skipped.append(stretch.skipped);
            if stretch.last_filled > 0 {
                whole.last_filled = first_row + stretch.last_filled;
            }
        };
        let read = parts.read_pieces(&self.reader, stretches, |bytes, parts| self.read_stretch(bytes, parts), join);
        Some(read.map(|()| self.ending(&whole)))
    }
}
