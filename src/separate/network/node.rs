//! A part of the search: some chosen flags, with any few of some candidates.

use std::sync::Arc;

use super::enumeration::Enumeration;
use super::problem::{Incumbent, Objective, Problem};
use super::regression::{Margin, Regression};

/// Work is counted in rough processor cycles. A node with less is enumerated, which takes a few milliseconds.
/// In the tests, problems that are small enough for brute force are branched and bounded too.
const ENUMERATED_WORK: f64 = if cfg!(test) { 1e4 } else { 2e7 };
/// A node gets a bound of its own only if its sets, and those set aside since its last, each cost so many times more.
const WORK_PER_BOUND: f64 = if cfg!(test) { 0.0 } else { 2.0 };
/// The most rows times flags in a node's regression.
const MAX_RELAXATION: usize = 1 << 23;
/// That regression may miss its bound by this mean loss.
const RELAXATION_GAP: f64 = 1e-4;

#[derive(Clone)]
pub struct Node {
    chosen: Vec<usize>,
    /// Those from `first` on count. Nodes share the list, since there are many.
    candidates: Arc<[usize]>,
    first: usize,
    /// Whether the candidates were ranked for these chosen flags.
    is_ranked: bool,
    /// No network of its sets has a lower loss.
    pub bound: f64,
    /// What its sets cost when it got that bound.
    work_at_bound: f64,
}

impl Node {
    pub fn root(problem: &Problem) -> Self {
        let candidates = (0..problem.flags.len()).collect();
        let mut root =
            Self { chosen: Vec::new(), candidates, first: 0, is_ranked: false, bound: 0.0, work_at_bound: 0.0 };
        root.raise_bound(problem, f64::INFINITY);
        root
    }

    fn candidates(&self) -> &[usize] {
        &self.candidates[self.first..]
    }

    pub fn sets(&self, problem: &Problem) -> f64 {
        subsets(self.candidates().len(), problem.settings.max_flags - self.chosen.len())
    }

    fn work(&self, problem: &Problem) -> f64 {
        enumeration_work(problem, self.chosen.len(), self.candidates().len(), problem.settings.max_flags)
    }

    /// Returns what is left of it.
    pub fn expand(mut self, problem: &Problem, incumbent: &mut Incumbent) -> Vec<Self> {
        let max_flags = problem.settings.max_flags;
        let work = self.work(problem);
        if work.min(self.work_at_bound - work) > WORK_PER_BOUND * self.bound_work(problem) {
            self.raise_bound(problem, incumbent.target);
        }
        if self.bound >= incumbent.target || problem.missing_groups(self.all_flags()) > 0 {
            return Vec::new();
        }
        let slots = max_flags - self.chosen.len();
        if !self.is_ranked && slots > 0 {
            self.candidates = Enumeration::new(problem, &self.chosen, self.candidates()).ranked().into();
            (self.first, self.is_ranked) = (0, true);
        }
        if work <= ENUMERATED_WORK || slots <= 1 || self.candidates().is_empty() {
            let is_done = Enumeration::new(problem, &self.chosen, self.candidates()).run(max_flags, incumbent);
            return if is_done { Vec::new() } else { vec![self] };
        }
        // The most promising flag goes first, so that the sets without it soon lack what they need.
        let flag = self.candidates()[0];
        let without = Self { first: self.first + 1, ..self };
        let mut with = Self { is_ranked: false, ..without.clone() };
        with.chosen.push(flag);
        with.work_at_bound = with.work(problem);
        let is_feasible = problem.missing_groups(with.chosen.iter().copied()) < slots;
        [without].into_iter().chain(is_feasible.then_some(with)).collect()
    }

    fn all_flags(&self) -> impl Iterator<Item = usize> {
        self.chosen.iter().chain(self.candidates()).copied()
    }

    fn bound_work(&self, problem: &Problem) -> f64 {
        let width = self.all_flags().count() as f64;
        let per_row = match problem.settings.objective {
            Objective::Errors => 0.0,
            Objective::LogLoss => width * (width + 20.0),
        };
        problem.rows.weights.len() as f64 * (100.0 + per_row)
    }

    /// Every set of the node is a subset of all its flags. So their regression bounds its loss, and the rows that they
    /// cannot tell apart bound its errors.
    fn raise_bound(&mut self, problem: &Problem, target: f64) {
        self.work_at_bound = self.work(problem);
        let (rows, weights) = problem.rows.merged(self.all_flags());
        let width = self.all_flags().count() + 1;
        let bound = match problem.settings.objective {
            Objective::Errors => weights.iter().map(|[negative, positive]| negative.min(*positive)).sum(),
            Objective::LogLoss if rows.len().max(16 * width) * width > MAX_RELAXATION => 0.0,
            Objective::LogLoss => {
                let mut fit = Regression::default();
                fit.set_cells(rows.len(), |cell| weights[cell]);
                self.all_flags()
                    .for_each(|flag| fit.add_column(&rows, |&row| f64::from(problem.rows.fires(row, flag))));
                fit.start_from(&[]);
                let gap = RELAXATION_GAP * problem.rows.total;
                let enough = |loss: f64| if (problem.should_stop)() { 0.0 } else { target.min(loss - gap) };
                fit.solve(Margin::new(problem), &enough).bound
            }
        };
        self.bound = self.bound.max(bound);
    }
}

/// The number of sets of at most `size` out of so many items.
pub fn subsets(items: usize, size: usize) -> f64 {
    let next = |count: &mut f64, taken: usize| {
        *count *= (items - taken) as f64 / (taken + 1) as f64;
        Some(*count)
    };
    1.0 + (0..size.min(items)).scan(1.0, next).sum::<f64>()
}

/// What it takes to try so many chosen flags with any of so many candidates, up to `max_flags` in all.
pub fn enumeration_work(problem: &Problem, chosen: usize, candidates: usize, max_flags: usize) -> f64 {
    let cells = problem.rows.weights.len().min(1 << max_flags.saturating_sub(1)) as f64;
    let slices = problem.rows.words.len() as f64 * (cells / 2.0).clamp(1.0, 32.0);
    let slots = max_flags - chosen;
    let partitions = subsets(candidates, slots.saturating_sub(1));
    partitions * (2000.0 + 60.0 * cells) + (partitions + subsets(candidates, slots) / 8.0) * (slices + 60.0 * cells)
}
