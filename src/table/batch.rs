//! Rows to predict on, from CSV or JSON, read by the fields of the training table.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::sheet::{Sheet, looks_like_header, positional_name};
use super::{BadRows, DecimalMark, Field, Layout, UNSEEN, cell};
use crate::notice::{Refusal, listed, quoted};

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
}

impl Batch {
    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.width..][..self.width]
    }
}

pub struct BatchReader<'a> {
    pub fields: Vec<&'a Field>,
    pub id_column: Option<&'a str>,
    /// Whether a bad cell fails only its own row.
    pub keep_going: bool,
}

enum Cell<'a> {
    Null,
    Text(Cow<'a, str>),
    /// A JSON number or boolean, whose spelling is not the user's choice.
    Literal(&'a str),
    Unreadable,
}

impl BatchReader<'_> {
    pub fn read_csv(&self, bytes: &[u8], layout: &Layout) -> Result<Batch, Refusal> {
        let wanted = |name: &str| self.wanted().any(|wanted| wanted == name);
        let sheet = Sheet::open(bytes, layout, |first, rest| {
            // Only a model whose columns had no names can take rows without a header.
            let positional: Vec<String> = (0..first.len()).map(positional_name).collect();
            first.iter().any(|cell| wanted(cell.trim()))
                || !self.fields.iter().all(|field| positional.contains(&field.name))
                || looks_like_header(first, rest)
        })?;
        sheet.check_names(wanted)?;
        let found: Vec<Option<usize>> =
            self.wanted().map(|name| sheet.names.iter().position(|other| other == name)).collect();
        let columns = self.all_present(found, "The header")?;

        let mut batch = Batch { width: self.fields.len(), ..Batch::default() };
        sheet.for_each_row(BadRows::Error, |row| {
            if let Some(&id_column) = columns.get(self.fields.len()) {
                batch.ids.push(serde_json::value::to_raw_value(row.cell(id_column)).expect("text is valid JSON"));
            }
            // Finding a line takes a scan, too slow for each of many failing rows.
            let number = batch.rows + 1;
            let place =
                || if self.keep_going { format!("Row {number}") } else { format!("Line {}", sheet.line(row.offset)) };
            let cells = columns.iter().map(|&column| Cell::Text(row.cell(column).into()));
            let read = self.push_cells(&mut batch, cells, place);
            self.end_row(&mut batch, read)
        })?;
        Ok(batch)
    }

    pub fn read_json(&self, rows: &[&RawValue]) -> Result<Batch, Refusal> {
        let mut batch = Batch { width: self.fields.len(), ..Batch::default() };
        for (index, row) in rows.iter().enumerate() {
            let place = format!("rows[{index}]");
            let found = self.find_members(row, &place);
            if self.id_column.is_some() {
                let id = found.as_ref().ok().and_then(|found| found[self.fields.len()]);
                batch.ids.push(id.unwrap_or(RawValue::NULL).to_owned());
            }
            let read = found
                .and_then(|found| self.all_present(found, &place))
                .and_then(|values| self.push_cells(&mut batch, values.into_iter().map(json_cell), || place.clone()));
            self.end_row(&mut batch, read)?;
        }
        Ok(batch)
    }

    /// The fields' names, then the id column's.
    fn wanted(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str()).chain(self.id_column)
    }

    fn find_members<'r>(&self, row: &'r RawValue, place: &str) -> Result<Vec<Option<&'r RawValue>>, Refusal> {
        let Ok(Members(members)) = serde_json::from_str(row.get()) else {
            return Err(Refusal::new("invalid_row", format!("{place} is not an object of column names and values.")));
        };
        let find = |name: &str| {
            let mut values = members.iter().filter(|(key, _)| key.0.trim() == name).map(|(_, value)| *value);
            match (values.next(), values.next()) {
                (_, Some(_)) => Err(Refusal::new("duplicate_column", format!("{place} has {} twice.", quoted(name)))),
                (value, None) => Ok(value),
            }
        };
        self.wanted().map(find).collect()
    }

    fn all_present<T>(&self, found: Vec<Option<T>>, place: &str) -> Result<Vec<T>, Refusal> {
        if found.iter().all(Option::is_some) {
            return Ok(found.into_iter().flatten().collect());
        }
        let absent = self.wanted().zip(&found).filter(|(_, found)| found.is_none()).map(|(name, _)| name);
        let detail = format!(
            "{place} lacks {}. Send every column that the model uses, with null or an empty cell for a missing value.",
            listed(absent)
        );
        Err(Refusal::new("absent_column", detail))
    }

    fn push_cells<'c>(
        &self,
        batch: &mut Batch,
        cells: impl Iterator<Item = Cell<'c>>,
        place: impl Fn() -> String,
    ) -> Result<(), Refusal> {
        for (index, (field, cell)) in self.fields.iter().zip(cells).enumerate() {
            let refuse =
                |code, what: &str| Refusal::new(code, format!("{}, column {}: {what}.", place(), quoted(&field.name)));
            let (text, value) = match &cell {
                Cell::Null => ("", Ok(f64::NAN)),
                Cell::Text(text) => (text.trim(), field.read(text.trim())),
                Cell::Literal(text) => (*text, read_literal(field, text)),
                Cell::Unreadable => {
                    return Err(refuse("invalid_row", "a cell must be a number, a string, a boolean or null"));
                }
            };
            let value = value.map_err(|why| refuse("not_a_number", &format!("{} {why}", quoted(text))))?;
            if !field.is_number() && value == UNSEEN {
                batch.unseen.insert((batch.rows, index), text.to_owned());
            }
            batch.cells.push(value);
        }
        Ok(())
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

fn json_cell(value: &RawValue) -> Cell<'_> {
    let text = value.get();
    match text.as_bytes().first() {
        Some(b'n') => Cell::Null,
        Some(b'"') => serde_json::from_str(text).map_or(Cell::Unreadable, |Key(text)| Cell::Text(text)),
        Some(b'[' | b'{') => Cell::Unreadable,
        _ => Cell::Literal(text),
    }
}

fn read_literal(field: &Field, text: &str) -> Result<f64, &'static str> {
    if field.is_number() {
        return cell::number(text, DecimalMark::Point)
            .map(|value| field.unless_missing(value))
            .ok_or(cell::why_no_number(text));
    }
    // JSON has one spelling of a boolean, and files have True and TRUE as well.
    let same_word = || field.levels.iter().position(|level| level.eq_ignore_ascii_case(text)).map(|level| level as f64);
    field.level(text).or_else(same_word).map_or_else(|| field.read(text), Ok)
}

/// A JSON string, borrowed where it has no escapes.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members in order. A map would hide a name that stands twice.
struct Members<'a>(Vec<(Key<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
