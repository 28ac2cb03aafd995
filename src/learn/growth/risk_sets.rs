//! Cox's partial likelihood, as a Poisson likelihood whose exposures follow the scores.
//!
//! The *risk set* of a time holds the rows whose duration is at least that long. The baseline hazard at an event's time
//! is the weight of the events there, over the sum of the risk set's hazards. With a row's cumulative baseline hazard as
//! its exposure, the Poisson loss has the very slopes of the partial likelihood.
//!
//! Events at one time count as Efron has it: they happen in turns, and after each turn an equal share of their hazards
//! has left the risk set. Keeping them all in, as Breslow does, would weaken every effect where times are coarse.

use itertools::{Itertools, izip};

use crate::lanes::{exp, ln};
use crate::validate::Outcomes;

/// Within this, no sum of hazards overflows or vanishes.
const LARGEST_SCORE: f64 = 250.0;
/// More events at one time share so many turns.
const MOST_TURNS: f64 = 64.0;

pub struct RiskSets {
    /// By rising duration, each training row as the index of its score, and its weight.
    members: Vec<(u32, f64)>,
    times: Vec<EventTime>,
}

#[derive(Clone, Copy)]
struct EventTime {
    /// The first of `members` that is at risk. Those from there up to `survivor` have their events.
    first: usize,
    survivor: usize,
    /// The weight of the events.
    events: f64,
}

/// What one time adds to the exposures.
#[derive(Clone, Copy, Default)]
struct BaselineStep {
    of_survivors: f64,
    of_events: f64,
}

impl RiskSets {
    pub fn new(outcomes: &Outcomes, weights: &[f64]) -> Self {
        let order = outcomes.by_duration();
        let mut times = Vec::new();
        let mut first = 0;
        for ties in order.chunk_by(|&a, &b| outcomes.exposures[a as usize] == outcomes.exposures[b as usize]) {
            let count = ties.partition_point(|&row| outcomes.has_event(row as usize));
            let events: f64 = ties[..count].iter().map(|&row| weights[row as usize]).sum();
            times.extend((events > 0.0).then_some(EventTime { first, survivor: first + count, events }));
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
        let hazard_of = |members: &[(u32, f64)]| -> f64 {
            members.iter().map(|&(row, weight)| weight * hazards[row as usize]).sum()
        };
        let mut steps = vec![BaselineStep::default(); self.times.len()];
        let (mut loss, mut surviving, mut end) = (0.0, 0.0, self.members.len());
        for (step, time) in steps.iter_mut().zip(&self.times).rev() {
            surviving += hazard_of(&self.members[time.survivor..end]);
            let leaving = hazard_of(&self.members[time.first..time.survivor]);
            let turns = (time.events + 0.5).clamp(1.0, MOST_TURNS) as u32;
            let weight = time.events / f64::from(turns);
            for turn in 1..=turns {
                let share_left = f64::from(turn) / f64::from(turns);
                let hazard = weight / (surviving + share_left * leaving);
                step.of_survivors += hazard;
                step.of_events += share_left * hazard;
                // The weight of the events that are left is divided out, so that a perfect order has the loss 0.
                loss -= weight * ln(f64::from(turn) * hazard);
            }
            (surviving, end) = (surviving + leaving, time.first);
        }

        let mut exposures = vec![0.0; scores.len()];
        let mut add = |members: &[(u32, f64)], exposure: f64| {
            members.iter().for_each(|&(row, weight)| exposures[row as usize] += weight * exposure);
        };
        let mut cumulative = 0.0;
        let ends = self.times.iter().skip(1).map(|time| time.first).chain([self.members.len()]);
        for (step, time, end) in izip!(steps, &self.times, ends) {
            add(&self.members[time.first..time.survivor], cumulative + step.of_events);
            cumulative += step.of_survivors;
            add(&self.members[time.survivor..end], cumulative);
        }
        (exposures, if scores.iter().all(|score| score.abs() <= LARGEST_SCORE) { loss } else { f64::INFINITY })
    }
}
