//! A table's columns, each alone against a target.

use serde::Serialize;

use super::error::Error;
use super::fields::Fields;
use super::table::Table;
use crate::learn::{ScreenedTable, screen};

/// A request to screen a table, made by [`Table::screen`].
#[must_use]
pub struct Screen<'a> {
    table: &'a Table,
    request: Fields,
}

/// Each column's bins and information value.
pub struct Screened(ScreenedTable);

impl Table {
    /// Starts a request for what each column alone tells of the column `target`.
    pub fn screen(&self, target: &str) -> Screen<'_> {
        Screen { table: self, request: Fields::new().set("target", target) }
    }
}

impl Screen<'_> {
    /// Sets a field of the HTTP API's `screen` request.
    pub fn set(self, field: &str, value: impl Serialize) -> Self {
        Self { request: self.request.set(field, value), ..self }
    }

    /// Bins the columns.
    pub fn run(self) -> Result<Screened, Error> {
        self.request
            .parse()
            .and_then(|request| screen(request, &self.table.columns, u64::MAX))
            .map(Screened)
            .map_err(Error)
    }
}

impl Screened {
    /// Each column's name and information value, the most telling first.
    pub fn information_values(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.columns.iter().map(|column| (column.name.as_str(), column.information_value))
    }

    /// What the HTTP API's `screen` answers.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.0).expect("figures are plain data")
    }

    /// A table of each column's bins, to read.
    pub fn to_text(&self) -> String {
        crate::report::screening_text(&self.0)
    }

    /// For example, which columns were left out.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.0.warnings.iter().map(|warning| warning.message.as_str())
    }
}
