//! The maximum-margin separator of separable examples, by Wolfe's nearest-point algorithm.
//!
//! Its normal is the shortest vector from the convex hull of the negative examples to that of the positive ones.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::examples::dot;
use super::{Examples, Separator};

/// The CPNet paper's SVM step: drops the examples that `separator` misclassifies, and maximises the margin on the rest.
/// It uses no new features, so a limit on their number still holds.
pub fn widen(examples: &Examples, separator: Separator, should_stop: &dyn Fn() -> bool) -> Separator {
    let features = examples.features_of(examples.groups_used(&separator.normal));
    max_margin(examples, &examples.correct_examples(&separator), &features, should_stop)
        .filter(|wide| wide.errors <= separator.errors)
        .unwrap_or(separator)
}

/// As `widen`, and then drops each feature that is not needed to separate the same examples.
pub fn widen_and_thin(examples: &Examples, separator: Separator, should_stop: &dyn Fn() -> bool) -> Separator {
    let mut best = widen(examples, separator, should_stop);
    // Each attempt to drop a feature solves a whole SVM, which is too slow on large inputs.
    if examples.len() * examples.width().pow(3) > 1 << 28 {
        return best;
    }
    let kept = examples.correct_examples(&best);
    let mut features = (0..examples.width() - 1).filter(|&feature| best.normal[feature] != 0.0).collect_vec();
    for dropped in
        features.clone().into_iter().sorted_by(|&a, &b| best.normal[a].abs().total_cmp(&best.normal[b].abs()))
    {
        let others = features.iter().copied().filter(|&feature| feature != dropped).collect_vec();
        if let Some(thinner) =
            max_margin(examples, &kept, &others, should_stop).filter(|thinner| thinner.errors <= best.errors)
        {
            best = thinner;
            features = others;
        }
    }
    best
}

/// The maximum-margin separator of the `kept` examples over `features`, or `None` if no separator is found.
pub(super) fn max_margin(
    examples: &Examples,
    kept: &[usize],
    features: &[usize],
    should_stop: &dyn Fn() -> bool,
) -> Option<Separator> {
    let (positives, negatives): (Vec<usize>, Vec<usize>) =
        kept.iter().partition(|&&example| examples.weights[example] > 0);
    let mut normal = vec![0.0; examples.width()];
    if positives.is_empty() || negatives.is_empty() {
        normal[examples.width() - 1] = if positives.is_empty() { -1.0 } else { 1.0 };
        return Some(examples.separator(normal));
    }
    let difference = |positive: usize, negative: usize| {
        DVector::from_iterator(
            features.len(),
            features.iter().map(|&feature| examples.example(positive)[feature] - examples.example(negative)[feature]),
        )
    };
    let mut active = ActiveSet { vertices: vec![difference(positives[0], negatives[0])], weights: vec![1.0] };
    let mut best = None;
    for _ in (0..100 + 30 * features.len()).take_while(|_| !should_stop()) {
        let nearest = active.nearest();
        features.iter().zip(&nearest).for_each(|(&feature, &weight)| normal[feature] = weight);
        let score = |&example: &usize| (dot(examples.example(example), &normal), example);
        let (lowest, positive) = positives.iter().map(score).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (highest, negative) = negatives.iter().map(score).max_by(|a, b| a.0.total_cmp(&b.0))?;
        if lowest > highest {
            best = Some((normal.clone(), lowest.midpoint(highest)));
        }
        if lowest - highest >= (1.0 - 1e-7) * nearest.norm_squared()
            || active.add_vertex(difference(positive, negative)).is_none()
        {
            break;
        }
    }
    let (mut normal, threshold) = best?;
    normal[examples.width() - 1] = -threshold;
    Some(examples.separator(normal))
}

/// Wolfe's "corral": affinely independent vertices, and the convex weights of their combination nearest to the origin.
struct ActiveSet {
    vertices: Vec<DVector<f64>>,
    weights: Vec<f64>,
}

impl ActiveSet {
    fn nearest(&self) -> DVector<f64> {
        DMatrix::from_columns(&self.vertices) * DVector::from_column_slice(&self.weights)
    }

    /// Wolfe's minor cycle: adds a vertex, and drops those whose weight falls to zero. `None` if rounding prevents
    /// progress.
    fn add_vertex(&mut self, vertex: DVector<f64>) -> Option<()> {
        if self.vertices.len() > vertex.len() || self.vertices.contains(&vertex) {
            return None;
        }
        self.vertices.push(vertex);
        self.weights.push(0.0);
        loop {
            let target = self.nearest_in_affine_hull()?;
            let room =
                |(index, (weight, aim)): (usize, (&f64, &f64))| (*aim <= 0.0).then(|| (weight / (weight - aim), index));
            let blocking =
                self.weights.iter().zip(&target).enumerate().filter_map(room).min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((step, dropped)) = blocking else {
                self.weights = target;
                return Some(());
            };
            self.weights.iter_mut().zip(&target).for_each(|(weight, aim)| *weight += step * (aim - *weight));
            self.weights.remove(dropped);
            self.vertices.remove(dropped);
        }
    }

    fn nearest_in_affine_hull(&self) -> Option<Vec<f64>> {
        let (first, others) = self.vertices.split_first()?;
        if others.is_empty() {
            return Some(vec![1.0]);
        }
        let factors = DMatrix::from_columns(&others.iter().map(|vertex| first - vertex).collect_vec()).qr();
        let weights = factors.r().solve_upper_triangular(&factors.q().tr_mul(first))?;
        weights.sum().is_finite().then(|| [1.0 - weights.sum()].into_iter().chain(weights.iter().copied()).collect())
    }
}
