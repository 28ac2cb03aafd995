//! The best hyperplane over any number of features, by branch and bound on conflicts.
//!
//! A *conflict* is a set of examples that no hyperplane gets all right. Conflicts that share no
//! undecided example each cost an error, which bounds a node. A node branches on an example of its
//! smallest conflict: that example is right, or it is wrong and must lie on the other side.
//!
//! The open nodes form a frontier, whose least bound is the dual. Each round deals its best
//! nodes to a fixed number of tasks with a fixed amount of work, so no result depends on threads.

mod blocks;
mod certificate;
mod dive;
mod node;
mod packing;
mod subspace;
mod tableau;

use std::collections::BTreeMap;

use fastrand::Rng;
use rayon::prelude::*;

pub use blocks::small_conflict;
use dive::Dive;
use node::{GroupOrder, Node};

use super::{Bounds, Examples, Monitor, Outcome, Separator, Weight, anneal, margin, warm_start};

const TASKS: usize = 16;
/// Work is counted in tableau entries touched. A task's share of a round takes a few milliseconds.
const MAX_TASK_WORK: usize = 1 << 23;
/// A larger tableau pivots too slowly to prove anything.
const MAX_TABLEAU: usize = 1 << 21;
/// Past this many open nodes, the search goes depth first to save memory, and stops raising the dual.
const MAX_FRONTIER: usize = 1 << 19;

#[derive(Clone, Copy)]
pub struct Settings {
    /// The most groups of features that the hyperplane may use.
    pub max_groups: usize,
    pub tolerance: Weight,
    /// Ends the search after about this many tableau entries. Unlike a deadline, it is repeatable.
    pub effort: Option<usize>,
    pub seed: u64,
}

struct Search<'a> {
    examples: &'a Examples<'a>,
    settings: Settings,
    monitor: &'a dyn Monitor,
    best: Separator,
    dual: Weight,
    rng: Rng,
}

/// `known` is an answer to start from, which must keep to `max_groups`.
pub fn best_separator(
    examples: &Examples,
    settings: Settings,
    known: Option<Separator>,
    monitor: &dyn Monitor,
) -> Outcome<Separator> {
    let mut search = Search {
        examples,
        settings,
        monitor,
        best: warm_start::initial_separator(examples, settings.max_groups, known, monitor),
        dual: examples.unavoidable,
        rng: Rng::with_seed(settings.seed),
    };
    if search.is_open() {
        search.raise_dual(blocks::lower_bound(examples, &search.best, monitor));
    }
    let exhausted =
        if examples.len() * examples.width() <= MAX_TABLEAU { search.branch_and_bound() } else { search.polish() };
    let stopped = !exhausted && search.bounds().gap() > settings.tolerance;
    Outcome::new(search.best.clone(), search.bounds(), settings.tolerance, stopped)
}

impl Search<'_> {
    fn bounds(&self) -> Bounds {
        Bounds { primal: self.best.errors, dual: self.dual }
    }

    fn is_open(&self) -> bool {
        self.bounds().gap() > self.settings.tolerance && !self.monitor.should_stop()
    }

    fn raise_dual(&mut self, bound: Weight) {
        self.dual = self.dual.max(bound);
        self.monitor.report(self.bounds());
    }

    fn offer(&mut self, found: impl IntoIterator<Item = Separator>) {
        if let Some(found) =
            found.into_iter().min_by_key(|found| found.errors).filter(|found| found.errors < self.best.errors)
        {
            self.best = found;
            self.monitor.report(self.bounds());
        }
    }

    /// Returns whether no node is left.
    fn branch_and_bound(&mut self) -> bool {
        let order = GroupOrder::new(self.examples, &self.best, self.settings.max_groups);
        // By bound, and then newest first.
        let mut frontier = BTreeMap::from([((self.dual, usize::MAX), Node::root(self.dual))]);
        let mut serial = usize::MAX;
        let mut spent = 0;
        let mut polished = 0;
        let mut undecidable = Weight::MAX;
        while self.is_open() && !frontier.is_empty() && self.settings.effort.is_none_or(|effort| spent < effort) {
            // Short tasks keep the first rounds near best-first order, which raises the dual early.
            let budget = (spent / (8 * TASKS)).min(MAX_TASK_WORK);
            let mut assignments = vec![Vec::new(); TASKS.min(frontier.len())];
            for task in (0..assignments.len()).cycle().take(TASKS * (1 + (budget >> 18))) {
                let next = if frontier.len() > MAX_FRONTIER { frontier.pop_last() } else { frontier.pop_first() };
                assignments[task].extend(next.map(|(_, node)| node));
            }
            let dive = |task| {
                Dive::new(self.examples, &order, self.best.errors, self.settings.tolerance, self.monitor)
                    .run(task, budget)
            };
            let results: Vec<_> = assignments.into_par_iter().with_max_len(1).map(dive).collect();
            for result in results {
                spent += result.work;
                undecidable = undecidable.min(result.undecidable);
                self.offer(result.found);
                for node in result.open {
                    serial -= 1;
                    frontier.insert((node.bound, serial), node);
                }
            }
            // Local search gets a share of the work that shrinks as the search goes on.
            let due = (spent.isqrt() << 10).min(spent / 2).max(spent / 32);
            if due > polished + polished / 4 + (1 << 16) || due > polished + MAX_TASK_WORK {
                self.search_locally((due - polished).min(4 * MAX_TASK_WORK) / 2);
                polished = due;
            }
            let limit = self.best.errors - self.settings.tolerance;
            frontier.split_off(&(limit, 0));
            self.raise_dual(frontier.keys().next().map_or(limit, |&(bound, _)| bound).min(undecidable));
        }
        frontier.is_empty()
    }

    /// For inputs too large for the tree, where only the answer can still improve.
    fn polish(&mut self) -> bool {
        if self.dual == self.examples.unavoidable && self.settings.max_groups >= self.examples.groups.len() {
            let all: Vec<usize> = (0..self.examples.len()).collect();
            let features: Vec<usize> = (0..self.examples.width() - 1).collect();
            self.offer(margin::max_margin(self.examples, &all, &features, &|| self.monitor.should_stop()));
        }
        let mut spent = 0;
        while self.is_open() && self.settings.effort.is_none_or(|effort| spent < effort) {
            self.search_locally(8 * MAX_TASK_WORK);
            spent += 16 * MAX_TASK_WORK;
        }
        false
    }

    /// Two runs of annealing. Under a limit on features, the second swaps one of them first.
    fn search_locally(&mut self, effort: usize) {
        let all = self.examples.groups.len();
        let max_groups = self.settings.max_groups;
        let runs = [false, max_groups < all].map(|swaps| (swaps, self.rng.u64(..)));
        let run = |(swaps, seed): (bool, u64)| {
            let should_stop = || self.monitor.should_stop();
            let mut groups =
                if max_groups < all { self.examples.groups_used(&self.best.normal) } else { (0..all).collect() };
            let mut from = self.best.clone();
            if swaps {
                let mut rng = Rng::with_seed(seed);
                let unused = (0..all).filter(|group| !groups.contains(group)).collect::<Vec<_>>();
                rng.shuffle(&mut groups);
                groups.truncate(max_groups - 1);
                groups.extend(rng.choice(unused));
                from = warm_start::separator_on_groups(self.examples, &groups, &should_stop);
            }
            anneal::improve(self.examples, &from, &groups, effort, seed, &should_stop).unwrap_or(from)
        };
        let found: Vec<Separator> = runs.into_par_iter().map(run).collect();
        self.offer(found);
    }
}
