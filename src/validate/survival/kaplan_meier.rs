//! The share of the rows that have their event by some time, allowing for those that were censored before.

use super::follow_up::{FollowUp, Subject};
use crate::validate::interval::Z;
use crate::validate::weights::WeightSum;

/// The estimate for some rows at one time.
#[derive(Clone, Copy)]
pub struct KaplanMeier {
    /// The rows whose duration is at least that time.
    pub at_risk: usize,
    survival: f64,
    /// Greenwood's variance of the logarithm of `survival`.
    variance: f64,
    /// The weight of the rows at risk, over that of a typical one.
    effective_rows: f64,
}

#[derive(Clone, Copy, Default)]
struct Running {
    at_risk: WeightSum,
    /// The weight of the events at the present time, which still count as at risk.
    events: f64,
    survival: f64,
    variance: f64,
}

impl KaplanMeier {
    /// None if all rows were censored before that time.
    pub fn risk(self) -> Option<f64> {
        (self.at_risk > 0 || self.survival == 0.0).then_some(1.0 - self.survival)
    }

    /// The number of uncensored rows that would make the risk as sure.
    pub fn equivalent_rows(self) -> f64 {
        let by_greenwood = (1.0 - self.survival) / (self.survival * self.variance);
        if by_greenwood.is_normal() { by_greenwood } else { self.effective_rows }
    }

    /// The 95% interval on the log-log scale. Without any event, it is the exact one for the rows at risk.
    pub fn interval(self, repeats: f64) -> Option<[f64; 2]> {
        let spread = Z * (self.variance * repeats).sqrt() / -self.survival.ln();
        match self.risk()? {
            0.0 => Some([0.0, 1.0 - 0.025_f64.powf(repeats / self.effective_rows)]),
            _ if self.survival == 0.0 => None,
            _ => Some([-spread, spread].map(|side| 1.0 - self.survival.powf(side.exp()))),
        }
        .filter(|ends| ends.iter().all(|end| end.is_finite()))
    }
}

impl FollowUp {
    /// For each of so many parts of the rows, the estimate at each of the rising `times`. `part_of` takes a row's group.
    pub fn kaplan_meier(&self, parts: usize, part_of: impl Fn(u32) -> usize, times: &[f64]) -> Vec<Vec<KaplanMeier>> {
        let mut running = vec![Running { survival: 1.0, ..Running::default() }; parts];
        let counts = |own: &&Subject| own.size.weight > 0.0;
        self.0.iter().filter(counts).for_each(|own| running[part_of(own.group)].at_risk += own.size);
        let mut estimates = vec![Vec::with_capacity(times.len()); parts];
        let mut by_time = self.0.chunk_by(|a, b| a.time == b.time).peekable();
        for &time in times {
            let mut pass = |running: &mut [Running], is_passed: &dyn Fn(f64) -> bool| {
                while let Some(ties) = by_time.next_if(|ties| is_passed(ties[0].time)) {
                    for own in ties.iter().filter(|own| own.has_event) {
                        running[part_of(own.group)].events += own.size.weight;
                    }
                    for own in ties.iter().filter(counts) {
                        running[part_of(own.group)].leave(own.size);
                    }
                }
            };
            pass(&mut running, &|own| own < time);
            let at_risk: Vec<WeightSum> = running.iter().map(|own| own.at_risk).collect();
            pass(&mut running, &|own| own == time);
            for ((estimates, own), at_risk) in estimates.iter_mut().zip(&running).zip(at_risk) {
                let Running { survival, variance, .. } = *own;
                estimates.push(KaplanMeier {
                    at_risk: at_risk.rows,
                    survival,
                    variance,
                    effective_rows: at_risk.effective_rows(),
                });
            }
        }
        estimates
    }
}

impl Running {
    /// Takes a row from those at risk. The first to leave at some time accounts for all events at that time.
    fn leave(&mut self, size: WeightSum) {
        let WeightSum { rows, weight, squared } = self.at_risk;
        let events = std::mem::take(&mut self.events);
        if events > 0.0 {
            // What is left of the weight after many subtractions may be off by rounding.
            let hazard = if events > weight * (1.0 - 1e-9) { 1.0 } else { events / weight };
            self.survival *= 1.0 - hazard;
            self.variance += hazard / (1.0 - hazard) / self.at_risk.effective_rows();
        }
        self.at_risk =
            WeightSum { rows: rows - size.rows, weight: weight - size.weight, squared: squared - size.squared };
    }
}
