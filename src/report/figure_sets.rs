//! The sets of rows that a report has figures for.

use crate::diagnostics::Warning;
use crate::model::Definition;
use crate::record::{ModelRecord, Source};
use crate::validate::{LineFigures, Measured, Measurement, Method, Screening, TestSet, by_line};

/// A model's figures on a table that was named for the report.
pub struct TestFigures {
    pub(super) source: Source,
    pub(super) warnings: Vec<Warning>,
    figures: Measured,
    by_line: Vec<LineFigures>,
}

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

impl TestFigures {
    pub fn new(model: &Definition, test: TestSet, source: Source) -> Self {
        let figures = Measurement::new(model, &test).figures();
        Self { source, figures, by_line: by_line(model, &test), warnings: test.warnings }
    }
}

impl<'a> FigureSet<'a> {
    /// The most telling first.
    pub fn all(record: &'a ModelRecord, test: Option<&'a TestFigures>) -> Vec<Self> {
        let unseen = |title, rows, figures, by_line| Self {
            title,
            rows,
            is_training: false,
            has_given_lines: false,
            figures,
            by_line,
        };
        let mut all = Vec::from_iter(test.map(|test| match test.source.sha256 == record.origin.dataset_sha256 {
            true => Self {
                is_training: true,
                ..unseen("Training file", "the file that it was trained on", &test.figures, &test.by_line)
            },
            false => unseen("Test table", "the test table", &test.figures, &test.by_line),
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
