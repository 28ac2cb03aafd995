//! Rows in the order of their durations, which every figure of a time to an event walks through.

use crate::validate::outcomes::Outcomes;
use crate::validate::weights::{RowWeights, WeightSum};

/// One row, followed until its event or until it was censored.
#[derive(Clone, Copy)]
pub struct Subject {
    pub time: f64,
    pub has_event: bool,
    /// The set of rows that it belongs to, such as those with one score.
    pub group: u32,
    pub size: WeightSum,
}

/// By rising time. Among equal times the events come first, since a row that is censored at an event's time outlives it.
#[derive(Clone, Default)]
pub struct FollowUp(pub Vec<Subject>);

impl FollowUp {
    /// It has one subject for each of `Outcomes::by_duration`.
    pub fn new(outcomes: &Outcomes, weights: &RowWeights, group_of: impl Fn(usize) -> u32) -> Self {
        let subject = |row: usize| Subject {
            time: outcomes.exposures[row],
            has_event: outcomes.has_event(row),
            group: group_of(row),
            size: weights.sum(row),
        };
        Self(outcomes.by_duration().iter().map(|&row| subject(row as usize)).collect())
    }

    /// Adds other rows, and keeps the order.
    pub fn merge(&mut self, other: Self) {
        if self.0.is_empty() {
            *self = other;
            return;
        }
        self.0.extend(other.0);
        // The stable sort only has to merge two sorted runs.
        self.0.sort_by(|a, b| a.time.total_cmp(&b.time).then(b.has_event.cmp(&a.has_event)));
    }

    /// The runs of events at one time, and of censored rows at one time.
    pub fn ties(&self) -> impl DoubleEndedIterator<Item = &[Subject]> {
        self.0.chunk_by(|a, b| a.time == b.time && a.has_event == b.has_event)
    }

    /// Visits each row whose outcome at the horizon is known, with whether it had its event by then, and with a size
    /// that also stands for the rows like it that were censored earlier. That is weighting by the inverse probability of
    /// censoring, which is estimated by Kaplan and Meier's method.
    pub fn for_each_known(&self, horizon: f64, mut visit: impl FnMut(&Subject, bool, WeightSum)) {
        let mut at_risk: f64 = self.0.iter().map(|own| own.size.weight).sum();
        let mut uncensored = 1.0;
        for ties in self.ties() {
            let is_past = ties[0].time > horizon;
            let weight: f64 = ties.iter().map(|own| own.size.weight).sum();
            // A row that is censored at the horizon itself is known to have reached it without an event.
            if ties[0].has_event || ties[0].time >= horizon {
                for own in ties.iter().filter(|own| own.size.weight > 0.0) {
                    let size = WeightSum::new(own.size.rows, own.size.weight / uncensored);
                    visit(own, own.has_event && !is_past, size);
                }
            } else if weight > 0.0 {
                uncensored *= (1.0 - weight / at_risk).max(1e-12);
            }
            at_risk -= weight;
        }
    }

    /// Whether some row was followed up to this time, or the last ones had their events. If not, the risk by then is
    /// unknown.
    pub fn reaches(&self, time: f64) -> bool {
        self.0.iter().rfind(|own| own.size.weight > 0.0).is_some_and(|last| last.time >= time || last.has_event)
    }
}
