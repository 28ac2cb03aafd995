//! A job from its request to its model. `prepare` checks the request into a `plan`, and `train` carries that out.
//! `adjust` changes a finished model without training, and `screen` rates a table's columns one by one.

mod adjust;
mod adjust_figures;
mod adjust_rows;
mod censoring;
mod memory;
mod plan;
mod prepare;
mod recalibration;
mod refitting;
mod screen;
mod stability;
mod suspect_codes;
mod train;
mod warnings;

pub use adjust::{Adjusted, adjust};
pub use adjust_figures::Effect;
pub use adjust_rows::Parent;
pub use prepare::{Prepared, check_memory, overlap_with_training};
pub use refitting::RefitParent;
pub use screen::{ScreenRequest, ScreenedTable, screen};
pub use train::{TestedRows, Trained};
