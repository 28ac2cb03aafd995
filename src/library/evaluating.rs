//! A model's figures on another table.

use super::error::Error;
use super::model::Model;
use super::table::Table;
use crate::record::{EvaluatedModel, ModelEvaluation};
use crate::report;

/// A request to score a model on a table, made by [`Model::evaluate`].
#[must_use]
pub struct Evaluating<'a> {
    model: &'a Model,
    table: &'a Table,
    group_by: Option<String>,
    against: Option<&'a Model>,
}

/// A model's figures on a table.
pub struct Evaluation<'a> {
    model: &'a Model,
    figures: ModelEvaluation,
}

impl Model {
    /// Starts a request for its figures on a table with its columns. One without its target gets those that need none.
    pub fn evaluate<'a>(&'a self, table: &'a Table) -> Evaluating<'a> {
        Evaluating { model: self, table, group_by: None, against: None }
    }

    /// As [`Model::report`], led by the model's figures on a table.
    pub fn report_on(&self, table: &Table) -> Result<String, Error> {
        Ok(self.evaluate(table).run()?.report())
    }
}

impl<'a> Evaluating<'a> {
    /// A column with at most 200 values, each of which gets figures of its own.
    pub fn group_by(self, column: impl Into<String>) -> Self {
        Self { group_by: Some(column.into()), ..self }
    }

    /// Another model with the same task and classes, to compare on the same rows.
    pub fn against(self, other: &'a Model) -> Self {
        Self { against: Some(other), ..self }
    }

    /// Scores the rows.
    pub fn run(self) -> Result<Evaluation<'a>, Error> {
        let evaluated = |Model { record }: &'a Model| EvaluatedModel {
            record,
            overlap: self.table.overlap_with(Some(&record.origin.dataset_sha256)).warning(),
        };
        let (own, rival) = (evaluated(self.model), self.against.map(evaluated));
        let table = (&self.table.columns, self.table.source.clone());
        let figures = ModelEvaluation::new(&own, rival.as_ref(), table, self.group_by.as_deref()).map_err(Error)?;
        Ok(Evaluation { model: self.model, figures })
    }
}

impl Evaluation<'_> {
    /// What the HTTP API's `evaluate` answers.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.figures).expect("figures are plain data")
    }

    /// The model's report, led by these figures.
    pub fn report(&self) -> String {
        report::page(&self.model.record, Some(&self.figures))
    }

    /// What the figures should make their reader wary of, such as risks that are too low.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.figures.warnings.iter().map(|warning| warning.message.as_str())
    }
}
