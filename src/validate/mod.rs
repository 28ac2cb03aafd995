//! The figures of a model on labelled rows. Nothing here knows how the model was trained.

mod amounts;
mod calibration;
mod comparison;
mod dependence;
mod drift;
mod figures;
mod groups;
mod held_out;
mod interval;
mod lines;
mod measurement;
mod metrics;
mod overlap;
mod ranking;
mod refused;
mod rows;
mod screening;
mod test_set;
mod weights;

pub use amounts::RegressionFigures;
pub use calibration::{Calibration, CalibrationBand};
pub use comparison::{Differences, check_comparable, compare};
pub use dependence::GroupedErrors;
pub use drift::{Bin, ColumnDrift, Distribution, ScoreDrift, SlotHits, Slots};
pub use figures::{Counts, Figures};
pub use groups::{GroupEvaluation, by_group};
pub use held_out::{HeldOut, HeldOutPrediction};
pub use interval::Mean;
pub use lines::{LineFigures, by_line};
pub use measurement::{Measured, Measurement};
pub use metrics::{ChosenColumn, Evaluated, Fold, Method, Metrics, Size};
pub use overlap::{Overlap, RowDigest};
pub use rows::WeightColumn;
pub use screening::{Cutoff, Screening};
pub use test_set::{TestSchema, TestSet};
pub use weights::{RowWeights, WeightKind, WeightSum};
