//! A job's progress, as the API shows it.

use serde::Serialize;
use utoipa::ToSchema;

use crate::learn::{Bounds, LossBounds, Progress, Scope};

/// The state of one search.
#[derive(Serialize, ToSchema)]
#[schema(as = Progress)]
pub struct ProgressView {
    elapsed_s: f64,
    /// Numbers the job's searches. Within one, the bounds only move toward each other.
    search: u32,
    /// The step of growth, or the number of cuts so far.
    step: usize,
    scope: Scope,
    /// The class whose card this is, if there are more than two.
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<String>,
    /// The fold of the evaluation, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    fold: Option<usize>,
    /// The weighted training accuracy of the job's best model so far.
    best_accuracy: Option<f64>,
    bounds: Option<BoundsView>,
    /// For an additive card, in place of `bounds`.
    #[serde(skip_serializing_if = "Option::is_none")]
    loss_bounds: Option<LossBoundsView>,
    /// If the search saw only a sample of the training rows: its size.
    #[serde(skip_serializing_if = "Option::is_none")]
    sampled_rows: Option<usize>,
    /// Whether the bounds have met, which proves the best answer within `scope` and no more. A greedy cover and
    /// one card of several prove nothing about a model, and never have it.
    proven_optimal: bool,
    /// All that the bounds speak of, for people.
    covers: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Bounds)]
struct BoundsView {
    /// The weighted accuracy of the best answer found.
    primal: f64,
    /// The most that the search can still reach.
    dual: f64,
    gap: f64,
    primal_errors: f64,
    dual_errors: f64,
}

/// The mean log-loss, or for an amount the mean squared error.
#[derive(Serialize, ToSchema)]
#[schema(as = LossBounds)]
struct LossBoundsView {
    /// The card's, by its printed numbers.
    primal: f64,
    /// No points for the same lines have a lower one.
    dual: f64,
}

impl From<Progress> for ProgressView {
    fn from(progress: Progress) -> Self {
        Self {
            covers: progress.covers(),
            elapsed_s: progress.elapsed_s,
            search: progress.search,
            step: progress.step,
            scope: progress.scope,
            class: progress.class,
            fold: progress.fold,
            best_accuracy: progress.best_accuracy,
            bounds: progress.bounds.map(Into::into),
            loss_bounds: progress.loss_bounds.map(|LossBounds { primal, dual }| LossBoundsView { primal, dual }),
            sampled_rows: progress.sampled_rows,
            proven_optimal: progress.proven_optimal,
        }
    }
}

impl From<Bounds> for BoundsView {
    fn from(bounds: Bounds) -> Self {
        Self {
            primal: bounds.primal,
            dual: bounds.dual,
            gap: bounds.gap,
            primal_errors: bounds.primal_errors,
            dual_errors: bounds.dual_errors,
        }
    }
}
