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

pub struct Dictionary {
    /// The distinct texts, in order of first appearance. A text's index here is its code.
    texts: StringList,
    seen: Vec<Occurrence>,
    /// Each text's key and code.
    index: HashTable<(u32, u32)>,
    /// Randomly seeded, since the texts are untrusted input.
    hasher: foldhash::fast::RandomState,
    codes: Codes,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self {
            texts: StringList::default(),
            seen: Vec::new(),
            index: HashTable::new(),
            hasher: foldhash::fast::RandomState::default(),
            codes: Codes::Narrow(Vec::new()),
        }
    }
}

impl Dictionary {
    #[inline]
    fn code_of(&mut self, text: &str, is_literal: bool, offset: usize) -> usize {
        // A text of up to three bytes is its own key. A longer one's is a hash, with the top bit set.
        let is_short = text.len() < 4;
        let key = match is_short {
            true => text.bytes().fold(1, |key, byte| key << 8 | u32::from(byte)),
            false => self.hasher.hash_one(text) as u32 | 1 << 31,
        };
        let hash = self.hasher.hash_one(key);
        let is_same = |&(other, code): &(u32, u32)| {
            let code = code as usize;
            // A text of up to three bytes parses the same whether or not it is a literal.
            other == key && (is_short || (self.texts.get(code) == text && self.seen[code].is_literal == is_literal))
        };
        if let Some(&(_, code)) = self.index.find(hash, is_same) {
            return code as usize;
        }
        self.index.insert_unique(hash, (key, self.seen.len() as u32), |&(key, _)| self.hasher.hash_one(key));
        self.texts.push(text);
        self.seen.push(Occurrence { rows: 0, offset, is_literal });
        self.seen.len() - 1
    }

    #[inline]
    pub fn push(&mut self, text: &str, is_literal: bool, offset: usize) {
        let code = self.code_of(text, is_literal, offset);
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
