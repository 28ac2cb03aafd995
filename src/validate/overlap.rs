//! Training rows in a test set, which flatter its figures.
//!
//! Rows are compared by their hashes. So a model can keep a *digest* of its training rows that holds no cell, and the
//! check still works once their table is deleted.

use std::borrow::Borrow;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::decimal;
use crate::diagnostics::{Warning, WarningCode, counted};
use crate::table::{Column, TableSource, column_named};

/// How many standard deviations past chance the matches must be.
const SURPRISE: f64 = 3.0;
/// A column with fewer values may hold codes, whatever their digits.
const FEW_VALUES: usize = 30;
/// Values crowd in a part of their range, and so meet more often than even ones would.
const CROWDING: f64 = 20.0;
/// How fine a column is, is judged on about so many of its rows.
const JUDGED_ROWS: usize = 4096;
/// A stored digest keeps the rows with the least hashes, which are a random sample that any other table can draw too.
const MOST_STORED_ROWS: usize = 1 << 14;
/// If that sample holds fewer of a test set's rows, it cannot clear the test set.
const FEWEST_SAMPLED_ROWS: usize = 10;

/// The hashes of a table's rows. It is stored, so its fields and the hash must never change.
#[derive(Clone, Serialize, Deserialize)]
pub struct RowDigest {
    columns: Vec<String>,
    rows: usize,
    /// The sum of all the hashes, by which the same rows are known in any order.
    total: u64,
    /// How often a fresh row would equal one of these.
    chance: f64,
    /// The rows with a greater hash are left out.
    greatest: u64,
    /// Each key is a hash without so many of its last bits.
    dropped_bits: u32,
    /// Rising.
    keys: Vec<u64>,
}

/// Whether a test set holds training rows.
pub enum Overlap {
    None,
    /// With the words for how many.
    Found(String),
    Unknown,
}

impl RowDigest {
    /// In a table of few distinct rows, fresh rows equal old ones all the time. The share of rows that equal another
    /// row says how often. Oversampling makes such twins too, so they do not count if a column is too fine for chance.
    pub fn new<C: Borrow<Column>, E>(rows: usize, columns: impl Iterator<Item = Result<C, E>>) -> Result<Self, E> {
        let mut hashes = vec![0; rows];
        let mut names = Vec::new();
        let mut most_chance = 1.0_f64;
        for column in columns {
            let column = column?;
            mix_in(column.borrow(), &mut hashes);
            most_chance = most_chance.min(chance_of_a_known_value(column.borrow()));
            names.push(column.borrow().field.name.clone());
        }
        hashes.sort_unstable();
        let twins: usize = hashes.chunk_by(|a, b| a == b).map(<[u64]>::len).filter(|&rows| rows > 1).sum();
        let chance = (twins as f64 / rows as f64).min(most_chance);
        let total = total_of(&hashes);
        hashes.dedup();
        Ok(Self { columns: names, rows, total, chance, greatest: u64::MAX, dropped_bits: 0, keys: hashes })
    }

    /// The form that is stored with a model: a sample of the rows, with 32 bits for each.
    pub fn compact(mut self) -> Self {
        let greatest = self.keys.get(MOST_STORED_ROWS).map_or(u64::MAX, |first_left_out| first_left_out - 1);
        let dropped_bits = 32_u32.saturating_sub(greatest.leading_zeros());
        self.keys.truncate(MOST_STORED_ROWS);
        Self { greatest, dropped_bits, keys: self.keys.iter().map(|hash| hash >> dropped_bits).collect(), ..self }
    }

    /// It is unknown if `test` lacks one of the digest's columns.
    pub fn overlap<T: TableSource>(&self, test: &T) -> Result<Overlap, T::Error> {
        let mut hashes = vec![0; test.rows()];
        for name in &self.columns {
            let Ok(position) = column_named(test.profiles(), "", name) else { return Ok(Overlap::Unknown) };
            mix_in(&test.column(position)?, &mut hashes);
        }
        let is_same_table = total_of(&hashes) == self.total;
        hashes.retain(|hash| *hash <= self.greatest);
        let is_known = |hash: &&u64| self.keys.binary_search(&(**hash >> self.dropped_bits)).is_ok();
        let matches = hashes.iter().filter(is_known).count() as f64;
        let sampled = hashes.len() as f64;
        let expected = self.chance * sampled;
        // The chance is itself an estimate, which adds to the variance.
        let variance = expected * (1.0 - self.chance) * (1.0 + 2.0 * test.rows() as f64 / self.rows as f64);
        if matches <= expected + SURPRISE * variance.sqrt() && !is_same_table {
            let is_in_doubt = hashes.len() < FEWEST_SAMPLED_ROWS.min(test.rows());
            return Ok(if is_in_doubt { Overlap::Unknown } else { Overlap::None });
        }
        let [matches, expected] = [matches, expected].map(|rows| (rows * test.rows() as f64 / sampled).round());
        let about = if hashes.len() < test.rows() { "about " } else { "" };
        let by_chance = match expected {
            0.0 => String::new(),
            _ if is_same_table => String::new(),
            _ => format!(", where chance explains about {expected}"),
        };
        Ok(Overlap::Found(format!("{about}{matches} of the test set's {}{by_chance}", counted(test.rows(), "row"))))
    }
}

impl Overlap {
    /// Where the test set is the training file.
    pub fn whole(rows: usize) -> Self {
        Self::Found(format!("{rows} of the test set's {}", counted(rows, "row")))
    }

    pub fn warning(&self) -> Option<Warning> {
        match self {
            Self::None => None,
            Self::Found(rows) => Some(Warning::new(
                WarningCode::OverlappingRows,
                format!(
                    "The training table also has {rows}. Figures on rows that a model has seen flatter it, so leave \
                     those out of the test set."
                ),
            )),
            Self::Unknown => Some(Warning::new(
                WarningCode::OverlapUnknown,
                "The test set could not be checked for training rows, since the training table is not at hand. If it \
                 has any, its figures flatter the model.",
            )),
        }
    }
}

fn total_of(hashes: &[u64]) -> u64 {
    hashes.iter().fold(0, |total, hash| total.wrapping_add(*hash))
}

/// A generous guess, from the share of the column's decimal grid that its values fill.
fn chance_of_a_known_value(column: &Column) -> f64 {
    let stride = column.values.len() / JUDGED_ROWS + 1;
    let judged = column.values.iter().step_by(stride).filter(|value| column.field.is_number() && !value.is_nan());
    let mut values = judged.copied().sorted_unstable_by(f64::total_cmp).collect_vec();
    let rows = values.len();
    // A value that many rows share, such as 0, is met again however fine the others are.
    let commonest = values.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(0);
    values.dedup();
    if values.len() < FEW_VALUES || commonest * FEW_VALUES > rows {
        return 1.0;
    }
    let steps = decimal::grid(&values)
        .map_or(f64::INFINITY, |places| (values[values.len() - 1] - values[0]) * 10_f64.powi(places));
    CROWDING * (stride * values.len()) as f64 / steps
}

/// Folds each row's cell into its hash. A level counts by its text, since two tables number their levels differently.
fn mix_in(column: &Column, hashes: &mut [u64]) {
    let of_text =
        |text: &str| Sha256::digest(text.to_lowercase()).iter().fold(0, |word, &byte| (word << 8) | u64::from(byte));
    // A code may be a number in one table and a level in the other.
    let of_level = |level: &String| level.parse().map_or_else(|_| of_text(level), f64::to_bits);
    let levels = column.field.levels.iter().map(of_level).collect_vec();
    for (hash, &value) in hashes.iter_mut().zip(&column.values) {
        let cell = match value {
            missing if missing.is_nan() => u64::MAX,
            number if column.field.is_number() => (number + 0.0).to_bits(),
            level => levels.get(level as usize).copied().unwrap_or(0),
        };
        *hash = scrambled(*hash ^ cell);
    }
}

/// SplitMix64. Unlike the hashers of hash tables, it is the same in every release and on every machine.
fn scrambled(word: u64) -> u64 {
    let word = word.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let word = (word ^ (word >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ (word >> 31)
}
