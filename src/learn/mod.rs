//! A table and a request to a model, with the figures that a user needs to trust it.

mod additive;
mod calendar;
mod cpnet;
mod cutoff;
mod decision;
mod declared;
mod evaluation;
mod evidence;
mod growth;
mod hypercube;
mod hyperplane;
mod inheritance;
mod labels;
mod memory;
mod naming;
mod neuron;
mod plan;
mod prepare;
mod progress;
mod recipe;
mod refit;
pub mod request;
mod risk;
mod roles;
mod rounding;
mod run;
mod sample;
mod settings;
mod split;
mod train;
mod warnings;
mod weights;

pub use evidence::{Conflict, Evidence};
pub use naming::check_naming;
pub use prepare::{Prepared, check_memory, overlap_with_training};
pub use progress::{Bounds, LossBounds, Observer, Progress, Scope, StopReason};
pub use request::{Request, Tags};
pub use run::Environment;
pub use train::Trained;

use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::Rule;
use crate::separate::milp::CbcError;
use run::Searched;

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error(transparent)]
    Cbc(#[from] CbcError),
    #[error("The required column {0} has only one value in the training rows, so no condition can use it.")]
    RequiredIsConstant(String),
}

impl From<TrainError> for Refusal {
    fn from(error: TrainError) -> Self {
        let code = match error {
            TrainError::Cbc(_) => ErrorCode::SolverFailed,
            TrainError::RequiredIsConstant(_) => ErrorCode::InvalidParameter,
        };
        Self::new(code, error.to_string())
    }
}

/// What a learner returns. Its rules refer to the sample's columns, and `Sample::model` makes models of them.
struct Fitted {
    rule: Rule,
    /// The rules on the way, in the order found.
    path: Vec<Rule>,
    last: Searched,
    evidence: Option<Evidence>,
}
