//! What a running job tells the world, and how it hears that it must stop.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::weights::Scale;
use crate::separate;

pub trait Observer: Sync {
    fn observe(&self, progress: Progress);
    fn is_cancelled(&self) -> bool;
}

/// The state of one search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub elapsed_s: f64,
    /// Numbers the job's searches. Within one, the bounds only move toward each other.
    pub search: u32,
    /// The step of growth, or the number of cuts so far.
    pub step: usize,
    pub scope: Scope,
    /// The class whose card this is, if there are more than two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The fold of the evaluation, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fold: Option<usize>,
    /// The weighted training accuracy of the job's best model so far.
    pub best_accuracy: Option<f64>,
    pub bounds: Option<Bounds>,
    /// Whether the bounds have met, which proves the best answer within `scope` and no more.
    pub proven_optimal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// One condition, on that step's row weights.
    Neuron,
    /// The points, given the conditions.
    Output,
    Hyperplane,
    /// This greedy run of cuts.
    Cover,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Bounds {
    /// The weighted accuracy of the best answer found.
    pub primal: f64,
    /// The most that the search can still reach.
    pub dual: f64,
    pub gap: f64,
    pub primal_errors: f64,
    pub dual_errors: f64,
}

impl Bounds {
    pub(super) fn scaled(bounds: separate::Bounds, scale: Scale) -> Self {
        // Whole weights give whole errors; the rest lose only the digits that dividing made up.
        let errors = |weight| crate::decimal::round_to_digits(weight as f64 / scale.per_unit, 13);
        Self {
            primal: scale.accuracy(bounds.primal),
            dual: scale.accuracy(bounds.dual),
            gap: bounds.gap() as f64 / scale.total.max(1) as f64,
            primal_errors: errors(bounds.primal),
            dual_errors: errors(bounds.dual),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    /// The algorithm ended by itself. That is no claim of a proof.
    Converged,
    Tolerance,
    TimeLimit,
    Cancelled,
}
