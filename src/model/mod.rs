//! The stored form of a model, and the scoring of a batch.
//!
//! A model holds only the numbers that it prints. A row is one `f64` for each of its features.
//! Sums run left to right, without fused multiply-add.

mod additive;
mod boxes;
mod cells;
mod characteristic;
mod check;
mod classes;
mod condition;
mod contrast;
mod contribution;
mod decision;
mod definition;
mod grounds;
mod input;
mod ladder;
mod line;
mod linear;
mod mending;
mod scale;
mod schedule;
mod scorecard;
mod scoring;
mod size;
mod verdict;

pub use additive::{Additive, Margin, Output, RiskCurve, Softmax, Tariff};
pub use boxes::{Axis, BoxShape, Boxes, Hypercube, Side};
pub use cells::{Cells, Feature, OneCell, Row};
pub use characteristic::{Attribute, Characteristic};
pub use check::MOST_SPECIAL_VALUES;
pub use classes::{class_of, label_key};
pub use condition::{Comparison, Condition, Term};
pub use contribution::Contribution;
pub use decision::{Aim, Costs};
pub use definition::{Basis, Definition, FORMAT_VERSION, RiskCard, Rule};
pub use grounds::{Factor, Outcome};
pub use input::{Input, WeightedInput, weighted_sum};
pub use ladder::{Ladder, LadderPlan, MOST_RUNGS, SpecialCount};
pub use line::{Line, Test, total_range};
pub use linear::Linear;
pub use scale::{Scale, Scaling};
pub use schedule::{Climb, Edge, Entry, Schedule, Span};
pub use scorecard::{Band, ClassCard, Item, PerClass, Risk, Scorecard, Tally, risk_at};
pub use scoring::{Answer, ScoredRow, Scorer, Scores, ScoringOptions};
pub use verdict::{Estimate, Predicted, Verdict};
