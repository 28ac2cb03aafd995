//! The best hyperplane for weighted examples under 0-1 loss, with bounds.
//!
//! Weights are integers, so bounds compare exactly. A coordinate stands for its shortest decimal, so examples that are
//! collinear in decimal are collinear here. Floating point guides each search, but a dual bound is raised only after an
//! error bound or an exact check.
//!
//! - [`plane`] finds the best line over all pairs of features.
//! - [`tree`] takes any number of features, by branch and bound on conflicts.
//! - [`milp`] solves the same problem by the CPNet paper's method, on CBC.
//! - [`network`] solves another: the best few conditions with whole points, for the errors or for the log-loss.

mod anneal;
mod exact;
mod examples;
pub mod logistic;
pub mod margin;
pub mod milp;
pub mod network;
pub mod plane;
mod search;
pub mod tree;
mod vector;
mod warm_start;

pub use examples::{Examples, Hyperplane, Separator};
pub use search::{Bounds, Monitor, Outcome, Termination, Weight};

#[cfg(test)]
mod tests;
