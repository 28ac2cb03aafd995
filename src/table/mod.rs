//! Bytes to typed columns, and the schema by which predict reads rows the same way.
//!
//! Every cell is an `f64`: a number, or the index of a category's level. NaN is a missing value.

mod batch;
mod cell;
mod encoding;
mod field;
mod infer;
mod options;
mod profile;
mod sheet;
mod upload;

pub use batch::{Batch, BatchReader};
pub use field::{ColumnType, Field, UNSEEN};
pub use options::{BadRows, DecimalMark, Layout, ReadOptions, parse_missing, parse_types};
pub use profile::Profile;
pub use sheet::Dialect;
pub use upload::read;

#[derive(Clone, Debug)]
pub struct Column {
    pub field: Field,
    pub values: Vec<f64>,
}

#[cfg(test)]
mod tests;
