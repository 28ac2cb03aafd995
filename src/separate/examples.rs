//! The input of the `tree` and `milp` solvers: rows merged into distinct examples, centred and scaled.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::fast::FixedState;
use itertools::Itertools;
use num_bigint::BigInt;
use rayon::prelude::*;

use super::{Weight, exact};
use crate::decimal;

/// Rows in one parallel task. It is fixed, so that floating-point sums do not depend on the number of threads.
pub(super) const CHUNK: usize = 4096;

/// Predicts the positive class where `coefficients · x >= threshold`, in the caller's units.
#[derive(Clone, Debug, PartialEq)]
pub struct Hyperplane {
    pub coefficients: Vec<f64>,
    pub threshold: f64,
}

/// A hyperplane in the scaled coordinates of `Examples`, with the total weight of the examples that it misclassifies.
#[derive(Clone, Debug)]
pub struct Separator {
    pub(super) normal: Vec<f64>,
    pub errors: Weight,
}

/// Maps a feature to a coordinate of about -1..1: `(value * power - centre) * scale`.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    /// The power of ten that makes all values integers. If there is one, the coordinates are exact.
    pub power: Option<f64>,
    centre: f64,
    /// A power of two, so that scaling causes no rounding.
    pub scale: f64,
}

impl Scaling {
    fn from_values(values: &[f64]) -> Self {
        let power = decimal::places(values.iter().copied()).map(|places| decimal::compose(1, places));
        let unscaled = Self { power, centre: 0.0, scale: 1.0 };
        let sample = values.iter().step_by(values.len() / 1024 + 1).map(|&value| unscaled.apply(value));
        let sample: Vec<f64> = sample.sorted_by(f64::total_cmp).collect();
        let centre = sample.get(sample.len() / 2).copied().unwrap_or(0.0);
        let distances = sample.iter().map(|value| (value - centre).abs()).filter(|distance| *distance > 0.0);
        let distances: Vec<f64> = distances.sorted_by(f64::total_cmp).collect();
        let farthest = || values.iter().map(|&value| (unscaled.apply(value) - centre).abs()).fold(0.0, f64::max);
        let spread = distances.get(distances.len() * 3 / 4).copied().unwrap_or_else(farthest);
        let scale = if spread > 0.0 { (-spread.log2().ceil().max(-150.0)).exp2() } else { 1.0 };
        Self { power, centre, scale }
    }

    fn apply(&self, value: f64) -> f64 {
        (self.power.map_or(value, |power| decimal::nearest_whole(value * power)) - self.centre) * self.scale
    }

    /// The scaled distance from the caller's zero to the centre. Rounding errors grow with it.
    pub fn offset(&self) -> f64 {
        self.centre.abs() * self.scale
    }
}

/// Distinct examples, with weights signed by class. Equal rows are merged, so weights of opposite classes cancel.
pub struct Examples<'a> {
    features: Vec<&'a [f64]>,
    /// Ranges of features that count as one toward `max_groups`, such as the indicators of one category.
    pub(super) groups: Vec<Range<usize>>,
    pub(super) scalings: Vec<Scaling>,
    /// Row-major: each example's scaled features, then a 1 for the offset.
    pub(super) coordinates: Vec<f64>,
    pub(super) weights: Vec<Weight>,
    /// For each example, one of the caller's rows with the same features and class.
    pub rows: Vec<usize>,
    /// The error weight that no hyperplane avoids, because equal rows had opposite labels.
    pub unavoidable: Weight,
}

impl<'a> Examples<'a> {
    pub fn new(features: Vec<&'a [f64]>, row_weights: &[Weight]) -> Self {
        let (rows, weights) = merge(&features, row_weights);
        let total = |weights: &[Weight]| weights.iter().map(|weight| weight.abs()).sum::<Weight>();
        let scalings: Vec<Scaling> = features.par_iter().map(|values| Scaling::from_values(values)).collect();
        let width = features.len() + 1;
        let mut coordinates = vec![1.0; rows.len() * width];
        coordinates.par_chunks_mut(width * 256).zip(rows.par_chunks(256)).for_each(|(block, rows)| {
            for (feature, (values, scaling)) in features.iter().zip(&scalings).enumerate() {
                for (example, &row) in block.chunks_exact_mut(width).zip(rows) {
                    example[feature] = scaling.apply(values[row]);
                }
            }
        });
        let groups = (0..features.len()).map(|feature| feature..feature + 1).collect();
        let unavoidable = (total(row_weights) - total(&weights)) / 2;
        Self { features, groups, scalings, coordinates, weights, rows, unavoidable }
    }

    /// `groups` must partition the features into consecutive ranges.
    pub fn grouped(self, groups: Vec<Range<usize>>) -> Self {
        Self { groups, ..self }
    }

    pub(super) fn len(&self) -> usize {
        self.weights.len()
    }

    /// The number of features plus one, for the offset.
    pub(super) fn width(&self) -> usize {
        self.features.len() + 1
    }

    pub(super) fn example(&self, example: usize) -> &[f64] {
        &self.coordinates[example * self.width()..][..self.width()]
    }

    pub(super) fn value(&self, example: usize, feature: usize) -> f64 {
        self.features[feature][self.rows[example]]
    }

    pub(super) fn sign(&self, example: usize) -> f64 {
        self.weights[example].signum() as f64
    }

    pub(super) fn features_of(&self, groups: impl IntoIterator<Item = usize>) -> Vec<usize> {
        groups.into_iter().flat_map(|group| self.groups[group].clone()).collect()
    }

    pub(super) fn groups_used(&self, normal: &[f64]) -> Vec<usize> {
        self.groups.iter().positions(|group| normal[group.clone()].iter().any(|weight| *weight != 0.0)).collect()
    }

    /// Tests whether `normal` classifies an example correctly, by a margin that rounding in the caller's units cannot
    /// undo.
    pub(super) fn correctness_test<'s>(&'s self, normal: &'s [f64]) -> impl Fn(usize) -> bool + Sync + 's {
        let slack = 4.0 * (self.width() + 4) as f64 * f64::EPSILON;
        let offsets: f64 =
            normal.iter().zip(&self.scalings).map(|(weight, scaling)| weight.abs() * scaling.offset()).sum();
        move |example| {
            let products = self.example(example).iter().zip(normal).map(|(coordinate, weight)| coordinate * weight);
            let (score, size) =
                products.fold((0.0, offsets), |(score, size), product| (score + product, size + product.abs()));
            score * self.sign(example) > slack * size
        }
    }

    pub(super) fn correct_examples(&self, separator: &Separator) -> Vec<usize> {
        let is_right = self.correctness_test(&separator.normal);
        (0..self.len()).filter(|&example| is_right(example)).collect()
    }

    pub(super) fn separator(&self, normal: Vec<f64>) -> Separator {
        let wrong: Weight = {
            let is_right = self.correctness_test(&normal);
            let loss = |example| if is_right(example) { 0 } else { self.weights[example].abs() };
            (0..self.len()).into_par_iter().with_min_len(CHUNK).map(loss).sum()
        };
        Separator { normal, errors: wrong + self.unavoidable }
    }

    /// The better of the two classifiers that give every example the same class.
    pub(super) fn constant(&self) -> Separator {
        let mut normal = vec![0.0; self.width()];
        normal[self.features.len()] = if self.weights.iter().sum::<Weight>() > 0 { 1.0 } else { -1.0 };
        self.separator(normal)
    }

    pub fn hyperplane(&self, separator: &Separator) -> Hyperplane {
        let features = || separator.normal.iter().zip(&self.scalings);
        let centred: f64 = features().map(|(weight, scaling)| weight * scaling.scale * scaling.centre).sum();
        Hyperplane {
            coefficients: features()
                .map(|(weight, scaling)| weight * scaling.scale * scaling.power.unwrap_or(1.0))
                .collect(),
            threshold: centred - separator.normal[self.features.len()],
        }
    }

    /// The inverse of `hyperplane`, so that a search can start from an answer found elsewhere.
    pub fn separator_from(&self, hyperplane: &Hyperplane) -> Separator {
        let features = hyperplane.coefficients.iter().zip(&self.scalings);
        let mut normal: Vec<f64> =
            features.map(|(coefficient, scaling)| coefficient / scaling.scale / scaling.power.unwrap_or(1.0)).collect();
        let centred: f64 =
            normal.iter().zip(&self.scalings).map(|(weight, scaling)| weight * scaling.scale * scaling.centre).sum();
        normal.push(centred - hyperplane.threshold);
        self.separator(normal)
    }

    /// [`exact::witness`] for `members`. Each is an example, and whether it must lie on the positive side.
    pub(super) fn witness(
        &self,
        members: &[(usize, bool)],
        features: &[usize],
        should_stop: &dyn Fn() -> bool,
    ) -> Option<Vec<BigInt>> {
        let values =
            features.iter().map(|&feature| members.iter().map(|&(example, _)| self.value(example, feature)).collect());
        let positive: Vec<bool> = members.iter().map(|&(_, positive)| positive).collect();
        exact::witness(values, &positive, should_stop)
    }

    /// Proves that `members` hold a conflict over all features, and returns its examples with their coefficients.
    pub(super) fn conflict(&self, members: &[usize], should_stop: &dyn Fn() -> bool) -> Option<Vec<(usize, BigInt)>> {
        let sides = members.iter().map(|&example| (example, self.weights[example] > 0)).collect_vec();
        let coefficients = self.witness(&sides, &(0..self.features.len()).collect_vec(), should_stop)?;
        Some(members.iter().copied().zip(coefficients).filter(|(_, times)| *times != BigInt::ZERO).collect())
    }
}

struct HashedRow {
    hash: u64,
    row: usize,
}

/// Merges equal rows. Returns a representative row and the net weight of each example whose net weight is not zero.
fn merge(features: &[&[f64]], row_weights: &[Weight]) -> (Vec<usize>, Vec<Weight>) {
    let values = |row: usize| features.iter().map(move |values| (values[row] + 0.0).to_bits());
    let hashed = |row: usize| {
        let mut hasher = FixedState::default().build_hasher();
        values(row).for_each(|bits| bits.hash(&mut hasher));
        HashedRow { hash: hasher.finish(), row }
    };
    let mut rows: Vec<HashedRow> = (0..row_weights.len()).into_par_iter().with_min_len(CHUNK).map(hashed).collect();
    let by_point = |a: &HashedRow, b: &HashedRow| a.hash.cmp(&b.hash).then_with(|| values(a.row).cmp(values(b.row)));
    rows.par_sort_unstable_by(|a, b| by_point(a, b).then(a.row.cmp(&b.row)));
    let mut net = vec![0; row_weights.len()];
    for equal in rows.chunk_by(|a, b| by_point(a, b).is_eq()) {
        let weight: Weight = equal.iter().map(|member| row_weights[member.row]).sum();
        if let Some(member) = equal.iter().find(|member| row_weights[member.row].signum() == weight.signum()) {
            net[member.row] = weight;
        }
    }
    net.into_iter().enumerate().filter(|&(_, weight)| weight != 0).unzip()
}

/// The dot product, in four independent sums so that it vectorises.
#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_fours, a_rest) = a.as_chunks::<4>();
    let (b_fours, b_rest) = b.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + a * b)
}
