//! Conflicts found in small blocks of the examples, which takes time in proportion to their number.

use num_bigint::BigInt;
use rayon::prelude::*;

use super::packing::Packer;
use super::subspace::Subspace;
use crate::separate::{Bounds, Examples, Monitor, Separator, Weight};

/// A block has this many examples for each coordinate.
const BLOCK_DEPTH: usize = 16;
const MAX_BLOCK: usize = 1 << 19;

/// Rows that no hyperplane gets all right, each with its coefficient in the proof (see `exact::witness`).
pub type Conflict = Vec<(usize, BigInt)>;

/// The examples, those that the separator gets wrong first, and how many those are.
fn wrong_first(examples: &Examples, separator: &Separator) -> (Vec<usize>, usize) {
    let is_right = examples.correctness_test(&separator.normal);
    let (right, mut wrong): (Vec<usize>, Vec<usize>) =
        (0..examples.len()).into_par_iter().with_min_len(4096).partition(|&example| is_right(example));
    let count = wrong.len();
    wrong.extend(right);
    (wrong, count)
}

fn pack(examples: &Examples, members: impl Iterator<Item = usize>, monitor: &dyn Monitor) -> Weight {
    if monitor.should_stop() {
        return 0;
    }
    let subspace = Subspace::from_members(examples, members.collect(), (0..examples.width() - 1).collect(), monitor);
    Packer::new(subspace, monitor).pack(std::iter::empty(), Weight::MAX).bound
}

/// Blocks share no example, so their bounds add up. Small inputs are left to the tree.
pub fn lower_bound(examples: &Examples, best: &Separator, monitor: &dyn Monitor) -> Weight {
    if examples.len() < 4 * BLOCK_DEPTH * examples.width() {
        return examples.unavoidable;
    }
    // Every conflict holds a misclassified example, so those are spread evenly over the blocks.
    let (order, wrong) = wrong_first(examples, best);
    let blocks = (examples.len() / (BLOCK_DEPTH * examples.width()))
        .min(wrong / 4)
        .max(examples.len() * examples.width() / MAX_BLOCK + 1);
    let pack = |block: usize| pack(examples, order.iter().copied().skip(block).step_by(blocks), monitor);
    let mut bound = examples.unavoidable;
    for first in (0..blocks.min(wrong)).step_by(64).take_while(|_| !monitor.should_stop()) {
        bound += (first..blocks.min(first + 64)).into_par_iter().map(pack).sum::<Weight>();
        monitor.report(Bounds { primal: best.errors, dual: bound });
    }
    bound
}

/// A conflict over all features: the smallest of the first few dozen that turn up.
pub fn small_conflict(examples: &Examples, monitor: &dyn Monitor) -> Option<Conflict> {
    let features = (0..examples.width() - 1).collect();
    let subspace = Subspace::from_members(examples, (0..examples.len()).collect(), features, monitor);
    let mut packer = Packer::new(subspace, monitor);
    let lightest = examples.weights.iter().map(|weight| weight.abs()).min()?;
    packer.pack(std::iter::empty(), lightest.saturating_mul(32));
    let mut members: Vec<usize> = packer.smallest.iter().map(|&example| packer.subspace.members[example]).collect();
    members.sort_unstable();
    let conflict = examples.conflict(&members, &|| monitor.should_stop())?;
    Some(conflict.into_iter().map(|(example, coefficient)| (examples.rows[example], coefficient)).collect())
}
