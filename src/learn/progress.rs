//! What a running job tells the world, and how it hears that it must stop.
//!
//! Progress is stored with a job, so a new field needs a default.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::weights::WeightScale;
use crate::diagnostics::quoted;
use crate::separate;

pub trait Observer: Sync {
    fn observe(&self, progress: Progress);
    fn is_cancelled(&self) -> bool;
}

/// The state of one search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Progress {
    /// Since training began.
    pub elapsed_s: f64,
    /// Numbers the job's searches. Within one, the bounds only move toward each other.
    pub search: u32,
    /// The step of growth, or the number of cuts so far.
    pub step: usize,
    /// What the bounds speak of.
    pub scope: Scope,
    /// The class whose card this is, if there are more than two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The fold of the evaluation, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fold: Option<usize>,
    /// The weighted training accuracy of the job's best model so far.
    pub best_accuracy: Option<f64>,
    /// None until the search has an answer.
    pub bounds: Option<Bounds>,
    /// In place of `bounds`, for an additive card and for growth `exact` under `log_loss`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loss_bounds: Option<LossBounds>,
    /// If the search saw only a sample of the training rows: its size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampled_rows: Option<usize>,
    /// For growth `exact`, once it has a good card: the share of all sets of conditions that were tried or ruled out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share_done: Option<f64>,
    /// While the bootstrap runs: the resamples that are done. The bounds are those of the job's own model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resamples: Option<usize>,
    /// Whether the job's whole model is proven to be the best within `scope`, which is then `network` or `hyperplane`.
    /// Only a job's last event has it. For any other search, read its gap.
    pub proven_optimal: bool,
}

impl Progress {
    /// Whether the bounds speak of the job's whole model, and not of a part or of a fold's.
    pub fn is_about_the_model(&self) -> bool {
        matches!(self.scope, Scope::Network | Scope::Hyperplane) && self.fold.is_none() && self.sampled_rows.is_none()
    }

    /// All that the bounds speak of, as sentences. Show it wherever they are shown.
    pub fn covers(&self) -> String {
        let scope = match self.scope {
            Scope::Neuron => "The bounds cover one condition, on this step's row weights, and not the whole model.",
            Scope::Output => {
                "The bounds cover the points and the cut-off for these conditions, on the training rows. \
                 Other conditions may do better."
            }
            Scope::Points => {
                "The bounds cover the points for these ranges, on the training rows: no points, whole or not, that \
                 keep each range within 1,000 log-odds, log-rates or standard deviations add up to a mean loss below \
                 the dual. Other ranges may do better."
            }
            Scope::Hyperplane => {
                "The bounds cover every hyperplane within the job's columns and limits, on the training rows."
            }
            Scope::Network if self.loss_bounds.is_some() => {
                "The bounds cover every card of the stated candidate conditions, within the job's limits on their \
                 number and their points, on the training rows. A card's loss is that at its best scale and intercept, \
                 and bounds within 0.00000001 count as met. Other conditions may do better."
            }
            Scope::Network => {
                "The bounds cover every card of the stated candidate conditions, within the job's limits on their \
                 number and their points, with any cut-off, on the training rows. Other conditions may do better."
            }
            Scope::Cover => "A greedy run of cuts has no dual. Other boxes may do better, also on fewer columns.",
        };
        let class = self.class.as_deref().map(|class| {
            format!(
                " This is only the card for {} against all other classes, at a cut-off that the model does not use, \
                 so they say nothing of the model's errors.",
                quoted(class)
            )
        });
        let fold = self.fold.map(|fold| format!(" This is fold {fold}, whose model is not the job's."));
        let sampled = self.sampled_rows.map(|rows| format!(" This search saw only a sample of {rows} of the rows."));
        [scope.to_owned()].into_iter().chain(sampled).chain(class).chain(fold).collect()
    }
}

/// What a search chooses, and so all that its bounds speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scope {
    /// One condition, on that step's row weights.
    Neuron,
    /// The points, given the conditions.
    Output,
    /// Every hyperplane within `max_features`.
    Hyperplane,
    /// A greedy run of cuts. It bounds nothing, so its dual is that of no errors.
    Cover,
    /// An additive card's points, given its lines.
    Points,
    /// Every CPNet of the stated candidate conditions, within `max_terms` and `max_points`.
    Network,
}

/// The mean log-loss. For an amount it is the mean squared error, for a rate the Poisson deviance for each unit of
/// exposure, and for a time to an event the mean log-loss of Cox's partial likelihood.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct LossBounds {
    /// An additive card's, by its printed risks or by the curve behind them, whichever is more. A network's, at its
    /// best scale and intercept.
    pub primal: f64,
    /// Nothing within the search's scope has a lower one.
    pub dual: f64,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Bounds {
    /// The weighted accuracy of the best answer found.
    pub primal: f64,
    /// The most that the search can still reach.
    pub dual: f64,
    /// The dual less the primal.
    pub gap: f64,
    /// The weighted errors of the best answer found.
    pub primal_errors: f64,
    /// No answer has fewer.
    pub dual_errors: f64,
}

impl Bounds {
    pub(super) fn scaled(bounds: separate::Bounds, scale: WeightScale) -> Self {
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

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// The algorithm ended by itself. That is no claim of a proof.
    Converged,
    /// The last search's bounds came within the tolerance.
    Tolerance,
    /// The time ran out, and the model is the best so far.
    TimeLimit,
    /// It was cancelled, and the model is the best so far.
    Cancelled,
}
