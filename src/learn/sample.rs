//! The rows that a learner sees.

use std::borrow::Cow;
use std::sync::OnceLock;

use itertools::Itertools;

use super::request::Algorithm;
use super::weights::{ClassWeighting, SolverWeights};
use crate::decimal;
use crate::model::{
    Aim, Card, Characteristic, ColumnLabels, Condition, Definition, FORMAT_VERSION, Feature, Grade, Input, Neuron,
    Rule, Scaling, Target, UnknownPolicy, tabulate,
};
use crate::separate::Weight;
use crate::table::Column;
use crate::validate::{Outcomes, RowWeights, TestSet, WeightSum, pick};

/// What is to be predicted, and how.
#[derive(Clone, Debug)]
pub struct Task {
    pub target_column: String,
    pub target: Target,
    /// The target's special values. Their rows are left out.
    pub target_codes: Vec<f64>,
    pub algorithm: Algorithm,
    pub weighting: ClassWeighting,
    pub aim: Option<Aim>,
    /// That of the aim, for a time to an event.
    pub horizon: Option<f64>,
    pub scaling: Option<Scaling>,
    pub unknown: UnknownPolicy,
    pub labels: ColumnLabels,
    pub grades: Vec<Grade>,
}

pub struct Sample {
    pub task: Task,
    pub columns: Vec<Column>,
    pub outcomes: Outcomes,
    pub row_weights: RowWeights,
    pub weights: SolverWeights,
    /// Each row's index in the dataset.
    pub source_rows: Vec<usize>,
    /// Each column as a model keeps it, once one does.
    features: Vec<OnceLock<Feature>>,
}

/// An input, with its value in every row.
pub struct InputColumn<'a> {
    pub input: Input,
    pub values: Cow<'a, [f64]>,
}

impl Sample {
    pub fn new(
        task: Task,
        columns: Vec<Column>,
        outcomes: Outcomes,
        row_weights: RowWeights,
        source_rows: Vec<usize>,
    ) -> Self {
        let weights = SolverWeights::new(&outcomes.labels, &row_weights, task.target.strata(), &task.weighting);
        let features = vec![OnceLock::new(); columns.len()];
        Self { task, columns, outcomes, row_weights, weights, source_rows, features }
    }

    pub fn rows(&self) -> usize {
        self.outcomes.labels.len()
    }

    /// How many rows of the table written out this one stands for.
    #[inline]
    pub fn repeats(&self, row: usize) -> usize {
        self.row_weights.repeats(row)
    }

    /// The size of each class, or of all rows if the target has none.
    pub fn class_sizes(&self) -> Vec<WeightSum> {
        let mut sizes = vec![WeightSum::default(); self.task.target.strata()];
        self.outcomes
            .labels
            .iter()
            .enumerate()
            .for_each(|(row, &label)| sizes[label as usize] += self.row_weights.sum(row));
        sizes
    }

    /// The class whose risk a model of two classes gives.
    pub fn positive(&self) -> usize {
        self.task.target.sides()[1]
    }

    /// Whether a learner prepares this column even after its time is up, so that it has something to choose from.
    pub fn is_always_prepared(&self, feature: usize) -> bool {
        feature == 0 || self.rows() * self.columns.len() < 1 << 20
    }

    /// Some of the rows. Nothing that was worked out from the others carries over.
    pub fn part(&self, rows: &[usize]) -> Self {
        self.reweighted_part(rows, self.row_weights.part(rows))
    }

    /// A part that holds each row as often as `repeats` says.
    pub fn some_repeats(&self, repeats: &[usize]) -> Self {
        let rows = repeats.iter().positions(|&repeats| repeats > 0).collect_vec();
        match self.row_weights {
            RowWeights::Counts(_) => {
                self.reweighted_part(&rows, RowWeights::Counts(rows.iter().map(|&row| repeats[row] as f64).collect()))
            }
            RowWeights::Equal | RowWeights::Sampling(_) => self.part(&rows),
        }
    }

    fn reweighted_part(&self, rows: &[usize], row_weights: RowWeights) -> Self {
        let column = |column: &Column| Column { field: column.field.clone(), values: pick(&column.values, rows) };
        let columns = self.columns.iter().map(column).collect();
        Self::new(self.task.clone(), columns, self.outcomes.part(rows), row_weights, pick(&self.source_rows, rows))
    }

    pub fn test_set(&self) -> TestSet<'_> {
        TestSet::new(&self.columns, &self.outcomes, &self.row_weights, &self.weights.by_class)
    }

    /// The rows' weights: positive in this class, and negative in the others.
    pub fn signed_weights(&self, class: usize) -> Vec<Weight> {
        self.weights
            .whole
            .iter()
            .zip(&self.outcomes.labels)
            .map(|(&weight, &label)| if label as usize == class { weight } else { -weight })
            .collect()
    }

    pub fn where_holds(&self, condition: &Condition) -> Vec<bool> {
        (0..self.rows()).map(|row| condition.holds(&self.columns, row)).collect()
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
            // With two levels, the input for one determines the other.
            let wanted = if levels.len() == 2 && !has_missing { 1 } else { most_levels };
            let commonest = levels.sorted_by_key(|&(level, rows)| std::cmp::Reverse((rows, level))).take(wanted);
            commonest.map(|(level, _)| level).sorted().map(|level| Input::level(feature, level)).collect()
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
            _ => InputColumn { input, values: column.values.iter().map(|&cell| input.value(cell)).collect() },
        });
        with_values.filter(|input| !input.values.iter().all_equal()).collect()
    }

    pub fn column_named(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.field.name == name)
    }

    pub fn feature(&self, index: usize) -> &Feature {
        self.features[index].get_or_init(|| {
            let mut feature = Feature::from_column(&self.columns[index]);
            feature.note_rare_cells(&self.columns[index].values, |row| self.repeats(row));
            feature
        })
    }

    /// For each of a model's features, the position of its column in this sample.
    pub fn positions_of(&self, features: &[Feature]) -> Vec<usize> {
        features.iter().filter_map(|feature| self.column_named(&feature.field.name)).collect()
    }

    /// One total of a bound card for each row, in whole units. `positions` are those of its model's features.
    pub fn totals(&self, card: &Card, total: usize, positions: &[usize]) -> Vec<i64> {
        let columns = positions.iter().map(|&position| &self.columns[position].values).collect_vec();
        let mut totals = vec![card.start_units(total); self.rows()];
        for (characteristic, place) in card.adding_to(total) {
            for (row, sum) in totals.iter_mut().enumerate() {
                *sum +=
                    characteristic.attributes[characteristic.index_of(|feature| columns[feature][row])].units[place];
            }
        }
        totals
    }

    /// The table of a card with these neurons. `printed` turns their points into the numbers that it shows.
    pub fn tabulate(
        &self,
        neurons: impl IntoIterator<Item = Neuron>,
        printed: impl Fn(i64) -> f64,
    ) -> Vec<Characteristic> {
        tabulate(neurons, &|index| self.feature(index), &printed)
    }

    /// The model of a rule that refers to this sample's columns. It keeps only those that the rule uses.
    pub fn model(&self, mut rule: Rule) -> Definition {
        let used = rule.keep_used_features(self.columns.iter().map(|column| column.field.name.as_str()));
        let mut model = Definition {
            format_version: FORMAT_VERSION,
            target_column: self.task.target_column.clone(),
            target: self.task.target.clone(),
            target_special_values: self.task.target_codes.clone(),
            features: used.into_iter().map(|index| self.feature(index).clone()).collect(),
            rule,
            basis: self.row_weights.basis(),
            aim: self.task.aim,
            is_cut_on_other_rows: false,
            unknown: Some(self.task.unknown),
            drift_range: None,
            labels: ColumnLabels::new(),
            grades: self.task.grades.clone(),
            recalibrated: None,
        };
        model.set_labels(&self.task.labels);
        model.bind().expect("a tabulated card names only the sample's columns and levels");
        model.trim_bands();
        model
    }
}

/// The median of up to a few thousand evenly spread values, no longer than it need be to print.
pub fn median(column: &Column) -> f64 {
    let stride = column.present().count() / 8192 + 1;
    let mut values = column.present().step_by(stride).collect_vec();
    let middle = values.len() / 2;
    let median = if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 };
    if decimal::places([median]).is_some() { median } else { decimal::round_to_digits(median, 8) }
}
