//! A batch from JSON objects, one for each row.

use std::borrow::Cow;

use itertools::Itertools;
use serde::Deserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::reader::{BatchReader, Cell};
use super::row_source::{BatchSink, CHUNK_BYTES, ReadSummary, RowSource};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::parallel;
use crate::table::cell;
use crate::table::names::names_match;
use crate::table::source::json::{Members, Text, elements};

const MAX_CHUNK_BYTES: usize = 2 << 20;
/// Below this size, caching a row's keys costs more than looking up the columns in every row.
const FEW_ROWS_BYTES: usize = 512;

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
    /// The array's text, with its brackets. It is not validated until it is read.
    array: &'a [u8],
    pub(super) chunk_bytes: usize,
}

impl<'a> JsonRows<'a> {
    pub fn new(reader: BatchReader<'a>, array: &'a [u8]) -> Self {
        Self { reader, array, chunk_bytes: CHUNK_BYTES }
    }

    /// Reads an array of objects in one pass. Any other element fails the whole array.
    fn read_array(&self, array: &[u8], sink: &mut BatchSink) -> Result<(), Refusal> {
        let mut json = serde_json::Deserializer::from_str(std::str::from_utf8(array).map_err(malformed)?);
        json.deserialize_seq(ObjectReader::new(&self.reader, sink, array.len()))
            .and_then(|()| json.end())
            .map_err(malformed)
    }
}

fn malformed(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(ErrorCode::MalformedRequest, format!("The rows are not valid JSON: {error}."))
}

impl RowSource for JsonRows<'_> {
    fn reader(&self) -> &BatchReader<'_> {
        &self.reader
    }

    fn cache_budget(&self) -> usize {
        self.array.len() / 4 * 5
    }

    fn read_sequential(&self, sink: &mut BatchSink) -> Result<ReadSummary, Refusal> {
        let mut objects = ObjectReader::new(&self.reader, sink, self.array.len());
        for row in elements(serde_json::from_slice(self.array).map_err(malformed)?) {
            match serde_json::Deserializer::from_str(row.get()).deserialize_map(objects.recycled_members()) {
                Ok(members) => objects.push(members)?,
                Err(_) => objects.push_invalid(row)?,
            }
        }
        Ok(ReadSummary::default())
    }

    fn read_parallel(&self, sink: &mut BatchSink) -> Option<Result<ReadSummary, Refusal>> {
        if self.array.len() < 2 * self.chunk_bytes {
            return Some(self.read_array(self.array, sink).map(|()| ReadSummary::default()));
        }
        let inside = self.array.strip_prefix(b"[")?.strip_suffix(b"]")?;
        // Split at `},{`. If that lies inside a string or a nested value, the chunk before it is invalid JSON, and the
        // caller falls back to reading in order.
        let is_between_objects = |&at: &usize| {
            inside[at] == b','
                && inside[..at].trim_ascii_end().ends_with(b"}")
                && inside[at + 1..].trim_ascii_start().starts_with(b"{")
        };
        let commas = parallel::spans(inside.len(), self.chunk_bytes)
            .skip(1)
            .filter_map(|mut span| span.find(is_between_objects));
        let starts = [0].into_iter().chain(commas.map(|comma| comma + 1)).chain([inside.len() + 1]);
        let chunks = starts.tuple_windows().map(|(start, next)| &inside[start..next - 1]).collect_vec();
        // Each chunk is copied to wrap it in brackets, so its size is capped.
        if chunks.iter().any(|chunk| chunk.len() > MAX_CHUNK_BYTES) {
            return None;
        }
        let read = |chunk: &[u8], sink: &mut BatchSink| self.read_array(&[b"[", chunk, b"]"].concat(), sink);
        Some(sink.read_chunks(&self.reader, chunks, read, |(), _| {}).map(|()| ReadSummary::default()))
    }
}

/// Adds one row for each JSON object.
struct ObjectReader<'r, 'p, 'j> {
    reader: &'r BatchReader<'r>,
    sink: &'r mut BatchSink<'p>,
    members: Members<'j>,
    /// The previous row's keys. Most rows have the same keys in the same order, so `columns` can be reused.
    names: Option<Vec<Cow<'j, str>>>,
    keeps_names: bool,
    columns: Vec<usize>,
}

impl<'r, 'p, 'j> ObjectReader<'r, 'p, 'j> {
    fn new(reader: &'r BatchReader<'r>, sink: &'r mut BatchSink<'p>, text_bytes: usize) -> Self {
        let members = Members(Vec::with_capacity(reader.fields.len() + 1));
        Self { reader, sink, members, names: None, keeps_names: text_bytes > FEW_ROWS_BYTES, columns: Vec::new() }
    }

    /// An empty member list that reuses the previous row's allocation.
    fn recycled_members(&mut self) -> Members<'j> {
        self.members.0.clear();
        Members(std::mem::take(&mut self.members.0))
    }

    #[inline]
    fn push(&mut self, members: Members<'j>) -> Result<(), Refusal> {
        self.members = members;
        let Members(members) = &self.members;
        let index = self.sink.rows();
        let batch = &mut self.sink.batch;
        let location = || format!("rows[{index}]");
        if let Some(id_column) = self.reader.id_column {
            let id = members.iter().find(|(name, _)| names_match(cell::trimmed(&name.0), id_column));
            let id = id.map_or(RawValue::NULL, |(_, id)| id);
            self.sink.limits.check_cell(id.get().len(), &location)?;
            batch.push_id(id.to_owned());
        }
        if self.names.as_ref().is_none_or(|names| !members.iter().map(|(name, _)| &name.0).eq(names)) {
            match self.reader.find(members.iter().map(|(name, _)| cell::trimmed(&name.0)), &location) {
                Ok(columns) => self.columns = columns,
                Err(refusal) => return self.fail_row(refusal),
            }
            self.names = self.keeps_names.then(|| members.iter().map(|(name, _)| name.0.clone()).collect());
        }
        let cells = self.columns.iter().map(|&column| Cell::from_json(members[column].1));
        self.reader.push_row(batch, cells, &location)?;
        self.sink.end_row()
    }

    fn push_invalid(&mut self, row: &RawValue) -> Result<(), Refusal> {
        if self.reader.id_column.is_some() {
            self.sink.batch.push_id(RawValue::NULL.to_owned());
        }
        let fault = if row.get().starts_with('{') {
            "has too many members"
        } else {
            "is not an object of column names and values"
        };
        self.fail_row(Refusal::new(ErrorCode::InvalidRow, format!("rows[{}] {fault}.", self.sink.rows())))
    }

    fn fail_row(&mut self, refusal: Refusal) -> Result<(), Refusal> {
        self.reader.end_row(&mut self.sink.batch, Err(refusal))?;
        self.sink.end_row()
    }
}

impl<'j> Visitor<'j> for ObjectReader<'_, '_, 'j> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an array of rows")
    }

    fn visit_seq<A: SeqAccess<'j>>(mut self, mut rows: A) -> Result<(), A::Error> {
        while let Some(members) = rows.next_element_seed(self.recycled_members())? {
            self.push(members).map_err(A::Error::custom)?;
        }
        Ok(())
    }
}
