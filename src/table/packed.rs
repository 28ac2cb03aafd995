//! Compact storage of a column's values: if few are distinct, each row holds only a code.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Column, Field};

/// A column with no more distinct cells than this takes one byte a row.
pub const MAX_NARROW_CODES: usize = 256;

#[derive(Debug)]
pub enum Codes {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

#[derive(Debug)]
pub struct PackedValues {
    /// One value for each code or, without codes, for each row.
    values: Vec<f64>,
    codes: Option<Codes>,
    /// Maps a value's bits to its code, for as long as the column has few distinct values.
    index: HashMap<u64, u8>,
}

/// A column in compact form, unpacked only when it is needed. As `f64`s, single digits take four times their text.
#[derive(Debug)]
pub struct PackedColumn {
    pub field: Field,
    pub(super) cells: PackedValues,
    /// Whether it is a saved row index, as pandas and R write one.
    pub(super) is_index: bool,
}

impl Default for Codes {
    fn default() -> Self {
        Self::Narrow(Vec::new())
    }
}

impl Codes {
    #[inline]
    pub fn push(&mut self, code: usize) {
        match self {
            Self::Narrow(codes) if code < MAX_NARROW_CODES => codes.push(code as u8),
            Self::Narrow(codes) => {
                *self = Self::Wide(codes.iter().map(|&code| u32::from(code)).chain([code as u32]).collect())
            }
            Self::Wide(codes) => codes.push(code as u32),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> usize {
        match self {
            Self::Narrow(codes) => codes[row].into(),
            Self::Wide(codes) => codes[row] as usize,
        }
    }

    pub fn look_up(&self, values: &[f64]) -> Vec<f64> {
        match self {
            Self::Narrow(codes) => codes.iter().map(|&code| values[usize::from(code)]).collect(),
            Self::Wide(codes) => codes.iter().map(|&code| values[code as usize]).collect(),
        }
    }
}

impl Default for PackedValues {
    fn default() -> Self {
        Self::coded(Vec::new(), Codes::default())
    }
}

impl From<Vec<f64>> for PackedValues {
    fn from(values: Vec<f64>) -> Self {
        Self { values, codes: None, index: HashMap::default() }
    }
}

impl PackedValues {
    /// `values` has the cell for each code.
    pub fn coded(values: Vec<f64>, codes: Codes) -> Self {
        Self { codes: Some(codes), ..values.into() }
    }

    #[inline]
    pub fn push(&mut self, value: f64) {
        let Some(codes) = &mut self.codes else { return self.values.push(value) };
        if let Some(&code) = self.index.get(&value.to_bits()) {
            return codes.push(code.into());
        }
        if self.values.len() < MAX_NARROW_CODES {
            self.index.insert(value.to_bits(), self.values.len() as u8);
            codes.push(self.values.len());
        } else {
            *self = codes.look_up(&self.values).into();
        }
        self.values.push(value);
    }

    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        self.values[self.codes.as_ref().map_or(row, |codes| codes.get(row))]
    }

    pub fn rows(&self) -> usize {
        match &self.codes {
            Some(Codes::Narrow(codes)) => codes.len(),
            Some(Codes::Wide(codes)) => codes.len(),
            None => self.values.len(),
        }
    }

    /// The approximate memory that it takes.
    pub fn bytes(&self) -> usize {
        if self.codes.is_some() { self.rows() } else { 8 * self.rows() }
    }

    /// Every value that occurs, some perhaps many times.
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Removes these rows, which must be in ascending order.
    pub fn remove(&mut self, rows: &[usize]) {
        fn from<T>(cells: &mut Vec<T>, rows: &[usize]) {
            let mut row = 0..;
            cells.retain(|_| row.next().is_some_and(|row| rows.binary_search(&row).is_err()));
        }
        match &mut self.codes {
            Some(Codes::Narrow(codes)) => from(codes, rows),
            Some(Codes::Wide(codes)) => from(codes, rows),
            None => from(&mut self.values, rows),
        }
    }
}

impl PackedColumn {
    pub(super) fn new(field: Field, cells: PackedValues) -> Self {
        Self { field, cells, is_index: false }
    }

    pub fn values(&self) -> Cow<'_, [f64]> {
        let PackedValues { values, codes, .. } = &self.cells;
        codes.as_ref().map_or(values.into(), |codes| codes.look_up(values).into())
    }

    pub fn unpack(self) -> Column {
        let PackedValues { values, codes, .. } = self.cells;
        Column { values: codes.map(|codes| codes.look_up(&values)).unwrap_or(values), field: self.field }
    }
}
