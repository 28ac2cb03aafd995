//! Conflicts found in small blocks of the points, which takes time in proportion to their number.

use num_bigint::BigInt;
use rayon::prelude::*;

use super::packing::Packer;
use super::subspace::Subspace;
use crate::separate::{Bounds, Monitor, Points, Separator, Weight};

/// Points in a block, for each coordinate.
const BLOCK_DEPTH: usize = 16;
const LARGEST_BLOCK: usize = 1 << 19;
const EARLY_BLOCKS: usize = 8;
const LARGEST_EARLY_BLOCK: usize = 1 << 15;

/// Rows that no hyperplane gets all right, each with its coefficient in Lemma 1.
pub type Conflict = Vec<(usize, BigInt)>;

/// The points, those that the separator gets wrong first, and how many those are.
fn wrong_first(points: &Points, separator: &Separator) -> (Vec<usize>, usize) {
    let is_right = points.judge(&separator.normal);
    let (right, mut wrong): (Vec<usize>, Vec<usize>) =
        (0..points.len()).into_par_iter().with_min_len(4096).partition(|&point| is_right(point));
    let count = wrong.len();
    wrong.extend(right);
    (wrong, count)
}

fn pack(points: &Points, members: impl Iterator<Item = usize>, monitor: &dyn Monitor) -> Weight {
    if monitor.should_stop() {
        return 0;
    }
    let subspace = Subspace::part(points, members.collect(), (0..points.width() - 1).collect(), monitor);
    Packer::new(subspace, monitor).pack(std::iter::empty(), Weight::MAX).bound
}

/// A few blocks only, for an input so large that a short limit may pass before the first answer is final.
pub fn early_bound(points: &Points, monitor: &dyn Monitor) -> Weight {
    let blocks = points.len() / (BLOCK_DEPTH * points.width());
    if blocks < EARLY_BLOCKS * 64 || BLOCK_DEPTH * points.width().pow(2) > LARGEST_EARLY_BLOCK {
        return points.unavoidable;
    }
    let pack = |block: usize| pack(points, (block..points.len()).step_by(blocks), monitor);
    points.unavoidable + (0..EARLY_BLOCKS).into_par_iter().map(pack).sum::<Weight>()
}

/// Blocks share no point, so their bounds add up. Small inputs are left to the tree.
pub fn lower_bound(points: &Points, best: &Separator, monitor: &dyn Monitor) -> Weight {
    if points.len() < 4 * BLOCK_DEPTH * points.width() {
        return points.unavoidable;
    }
    // Every conflict holds a wrong point, so those are dealt evenly, and a block without one is no use.
    let (order, wrong) = wrong_first(points, best);
    let blocks = (points.len() / (BLOCK_DEPTH * points.width()))
        .min(wrong / 4)
        .max(points.len() * points.width() / LARGEST_BLOCK + 1);
    let pack = |block: usize| pack(points, order.iter().copied().skip(block).step_by(blocks), monitor);
    let mut bound = points.unavoidable;
    for first in (0..blocks.min(wrong)).step_by(64).take_while(|_| !monitor.should_stop()) {
        bound += (first..blocks.min(first + 64)).into_par_iter().map(pack).sum::<Weight>();
        monitor.report(Bounds { primal: best.errors, dual: bound });
    }
    bound
}

/// A conflict over all features: the smallest of the first few dozen that turn up.
pub fn small_conflict(points: &Points, monitor: &dyn Monitor) -> Option<Conflict> {
    let features: Vec<usize> = (0..points.width() - 1).collect();
    let mut packer =
        Packer::new(Subspace::part(points, (0..points.len()).collect(), features.clone(), monitor), monitor);
    let lightest = points.weights.iter().map(|weight| weight.abs()).min()?;
    packer.pack(std::iter::empty(), lightest.saturating_mul(32));
    let mut members: Vec<(usize, bool)> = packer
        .smallest
        .iter()
        .map(|&point| packer.subspace.members[point])
        .map(|point| (point, points.weights[point] > 0))
        .collect();
    members.sort_unstable();
    let coefficients = points.witness(&members, &features, &|| monitor.should_stop())?;
    let rows = members.iter().map(|&(point, _)| points.rows[point]).zip(coefficients);
    Some(rows.filter(|(_, coefficient)| *coefficient != BigInt::ZERO).collect())
}
