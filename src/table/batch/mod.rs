//! Rows to predict on, read by the fields of the training table.
//!
//! Read cells can take many times the bytes of their text, so a request is read as a series of small batches.

mod frame;
mod json;
mod open;
mod parts;
mod reader;
mod sheet;
#[cfg(test)]
mod tests;

pub use json::JsonRows;
pub use open::{Listing, file_rows};
pub use parts::{CheckedRows, Ending, Parts, RowSource};
pub use reader::{Batch, BatchReader, Cell};
