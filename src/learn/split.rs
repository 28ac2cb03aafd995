//! Stratified, seeded splits of a sample. A row's repeats are dealt as rows of their own.

use fastrand::Rng;
use itertools::Itertools;

use super::sample::Sample;

/// How many of a class's rows are held out. One always stays.
pub fn held_out(rows: usize, share: f64) -> usize {
    ((rows as f64 * share).round() as usize).min(rows.saturating_sub(1))
}

/// So many repeats are shuffled one by one, which gives the very split that the table written out would get.
const MOST_SHUFFLED_REPEATS: usize = 1 << 22;

/// The rows with all their repeats: class by class, and in random order within each class.
struct ShuffledRows<'a> {
    sample: &'a Sample,
    rows: Vec<u32>,
    /// Whether a row stands once for each of its repeats. If not, its repeats stand together.
    is_written_out: bool,
}

impl<'a> ShuffledRows<'a> {
    fn shuffled(sample: &'a Sample, seed: u64) -> Self {
        let is_written_out = (0..sample.rows()).map(|row| sample.repeats(row)).sum::<usize>() <= MOST_SHUFFLED_REPEATS;
        let places = |row: usize| std::iter::repeat_n(row as u32, if is_written_out { sample.repeats(row) } else { 1 });
        let mut rows = (0..sample.rows()).flat_map(places).collect_vec();
        Rng::with_seed(seed).shuffle(&mut rows);
        rows.sort_by_key(|&row| sample.outcomes.labels[row as usize]);
        Self { sample, rows, is_written_out }
    }

    fn places_of(&self, row: u32) -> usize {
        if self.is_written_out { 1 } else { self.sample.repeats(row as usize) }
    }

    /// Adds the repeats of `rows` that are tested. `tested_before` says how many are, of the first so many places.
    fn deal(&self, rows: &[u32], tested: &mut [usize], tested_before: impl Fn(usize) -> usize) {
        let mut start = 0;
        for &row in rows {
            let end = start + self.places_of(row);
            tested[row as usize] += tested_before(end) - tested_before(start);
            start = end;
        }
    }

    /// The training part and the test part, each in the sample's order.
    fn parts(&self, tested: &[usize]) -> [Sample; 2] {
        let kept = tested.iter().enumerate().map(|(row, tested)| self.sample.repeats(row) - tested).collect_vec();
        [self.sample.some_repeats(&kept), self.sample.some_repeats(tested)]
    }
}

pub fn split_off(sample: &Sample, share: f64, seed: u64) -> [Sample; 2] {
    let shuffled = ShuffledRows::shuffled(sample, seed);
    let mut tested = vec![0; sample.rows()];
    for class in
        shuffled.rows.chunk_by(|&a, &b| sample.outcomes.labels[a as usize] == sample.outcomes.labels[b as usize])
    {
        let places: usize = class.iter().map(|&row| shuffled.places_of(row)).sum();
        let wanted = held_out(places, share);
        // Repeats that stand together must each give their share, or whole rows would be left out of training.
        let is_shuffled = shuffled.is_written_out || places == class.len();
        let evenly = |first: usize| (first as u128 * wanted as u128 / places as u128) as usize;
        shuffled.deal(class, &mut tested, |first| if is_shuffled { first.min(wanted) } else { evenly(first) });
    }
    shuffled.parts(&tested)
}

pub fn folds(sample: &Sample, count: usize, seed: u64) -> impl Iterator<Item = [Sample; 2]> {
    let shuffled = ShuffledRows::shuffled(sample, seed);
    (0..count).map(move |fold| {
        let mut tested = vec![0; sample.rows()];
        shuffled.deal(&shuffled.rows, &mut tested, |first| first.saturating_sub(fold).div_ceil(count));
        shuffled.parts(&tested)
    })
}
