//! A request to change a model's cut-off, its risks, its grades or its words, without training.

use serde::Serialize;

use super::error::Error;
use super::fields::{Fields, invalid};
use super::model::Model;
use super::table::Table;
use crate::learn::Adjustment;

/// A request to adjust a model, made by [`Model::adjust`].
#[must_use]
pub struct Adjusting<'a> {
    parent: &'a Model,
    request: Fields,
    table: Option<&'a Table>,
}

impl Model {
    /// Starts a request for a new model with the same points.
    pub fn adjust(&self) -> Adjusting<'_> {
        Adjusting { parent: self, request: Fields::new(), table: None }
    }
}

impl<'a> Adjusting<'a> {
    /// Sets a field of the HTTP API's `adjust` request. A dot reaches into an object, as in `decision.score`.
    pub fn set(self, field: &str, value: impl Serialize) -> Self {
        Self { request: self.request.set(field, value), ..self }
    }

    /// The rows on which shares, averages and a recalibration are taken. With the training table, the figures are measured anew.
    pub fn on(self, table: &'a Table) -> Self {
        Self { table: Some(table), ..self }
    }

    /// Makes the new model.
    pub fn run(self) -> Result<Model, Error> {
        let adjustment: Adjustment = self.request.parse().map_err(Error)?;
        if adjustment.dataset_id.is_some() {
            return Err(Error(invalid("dataset_id: only a server has datasets. Pass a table to `Adjusting::on`.")));
        }
        let table = self.table.map(|table| (&table.columns, table.source.sha256.as_str()));
        let (record, _) = self.parent.record.adjusted(&adjustment, table).map_err(Error)?;
        Ok(Model { record })
    }
}
