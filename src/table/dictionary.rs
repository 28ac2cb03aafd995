//! Dictionary encoding of a text column: each distinct text is stored once, and each row has its code.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use super::packed::{Codes, PackedValues};

#[derive(Clone, Copy)]
pub struct Occurrence {
    pub rows: usize,
    /// The offset of the first row with this text.
    pub offset: usize,
    /// Whether the cell is a typed number, date or boolean, to which `decimal` and `dates` do not apply.
    pub is_literal: bool,
}

/// Strings in one buffer. A column of identifiers has millions, and an allocation for each would treble their size.
#[derive(Default, Serialize, Deserialize)]
pub struct StringList {
    joined: String,
    ends: Vec<usize>,
}

impl StringList {
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.joined[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    pub fn text_bytes(&self) -> usize {
        self.joined.len()
    }
}

impl<T: AsRef<str>> FromIterator<T> for StringList {
    fn from_iter<I: IntoIterator<Item = T>>(all: I) -> Self {
        let mut texts = Self::default();
        all.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}

#[derive(Default)]
pub struct Dictionary {
    /// The distinct texts, in order of first appearance. A text's index here is its code.
    texts: StringList,
    seen: Vec<Occurrence>,
    /// The codes, by the hash of their texts.
    index: HashTable<u32>,
    /// Randomly seeded, since the texts are untrusted input.
    hasher: foldhash::fast::RandomState,
    codes: Codes,
}

impl Dictionary {
    pub fn push(&mut self, text: &str, is_literal: bool, offset: usize) {
        let text_of = |code: u32| self.texts.get(code as usize);
        // A text of up to three bytes parses the same whether or not it is a literal.
        let is_same = |&code: &u32| {
            text_of(code) == text && (text.len() < 4 || self.seen[code as usize].is_literal == is_literal)
        };
        let entry = self.index.entry(self.hasher.hash_one(text), is_same, |&code| self.hasher.hash_one(text_of(code)));
        let code = *entry.or_insert(self.seen.len() as u32).get() as usize;
        if code == self.seen.len() {
            self.texts.push(text);
            self.seen.push(Occurrence { rows: 0, offset, is_literal });
        }
        self.seen[code].rows += 1;
        self.codes.push(code);
    }

    /// A row's text, and whether it is a literal.
    #[inline]
    pub fn get(&self, row: usize) -> (&str, bool) {
        let code = self.codes.get(row);
        (self.texts.get(code), self.seen[code].is_literal)
    }

    /// The distinct texts.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.texts.iter()
    }

    pub fn cells(&self) -> impl Iterator<Item = (&str, Occurrence)> + Clone {
        self.texts().zip(self.seen.iter().copied())
    }

    /// Every row's value, if `read` accepts all distinct texts.
    pub fn read_all(&self, mut read: impl FnMut(&str, bool) -> Option<f64>) -> Option<Vec<f64>> {
        let values: Option<Vec<f64>> = self.cells().map(|(text, seen)| read(text, seen.is_literal)).collect();
        Some(self.codes.look_up(&values?))
    }

    /// Moves the distinct texts out, and frees the index and the counts. Only the codes remain.
    pub fn take_texts(&mut self) -> StringList {
        (self.seen, self.index) = Default::default();
        std::mem::take(&mut self.texts)
    }

    /// Turns the codes into a column, given the value of each distinct text.
    pub fn pack(self, values: Vec<f64>) -> PackedValues {
        PackedValues::coded(values, self.codes)
    }
}
