//! The decision curve of Vickers and Elkin (2006): what acting on a model gains, at each threshold of risk.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ranking::{Ranking, Sides, both};

/// They lie close together where the risks of rare outcomes do.
const THRESHOLDS: [f64; 24] = [
    0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.075, 0.1, 0.125, 0.15, 0.175, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45,
    0.5, 0.6, 0.7, 0.8, 0.9,
];

/// The cases that are acted on, less the false alarms times the threshold's odds, as a share of all rows. Acting on
/// no row has the net benefit 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct NetBenefit {
    /// The risk from which acting is worth its harm.
    pub threshold: f64,
    /// Of acting on the rows whose risk is that or more.
    pub model: f64,
    /// Of acting on all rows.
    pub all: f64,
}

/// `rankings` has one for each model that scored some of the rows.
pub(super) fn decision_curve(rankings: &[Ranking]) -> Vec<NetBenefit> {
    // For each threshold: the rows whose risk reaches it, and no higher one. Those below the first come before.
    let mut between = [Sides::default(); THRESHOLDS.len() + 1];
    for step in rankings.iter().flat_map(|ranking| &ranking.0) {
        let own = &mut between[THRESHOLDS.partition_point(|threshold| *threshold <= step.probability)];
        *own = both(*own, step.sides);
    }
    let from = |first: usize| between[first..].iter().copied().fold(Sides::default(), both).map(|side| side.weight);
    let total: f64 = from(0).iter().sum();
    let point = |(index, threshold): (usize, f64)| {
        let benefit = |[false_alarms, cases]: [f64; 2]| (cases - false_alarms * threshold / (1.0 - threshold)) / total;
        NetBenefit { threshold, model: benefit(from(index + 1)), all: benefit(from(0)) }
    };
    THRESHOLDS.into_iter().enumerate().filter(|_| total > 0.0).map(point).collect()
}
