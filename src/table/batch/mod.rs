//! Rows to predict on, read by the fields of the training table.
//!
//! Parsed cells can take many times the memory of their text, so a request is read as a series of small batches. A
//! [`RowSource`] yields the rows of one input format, [`BatchReader`] parses their cells, and [`CheckedRows`] validates
//! the whole request before any row is answered.

mod frame;
mod json;
mod open;
mod reader;
mod row_source;
mod sheet;
#[cfg(test)]
mod tests;
mod unknown_cells;

pub use json::JsonRows;
pub use open::{ReplyLines, file_rows};
pub use reader::{Batch, BatchReader, Cell};
pub use row_source::{BatchSink, CheckedRows, ReadSummary, RowSource};
pub use unknown_cells::UnknownCells;
