//! What a model keeps of how its training ended, since its job may be deleted.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::learn::{StopReason, Trained};

/// The bounds of the last search behind a model. It is stored, so a new field needs a default.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Proof {
    pub stop_reason: StopReason,
    pub measure: Measure,
    /// What the model reaches on its training rows.
    pub primal: f64,
    /// The best that any answer within `covers` can reach.
    pub dual: f64,
    /// Whether no whole model within `covers` does better.
    pub proven_optimal: bool,
    /// All that the bounds speak of.
    pub covers: String,
    /// For growth `exact`: the conditions that it chose among. The bounds cover no others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    /// Whether it came in a file whose checksum does not cover it. It is then no proof, but only what that file says.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unverified: bool,
}

/// A weighted accuracy, or the mean loss of a job's `loss_bounds`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ProofMeasure)]
pub enum Measure {
    Accuracy,
    Loss,
}

impl Proof {
    pub(super) fn new(trained: &Trained) -> Option<Self> {
        let last = &trained.progress;
        let by_loss = last.loss_bounds.map(|bounds| (Measure::Loss, bounds.primal, bounds.dual));
        let (measure, primal, dual) =
            last.bounds.map(|bounds| (Measure::Accuracy, bounds.primal, bounds.dual)).or(by_loss)?;
        Some(Self {
            stop_reason: trained.stop_reason,
            measure,
            primal,
            dual,
            proven_optimal: last.proven_optimal,
            covers: last.covers(),
            candidates: trained.candidates.clone(),
            is_unverified: false,
        })
    }

    /// Whether a search could have ended so.
    pub(super) fn is_consistent(&self) -> bool {
        let are_in_order = match self.measure {
            Measure::Accuracy => 0.0 <= self.primal && self.primal <= self.dual && self.dual <= 1.0,
            Measure::Loss => 0.0 <= self.dual && self.dual <= self.primal,
        };
        are_in_order && (!self.proven_optimal || self.primal == self.dual)
    }
}
