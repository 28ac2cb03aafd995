//! A summary of a column's values.

use std::borrow::Cow;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::{Column, ColumnType, DateOrder, DecimalMark, Field, PackedColumn};

const COMMONEST: usize = 5;
/// In fewer rows, any column of numbers may be all different.
const MIN_IDENTIFIER_ROWS: usize = 20;
const IDENTIFIER_WORDS: [&str; 9] = ["id", "key", "no", "nr", "number", "index", "idx", "row", "rownumber"];

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ColumnProfile)]
pub struct Profile {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// Rows without a value.
    pub missing: usize,
    /// Whether every row holds the same, so that nothing can be learned from the column.
    pub constant: bool,
    /// Whether it is a saved index, or its numbers seem to name the rows. Trained on only when asked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub identifier: bool,
    /// A number, or a date.
    pub min: Option<Value>,
    pub max: Option<Value>,
    /// Distinct values of a category or text column.
    pub levels: Option<usize>,
    pub commonest: Option<Vec<LevelCount>>,
    /// Stated where it is a comma.
    pub decimal: Option<DecimalMark>,
    pub unit: Option<String>,
    pub dates: Option<DateOrder>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LevelCount {
    pub value: String,
    pub rows: usize,
}

impl Profile {
    /// The number of numeric inputs that the column becomes: itself or one for each level, plus one for "is missing".
    pub fn inputs(&self, most_levels: usize) -> usize {
        self.levels.map_or(1, |levels| levels.min(most_levels)) + usize::from(self.missing > 0)
    }
}

/// The least and the greatest value, unless all are missing.
pub fn range(values: &[f64]) -> Option<(f64, f64)> {
    let widen = |(least, most), &value: &f64| {
        (if value < least { value } else { least }, if value > most { value } else { most })
    };
    Some(values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)).filter(|(least, most)| least <= most)
}

impl Column {
    pub fn present(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    /// Each row's [`Field::amount`].
    pub fn amounts(&self) -> Cow<'_, [f64]> {
        if self.field.special_values.is_empty() && self.field.ranks.is_empty() {
            return Cow::Borrowed(&self.values);
        }
        self.values.iter().map(|&cell| self.field.amount(cell)).collect()
    }

    /// Makes the cells of a number column that hold one of these codes missing.
    pub fn blank_out(&mut self, codes: &[f64]) {
        if self.field.kind == ColumnType::Number {
            self.values.iter_mut().filter(|cell| codes.contains(cell)).for_each(|cell| *cell = f64::NAN);
        }
    }

    pub fn has_missing(&self) -> bool {
        self.values.iter().any(|value| value.is_nan())
    }
}

impl PackedColumn {
    /// Whether it holds enough distinct non-negative integers, with hardly a repeat, to be a row index.
    pub(super) fn has_unique_integers(&self) -> bool {
        self.field.kind == ColumnType::Number && serial_numbers(&self.values()).is_some_and(|own| hardly_repeat(&own))
    }

    pub fn profile(&self) -> Profile {
        let field = &self.field;
        let values = self.values();
        let range = range(&values);
        let missing = values.iter().filter(|value| value.is_nan()).count();
        let ends = range.filter(|_| field.is_number());
        Profile {
            name: field.name.clone(),
            kind: field.kind,
            missing,
            constant: range.is_none_or(|(least, most)| least == most && missing == 0),
            identifier: self.is_index || (field.kind == ColumnType::Number && is_identifier(field, &values)),
            min: ends.map(|(least, _)| field.to_json(least)),
            max: ends.map(|(_, most)| field.to_json(most)),
            levels: (!field.is_number()).then_some(field.levels.len()),
            commonest: (!field.is_number()).then(|| commonest(field, &values)),
            decimal: Some(field.decimal).filter(|mark| *mark == DecimalMark::Comma),
            unit: field.unit.clone(),
            dates: field.date_order,
        }
    }
}

fn commonest(field: &Field, values: &[f64]) -> Vec<LevelCount> {
    let mut counts = vec![0; field.levels.len()];
    values.iter().filter(|level| !level.is_nan()).for_each(|&level| counts[level as usize] += 1);
    let commonest = counts
        .iter()
        .zip(&field.levels)
        .k_smallest_by_key(COMMONEST, |&(rows, value)| (std::cmp::Reverse(rows), value));
    commonest.map(|(&rows, value)| LevelCount { value: value.chars().take(200).collect(), rows }).collect()
}

/// The numbers of a column that could name its rows: enough integers of 0 or more. Some rows may lack one, with a blank
/// or with one negative code.
fn serial_numbers(cells: &[f64]) -> Option<Vec<f64>> {
    let present = || cells.iter().copied().filter(|cell| !cell.is_nan());
    if !present().all(|cell| cell.fract() == 0.0) || !present().filter(|cell| *cell < 0.0).all_equal() {
        return None;
    }
    Some(present().filter(|cell| *cell >= 0.0).collect_vec()).filter(|own| own.len() >= MIN_IDENTIFIER_ROWS)
}

fn distinct(integers: &[f64]) -> usize {
    integers.iter().map(|&value| value as u64).sorted_unstable().dedup().count()
}

/// A row that was entered twice does not make a row number an amount.
fn hardly_repeat(integers: &[f64]) -> bool {
    integers.len() - distinct(integers) <= integers.len() / 50
}

/// Whether a column of integers identifies its rows: its values hardly repeat, and they count the rows, are all long
/// and of similar size, or have a name like `id`.
fn is_identifier(field: &Field, cells: &[f64]) -> bool {
    let Some(values) = serial_numbers(cells) else { return false };
    let rows = values.len();
    let Some((least, most)) = range(&values).filter(|(least, most)| most - least >= rows as f64 / 10.0) else {
        return false;
    };
    // A word starts after punctuation or at a capital: customer_id, PassengerId, ID.
    let name = field.name.trim_end_matches(['.', '#', '_']);
    let starts = name
        .char_indices()
        .tuple_windows()
        .filter(|((_, a), (_, b))| !a.is_alphanumeric() || (a.is_lowercase() && b.is_uppercase()));
    let last_word = name[starts.last().map_or(0, |(_, (at, _))| at)..].to_lowercase();
    let has_identifier_name = IDENTIFIER_WORDS.contains(&last_word.as_str())
        || name.to_lowercase().starts_with("id_")
        || field.name.starts_with("Unnamed: ");
    let is_dense = most - least < 2.0 * rows as f64;
    let is_long = least >= 1e5 && most < 10.0 * least;
    let is_index = field.name == "column_1" && values.is_sorted();
    if !(has_identifier_name || is_dense || is_long || is_index) {
        return false;
    }
    let is_rarely_round = || values.iter().filter(|value| *value % 10.0 == 0.0).count() * 3 < rows;
    (has_identifier_name && distinct(&values) * 4 >= rows)
        || (hardly_repeat(&values) && (is_dense || is_index || (least >= 1e6 && is_rarely_round())))
}
