//! A file's columns, in memory.

use super::error::Error;
use super::read_options::ReadOptions;
use crate::diagnostics::Refusal;
use crate::record::Source;
use crate::table::{self, Column, Field, PackedColumn, Profile, TableSource};

/// A table to learn from.
pub struct Table {
    pub(super) columns: Columns,
    pub(super) source: Source,
    warnings: Vec<String>,
}

pub(super) struct Columns {
    rows: usize,
    columns: Vec<Column>,
    profiles: Vec<Profile>,
}

impl Table {
    /// Reads CSV, JSON, Parquet, Arrow, xlsx, xls or ods, gzipped or not, and detects how it is written.
    ///
    /// A damaged binary file can abort the process. For files from strangers, see [`ReadOptions::parquet_program`].
    pub fn read(file: &[u8]) -> Result<Self, Error> {
        Self::read_with(file, &ReadOptions::default())
    }

    /// As [`Table::read`], with some decisions taken for it.
    pub fn read_with(file: &[u8], options: &ReadOptions) -> Result<Self, Error> {
        let upload = table::read(file, &options.inner).map_err(Error)?;
        let profiles = upload.profiles();
        let columns = upload.columns.into_iter().map(PackedColumn::unpack).collect();
        Ok(Self {
            columns: Columns { rows: upload.rows, columns, profiles },
            source: Source { sha256: table::sha256(file), name: None },
            warnings: upload.warnings.into_iter().map(|warning| warning.message).collect(),
        })
    }

    /// Gives it the name that its models and their reports call it by.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.source.name = Some(name.into());
        self
    }

    /// What the reader assumed or left out.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }
}

impl TableSource for Columns {
    type Error = Refusal;

    fn rows(&self) -> usize {
        self.rows
    }

    fn profiles(&self) -> &[Profile] {
        &self.profiles
    }

    fn field(&self, position: usize) -> Result<Field, Refusal> {
        Ok(self.columns[position].field.clone())
    }

    fn column(&self, position: usize) -> Result<Column, Refusal> {
        Ok(self.columns[position].clone())
    }
}
