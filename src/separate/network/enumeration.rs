//! Goes through every set of a node, depth first.

use itertools::Itertools;

use super::cells::{Blocks, Cell, Partition};
use super::points::PointSearch;
use super::problem::{Incumbent, Objective, Problem};
use super::regression::{Margin, Regression};
use super::screen;
use crate::separate::vector::{LANES, Vector, at};

/// The fit of the chosen flags may miss its bound by this share of what they lose against the incumbent, or else by
/// this mean loss. A closer fit would take longer than the few more sets that it prunes.
const SLACK_SHARE: f64 = 0.25;
const ROUGH_GAP: f64 = 1e-4;
/// The clock is read after so many partitions.
const BETWEEN_CHECKS: usize = 1 << 16;

/// What goes with one number of chosen flags.
#[derive(Default)]
struct Level {
    partition: Partition,
    fit: Regression,
}

pub struct Enumeration<'a> {
    problem: &'a Problem<'a>,
    /// The candidates from the last to the first, and then the node's chosen flags. A set goes on with earlier places.
    blocks: Blocks<'a>,
    candidates: usize,
    levels: Vec<Level>,
    chosen: Vec<usize>,
    point_search: PointSearch<'a>,
    cells: Vec<Cell>,
    work: usize,
    is_stopped: bool,
}

impl<'a> Enumeration<'a> {
    pub fn new(problem: &'a Problem<'a>, chosen: &[usize], candidates: &[usize]) -> Self {
        let blocks = Blocks::new(problem.rows, candidates.iter().rev().chain(chosen.iter().rev()).copied().collect());
        let mut levels = (0..=problem.settings.max_flags).map(|_| Level::default()).collect_vec();
        levels[0].partition = Partition::whole(&blocks);
        let mut enumeration = Self {
            problem,
            blocks,
            candidates: candidates.len(),
            levels,
            chosen: Vec::new(),
            point_search: PointSearch::new(problem),
            cells: Vec::new(),
            work: 0,
            is_stopped: false,
        };
        (candidates.len()..candidates.len() + chosen.len()).rev().for_each(|place| enumeration.choose(place, true));
        enumeration
    }

    /// The candidates, by falling gain in the log-loss if they alone join the chosen flags.
    pub fn ranked(mut self) -> Vec<usize> {
        self.fit_chosen(f64::INFINITY);
        let (Level { partition, fit }, margin) = (&self.levels[self.chosen.len()], Margin::new(self.problem));
        let blocks = 0..self.candidates.div_ceil(LANES);
        let gains = blocks.map(|block| screen::least_loss(partition, fit, block, margin).gains).collect_vec();
        let places = (0..self.candidates).rev().sorted_by(|&a, &b| at(&gains, b).total_cmp(&at(&gains, a)));
        places.map(|place| self.blocks.flags[place]).collect()
    }

    /// Tries the chosen flags with any candidates, up to `max_flags` in all. Returns whether it came to the end.
    pub fn run(mut self, max_flags: usize, incumbent: &mut Incumbent) -> bool {
        if self.problem.missing_groups(self.chosen.iter().copied()) == 0 {
            self.point_search.run(&self.chosen, &self.levels[self.chosen.len()].partition.cells, &[], incumbent);
        }
        if self.chosen.len() < max_flags {
            self.extend(self.candidates, max_flags, incumbent);
        }
        !(self.problem.should_stop)()
    }

    fn choose(&mut self, place: usize, will_split: bool) {
        let [parent, child, ..] = &mut self.levels[self.chosen.len()..] else { return };
        parent.partition.split(&self.blocks, place, &mut child.partition);
        if will_split {
            parent.partition.split_rows(&self.blocks, place, &mut child.partition);
        }
        self.chosen.push(self.blocks.flags[place]);
    }

    fn fit_chosen(&mut self, target: f64) {
        let (before, own) = self.levels.split_at_mut(self.chosen.len());
        let Level { partition: Partition { cells, depth, .. }, fit } = &mut own[0];
        fit.set_cells(cells.len(), |cell| cells[cell].weights);
        (0..*depth).for_each(|flag| fit.add_column(cells, |cell| cell.bit(flag)));
        fit.start_from(before.last().map_or(&[], |parent| &parent.fit.coefficients));
        let gap = ROUGH_GAP * self.problem.rows.total;
        fit.solve(Margin::new(self.problem), &|loss| {
            (loss - gap.max(SLACK_SHARE * (loss - target))).max(f64::MIN_POSITIVE)
        });
    }

    /// Tries the sets that have some of the flags before `end` beside the chosen ones.
    fn extend(&mut self, end: usize, max_flags: usize, incumbent: &mut Incumbent) {
        let (depth, margin) = (self.chosen.len(), Margin::new(self.problem));
        let missing = self.problem.missing_groups(self.chosen.iter().copied());
        if end == 0 || missing > max_flags - depth {
            return;
        }
        self.work += self.problem.rows.words.len() + 256;
        if self.work > BETWEEN_CHECKS {
            (self.work, self.is_stopped) = (0, (self.problem.should_stop)());
        }
        let objective = self.problem.settings.objective;
        if objective == Objective::LogLoss {
            self.fit_chosen(incumbent.target);
        }
        let Level { partition, fit } = &self.levels[depth];
        for block in (0..end.div_ceil(LANES)).rev().filter(|_| missing <= 1) {
            let Vector(bounds) = match objective {
                Objective::Errors => screen::fewest_errors(partition, block),
                Objective::LogLoss => screen::least_loss(partition, fit, block, margin).bounds,
            };
            for place in (block * LANES..end.min((block + 1) * LANES)).rev() {
                // A bound that is NaN prunes nothing.
                if bounds[place % LANES] >= incumbent.target || self.is_stopped {
                    continue;
                }
                self.chosen.push(self.blocks.flags[place]);
                if self.problem.missing_groups(self.chosen.iter().copied()) == 0 {
                    partition.cells_with(place, &mut self.cells);
                    self.point_search.run(&self.chosen, &self.cells, &fit.coefficients, incumbent);
                }
                self.chosen.pop();
            }
        }
        for place in (1..end).rev().take_while(|_| depth + 1 < max_flags) {
            if self.is_stopped {
                return;
            }
            self.choose(place, depth + 2 < max_flags);
            self.extend(place, max_flags, incumbent);
            self.chosen.pop();
        }
    }
}
