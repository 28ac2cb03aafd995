//! The decisions about a file that a caller can take in place of the reader.

use std::path::PathBuf;

use crate::child::ChildProgram;
use crate::table::{self, BadRows, ColumnType, DateOrder, DecimalMark};

/// How to read a file. Whatever is not set is detected. These are the options of the HTTP API's upload.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ReadOptions {
    pub(crate) inner: table::ReadOptions,
}

impl ReadOptions {
    /// One character, or `comma`, `semicolon`, `tab`, `pipe` or `space`.
    pub fn delimiter(mut self, delimiter: impl Into<String>) -> Self {
        self.inner.layout.delimiter = Some(delimiter.into());
        self
    }

    /// Whether the table starts with its columns' names.
    pub fn header(mut self, has_header: bool) -> Self {
        self.inner.layout.header = Some(has_header);
        self
    }

    /// Such as `utf-8`, `utf-16le` or `windows-1252`.
    pub fn encoding(mut self, encoding: impl Into<String>) -> Self {
        self.inner.layout.encoding = Some(encoding.into());
        self
    }

    /// The lines above the table.
    pub fn skip_rows(mut self, lines: usize) -> Self {
        self.inner.layout.skip_rows = Some(lines);
        self
    }

    /// The sheet of a workbook. By default, the one with the most cells.
    pub fn sheet(mut self, name: impl Into<String>) -> Self {
        self.inner.layout.sheet = Some(name.into());
        self
    }

    /// How numbers are written.
    pub fn decimal(mut self, mark: DecimalMark) -> Self {
        self.inner.decimal = Some(mark);
        self
    }

    /// How dates are written.
    pub fn dates(mut self, order: DateOrder) -> Self {
        self.inner.dates = Some(order);
        self
    }

    /// For training: the spellings of a missing value, in place of the usual ones. The model keeps them.
    pub fn missing(mut self, spellings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.inner.missing.everywhere = Some(texts(spellings));
        self
    }

    /// As [`Self::missing`], for one column.
    pub fn missing_in(
        mut self,
        column: impl Into<String>,
        spellings: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.inner.missing.by_column.insert(column.into(), texts(spellings));
        self
    }

    /// For training: spellings of a missing value beside the usual ones. The model keeps them.
    pub fn also_missing(mut self, spellings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.inner.also_missing.everywhere = Some(texts(spellings));
        self
    }

    /// As [`Self::also_missing`], for one column.
    pub fn also_missing_in(
        mut self,
        column: impl Into<String>,
        spellings: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.inner.also_missing.by_column.insert(column.into(), texts(spellings));
        self
    }

    /// For training: one column's type. The model keeps it.
    pub fn column_type(mut self, column: impl Into<String>, kind: ColumnType) -> Self {
        self.inner.types.push((column.into(), kind));
        self
    }

    /// For training: leaves out, with a warning, the lines that have too few or too many cells.
    pub fn skip_bad_rows(mut self, skips: bool) -> Self {
        self.inner.bad_rows = if skips { BadRows::Skip } else { BadRows::Error };
        self
    }

    /// The most bytes that a compressed or typed file may unpack to. 1 GB by default.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.inner.layout.limits.bytes = bytes;
        self
    }

    /// 20 million by default.
    pub fn max_rows(mut self, rows: usize) -> Self {
        self.inner.layout.limits.rows = rows;
        self
    }

    /// 20,000 by default.
    pub fn max_columns(mut self, columns: usize) -> Self {
        self.inner.layout.limits.columns = columns;
        self
    }

    /// 1 MB by default.
    pub fn max_cell_bytes(mut self, bytes: usize) -> Self {
        self.inner.layout.limits.cell_bytes = bytes;
        self
    }

    /// The `hyperplain` program, to read Parquet, Arrow and workbooks in a child process. Use it for files from
    /// strangers,
    /// since a damaged one can abort the process that reads it.
    pub fn parquet_program(mut self, path: impl Into<PathBuf>) -> Self {
        self.inner.layout.child_program = Some(ChildProgram::new(path));
        self
    }
}

fn texts(all: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    all.into_iter().map(Into::into).collect()
}
