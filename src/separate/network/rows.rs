//! The training rows, with equal ones merged, as patterns of flags and as words to count bits in.

use itertools::Itertools;
use num_integer::Integer;
use rayon::prelude::*;

use crate::separate::Weight;

/// Up to 64 rows of one class and one weight.
#[derive(Clone, Copy)]
pub struct Word {
    /// Each row weighs its class's unit times 2 to this power. A row of any other weight is in several words.
    pub shift: u32,
    /// The bits that are rows.
    pub mask: u64,
}

pub struct Rows {
    /// For each distinct row, `stride` words with a bit for each flag.
    patterns: Vec<u64>,
    stride: usize,
    /// For each distinct row, the weight of its negative and of its positive rows.
    pub weights: Vec<[f64; 2]>,
    pub total: f64,
    /// Those of the negative class come first, up to `first_positive`.
    pub words: Vec<Word>,
    pub first_positive: usize,
    /// For each class, the greatest common divisor of its weights.
    pub units: [f64; 2],
    /// For each flag, its bits in each of `words`.
    pub columns: Vec<Vec<u64>>,
}

impl Rows {
    /// Each of `fires` has a bit for each row. The sign of a weight is the row's class, and their sizes add up to less
    /// than 2^53, so that every sum of them is exact in an `f64`.
    pub fn new(fires: &[&[u64]], signed_weights: &[Weight]) -> Self {
        let stride = fires.len() / 64 + 1;
        let mut by_row = vec![0; signed_weights.len().next_multiple_of(64) * stride];
        by_row.par_chunks_mut(64 * stride).enumerate().for_each(|(word, patterns)| {
            for (flag, fires) in fires.iter().enumerate() {
                set_bits(fires[word]).for_each(|row| patterns[row * stride + flag / 64] |= 1 << (flag % 64));
            }
        });
        let pattern = |row: usize| &by_row[row * stride..][..stride];
        let mut order = (0..signed_weights.len()).collect_vec();
        order.par_sort_unstable_by_key(|&row| pattern(row));

        let mut patterns = Vec::new();
        let mut weights: Vec<[Weight; 2]> = Vec::new();
        for equal in order.chunk_by(|&a, &b| pattern(a) == pattern(b)) {
            patterns.extend(pattern(equal[0]));
            weights.push([-1, 1].map(|sign| equal.iter().map(|&row| (sign * signed_weights[row]).max(0)).sum()));
        }
        let units = [0, 1].map(|class| weights.iter().fold(0, |unit: Weight, own| unit.gcd(&own[class])).max(1));
        let [negative, positive] = [0, 1].map(|class| packed(weights.iter().map(|own| own[class] / units[class])));
        let first_positive = negative.len();
        let (words, members): (Vec<Word>, Vec<Vec<u32>>) = negative.into_iter().chain(positive).unzip();
        let column = |flag: usize| {
            let bit = |&row: &u32| patterns[row as usize * stride + flag / 64] >> (flag % 64) & 1;
            members.iter().map(|rows| rows.iter().rev().fold(0, |bits, row| bits << 1 | bit(row))).collect()
        };
        Self {
            columns: (0..fires.len()).into_par_iter().map(column).collect(),
            patterns,
            stride,
            total: weights.as_flattened().iter().sum::<Weight>() as f64,
            weights: weights.into_iter().map(|own| own.map(|weight| weight as f64)).collect(),
            words,
            first_positive,
            units: units.map(|unit| unit as f64),
        }
    }

    pub fn fires(&self, row: usize, flag: usize) -> bool {
        self.patterns[row * self.stride + flag / 64] >> (flag % 64) & 1 == 1
    }

    /// The sets of rows that these flags do not tell apart: one row of each, and the set's weights.
    pub fn merged(&self, flags: impl IntoIterator<Item = usize>) -> (Vec<usize>, Vec<[f64; 2]>) {
        let mut mask = vec![0_u64; self.stride];
        flags.into_iter().for_each(|flag| mask[flag / 64] |= 1 << (flag % 64));
        let masked = self.patterns.iter().zip(mask.iter().cycle()).map(|(bits, mask)| bits & mask).collect_vec();
        let mut places = foldhash::HashMap::<&[u64], usize>::default();
        let (mut examples, mut weights) = (Vec::new(), Vec::<[f64; 2]>::new());
        for (row, pattern) in masked.chunks(self.stride).enumerate() {
            let place = *places.entry(pattern).or_insert_with(|| {
                examples.push(row);
                weights.push([0.0; 2]);
                weights.len() - 1
            });
            weights[place] = [0, 1].map(|class| weights[place][class] + self.weights[row][class]);
        }
        (examples, weights)
    }
}

fn set_bits(word: u64) -> impl Iterator<Item = usize> {
    let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
    std::iter::successors(Some(word), without_lowest)
        .take_while(|bits| *bits != 0)
        .map(|bits| bits.trailing_zeros() as usize)
}

/// Words for each binary digit of the weights, each with the rows that it holds.
fn packed(weights: impl Iterator<Item = Weight>) -> Vec<(Word, Vec<u32>)> {
    let mut by_shift = vec![Vec::new(); 64];
    for (weight, row) in weights.zip(0..) {
        set_bits(weight as u64).for_each(|shift| by_shift[shift].push(row));
    }
    let words = |(rows, shift): (&Vec<u32>, u32)| {
        let word = |rows: &[u32]| (Word { shift, mask: u64::MAX >> (64 - rows.len()) }, rows.to_vec());
        rows.chunks(64).map(word).collect_vec()
    };
    by_shift.iter().zip(0..).flat_map(words).collect()
}
