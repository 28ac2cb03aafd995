//! A request's rows as a series of batches, all validated before the first is answered.
//!
//! An error in the last row must fail the request before its reply begins. So the rows are read once to validate them,
//! and the batches are kept if they fit the memory allowed. If they do not, the rows are read again.

use super::reader::{Batch, BatchReader};
use crate::diagnostics::{ErrorCode, Refusal, Warning};
use crate::table::Limits;

/// At this size, a sequential read starts a new batch, and a parallel read is abandoned.
const MAX_BATCH_BYTES: usize = 3 << 20;
/// Batches up to this total size are always kept, however small the request.
const MIN_KEPT_BYTES: usize = 4 << 20;

pub trait RowSource {
    fn reader(&self) -> &BatchReader<'_>;

    /// How many bytes of batches may be kept in memory, on top of the source itself.
    fn cache_budget(&self) -> usize;

    fn read_sequential(&self, sink: &mut BatchSink) -> Result<ReadSummary, Refusal>;

    /// A faster, parallel read, if the source has one. Its errors are never shown: the caller reads again in order,
    /// which locates the error.
    fn read_parallel(&self, _: &mut BatchSink) -> Result<ReadSummary, Refusal> {
        Err(must_read_in_order())
    }
}

pub(super) fn must_read_in_order() -> Refusal {
    Refusal::new(ErrorCode::InternalError, "The rows must be read in order.")
}

/// What is known only once all rows are read.
#[derive(Default)]
pub struct ReadSummary {
    pub warnings: Vec<Warning>,
    /// The empty lines at the end of the file, if they are padding and not rows.
    pub(super) trailing_blanks: Option<TrailingBlanks>,
}

#[derive(Clone, Copy)]
pub(super) struct TrailingBlanks {
    pub first_row: usize,
    /// Whether each still gets an entry in the reply, which says why it has no label.
    pub is_listed: bool,
}

/// Collects rows as they are read, and delivers them in batches of bounded size.
pub struct BatchSink<'a> {
    /// The next row goes here. Call `end_row` after it.
    pub batch: Batch,
    pub(super) limits: Limits,
    pub(super) deliver: &'a mut dyn FnMut(Vec<Batch>) -> Result<(), Refusal>,
}

impl BatchSink<'_> {
    /// The number of rows so far.
    pub fn rows(&self) -> usize {
        self.batch.first_row + self.batch.rows
    }

    #[inline]
    pub fn end_row(&mut self) -> Result<(), Refusal> {
        self.limits.check_rows(self.rows())?;
        if self.batch.bytes() > MAX_BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), Refusal> {
        let next_batch = self.batch.next_batch();
        (self.deliver)(vec![std::mem::replace(&mut self.batch, next_batch)])
    }
}

/// Rows that have been validated: none has an error that fails the request.
pub struct CheckedRows<'a> {
    source: &'a dyn RowSource,
    limits: Limits,
    reads_at_once: bool,
    /// All of the batches, unless they took too much memory.
    kept: Option<Vec<Batch>>,
    pub rows: usize,
    /// The number of rows that get a prediction.
    pub labelled: usize,
    pub ending: ReadSummary,
}

impl<'a> CheckedRows<'a> {
    pub fn check(source: &'a dyn RowSource, limits: Limits) -> Result<Self, Refusal> {
        Self::check_keeping(source, limits, source.cache_budget() + MIN_KEPT_BYTES)
    }

    /// All batches at once, whatever memory they take, and the warnings.
    pub fn read_whole(source: &'a dyn RowSource, limits: Limits) -> Result<(Vec<Batch>, Vec<Warning>), Refusal> {
        Self::check_keeping(source, limits, usize::MAX)
            .map(|rows| (rows.kept.unwrap_or_default(), rows.ending.warnings))
    }

    pub(super) fn check_keeping(source: &'a dyn RowSource, limits: Limits, max_bytes: usize) -> Result<Self, Refusal> {
        Self::attempt(source, limits, max_bytes, true).or_else(|_| Self::attempt(source, limits, max_bytes, false))
    }

    fn attempt(
        source: &'a dyn RowSource,
        limits: Limits,
        max_bytes: usize,
        reads_at_once: bool,
    ) -> Result<Self, Refusal> {
        let mut checked =
            Self { source, limits, reads_at_once, kept: None, rows: 0, labelled: 0, ending: ReadSummary::default() };
        let mut kept = Some(Vec::new());
        let mut bytes = 0;
        let mut rows = 0;
        let mut failures = 0;
        let ending = checked.read(&mut |mut batches| {
            for batch in &mut batches {
                batch.shrink();
                bytes += batch.bytes();
                rows += batch.rows;
                failures += batch.failures.len();
            }
            match &mut kept {
                Some(kept) if bytes <= max_bytes => kept.extend(batches),
                _ => kept = None,
            }
            Ok(())
        })?;
        let data_rows = ending.trailing_blanks.map_or(rows, |trailing_blanks| trailing_blanks.first_row);
        let lists_blanks = ending.trailing_blanks.is_some_and(|trailing_blanks| trailing_blanks.is_listed);
        checked.rows = if lists_blanks { rows } else { data_rows };
        checked.labelled = data_rows.saturating_sub(failures);
        checked.ending = ending;
        kept.iter_mut().flatten().for_each(|batch| checked.trim(batch));
        Ok(Self { kept, ..checked })
    }

    fn read(&self, deliver: &mut dyn FnMut(Vec<Batch>) -> Result<(), Refusal>) -> Result<ReadSummary, Refusal> {
        let mut sink = BatchSink { batch: self.source.reader().batch(), limits: self.limits, deliver };
        let ending = if self.reads_at_once {
            self.source.read_parallel(&mut sink)?
        } else {
            self.source.read_sequential(&mut sink)?
        };
        if sink.batch.rows > 0 {
            sink.flush()?;
        }
        Ok(ending)
    }

    fn trim(&self, batch: &mut Batch) {
        let Some(trailing_blanks) = self.ending.trailing_blanks else { return };
        let data_rows = trailing_blanks.first_row.saturating_sub(batch.first_row).min(batch.rows);
        if trailing_blanks.is_listed {
            batch.first_trailing_blank = Some(data_rows);
        } else {
            batch.rows = data_rows;
        }
    }

    /// Visits the batches in order, several in each call. If they were not kept, the source is read again.
    pub fn for_each(&self, mut visit: impl FnMut(&[Batch]) -> Result<(), Refusal>) -> Result<(), Refusal> {
        if let Some(batches) = &self.kept {
            return visit(batches);
        }
        let read = self.read(&mut |mut batches| {
            batches.iter_mut().for_each(|batch| self.trim(batch));
            visit(&batches)
        });
        read.map(drop)
    }
}
