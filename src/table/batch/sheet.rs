//! The rows of delimited text, or of a workbook.

use std::ops::Range;

use serde_json::value::{RawValue, to_raw_value};

use super::reader::{BatchReader, Cell, skipped_line_refusal};
use super::row_source::{BatchSink, ReadSummary, RowSource, TrailingBlanks, must_read_in_order};
use crate::diagnostics::{Refusal, WarningCode};
use crate::parallel;
use crate::table::cell::number;
use crate::table::duration::as_seconds;
use crate::table::sheet::{BodyRecord, Row, Sheet, SkipReason, SkippedLines};

/// A long text is split into chunks of this size, which are read in parallel. Each fits a core's cache.
const CHUNK_BYTES: usize = 128 << 10;
const PARALLEL_CHUNKS: usize = 8;

pub struct SheetRows<'a> {
    reader: BatchReader<'a>,
    sheet: Sheet<'a>,
    /// The sheet's column for each field, followed by the id column.
    columns: Vec<usize>,
    lists_every_line: bool,
    pub(super) chunk_bytes: usize,
}

/// What was found in one chunk of the file, apart from its rows.
#[derive(Default)]
struct ChunkSummary {
    skipped: SkippedLines,
    /// The number of rows up to and including the last non-empty one.
    last_filled: usize,
}

impl<'a> SheetRows<'a> {
    pub fn new(reader: BatchReader<'a>, sheet: Sheet<'a>, lists_every_line: bool) -> Result<Self, Refusal> {
        let columns = reader.find_in_header(&sheet.names)?;
        Ok(Self { reader, sheet, columns, lists_every_line, chunk_bytes: CHUNK_BYTES })
    }

    fn read_chunk(&self, bytes: Range<usize>, sink: &mut BatchSink) -> Result<ChunkSummary, Refusal> {
        let id_column = self.columns.get(self.reader.fields.len());
        let mut chunk = ChunkSummary::default();
        // The refusal of an empty row, which counts only if a filled row follows. Until then it may be padding.
        let mut if_not_padding: Option<Refusal> = None;
        if bytes.start == self.sheet.body().start {
            self.sheet.unit_rows().try_for_each(|skip| self.skip_line(skip, sink))?;
        }
        self.sheet.for_each_record(bytes, |line| {
            let number = sink.rows() + 1;
            let batch = &mut sink.batch;
            let skip = match line {
                BodyRecord::Row(row) => {
                    if let Some(&column) = id_column {
                        batch.push_id(to_raw_value(row.cell(column)).expect("text is valid JSON"));
                    }
                    if !row.is_empty() {
                        chunk.last_filled = number;
                    }
                    match &if_not_padding {
                        Some(refusal) if row.is_empty() => {
                            batch.push_failure(refusal.clone());
                            return sink.end_row();
                        }
                        Some(refusal) => return Err(refusal.clone()),
                        None => {}
                    }
                    // A line number takes a scan of the file, which is too slow when many rows may fail.
                    let by_number = self.reader.keep_going || batch.is_parallel_chunk;
                    let location = || if by_number { format!("Row {number}") } else { self.sheet.location(row.offset) };
                    let cells = (0..self.reader.fields.len()).map(|position| self.cell(&row, position));
                    match self.reader.push_row(batch, cells, &location) {
                        Err(refusal)
                            if row.is_empty() && self.ignores_trailing_blanks() && !batch.is_parallel_chunk =>
                        {
                            batch.push_failure(if_not_padding.insert(refusal).clone());
                        }
                        pushed => pushed?,
                    }
                    return sink.end_row();
                }
                BodyRecord::Skipped(skip, offset) => {
                    chunk.skipped.add(skip, offset);
                    skip
                }
                BodyRecord::Ragged { offset, cells } => return Err(self.sheet.ragged_refusal(offset, cells)),
                BodyRecord::Blank => SkipReason::Empty,
            };
            self.skip_line(skip, sink)
        })?;
        Ok(chunk)
    }

    #[inline]
    fn cell<'r>(&self, row: &'r Row, position: usize) -> Cell<'r> {
        let column = self.columns[position];
        if !row.is_literal(column) {
            // `push_row` trims text.
            return Cell::Text(row.untrimmed_cell(column).into());
        }
        let text = row.cell(column);
        let wants_seconds =
            self.reader.fields[position].ticks_per_second.is_some() && self.sheet.holds_durations(column);
        match number::plain(text).filter(|_| wants_seconds) {
            Some(days) => Cell::Double(as_seconds(days)),
            None => Cell::Literal(text.into()),
        }
    }

    fn skip_line(&self, skip: SkipReason, sink: &mut BatchSink) -> Result<(), Refusal> {
        if self.lists_every_line {
            if self.reader.id_column.is_some() {
                sink.batch.push_id(RawValue::NULL.to_owned());
            }
            sink.batch.push_failure(skipped_line_refusal(skip));
        }
        sink.end_row()
    }

    /// Spreadsheets leave empty rows at the end. But if the file has only the model's columns, an empty row may be a
    /// real row whose values are all missing.
    fn ignores_trailing_blanks(&self) -> bool {
        self.sheet.names.unique.len() > self.columns.len()
    }

    fn ending(&self, whole: &ChunkSummary) -> ReadSummary {
        let about_the_table = self.sheet.warnings.iter().filter(|warning| warning.code != WarningCode::DuplicateNames);
        ReadSummary {
            warnings: about_the_table.cloned().chain(self.sheet.skip_warnings(&whole.skipped)).collect(),
            trailing_blanks: self
                .ignores_trailing_blanks()
                .then_some(TrailingBlanks { first_row: whole.last_filled, is_listed: self.lists_every_line }),
        }
    }
}

impl RowSource for SheetRows<'_> {
    fn reader(&self) -> &BatchReader<'_> {
        &self.reader
    }

    fn cache_budget(&self) -> usize {
        (self.sheet.body().len() / 4 * 5).saturating_sub(self.sheet.copied_bytes())
    }

    fn read_sequential(&self, sink: &mut BatchSink) -> Result<ReadSummary, Refusal> {
        Ok(self.ending(&self.read_chunk(self.sheet.body(), sink)?))
    }

    fn read_parallel(&self, sink: &mut BatchSink) -> Result<ReadSummary, Refusal> {
        let chunks = self.sheet.chunks(self.chunk_bytes);
        if chunks.len() < 2 {
            return Err(must_read_in_order());
        }
        let limits = sink.limits;
        let read_chunk = |bytes| {
            let mut sink =
                BatchSink { batch: self.reader.batch(), limits, deliver: &mut |_| Err(must_read_in_order()) };
            sink.batch.is_parallel_chunk = true;
            self.read_chunk(bytes, &mut sink).map(|chunk| (sink.batch, chunk))
        };
        let mut whole = ChunkSummary::default();
        for at_once in chunks.chunks(PARALLEL_CHUNKS) {
            let mut batches = Vec::new();
            for read in parallel::map(at_once.to_vec(), read_chunk) {
                let (mut batch, chunk) = read?;
                if !sink.batch.advance_past(&mut batch) {
                    return Err(must_read_in_order());
                }
                whole.skipped.append(chunk.skipped);
                if chunk.last_filled > 0 {
                    whole.last_filled = batch.first_row + chunk.last_filled;
                }
                batches.push(batch);
            }
            limits.check_rows(sink.rows())?;
            (sink.deliver)(batches)?;
        }
        Ok(self.ending(&whole))
    }
}
