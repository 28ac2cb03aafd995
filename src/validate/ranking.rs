//! The rows of two classes, in the order of a model's score.

use rayon::prelude::*;

use super::interval::{Mean, normal};
use super::weights::WeightSum;
use crate::model::{Definition, Verdict};

/// Some negative rows, and some positive ones.
pub type Sides = [WeightSum; 2];

pub fn both(one: Sides, other: Sides) -> Sides {
    [one[0] + other[0], one[1] + other[1]]
}

/// The rows with one score.
#[derive(Clone, Copy)]
pub struct Step {
    /// It rises with the risk.
    pub rank: f64,
    pub score: Option<f64>,
    pub probability: f64,
    pub is_flagged: bool,
    pub sides: Sides,
}

/// By rising rank.
#[derive(Clone)]
pub struct Ranking(pub Vec<Step>);

#[derive(Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    pub variance: f64,
}

impl Estimate {
    /// Of independent estimates, if there are any.
    pub fn mean(estimates: impl Iterator<Item = Self>) -> Option<Self> {
        let add =
            |[count, value, variance]: [f64; 3], own: Self| [count + 1.0, value + own.value, variance + own.variance];
        let [count, value, variance] = estimates.fold([0.0; 3], add);
        (count > 0.0).then(|| Self { value: value / count, variance: variance / (count * count) })
    }

    /// For a value from 0 to 1. Each row was scored `repeats` times.
    pub fn share_interval(self, repeats: f64) -> Option<[f64; 2]> {
        normal(self.value, self.variance * repeats, [0.0, 1.0])
    }
}

impl Step {
    /// An empty step for this answer. A model that has no score ranks by its probability.
    pub fn new(model: &Definition, verdict: Verdict, probabilities: &[f64]) -> Self {
        let positive = model.target.sides()[1];
        let sign = model.card().map_or(1, |card| card.output.direction()) as f64;
        Self {
            rank: verdict.score.map_or(probabilities[positive], |score| sign * score) + 0.0,
            score: verdict.score,
            probability: probabilities[positive],
            is_flagged: verdict.class() == Some(positive),
            sides: Sides::default(),
        }
    }
}

impl Ranking {
    pub fn new(mut steps: Vec<Step>) -> Self {
        steps.retain(|step| step.sides.iter().any(|side| side.weight > 0.0));
        steps.par_sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank));
        steps.dedup_by(|next, kept| {
            let is_same = next.rank == kept.rank;
            if is_same {
                kept.sides = both(kept.sides, next.sides);
                kept.is_flagged |= next.is_flagged;
            }
            is_same
        });
        Self(steps)
    }

    /// All rows.
    pub fn sides(&self) -> Sides {
        self.0.iter().map(|step| step.sides).fold(Sides::default(), both)
    }

    /// Each step, with the rows below it.
    pub fn with_rows_below(&self) -> impl Iterator<Item = (&Step, Sides)> {
        self.0
            .iter()
            .scan(Sides::default(), |below, step| Some((step, std::mem::replace(below, both(*below, step.sides)))))
    }

    fn sides_if_both_occur(&self) -> Option<Sides> {
        Some(self.sides()).filter(|sides| sides.iter().all(|side| side.weight > 0.0))
    }

    /// For a negative and for a positive row of each step: the share of the other class against which it is
    /// ranked right. A tie counts half. `None` if only one class occurs.
    pub fn placements(&self) -> Option<impl Iterator<Item = [f64; 2]>> {
        let all = self.sides_if_both_occur()?;
        Some(self.with_rows_below().map(move |(step, below)| {
            let share = |side: usize| (below[side].weight + step.sides[side].weight / 2.0) / all[side].weight;
            [1.0 - share(1), share(0)]
        }))
    }

    /// The area under the ROC curve, with DeLong's variance.
    pub fn auc(&self) -> Option<Estimate> {
        let mut means = [Mean::default(); 2];
        for (step, placements) in self.0.iter().zip(self.placements()?) {
            (0..2).for_each(|side| means[side].add(placements[side], step.sides[side]));
        }
        Some(Estimate { value: means[1].value, variance: means[0].variance() + means[1].variance() })
    }

    /// The greatest gap between the two classes' distributions of the score, and its variance at that place.
    pub fn ks(&self) -> Option<Estimate> {
        let all = self.sides_if_both_occur()?;
        let gap = |(_, below): (&Step, Sides)| {
            let shares = [0, 1].map(|side| below[side].weight / all[side].weight);
            let variance = (0..2).map(|side| shares[side] * (1.0 - shares[side]) / all[side].effective_rows()).sum();
            Estimate { value: (shares[0] - shares[1]).abs(), variance }
        };
        self.with_rows_below().map(gap).max_by(|a, b| a.value.total_cmp(&b.value))
    }
}
