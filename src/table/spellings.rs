//! A column's cells with each distinct text held once, and the column that they become.

use std::hash::BuildHasher;

use hashbrown::HashTable;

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

/// Texts end to end. A column of identifiers has millions, and an allocation each would treble their size.
#[derive(Default)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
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

    /// The indices, in the order of their texts.
    pub fn sorted(&self, indices: Vec<u32>) -> Vec<u32> {
        let bytes = |index: u32| self.get(index as usize).as_bytes();
        let Some(&first) = indices.first() else { return indices };
        let shared = indices.iter().fold(bytes(first), |shared, &index| {
            &shared[..shared.iter().zip(bytes(index)).take_while(|(a, b)| a == b).count()]
        });
        // The eight bytes after a shared start settle most comparisons, with no trip to the texts.
        let lead = |index| {
            let rest = &bytes(index)[shared.len()..];
            u64::from_be_bytes(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)))
        };
        let mut led: Vec<(u64, u32)> = indices.into_iter().map(|index| (lead(index), index)).collect();
        // Identifiers often come in long runs that are in order, which the stable sort makes use of.
        led.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| bytes(a.1).cmp(bytes(b.1))));
        led.iter().map(|&(_, index)| index).collect()
    }
}

pub struct Spellings {
    /// In the order of their first rows. A text's place here is its code.
    texts: Texts,
    seen: Vec<Occurrence>,
    /// Each text's key and code.
    index: HashTable<(u32, u32)>,
    /// Seeded, since the texts are a user's.
    hasher: foldhash::fast::RandomState,
    codes: Codes,
}

impl Default for Spellings {
    fn default() -> Self {
        Self {
            texts: Texts::default(),
            seen: Vec::new(),
            index: HashTable::new(),
            hasher: foldhash::fast::RandomState::default(),
            codes: Codes::Narrow(Vec::new()),
        }
    }
}

impl Spellings {
    #[inline]
    fn code_of(&mut self, text: &str, offset: usize) -> usize {
        // A text of up to three bytes is its own key. A longer one's is a hash, with the top bit set.
        let is_short = text.len() < 4;
        let key = match is_short {
            true => text.bytes().fold(1, |key, byte| key << 8 | u32::from(byte)),
            false => self.hasher.hash_one(text) as u32 | 1 << 31,
        };
        let hash = self.hasher.hash_one(key);
        let is_same = |&(other, code): &(u32, u32)| other == key && (is_short || self.texts.get(code as usize) == text);
        if let Some(&(_, code)) = self.index.find(hash, is_same) {
            return code as usize;
        }
        self.index.insert_unique(hash, (key, self.seen.len() as u32), |&(key, _)| self.hasher.hash_one(key));
        self.texts.push(text);
        self.seen.push(Occurrence { rows: 0, offset });
        self.seen.len() - 1
    }

    #[inline]
    pub fn push(&mut self, text: &str, offset: usize) {
        let code = self.code_of(text, offset);
        self.seen[code].rows += 1;
        match &mut self.codes {
            Codes::Narrow(codes) if code < FEW => codes.push(code as u8),
            Codes::Narrow(codes) => {
                self.codes = Codes::Wide(codes.iter().map(|&code| u32::from(code)).chain([code as u32]).collect())
            }
            Codes::Wide(codes) => codes.push(code as u32),
        }
    }

    /// The distinct ones.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.texts.iter()
    }

    pub fn cells(&self) -> impl Iterator<Item = (&str, Occurrence)> + Clone {
        self.texts().zip(self.seen.iter().copied())
    }

    /// The cells so far, if `read` can read them all.
    pub fn read_all(&self, read: impl FnMut(&str) -> Option<f64>) -> Option<Vec<f64>> {
        Some(self.codes.look_up(&self.texts().map(read).collect::<Option<Vec<_>>>()?))
    }

    /// Gives up the distinct texts, and frees what served to find and count them.
    pub fn take_texts(&mut self) -> Texts {
        (self.seen, self.index) = Default::default();
        std::mem::take(&mut self.texts)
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

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn texts_sort_as_strings_do(start in "[aé]{0,10}", ends in prop::collection::vec(("(aaaaaaa)?[\\x00aéè]{0,4}", any::<bool>()), 0..20)) {
            let mut texts = Texts::default();
            ends.iter().for_each(|(end, _)| texts.push(&format!("{start}{end}")));
            let chosen = ends.iter().positions(|(_, is_chosen)| *is_chosen).map(|index| index as u32).collect_vec();
            let expected = chosen.iter().copied().sorted_by_key(|&index| texts.get(index as usize)).collect_vec();
            prop_assert_eq!(texts.sorted(chosen), expected);
        }
    }
}
