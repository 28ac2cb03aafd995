//! Named columns of typed cells, as Parquet, Arrow and JSON have them.

use serde::{Deserialize, Serialize};

use super::format::Format;
use crate::decimal;
use crate::diagnostics::{ErrorCode, Refusal, Warning};
use crate::table::Limits;
use crate::table::cell::{self, date, number};
use crate::table::names::{Names, is_alike, tidy};
use crate::table::packed::{FEW, Numbers};
use crate::table::spellings::{Spellings, Texts};

/// The names of the columns whose cells are needed, or `None` for all.
#[derive(Clone, Serialize, Deserialize)]
pub struct Wanted(pub Option<Vec<String>>);

/// What a file says that a column holds.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Declared {
    /// Each cell has a type of its own.
    Nothing,
    Number,
    /// Held as seconds since 1970.
    Moment,
    /// Held as seconds.
    Duration {
        ticks_per_second: u32,
    },
    Text,
    Category,
}

#[derive(Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    pub declared: Declared,
    /// Whether it is a data frame's index, which only names the rows.
    pub is_index: bool,
}

/// Some rows of one column. A missing cell is NaN, or empty.
#[derive(Serialize, Deserialize)]
pub enum Piece {
    Numbers(Vec<f64>),
    /// As a program spells its numbers and booleans.
    Literals(Texts),
    Texts(Texts),
}

pub enum Cells {
    Numbers(Numbers),
    /// A text's offset is its first row.
    Spelled(Spellings),
}

pub struct Frame {
    pub format: Format,
    pub encoding: Option<&'static str>,
    pub rows: usize,
    pub headings: Vec<Heading>,
    /// `None` for a column that is not wanted.
    pub columns: Vec<Option<Cells>>,
    pub warnings: Vec<Warning>,
    pub(super) limits: Limits,
    /// About the size of the cells as delimited text, which the limit on bytes is meant for.
    pub(super) unpacked: usize,
}

impl Wanted {
    /// A column without a name, or with an earlier one's, is known by a longer name.
    pub fn has(&self, name: &str) -> bool {
        let name = &tidy(name);
        let is_meant = |wanted: &String| {
            is_alike(name, wanted) || wanted.strip_prefix(name).is_some_and(|rest| rest.contains('_'))
        };
        self.0.as_ref().is_none_or(|wanted| wanted.iter().any(is_meant))
    }
}

impl Declared {
    pub fn spell(self, value: f64) -> String {
        match self {
            _ if value.is_nan() => String::new(),
            // Databases keep the largest count for that.
            Self::Moment if date::civil(value).is_none() => {
                (if value > 0.0 { "infinity" } else { "-infinity" }).to_owned()
            }
            Self::Moment if value % date::SECONDS_PER_DAY == 0.0 => date::spell_days(value / date::SECONDS_PER_DAY),
            Self::Moment => date::spell_seconds(value),
            _ => decimal::format(value),
        }
    }
}

impl Cells {
    pub fn is_null(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers.get(row).is_nan(),
            Self::Spelled(spellings) => spellings.get(row).0.is_empty(),
        }
    }

    pub fn into_spellings(self, declared: Declared) -> Spellings {
        match self {
            Self::Spelled(spellings) => spellings,
            Self::Numbers(numbers) => {
                let mut spellings = Spellings::default();
                (0..numbers.rows()).for_each(|row| spellings.push(&declared.spell(numbers.get(row)), true, row));
                spellings
            }
        }
    }

    /// A column with few distinct cells keeps their spellings, which may become class labels.
    fn push(&mut self, text: &str, is_literal: bool, row: usize) {
        let as_number = |text: &str, is_literal: bool| match text {
            "" => Some(f64::NAN),
            _ => number::plain(text).filter(|_| is_literal && !number::is_code(text)),
        };
        match self {
            Self::Numbers(numbers) => match as_number(text, is_literal) {
                Some(value) => numbers.push(value),
                None => {
                    let mut spellings = Self::Numbers(std::mem::take(numbers)).into_spellings(Declared::Number);
                    spellings.push(text, is_literal, row);
                    *self = Self::Spelled(spellings);
                }
            },
            Self::Spelled(spellings) => {
                let before = spellings.texts().len();
                spellings.push(text, is_literal, row);
                if before == FEW
                    && spellings.texts().len() > FEW
                    && let Some(values) = spellings.read_all(as_number)
                {
                    *self = Self::Numbers(values.into());
                }
            }
        }
    }
}

impl Frame {
    pub(super) fn new(format: Format, limits: Limits) -> Self {
        let (headings, columns, warnings) = Default::default();
        Self { format, encoding: None, rows: 0, headings, columns, warnings, limits, unpacked: 0 }
    }

    pub fn names(&self) -> Result<Names, Refusal> {
        if self.headings.is_empty() {
            return Err(Refusal::new(
                ErrorCode::EmptyTable,
                "The file has no columns. Send a table as the request's body.",
            ));
        }
        Ok(Names::of(self.headings.iter().map(|heading| tidy(&heading.name)).collect()))
    }

    pub fn place(row: usize) -> String {
        format!("Row {}", row + 1)
    }

    /// It is missing in the rows so far.
    pub(super) fn add_column(&mut self, heading: Heading, wanted: &Wanted) -> Result<(), Refusal> {
        self.limits.check_columns(self.columns.len() + 1)?;
        self.columns.push(wanted.has(&heading.name).then(|| match heading.declared {
            Declared::Nothing | Declared::Text | Declared::Category => Cells::Spelled(Spellings::default()),
            Declared::Number | Declared::Moment | Declared::Duration { .. } => Cells::Numbers(Numbers::default()),
        }));
        self.headings.push(heading);
        (0..self.rows).try_for_each(|row| self.push(self.columns.len() - 1, row, "", false))
    }

    pub(super) fn push(&mut self, column: usize, row: usize, text: &str, is_literal: bool) -> Result<(), Refusal> {
        if let Some(cells) = &mut self.columns[column] {
            self.limits.check_typed_cell(text, &|| Self::place(row))?;
            cells.push(cell::trimmed(text), is_literal, row);
        }
        // A cell that is not wanted takes time all the same.
        self.unpacked += text.len() + 1;
        self.limits.check_unpacked(self.unpacked)
    }

    /// Call it once each column has got its cells.
    pub(super) fn end_rows(&mut self, rows: usize) -> Result<(), Refusal> {
        self.rows += rows;
        self.limits.check_rows(self.rows)
    }

    pub(super) fn add_rows(&mut self, rows: usize, pieces: Vec<Piece>) -> Result<(), Refusal> {
        let wanted: Vec<usize> = (0..self.columns.len()).filter(|&column| self.columns[column].is_some()).collect();
        for (column, piece) in wanted.into_iter().zip(pieces) {
            let declared = self.headings[column].declared;
            let rows = self.rows..;
            match (piece, &mut self.columns[column]) {
                (Piece::Numbers(values), Some(Cells::Numbers(numbers))) => {
                    let before = numbers.bytes();
                    numbers.extend(&values);
                    self.unpacked += ((numbers.bytes() - before) / 2).max(values.len());
                }
                (Piece::Numbers(values), _) => rows
                    .zip(values)
                    .try_for_each(|(row, value)| self.push(column, row, &declared.spell(value), true))?,
                (Piece::Literals(texts), _) => {
                    rows.zip(texts.iter()).try_for_each(|(row, text)| self.push(column, row, text, true))?
                }
                (Piece::Texts(texts), _) => {
                    rows.zip(texts.iter()).try_for_each(|(row, text)| self.push(column, row, text, false))?
                }
            }
            self.limits.check_unpacked(self.unpacked)?;
        }
        self.end_rows(rows)
    }
}
