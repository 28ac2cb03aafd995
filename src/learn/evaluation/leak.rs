//! Columns that predict the target almost perfectly on their own, which usually means a leak.

use itertools::Itertools;
use rayon::prelude::*;

use crate::diagnostics::listed;
use crate::learn::sample::Sample;
use crate::model::Target;
use crate::table::Column;

const SAMPLED_ROWS: usize = 4000;
/// Fewer errors of the majority class than this prove nothing.
const FEWEST_ERRORS: usize = 10;
/// A suspect leaves at most this share of those errors.
const LEFT_OVER: f64 = 0.03;

/// A warning's message, if any column is suspect.
pub fn leak(sample: &Sample) -> Option<String> {
    let rows = (0..sample.rows()).step_by(sample.rows() / SAMPLED_ROWS + 1).collect_vec();
    let baseline = rows.len() - rows.iter().map(|&row| sample.outcomes.labels[row]).counts().into_values().max()?;
    let baseline = match sample.task.target {
        Target::Binary { .. } | Target::Multiclass { .. } | Target::Survival(_) | Target::Rate { .. } => baseline,
        Target::Amount => rows.len(),
    };
    let is_suspect = |column: &&Column| match sample.task.target {
        Target::Binary { .. } | Target::Multiclass { .. } | Target::Survival(_) | Target::Rate { .. } => {
            errors_alone(sample, column, &rows) as f64 <= LEFT_OVER * baseline as f64
        }
        Target::Amount => variance_left_alone(sample, column, &rows) <= LEFT_OVER * LEFT_OVER,
    };
    let suspects: Vec<&str> =
        sample.columns.par_iter().filter(is_suspect).map(|column| column.field.name.as_str()).collect();
    (baseline >= FEWEST_ERRORS && !suspects.is_empty()).then(|| {
        format!(
            "The target follows almost perfectly from {} alone. \
             If that is known only after the outcome, it is a leak: put it in `exclude`.",
            listed(suspects)
        )
    })
}

/// The errors of giving each value its commonest class, plus what such a table could have learned by heart:
/// one for each change of class along a number, or for each level with a single row.
fn errors_alone(sample: &Sample, column: &Column, rows: &[usize]) -> usize {
    let mut rows = rows.to_vec();
    let by_value = |a: &usize, b: &usize| column.values[*a].total_cmp(&column.values[*b]);
    rows.sort_by(|a, b| by_value(a, b).then(sample.outcomes.labels[*a].cmp(&sample.outcomes.labels[*b])));
    let majority = |equal: &[usize]| {
        let commonest = equal
            .chunk_by(|&a, &b| sample.outcomes.labels[a] == sample.outcomes.labels[b])
            .max_by_key(|run| run.len())?;
        Some(Majority { class: sample.outcomes.labels[commonest[0]], right: commonest.len(), rows: equal.len() })
    };
    let values = rows.chunk_by(|a, b| by_value(a, b).is_eq()).filter_map(majority).collect_vec();
    let memorised = if column.field.is_number() {
        let runs = values.iter().map(|value| value.class).dedup().count();
        runs.saturating_sub(sample.task.target.strata()).div_ceil(2)
    } else {
        values.iter().filter(|value| value.rows == 1).count()
    };
    memorised + values.iter().map(|value| value.rows - value.right).sum::<usize>()
}

/// The share of an amount's variance that remains between rows which are neighbours by the column.
fn variance_left_alone(sample: &Sample, column: &Column, rows: &[usize]) -> f64 {
    // Equal cells go in a scrambled order, since the table may be sorted by its target.
    let scrambled = |row: usize| (row as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let by_value =
        |&a: &usize, &b: &usize| column.values[a].total_cmp(&column.values[b]).then(scrambled(a).cmp(&scrambled(b)));
    let amounts = rows.iter().copied().sorted_by(by_value).map(|row| sample.outcomes.amounts[row]).collect_vec();
    let mean = amounts.iter().sum::<f64>() / amounts.len() as f64;
    let steps: f64 = amounts.iter().tuple_windows().map(|(a, b)| (a - b).powi(2) / 2.0).sum();
    steps / amounts.iter().map(|amount| (amount - mean).powi(2)).sum::<f64>()
}

/// The commonest class among the rows of one value.
struct Majority {
    class: u32,
    right: usize,
    rows: usize,
}
