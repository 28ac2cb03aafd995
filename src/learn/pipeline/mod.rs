//! A job from its request to its model. `prepare` checks the request into a `plan`, and `train` carries that out.
//! `adjust` changes a finished model without training.

mod adjust;
mod adjust_rows;
mod censoring;
mod memory;
mod plan;
mod prepare;
mod refitting;
mod suspect_codes;
mod train;
mod warnings;

pub use adjust::{Adjusted, Effect, adjust};
pub use adjust_rows::Parent;
pub use prepare::{Prepared, check_memory, overlap_with_training};
pub use refitting::RefitParent;
pub use train::Trained;
