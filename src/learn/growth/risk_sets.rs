//! Cox's partial likelihood, as a Poisson likelihood whose exposures follow the scores.
//!
//! The *risk set* of a time holds the rows whose duration is at least that long. Breslow's baseline hazard at an
//! event's time is the weight of the events there, over the sum of the risk set's hazards. With a row's cumulative
//! baseline hazard as its exposure, the Poisson loss has the very slopes of the partial likelihood.

use itertools::Itertools;

use super::lanes::{exp, ln};
use crate::validate::Outcomes;

/// Within this, no sum of hazards overflows or vanishes.
const LARGEST_SCORE: f64 = 250.0;

pub struct RiskSets {
    /// By rising duration, each training row as the index of its score, and its weight.
    members: Vec<(u32, f64)>,
    /// For each time with an event: the first of `members` that is at risk, and the weight of the events.
    times: Vec<(usize, f64)>,
}

impl RiskSets {
    pub fn new(outcomes: &Outcomes, weights: &[f64]) -> Self {
        let order = outcomes.by_duration();
        let mut times = Vec::new();
        let mut first = 0;
        for ties in order.chunk_by(|&a, &b| outcomes.exposures[a as usize] == outcomes.exposures[b as usize]) {
            let events = ties.iter().map(|&row| row as usize).take_while(|&row| outcomes.has_event(row));
            let events: f64 = events.map(|row| weights[row]).sum();
            times.extend((events > 0.0).then_some((first, events)));
            first += ties.len();
        }
        Self { members: order.iter().map(|&row| (row, weights[row as usize])).collect(), times }
    }

    /// The same sets, where the rows that were merged into one share its score.
    pub fn merged(&self, merged_of_row: &[u32]) -> Self {
        let members = self.members.iter().map(|&(row, weight)| (merged_of_row[row as usize], weight));
        Self { members: members.collect(), times: self.times.clone() }
    }

    /// For each score, the weighted sum of its rows' exposures. With it comes the loss, apart from the events' own
    /// scores, which is infinite if the scores lie too far out to be rated.
    pub fn exposures(&self, scores: &[f64]) -> (Vec<f64>, f64) {
        let hazards = scores.iter().map(|score| exp(score.clamp(-LARGEST_SCORE, LARGEST_SCORE))).collect_vec();
        let mut steps = vec![0.0; self.times.len()];
        let (mut at_risk, mut end) = (0.0, self.members.len());
        for (step, &(first, events)) in steps.iter_mut().zip(&self.times).rev() {
            at_risk +=
                self.members[first..end].iter().map(|&(row, weight)| weight * hazards[row as usize]).sum::<f64>();
            (*step, end) = (events / at_risk, first);
        }
        // The events' own weight is divided out, so that a perfect order of the rows has the loss 0.
        let loss: f64 = steps.iter().zip(&self.times).map(|(step, (_, events))| -events * ln(*step)).sum();

        let mut exposures = vec![0.0; scores.len()];
        let mut cumulative = 0.0;
        let ends = self.times.iter().skip(1).map(|(first, _)| *first).chain([self.members.len()]);
        for (step, (first, _), end) in itertools::izip!(steps, &self.times, ends) {
            cumulative += step;
            self.members[*first..end].iter().for_each(|&(row, weight)| exposures[row as usize] += weight * cumulative);
        }
        (exposures, if scores.iter().all(|score| score.abs() <= LARGEST_SCORE) { loss } else { f64::INFINITY })
    }
}
