//! The rows that a learner sees.

use std::borrow::Cow;

use itertools::Itertools;

use super::weights::{ClassWeighting, Weights};
use crate::decimal;
use crate::model::{Aim, Basis, Cells, Condition, Definition, Feature, Input, OneCell, Rule, Scaling, Test};
use crate::separate::Weight;
use crate::table::Column;
use crate::validate::{RowWeights, TestSet};

/// What is to be predicted.
#[derive(Clone, Debug)]
pub struct Task {
    pub target: String,
    /// None for an amount.
    pub classes: Vec<String>,
    /// Set when there are two classes.
    pub positive: Option<usize>,
    pub weighting: ClassWeighting,
    pub basis: Basis,
    pub aim: Option<Aim>,
    pub scaling: Option<Scaling>,
}

impl Task {
    /// The scorecards that it takes: one for two classes or an amount, and else one for each.
    pub fn cards(&self) -> usize {
        if self.positive.is_some() { 1 } else { self.classes.len().max(1) }
    }
}

pub struct Sample {
    pub task: Task,
    pub columns: Vec<Column>,
    /// All 0 if the target is an amount.
    pub labels: Vec<u32>,
    /// The target, if it is an amount, and else empty.
    pub amounts: Vec<f64>,
    pub row_weights: Option<Vec<f64>>,
    pub weights: Weights,
    /// Each row's index in the dataset.
    pub source_rows: Vec<usize>,
}

/// An input, with its value in every row.
pub struct InputColumn<'a> {
    pub input: Input,
    pub values: Cow<'a, [f64]>,
}

#[derive(Clone, Copy)]
struct SampleRow<'a> {
    columns: &'a [Column],
    row: usize,
}

impl Cells for SampleRow<'_> {
    #[inline]
    fn cell(self, feature: usize) -> f64 {
        self.columns[feature].values[self.row]
    }

    #[inline]
    fn amount(self, feature: usize) -> f64 {
        self.columns[feature].field.amount(self.cell(feature))
    }
}

impl Sample {
    pub fn new(
        task: Task,
        columns: Vec<Column>,
        labels: Vec<u32>,
        row_weights: Option<Vec<f64>>,
        source_rows: Vec<usize>,
    ) -> Self {
        let weights = Weights::new(&labels, row_weights.as_deref(), task.classes.len(), &task.weighting);
        Self { task, columns, labels, amounts: Vec::new(), row_weights, weights, source_rows }
    }

    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// How many rows of the table written out this one stands for.
    #[inline]
    pub fn repeats(&self, row: usize) -> usize {
        self.all_repeats().map_or(1, |repeats| repeats[row] as usize)
    }

    #[inline]
    fn all_repeats(&self) -> Option<&[f64]> {
        self.row_weights.as_deref().filter(|_| self.task.basis == Basis::Repeats)
    }

    /// Whether a learner prepares this column even after its time is up, so that it has something to choose from.
    pub fn is_always_prepared(&self, feature: usize) -> bool {
        feature == 0 || self.rows() * self.columns.len() < 1 << 20
    }

    /// Some of the rows. Nothing that was worked out from the others carries over.
    pub fn part(&self, rows: &[usize]) -> Self {
        self.reweighted_part(rows, self.row_weights.as_ref().map(|weights| pick(weights, rows)))
    }

    /// As `part`, with so many of each row's repeats.
    pub fn some_repeats(&self, repeats: &[usize]) -> Self {
        let rows = repeats.iter().positions(|&repeats| repeats > 0).collect_vec();
        match self.all_repeats() {
            Some(_) => self.reweighted_part(&rows, Some(rows.iter().map(|&row| repeats[row] as f64).collect())),
            None => self.part(&rows),
        }
    }

    fn reweighted_part(&self, rows: &[usize], row_weights: Option<Vec<f64>>) -> Self {
        let columns = self
            .columns
            .iter()
            .map(|column| Column { field: column.field.clone(), values: pick(&column.values, rows) })
            .collect();
        let amounts = if self.amounts.is_empty() { Vec::new() } else { pick(&self.amounts, rows) };
        Self {
            amounts,
            ..Self::new(
                self.task.clone(),
                columns,
                pick(&self.labels, rows),
                row_weights,
                pick(&self.source_rows, rows),
            )
        }
    }

    pub fn test_set(&self) -> TestSet<'_> {
        let Weights { whole, scale, .. } = &self.weights;
        let weights = (self.row_weights.is_some() || !whole.iter().all_equal()).then(|| RowWeights {
            values: whole.iter().map(|&weight| weight as f64).collect(),
            per_unit: scale.per_unit,
        });
        TestSet::new(&self.columns, &self.labels, &self.amounts, self.all_repeats(), weights)
    }

    /// The rows' weights: positive in this class, and negative in the others.
    pub fn signed_weights(&self, class: usize) -> Vec<Weight> {
        self.weights
            .whole
            .iter()
            .zip(&self.labels)
            .map(|(&weight, &label)| if label as usize == class { weight } else { -weight })
            .collect()
    }

    pub fn where_holds(&self, condition: &Condition) -> Vec<bool> {
        (0..self.rows()).map(|row| condition.holds(SampleRow { columns: &self.columns, row })).collect()
    }

    /// How many times each row gets a line's points.
    pub fn counts(&self, test: &Test) -> Vec<u8> {
        match test.lone_feature().map(|feature| &self.columns[feature]) {
            Some(Column { field, values }) => {
                values.iter().map(|&cell| test.count(OneCell::of(field, cell)) as u8).collect()
            }
            None => (0..self.rows()).map(|row| test.count(SampleRow { columns: &self.columns, row }) as u8).collect(),
        }
    }

    /// The condition that holds on just the other training rows, if it is no longer to print.
    pub fn opposite(&self, condition: &Condition) -> Option<Condition> {
        let features = condition.features();
        let column = &self.columns[features[0]];
        let has_missing = match features[..] {
            [_] => column.has_missing(),
            _ => features.iter().any(|&feature| self.columns[feature].amounts().iter().any(|amount| amount.is_nan())),
        };
        match condition {
            Condition::Threshold { terms, comparison, threshold, or_missing, or_special } => {
                let is_other = |special: &f64| {
                    terms.len() == 1 && !or_special.contains(special) && column.values.contains(special)
                };
                Some(Condition::Threshold {
                    terms: terms.clone(),
                    comparison: comparison.opposite(),
                    threshold: *threshold,
                    or_missing: has_missing && !or_missing,
                    or_special: column.field.special_values.iter().copied().filter(is_other).collect(),
                })
            }
            Condition::OneOf { feature, levels, or_missing } => {
                let mut is_other = vec![false; column.field.levels.len()];
                column.present().for_each(|level| is_other[level as usize] = true);
                levels.iter().for_each(|&level| is_other[level] = false);
                let others = is_other.into_iter().positions(|is_other| is_other).collect_vec();
                (1..=levels.len()).contains(&others.len()).then_some(Condition::OneOf {
                    feature: *feature,
                    levels: others,
                    or_missing: has_missing && !or_missing,
                })
            }
            Condition::Missing { .. } | Condition::Special { .. } => None,
        }
    }

    /// A column as inputs: the number, or its commonest levels, and whether it is missing.
    pub fn inputs_without_values(&self, feature: usize, most_levels: usize) -> Vec<Input> {
        let column = &self.columns[feature];
        let has_missing = column.has_missing();
        let mut inputs = if column.field.is_number() {
            vec![Input::Number { feature, fill: median(column) }]
        } else {
            let levels = column.present().map(|level| level as usize).counts().into_iter();
            // Of two levels, either says all.
            let wanted = if levels.len() == 2 && !has_missing { 1 } else { most_levels };
            let commonest = levels.sorted_by_key(|&(level, rows)| std::cmp::Reverse((rows, level))).take(wanted);
            commonest.map(|(level, _)| level).sorted().map(|level| Input::Level { feature, level }).collect()
        };
        inputs.extend(has_missing.then_some(Input::Missing { feature }));
        inputs
    }

    /// Those of a column's inputs that are not constant.
    pub fn inputs(&self, feature: usize, most_levels: usize) -> Vec<InputColumn<'_>> {
        let column = &self.columns[feature];
        let has_missing = column.has_missing();
        let inputs = self.inputs_without_values(feature, most_levels);
        let with_values = inputs.into_iter().map(|input| match input {
            Input::Number { .. } if !has_missing => InputColumn { input, values: Cow::Borrowed(&column.values) },
            _ => InputColumn { input, values: column.values.iter().map(|&cell| input.of(cell)).collect() },
        });
        with_values.filter(|input| !input.values.iter().all_equal()).collect()
    }

    /// The model of a rule that refers to this sample's columns.
    pub fn model(&self, rule: Rule) -> Definition {
        let Task { target, classes, positive, basis, aim, .. } = &self.task;
        let feature = |index: usize| Feature::of(&self.columns[index]);
        Definition { aim: *aim, ..Definition::new(target, classes, *positive, *basis, rule, feature) }
    }
}

fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

/// The median of up to a few thousand evenly spread values, no longer than it need be to print.
fn median(column: &Column) -> f64 {
    let stride = column.present().count() / 8192 + 1;
    let mut values = column.present().step_by(stride).collect_vec();
    let middle = values.len() / 2;
    let median = if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 };
    if decimal::places([median]).is_some() { median } else { decimal::round_to_digits(median, 8) }
}
