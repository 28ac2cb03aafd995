//! Sets of one category's levels. Each level listed is a term, and "or is missing" is free.

use itertools::Itertools;

use super::Neuron;
use crate::model::Condition;
use crate::separate::Weight;
use crate::table::Column;

/// Each row's level, with one past the last for a missing value.
fn slots(column: &Column) -> impl Iterator<Item = usize> {
    column.values.iter().map(|level| if level.is_nan() { column.field.levels.len() } else { *level as usize })
}

/// The set with the greatest gain, and that gain: the heaviest levels of one class.
pub fn best_set(column: &Column, feature: usize, weights: &[Weight], max_terms: usize) -> Option<(Weight, Neuron)> {
    let mut sums = vec![0; column.field.levels.len() + 1];
    slots(column).zip(weights).for_each(|(slot, weight)| sums[slot] += weight);
    let total: Weight = sums.iter().sum();
    let missing = sums.pop()?;
    let on_side = |sign: Weight| {
        let levels = (0..sums.len())
            .filter(|&level| sums[level] * sign > 0)
            .sorted_by_key(|&level| -sums[level] * sign)
            .take(max_terms)
            .sorted()
            .collect_vec();
        let listed = levels.iter().map(|&level| sums[level]).sum::<Weight>() + sign * (missing * sign).max(0);
        let condition =
            (!levels.is_empty()).then_some(Condition::OneOf { feature, levels, or_missing: missing * sign > 0 })?;
        Some((if sign > 0 { listed } else { total - listed }, Neuron { condition, is_negated: sign < 0 }))
    };
    [1, -1].into_iter().filter_map(on_side).min_by_key(|(gain, neuron)| (-gain, neuron.condition.terms()))
}
