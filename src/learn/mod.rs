//! A table and a request to a model, with the figures that a user needs to trust it.

mod additive;
mod averages;
mod cpnet;
mod cutoff;
mod evaluation;
mod growth;
mod hypercube;
mod hyperplane;
mod neuron;
mod partition;
mod pipeline;
mod progress;
mod proportionality;
mod recipe;
mod refit;
pub mod request;
mod reversal;
mod risk;
mod rounding;
mod run;
mod sample;
mod segments;
mod split;
mod summary;
mod univariate;
mod unknown;
mod weights;

pub use hyperplane::evidence::{Conflict, Evidence};
pub use pipeline::{
    Adjusted, Effect, Parent, Prepared, RefitParent, ScreenRequest, ScreenedTable, TestedRows, Trained, adjust,
    check_memory, overlap_with_training, screen,
};
pub use progress::{Bounds, LossBounds, Observer, Progress, Scope, StopReason};
pub use request::adjustment::Adjustment;
pub use request::naming::{check_alias_name, check_naming};
pub use request::{Request, Tags};
pub use run::Environment;
pub use summary::TrainingSummary;
pub use univariate::{ScreenedBin, ScreenedColumn};

use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::Rule;
use crate::separate::milp::CbcError;
use run::SearchResult;

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error(transparent)]
    Cbc(#[from] CbcError),
    #[error("The column {0} must appear, by `required` or `bins`, but it has only one value in the training rows.")]
    RequiredIsConstant(String),
    #[error(
        "evaluation.holdout: the rows that are left to train on {0}. Hold out fewer, or part the rows in another way."
    )]
    TooLittleIsLeft(String),
}

impl From<TrainError> for Refusal {
    fn from(error: TrainError) -> Self {
        let code = match error {
            TrainError::Cbc(_) => ErrorCode::SolverFailed,
            TrainError::RequiredIsConstant(_) | TrainError::TooLittleIsLeft(_) => ErrorCode::InvalidParameter,
        };
        Self::new(code, error.to_string())
    }
}

/// What a learner returns. Its rules refer to the sample's columns, and `Sample::model` makes models of them.
struct Fitted {
    rule: Rule,
    /// The rules on the way, in the order found.
    path: Vec<Rule>,
    last: SearchResult,
    evidence: Option<Evidence>,
    /// The conditions that a search of the whole network chose among, in words.
    candidates: Vec<String>,
}
