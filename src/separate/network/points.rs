//! The best whole points for one set of flags, none of them 0.
//!
//! The flags get their points in turn. Those that have theirs add up to a total, and the others stay free: for the
//! log-loss they get any real coefficient, and for the errors each of their patterns gets a cut-off of its own.

use itertools::Itertools;

use super::cells::Cell;
use super::problem::{Incumbent, LOSS_PRECISION, MAX_FLAGS, Network, Objective, Problem};
use super::regression::{Margin, Regression, Solved};
use crate::lanes::ln;

/// A fit that cannot prune its node comes this near its bound, as a mean loss, so that it can order the branches.
const ROUGH_GAP: f64 = 1e-4;

pub struct PointSearch<'a> {
    problem: &'a Problem<'a>,
    margin: Margin,
    fit: Regression,
    /// In the order in which they get their points.
    flags: Vec<usize>,
    points: Vec<i64>,
    /// Their patterns follow that order.
    cells: Vec<Cell>,
    /// For each cell: the pattern of the free flags, the total of the others, and its positive less its negative weight.
    keyed: Vec<(u32, i64, f64)>,
}

struct Branch {
    points: i64,
    solved: Solved,
    /// The intercept's, the total's, and those of the free flags.
    coefficients: Vec<f64>,
}

impl<'a> PointSearch<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let (margin, fit) = (Margin::new(problem), Regression::default());
        Self { problem, margin, fit, flags: Vec::new(), points: Vec::new(), cells: Vec::new(), keyed: Vec::new() }
    }

    /// Offers the set's best network to the incumbent. `start` has rough coefficients for an intercept and the flags.
    /// If it is told to stop, it still ends its first descent, which gives some network.
    pub fn run(&mut self, flags: &[usize], cells: &[Cell], start: &[f64], incumbent: &mut Incumbent) {
        let target = incumbent.target;
        let is_for_loss = self.problem.settings.objective == Objective::LogLoss;
        if (if is_for_loss { saturated_loss(cells, self.margin) } else { unate_errors(cells, flags.len()) }) >= target {
            return;
        }
        self.fit.set_cells(cells.len(), |cell| cells[cell].weights);
        (0..flags.len()).for_each(|flag| self.fit.add_column(cells, |cell| cell.bit(flag)));
        self.fit.start_from(start);
        let gap = ROUGH_GAP * self.problem.rows.total;
        let solved =
            self.fit.solve(self.margin, &|loss| if is_for_loss && loss > target { target } else { loss - gap });
        if is_for_loss && solved.bound >= target {
            return;
        }

        // Large effects go first, since they set the scale.
        let (intercept, effects) = (self.fit.coefficients[0], &self.fit.coefficients[1..]);
        let order = (0..flags.len()).sorted_by(|&a, &b| effects[b].abs().total_cmp(&effects[a].abs())).collect_vec();
        let coefficients = [intercept, 0.0].into_iter().chain(order.iter().map(|&flag| effects[flag])).collect_vec();
        let reordered = |cell: &Cell| order.iter().rev().fold(0, |bits, flag| bits << 1 | cell.pattern >> flag & 1);
        self.cells = cells.iter().map(|cell| Cell { pattern: reordered(cell), ..*cell }).collect();
        self.flags = order.iter().map(|&flag| flags[flag]).collect();
        self.points.clear();
        let root = self.bound(0, &coefficients, incumbent.target);
        self.descend(root, incumbent);
    }

    fn descend(&mut self, node: Branch, incumbent: &mut Incumbent) {
        let Some(&flag) = self.flags.get(self.points.len()) else { return self.offer(node, incumbent) };
        let most = self.problem.settings.max_points;
        // A fit's scale may be negative, so it also covers the opposite points.
        let is_mirrored = self.points.is_empty() && self.may_turn_round();
        let least = if self.problem.flags[flag].is_directed || is_mirrored { 1 } else { -most };
        let mut branches = Vec::new();
        for points in (least..=most).rev().filter(|points| *points != 0) {
            let mut start = node.coefficients.clone();
            let effect = start.remove(2);
            if self.points.is_empty() {
                start[1] = effect / points as f64 * self.greatest_total();
            }
            self.points.push(points);
            branches.push(self.bound(points, &start, incumbent.target));
            self.points.pop();
        }
        // The first points of a fit only set its scale, so their losses differ by rounding alone.
        if !is_mirrored {
            branches.sort_by(|a, b| a.solved.loss.total_cmp(&b.solved.loss));
        }
        for mut branch in branches {
            branch.solved.bound = branch.solved.bound.max(node.solved.bound);
            if branch.solved.bound < incumbent.target && !(incumbent.target.is_finite() && (self.problem.should_stop)())
            {
                self.points.push(branch.points);
                self.descend(branch, incumbent);
                self.points.pop();
            }
        }
    }

    fn may_turn_round(&self) -> bool {
        self.problem.settings.objective == Objective::LogLoss
            && self.flags.iter().all(|&flag| !self.problem.flags[flag].is_directed)
    }

    fn greatest_total(&self) -> f64 {
        self.problem.settings.max_flags as f64 * self.problem.settings.max_points as f64
    }

    /// For the points so far, of which `points` are the last.
    fn bound(&mut self, points: i64, start: &[f64], target: f64) -> Branch {
        let fixed = self.points.len();
        let total = |cell: &Cell| total(&self.points, cell);
        if self.problem.settings.objective == Objective::Errors {
            self.keyed.clear();
            let key = |cell: &Cell| (cell.pattern >> fixed, total(cell), cell.weights[1] - cell.weights[0]);
            self.keyed.extend(self.cells.iter().map(key));
            let errors = self.cells.iter().map(|cell| cell.weights[0]).sum::<f64>() + errors_saved(&mut self.keyed);
            return Branch { points, solved: Solved { loss: errors, bound: errors }, coefficients: start.to_vec() };
        }
        let (cells, greatest) = (&self.cells, self.greatest_total());
        self.fit.set_cells(cells.len(), |cell| cells[cell].weights);
        self.fit.add_column(cells, |cell| total(cell) as f64 / greatest);
        (fixed..self.flags.len()).for_each(|flag| self.fit.add_column(cells, |cell| cell.bit(flag)));
        self.fit.start_from(start);
        let gap = self.problem.rows.total * if fixed < self.flags.len() { ROUGH_GAP } else { LOSS_PRECISION / 4.0 };
        let solved = self.fit.solve(self.margin, &|loss| if loss > target { target } else { loss - gap });
        Branch { points, solved, coefficients: self.fit.coefficients.clone() }
    }

    /// Whether several flags of this group add the same to every row.
    fn cancels_out(&self, group: usize) -> bool {
        let in_group = |(&flag, &points): (&usize, &i64)| {
            points * i64::from(self.problem.flags[flag].required_group == Some(group))
        };
        let points = self.flags.iter().zip(&self.points).map(in_group).collect_vec();
        points.iter().filter(|points| **points != 0).count() > 1
            && self.cells.iter().map(|cell| total(&points, cell)).all_equal()
    }

    fn offer(&mut self, leaf: Branch, incumbent: &mut Incumbent) {
        if (0..self.problem.required_groups).any(|group| self.cancels_out(group)) {
            return;
        }
        let Solved { mut loss, mut bound } = leaf.solved;
        let mut sign = 1;
        let weights: [f64; 2] = [0, 1].map(|class| self.cells.iter().map(|cell| cell.weights[class]).sum());
        // The loss is convex, so the best scale has the sign of the totals' covariance with the class.
        let pull = |cell: &Cell| {
            total(&self.points, cell) as f64 * (cell.weights[1] * weights[0] - cell.weights[0] * weights[1])
        };
        if self.problem.settings.objective == Objective::LogLoss && self.cells.iter().map(pull).sum::<f64>() < 0.0 {
            if self.may_turn_round() {
                sign = -1;
            } else {
                // The best scale that is not negative is 0, at which all rows have one risk.
                (loss, bound) = (entropy(weights), saturated_loss(&[Cell { pattern: 0, weights }], self.margin));
            }
        }
        let points = self.flags.iter().zip(&self.points).map(|(&flag, points)| (flag, sign * points));
        incumbent.offer(self.problem, Network { points: points.sorted().collect(), loss });
        if bound < incumbent.target {
            incumbent.undecided = incumbent.undecided.min(bound);
        }
    }
}

/// Of the first flags, which have these points.
fn total(points: &[i64], cell: &Cell) -> i64 {
    points.iter().enumerate().map(|(flag, points)| points * i64::from(cell.pattern >> flag & 1)).sum()
}

fn entropy([negative, positive]: [f64; 2]) -> f64 {
    let share = |weight: f64| weight.max(1.0) / (negative + positive);
    -negative * ln(share(negative)) - positive * ln(share(positive))
}

/// A network is a function of the cell, so it does no better than each cell's own rate.
fn saturated_loss(cells: &[Cell], margin: Margin) -> f64 {
    let mixed = cells.iter().filter(|cell| cell.weights[0] > 0.0 && cell.weights[1] > 0.0);
    mixed.map(|cell| entropy(cell.weights)).sum::<f64>() - margin.at(0.0, 0)
}

/// A flag's points have one sign. So of two cells that differ only in that flag, a network can never flag just the one
/// on the lower side. Each pair whose majorities ask for that costs the smaller majority, beside every cell's minority.
fn unate_errors(cells: &[Cell], flags: usize) -> f64 {
    let mut nets = [0.0; 1 << MAX_FLAGS];
    cells.iter().for_each(|cell| nets[cell.pattern as usize] = cell.weights[1] - cell.weights[0]);
    let cost_of = |flag: usize| {
        let mut by_sign = [0.0; 2];
        for cell in cells.iter().filter(|cell| cell.pattern >> flag & 1 == 1) {
            let [with, without] = [cell.pattern, cell.pattern ^ 1 << flag].map(|pattern| nets[pattern as usize]);
            by_sign[0] += f64::min(with, -without).max(0.0);
            by_sign[1] += f64::min(-with, without).max(0.0);
        }
        f64::min(by_sign[0], by_sign[1])
    };
    cells.iter().map(|cell| cell.weights[0].min(cell.weights[1])).sum::<f64>()
        + (0..flags).map(cost_of).fold(0.0, f64::max)
}

/// The change in errors, against flagging every cell, if each pattern of the free flags gets its best cut-off.
fn errors_saved(keyed: &mut [(u32, i64, f64)]) -> f64 {
    keyed.sort_unstable_by_key(|&(free, total, _)| (free, total));
    let of_pattern = |cells: &[(u32, i64, f64)]| {
        let (mut cleared, mut best) = (0.0, 0.0);
        for equal in cells.chunk_by(|a, b| a.1 == b.1) {
            cleared += equal.iter().map(|(_, _, net)| net).sum::<f64>();
            best = f64::min(best, cleared);
        }
        best
    };
    keyed.chunk_by(|a, b| a.0 == b.0).map(of_pattern).sum()
}
