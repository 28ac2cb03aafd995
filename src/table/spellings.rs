//! A column's cells with each distinct text held once, and the column that they become.

use indexmap::IndexMap;

use super::{Column, Field};

/// A column with no more distinct cells than this takes one byte a row.
pub const FEW: usize = 256;

#[derive(Clone, Copy)]
pub struct Occurrence {
    pub rows: usize,
    /// Of the first row that has it.
    pub offset: usize,
}

#[derive(Debug)]
enum Codes {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

impl Codes {
    fn look_up(&self, values: &[f64]) -> Vec<f64> {
        match self {
            Self::Narrow(codes) => codes.iter().map(|&code| values[usize::from(code)]).collect(),
            Self::Wide(codes) => codes.iter().map(|&code| values[code as usize]).collect(),
        }
    }
}

pub struct Spellings {
    /// In the order of their first rows. The hasher is seeded, since the keys are a user's.
    pub distinct: IndexMap<Box<str>, Occurrence, foldhash::fast::RandomState>,
    codes: Codes,
}

impl Default for Spellings {
    fn default() -> Self {
        Self { distinct: IndexMap::default(), codes: Codes::Narrow(Vec::new()) }
    }
}

impl Spellings {
    #[inline]
    pub fn push(&mut self, text: &str, offset: usize) {
        let code = self
            .distinct
            .get_index_of(text)
            .unwrap_or_else(|| self.distinct.insert_full(text.into(), Occurrence { rows: 0, offset }).0);
        self.distinct[code].rows += 1;
        match &mut self.codes {
            Codes::Narrow(codes) if code < FEW => codes.push(code as u8),
            Codes::Narrow(codes) => {
                self.codes = Codes::Wide(codes.iter().map(|&code| u32::from(code)).chain([code as u32]).collect())
            }
            Codes::Wide(codes) => codes.push(code as u32),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = (&str, Occurrence)> {
        self.distinct.iter().map(|(text, seen)| (&**text, *seen))
    }

    /// The cells so far, if `read` can read them all.
    pub fn read_all(&self, read: impl FnMut(&str) -> Option<f64>) -> Option<Vec<f64>> {
        Some(self.codes.look_up(&self.distinct.keys().map(|text| &**text).map(read).collect::<Option<Vec<_>>>()?))
    }

    /// Gives up the distinct texts, so that a column of identifiers is not held twice.
    pub fn take_texts(&mut self) -> Vec<Box<str>> {
        std::mem::take(&mut self.distinct).into_keys().collect()
    }

    /// `values` has the cell for each distinct text.
    pub fn pack(self, field: Field, values: Vec<f64>) -> PackedColumn {
        PackedColumn { field, values, codes: Some(self.codes) }
    }
}

/// A column that is unpacked only when its turn comes: as `f64`s, single digits take four times their text.
#[derive(Debug)]
pub struct PackedColumn {
    pub field: Field,
    values: Vec<f64>,
    codes: Option<Codes>,
}

impl PackedColumn {
    pub(super) fn plain(field: Field, values: Vec<f64>) -> Self {
        Self { field, values, codes: None }
    }

    pub fn values(&self) -> std::borrow::Cow<'_, [f64]> {
        self.codes.as_ref().map_or((&self.values).into(), |codes| codes.look_up(&self.values).into())
    }

    pub fn unpack(self) -> Column {
        Column { values: self.codes.map(|codes| codes.look_up(&self.values)).unwrap_or(self.values), field: self.field }
    }
}
