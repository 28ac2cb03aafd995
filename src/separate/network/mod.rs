//! The best network of a few flags with whole points, by branch and bound on the sets of flags.
//!
//! A *flag* is a yes-or-no condition, and a *cell* holds the rows for which a set's flags are the same. Four bounds
//! discard a set, each only if the one before could not: see `screen.rs` for the first, and `points.rs` for the others.
//!
//! 1. Eight sets at a time: each cell's minority for the errors, or one Newton step for the log-loss.
//! 2. The cells that a flag's one sign gets wrong, or each cell's own rate.
//! 3. For the log-loss, the regression with real coefficients.
//! 4. Branch and bound on the whole points.
//!
//! A *node* holds many sets, and is bounded by all its flags together. The open nodes form a frontier, whose least
//! bound is the dual. Each round expands a fixed number of the lowest, so no result depends on threads.

mod cells;
mod enumeration;
mod neighbourhood;
mod node;
mod points;
mod problem;
mod regression;
mod rows;
mod screen;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use node::Node;
pub use problem::{Flag, LOSS_PRECISION, MAX_FLAGS, MAX_POINTS, Network, Objective, Settings};
use problem::{Incumbent, Problem};
use rows::Rows;

use super::Weight;

const NODES_PER_ROUND: usize = 64;
/// Past this many open nodes times flags, the search goes depth first to save memory, and stops raising the dual.
const MAX_FRONTIER: usize = if cfg!(test) { 1 << 8 } else { 1 << 22 };
const MOST_SWAPPED: usize = 3;

/// How far the search has come. Losses are sums over the rows.
#[derive(Clone, Debug)]
pub struct Status {
    pub best: Network,
    /// No network has a lower loss.
    pub dual: f64,
    /// The share of all sets of flags that were tried or ruled out. It is `None` while a first network is sought.
    pub done: Option<f64>,
}

/// The sign of a weight is the row's class. There must be room for a flag of each required group.
pub fn best_network(
    flags: &[Flag],
    signed_weights: &[Weight],
    settings: Settings,
    should_stop: &(dyn Fn() -> bool + Sync),
    report: &dyn Fn(&Status),
) -> Status {
    let rows = &Rows::new(&flags.iter().map(|flag| &flag.fires[..]).collect_vec(), signed_weights);
    let problem = &Problem::new(flags, rows, settings, should_stop);
    let status = |incumbent: &Incumbent, open: f64, done: Option<f64>| {
        let dual = open.min(incumbent.undecided).min(incumbent.target).max(0.0);
        Status { best: incumbent.network.clone(), dual, done }
    };

    // The errors often stay the same as flags are added or swapped, so the log-loss leads the way for them too.
    let smooth = &Problem { settings: Settings { objective: Objective::LogLoss, ..settings }, ..*problem };
    let mut incumbent = neighbourhood::first_network(problem);
    report(&status(&incumbent, 0.0, None));
    if settings.objective == Objective::Errors {
        let mut guide = neighbourhood::first_network(smooth);
        neighbourhood::improve(smooth, &mut guide, 1, &|_| ());
        let flags = guide.network.points.iter().map(|(flag, _)| *flag).collect_vec();
        incumbent.merge(problem, neighbourhood::with_flags(problem, &flags));
    }
    neighbourhood::improve(problem, &mut incumbent, 1, &|incumbent| report(&status(incumbent, 0.0, None)));
    let has_a_start = !should_stop();
    let root = Node::root(problem);
    let (root_bound, all_sets) = (root.bound, root.sets(problem));
    neighbourhood::improve(problem, &mut incumbent, MOST_SWAPPED, &|own| report(&status(own, root_bound, None)));

    // By bound, and then newest first. No bound is negative, so their bits rise with them.
    let mut frontier = BTreeMap::from([((root.bound.to_bits(), u64::MAX), root)]);
    let mut newest = Vec::new();
    let (mut serial, mut settled) = (u64::MAX, 0.0);
    loop {
        let pruned = frontier.split_off(&(incumbent.target.max(0.0).to_bits(), 0));
        settled += pruned.values().map(|node| node.sets(problem)).sum::<f64>();
        let open = frontier.values().take(1).chain(&newest).map(|node: &Node| node.bound).reduce(f64::min);
        let done = if open.is_some() { (settled / all_sets).min(1.0 - f64::EPSILON) } else { 1.0 };
        let status = status(&incumbent, open.unwrap_or(f64::INFINITY), Some(done).filter(|_| has_a_start));
        report(&status);
        if open.is_none() || should_stop() {
            return status;
        }
        let next = std::iter::from_fn(|| newest.pop().or_else(|| Some(frontier.pop_first()?.1)));
        let expand = |node: Node| {
            let (sets, mut own) = (node.sets(problem), incumbent.clone());
            let left = if should_stop() { vec![node] } else { node.expand(problem, &mut own) };
            (sets - left.iter().map(|node| node.sets(problem)).sum::<f64>(), left, own)
        };
        let round = next.take(NODES_PER_ROUND).collect_vec();
        for (sets, left, found) in round.into_par_iter().with_max_len(1).map(expand).collect::<Vec<_>>() {
            settled += sets.max(0.0);
            incumbent.merge(problem, found);
            for node in left {
                serial -= 1;
                match frontier.len() * (flags.len() + 32) < MAX_FRONTIER {
                    true => drop(frontier.insert((node.bound.to_bits(), serial), node)),
                    false => newest.push(node),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
