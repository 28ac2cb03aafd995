//! A page of a dataset's rows, read without the levels that it does not show.

use std::fmt::Formatter;
use std::io::BufReader;
use std::ops::Range;

use itertools::Itertools;
use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::table::StoredTable;
use crate::store::Result;
use crate::store::lists::PAGE_BYTES;
use crate::table::{Column, Field, TableSource};

/// The estimated size of a cell in memory and in JSON, apart from its text and its column's name.
const BYTES_PER_CELL: usize = 24;

impl StoredTable {
    /// The columns for as many of these rows as fit in a page, and for at least one row.
    pub fn page(&self, rows: Range<usize>) -> Result<Vec<Column>> {
        let row_bytes: usize = self.profiles().iter().map(|profile| profile.name.len() + BYTES_PER_CELL).sum();
        let mut count = rows.len().min((PAGE_BYTES / row_bytes.max(1)).max(1));
        loop {
            let most_bytes = if count > 1 { PAGE_BYTES } else { usize::MAX };
            match self.columns_within(rows.start..rows.start + count, most_bytes)? {
                Some(columns) => return Ok(columns),
                None => count = count.div_ceil(4),
            }
        }
    }

    /// None if the cells' text takes more than `most_bytes`.
    fn columns_within(&self, rows: Range<usize>, mut most_bytes: usize) -> Result<Option<Vec<Column>>> {
        let mut columns = Vec::new();
        for (position, profile) in self.profiles().iter().enumerate() {
            let mut values = self.cells(position, rows.clone())?;
            let is_level = |value: &f64| !profile.kind.is_ordered() && !value.is_nan();
            let levels = values.iter().copied().filter(is_level).map(|level| level as usize);
            let wanted =
                levels.sorted().dedup_with_count().map(|(rows, level)| WantedLevel { level, rows }).collect_vec();
            let mut json = serde_json::Deserializer::from_reader(BufReader::new(self.field_json(position)));
            let visitor = FieldVisitor { wanted: &wanted, bytes_left: &mut most_bytes };
            let Some(field) = json.deserialize_map(visitor).map_err(|error| self.unreadable(error))? else {
                return Ok(None);
            };
            for value in values.iter_mut().filter(|value| is_level(value)) {
                *value = wanted.partition_point(|wanted| wanted.level < *value as usize) as f64;
            }
            columns.push(Column { field, values });
        }
        Ok(Some(columns))
    }
}

struct WantedLevel {
    level: usize,
    /// How many rows of the page show it.
    rows: usize,
}

/// Deserializes a `Field` with only the wanted levels, or gives None if those take more than `bytes_left`.
struct FieldVisitor<'a> {
    /// In rising order.
    wanted: &'a [WantedLevel],
    bytes_left: &'a mut usize,
}

impl<'j> Visitor<'j> for FieldVisitor<'_> {
    type Value = Option<Field>;

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str("a field")
    }

    fn visit_map<A: MapAccess<'j>>(mut self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut others = Map::new();
        let mut levels = Vec::new();
        while let Some(name) = members.next_key::<String>()? {
            if name == "levels" {
                levels = members.next_value_seed(LevelsVisitor(&mut self))?;
            } else {
                others.insert(name, members.next_value()?);
            }
        }
        let field: Field = serde_json::from_value(Value::Object(others)).map_err(serde::de::Error::custom)?;
        match levels.len() == self.wanted.len() {
            true => Ok(Some(Field { levels, ..field })),
            false if *self.bytes_left == 0 => Ok(None),
            false => Err(serde::de::Error::custom("a cell names a level that its column lacks")),
        }
    }
}

struct LevelsVisitor<'p, 'a>(&'p mut FieldVisitor<'a>);

impl<'j> DeserializeSeed<'j> for LevelsVisitor<'_, '_> {
    type Value = Vec<String>;

    fn deserialize<D: Deserializer<'j>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_seq(self)
    }
}

impl<'j> Visitor<'j> for LevelsVisitor<'_, '_> {
    type Value = Vec<String>;

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str("a list of levels")
    }

    fn visit_seq<A: SeqAccess<'j>>(self, mut levels: A) -> Result<Self::Value, A::Error> {
        let FieldVisitor { wanted, bytes_left } = self.0;
        let mut picked = Vec::new();
        let mut next = 0;
        for WantedLevel { level, rows } in wanted.iter() {
            for _ in next..*level {
                levels.next_element::<IgnoredAny>()?;
            }
            next = level + 1;
            let Some(text) = levels.next_element::<String>()? else { break };
            **bytes_left = bytes_left.saturating_sub(rows * text.len());
            if **bytes_left == 0 {
                break;
            }
            picked.push(text);
        }
        while levels.next_element::<IgnoredAny>()?.is_some() {}
        Ok(picked)
    }
}
