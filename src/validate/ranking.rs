//! The rows of two classes, in the order of a model's score.

use itertools::Itertools;
use rayon::prelude::*;

use super::interval::Mean;
use super::weights::WeightSum;
use crate::model::{Definition, Verdict};

/// The rows with one score.
#[derive(Clone, Copy)]
pub struct Step {
    /// It rises with the risk.
    pub rank: f64,
    pub score: Option<f64>,
    pub probability: f64,
    pub is_flagged: bool,
    /// The negative and the positive ones.
    pub rows: [usize; 2],
}

/// By rising rank.
#[derive(Clone)]
pub struct Ranking(pub Vec<Step>);

#[derive(Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    pub variance: f64,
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
            rows: [0; 2],
        }
    }
}

impl Ranking {
    pub fn new(mut steps: Vec<Step>) -> Self {
        steps.retain(|step| step.rows != [0; 2]);
        steps.par_sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank));
        let join = |a: Step, b: Step| {
            let rows = [a.rows[0] + b.rows[0], a.rows[1] + b.rows[1]];
            if a.rank == b.rank {
                Ok(Step { rows, is_flagged: a.is_flagged || b.is_flagged, ..a })
            } else {
                Err((a, b))
            }
        };
        Self(steps.into_iter().coalesce(join).collect())
    }

    /// The negative and the positive rows.
    pub fn sizes(&self) -> [usize; 2] {
        [0, 1].map(|side| self.0.iter().map(|step| step.rows[side]).sum())
    }

    /// Each step, with the negative and the positive rows below it.
    pub fn with_rows_below(&self) -> impl Iterator<Item = (&Step, [usize; 2])> {
        self.0.iter().scan([0; 2], |below, step| {
            Some((step, std::mem::replace(below, [below[0] + step.rows[0], below[1] + step.rows[1]])))
        })
    }

    /// For a negative and for a positive row of each step: the share of the other class against which it is
    /// ranked right. A tie counts half. `None` if only one class occurs.
    pub fn placements(&self) -> Option<impl Iterator<Item = [f64; 2]>> {
        let sizes = Some(self.sizes()).filter(|sizes| !sizes.contains(&0))?;
        Some(self.with_rows_below().map(move |(step, below)| {
            let share = |side: usize| (below[side] as f64 + step.rows[side] as f64 / 2.0) / sizes[side] as f64;
            [1.0 - share(1), share(0)]
        }))
    }

    /// The area under the ROC curve, with DeLong's variance.
    pub fn auc(&self) -> Option<Estimate> {
        let mut means = [Mean::default(); 2];
        for (step, placements) in self.0.iter().zip(self.placements()?) {
            (0..2).for_each(|side| means[side].add(placements[side], WeightSum::unweighted(step.rows[side])));
        }
        Some(Estimate { value: means[1].value, variance: means[0].variance() + means[1].variance() })
    }

    /// The greatest gap between the two classes' distributions of the score, and its variance at that place.
    pub fn ks(&self) -> Option<Estimate> {
        let sizes = Some(self.sizes()).filter(|sizes| !sizes.contains(&0))?.map(|size| size as f64);
        let gap = |(_, below): (&Step, [usize; 2])| {
            let shares = [0, 1].map(|side| below[side] as f64 / sizes[side]);
            let variance = (0..2).map(|side| shares[side] * (1.0 - shares[side]) / sizes[side]).sum();
            Estimate { value: (shares[0] - shares[1]).abs(), variance }
        };
        self.with_rows_below().map(gap).max_by(|a, b| a.value.total_cmp(&b.value))
    }
}
