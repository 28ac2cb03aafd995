//! The options by which a user overrides what the reader would detect, and the limits on a file's size.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ColumnType, DateOrder, DecimalMark};
use crate::child::ChildProgram;
use crate::diagnostics::{ErrorCode, Refusal, quoted, sized};

/// How a file is laid out. Whatever is `None` is detected.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub delimiter: Option<String>,
    pub header: Option<bool>,
    pub encoding: Option<String>,
    /// The lines above the table.
    pub skip_rows: Option<usize>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    pub limits: Limits,
    /// The program that reads binary formats in a child process, since a damaged file can abort their libraries.
    /// Without it, they are read in this process.
    pub child_program: Option<ChildProgram>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// The size of the file, both as sent and after decompression.
    pub bytes: usize,
    pub rows: usize,
    pub columns: usize,
    pub cell_bytes: usize,
}

impl Limits {
    pub const DEFAULT: Self = Self { bytes: 1 << 30, rows: 20_000_000, columns: 20_000, cell_bytes: 1 << 20 };

    pub fn check_rows(self, rows: usize) -> Result<(), Refusal> {
        if rows > self.rows {
            Err(Refusal::new(
                ErrorCode::TooManyRows,
                format!("The table has more rows than the limit of {}.", self.rows),
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn check_cell(self, bytes: usize, location: &dyn Fn() -> String) -> Result<(), Refusal> {
        if bytes <= self.cell_bytes {
            return Ok(());
        }
        let detail = format!("{} has a cell that is longer than the limit of {}.", location(), sized(self.cell_bytes));
        Err(Refusal::new(ErrorCode::CellTooLong, detail))
    }

    /// As [`Self::check_cell`], and also refuses NUL, for a cell that did not pass through the text decoder.
    pub(super) fn check_typed_cell(self, text: &str, location: &dyn Fn() -> String) -> Result<(), Refusal> {
        if text.contains('\0') {
            let detail = format!("{} has a cell with a NUL character, which no text does. Remove it.", location());
            return Err(Refusal::new(ErrorCode::BadEncoding, detail));
        }
        self.check_cell(text.len(), location)
    }

    #[inline]
    pub(super) fn check_unpacked(self, bytes: usize) -> Result<(), Refusal> {
        if bytes <= self.bytes {
            return Ok(());
        }
        let detail = format!("Unpacked, the file is larger than the limit of {}.", sized(self.bytes));
        Err(Refusal::new(ErrorCode::BodyTooLarge, detail))
    }

    pub(super) fn check_columns(self, columns: usize) -> Result<(), Refusal> {
        if columns > self.columns { Err(self.too_many_columns()) } else { Ok(()) }
    }

    pub(super) fn too_many_columns(self) -> Refusal {
        Refusal::new(
            ErrorCode::TooManyColumns,
            format!("The table has more columns than the limit of {}.", self.columns),
        )
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub layout: Layout,
    pub decimal: Option<DecimalMark>,
    pub dates: Option<DateOrder>,
    /// Replaces the usual spellings of a missing value. An empty cell is always missing.
    pub missing: MissingWords,
    pub also_missing: MissingWords,
    pub types: Vec<(String, ColumnType)>,
    pub bad_rows: BadRows,
}

impl ReadOptions {
    /// The type that `types` gives this column.
    pub(super) fn type_of(&self, column: &str) -> Option<ColumnType> {
        self.types.iter().find(|(name, _)| name == column).map(|(_, kind)| *kind)
    }
}

/// Spellings of a missing value, for all columns or for some.
#[derive(Clone, Debug, Default)]
pub struct MissingWords {
    pub everywhere: Option<Vec<String>>,
    pub by_column: BTreeMap<String, Vec<String>>,
}

impl MissingWords {
    /// The spellings for this column. `None` means that none were given, which differs from an empty list.
    pub(super) fn for_column(&self, column: &str) -> Option<Vec<String>> {
        let lists = self.everywhere.iter().chain(self.by_column.get(column));
        lists.cloned().reduce(|all, own| [all, own].concat())
    }

    /// `?,-999`, a JSON array for spellings that hold a comma, or a JSON object of arrays by column.
    pub fn parse(option: &str, text: Option<&str>) -> Result<Self, Refusal> {
        let Some(text) = text else { return Ok(Self::default()) };
        let invalid = |error: serde_json::Error| {
            let detail =
                format!("{option}: this is not a JSON array of strings, nor an object of such arrays: {error}.");
            Refusal::new(ErrorCode::InvalidParameter, detail)
        };
        let words = |list: Vec<Word>| list.into_iter().map(Word::into_text).collect();
        if text.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"')) {
            let by_column: BTreeMap<String, Vec<Word>> = serde_json::from_str(text).map_err(invalid)?;
            let by_column = by_column.into_iter().map(|(name, list)| (name.trim().to_owned(), words(list))).collect();
            return Ok(Self { everywhere: None, by_column });
        }
        let everywhere = match text.starts_with('[') {
            true => words(serde_json::from_str(text).map_err(invalid)?),
            false => text.split(',').map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()).collect(),
        };
        Ok(Self { everywhere: Some(everywhere), by_column: BTreeMap::new() })
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a spelling is a string or a number")]
enum Word {
    Text(String),
    Number(serde_json::Number),
}

impl Word {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text.trim().to_owned(),
            Self::Number(number) => number.to_string(),
        }
    }
}

/// What happens to a line with too few or too many cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BadRows {
    #[default]
    Error,
    Skip,
}

/// `zip:category,age:number`, or a JSON object for names that hold a comma.
pub fn parse_types(text: &str) -> Result<Vec<(String, ColumnType)>, Refusal> {
    let invalid = |why: String| Refusal::new(ErrorCode::InvalidParameter, format!("types: {why}."));
    if text.starts_with('{') {
        let types: BTreeMap<String, ColumnType> =
            serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?;
        return Ok(types.into_iter().map(|(name, kind)| (name.trim().to_owned(), kind)).collect());
    }
    let pair = |pair: &str| {
        let (name, kind) = pair
            .rsplit_once([':', '='])
            .ok_or_else(|| invalid(format!("{} is not column:type, as in zip:category", quoted(pair))))?;
        Ok((
            name.trim().to_owned(),
            serde_json::from_value(kind.trim().into()).map_err(|error| invalid(error.to_string()))?,
        ))
    };
    text.split(',').filter(|pair| !pair.trim().is_empty()).map(pair).collect()
}
