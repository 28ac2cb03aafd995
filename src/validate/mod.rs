//! The figures of a model on labelled rows. Nothing here knows how the model was trained.

mod amounts;
mod figures;
mod measurement;
mod metrics;
mod overlap;
mod test_set;

pub use amounts::RegressionFigures;
pub use figures::{Counts, Figures};
pub use measurement::{Measured, Measurement};
pub use metrics::{Evaluated, Method, Metrics, Size};
pub use overlap::overlap;
pub use test_set::{Reading, RowWeights, TestSet, are_repeats};
