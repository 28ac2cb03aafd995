//! Labelled rows, in the cells that a model's features take.

use std::borrow::Cow;

use itertools::Itertools;

use super::exposures::ExposureColumns;
use super::outcomes::{Outcomes, pick};
use super::rows::{WeightColumn, answer_rows, read_columns};
use super::weights::RowWeights;
use crate::diagnostics::{ErrorCode, Refusal, quoted};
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

    /// Whether some row of the table has a target.
    pub fn finds_outcomes<T: TableSource>(&self, table: &T) -> Result<bool, T::Error> {
        let Ok(position) = column_named(table.profiles(), "", self.target_column) else { return Ok(false) };
        Ok(table.column(position)?.present().any(|value| !self.target_codes.contains(&value)))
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
        })
    }

    /// Every row of another table, whether or not it has a target. It has no outcomes, and serves only figures that need
    /// none. If the table has weights, a row without one is left out.
    pub fn read_without_outcomes<T: TableSource>(
        table: &T,
        place: &str,
        reading: TestSchema,
    ) -> Result<Self, T::Error> {
        let weighted = reading.weight_column.map(|column| column.rows_with_weights(table)).transpose()?;
        let rows = weighted.filter(|rows| !rows.is_empty()).unwrap_or_else(|| (0..table.rows()).collect());
        let weights = reading.weight_column.map(|column| column.read(table, &rows, place)).transpose()?;
        let mut outcomes = Outcomes::default();
        outcomes.labels = vec![0; rows.len()];
        Ok(Self {
            columns: read_columns(table, place, reading.fields, &rows)?.into(),
            outcomes: Cow::Owned(outcomes),
            weights: Cow::Owned(weights.unwrap_or_default()),
            class_weights: &[],
            source_rows: rows,
        })
    }

    /// Only these rows of the table that it was read from, which it must have, with these weights. They rise.
    pub fn restricted_to(&self, source_rows: &[usize], weights: &RowWeights) -> Self {
        let rows = source_rows.iter().map(|row| self.source_rows.partition_point(|own| own < row)).collect_vec();
        Self { weights: Cow::Owned(weights.clone()), ..self.part(&rows) }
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
        }
    }

    /// Visits each row, with the model's verdict and probabilities.
    pub fn for_each_answer(&self, model: &Definition, mut visit: impl FnMut(usize, Verdict, &[f64])) {
        answer_rows(model, &self.columns, self.rows(), |row, _, verdict, probabilities| {
            visit(row, verdict, probabilities);
        });
    }
}
