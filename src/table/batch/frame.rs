//! The rows of a Parquet, Arrow or JSON file.

use itertools::Itertools;
use serde_json::value::to_raw_value;

use super::parts::{Ending, Parts, RowSource};
use super::reader::{BatchReader, Cell};
use crate::diagnostics::{Refusal, Warning, listed};
use crate::table::source::{Cells, Declared, Frame};

pub struct FrameRows<'a> {
    reader: BatchReader<'a>,
    frame: Frame,
    /// Of the fields, and then of the id.
    columns: Vec<usize>,
}

impl<'a> FrameRows<'a> {
    pub fn new(reader: BatchReader<'a>, frame: Frame) -> Result<Self, Refusal> {
        Ok(Self { columns: reader.find_in_header(&frame.names()?)?, reader, frame })
    }

    /// Whether the file has durations where training had plain numbers.
    fn is_counted(&self, place: usize) -> bool {
        matches!(self.frame.headings[self.columns[place]].declared, Declared::Duration { .. })
            && self.reader.fields[place].duration_unit().is_none()
    }

    fn cell(&self, place: usize, row: usize) -> Cell<'_> {
        let column = self.columns[place];
        match &self.frame.columns[column] {
            Some(Cells::Spelled(spellings)) => {
                let (text, is_literal) = spellings.get(row);
                Cell::spelled(text, is_literal)
            }
            Some(Cells::Numbers(numbers)) => match (numbers.get(row), self.frame.headings[column].declared) {
                (value, _) if value.is_nan() => Cell::Null,
                (seconds, Declared::Moment) => Cell::Moment(seconds),
                (seconds, Declared::Duration { ticks_per_second }) if place < self.reader.fields.len() => {
                    Cell::Double(self.reader.fields[place].of_duration(seconds, ticks_per_second))
                }
                (value, _) => Cell::Double(value),
            },
            None => Cell::Unreadable,
        }
    }

    fn id(&self, row: usize) -> String {
        match self.cell(self.reader.fields.len(), row) {
            Cell::Text(text) | Cell::Literal(text) => text.into_owned(),
            Cell::Double(value) => Declared::Number.spell(value),
            Cell::Moment(seconds) => Declared::Moment.spell(seconds),
            Cell::Null | Cell::Unreadable => String::new(),
        }
    }
}

impl RowSource for FrameRows<'_> {
    fn reader(&self) -> &BatchReader<'_> {
        &self.reader
    }

    /// Reading typed cells again costs little.
    fn spare_bytes(&self) -> usize {
        0
    }

    fn read_in_order(&self, parts: &mut Parts) -> Result<Ending, Refusal> {
        let places = 0..self.reader.fields.len();
        for row in 0..self.frame.rows {
            if self.reader.id_column.is_some() {
                parts.batch.push_id(to_raw_value(&self.id(row)).expect("text is valid JSON"));
            }
            let cells = places.clone().map(|place| self.cell(place, row));
            self.reader.push_row(&mut parts.batch, cells, &|| Frame::place(row))?;
            parts.end_row()?;
        }
        let counted = places.filter(|&place| self.is_counted(place));
        let names = counted.map(|place| self.reader.fields[place].name.as_str()).collect_vec();
        let message = format!(
            "In {}, the file has durations where training had plain numbers. They count in the file's own unit, \
             which may not be that of training. Train again on a file with durations.",
            listed(names.iter().copied())
        );
        let warning = (!names.is_empty()).then(|| Warning::new("duration_as_count", message));
        Ok(Ending { warnings: self.frame.warnings.iter().cloned().chain(warning).collect(), padding: None })
    }
}
