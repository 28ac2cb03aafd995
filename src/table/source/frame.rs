//! Named columns of typed cells, as Parquet, Arrow and JSON have them.

use serde::{Deserialize, Serialize};

use super::format::Format;
use crate::decimal;
use crate::diagnostics::{ErrorCode, Refusal, Warning};
use crate::table::Limits;
use crate::table::cell::{self, date, number};
use crate::table::dictionary::{Dictionary, StringList};
use crate::table::names::{Names, names_match, normalised_name};
use crate::table::packed::{MAX_NARROW_CODES, PackedValues};

/// The names of the columns whose cells are needed, or `None` for all.
#[derive(Clone, Serialize, Deserialize)]
pub struct Projection(pub Option<Vec<String>>);

/// What a file says that a column holds.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum DeclaredType {
    /// No declared type, as in JSON, where each cell has its own.
    Nothing,
    Number,
    /// Held as seconds since 1970.
    Timestamp,
    /// Held as seconds.
    Duration {
        ticks_per_second: u32,
    },
    Text,
    Category,
}

#[derive(Serialize, Deserialize)]
pub struct ColumnSchema {
    pub name: String,
    pub declared: DeclaredType,
    /// Whether it is a data frame's index, which only names the rows.
    pub is_index: bool,
    /// Whether its numbers are floats of 4 bytes or fewer.
    pub has_short_floats: bool,
}

/// Some rows of one column. A missing cell is NaN, or empty.
#[derive(Serialize, Deserialize)]
pub enum ColumnChunk {
    Numbers(Vec<f64>),
    /// Numbers and booleans in their canonical text.
    Literals(StringList),
    Texts(StringList),
}

pub enum Cells {
    Numbers(PackedValues),
    /// In a frame, a text's offset is the number of its first row.
    Text(Dictionary),
}

pub struct Frame {
    pub format: Format,
    pub encoding: Option<&'static str>,
    pub rows: usize,
    pub schema: Vec<ColumnSchema>,
    /// `None` for a column outside the projection.
    pub columns: Vec<Option<Cells>>,
    pub warnings: Vec<Warning>,
    pub(super) limits: Limits,
    /// The approximate size of the cells as delimited text, to which the limit on bytes applies.
    pub(super) unpacked: usize,
}

impl Projection {
    /// Whether a column may be needed. An unnamed or repeated column gets a suffix later, as in `x_2`, so a wanted name
    /// that extends `name` with an underscore also counts.
    pub fn has(&self, name: &str) -> bool {
        let name = &normalised_name(name);
        let is_meant = |wanted: &String| {
            names_match(name, wanted) || wanted.strip_prefix(name).is_some_and(|rest| rest.contains('_'))
        };
        self.0.as_ref().is_none_or(|wanted| wanted.iter().any(is_meant))
    }
}

impl DeclaredType {
    pub fn spell(self, value: f64) -> String {
        match self {
            _ if value.is_nan() => String::new(),
            // Databases store an infinite timestamp as the largest or smallest integer.
            Self::Timestamp if date::civil(value).is_none() => {
                (if value > 0.0 { "infinity" } else { "-infinity" }).to_owned()
            }
            Self::Timestamp if value % date::SECONDS_PER_DAY == 0.0 => date::spell_days(value / date::SECONDS_PER_DAY),
            Self::Timestamp => date::spell_seconds(value),
            _ => decimal::format(value),
        }
    }
}

impl Cells {
    pub fn is_null(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers.get(row).is_nan(),
            Self::Text(dictionary) => dictionary.get(row).0.is_empty(),
        }
    }

    pub fn into_dictionary(self, declared: DeclaredType) -> Dictionary {
        match self {
            Self::Text(dictionary) => dictionary,
            Self::Numbers(numbers) => {
                let mut dictionary = Dictionary::default();
                (0..numbers.rows()).for_each(|row| dictionary.push(&declared.spell(numbers.get(row)), true, row));
                dictionary
            }
        }
    }

    /// Stays dictionary-encoded while few cells are distinct, because their spellings may become class labels.
    fn push(&mut self, text: &str, is_literal: bool, row: usize) {
        let as_number = |text: &str, is_literal: bool| match text {
            "" => Some(f64::NAN),
            _ => number::plain(text).filter(|_| is_literal && !number::is_code(text)),
        };
        match self {
            Self::Numbers(numbers) => match as_number(text, is_literal) {
                Some(value) => numbers.push(value),
                None => {
                    let mut dictionary = Self::Numbers(std::mem::take(numbers)).into_dictionary(DeclaredType::Number);
                    dictionary.push(text, is_literal, row);
                    *self = Self::Text(dictionary);
                }
            },
            Self::Text(dictionary) => {
                let before = dictionary.texts().len();
                dictionary.push(text, is_literal, row);
                if before == MAX_NARROW_CODES
                    && dictionary.texts().len() > MAX_NARROW_CODES
                    && let Some(values) = dictionary.read_all(as_number)
                {
                    *self = Self::Numbers(values.into());
                }
            }
        }
    }
}

impl Frame {
    pub(super) fn new(format: Format, limits: Limits) -> Self {
        let (schema, columns, warnings) = Default::default();
        Self { format, encoding: None, rows: 0, schema, columns, warnings, limits, unpacked: 0 }
    }

    pub fn names(&self) -> Result<Names, Refusal> {
        if self.schema.is_empty() {
            return Err(Refusal::new(ErrorCode::EmptyTable, "The file has no columns."));
        }
        Ok(Names::new(self.schema.iter().map(|column_schema| normalised_name(&column_schema.name)).collect()))
    }

    pub fn location(row: usize) -> String {
        format!("Row {}", row + 1)
    }

    /// Adds a column, which is missing in all rows so far.
    pub(super) fn add_column(&mut self, column_schema: ColumnSchema, wanted: &Projection) -> Result<(), Refusal> {
        self.limits.check_columns(self.columns.len() + 1)?;
        self.columns.push(wanted.has(&column_schema.name).then(|| match column_schema.declared {
            DeclaredType::Nothing | DeclaredType::Text | DeclaredType::Category => Cells::Text(Dictionary::default()),
            DeclaredType::Number | DeclaredType::Timestamp | DeclaredType::Duration { .. } => {
                Cells::Numbers(PackedValues::default())
            }
        }));
        self.schema.push(column_schema);
        (0..self.rows).try_for_each(|row| self.push(self.columns.len() - 1, row, "", false))
    }

    pub(super) fn push(&mut self, column: usize, row: usize, text: &str, is_literal: bool) -> Result<(), Refusal> {
        if let Some(cells) = &mut self.columns[column] {
            self.limits.check_typed_cell(text, &|| Self::location(row))?;
            cells.push(cell::trimmed(text), is_literal, row);
        }
        // A cell outside the projection still takes time to parse, so it counts toward the limit.
        self.unpacked += text.len() + 1;
        self.limits.check_unpacked(self.unpacked)
    }

    /// Counts `rows` more rows. Call it after their cells were pushed to every column.
    pub(super) fn end_rows(&mut self, rows: usize) -> Result<(), Refusal> {
        self.rows += rows;
        self.limits.check_rows(self.rows)
    }

    pub(super) fn add_rows(&mut self, rows: usize, chunks: Vec<ColumnChunk>) -> Result<(), Refusal> {
        let wanted: Vec<usize> = (0..self.columns.len()).filter(|&column| self.columns[column].is_some()).collect();
        for (column, chunk) in wanted.into_iter().zip(chunks) {
            let declared = self.schema[column].declared;
            let rows = self.rows..;
            match (chunk, &mut self.columns[column]) {
                (ColumnChunk::Numbers(values), Some(Cells::Numbers(numbers))) => {
                    let before = numbers.bytes();
                    values.iter().for_each(|&value| numbers.push(value));
                    self.unpacked += ((numbers.bytes() - before) / 2).max(values.len());
                }
                (ColumnChunk::Numbers(values), _) => rows
                    .zip(values)
                    .try_for_each(|(row, value)| self.push(column, row, &declared.spell(value), true))?,
                (ColumnChunk::Literals(texts), _) => {
                    rows.zip(texts.iter()).try_for_each(|(row, text)| self.push(column, row, text, true))?
                }
                (ColumnChunk::Texts(texts), _) => {
                    rows.zip(texts.iter()).try_for_each(|(row, text)| self.push(column, row, text, false))?
                }
            }
            self.limits.check_unpacked(self.unpacked)?;
        }
        self.end_rows(rows)
    }
}
