//! The stored form of a model, and the scoring of a batch.
//!
//! A model holds only the numbers that it prints. A row is one `f64` for each of its features.
//! Sums run left to right, without fused multiply-add.

mod boxes;
mod card;
mod check;
mod compatibility;
mod contribution;
mod decision;
mod definition;
mod editing;
mod exposure;
mod feature;
mod grades;
mod grading;
mod input;
mod labels;
mod linear;
mod reason_codes;
mod risk;
mod scoring;
mod size;
mod target;
mod unknown;
mod unknown_gains;
mod unknown_policy;
mod verdict;

pub use boxes::{Axis, BoxShape, Boxes, Hypercube, Side};
pub use card::{
    AmountOutput, Attribute, Bound, Card, Characteristic, ClassRisks, Comparison, Condition, Edge, HorizonCutoff,
    HorizonRisk, Indicator, MOST_OTHER_LEVELS, Margin, Neuron, Output, RateBand, RateTable, RiskTable, Scaling,
    Softmax, Span, SurvivalBand, SurvivalTable, Term, Unit, When, read_bound, tabulate,
};
pub use check::MOST_SPECIAL_VALUES;
pub use contribution::Contribution;
pub use decision::{Aim, Costs};
pub use definition::{Basis, Definition, FORMAT_VERSION, Recalibration, Rule};
pub use exposure::Exposure;
pub use feature::{FEW_ROWS, Feature};
pub use grades::Grade;
pub use input::{Input, WeightedInput, weighted_sum};
pub use labels::{ColumnLabel, ColumnLabels};
pub use linear::Linear;
pub use reason_codes::{Baseline, Factor, Outcome};
pub use risk::{Band, Risk, ScoreBand, band_at};
pub use scoring::{Answer, ScoredRow, Scorer, Scores, ScoringOptions};
pub use target::{MOST_HORIZONS, Survival, Target, class_of, label_key};
pub use unknown_policy::UnknownPolicy;
pub use verdict::{Estimate, Predicted, Verdict};
