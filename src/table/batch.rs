//! Rows to predict on, read by the fields of the training table.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::value::RawValue;

use super::cell::{self, number};
use super::sheet::{Sheet, is_alike};
use super::source::json::{Members, Text};
use super::{BadRows, ColumnType, DecimalMark, Field, Layout, UNSEEN};
use crate::notice::{Refusal, Warning, listed, quoted};

/// Rows whose cells follow the order of the reader's fields.
#[derive(Debug, Default)]
pub struct Batch {
    pub rows: usize,
    width: usize,
    cells: Vec<f64>,
    /// Each row's cell of the id column as it came, if one was asked for.
    pub ids: Vec<Box<RawValue>>,
    /// The text of each unseen category, by row and field.
    pub unseen: BTreeMap<(usize, usize), String>,
    /// The rows that could not be read.
    pub failures: BTreeMap<usize, Refusal>,
    /// About the file as a whole.
    pub warnings: Vec<Warning>,
    /// The fields that had a cell like `1.234`, which the decimal mark decides.
    unclear: Vec<bool>,
    /// By field, a cell with another decimal mark than training had.
    foreign: BTreeMap<usize, String>,
}

impl Batch {
    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.width..][..self.width]
    }

    #[inline]
    fn read_text(&mut self, index: usize, field: &Field, text: &str) -> Result<f64, &'static str> {
        if field.kind != ColumnType::Number {
            return field.read(text);
        }

        if field.decimal == DecimalMark::Point
            && let Some(value) = number::plain(text)
        {
            self.unclear[index] = self.unclear[index] || number::may_group_thousands(text, '.');
            return Ok(field.unless_missing(value));
        }
        if let Some(number) = number::parse(text) {
            self.unclear[index] |= number.sure().is_none();
            if number.with(field.decimal).is_none() {
                self.foreign.entry(index).or_insert_with(|| text.to_owned());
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
}

pub enum Cell<'a> {
    Null,
    Text(Cow<'a, str>),
    /// A JSON number or boolean, whose spelling is not the user's choice.
    Literal(Cow<'a, str>),
    Unreadable,
}

impl<'a> Cell<'a> {
    pub fn of_json(value: &'a RawValue) -> Self {
        let text = value.get();
        match text.as_bytes().first() {
            Some(b'n') => Self::Null,
            Some(b'"') if !text.contains('\\') => Self::Text(text[1..text.len() - 1].into()),
            Some(b'"') => serde_json::from_str(text).map_or(Self::Unreadable, |Text(text)| Self::Text(text)),
            Some(b'[' | b'{') => Self::Unreadable,
            _ => Self::Literal(text.into()),
        }
    }
}

impl<'a> BatchReader<'a> {
    /// Reads these fields as they are, and fails at the first bad cell.
    pub fn plain(fields: impl Iterator<Item = &'a Field>) -> Self {
        Self { fields: fields.map(Cow::Borrowed).collect(), id_column: None, keep_going: false }
    }

    pub fn batch(&self) -> Batch {
        Batch { width: self.fields.len(), unclear: vec![false; self.fields.len()], ..Batch::default() }
    }

    /// Any file that an upload takes.
    pub fn read_file(&self, bytes: &[u8], layout: &Layout) -> Result<Batch, Refusal> {
        let wanted = self.wanted().collect_vec();
        // Only a model whose columns had no names can take rows without a header.
        let has_names = self.fields.is_empty() || self.fields.iter().any(|field| !field.name.starts_with("column_"));
        let sheet = Sheet::open(
            bytes,
            &Layout { header: layout.header.or(has_names.then_some(true)), ..layout.clone() },
            &wanted,
        )?;
        let columns = self.find(sheet.names().iter().map(String::as_str), &|| "The header".to_owned())?;
        if let Some((field, _)) =
            self.fields.iter().zip(&columns).find(|(field, column)| sheet.shares_name(**column) && !field.shares_name)
        {
            return Err(Refusal::new(
                "duplicate_column",
                format!("The header has {} twice. Rename or remove one.", quoted(&field.name)),
            ));
        }

        let (mut batch, mut last_filled) = (self.batch(), 0);
        let skipped = sheet.for_each_row(BadRows::Error, |row| {
            if let Some(&id_column) = columns.get(self.fields.len()) {
                batch.ids.push(serde_json::value::to_raw_value(row.cell(id_column)).expect("text is valid JSON"));
            }
            // Finding a line takes a scan, too slow for each of many failing rows.
            let number = batch.rows + 1;
            let place = || if self.keep_going { format!("Row {number}") } else { sheet.place(row.offset) };
            last_filled = if row.is_empty() { last_filled } else { number };
            self.push_row(&mut batch, columns.iter().map(|&column| Cell::Text(row.cell(column).into())), &place)
        })?;
        // Spreadsheets leave empty rows at the end. With no column but the model's, they may be meant.
        if sheet.names().len() > columns.len() {
            batch.rows = last_filled;
        }
        batch.warnings = sheet
            .warnings
            .iter()
            .filter(|warning| warning.code != "duplicate_names")
            .cloned()
            .chain(sheet.warnings_of(skipped))
            .collect();
        Ok(batch)
    }

    pub fn read_json(&self, rows: &[&RawValue]) -> Result<Batch, Refusal> {
        let (mut batch, mut members, mut names, mut columns) =
            (self.batch(), Vec::new(), None::<Vec<Cow<str>>>, Vec::new());
        for (index, row) in rows.iter().enumerate() {
            let place = || format!("rows[{index}]");
            members.clear();
            let found = serde::Deserializer::deserialize_map(
                &mut serde_json::Deserializer::from_str(row.get()),
                Members(std::mem::take(&mut members)),
            )
            .map_err(|_| {
                Refusal::new("invalid_row", format!("{} is not an object of column names and values.", place()))
            })
            .and_then(|Members(read)| {
                members = read;
                // Most rows have the names of the row before, in the same order.
                if names.as_ref().is_none_or(|names| !members.iter().map(|(name, _)| &name.0).eq(names)) {
                    columns = self.find(members.iter().map(|(name, _)| cell::trimmed(&name.0)), &place)?;
                    names = (rows.len() > 1).then(|| members.iter().map(|(name, _)| name.0.clone()).collect());
                }
                Ok(())
            });
            if let Some(id_column) = self.id_column {
                let id = members.iter().find(|(name, _)| is_alike(cell::trimmed(&name.0), id_column));
                batch.ids.push(id.map_or(RawValue::NULL, |(_, id)| id).to_owned());
            }
            match found {
                Ok(()) => {
                    self.push_row(&mut batch, columns.iter().map(|&column| Cell::of_json(members[column].1)), &place)?
                }
                Err(refusal) => self.end_row(&mut batch, Err(refusal))?,
            }
        }
        Ok(batch)
    }

    /// The fields' names, then the id column's.
    fn wanted(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str()).chain(self.id_column)
    }

    /// Where among `names` each wanted column is. One that is not there may be in another letter case.
    pub fn find<'n>(
        &self,
        names: impl Iterator<Item = &'n str> + Clone,
        place: &dyn Fn() -> String,
    ) -> Result<Vec<usize>, Refusal> {
        let (mut found, mut absent) = (Vec::with_capacity(self.fields.len() + 1), Vec::new());
        for wanted in self.wanted() {
            let exact = names.clone().positions(|name| name == wanted).at_most_one().map_err(drop);
            match exact.and_then(|exact| {
                exact.map_or_else(
                    || names.clone().positions(|name| is_alike(name, wanted)).at_most_one().map_err(drop),
                    |exact| Ok(Some(exact)),
                )
            }) {
                // A column that another field names exactly is that field's alone.
                Ok(Some(column))
                    if names
                        .clone()
                        .nth(column)
                        .is_some_and(|name| name == wanted || self.wanted().all(|other| other != name)) =>
                {
                    found.push(column)
                }
                Ok(_) => absent.push(wanted),
                Err(()) => {
                    return Err(Refusal::new("duplicate_column", format!("{} has {} twice.", place(), quoted(wanted))));
                }
            }
        }
        if absent.is_empty() {
            return Ok(found);
        }
        let detail = format!(
            "{} lacks {}. Send every column that the model uses, with null or an empty cell for a missing value.",
            place(),
            listed(absent)
        );
        Err(Refusal::new("absent_column", detail))
    }

    /// Adds one row, whose `cells` follow the fields.
    #[inline]
    pub fn push_row<'c>(
        &self,
        batch: &mut Batch,
        cells: impl Iterator<Item = Cell<'c>>,
        place: &dyn Fn() -> String,
    ) -> Result<(), Refusal> {
        let read = self.fields.iter().zip(cells).enumerate().try_for_each(|(index, (field, cell))| {
            let refuse =
                |code, what: &str| Refusal::new(code, format!("{}, column {}: {what}.", place(), quoted(&field.name)));
            let (text, value) = match &cell {
                Cell::Null => ("", Ok(f64::NAN)),
                Cell::Text(text) => {
                    let text = cell::trimmed(text);
                    (text, batch.read_text(index, field, text))
                }
                Cell::Literal(text) => (&**text, read_literal(field, text)),
                Cell::Unreadable => {
                    return Err(refuse("invalid_row", "a cell must be a number, a string, a boolean or null"));
                }
            };
            let value = value.map_err(|why| {
                refuse(
                    if field.kind.is_time() { "not_a_date" } else { "not_a_number" },
                    &format!("{} {why}", quoted(text)),
                )
            })?;
            if value == UNSEEN && !field.is_number() {
                batch.unseen.insert((batch.rows, index), text.chars().take(100).collect());
            }
            batch.cells.push(value);
            Ok(())
        });
        // One row's mark puts the others in doubt, so the whole batch fails.
        if let Some((&index, foreign)) = batch.foreign.iter().find(|(index, _)| batch.unclear[**index]) {
            let detail = format!(
                "{}, column {}: {} has another decimal mark than in training, so a cell with three digits after its mark may mean two things. Write all alike, and pass `decimal`.",
                place(),
                quoted(&self.fields[index].name),
                quoted(foreign)
            );
            return Err(Refusal::new("ambiguous_number", detail));
        }
        self.end_row(batch, read)
    }

    fn end_row(&self, batch: &mut Batch, read: Result<(), Refusal>) -> Result<(), Refusal> {
        if let Err(refusal) = read {
            if !self.keep_going {
                return Err(refusal);
            }
            batch.failures.insert(batch.rows, refusal);
        }
        batch.rows += 1;
        batch.cells.resize(batch.rows * batch.width, f64::NAN);
        Ok(())
    }
}

fn read_literal(field: &Field, text: &str) -> Result<f64, &'static str> {
    match number::plain(text) {
        Some(value) if field.kind == ColumnType::Number => Ok(field.unless_missing(value)),
        // Data frames turn the code 7 into 7.0 as soon as a column has a gap.
        Some(value) if !field.is_number() && field.level(text).is_none() => field.read(&crate::decimal::format(value)),
        _ => field.read(text),
    }
}
