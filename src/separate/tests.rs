//! Each engine against brute force, on small instances full of ties, duplicates and collinear examples.

use itertools::Itertools;
use parking_lot::Mutex;
use proptest::prelude::*;

use super::plane::{Axis, Pair, best_pair};
use super::*;
use crate::decimal::compose;
use crate::testing::{brute_force, seeded};

/// Keeps every report, and stops the search after so many questions.
struct Recorder {
    reports: Mutex<Vec<Bounds>>,
    patience: Mutex<usize>,
}

impl Recorder {
    fn new(patience: usize) -> Self {
        Self { reports: Mutex::default(), patience: Mutex::new(patience) }
    }

    fn assert_true_to(&self, optimum: Weight, last: Bounds) {
        let reports = self.reports.lock().iter().copied().chain([last]).collect_vec();
        assert!(
            reports.iter().all(|bounds| bounds.dual <= optimum && optimum <= bounds.primal),
            "{optimum}: {reports:?}"
        );
        assert!(
            reports.windows(2).all(|step| step[1].primal <= step[0].primal && step[1].dual >= step[0].dual),
            "{reports:?}"
        );
    }
}

impl Monitor for Recorder {
    fn report(&self, bounds: Bounds) {
        self.reports.lock().push(bounds);
    }

    fn should_stop(&self) -> bool {
        let mut patience = self.patience.lock();
        *patience = patience.saturating_sub(1);
        *patience == 0
    }
}

/// Integer points for brute force, and the same points in awkward units for the solvers.
#[derive(Clone, Debug)]
struct Instance {
    rows: Vec<(Vec<i64>, Weight)>,
    columns: Vec<Vec<f64>>,
}

impl Instance {
    fn weights(&self) -> Vec<Weight> {
        self.rows.iter().map(|(_, weight)| *weight).collect()
    }

    fn examples(&self) -> Examples<'_> {
        Examples::new(self.columns.iter().map(Vec::as_slice).collect(), &self.weights())
    }

    fn errors(&self, fires: impl Fn(usize) -> bool) -> Weight {
        self.weights()
            .iter()
            .enumerate()
            .filter(|&(row, &weight)| fires(row) != (weight > 0))
            .map(|(_, weight)| weight.abs())
            .sum()
    }

    fn errors_of(&self, plane: &Hyperplane) -> Weight {
        self.errors(|row| {
            plane.coefficients.iter().zip(&self.columns).map(|(by, column)| by * column[row]).sum::<f64>()
                >= plane.threshold
        })
    }

    fn errors_of_pair(&self, pair: &Pair) -> Weight {
        self.errors(|row| {
            let sum: f64 = (0..2).map(|side| pair.coefficients[side] * self.columns[pair.axes[side]][row]).sum();
            if sum.is_nan() { pair.missing_fires } else { sum >= pair.threshold }
        })
    }

    fn search_pairs(&self, tolerance: Weight, recorder: &Recorder) -> Outcome<Option<Pair>> {
        let axes = self.columns.iter().map(|column| Axis::new(column)).collect_vec();
        best_pair(
            &axes,
            &|_| [true; 4],
            &self.weights(),
            self.errors(|_| false).min(self.errors(|_| true)),
            super::plane::Effort { tolerance, max_pairs: usize::MAX },
            recorder,
        )
    }
}

fn instances(rows: usize, features: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Instance> {
    let grids = prop::sample::select(vec![2_i64, 2, 3, 4, 7, 30, 1000]);
    (features, grids, 1..=rows, prop::sample::select(vec![1_i64, 1, 5, 1000])).prop_flat_map(
        |(features, grid, rows, heaviest)| {
            let row = (prop::collection::vec(0..grid, features), 1..=heaviest, any::<bool>());
            let unit = (
                prop::sample::select(vec![0, 0, -1, -3, -9, 12, -30, 40]),
                prop::sample::select(vec![0_i64, 0, -2, 1990]),
            );
            (prop::collection::vec(row, rows), prop::collection::vec(unit, features), 0..8).prop_map(
                |(rows, units, twist)| {
                    let twisted = |(mut place, weight, positive): (Vec<i64>, Weight, bool)| {
                        let last = place.len() - 1;
                        match twist {
                            0 => place[last] = 7,
                            1 => place[last] = 3 * place[0] + 1,
                            2 => place[last] = place[0] - place[last / 2],
                            _ => {}
                        }
                        (place, if positive { weight } else { -weight })
                    };
                    let rows = rows.into_iter().map(twisted).collect_vec();
                    let column = |(feature, &(exponent, shift)): (usize, &(i32, i64))| {
                        rows.iter().map(|(place, _)| compose(place[feature] + shift, exponent)).collect()
                    };
                    Instance { columns: units.iter().enumerate().map(column).collect(), rows }
                },
            )
        },
    )
}

fn settings(max_groups: usize, tolerance: Weight) -> tree::Settings {
    tree::Settings { max_groups, tolerance, effort: None, seed: 0 }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn the_best_pair_equals_brute_force(instance in instances(24, 2..=3)) {
        let optimum = brute_force::fewest_errors(&instance.rows, 2);
let recorder = Recorder::new(usize::MAX);
        let outcome = instance.search_pairs(0, &recorder);
        recorder.assert_true_to(optimum, outcome.bounds);
        prop_assert_eq!(outcome.bounds, Bounds { primal: optimum, dual: optimum });
        prop_assert!(outcome.best.is_none_or(|pair| instance.errors_of_pair(&pair) == optimum));
    }

    #[test]
    fn the_tree_equals_brute_force(instance in instances(13, 1..=4), max_groups in 1..=5_usize) {
        let optimum = brute_force::fewest_errors(&instance.rows, max_groups);
let recorder = Recorder::new(usize::MAX);
        let examples = instance.examples();
        let outcome = tree::best_separator(&examples, settings(max_groups, 0), None, &recorder);
        recorder.assert_true_to(optimum, outcome.bounds);
        prop_assert_eq!(outcome.bounds, Bounds { primal: optimum, dual: optimum });
        for separator in [outcome.best.clone(), margin::widen(&examples, outcome.best, &|| false)] {
            let plane = examples.hyperplane(&separator);
            prop_assert_eq!(instance.errors_of(&plane), optimum);
            prop_assert!(plane.coefficients.iter().filter(|by| **by != 0.0).count() <= max_groups);
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_two_exact_engines_agree_on_larger_instances(instance in instances(150, 2..=2)) {
        let by_pairs = instance.search_pairs(0, &Recorder::new(usize::MAX));
        let by_tree = tree::best_separator(&instance.examples(), settings(2, 0), None, &Recorder::new(usize::MAX));
        prop_assert_eq!(by_pairs.bounds.gap(), 0);
        prop_assert_eq!(by_pairs.bounds, by_tree.bounds);
    }

    #[test]
    fn rows_that_lack_a_value_take_their_better_side_together(
        mut instance in instances(16, 2..=2),
        lacking in 1..6_usize,
    ) {
        let lacking = lacking.min(instance.rows.len());
        (0..lacking).for_each(|row| instance.columns[row % 2][row] = f64::NAN);
        let weights = instance.weights();
        let class_weight =
            |sign: Weight| weights[..lacking].iter().map(|weight| (weight * sign).max(0)).sum::<Weight>();
        let optimum = brute_force::fewest_errors(&instance.rows[lacking..], 2) + class_weight(1).min(class_weight(-1));
        let outcome = instance.search_pairs(0, &Recorder::new(usize::MAX));
        prop_assert_eq!(outcome.bounds, Bounds { primal: optimum, dual: optimum });
        prop_assert!(outcome.best.is_none_or(|pair| instance.errors_of_pair(&pair) == optimum));
    }

    #[test]
    fn bounds_stay_true_under_a_tolerance_or_an_early_stop(
        instance in instances(14, 2..=4),
        tolerance in 0..4_i64,
        patience in 1..80_usize,
    ) {
        let recorder = Recorder::new(patience);
        let by_pairs = instance.search_pairs(tolerance, &recorder);
        recorder.assert_true_to(brute_force::fewest_errors(&instance.rows, 2), by_pairs.bounds);
        prop_assert!(by_pairs.ending == Termination::Stopped || by_pairs.bounds.gap() <= tolerance);

        let recorder = Recorder::new(patience);
        let by_tree = tree::best_separator(&instance.examples(), settings(4, tolerance), None, &recorder);
        recorder.assert_true_to(brute_force::fewest_errors(&instance.rows, 4), by_tree.bounds);
        prop_assert!(by_tree.ending == Termination::Stopped || by_tree.bounds.gap() <= tolerance);
    }

    #[test]
    fn a_conflict_adds_up_as_lemma_1_says(instance in instances(13, 1..=3)) {
        let examples = instance.examples();
let recorder = Recorder::new(usize::MAX);
        let best = tree::best_separator(&examples, settings(3, 0), None, &recorder).best;
        let conflict = tree::small_conflict(&examples, &recorder);
        prop_assert_eq!(conflict.is_some(), best.errors > examples.unavoidable);
        if let Some(members) = conflict {
            prop_assert!(!members.is_empty() && members.iter().all(|(_, times)| *times > 0.into()));
            for feature in 0..=instance.columns.len() {
                let term = |(row, times): &(usize, num_bigint::BigInt)| {
                    let (place, weight) = &instance.rows[*row];
                    times * place.get(feature).unwrap_or(&1) * weight.signum()
                };
                prop_assert_eq!(members.iter().map(term).sum::<num_bigint::BigInt>(), 0.into());
            }
        }
    }
}

fn random_instance(rows: usize, features: usize, grid: i64) -> Instance {
    let mut rng = fastrand::Rng::with_seed(7);
    let rows = (0..rows)
        .map(|_| ((0..features).map(|_| rng.i64(0..grid)).collect_vec(), if rng.bool() { 1 } else { -1 }))
        .collect_vec();
    Instance {
        columns: (0..features).map(|feature| rows.iter().map(|(place, _)| place[feature] as f64).collect()).collect(),
        rows,
    }
}

#[test]
fn answers_do_not_depend_on_the_number_of_threads() {
    let wide = random_instance(50, 7, 2);
    let long = random_instance(600, 6, 50);
    let answers = [1, 2, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let examples = wide.examples();
            let by_tree = tree::best_separator(&examples, settings(5, 0), None, &Recorder::new(usize::MAX));
            (examples.hyperplane(&by_tree.best), long.search_pairs(3, &Recorder::new(usize::MAX)).best)
        })
    });
    assert!(answers.iter().all_equal(), "{answers:?}");
}

#[test]
fn a_large_input_gets_a_true_dual_from_its_blocks() {
    let instance = random_instance(30_000, 2, 1_000_000);
    let recorder = Recorder::new(usize::MAX);
    let examples = instance.examples();
    let outcome =
        tree::best_separator(&examples, tree::Settings { effort: Some(0), ..settings(2, 0) }, None, &recorder);
    recorder.assert_true_to(instance.search_pairs(0, &Recorder::new(usize::MAX)).bounds.primal, outcome.bounds);
    assert!(outcome.bounds.dual > 0, "{:?}", outcome.bounds);
}

#[test]
fn the_widest_separator_runs_midway_between_the_classes() {
    let x = [0.0, 0.0, 4.0, 4.0, 6.0];
    let y = [0.0, 3.0, 0.0, 3.0, 1.0];
    let examples = Examples::new(vec![&x, &y], &[-1, -1, 1, 1, 1]);
    let askew = examples.separator_from(&Hyperplane { coefficients: vec![1.0, 0.9], threshold: 3.0 });
    let plane = examples.hyperplane(&margin::widen(&examples, askew, &|| false));
    assert!(
        (plane.threshold / plane.coefficients[0] - 2.0).abs() < 1e-9 && plane.coefficients[1].abs() < 1e-9,
        "{plane:?}"
    );
}
