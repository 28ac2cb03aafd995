//! The rows of a Parquet, Arrow or JSON file.

use itertools::Itertools;
use serde_json::value::to_raw_value;

use super::reader::{BatchReader, Cell};
use super::row_source::{BatchSink, ReadSummary, RowSource};
use crate::diagnostics::{Refusal, Warning, WarningCode, listed};
use crate::table::source::{Cells, DeclaredType, Frame};

pub struct FrameRows<'a> {
    reader: BatchReader<'a>,
    frame: Frame,
    /// The frame's column for each field, followed by the id column.
    columns: Vec<usize>,
}

impl<'a> FrameRows<'a> {
    pub fn new(reader: BatchReader<'a>, frame: Frame) -> Result<Self, Refusal> {
        Ok(Self { columns: reader.find_in_header(&frame.names()?)?, reader, frame })
    }

    /// Whether the file has durations where training had plain numbers. They are then read in the file's own unit.
    fn is_read_as_ticks(&self, position: usize) -> bool {
        matches!(self.frame.schema[self.columns[position]].declared, DeclaredType::Duration { .. })
            && self.reader.fields[position].duration_unit().is_none()
    }

    fn cell(&self, position: usize, row: usize) -> Cell<'_> {
        let column = self.columns[position];
        match &self.frame.columns[column] {
            Some(Cells::Text(dictionary)) => match dictionary.get(row) {
                (text, true) => Cell::Literal(text.into()),
                (text, false) => Cell::Text(text.into()),
            },
            Some(Cells::Numbers(numbers)) => match (numbers.get(row), self.frame.schema[column].declared) {
                (value, _) if value.is_nan() => Cell::Null,
                (seconds, DeclaredType::Timestamp) => Cell::Timestamp(seconds),
                (seconds, DeclaredType::Duration { ticks_per_second }) if position < self.reader.fields.len() => {
                    Cell::Double(self.reader.fields[position].cell_from_duration(seconds, ticks_per_second))
                }
                (value, _) => Cell::Double(value),
            },
            None => Cell::Unreadable,
        }
    }

    fn id(&self, row: usize) -> String {
        match self.cell(self.reader.fields.len(), row) {
            Cell::Text(text) | Cell::Literal(text) => text.into_owned(),
            Cell::Double(value) => DeclaredType::Number.spell(value),
            Cell::Timestamp(seconds) => DeclaredType::Timestamp.spell(seconds),
            Cell::Null | Cell::Unreadable => String::new(),
        }
    }
}

impl RowSource for FrameRows<'_> {
    fn reader(&self) -> &BatchReader<'_> {
        &self.reader
    }

    /// Typed cells are cheap to read again, so no memory is spent on keeping batches.
    fn cache_budget(&self) -> usize {
        0
    }

    fn read_sequential(&self, sink: &mut BatchSink) -> Result<ReadSummary, Refusal> {
        let positions = 0..self.reader.fields.len();
        for row in 0..self.frame.rows {
            if self.reader.id_column.is_some() {
                sink.batch.push_id(to_raw_value(&self.id(row)).expect("text is valid JSON"));
            }
            let cells = positions.clone().map(|position| self.cell(position, row));
            self.reader.push_row(&mut sink.batch, cells, &|| Frame::location(row))?;
            sink.end_row()?;
        }
        let counted = positions.filter(|&position| self.is_read_as_ticks(position));
        let names = counted.map(|position| self.reader.fields[position].name.as_str()).collect_vec();
        let message = format!(
            "In {}, the file has durations where training had plain numbers. They count in the file's own unit, \
             which may not be that of training. Train again on a file with durations.",
            listed(names.iter().copied())
        );
        let warning = (!names.is_empty()).then(|| Warning::new(WarningCode::DurationAsCount, message));
        Ok(ReadSummary {
            warnings: self.frame.warnings.iter().cloned().chain(warning).collect(),
            trailing_blanks: None,
        })
    }
}
