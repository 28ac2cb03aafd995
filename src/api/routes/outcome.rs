//! Whether a job gave a model that can be used, in one word.

use serde::Serialize;
use utoipa::ToSchema;

use crate::diagnostics::WarningCode::{
    ConstantModel, EvaluationIncomplete, NoBetterThanChance, NoBetterThanMajority, NoBetterThanMean,
};
use crate::learn::{Progress, Scope, StopReason};
use crate::store::Job;

/// What came of a job. Only `usable` needs no look by a person.
#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = JobOutcome)]
pub enum Outcome {
    /// Training ended, or was only still at its proof. The model tells rows apart, also on unseen ones if any were tested.
    Usable,
    /// The time limit or a cancel ended the training or the evaluation early.
    CutShort,
    /// The model gives every row the same answer, or does no better than chance on unseen rows.
    Uninformative,
    /// The job failed, or was cancelled before it had a model.
    NoModel,
}

impl Outcome {
    /// `None` until the job has ended.
    pub fn new(job: &Job) -> Option<Self> {
        let summary = &job.summary;
        let has_warned = |codes: &[_]| summary.warnings.iter().any(|warning| codes.contains(&warning.code));
        let was_stopped = matches!(summary.stop_reason, Some(StopReason::TimeLimit | StopReason::Cancelled));
        let lacks_figures = has_warned(&[EvaluationIncomplete]);
        job.status.has_ended().then(|| match summary.model_id {
            None => Self::NoModel,
            Some(_) if was_stopped && (lacks_figures || !summary.progress.as_ref().is_some_and(is_proving)) => {
                Self::CutShort
            }
            Some(_) if has_warned(&[ConstantModel, NoBetterThanChance, NoBetterThanMajority, NoBetterThanMean]) => {
                Self::Uninformative
            }
            Some(_) => Self::Usable,
        })
    }
}

/// A search for the best whole model finds a good one first, and may then spend any time on its dual.
fn is_proving(progress: &Progress) -> bool {
    match progress.scope {
        Scope::Network => progress.share_done.is_some(),
        Scope::Hyperplane => progress.bounds.is_some_and(|bounds| bounds.dual_errors > 0.0),
        Scope::Neuron | Scope::Output | Scope::Cover | Scope::Points => false,
    }
}
