//! One feature, sorted once for all the searches that use it.

use super::window::Example;
use crate::decimal;
use crate::separate::Weight;

const MISSING: u32 = u32::MAX;

pub struct Axis {
    /// The distinct values times `power`, ascending.
    values: Vec<f64>,
    /// The power of ten that makes the values whole, or 1 if none does.
    pub(super) power: f64,
    /// Each row's index among the values.
    ranks: Vec<u32>,
    /// The rows by ascending value, with missing values last.
    order: Vec<u32>,
    /// Each row's quantile bin. Missing values get the index after the last bin.
    pub(super) bins: Vec<u16>,
    /// For each bin, whether it holds one value only.
    pub(super) single_valued: Vec<bool>,
}

impl Axis {
    /// NaN is a missing value.
    pub fn new(column: &[f64]) -> Self {
        let places = decimal::places(column.iter().copied());
        let power = places.map_or(1.0, |places| decimal::compose(1, places));
        let rows = || column.iter().zip(0_u32..);
        let mut sorted: Vec<(f64, u32)> =
            rows().filter(|(value, _)| !value.is_nan()).map(|(&value, row)| (value, row)).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        // A pair's grid then has about as many cells as rows, so screening it stays linear.
        let wanted_bins = column.len().isqrt().clamp(4, 1024);
        let runs = || sorted.chunk_by(|a, b| a.0 == b.0);
        let full = if runs().count() <= wanted_bins { 1 } else { sorted.len().div_ceil(wanted_bins) };
        let mut values = Vec::new();
        let mut single_valued = Vec::new();
        let mut filled = full;
        let mut ranks = vec![MISSING; column.len()];
        let mut bins = vec![0; column.len()];
        for run in runs() {
            match single_valued.last_mut() {
                Some(single) if filled < full && run.len() < full => *single = false,
                _ => {
                    single_valued.push(true);
                    filled = 0;
                }
            }
            filled += run.len();
            for &(_, row) in run {
                ranks[row as usize] = values.len() as u32;
                bins[row as usize] = single_valued.len() as u16 - 1;
            }
            let (value, _) = run[0];
            values.push(if places.is_some() { decimal::nearest_whole(value * power) } else { value });
        }
        let mut order: Vec<u32> = sorted.iter().map(|&(_, row)| row).collect();
        for (_, row) in rows().filter(|(value, _)| value.is_nan()) {
            bins[row as usize] = single_valued.len() as u16;
            order.push(row);
        }
        Self { values, power, ranks, order, bins, single_valued }
    }

    /// The number of distinct values.
    pub fn distinct(&self) -> usize {
        self.values.len()
    }

    /// The value of this rank, in the caller's units.
    pub fn value(&self, rank: usize) -> f64 {
        self.values[rank] / self.power
    }

    /// Each row's index among the distinct values. Missing values get the index after the last.
    pub fn ranks(&self) -> impl Iterator<Item = usize> {
        self.ranks.iter().map(|&rank| (rank as usize).min(self.values.len()))
    }

    /// The distinct examples of two axes with their net weights, and the net weight of rows that lack either.
    pub(super) fn merged_with(&self, other: &Self, weights: &[Weight]) -> (Vec<Example>, Weight) {
        let mut examples = Vec::<Example>::with_capacity(weights.len());
        let mut missing = 0;
        // Rows arrive by ascending x, so a row can only equal the latest example with the same y.
        let mut latest = vec![MISSING; other.values.len()];
        let mut run_rank = MISSING;
        let mut run_start = 0;
        for &row in &self.order {
            let x = self.ranks[row as usize];
            let y = other.ranks[row as usize];
            let weight = weights[row as usize];
            if x == MISSING || y == MISSING {
                missing += weight;
                continue;
            }
            if x != run_rank {
                run_rank = x;
                run_start = examples.len() as u32;
            }
            let slot = &mut latest[y as usize];
            if *slot != MISSING && *slot >= run_start {
                examples[*slot as usize].weight += weight;
            } else {
                *slot = examples.len() as u32;
                examples.push(Example { at: [self.values[x as usize], other.values[y as usize]], weight });
            }
        }
        examples.retain(|example| example.weight != 0);
        (examples, missing)
    }
}
