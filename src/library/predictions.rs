//! What a model says of rows.

use std::io::{self, Write};

use itertools::Itertools;

use super::error::Error;
use crate::diagnostics::Warning;
use crate::model::{Baseline, HorizonRisk, ScoredRow, Scorer, ScoringOptions};
use crate::parallel;
use crate::render::{CsvWriter, Reason, Writer, id_as_text};
use crate::table::Batch;

/// An iterator scores so many rows ahead.
const ROWS_AT_ONCE: usize = 256;

/// What to predict for a file's rows, beside their labels and probabilities.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PredictOptions {
    pub(super) scoring: ScoringOptions,
    pub(super) id_column: Option<String>,
    pub(super) keep_going: bool,
}

impl PredictOptions {
    /// Whether to give each row's reasons.
    pub fn explain(mut self, explains: bool) -> Self {
        self.scoring.explain = explains;
        self
    }

    /// For a card: gives as reasons the columns that draw each row toward this class, or for the other tasks
    /// toward a `higher` or a `lower` amount, risk or rate.
    pub fn reasons_for(mut self, label: impl Into<String>) -> Self {
        self.scoring.reasons_for = Some(label.into());
        self
    }

    /// For a card: gives as reasons the columns in which a row falls short of this baseline.
    pub fn reasons_from(mut self, baseline: Baseline) -> Self {
        self.scoring.reasons_from = Some(baseline);
        self
    }

    /// With two classes: predicts the positive one from this probability up, in place of the model's own cut-off.
    pub fn min_probability(mut self, probability: f64) -> Self {
        self.scoring.min_probability = Some(probability);
        self
    }

    /// A column whose cell becomes each prediction's `id`.
    pub fn id_column(mut self, name: impl Into<String>) -> Self {
        self.id_column = Some(name.into());
        self
    }

    /// Whether a bad cell fails only its own row, and not the whole file.
    pub fn keep_going(mut self, keeps_going: bool) -> Self {
        self.keep_going = keeps_going;
        self
    }
}

/// What a model says of one row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The predicted class. For the other tasks it is empty.
    pub label: String,
    /// For task `regression`: the predicted amount. For task `rate`: the rate for one unit of exposure.
    pub value: Option<f64>,
    /// For task `regression`: the ends between which the true amount lies for about 95% of new rows.
    pub interval: Option<[f64; 2]>,
    /// Each class, with its probability.
    pub probabilities: Vec<(String, f64)>,
    /// For task `survival`: the risk by each horizon.
    pub risks: Vec<HorizonRisk>,
    /// For task `survival` with a `decision`: whether the score reaches the cut-off.
    pub is_flagged: Option<bool>,
    /// If the model has grades.
    pub grade: Option<String>,
    /// A card's total, on its scale if it has one, or a hyperplane's sum.
    pub score: Option<f64>,
    /// The number of training rows on which the probabilities rest.
    pub training_rows: usize,
    /// With [`PredictOptions::explain`] or [`PredictOptions::reasons_for`]: most points first.
    pub reasons: Vec<Reason>,
    /// About cells that are unlike any in training.
    pub warnings: Vec<String>,
    /// With [`PredictOptions::id_column`]: that cell.
    pub id: Option<String>,
}

/// The rows of a file, read and ready to be scored.
pub struct Predictions<'a> {
    pub(super) scorer: Scorer<'a>,
    pub(super) batches: Vec<Batch>,
    pub(super) warnings: Vec<Warning>,
    pub(super) id_column: Option<String>,
}

impl Predictions<'_> {
    /// One for each line below the header, in their order. A line that is no row, such as a title, gives an error.
    /// So does a bad cell, with [`PredictOptions::keep_going`].
    pub fn iter(&self) -> impl Iterator<Item = Result<Prediction, Error>> {
        let spans = self
            .batches
            .iter()
            .flat_map(|batch| parallel::spans(batch.rows, ROWS_AT_ONCE).map(move |rows| (batch, rows)));
        spans.flat_map(|(batch, rows)| {
            self.scorer.score(batch, rows).rows().map(|row| self.prediction(row)).collect_vec()
        })
    }

    /// What the reader assumed about the file, or left out of it.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(|warning| warning.message.as_str())
    }

    /// Writes what the HTTP API answers to `Accept: text/csv`.
    pub fn write_csv(&self, mut output: impl Write) -> io::Result<()> {
        let writer = CsvWriter::new(&self.scorer, self.id_column.as_deref());
        let mut header = Vec::new();
        writer.begin(&mut header);
        output.write_all(&header)?;
        self.scorer.score_in_spans(&self.batches, |scores| writer.written(scores), |lines| output.write_all(&lines))
    }

    fn prediction(&self, row: ScoredRow) -> Result<Prediction, Error> {
        let model = self.scorer.model;
        let answer = row.answer.map_err(|refusal| Error(refusal.clone()))?;
        Ok(Prediction {
            label: answer.verdict.class().map(|class| model.classes()[class].clone()).unwrap_or_default(),
            value: answer.verdict.value(),
            interval: answer.verdict.estimate().map(|estimate| estimate.interval),
            probabilities: model.classes().iter().cloned().zip(answer.probabilities.iter().copied()).collect(),
            risks: HorizonRisk::all(model.target.horizons(), answer.probabilities),
            is_flagged: answer.verdict.is_flagged(),
            grade: model.grade(answer.verdict, answer.probabilities).cloned(),
            score: answer.verdict.score,
            training_rows: answer.verdict.support,
            reasons: Reason::all(model, &answer),
            warnings: answer.warnings.iter().map(|warning| warning.message.clone()).collect(),
            id: row.id.map(id_as_text),
        })
    }
}
