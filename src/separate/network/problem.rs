//! What is searched, and the best answer so far.

use super::rows::Rows;

/// The most flags in a network. Its rows then fall into 1,024 cells at most.
pub const MAX_FLAGS: usize = 10;
pub const MAX_POINTS: i64 = 20;
/// A search for the least mean log-loss proves its answer to within this.
pub const LOSS_PRECISION: f64 = 1e-8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objective {
    /// The weight of the rows that the best cut-off gets wrong.
    Errors,
    /// The weighted log-loss at the best scale and intercept. The scale is never negative.
    LogLoss,
}

/// A yes-or-no condition that may get points.
#[derive(Clone, Debug, Default)]
pub struct Flag {
    /// Bit `row % 64` of word `row / 64` says whether it holds for that row.
    pub fires: Vec<u64>,
    /// Whether its points may not be negative.
    pub is_directed: bool,
    /// Flags with the same number form a group, of which one must get points. If several do, those must not cancel
    /// out. Groups are numbered from 0.
    pub required_group: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub objective: Objective,
    pub max_flags: usize,
    /// Each flag gets whole points from minus this to plus this.
    pub max_points: i64,
    /// The gap at which the search may end, as a share of the rows' weight.
    pub tolerance: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// Flags by their indexes, each with points other than 0.
    pub points: Vec<(usize, i64)>,
    /// By the objective, as a sum over the rows.
    pub loss: f64,
}

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub flags: &'a [Flag],
    pub rows: &'a Rows,
    pub settings: Settings,
    pub required_groups: usize,
    pub should_stop: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Problem<'a> {
    pub fn new(
        flags: &'a [Flag],
        rows: &'a Rows,
        settings: Settings,
        should_stop: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        let required_groups = flags.iter().filter_map(|flag| flag.required_group).max().map_or(0, |last| last + 1);
        Self { flags, rows, settings, required_groups, should_stop }
    }

    /// The number of required groups that none of these flags is in.
    pub fn missing_groups(&self, flags: impl IntoIterator<Item = usize>) -> usize {
        let groups = flags.into_iter().filter_map(|flag| self.flags[flag].required_group);
        self.required_groups - groups.fold(0_u32, |seen, group| seen | 1 << group).count_ones() as usize
    }

    /// The least loss that is not worth finding, once some network has `loss`.
    pub fn target(&self, loss: f64) -> f64 {
        match self.settings.objective {
            Objective::Errors => loss - (self.settings.tolerance * self.rows.total).floor(),
            Objective::LogLoss => loss - self.settings.tolerance.max(LOSS_PRECISION) * self.rows.total,
        }
    }
}

/// The best network that a part of the search knows.
#[derive(Clone)]
pub struct Incumbent {
    pub network: Network,
    /// Whatever is bounded by this or more is pruned.
    pub target: f64,
    /// The least bound of the networks that rounding kept from being either beaten or taken.
    pub undecided: f64,
}

impl Incumbent {
    pub fn none() -> Self {
        let network = Network { points: Vec::new(), loss: f64::INFINITY };
        Self { network, target: f64::INFINITY, undecided: f64::INFINITY }
    }

    /// Takes a network that is clearly better, so that no rounding error decides between equals.
    pub fn offer(&mut self, problem: &Problem, network: Network) {
        let noise = match problem.settings.objective {
            Objective::Errors => 0.0,
            Objective::LogLoss => LOSS_PRECISION / 2.0 * problem.rows.total,
        };
        if network.loss < self.network.loss - noise {
            self.target = problem.target(network.loss);
            self.network = network;
        }
    }

    pub fn merge(&mut self, problem: &Problem, other: Self) {
        self.undecided = self.undecided.min(other.undecided);
        if other.network.loss < self.network.loss {
            self.target = problem.target(other.network.loss);
            self.network = other.network;
        }
    }
}
