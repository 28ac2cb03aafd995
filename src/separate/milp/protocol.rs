//! The messages between the server and a CBC child, one JSON value per line.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::separate::Weight;

/// The argument that makes the program a CBC child.
pub const WORKER_ARGUMENT: &str = "cbc-worker";

/// Starts each reply, because CBC prints to the same stream whatever its log level.
pub const REPLY_MARK: &str = "@reply ";

#[derive(Default, Serialize, Deserialize)]
pub struct Instance {
    /// Row-major: each example's features, scaled to 0..1.
    pub points: Vec<f64>,
    /// Signed by class.
    pub weights: Vec<Weight>,
    pub groups: Vec<Range<usize>>,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Sets the examples that later requests refer to.
    Load(Instance),
    /// Asks for a hyperplane whose errors weigh less than `below`.
    Primal { max_groups: usize, below: Weight },
    /// Asks for examples, none of them `dropped`, that cannot be separated.
    Conflict { dropped: Vec<usize>, seed: u64 },
    /// Asks for the cheapest set of examples that intersects every conflict.
    HittingSet { conflicts: Vec<Vec<usize>>, costs: Vec<Weight> },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Loaded,
    /// A normal with its offset last, the examples that it claims to get right, and whether CBC calls it optimal.
    Hyperplane {
        normal: Vec<f64>,
        right: Vec<usize>,
        is_optimal: bool,
    },
    Examples(Vec<usize>),
    /// The request has no solution, or CBC gave up.
    Unsolved,
}
