//! The search against brute force, which shares no code with it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use parking_lot::Mutex;
use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

#[derive(Debug)]
struct Case {
    flags: Vec<Flag>,
    weights: Vec<Weight>,
    settings: Settings,
}

/// Flags that are rare, nested, opposite or equal, and labels from pure noise to a clean rule.
fn case(seed: u64, objective: Objective) -> Case {
    let mut rng = Rng::with_seed(seed);
    let (rows, count) = ([6, 25, 70, 200][rng.usize(..4)], rng.usize(2..=6));
    let mut columns: Vec<Vec<bool>> = Vec::new();
    for _ in 0..count {
        let (share, kind) = ([0.05, 0.3, 0.5][rng.usize(..3)], rng.u8(..10));
        let mut cell = |row: usize| match (kind, columns.last()) {
            (0, Some(last)) => last[row],
            (1, Some(last)) => !last[row],
            (2 | 3, Some(last)) => last[row] && rng.bool(),
            _ => rng.f64() < share,
        };
        columns.push((0..rows).map(&mut cell).collect());
    }
    let effects = columns.iter().map(|_| 4.0 * rng.f64() - 2.0).collect_vec();
    let (noise, heaviest) = ([0.0, 1.0, 10.0][rng.usize(..3)], [1, 1, 7, 1 << 34][rng.usize(..4)]);
    let negative_factor = [1, 1, 300][rng.usize(..3)];
    let weight = |row: usize| {
        let pull: f64 = columns.iter().zip(&effects).map(|(column, effect)| f64::from(column[row]) * effect).sum();
        rng.i64(1..=heaviest) * if pull + noise * (2.0 * rng.f64() - 1.0) > 0.1 { 1 } else { -negative_factor }
    };
    let weights = (0..rows).map(weight).collect();
    let (max_flags, is_constrained) = (rng.usize(1..=4), rng.bool());
    let groups = if is_constrained { rng.usize(..=max_flags.min(2)) } else { 0 };
    let flag = |(index, column): (usize, &Vec<bool>)| Flag {
        fires: column
            .chunks(64)
            .map(|rows| rows.iter().rev().fold(0, |bits, &own| bits << 1 | u64::from(own)))
            .collect(),
        is_directed: is_constrained && rng.bool(),
        required_group: Some(index % 3).filter(|group| *group < groups),
    };
    let flags = columns.iter().enumerate().map(flag).collect();
    Case { flags, weights, settings: Settings { objective, max_flags, max_points: rng.i64(1..=3), tolerance: 0.0 } }
}

impl Case {
    fn total(&self) -> f64 {
        self.weights.iter().map(|weight| weight.abs() as f64).sum()
    }

    fn allows(&self, points: &[(usize, i64)]) -> bool {
        let has_group = |group: usize| {
            let own = points
                .iter()
                .copied()
                .filter(|(flag, _)| self.flags[*flag].required_group == Some(group))
                .collect_vec();
            own.len() == 1 || self.by_total(&own).len() > 1
        };
        let fits = |&(flag, points): &(usize, i64)| {
            (1..=self.settings.max_points).contains(&if self.flags[flag].is_directed { points } else { points.abs() })
        };
        points.len() <= self.settings.max_flags
            && points.iter().all(fits)
            && self.flags.iter().filter_map(|flag| flag.required_group).all(has_group)
    }

    /// For each total, the weights of its negative and of its positive rows.
    fn by_total(&self, points: &[(usize, i64)]) -> Vec<(i64, [Weight; 2])> {
        let mut by_total = BTreeMap::<i64, [Weight; 2]>::new();
        for (row, weight) in self.weights.iter().enumerate() {
            let holds = |flag: usize| (self.flags[flag].fires[row / 64] >> (row % 64) & 1) as i64;
            let total = points.iter().map(|&(flag, points)| points * holds(flag)).sum();
            by_total.entry(total).or_default()[usize::from(*weight > 0)] += weight.abs();
        }
        by_total.into_iter().collect()
    }

    fn loss(&self, by_total: &[(i64, [Weight; 2])]) -> f64 {
        if self.settings.objective == Objective::LogLoss {
            return least_log_loss(by_total);
        }
        let errors =
            |cutoff: i64| by_total.iter().map(|(total, sides)| sides[usize::from(*total < cutoff)]).sum::<Weight>();
        (-13..=13).map(errors).min().unwrap() as f64
    }

    fn optimum(&self) -> f64 {
        let sets = (0..=self.settings.max_flags).flat_map(|size| (0..self.flags.len()).combinations(size));
        let networks = sets.flat_map(|set| {
            set.into_iter().map(|flag| (-3..=3).map(move |points| (flag, points))).multi_cartesian_product()
        });
        let tables = networks.filter(|points| self.allows(points)).map(|points| self.by_total(&points));
        // No curve beats each total's own rate, which spares most of the slow fits.
        let floor = |table: &[(i64, [Weight; 2])]| -> f64 {
            let share = |sides: &[Weight; 2], side: usize| sides[side].max(1) as f64 / (sides[0] + sides[1]) as f64;
            let entropy =
                |sides: &[Weight; 2]| (0..2).map(|side| -sides[side] as f64 * share(sides, side).ln()).sum::<f64>();
            if self.settings.objective == Objective::Errors {
                0.0
            } else {
                table.iter().map(|(_, sides)| entropy(sides)).sum()
            }
        };
        let rising = tables.unique().sorted_by(|a, b| floor(a).total_cmp(&floor(b)));
        rising.fold(f64::MAX, |least, table| if floor(&table) < least { least.min(self.loss(&table)) } else { least })
    }
}

/// Bisection on the slope of the loss: for the scale, and within that for the intercept.
fn least_log_loss(by_total: &[(i64, [Weight; 2])]) -> f64 {
    let root = |mut low: f64, mut high: f64, slope: &dyn Fn(f64) -> f64| {
        for _ in 0..36 {
            let middle = low.midpoint(high);
            (low, high) = if slope(middle) < 0.0 { (middle, high) } else { (low, middle) };
        }
        low
    };
    let slope = |scale: f64, intercept: f64, power: i32| -> f64 {
        let part = |&(total, [negative, positive]): &(i64, [Weight; 2])| {
            let odds = (scale * total as f64 + intercept).clamp(-500.0, 500.0).exp();
            (total as f64).powi(power) * (negative as f64 * odds - positive as f64) / (1.0 + odds)
        };
        by_total.iter().map(part).sum()
    };
    let loss = |scale: f64| -> f64 {
        let intercept = root(-900.0, 900.0, &|intercept| slope(scale, intercept, 0));
        let softplus = |log_odds: f64| log_odds.max(0.0) + (-log_odds.abs()).exp().ln_1p();
        let part = |&(total, [negative, positive]): &(i64, [Weight; 2])| {
            let log_odds = scale * total as f64 + intercept;
            negative as f64 * softplus(log_odds) + positive as f64 * softplus(-log_odds)
        };
        by_total.iter().map(part).sum()
    };
    loss(root(0.0, 64.0, &|scale| loss(scale + 1e-6) - loss(scale)))
}

/// What brute force itself may be off by.
fn noise(case: &Case) -> f64 {
    if case.settings.objective == Objective::Errors { 0.0 } else { 1e-10 * case.total() }
}

/// Returns every status, with the last one last.
fn run(case: &Case, checks_until_stop: usize) -> Vec<Status> {
    let (statuses, checks) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
    let should_stop = || checks.fetch_add(1, Relaxed) >= checks_until_stop;
    best_network(&case.flags, &case.weights, case.settings, &should_stop, &|own| statuses.lock().push(own.clone()));
    statuses.into_inner()
}

fn check(case: &Case, checks_until_stop: usize) -> Result<(), TestCaseError> {
    let optimum = case.optimum();
    let precision =
        if case.settings.objective == Objective::Errors { 0.0 } else { 1.01 * LOSS_PRECISION * case.total() };
    let (whole, stopped) = (run(case, usize::MAX), run(case, checks_until_stop));
    prop_assert!(
        whole.iter().chain(&stopped).all(|status| status.dual <= optimum + noise(case)),
        "{whole:?} {optimum}"
    );
    for Status { best, .. } in [whole.last().unwrap(), stopped.last().unwrap()] {
        prop_assert!(case.allows(&best.points), "{best:?}");
        prop_assert!((case.loss(&case.by_total(&best.points)) - best.loss).abs() <= precision, "{best:?}");
    }
    let last = whole.last().unwrap();
    prop_assert!(last.best.loss - last.dual <= precision && last.done == Some(1.0), "{last:?} {optimum}");

    // Local search has mostly found the best before any bound is used. Here the bounds alone must let it through.
    let fires = case.flags.iter().map(|flag| &flag.fires[..]).collect_vec();
    let rows = &Rows::new(&fires, &case.weights);
    let problem = &Problem::new(&case.flags, rows, case.settings, &|| false);
    let mut incumbent = Incumbent::none();
    incumbent.offer(
        problem,
        Network { points: Vec::new(), loss: optimum + if precision > 0.0 { 3.0 * precision } else { 1.0 } },
    );
    let mut open = vec![Node::root(problem)];
    while let Some(node) = open.pop() {
        open.extend(node.expand(problem, &mut incumbent));
    }
    prop_assert!(incumbent.network.loss <= optimum + precision, "{:?} {optimum}", incumbent.network);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_fewest_errors_are_found_and_no_bound_is_false(seed: u64, checks_until_stop in 0_usize..60) {
        check(&case(seed, Objective::Errors), checks_until_stop)?;
    }

    #[test]
    fn the_least_log_loss_is_found_and_no_bound_is_false(seed: u64, checks_until_stop in 0_usize..60) {
        check(&case(seed, Objective::LogLoss), checks_until_stop)?;
    }
}

#[test]
fn a_tolerance_leaves_a_true_gap_no_wider_than_itself() {
    for (seed, objective) in (0..40).cartesian_product([Objective::Errors, Objective::LogLoss]) {
        let mut case = case(seed, objective);
        case.settings.tolerance = 0.05;
        let last = run(&case, usize::MAX).pop().unwrap();
        assert!(last.dual <= case.optimum() + noise(&case), "{seed}");
        assert!(last.best.loss - last.dual <= 0.050_001 * case.total(), "{seed}");
    }
}

#[test]
fn no_result_depends_on_the_threads() {
    let mut rng = Rng::with_seed(1);
    let flag = |_| Flag { fires: vec![rng.u64(..) & rng.u64(..), rng.u64(..) & rng.u64(..)], ..Flag::default() };
    let flags = (0..14).map(flag).collect();
    let mut case =
        Case { flags, weights: (0..128).map(|_| 2 * rng.i64(0..2) - 1).collect(), ..case(1, Objective::Errors) };
    for objective in [Objective::Errors, Objective::LogLoss] {
        case.settings = Settings { objective, max_flags: 5, max_points: 3, tolerance: 0.0 };
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            format!("{:?}", pool.install(|| run(&case, usize::MAX)))
        });
        assert_eq!(one, three);
    }
}
