//! The ranges or groups in which a column alone tells the most.

use itertools::Itertools;

use super::sums::{Baseline, Sums};
use crate::learn::additive::round_boundaries;
use crate::learn::growth::{Binned, Scale, thin_price};
use crate::learn::request::settings::GivenRanges;
use crate::learn::sample::Sample;
use crate::learn::segments::{Segment, SegmentCount, best_groups, best_runs};

/// What each range must gain, in nats. It is about what a test at 5% asks of one split.
const RANGE_PRICE: f64 = 2.0;
/// How many standard deviations past chance many levels must differ, before they are grouped by their outcomes.
const SURPRISE: f64 = 3.0;

pub fn learned_ranges(sample: &Sample, feature: usize, baseline: &Baseline, most: usize) -> GivenRanges {
    let target = &sample.task.target;
    let binned = Binned::column(sample, feature, &sample.weights.frequencies, None);
    let count = SegmentCount { least: 2, most };
    let price = |weight: f64| RANGE_PRICE + thin_price(weight, baseline.all.weight);
    match &binned.scale {
        Scale::Amounts(amounts) => {
            let boundaries = round_boundaries(sample, &binned, amounts, most);
            let starts = [0].into_iter().chain(boundaries.iter().map(|own| own.start)).chain([amounts.order.len()]);
            let atom = |(start, end): (usize, usize)| {
                let rows = amounts.order[start..end].iter().map(|&row| row as usize);
                baseline.segment(&Sums::of_rows(sample, rows), target)
            };
            let runs = best_runs(&starts.tuple_windows().map(atom).collect_vec(), count, |_, weight| price(weight));
            GivenRanges::Starts(runs.into_iter().skip(1).map(|first| boundaries[first - 1].threshold).collect())
        }
        Scale::Levels(levels) => {
            let mut by_level = vec![Sums::none(target); levels.len()];
            for (row, &bin) in binned.bin_of_row.iter().enumerate() {
                by_level.get_mut(usize::from(bin)).into_iter().for_each(|sums| sums.add_row(sample, row));
            }
            let atoms = by_level.iter().map(|sums| baseline.segment(sums, target)).collect_vec();
            // Levels that are grouped by outcomes which differ only by chance would look like a strong column.
            let groups = if atoms.len() > most && differ(&atoms) {
                best_groups(atoms, count, price)
            } else {
                by_size(&atoms, most)
            };
            GivenRanges::Groups(
                groups.into_iter().map(|bins| bins.into_iter().map(|bin| levels[bin]).sorted().collect()).collect(),
            )
        }
    }
}

/// By Pearson's test.
fn differ(atoms: &[Segment]) -> bool {
    let freedom = ((atoms.len() - 1) * (atoms[0].derivatives.slopes.len() - 1).max(1)) as f64;
    2.0 * atoms.iter().map(|atom| atom.derivatives.gain()).sum::<f64>() > freedom + SURPRISE * (2.0 * freedom).sqrt()
}

/// Each of the heaviest atoms alone, and the rest in the last group.
fn by_size(atoms: &[Segment], most: usize) -> Vec<Vec<usize>> {
    let heaviest = (0..atoms.len()).sorted_by(|&a, &b| atoms[b].weight.total_cmp(&atoms[a].weight)).collect_vec();
    let (alone, rest) = heaviest.split_at(atoms.len().min(most - 1));
    alone.iter().map(|&atom| vec![atom]).chain((!rest.is_empty()).then(|| rest.to_vec())).collect()
}
