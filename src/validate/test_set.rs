//! Labelled rows, in the cells that a model's features take.

use std::borrow::Cow;

use itertools::Itertools;

use super::rows::{answer_rows, read_columns, weights_in};
use crate::decimal::EXACT_WHOLE;
use crate::diagnostics::{ErrorCode, Refusal, Warning, listed, quoted};
use crate::model::{Basis, Definition, Verdict, class_of};
use crate::table::{Column, Field, TableSource, column_named};

pub struct TestSet<'a> {
    pub(super) columns: Cow<'a, [Column]>,
    pub(super) labels: Cow<'a, [u32]>,
    /// In place of the labels, if the target is an amount.
    pub(super) amounts: Cow<'a, [f64]>,
    /// How many rows each stands for, if its weight is that.
    repeats: Option<Cow<'a, [f64]>>,
    pub(super) weights: Option<RowWeights>,
    /// For a table that was read: each row's index in it.
    pub source_rows: Vec<usize>,
    /// About how the table was read.
    pub warnings: Vec<Warning>,
}

pub struct RowWeights {
    pub values: Vec<f64>,
    /// How much of those values makes 1 of the user's weight.
    pub per_unit: f64,
}

/// How training read its table, which is how a test table is read too.
pub struct Reading<'a> {
    pub fields: Vec<Field>,
    pub target: &'a str,
    pub classes: &'a [String],
    /// It weights the test rows too, if their table has it.
    pub weight_column: Option<&'a str>,
    pub basis: Basis,
}

impl<'a> Reading<'a> {
    pub fn of(model: &'a Definition, weight_column: Option<&'a str>) -> Self {
        Self {
            fields: model.features.iter().map(|feature| feature.field.clone()).collect(),
            target: &model.target,
            classes: &model.classes,
            weight_column,
            basis: model.basis,
        }
    }
}

/// Whether the weights are whole, and so few in all that counts of them are exact.
pub fn are_repeats(mut weights: impl Iterator<Item = f64>) -> bool {
    let total = weights.try_fold(0.0, |total, weight| (weight.fract() == 0.0).then_some(total + weight));
    total.is_some_and(|total| total < EXACT_WHOLE)
}

/// For a classifier whose rows have weights that are no repeats.
pub fn unweighted_figures() -> Warning {
    let message = "The weights do not count as repeats, so every figure but `weighted_accuracy` counts each row once. \
        The model's chances follow the weights, and will look miscalibrated beside those figures. Whole weights count \
        in all of them.";
    Warning::new("unweighted_figures", message)
}

impl<'a> TestSet<'a> {
    /// Rows that were read by the fields of training.
    pub fn new(
        columns: &'a [Column],
        labels: &'a [u32],
        amounts: &'a [f64],
        repeats: Option<&'a [f64]>,
        weights: Option<RowWeights>,
    ) -> Self {
        Self {
            columns: columns.into(),
            labels: labels.into(),
            amounts: amounts.into(),
            repeats: repeats.map(Cow::from),
            weights,
            source_rows: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Another table. Rows without a target are left out. A refusal calls the table `place`.
    pub fn read<T: TableSource>(table: &T, place: &str, reading: Reading) -> Result<Self, T::Error> {
        let position_of = |name: &str| column_named(table.profiles(), place, name);
        let target = table.column(position_of(reading.target)?)?;
        let rows = target.values.iter().positions(|value| !value.is_nan()).collect_vec();
        if rows.is_empty() {
            let detail = format!("The dataset to score has no value in {}.", quoted(&target.field.name));
            return Err(Refusal::new(ErrorCode::OneClass, detail).into());
        }
        let columns = read_columns(table, place, reading.fields, &rows)?;
        let (labels, amounts) = match reading.classes {
            [] => (Vec::new(), Field { name: target.field.name.clone(), ..Field::default() }.reread(&target, &rows)?),
            classes => (labels_of(&target, &rows, classes)?, Vec::new()),
        };
        let mut test_set = Self {
            columns: columns.into(),
            labels: labels.into(),
            amounts: amounts.into(),
            repeats: None,
            weights: None,
            source_rows: Vec::new(),
            warnings: Vec::new(),
        };
        if let Some(position) = reading.weight_column.and_then(|name| position_of(name).ok()) {
            test_set.weigh(&table.column(position)?, &rows, reading.basis);
        }
        Ok(Self { source_rows: rows, ..test_set })
    }

    fn weigh(&mut self, weight: &Column, rows: &[usize], basis: Basis) {
        let Some(values) = weights_in(weight, rows) else {
            let message = format!(
                "Each row of the test set counts once, because {} is not a weight of 0 or more in all of them, or is \
                 0 in all.",
                quoted(&weight.field.name)
            );
            self.warnings.push(Warning::new("weights_ignored", message));
            return;
        };
        // Figures are counted as those of training were, so that the two can be compared.
        if basis != Basis::WeightedRows && are_repeats(values.iter().copied()) {
            self.repeats = Some(values.clone().into());
        } else if self.amounts.is_empty() {
            self.warnings.push(unweighted_figures());
        }
        self.weights = Some(RowWeights { values, per_unit: 1.0 });
    }

    pub(super) fn rows(&self) -> usize {
        self.labels.len().max(self.amounts.len())
    }

    #[inline]
    pub(super) fn repeats(&self, row: usize) -> usize {
        self.repeats.as_ref().map_or(1, |repeats| repeats[row] as usize)
    }

    /// In the user's units.
    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights.values[row] / weights.per_unit)
    }

    pub(super) fn part(&self, rows: &[usize]) -> TestSet<'static> {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().filter_map(|&row| values.get(row).copied()).collect()
        }
        let column = |column: &Column| Column { field: column.field.clone(), values: pick(&column.values, rows) };
        let weights = |weights: &RowWeights| RowWeights { values: pick(&weights.values, rows), ..*weights };
        TestSet {
            columns: self.columns.iter().map(column).collect(),
            labels: pick(&self.labels, rows).into(),
            amounts: pick(&self.amounts, rows).into(),
            repeats: self.repeats.as_ref().map(|repeats| pick(repeats, rows).into()),
            weights: self.weights.as_ref().map(weights),
            source_rows: pick(&self.source_rows, rows),
            warnings: Vec::new(),
        }
    }

    /// Visits each row, with the model's verdict and probabilities.
    pub fn for_each_answer(&self, model: &Definition, mut visit: impl FnMut(usize, Verdict, &[f64])) {
        answer_rows(model, &self.columns, 0..self.rows(), |row, _, verdict, probabilities| {
            visit(row, verdict, probabilities);
        });
    }
}

fn labels_of(target: &Column, rows: &[usize], classes: &[String]) -> Result<Vec<u32>, Refusal> {
    let mut known = foldhash::HashMap::default();
    let class_at = |&row: &usize| {
        let label = || target.field.spell(target.values[row]);
        let class = *known.entry(target.values[row].to_bits()).or_insert_with(|| class_of(classes, &label()));
        class.map(|class| class as u32).ok_or_else(|| {
            let detail = format!(
                "Row {} of the dataset to score has the label {}, and the model knows only {}.",
                row + 1,
                quoted(&label()),
                listed(classes.iter().map(String::as_str)),
            );
            Refusal::new(ErrorCode::UnknownClass, detail)
        })
    };
    rows.iter().map(class_at).collect()
}
