//! The round numbers at which a column's ranges may start.

use itertools::Itertools;

use crate::learn::growth::{Amounts, Binned, LineSpec, Shape};
use crate::learn::sample::Sample;
use crate::model::Condition;

/// Beside the edges of its bins, a column gets about so many candidates for each range that it may have.
const CANDIDATES_A_RANGE: usize = 16;
const MOST_CANDIDATES: usize = 400;

#[derive(Clone, Copy)]
pub struct Boundary {
    /// The least value of the range above it.
    pub threshold: f64,
    /// Where that range starts in the column's order of rows.
    pub start: usize,
    /// As [`Grid::length`](crate::learn::rounding::Grid::length) counts them.
    pub digits: f64,
}

impl Boundary {
    fn new(sample: &Sample, binned: &Binned, amounts: &Amounts, threshold: f64) -> Self {
        let amount = binned.reader(sample);
        let start = amounts.order.partition_point(|&row| amount(row as usize) < threshold);
        // An ordered category prints its levels, and not their ranks.
        let is_printed = sample.columns[binned.feature()].field.is_number();
        Self { threshold, start, digits: if is_printed { amounts.grid.length(threshold) } else { 0.0 } }
    }

    /// A line's own boundary, if it is a cut.
    pub fn of_cut(sample: &Sample, spec: &LineSpec) -> Option<Self> {
        let Shape::Cut { .. } = spec.shape else { return None };
        let Condition::Threshold { threshold, .. } = spec.condition(sample) else { return None };
        Some(Self::new(sample, &spec.binned, spec.binned.amounts()?, threshold))
    }

    /// Rising. Of those that part the rows alike only the shortest is kept, and of equals the first.
    pub fn roundest_at_each_place(boundaries: impl Iterator<Item = Self>) -> Vec<Self> {
        let sorted = boundaries.sorted_by(|a, b| a.start.cmp(&b.start).then(a.digits.total_cmp(&b.digits)));
        sorted.dedup_by(|a, b| a.start == b.start).collect()
    }
}

/// The roundest numbers near each edge of the column's bins, within one bin and within two.
pub fn round_boundaries(sample: &Sample, binned: &Binned, amounts: &Amounts, max_ranges: usize) -> Vec<Boundary> {
    let rows = amounts.order.len();
    let amount = binned.reader(sample);
    let at = |place: usize| amount(amounts.order[place] as usize);
    let bins = amounts.starts.iter().copied().tuple_windows::<(usize, usize)>().collect_vec();
    let parts = (CANDIDATES_A_RANGE * max_ranges).min(MOST_CANDIDATES) / bins.len().max(1);
    // A bin is split further if many ranges are allowed.
    let split = |&(start, end): &(usize, usize)| {
        let parts = if max_ranges > 8 { parts.max(1) } else { 1 };
        (0..parts).map(move |part| start + (end - start) * part / parts)
    };
    let edges = bins.iter().flat_map(split).chain([rows]).dedup().collect_vec();
    let mut thresholds = Vec::new();
    for &[before, edge, after] in edges.array_windows() {
        let windows = [[at(edge - 1), at(edge)], [at(before), at(after - 1)]];
        for [below, above] in windows.into_iter().filter(|[below, above]| below < above) {
            thresholds.push(amounts.grid.threshold(below, above));
            thresholds.extend(amounts.grid.halfway_number(below, above));
        }
    }
    let thresholds = thresholds.into_iter().unique_by(|threshold| threshold.to_bits());
    let boundaries = thresholds.map(|threshold| Boundary::new(sample, binned, amounts, threshold));
    Boundary::roundest_at_each_place(boundaries.filter(|own| (1..rows).contains(&own.start)))
}
