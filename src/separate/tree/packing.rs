//! A node's bound: conflicts packed into the weight of its undecided examples.
//!
//! Every answer gets an example of each conflict wrong. So a conflict may claim the least weight that
//! its undecided examples have left, from each of them, and the claims add up to a lower bound.

use super::certificate::Certifier;
use super::node::{Decision, ExampleState};
use super::subspace::Subspace;
use super::tableau::{NEGLIGIBLE, Tableau};
use crate::separate::vector::LANES;
use crate::separate::{Monitor, Separator, Weight};

/// Rounding errors accumulate, so the tableau is rebuilt after this many pivots.
const REFACTOR_PIVOTS: usize = 2000;
/// The pivoting priority of a decided example, against 1 for an undecided one. Conflicts then consist mostly of decided
/// examples, which any number of conflicts may share. A much higher one takes more pivots than it saves nodes.
const DECIDED_PRIORITY: f64 = 2.0;

pub struct Packing {
    pub bound: Weight,
    /// The example to branch on. Without one, the node is solved, pruned or beyond floating point.
    pub branch: Option<usize>,
}

enum PivotResult {
    /// This row and the basic examples of `Packer::columns` look like a conflict.
    Conflict(usize),
    Separable,
    /// Pivoting made no progress on this row.
    Stuck(usize),
}

pub struct Packer<'a> {
    pub subspace: Subspace<'a>,
    monitor: &'a dyn Monitor,
    tableau: Tableau,
    certifier: Certifier,
    states: Vec<ExampleState>,
    /// The weight that no conflict has claimed.
    unclaimed: Vec<Weight>,
    /// Each row's pivoting priority. It is zero for the rows that take no part, including the unit vectors.
    priority: Vec<f64>,
    /// The undecided examples that were alone in a conflict, and so must be wrong.
    forced: Vec<usize>,
    /// The examples of the conflict with the fewest undecided ones, but more than one.
    pub smallest: Vec<usize>,
    /// For each example, the conflicts that it was undecided in, of which small ones count more. Deciding an example
    /// that is in many settles the most, which saves about a quarter of the nodes.
    activity: Vec<f64>,
    columns: Vec<usize>,
    costs: Vec<f64>,
    work: usize,
}

impl<'a> Packer<'a> {
    pub fn new(subspace: Subspace<'a>, monitor: &'a dyn Monitor) -> Self {
        Self {
            monitor,
            tableau: subspace.tableau(),
            certifier: Certifier::new(&subspace),
            states: vec![ExampleState::Undecided; subspace.len()],
            unclaimed: vec![0; subspace.len()],
            priority: vec![0.0; (subspace.len() + subspace.width).next_multiple_of(LANES)],
            forced: Vec::new(),
            smallest: Vec::new(),
            activity: vec![0.0; subspace.len()],
            columns: Vec::new(),
            costs: vec![0.0; subspace.width],
            work: 0,
            subspace,
        }
    }

    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work) + std::mem::take(&mut self.certifier.work)
    }

    /// Packs conflicts until none is left or the bound reaches `limit`.
    pub fn pack(&mut self, decisions: impl Iterator<Item = Decision>, limit: Weight) -> Packing {
        let mut bound = self.enter(decisions);
        let mut doubtful = None;
        let mut members = Vec::new();
        while bound < limit {
            let (row, is_proven) = match self.find_conflict() {
                PivotResult::Separable => break,
                PivotResult::Stuck(_) if self.monitor.should_stop() => return Packing { bound, branch: None },
                PivotResult::Stuck(row) => (row, false),
                PivotResult::Conflict(row) => {
                    (row, self.certifier.holds(&self.subspace, &self.tableau, row, &self.columns, self.monitor))
                }
            };
            members.clear();
            members.extend(
                self.columns
                    .iter()
                    .map(|&column| self.tableau.basis[column])
                    .chain([row])
                    .filter(|&example| self.states[example] == ExampleState::Undecided),
            );
            if !is_proven {
                // Leaving an example out only weakens the bound, and branching on any example is sound.
                doubtful = doubtful.or(members.last().copied());
                self.priority[members.last().copied().unwrap_or(row)] = 0.0;
                self.tableau.pivots += REFACTOR_PIVOTS / 2;
                continue;
            }
            let Some(claim) = members.iter().map(|&example| self.unclaimed[example]).min() else {
                return Packing { bound: limit, branch: None };
            };
            bound += claim;
            for &example in &members {
                self.activity[example] += 1.0 / members.len().pow(2) as f64;
                self.unclaimed[example] -= claim;
                if self.unclaimed[example] == 0 {
                    self.priority[example] = 0.0;
                }
            }
            if members.len() == 1 {
                self.forced.push(members[0]);
            } else if self.smallest.is_empty() || members.len() < self.smallest.len() {
                self.smallest.clone_from(&members);
            }
        }
        let rank = |&example: &usize| (self.subspace.weights[example].abs(), self.activity[example].to_bits());
        let heaviest = self.smallest.iter().copied().max_by_key(rank);
        Packing { bound, branch: heaviest.or(doubtful) }
    }

    /// What the last packing's bound would rise by if this example were wrong.
    pub fn unpacked(&self, example: usize) -> Weight {
        self.unclaimed[example]
    }

    /// The decisions that the last packing implies for every answer with errors below `limit`, leaving out `except`.
    pub fn implied(&self, bound: Weight, limit: Weight, except: usize) -> Vec<Decision> {
        let too_costly = |&example: &usize| {
            self.states[example] == ExampleState::Undecided && bound + self.unclaimed[example] >= limit
        };
        let right = (0..self.subspace.len()).filter(too_costly).map(|example| (example, ExampleState::Right));
        let wrong = self.forced.iter().map(|&example| (example, ExampleState::Wrong));
        right
            .chain(wrong)
            .filter(|&(example, _)| example != except)
            .map(|(example, state)| (example as u32, state))
            .collect()
    }

    /// The normal on which the last packing ended, if its errors are below `errors`.
    pub fn separator_below(&self, errors: Weight) -> Option<Separator> {
        let rows = self.tableau.margins().zip(&self.tableau.flipped).zip(&self.subspace.weights);
        let wrong: Weight =
            rows.map(|((margin, &flipped), weight)| Weight::from((margin > 0.0) == flipped) * weight.abs()).sum();
        if wrong + self.subspace.unavoidable >= errors {
            return None;
        }
        let examples = self.subspace.examples;
        let mut normal = vec![0.0; examples.width()];
        let coordinates = self.subspace.features.iter().copied().chain([examples.width() - 1]);
        coordinates.zip(self.tableau.normal()).for_each(|(coordinate, weight)| normal[coordinate] = weight);
        Some(examples.separator(normal)).filter(|found| found.errors < errors)
    }

    /// Applies a node's decisions, and returns their cost. The simplex can restart from any basis.
    fn enter(&mut self, decisions: impl Iterator<Item = Decision>) -> Weight {
        if self.tableau.pivots > REFACTOR_PIVOTS {
            self.tableau = self.subspace.tableau();
        }
        self.states.fill(ExampleState::Undecided);
        decisions.for_each(|(example, state)| self.states[example as usize] = state);
        self.forced.clear();
        self.smallest.clear();
        let mut cost = self.subspace.unavoidable;
        for (example, &state) in self.states.iter().enumerate() {
            self.unclaimed[example] = self.subspace.weights[example].abs();
            self.priority[example] = if state == ExampleState::Undecided { 1.0 } else { DECIDED_PRIORITY };
            cost += Weight::from(state == ExampleState::Wrong) * self.unclaimed[example];
            if self.tableau.flipped[example] != (state == ExampleState::Wrong) {
                self.tableau.flip(example);
            }
        }
        self.tableau.measure();
        self.work += 2 * self.pivot_work();
        cost
    }

    fn pivot_work(&self) -> usize {
        (self.subspace.len() + 32) * (self.subspace.width + 4)
    }

    /// The dual simplex method: pivots a misclassified example into the basis, until none is left or no pivot exists.
    fn find_conflict(&mut self) -> PivotResult {
        let width = self.tableau.width;
        self.costs.fill(1.0);
        for pivots in 0.. {
            let Some(row) = self.tableau.most_violated(&self.priority) else { return PivotResult::Separable };
            self.columns.clear();
            let is_long = self.pivot_work() > 1 << 14 || pivots > 4 * width;
            if pivots > 200 + 50 * width || (is_long && self.monitor.should_stop()) {
                return PivotResult::Stuck(row);
            }
            let negligible =
                NEGLIGIBLE * self.tableau.row(row).fold(0.0, |largest: f64, entry| largest.max(entry.abs()));
            let Some(column) = self.leaving_column(row, negligible) else {
                self.columns.extend(
                    self.tableau
                        .row(row)
                        .enumerate()
                        .filter(|(_, entry)| *entry < -negligible)
                        .map(|(column, _)| column),
                );
                return PivotResult::Conflict(row);
            };
            self.tableau.pivot(row, column);
            self.work += self.pivot_work();
        }
        unreachable!("the pivots end by returning")
    }

    /// A column that can raise the row's margin: one whose example takes no part, or by the ratio test.
    fn leaving_column(&mut self, row: usize, negligible: f64) -> Option<usize> {
        let entries = || self.tableau.row(row).zip(&self.tableau.basis).enumerate();
        let free = entries().filter(|(_, (entry, basic))| self.priority[**basic] == 0.0 && entry.abs() > negligible);
        if let Some((column, _)) = free.max_by(|(_, (a, _)), (_, (b, _))| a.abs().total_cmp(&b.abs())) {
            return Some(column);
        }
        let ratios = entries()
            .filter(|(_, (entry, _))| *entry > negligible)
            .map(|(column, (entry, _))| (self.costs[column] / entry, column));
        let (ratio, column) = ratios.min_by(|a, b| a.0.total_cmp(&b.0))?;
        // The floor prevents ties in the ratio test, and so prevents cycling.
        self.costs
            .iter_mut()
            .zip(self.tableau.row(row))
            .for_each(|(cost, entry)| *cost = (*cost - ratio * entry).max(1e-7));
        self.costs[column] = ratio;
        Some(column)
    }
}
