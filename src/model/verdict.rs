//! The answer of any kind of rule.

use super::{Risk, Target};

/// What a model says of one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub predicted: Predicted,
    /// A card's total, or a hyperplane's sum.
    pub score: Option<f64>,
    /// The training rows on which the probabilities or the interval rest.
    pub support: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Predicted {
    Class(usize),
    Amount(Estimate),
    /// The answer's probabilities are the risks by each horizon. Only a model with a `decision` flags rows.
    Survival {
        is_flagged: Option<bool>,
    },
    /// For one unit of exposure.
    Rate(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// The lowest and the highest true value that is expected.
    pub interval: [f64; 2],
}

impl Verdict {
    /// For a rule of two classes. It writes both probabilities, from the positive class's `risk`.
    #[inline]
    pub(super) fn binary(
        target: &Target,
        is_positive: bool,
        score: f64,
        risk: &Risk,
        probabilities: &mut [f64],
    ) -> Self {
        let [negative, positive] = target.sides();
        probabilities[positive] = risk.probability();
        probabilities[negative] = risk.complement();
        let predicted = Predicted::Class(if is_positive { positive } else { negative });
        Self { predicted, score: Some(score), support: risk.rows }
    }

    pub fn class(&self) -> Option<usize> {
        if let Predicted::Class(class) = self.predicted { Some(class) } else { None }
    }

    /// The amount or the rate.
    pub fn value(&self) -> Option<f64> {
        match self.predicted {
            Predicted::Amount(Estimate { value, .. }) | Predicted::Rate(value) => Some(value),
            Predicted::Class(_) | Predicted::Survival { .. } => None,
        }
    }

    /// For a time to an event, if the model has a `decision`.
    pub fn is_flagged(&self) -> Option<bool> {
        if let Predicted::Survival { is_flagged } = self.predicted { is_flagged } else { None }
    }

    pub fn estimate(&self) -> Option<Estimate> {
        if let Predicted::Amount(estimate) = self.predicted { Some(estimate) } else { None }
    }
}
