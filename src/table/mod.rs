//! Bytes to typed columns, and the schema by which predict reads rows the same way.
//!
//! [`source`] decodes a file to delimited text, a workbook's grid, or a frame of named and typed columns. [`sheet`]
//! finds the table inside text or a grid. For training, [`upload`] reads all columns, and [`infer`] decides each one's
//! [`Field`] from its text. For predict, [`batch`] reads rows by the fields that a model has stored.
//!
//! Every cell ends as an `f64`: a number, a date, or the index of a level. NaN is a missing value.

mod batch;
mod cell;
mod dialect;
mod dictionary;
mod duration;
mod field;
mod floats;
mod infer;
mod letter_case;
mod names;
mod options;
mod packed;
mod profile;
mod sheet;
mod source;
mod synonyms;
mod table_source;
mod upload;

use sha2::{Digest, Sha256};

pub use batch::{
    Batch, BatchReader, BatchSink, Cell, CheckedRows, JsonRows, ReadSummary, ReplyLines, RowSource, UnknownCells,
    file_rows,
};
pub use cell::date::DateOrder;
pub use cell::number::DecimalMark;
pub use cell::{PADDING, normalised};
pub use dialect::Dialect;
pub use field::{ColumnType, Field, UNSEEN};
pub use floats::{FLOAT_ERROR, decimals_of_floats};
pub use letter_case::{cases_of, folded};
pub use options::{BadRows, Layout, Limits, MissingWords, ReadOptions, parse_types};
pub use packed::PackedColumn;
pub use profile::{Profile, range};
pub use source::json::{elements, without_bare_nan};
pub use source::{child as reading_child, encoding_named, is_plain_text, without_gzip};
pub use table_source::{TableSource, column_named};
pub use upload::{Upload, read};

#[derive(Clone, Debug)]
pub struct Column {
    pub field: Field,
    pub values: Vec<f64>,
}

/// The hash by which a model names the file that it was trained on.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[cfg(test)]
mod tests;
