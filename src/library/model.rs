//! A trained model: its file, its rules, its figures and its predictions.

use super::error::Error;
use super::predictions::{PredictOptions, Prediction, Predictions};
use super::read_options::ReadOptions;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Basis, Scorer, ScoringOptions};
use crate::record::{ModelFile, ModelRecord};
use crate::render;
use crate::report;
use crate::table::{BatchReader, Cell, CheckedRows, ReplyLines, file_rows};
use crate::validate::{Bootstrap, Figures, RateFigures, RegressionFigures, SurvivalFigures};

/// A trained model.
pub struct Model {
    pub(super) record: ModelRecord,
}

impl Model {
    /// Reads what [`Model::to_json`] or a server's `export?format=json` wrote, in any release, and checks it.
    /// A model that was edited comes without its old figures, and with a warning.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        let invalid = |error| Refusal::new(ErrorCode::InvalidModel, format!("The model is not valid JSON: {error}."));
        let (record, _) = serde_json::from_str(json).map_err(invalid).and_then(ModelFile::read).map_err(Error)?;
        Ok(Self { record })
    }

    /// The model with its origin and figures, in the form that a server's `POST /v1/models` takes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&ModelFile::from(&self.record)).expect("a model is plain data")
    }

    /// The model as text to read. Applied by hand, it gives the label that [`Model::predict`] gives.
    pub fn rules(&self) -> String {
        render::text(&self.record.definition)
    }

    /// The card, its data and settings, its figures and its proof, as one HTML page that makes no request.
    pub fn report(&self) -> String {
        report::page(&self.record, None)
    }

    /// The card alone as one HTML page, with a box to tick for each range. Other models have none.
    pub fn form(&self) -> Result<String, Error> {
        report::form(&self.record).map_err(Error)
    }

    /// What training has to say about the model, such as a suspected leak.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.record.origin.warnings.iter().map(|warning| warning.message.as_str())
    }

    /// Whether its file was changed after training, so that its probabilities were not measured for it.
    pub fn is_edited(&self) -> bool {
        self.record.definition.basis == Basis::Edited
    }

    /// The labels, in the order that probabilities and confusion matrices have.
    pub fn classes(&self) -> &[String] {
        self.record.definition.classes()
    }

    /// The figures on the training rows, which flatter the model. An edited model has none, nor has another task.
    /// An adjusted one has them if they still hold, or were measured anew.
    pub fn training_metrics(&self) -> Option<&Figures> {
        self.record.origin.metrics.as_ref()?.train.for_classes()
    }

    /// The figures on rows that the model had not seen, if training was asked for an `evaluation`.
    pub fn evaluation_metrics(&self) -> Option<&Figures> {
        self.record.origin.metrics.as_ref()?.evaluation.as_ref()?.figures.for_classes()
    }

    /// As [`Model::training_metrics`], for task `regression`.
    pub fn training_errors(&self) -> Option<&RegressionFigures> {
        self.record.origin.metrics.as_ref()?.train.for_amount()
    }

    /// As [`Model::evaluation_metrics`], for task `regression`.
    pub fn evaluation_errors(&self) -> Option<&RegressionFigures> {
        self.record.origin.metrics.as_ref()?.evaluation.as_ref()?.figures.for_amount()
    }

    /// As [`Model::training_metrics`], for task `survival`.
    pub fn training_survival(&self) -> Option<&SurvivalFigures> {
        self.record.origin.metrics.as_ref()?.train.for_survival()
    }

    /// As [`Model::evaluation_metrics`], for task `survival`.
    pub fn evaluation_survival(&self) -> Option<&SurvivalFigures> {
        self.record.origin.metrics.as_ref()?.evaluation.as_ref()?.figures.for_survival()
    }

    /// As [`Model::training_metrics`], for task `rate`.
    pub fn training_rates(&self) -> Option<&RateFigures> {
        self.record.origin.metrics.as_ref()?.train.for_rate()
    }

    /// As [`Model::evaluation_metrics`], for task `rate`.
    pub fn evaluation_rates(&self) -> Option<&RateFigures> {
        self.record.origin.metrics.as_ref()?.evaluation.as_ref()?.figures.for_rate()
    }

    /// What training on resamples showed, if it was asked for `evaluation.bootstrap`.
    pub fn bootstrap(&self) -> Option<&Bootstrap> {
        self.record.origin.metrics.as_ref()?.bootstrap.as_ref()
    }

    /// Predicts for one row of column names and cells. Cells are read as the training file's were,
    /// and an empty one is a missing value.
    pub fn predict(&self, row: &[(&str, &str)]) -> Result<Prediction, Error> {
        let model = &self.record.definition;
        let reader = model.reader();
        let place = || "The row".to_owned();
        let columns = reader.find(row.iter().map(|(name, _)| name.trim()), &place).map_err(Error)?;
        let cells = columns.into_iter().map(|column| row[column]).map(|(_, cell)| Cell::Text(cell.into()));
        let mut batch = reader.batch();
        reader.push_row(&mut batch, cells, &place).map_err(Error)?;
        let scorer = Scorer::new(model, ScoringOptions::default()).map_err(Error)?;
        Predictions { scorer, batches: vec![batch], warnings: Vec::new(), id_column: None }
            .iter()
            .next()
            .expect("the batch has one row")
    }

    /// Predicts for every row of a file, in any format that [`Table::read`](crate::Table::read) takes.
    /// Columns match by name, and others are ignored.
    pub fn predict_file(
        &self,
        file: &[u8],
        reading: &ReadOptions,
        options: &PredictOptions,
    ) -> Result<Predictions<'_>, Error> {
        let model = &self.record.definition;
        let scorer = Scorer::new(model, options.scoring.clone()).map_err(Error)?;
        let reading = &reading.inner;
        let fields = model.features.iter().map(|feature| feature.field.with_format(reading.decimal, reading.dates));
        let id_column = options.id_column.as_deref();
        let reader = BatchReader {
            fields: fields.collect(),
            id_column,
            keep_going: options.keep_going,
            refused: model.refused_cells(),
        };
        let rows = file_rows(reader, file, &reading.layout, ReplyLines::EveryLine).map_err(Error)?;
        let (batches, warnings) = CheckedRows::read_whole(&*rows, reading.layout.limits).map_err(Error)?;
        Ok(Predictions { scorer, batches, warnings, id_column: options.id_column.clone() })
    }
}
