//! A run of threshold neurons on one column, with evenly spaced thresholds and one shared weight.

use crate::decimal;
use crate::model::{Comparison, Condition, Term};

pub const MOST_RUNGS: usize = 100;

/// Counts the full steps by which a value lies beyond `from`, up to `rungs`.
#[derive(Clone, Debug, PartialEq)]
pub struct Ladder {
    plan: LadderPlan,
    /// Each rung's value, from the first. They are worked out in decimals, so that a pencil meets the same ones.
    thresholds: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LadderPlan {
    pub feature: usize,
    /// For a date, in days from 1970, for a time in seconds, and for an ordered category in ranks.
    pub from: f64,
    /// Negative for a ladder that counts the steps under `from`.
    pub step: f64,
    pub rungs: usize,
    /// The count for a missing value.
    pub if_missing: usize,
    /// The count for each of the feature's special values.
    pub if_special: Vec<SpecialCount>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpecialCount {
    pub value: f64,
    pub count: usize,
}

impl From<LadderPlan> for Ladder {
    fn from(plan: LadderPlan) -> Self {
        let thresholds = (1..=plan.rungs.min(MOST_RUNGS)).map_while(|rung| plan.rung(rung)).collect();
        Self { plan, thresholds }
    }
}

impl std::ops::Deref for Ladder {
    type Target = LadderPlan;

    fn deref(&self) -> &LadderPlan {
        &self.plan
    }
}

impl LadderPlan {
    /// The value that lies so many steps beyond `from`, unless it takes more digits than a double keeps.
    pub fn rung(&self, steps: usize) -> Option<f64> {
        decimal::stepped(self.from, self.step, steps)
    }

    pub fn rises(&self) -> bool {
        self.step > 0.0
    }
}

impl Ladder {
    pub fn thresholds(&self) -> &[f64] {
        &self.thresholds
    }

    /// The rungs that a cell reaches. `amount` is as [`Field::amount`](crate::table::Field::amount) gives it.
    #[inline]
    pub fn count(&self, cell: f64, amount: f64) -> usize {
        match amount.is_nan() {
            false if self.rises() => self.thresholds.iter().filter(|&&threshold| amount >= threshold).count(),
            false => self.thresholds.iter().filter(|&&threshold| amount <= threshold).count(),
            true if cell.is_nan() => self.if_missing,
            true => self.if_special.iter().find(|special| special.value == cell).map_or(0, |special| special.count),
        }
    }

    /// One for each rung.
    pub fn conditions(&self) -> Vec<Condition> {
        let rung = |(&threshold, number): (&f64, usize)| Condition::Threshold {
            terms: vec![Term { feature: self.feature, coefficient: 1.0 }],
            comparison: if self.rises() { Comparison::AtLeast } else { Comparison::AtMost },
            threshold,
            or_missing: self.if_missing >= number,
            or_special: self.if_special.iter().filter(|own| own.count >= number).map(|own| own.value).collect(),
        };
        self.thresholds.iter().zip(1..).map(rung).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(from: f64, step: f64, value: f64) -> usize {
        let plan = LadderPlan { feature: 0, from, step, rungs: 5, if_missing: 2, if_special: Vec::new() };
        Ladder::from(plan).count(value, value)
    }

    #[test]
    fn a_value_on_a_rung_has_reached_it() {
        // In doubles, 3 * 0.1 is more than 0.3, and (0.7 - 0.1) / 0.2 is less than 3.
        assert_eq!([count(0.0, 0.1, 0.3), count(0.1, 0.2, 0.7), count(1.0, -0.1, 0.7)], [3, 3, 3]);
        assert_eq!([0.29, 99.0, -1.0, f64::NAN].map(|value| count(0.0, 0.1, value)), [2, 5, 0, 2]);
    }
}
