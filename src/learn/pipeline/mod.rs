//! A job from its request to its model. `prepare` checks the request into a `plan`, and `train` carries that out.

mod memory;
mod plan;
mod prepare;
mod train;
mod warnings;

pub use prepare::{Prepared, check_memory, overlap_with_training};
pub use train::Trained;
