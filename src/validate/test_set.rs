//! Labelled rows, in the cells that a model's features take.

use std::borrow::Cow;

use itertools::Itertools;

use super::exposures::ExposureColumns;
use super::outcomes::{Outcomes, pick};
use super::rows::{WeightColumn, answer_rows, read_columns};
use super::weights::RowWeights;
use crate::diagnostics::{ErrorCode, Refusal, Warning, quoted};
use crate::model::{Definition, Target, Verdict};
use crate::table::{Column, Field, TableSource, column_named};

pub struct TestSet<'a> {
    pub(super) columns: Cow<'a, [Column]>,
    pub(super) outcomes: Cow<'a, Outcomes>,
    pub(super) weights: Cow<'a, RowWeights>,
    /// For each class, if training has any. They count only in the weighted accuracy.
    class_weights: &'a [f64],
    /// For a table that was read: each row's index in it.
    pub source_rows: Vec<usize>,
    /// About how the table was read.
    pub warnings: Vec<Warning>,
}

/// How training read its table, which is how a test table is read too.
pub struct TestSchema<'a> {
    pub fields: Vec<Field>,
    pub target_column: &'a str,
    pub target: &'a Target,
    /// The target's special values, which count as no target.
    pub target_codes: &'a [f64],
    /// It weights the test rows too, if their table has it.
    pub weight_column: Option<WeightColumn<'a>>,
}

impl<'a> TestSchema<'a> {
    pub fn new(model: &'a Definition, weight_column: Option<WeightColumn<'a>>) -> Self {
        Self {
            fields: model.features.iter().map(|feature| feature.field.clone()).collect(),
            target_column: &model.target_column,
            target: &model.target,
            target_codes: &model.target_special_values,
            weight_column,
        }
    }
}

impl<'a> TestSet<'a> {
    /// Rows that were read by the fields of training.
    pub fn new(
        columns: &'a [Column],
        outcomes: &'a Outcomes,
        weights: &'a RowWeights,
        class_weights: &'a [f64],
    ) -> Self {
        Self {
            columns: columns.into(),
            outcomes: Cow::Borrowed(outcomes),
            weights: Cow::Borrowed(weights),
            class_weights,
            source_rows: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Another table. Rows without a target are left out. A refusal calls the table `place`.
    pub fn read<T: TableSource>(table: &T, place: &str, reading: TestSchema) -> Result<Self, T::Error> {
        let mut target = table.column(column_named(table.profiles(), place, reading.target_column)?)?;
        target.blank_out(reading.target_codes);
        let rows = target.values.iter().positions(|value| !value.is_nan()).collect_vec();
        if rows.is_empty() {
            let detail = format!("The dataset to score has no value in {}.", quoted(&target.field.name));
            return Err(Refusal::new(ErrorCode::OneClass, detail).into());
        }
        let columns = read_columns(table, place, reading.fields, &rows)?;
        let exposures = match reading.target.exposure() {
            Some(exposure) => {
                Some(ExposureColumns::named(table, exposure, place)?.read(exposure.is_in_days, &rows, &[], place)?)
            }
            None => None,
        };
        let outcomes = Outcomes::read(reading.target, &target, exposures, &rows, place)?;
        let weights = reading.weight_column.map(|column| column.read(table, &rows, place)).transpose()?;
        Ok(Self {
            columns: columns.into(),
            outcomes: Cow::Owned(outcomes),
            weights: Cow::Owned(weights.unwrap_or_default()),
            class_weights: &[],
            source_rows: rows,
            warnings: Vec::new(),
        })
    }

    /// The columns, the outcomes and the weights.
    pub fn into_parts(self) -> (Vec<Column>, Outcomes, RowWeights) {
        (self.columns.into_owned(), self.outcomes.into_owned(), self.weights.into_owned())
    }

    pub(super) fn rows(&self) -> usize {
        self.outcomes.labels.len()
    }

    #[inline]
    pub(super) fn repeats(&self, row: usize) -> usize {
        self.weights.repeats(row)
    }

    #[inline]
    pub(super) fn class_weight(&self, class: usize) -> f64 {
        self.class_weights.get(class).copied().unwrap_or(1.0)
    }

    pub(super) fn is_weighted(&self) -> bool {
        !matches!(*self.weights, RowWeights::Equal) || !self.class_weights.iter().all_equal()
    }

    pub(super) fn part(&self, rows: &[usize]) -> Self {
        let column = |column: &Column| Column { field: column.field.clone(), values: pick(&column.values, rows) };
        Self {
            columns: self.columns.iter().map(column).collect(),
            outcomes: Cow::Owned(self.outcomes.part(rows)),
            weights: Cow::Owned(self.weights.part(rows)),
            class_weights: self.class_weights,
            source_rows: pick(&self.source_rows, rows),
            warnings: Vec::new(),
        }
    }

    /// Visits each row, with the model's verdict and probabilities.
    pub fn for_each_answer(&self, model: &Definition, mut visit: impl FnMut(usize, Verdict, &[f64])) {
        answer_rows(model, &self.columns, self.rows(), |row, _, verdict, probabilities| {
            visit(row, verdict, probabilities);
        });
    }
}
