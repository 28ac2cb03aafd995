//! What all searches share: bounds, the monitor that receives them, and the outcome.

/// A row's weight, or a sum of weights. Where it is signed, the sign is the class.
pub type Weight = i64;

/// Bounds on the minimum total weight of misclassified rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The errors of the best answer found.
    pub primal: Weight,
    /// No answer has fewer errors.
    pub dual: Weight,
}

impl Bounds {
    pub fn gap(self) -> Weight {
        self.primal - self.dual
    }
}

/// Receives a search's bounds, and tells it when to stop.
pub trait Monitor: Sync {
    fn report(&self, bounds: Bounds);
    fn should_stop(&self) -> bool;
}

/// Why a search ended. Only the bounds say whether its answer is optimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// Nothing was left to try.
    Converged,
    /// The gap fell within the tolerance.
    Tolerance,
    /// The monitor said so, or the allowed effort was spent.
    Stopped,
}

#[derive(Clone, Debug)]
pub struct Outcome<T> {
    pub best: T,
    pub bounds: Bounds,
    pub ending: Termination,
}

impl<T> Outcome<T> {
    pub fn new(best: T, bounds: Bounds, tolerance: Weight, stopped: bool) -> Self {
        let ending = match bounds.gap() {
            0 => Termination::Converged,
            _ if stopped => Termination::Stopped,
            gap if gap <= tolerance => Termination::Tolerance,
            _ => Termination::Converged,
        };
        Self { best, bounds, ending }
    }
}
