//! The paper's three models, as CBC solves them inside the child.

use coin_cbc::{Col, Model, Sense};
use fastrand::Rng;
use good_lp::{Expression, ProblemVariables, SolverModel, variable};
use itertools::Itertools;

use super::protocol::{Instance, Reply};
use crate::separate::Weight;

/// An example counts as correct only at this distance from the hyperplane. It must stay well above CBC's tolerances
/// times the big M. Separators with a smaller margin are not found.
const MARGIN: f64 = 1e-4;

impl Instance {
    fn features(&self) -> usize {
        self.points.len() / self.weights.len().max(1)
    }

    fn point(&self, example: usize) -> &[f64] {
        &self.points[example * self.features()..][..self.features()]
    }
}

fn configure(model: &mut Model) {
    model.set_log_level(0);
    model.set_parameter("slogLevel", "0");
    // With preprocessing, a solve that stops early can claim infeasibility.
    model.set_parameter("preprocess", "off");
}

/// The primal: a big-M program. It returns the first hyperplane with errors under `below`, because CBC reports no
/// progress while it runs.
pub fn primal(instance: &Instance, max_groups: usize, below: Weight) -> Reply {
    let features = instance.features();
    let examples = instance.weights.len();
    let reach = instance.groups.iter().map(|group| group.len()).k_largest(max_groups).sum::<usize>() as f64;
    let mut variables = ProblemVariables::new();
    let normal = variables.add_vector(variable().min(-1).max(1), features);
    let offset = variables.add(variable().min(-reach - MARGIN).max(reach + MARGIN));
    let wrong = variables.add_vector(variable().binary(), examples);
    let is_sparse = max_groups < instance.groups.len();
    let used = variables.add_vector(variable().binary(), if is_sparse { instance.groups.len() } else { 0 });

    let unit = (instance.weights.iter().map(|weight| weight.abs()).max().unwrap_or(1) as f64 / 1e6).max(1.0);
    let errors: Expression =
        wrong.iter().zip(&instance.weights).map(|(&wrong, weight)| wrong * (weight.abs() as f64 / unit)).sum();
    let mut problem = variables.minimise(errors).using(good_lp::coin_cbc);
    for (example, weight) in instance.weights.iter().enumerate() {
        let point = instance.point(example);
        let score = point.iter().zip(&normal).map(|(&value, &weight)| weight * value).sum::<Expression>() + offset;
        let big_m = point.iter().sum::<f64>().min(reach) + reach + 2.0 * MARGIN;
        problem.add_constraint((score * weight.signum() as f64 + wrong[example] * big_m).geq(MARGIN));
    }
    for (group, &used) in instance.groups.iter().zip(&used) {
        for &weight in &normal[group.clone()] {
            problem.add_constraint((used - weight).geq(0));
            problem.add_constraint((used + weight).geq(0));
        }
    }
    if is_sparse {
        problem.add_constraint(used.iter().sum::<Expression>().leq(max_groups as f64));
    }

    let model = problem.as_inner_mut();
    configure(model);
    model.set_parameter("cutoff", &((below as f64 - 0.5) / unit).to_string());
    model.set_parameter("maxSolutions", "1");
    model.set_parameter("integerTolerance", "1e-9");
    // good_lp's own solve would discard the solution of a run that stopped at a limit.
    let solution = model.solve();
    if solution.raw().is_proven_infeasible() {
        return Reply::Unsolved;
    }
    let (normal, choices) = solution.raw().col_solution().split_at(features + 1);
    if choices.iter().any(|choice| (choice - choice.round()).abs() > 1e-6)
        || normal.iter().any(|weight| !weight.is_finite())
    {
        return Reply::Unsolved;
    }
    let mut normal = normal.to_vec();
    for (group, _) in instance.groups.iter().zip(&choices[examples..]).filter(|(_, used)| **used < 0.5) {
        normal[group.clone()].fill(0.0);
    }
    let right = choices[..examples].iter().positions(|&wrong| wrong < 0.5).collect();
    Reply::Hyperplane { normal, right, is_optimal: solution.raw().is_proven_optimal() }
}

/// The dual's first model: a convex combination of positive examples that equals one of negative examples. The
/// coefficients are real, so this is an LP, and its vertices are minimal conflicts.
pub fn conflict(instance: &Instance, dropped: &[usize], seed: u64) -> Reply {
    let mut model = Model::default();
    let mut rng = Rng::with_seed(seed);
    let balances: Vec<_> = (0..instance.features()).map(|_| model.add_row()).collect();
    let totals = [model.add_row(), model.add_row()];
    balances.iter().for_each(|&row| model.set_row_equal(row, 0.0));
    totals.iter().for_each(|&row| model.set_row_equal(row, 1.0));
    let heaviest = instance.weights.iter().map(|weight| weight.abs()).max().unwrap_or(1) as f64;
    let kept = (0..instance.weights.len()).filter(|example| dropped.binary_search(example).is_err());
    let shares: Vec<(usize, Col)> = kept.map(|example| (example, model.add_col())).collect();
    for &(example, share) in &shares {
        let weight = instance.weights[example];
        // Prefer heavy examples, since a conflict adds only its lightest weight to the bound. Noise varies the
        // conflicts.
        model.set_obj_coeff(share, (1.0 + (heaviest / weight.abs() as f64).ln()) * (1.0 + rng.f64()));
        model.set_weight(totals[usize::from(weight > 0)], share, 1.0);
        for (&row, &value) in balances.iter().zip(instance.point(example)) {
            model.set_weight(row, share, value * weight.signum() as f64);
        }
    }
    if shares.iter().map(|&(example, _)| instance.weights[example] > 0).all_equal() {
        return Reply::Unsolved;
    }
    solve_for_examples(model, &shares, 1e-10)
}

/// The dual's second model: the cheapest examples whose removal breaks every known conflict.
pub fn hitting_set(conflicts: &[Vec<usize>], costs: &[Weight]) -> Reply {
    let mut model = Model::default();
    let removals: Vec<(usize, Col)> =
        conflicts.iter().flatten().copied().sorted().dedup().map(|example| (example, model.add_binary())).collect();
    removals.iter().for_each(|&(example, removal)| model.set_obj_coeff(removal, costs[example] as f64));
    for conflict in conflicts {
        let row = model.add_row();
        model.set_row_lower(row, 1.0);
        for example in conflict {
            model.set_weight(row, removals[removals.partition_point(|(other, _)| other < example)].1, 1.0);
        }
    }
    // Cuts cost more time than they save on these small covers.
    model.set_parameter("cuts", "off");
    solve_for_examples(model, &removals, 0.5)
}

/// The examples whose variable exceeds `least` in a proven minimum.
fn solve_for_examples(mut model: Model, variables: &[(usize, Col)], least: f64) -> Reply {
    model.set_obj_sense(Sense::Minimize);
    configure(&mut model);
    let solution = model.solve();
    if solution.raw().is_proven_infeasible() || !solution.raw().is_proven_optimal() {
        return Reply::Unsolved;
    }
    let chosen = variables.iter().filter(|&&(_, variable)| solution.col(variable) > least);
    Reply::Examples(chosen.map(|&(example, _)| example).collect())
}
