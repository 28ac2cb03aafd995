//! The sets of rows that a report has figures for.

use crate::record::{ModelEvaluation, ModelRecord};
use crate::validate::{LineFigures, Measured, Method, Screening};

/// What a reader must know of the figures of a set with `has_given_lines`.
pub const GIVEN_LINES: &str = "This is a refit: the figures flatter it if its ranges were chosen on these rows.";

pub struct FigureSet<'a> {
    pub title: &'static str,
    /// Follows "on".
    pub rows: &'static str,
    pub is_training: bool,
    /// Whether the rows were held out of a refit of version 0.2.0, whose ranges may have been chosen on them.
    pub has_given_lines: bool,
    pub figures: &'a Measured,
    pub by_line: &'a [LineFigures],
}

impl<'a> FigureSet<'a> {
    /// The most telling first.
    pub fn all(record: &'a ModelRecord, test: Option<&'a ModelEvaluation>) -> Vec<Self> {
        let unseen = |title, rows, figures, by_line| Self {
            title,
            rows,
            is_training: false,
            has_given_lines: false,
            figures,
            by_line,
        };
        let labelled = test.and_then(|test| Some((test, test.figures.labelled()?)));
        let mut all = Vec::from_iter(labelled.map(|(test, figures)| match test.is_training_data {
            true => Self {
                is_training: true,
                ..unseen("Training file", "the file that it was trained on", figures, &test.by_line)
            },
            false => unseen("Test table", "the test table", figures, &test.by_line),
        }));
        let Some(metrics) = &record.origin.metrics else { return all };
        all.extend(metrics.evaluation.as_ref().map(|evaluated| match evaluated.method {
            Method::Folds => unseen("Cross-validation", "the folds' held-out rows", &evaluated.figures, &[]),
            Method::Holdout => unseen("Holdout", "the held-out rows", &evaluated.figures, &[]),
            Method::Dataset => unseen("Evaluation table", "the evaluation table", &evaluated.figures, &[]),
        }));
        if let (Some(held_out), Some(_)) = (all.last_mut(), &metrics.evaluation) {
            held_out.has_given_lines = record.origin.request.refit.is_some() && record.origin.ranges.is_none();
        }
        all.push(Self {
            title: "Training",
            rows: "the training rows",
            is_training: true,
            has_given_lines: false,
            figures: &metrics.train,
            by_line: &metrics.by_line,
        });
        all.sort_by_key(|sets| sets.is_training);
        all
    }

    pub fn screening(&self) -> Option<&Screening> {
        self.figures.screening()
    }
}
