//! A search's first incumbent: logistic regression, then the best threshold for its direction.

use rayon::prelude::*;

use super::examples::{CHUNK, dot};
use super::logistic::{Regression, probability};
use super::{Bounds, Examples, Monitor, Separator, Weight};

/// Larger inputs are fitted on a sample of about this size first.
const SAMPLE: usize = 1 << 14;

/// The best of a few cheap answers that use at most `max_groups` groups of features.
pub fn initial_separator(
    examples: &Examples,
    max_groups: usize,
    known: Option<Separator>,
    monitor: &dyn Monitor,
) -> Separator {
    let mut best = examples.constant();
    let mut offer = |found: Separator| {
        if found.errors < best.errors {
            best = found;
        }
        monitor.report(Bounds { primal: best.errors, dual: examples.unavoidable });
    };
    offer(known.unwrap_or_else(|| examples.constant()));
    if examples.len() == 0 {
        return best;
    }
    let should_stop = || monitor.should_stop();
    let stride = examples.len() / SAMPLE + 1;
    let features = choose_features(examples, max_groups, stride, &should_stop);
    let mut normal = fit(examples, &features, stride, vec![0.0; examples.width()], &should_stop);
    offer(with_best_threshold(examples, &normal));
    if stride > 1 && !should_stop() {
        normal = fit(examples, &features, 1, normal, &should_stop);
        offer(with_best_threshold(examples, &normal));
    }
    best
}

/// A quick answer on these groups of features.
pub fn separator_on_groups(examples: &Examples, groups: &[usize], should_stop: &dyn Fn() -> bool) -> Separator {
    let features = examples.features_of(groups.iter().copied());
    with_best_threshold(
        examples,
        &fit(examples, &features, examples.len() / SAMPLE + 1, vec![0.0; examples.width()], should_stop),
    )
}

/// For one feature: the sum of its values, of their squares, and of their products with the residuals.
#[derive(Clone, Copy, Default)]
struct Moments {
    sum: f64,
    squares: f64,
    product: f64,
}

/// Forward selection: each time, the group that correlates most with the residuals.
fn choose_features(
    examples: &Examples,
    max_groups: usize,
    stride: usize,
    should_stop: &dyn Fn() -> bool,
) -> Vec<usize> {
    if max_groups >= examples.groups.len() {
        return examples.features_of(0..examples.groups.len());
    }
    let mut chosen = Vec::new();
    let mut normal = vec![0.0; examples.width()];
    while chosen.len() < max_groups && (chosen.is_empty() || !should_stop()) {
        normal = fit(examples, &examples.features_of(chosen.iter().copied()), stride, normal, should_stop);
        let mut moments = vec![Moments::default(); examples.width()];
        let mut count = 0.0;
        for example in (0..examples.len()).step_by(stride) {
            let residual = examples.weights[example] as f64
                * probability(-examples.sign(example) * dot(examples.example(example), &normal));
            count += 1.0;
            for (moments, value) in moments.iter_mut().zip(examples.example(example)) {
                moments.sum += value;
                moments.squares += value * value;
                moments.product += value * residual;
            }
        }
        let correlation = |group: usize| -> f64 {
            let features = moments[examples.groups[group].clone()].iter();
            features
                .map(|Moments { sum, squares, product }| product * product / (squares - sum * sum / count + 1e-9))
                .sum()
        };
        chosen.extend(
            (0..examples.groups.len())
                .filter(|group| !chosen.contains(group))
                .max_by(|&a, &b| correlation(a).total_cmp(&correlation(b))),
        );
    }
    chosen.sort_unstable();
    examples.features_of(chosen)
}

/// Logistic regression on some features of every `stride`-th example, as a normal over all features.
fn fit(
    examples: &Examples,
    features: &[usize],
    stride: usize,
    mut normal: Vec<f64>,
    should_stop: &dyn Fn() -> bool,
) -> Vec<f64> {
    let columns: Vec<usize> = features.iter().copied().chain([examples.width() - 1]).collect();
    let sample = || (0..examples.len()).step_by(stride);
    let mean_weight =
        sample().map(|example| examples.weights[example].abs() as f64).sum::<f64>() / sample().len() as f64;
    let shares = |weight: Weight| [(-weight).max(0), weight.max(0)].map(|weight| weight as f64 / mean_weight);
    let classes: Vec<[f64; 2]> = sample().map(|example| shares(examples.weights[example])).collect();
    let gathered: Vec<f64>;
    let coordinates = if stride == 1 && columns.len() == examples.width() {
        &examples.coordinates
    } else {
        gathered =
            sample().flat_map(|example| columns.iter().map(move |&column| examples.example(example)[column])).collect();
        &gathered
    };
    let start = columns.iter().map(|&column| normal[column]).collect();
    let fit = Regression { examples: coordinates, classes: &classes, ridge: 1e-4 }.fit(start, 1e-2, should_stop);
    columns.iter().zip(fit.coefficients).for_each(|(&column, coefficient)| normal[column] = coefficient);
    normal
}

/// Keeps a normal's direction, and moves its offset to where it makes the fewest errors.
fn with_best_threshold(examples: &Examples, normal: &[f64]) -> Separator {
    let scored = (0..examples.len())
        .into_par_iter()
        .with_min_len(CHUNK)
        .map(|example| (dot(examples.example(example), normal), examples.weights[example]));
    let mut scored: Vec<(f64, Weight)> = scored.collect();
    scored.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut gain = 0;
    let mut best_gain = Weight::MIN;
    let mut threshold = 0.0;
    for &[(above, weight), (below, _)] in scored.array_windows() {
        gain += weight;
        if gain > best_gain && above - below > 1e-11 * (1.0 + above.abs()) {
            best_gain = gain;
            threshold = above.midpoint(below);
        }
    }
    let mut normal = normal.to_vec();
    normal[examples.width() - 1] -= threshold;
    examples.separator(normal)
}
