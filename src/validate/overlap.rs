//! Training rows in a test set, which flatter its figures.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use itertools::Itertools;

use crate::decimal;
use crate::diagnostics::{Warning, WarningCode, counted};
use crate::table::{Column, TableSource, column_named};

/// How many standard deviations past chance the matches must be.
const SURPRISE: f64 = 3.0;
/// A column with fewer values may hold codes, whatever their digits.
const FEW_VALUES: usize = 30;
/// Values crowd in a part of their range, and so meet more often than even ones would.
const CROWDING: f64 = 20.0;

/// Compares rows on those of `columns` that both tables have.
///
/// In a table of few distinct rows, fresh rows equal old ones all the time. The share of training rows
/// that equal another training row says how often, and only matches beyond that are warned of.
/// Oversampling makes such twins too, so they do not count if some column is too fine for chance.
pub fn overlap<T: TableSource>(training: &T, test: &T, columns: &[&str]) -> Result<Option<Warning>, T::Error> {
    let mut trained = vec![0; training.rows()];
    let mut tested = vec![0; test.rows()];
    let mut most_chance = 1.0_f64;
    for name in columns {
        let [Ok(own), Ok(other)] = [training, test].map(|table| column_named(table.profiles(), "", name)) else {
            continue;
        };
        let own = training.column(own)?;
        mix_in(&own, &mut trained);
        most_chance = most_chance.min(chance_of_a_known_value(own));
        mix_in(&test.column(other)?, &mut tested);
    }
    trained.sort_unstable();
    tested.sort_unstable();
    let matches = tested.iter().filter(|hash| trained.binary_search(hash).is_ok()).count();

    let twins: usize = trained.chunk_by(|a, b| a == b).map(<[u64]>::len).filter(|&rows| rows > 1).sum();
    let chance = (twins as f64 / trained.len() as f64).min(most_chance);
    let expected = chance * tested.len() as f64;
    // The chance is itself an estimate, which adds to the variance.
    let variance = expected * (1.0 - chance) * (1.0 + 2.0 * tested.len() as f64 / trained.len() as f64);
    let is_beyond_chance = matches as f64 > expected + SURPRISE * variance.sqrt();
    let by_chance = match expected.round() {
        expected if is_beyond_chance && expected > 0.0 => format!(", where chance explains about {expected}"),
        _ => String::new(),
    };
    let message = format!(
        "The training table also has {matches} of the test set's {}{by_chance}. \
         Figures on rows that a model has seen flatter it, so leave those out of the test set.",
        counted(tested.len(), "row"),
    );
    Ok((is_beyond_chance || trained == tested).then(|| Warning::new(WarningCode::OverlappingRows, message)))
}

/// A generous guess, from the share of the column's decimal grid that its values fill.
fn chance_of_a_known_value(Column { field, mut values }: Column) -> f64 {
    values.retain(|value| field.is_number() && !value.is_nan());
    let rows = values.len();
    values.sort_unstable_by(f64::total_cmp);
    // A value that many rows share, such as 0, is met again however fine the others are.
    let commonest = values.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(0);
    values.dedup();
    if values.len() < FEW_VALUES || commonest * FEW_VALUES > rows {
        return 1.0;
    }
    let steps = decimal::grid(&values)
        .map_or(f64::INFINITY, |places| (values[values.len() - 1] - values[0]) * 10_f64.powi(places));
    CROWDING * values.len() as f64 / steps
}

/// Folds each row's cell into its hash. A level counts by its text, since two tables number their levels differently.
fn mix_in(column: &Column, hashes: &mut [u64]) {
    let hasher = FixedState::default();
    // A code may be a number in one table and a level in the other.
    let of_level = |level: &String| level.parse().map_or_else(|_| hasher.hash_one(level), f64::to_bits);
    let levels = column.field.levels.iter().map(of_level).collect_vec();
    for (hash, &value) in hashes.iter_mut().zip(&column.values) {
        let cell = match value {
            missing if missing.is_nan() => None,
            number if column.field.is_number() => Some(number.to_bits()),
            level => Some(levels[level as usize]),
        };
        *hash = hasher.hash_one((*hash, cell));
    }
}
