//! How one column is read. A model keeps the fields that it uses, so predict never guesses.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Column, DecimalMark, cell};
use crate::decimal;
use crate::notice::{Refusal, quoted};

/// The cell of a category that training never saw. It equals no level's index.
pub const UNSEEN: f64 = -1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    Number,
    Category,
    /// Words that hardly repeat, such as names and identifiers. Trained on only when asked for.
    Text,
}

impl ColumnType {
    /// Whether cells are quantities, which a rule may compare, and not levels.
    pub fn is_ordered(self) -> bool {
        self == Self::Number
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// The values of a category or text column, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// The spellings of a missing value that the upload named in place of the usual ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_words: Option<Vec<String>>,
    #[serde(default)]
    pub decimal: DecimalMark,
    /// How the file wrote the numbers of a column with few of them, which may become class labels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spellings: Vec<String>,
}

impl Field {
    pub fn is_number(&self) -> bool {
        self.kind.is_ordered()
    }

    /// Reads trimmed text. The error says what is wrong with it.
    pub fn read(&self, text: &str) -> Result<f64, &'static str> {
        if !self.is_number() {
            let absent = || if self.is_missing(text) { f64::NAN } else { UNSEEN };
            return Ok(self.level(text).unwrap_or_else(absent));
        }
        // Programs write a point even where the training file had a comma.
        let with_point = || cell::number(text, DecimalMark::Point).filter(|_| !cell::may_group_thousands(text, '.'));
        match cell::number(text, self.decimal).or_else(with_point) {
            Some(value) => Ok(self.unless_missing(value)),
            None if self.is_missing(text) => Ok(f64::NAN),
            None => Err(cell::why_no_number(text)),
        }
    }

    /// Some rows of another table's column, as this field would have read them from that table's file.
    pub fn reread(&self, column: &Column, rows: &[usize]) -> Result<Vec<f64>, Refusal> {
        let cell = |&row: &usize| match column.values[row] {
            missing if missing.is_nan() => Ok(missing),
            number if self.is_number() && self.kind == column.field.kind => Ok(self.unless_missing(number)),
            value => self.read(&column.field.spell(value)).map_err(|why| {
                let detail = format!(
                    "Row {}, column {}: {} {why}.",
                    row + 1,
                    quoted(&self.name),
                    quoted(&column.field.spell(value))
                );
                Refusal::new("not_a_number", detail)
            }),
        };
        rows.iter().map(cell).collect()
    }

    /// NaN for a number that stands for "missing", such as -999, however it was written.
    pub(super) fn unless_missing(&self, value: f64) -> f64 {
        let mut words = self.missing_words.iter().flatten();
        if words.any(|word| cell::number(word, self.decimal) == Some(value)) { f64::NAN } else { value }
    }

    pub(super) fn is_missing(&self, text: &str) -> bool {
        text.is_empty()
            || match &self.missing_words {
                Some(words) => words.iter().any(|word| word == text),
                None if self.is_number() => cell::missing_among_numbers(text),
                None => cell::usually_missing(text),
            }
    }

    /// The cell that holds this level.
    pub fn level(&self, text: &str) -> Option<f64> {
        self.levels.binary_search_by(|level| level.as_str().cmp(text)).ok().map(|index| index as f64)
    }

    /// A cell of a stored table, in the form that predict reads.
    pub fn to_json(&self, value: f64) -> serde_json::Value {
        match self.kind {
            _ if value.is_nan() => serde_json::Value::Null,
            ColumnType::Number if decimal::places([value]) == Some(0) => (value as i64).into(),
            ColumnType::Number => value.into(),
            _ => self.spell(value).into(),
        }
    }

    /// A cell that is neither missing nor unseen, as the user wrote it.
    pub fn spell(&self, value: f64) -> String {
        if !self.is_number() {
            return self.levels[value as usize].clone();
        }
        let written = self.spellings.iter().find(|text| cell::number(text, self.decimal) == Some(value));
        written.cloned().unwrap_or_else(|| decimal::format(value))
    }
}
