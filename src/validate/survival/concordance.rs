//! Harrell's C: among the pairs of rows in which one is known to have had its event first, the share in which that one
//! has the higher score. A tie of scores counts half.

use super::follow_up::{FollowUp, Subject};
use crate::validate::ranking::Estimate;

pub struct Concordance {
    pub value: f64,
    /// For each subject: how the value moves with its weight. This is the infinitesimal jackknife.
    pub influences: Vec<f64>,
}

/// The weight of some rows by rank, in a Fenwick tree.
struct RankWeights {
    tree: Vec<f64>,
    by_rank: Vec<f64>,
    all: f64,
}

impl RankWeights {
    fn new(ranks: usize) -> Self {
        Self { tree: vec![0.0; ranks + 1], by_rank: vec![0.0; ranks], all: 0.0 }
    }

    fn add(&mut self, own: &Subject) {
        self.all += own.size.weight;
        self.by_rank[own.group as usize] += own.size.weight;
        let mut place = own.group as usize + 1;
        while place < self.tree.len() {
            self.tree[place] += own.size.weight;
            place += 1 << place.trailing_zeros();
        }
    }

    /// The weight below the row's rank, and half of that at it.
    fn below(&self, own: &Subject) -> f64 {
        let (mut sum, mut place) = (self.by_rank[own.group as usize] / 2.0, own.group as usize);
        while place > 0 {
            sum += self.tree[place];
            place &= place - 1;
        }
        sum
    }
}

impl Concordance {
    /// Each subject's group must be the rank of its score, among so many. None if no pair can be compared.
    pub fn new(rows: &FollowUp, ranks: usize) -> Option<Self> {
        // For each subject: the weight of the rows against which it is ranked right, and of all that it is paired with.
        let mut pairs = vec![[0.0; 2]; rows.0.len()];
        let mut sums = [0.0; 2];
        let mut later = RankWeights::new(ranks);
        let mut slots = pairs.iter_mut().rev();
        for ties in rows.ties().rev() {
            for (own, slot) in ties.iter().rev().zip(&mut slots).filter(|(own, _)| own.has_event) {
                *slot = [later.below(own), later.all];
                sums = [0, 1].map(|side| sums[side] + own.size.weight * slot[side]);
            }
            ties.iter().for_each(|own| later.add(own));
        }
        let value = Some(sums[0] / sums[1]).filter(|value| value.is_finite())?;

        let mut earlier = RankWeights::new(ranks);
        let mut influences = Vec::with_capacity(pairs.len());
        for ties in rows.ties() {
            for own in ties {
                let [right, all] = pairs[influences.len()];
                influences.push((right + earlier.all - earlier.below(own) - value * (all + earlier.all)) / sums[1]);
            }
            ties.iter().filter(|own| own.has_event).for_each(|own| earlier.add(own));
        }
        Some(Self { value, influences })
    }

    pub fn estimate(&self, rows: &FollowUp) -> Estimate {
        let squares =
            rows.0.iter().zip(&self.influences).map(|(own, influence)| own.size.squared * influence * influence);
        Estimate { value: self.value, variance: squares.sum() }
    }

    /// This value less that of another model on the same rows.
    pub fn less(mut self, other: &Self) -> Self {
        self.influences.iter_mut().zip(&other.influences).for_each(|(own, its)| *own -= its);
        Self { value: self.value - other.value, ..self }
    }
}
