//! How far rows that come in groups, such as one patient's visits, tell less than as many independent rows.

use std::collections::BTreeMap;

use super::test_set::TestSet;
use crate::model::{Definition, Predicted};

/// The errors of predictions, added up by group. Several models may add to them, each on its own rows.
#[derive(Default)]
pub struct GroupedErrors {
    /// By the bits of the group's value.
    sums: BTreeMap<u64, f64>,
    /// The sum of the rows' squared errors.
    squares: f64,
}

impl GroupedErrors {
    /// `group_of` gives a test row's group.
    pub fn add(&mut self, model: &Definition, test: &TestSet, group_of: impl Fn(usize) -> f64) {
        test.for_each_answer(model, |row, verdict, probabilities| {
            let error = match verdict.predicted {
                Predicted::Amount(estimate) => test.outcomes.amounts[row] - estimate.value,
                Predicted::Rate(rate) => test.outcomes.amounts[row] - rate * test.outcomes.exposures[row],
                // The error of the risk by the last horizon. A row that was censored before has none.
                Predicted::Survival { .. } => {
                    let last = probabilities.len() - 1;
                    match (test.outcomes.exposures[row] < model.target.horizons()[last], test.outcomes.has_event(row)) {
                        (true, true) => 1.0 - probabilities[last],
                        (true, false) => 0.0,
                        (false, _) => -probabilities[last],
                    }
                }
                Predicted::Class(predicted) => {
                    let class = model.target.positive().unwrap_or(predicted);
                    f64::from(test.outcomes.labels[row] as usize == class) - probabilities[class]
                }
            };
            let size = test.weights.sum(row);
            *self.sums.entry((group_of(row) + 0.0).to_bits()).or_default() += size.weight * error;
            self.squares += size.squared * error * error;
        });
    }

    /// The *design effect*: the variance of the errors' sum where a group's rows err together, over that where each
    /// errs alone. It is at least 1.
    pub fn design_effect(&self) -> f64 {
        (self.sums.values().map(|sum| sum * sum).sum::<f64>() / self.squares).max(1.0)
    }
}
