//! Cuts of one column that has an order.

use crate::learn::request::Direction;

use crate::model::Comparison;
use crate::separate::Weight;
use crate::separate::plane::Axis;

/// Parts the values below a rank from the rest.
#[derive(Clone, Copy)]
pub struct Cut {
    pub rank: usize,
    pub comparison: Comparison,
    pub or_missing: bool,
}

fn comparisons(direction: Option<Direction>) -> &'static [Comparison] {
    match direction {
        Some(Direction::Increasing) => &[Comparison::AtLeast],
        Some(Direction::Decreasing) => &[Comparison::Below],
        None => &[Comparison::AtLeast, Comparison::Below],
    }
}

/// The cut with the greatest gain, and that gain.
pub fn best_cut(axis: &Axis, weights: &[Weight], direction: Option<Direction>) -> Option<(Weight, Cut)> {
    let mut sums = vec![0; axis.distinct() + 1];
    axis.ranks().zip(weights).for_each(|(rank, weight)| sums[rank] += weight);
    let missing = sums.pop()?;
    let present = sums.iter().sum::<Weight>();
    let mut below = 0;
    let mut best = None::<(Weight, Cut)>;
    for rank in 1..sums.len() {
        below += sums[rank - 1];
        for &comparison in comparisons(direction) {
            let gain = missing.max(0) + if comparison == Comparison::Below { below } else { present - below };
            if best.is_none_or(|(most, _)| gain > most) {
                best = Some((gain, Cut { rank, comparison, or_missing: missing > 0 }));
            }
        }
    }
    best
}
