//! Cells to a batch, one row at a time.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use serde_json::value::RawValue;

use super::unknown_cells::UnknownCells;
use crate::diagnostics::{ErrorCode, Refusal, listed, quoted};
use crate::table::cell::{self, date, number};
use crate::table::names::{Names, names_match};
use crate::table::sheet::SkipReason;
use crate::table::source::DeclaredType;
use crate::table::{ColumnType, DecimalMark, Field, UNSEEN};

/// The estimated overhead of a map entry or a small allocation, on top of its text.
const ENTRY_BYTES: usize = 80;

/// Rows whose cells follow the order of the reader's fields.
#[derive(Debug, Default)]
pub struct Batch {
    /// The number of rows in the batches before it. All other indices count from this batch's start.
    pub first_row: usize,
    pub rows: usize,
    width: usize,
    cells: Vec<f64>,
    /// Each row's cell of the id column as it came, if one was asked for.
    pub ids: Vec<Box<RawValue>>,
    /// The text of each unseen category, by row and field.
    pub unseen: BTreeMap<(usize, usize), String>,
    /// As `unseen`, for each reading past a detection limit.
    pub limits: BTreeMap<(usize, usize), String>,
    /// The rows that could not be read.
    pub(super) failures: BTreeMap<usize, Refusal>,
    /// The first of the empty lines at the file's end, which are listed but get no prediction.
    pub(super) first_trailing_blank: Option<usize>,
    /// The estimated memory of ids, unseen categories and failures.
    text_bytes: usize,
    /// Whether there was a cell like `1.234`, whose value depends on the decimal mark.
    has_ambiguous_cell: bool,
    /// By field, the first cell with another decimal mark than training had.
    other_mark: BTreeMap<usize, OtherMarkCell>,
    /// Whether this is one of several chunks read in parallel. It does not know its row numbers, so it cannot word an
    /// error, and any error aborts the parallel read.
    pub(super) is_parallel_chunk: bool,
}

#[derive(Clone, Debug)]
struct OtherMarkCell {
    location: String,
    text: String,
}

impl Batch {
    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.width..][..self.width]
    }

    /// Why a row has no answer.
    #[inline]
    pub fn failure(&self, row: usize) -> Option<&Refusal> {
        static TRAILING_BLANK: LazyLock<Refusal> = LazyLock::new(|| skipped_line_refusal(SkipReason::Empty));
        self.failures
            .get(&row)
            .or_else(|| self.first_trailing_blank.filter(|&first| row >= first).map(|_| &*TRAILING_BLANK))
    }

    /// The estimated memory of the batch.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        8 * self.cells.capacity() + self.text_bytes
    }

    /// Frees unused capacity.
    pub(super) fn shrink(&mut self) {
        self.cells.shrink_to_fit();
    }

    pub(super) fn push_id(&mut self, id: Box<RawValue>) {
        self.text_bytes += id.get().len() + ENTRY_BYTES;
        self.ids.push(id);
    }

    /// Adds a row that failed, with all of its cells missing.
    pub(super) fn push_failure(&mut self, refusal: Refusal) {
        self.text_bytes += refusal.detail.capacity() + ENTRY_BYTES;
        self.failures.insert(self.rows, refusal);
        self.rows += 1;
        self.cells.resize(self.rows * self.width, f64::NAN);
    }

    /// An empty batch for the following rows, which carries over the decimal marks seen so far.
    pub(super) fn next_batch(&self) -> Self {
        Self {
            first_row: self.first_row + self.rows,
            width: self.width,
            has_ambiguous_cell: self.has_ambiguous_cell,
            other_mark: self.other_mark.clone(),
            ..Self::default()
        }
    }

    /// Numbers the rows of a chunk that was read in parallel, and moves this empty batch past them. Returns false if
    /// the chunk's decimal marks conflict with earlier ones.
    pub(super) fn advance_past(&mut self, part: &mut Self) -> bool {
        part.first_row = self.first_row;
        self.first_row += part.rows;
        self.has_ambiguous_cell |= part.has_ambiguous_cell;
        self.other_mark.append(&mut part.other_mark);
        self.mark_conflict().is_none()
    }

    /// The first cell with the other decimal mark, and its field, if the batch also has an ambiguous cell. That may be
    /// in any column, since one program wrote them all.
    #[inline]
    fn mark_conflict(&self) -> Option<(&usize, &OtherMarkCell)> {
        self.other_mark.first_key_value().filter(|_| self.has_ambiguous_cell)
    }

    #[inline]
    fn read_text(
        &mut self,
        index: usize,
        field: &Field,
        text: &str,
        location: &dyn Fn() -> String,
    ) -> Result<f64, &'static str> {
        if field.kind != ColumnType::Number {
            return field.read(text);
        }
        if text.is_empty() {
            return Ok(f64::NAN);
        }
        if field.decimal == DecimalMark::Point
            && let Some(value) = number::plain(text)
        {
            self.has_ambiguous_cell = self.has_ambiguous_cell || number::may_group_thousands(text, '.');
            return Ok(field.unless_missing(value));
        }
        let limit = number::limit(text).filter(|_| !field.is_missing(text));
        if limit.is_some() {
            self.text_bytes += text.len() + ENTRY_BYTES;
            self.limits.insert((self.rows, index), text.to_owned());
        }
        if let Some(number) = number::parse(limit.unwrap_or(text)) {
            self.has_ambiguous_cell |= number.unambiguous().is_none();
            if number.with(field.decimal).is_none() {
                self.other_mark
                    .entry(index)
                    .or_insert_with(|| OtherMarkCell { location: location(), text: text.to_owned() });
            }
        }
        field.read(text)
    }
}

pub struct BatchReader<'a> {
    pub fields: Vec<Cow<'a, Field>>,
    pub id_column: Option<&'a str>,
    /// Whether a bad cell fails only its own row.
    pub keep_going: bool,
    /// For each field, the cells that are errors although they can be read. It is empty if there are none.
    pub refused: Vec<UnknownCells>,
}

pub enum Cell<'a> {
    Null,
    Text(Cow<'a, str>),
    /// A typed number, date or boolean in its canonical text, to which `decimal` and `dates` do not apply.
    Literal(Cow<'a, str>),
    /// A number from a binary format.
    Double(f64),
    /// A typed date or time, in seconds since 1970.
    Timestamp(f64),
    Unreadable,
}

impl<'a> BatchReader<'a> {
    /// Reads these fields as they are, and fails at the first bad cell.
    pub fn plain(fields: impl Iterator<Item = &'a Field>) -> Self {
        Self { fields: fields.map(Cow::Borrowed).collect(), id_column: None, keep_going: false, refused: Vec::new() }
    }

    pub fn batch(&self) -> Batch {
        let width = self.fields.len();
        Batch { width, cells: Vec::with_capacity(width), ..Batch::default() }
    }

    /// The fields' names, then the id column's.
    pub(super) fn wanted(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str()).chain(self.id_column)
    }

    /// The position in `names` of each wanted column. Without an exact match, a name may differ in letter case.
    pub fn find<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
        location: &dyn Fn() -> String,
    ) -> Result<Vec<usize>, Refusal> {
        let names = names.collect_vec();
        let mut found = Vec::with_capacity(self.fields.len() + 1);
        let mut absent = Vec::new();
        for wanted in self.wanted() {
            let twice =
                || Refusal::new(ErrorCode::DuplicateColumn, format!("{} has {} twice.", location(), quoted(wanted)));
            let exact = names.iter().positions(|name| *name == wanted).at_most_one().map_err(|_| twice())?;
            if let Some(column) = exact {
                found.push(column);
                continue;
            }
            let alike = names.iter().positions(|name| names_match(name, wanted)).at_most_one().map_err(|_| twice())?;
            // A column that another field matches exactly belongs to that field.
            match alike.filter(|&column| self.wanted().all(|other| other != names[column])) {
                Some(column) => found.push(column),
                None => absent.push(wanted),
            }
        }
        if absent.is_empty() {
            return Ok(found);
        }
        let detail = format!(
            "{} lacks {}. Send every column that the model uses, with null or an empty cell for a missing value.",
            location(),
            listed(absent)
        );
        Err(Refusal::new(ErrorCode::AbsentColumn, detail))
    }

    /// As [`Self::find`], among a file's names.
    pub(super) fn find_in_header(&self, names: &Names) -> Result<Vec<usize>, Refusal> {
        let columns = self.find(names.unique.iter().map(String::as_str), &|| "The header".to_owned())?;
        let mut found = self.fields.iter().zip(&columns);
        if let Some((field, _)) = found.find(|(field, column)| names.is_shared(**column) && !field.shares_name) {
            let detail = format!("The header has {} twice. Rename or remove one.", quoted(&field.name));
            return Err(Refusal::new(ErrorCode::DuplicateColumn, detail));
        }
        Ok(columns)
    }

    /// Adds one row, whose `cells` follow the fields.
    #[inline]
    pub fn push_row<'c>(
        &self,
        batch: &mut Batch,
        cells: impl Iterator<Item = Cell<'c>>,
        location: &dyn Fn() -> String,
    ) -> Result<(), Refusal> {
        let read = self.fields.iter().zip(cells).enumerate().try_for_each(|(index, (field, cell))| {
            let refuse = |code, what: &str| {
                Refusal::new(code, format!("{}, column {}: {what}.", location(), quoted(&field.name)))
            };
            // A typed value that does not fit its field is read from its text.
            let spelled: String;
            let (text, value) = match &cell {
                Cell::Double(value) if field.kind == ColumnType::Number && number::is_allowed(*value) => {
                    ("", Ok(field.unless_missing(value + 0.0)))
                }
                Cell::Double(value) => {
                    spelled = (value + 0.0).to_string();
                    (spelled.as_str(), field.read_literal(&spelled))
                }
                Cell::Timestamp(seconds) if field.kind.is_time() && date::civil(*seconds).is_some() => {
                    ("", Ok(field.cell_from_timestamp(*seconds)))
                }
                Cell::Timestamp(seconds) => {
                    spelled = DeclaredType::Timestamp.spell(*seconds);
                    (spelled.as_str(), field.read_literal(&spelled))
                }
                Cell::Null => ("", Ok(f64::NAN)),
                Cell::Text(text) => {
                    let text = cell::trimmed(text);
                    (text, batch.read_text(index, field, text, location))
                }
                Cell::Literal(text) => (&**text, field.read_literal(text)),
                Cell::Unreadable => {
                    return Err(refuse(ErrorCode::InvalidRow, "a cell must be a number, a string, a boolean or null"));
                }
            };
            let value = value.map_err(|why| {
                refuse(
                    if field.kind.is_time() { ErrorCode::NotADate } else { ErrorCode::NotANumber },
                    &format!("{} {why}", quoted(text)),
                )
            })?;
            if self.refused.get(index).is_some_and(|refused| refused.contains(value)) {
                let what = match value {
                    _ if value.is_nan() => "a missing value".to_owned(),
                    _ if field.is_number() => format!("the code {}", field.spell(value)),
                    _ => quoted(text),
                };
                let cause = format!("{what} is unknown to this model, which refuses such a row");
                return Err(refuse(ErrorCode::UnknownValue, &cause));
            }
            if value == UNSEEN && !field.is_number() {
                let text: String = text.chars().take(100).collect();
                batch.text_bytes += text.len() + ENTRY_BYTES;
                batch.unseen.insert((batch.rows, index), text);
            }
            batch.cells.push(value);
            Ok(())
        });
        // Mixed decimal marks make other rows ambiguous too, so the whole request fails, even with `keep_going`.
        if let Some((&index, other_mark)) = batch.mark_conflict() {
            let detail = format!(
                "{}, column {}: {} has another decimal mark than in training, so a cell with three digits \
                 after its mark may mean two things. Write all alike, and pass `decimal`.",
                other_mark.location,
                quoted(&self.fields[index].name),
                quoted(&other_mark.text)
            );
            return Err(Refusal::new(ErrorCode::AmbiguousNumber, detail));
        }
        self.end_row(batch, read)
    }

    pub(super) fn end_row(&self, batch: &mut Batch, read: Result<(), Refusal>) -> Result<(), Refusal> {
        match read {
            Ok(()) => batch.rows += 1,
            Err(refusal) if self.keep_going && !batch.is_parallel_chunk => batch.push_failure(refusal),
            Err(refusal) => return Err(refusal),
        }
        Ok(())
    }
}

pub(super) fn skipped_line_refusal(skip: SkipReason) -> Refusal {
    Refusal::new(ErrorCode::InvalidRow, format!("This line has {}, so it gets no label.", skip.content()))
}
