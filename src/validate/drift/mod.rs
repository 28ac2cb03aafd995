//! Drift: how the rows that a model scores differ from those that it was trained on. It needs no labels.
//!
//! Rows are counted in fine slots, which follow from the model alone. So counting needs no reference, and counts from
//! any day and any replica add up. Slots are merged into bins only when two distributions are compared.

mod counting;
mod edges;
mod slots;
mod stability;

pub use counting::{Distribution, SlotHits};
pub use slots::Slots;
pub use stability::{Bin, ColumnDrift, ScoreDrift};
