//! A batch from JSON objects, one for each row.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::reader::{BatchReader, Cell};
use super::row_source::{BatchSink, ReadSummary, RowSource};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::table::cell;
use crate::table::names::names_match;
use crate::table::source::json::{Members, Text, elements};

impl<'a> Cell<'a> {
    #[inline]
    pub fn from_json(value: &'a RawValue) -> Self {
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

/// An array of objects, one for each row.
pub struct JsonRows<'a> {
    reader: BatchReader<'a>,
    array: &'a RawValue,
}

impl<'a> JsonRows<'a> {
    pub fn new(reader: BatchReader<'a>, array: &'a RawValue) -> Self {
        Self { reader, array }
    }
}

impl RowSource for JsonRows<'_> {
    fn reader(&self) -> &BatchReader<'_> {
        &self.reader
    }

    fn cache_budget(&self) -> usize {
        self.array.get().len() / 4 * 5
    }

    fn read_sequential(&self, sink: &mut BatchSink) -> Result<ReadSummary, Refusal> {
        // Finding the columns takes time quadratic in their number, so it is repeated only when the keys change.
        let mut known_keys: Option<Vec<Cow<str>>> = None;
        let mut columns = Vec::new();
        for (index, row) in elements(self.array).enumerate() {
            let location = || format!("rows[{index}]");
            let members = serde_json::from_str(row.get()).map(|Members(members)| members);
            if let Some(id_column) = self.reader.id_column {
                let id = members.iter().flatten().find(|(key, _)| names_match(cell::trimmed(&key.0), id_column));
                let id = id.map_or(RawValue::NULL, |(_, id)| id);
                sink.limits.check_cell(id.get().len(), &location)?;
                sink.batch.push_id(id.to_owned());
            }
            let members = members.map_err(|_| invalid_row(row, &location())).and_then(|members| {
                let keys = || members.iter().map(|(key, _)| &key.0);
                if known_keys.as_ref().is_none_or(|known| !keys().eq(known)) {
                    columns = self.reader.find(keys().map(|key| cell::trimmed(key)), &location)?;
                    known_keys = Some(keys().cloned().collect());
                }
                Ok(members)
            });
            match members {
                Ok(members) => {
                    let cells = columns.iter().map(|&column| Cell::from_json(members[column].1));
                    self.reader.push_row(&mut sink.batch, cells, &location)?;
                }
                Err(refusal) => self.reader.end_row(&mut sink.batch, Err(refusal))?,
            }
            sink.end_row()?;
        }
        Ok(ReadSummary::default())
    }
}

fn invalid_row(row: &RawValue, location: &str) -> Refusal {
    let fault =
        if row.get().starts_with('{') { "has too many members" } else { "is not an object of column names and values" };
    Refusal::new(ErrorCode::InvalidRow, format!("{location} {fault}."))
}
