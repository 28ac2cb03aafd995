//! Class weights, and their products with the rows' weights in the forms that the solvers need.

use itertools::Itertools;
use num_integer::Integer;

use crate::decimal::{self, nearest_whole};
use crate::separate::Weight;
use crate::validate::{RowWeights, WeightSum};

/// Sums of weights stay exact in an `f64`, with room to spare in a `Weight`.
const LARGEST_TOTAL: f64 = (1_u64 << 49) as f64;

#[derive(Clone, Debug, PartialEq)]
pub enum ClassWeighting {
    /// One for each class.
    Given(Vec<f64>),
    /// Every class weighs the same in all.
    Balanced,
}

/// Takes a search's whole weights back to the user's.
#[derive(Clone, Copy, Debug)]
pub struct WeightScale {
    /// The weight of all rows.
    pub total: Weight,
    /// How much of that weight makes 1 of the user's.
    pub per_unit: f64,
}

impl WeightScale {
    pub fn accuracy(self, errors: Weight) -> f64 {
        (self.total - errors) as f64 / self.total.max(1) as f64
    }

    /// The weight that a gap in accuracy stands for, rounded down.
    pub fn tolerance(self, accuracy: f64) -> Weight {
        (accuracy * self.total as f64) as Weight
    }
}

#[derive(Clone, Debug)]
pub struct SolverWeights {
    /// Row weight times class weight, as whole numbers in the same proportions.
    pub whole: Vec<Weight>,
    pub scale: WeightScale,
    /// Each row's weight in a likelihood: its count, or its sampling weight scaled to the rows that it is worth.
    pub frequencies: Vec<f64>,
    pub by_class: Vec<f64>,
}

impl SolverWeights {
    pub fn new(labels: &[u32], row_weights: &RowWeights, classes: usize, weighting: &ClassWeighting) -> Self {
        let by_row = (0..labels.len()).map(|row| row_weights.weight(row)).collect_vec();
        let total: f64 = by_row.iter().sum();
        let row_units = whole_multiples(&by_row);
        let (by_class, class_units) = match weighting {
            ClassWeighting::Given(weights) => (weights.clone(), whole_multiples(weights)),
            ClassWeighting::Balanced => {
                let sums = |weights: &[f64]| {
                    (0..classes as u32)
                        .map(|class| {
                            labels
                                .iter()
                                .zip(weights)
                                .filter(|(label, _)| **label == class)
                                .map(|(_, weight)| weight)
                                .sum()
                        })
                        .collect::<Vec<f64>>()
                };
                // With two classes, each weighted by the other's size, the weights stay whole.
                let crossed = row_units
                    .as_ref()
                    .filter(|_| classes == 2)
                    .map(|units| sums(units).into_iter().rev().map(|sum| sum.max(1.0)).collect());
                (
                    sums(&by_row)
                        .into_iter()
                        .map(|sum| if sum > 0.0 { total / classes as f64 / sum } else { 1.0 })
                        .collect(),
                    crossed,
                )
            }
        };
        let products = |rows: &[f64], classes: &[f64]| {
            rows.iter().zip(labels).map(|(weight, &label)| weight * classes[label as usize]).collect_vec()
        };
        let real = products(&by_row, &by_class);
        let exact = row_units
            .zip(class_units)
            .map(|(rows, classes)| products(&rows, &classes))
            .filter(|units| units.iter().sum::<f64>() < LARGEST_TOTAL);
        let real_total: f64 = real.iter().sum();
        let rounded =
            || real.iter().map(|weight| nearest_whole(weight / real_total * LARGEST_TOTAL).max(1.0)).collect();
        let mut whole = exact.unwrap_or_else(rounded).into_iter().map(|units| units as Weight).collect_vec();
        let divisor =
            whole.iter().fold(0, |divisor: Weight, weight| if divisor == 1 { 1 } else { divisor.gcd(weight) }).max(1);
        whole.iter_mut().for_each(|weight| *weight /= divisor);

        let whole_total = whole.iter().sum();
        let per_row = match row_weights {
            RowWeights::Equal | RowWeights::Counts(_) => 1.0,
            RowWeights::Sampling(_) => rows_per_weight(labels, &by_row, classes),
        };
        let scale = WeightScale { total: whole_total, per_unit: whole_total as f64 / real_total };
        Self { whole, scale, frequencies: by_row.iter().map(|weight| weight * per_row).collect(), by_class }
    }

    /// `frequencies` times the class weights. Uneven class weights add noise, not information, so they are
    /// scaled to the effective number of rows.
    pub fn for_likelihood(&self, labels: &[u32]) -> Vec<f64> {
        let moment = |power| {
            self.frequencies
                .iter()
                .zip(labels)
                .map(|(rows, &label)| rows * self.by_class[label as usize].powi(power))
                .sum::<f64>()
        };
        let scale = moment(1) / moment(2);
        self.frequencies.iter().zip(labels).map(|(rows, &label)| rows * self.by_class[label as usize] * scale).collect()
    }
}

/// Scales sampling weights so that a gain in their likelihood is as surprising as it would be on unweighted rows.
///
/// If the weights have nothing to do with the classes, their sum becomes Kish's effective number of rows. After
/// undersampling that is far too few, since each row of the rare class still tells as much as it did. So the scale is
/// Rao and Scott's: the curvature of the empty model's loss, over the variance of its slope.
fn rows_per_weight(labels: &[u32], weights: &[f64], classes: usize) -> f64 {
    let mut sizes = vec![WeightSum::default(); classes];
    labels.iter().zip(weights).for_each(|(&label, &weight)| sizes[label as usize] += WeightSum::new(1, weight));
    let all: WeightSum = sizes.iter().copied().sum();
    let (mut curvature, mut variance) = (0.0, 0.0);
    for size in sizes {
        let share = size.weight / all.weight;
        curvature += size.weight * (1.0 - share);
        variance += size.squared * (1.0 - share).powi(2) + (all.squared - size.squared) * share.powi(2);
    }
    Some(curvature / variance).filter(|scale| scale.is_normal()).unwrap_or(all.typical_weight().recip())
}

fn whole_multiples(weights: &[f64]) -> Option<Vec<f64>> {
    let power = decimal::compose(1, decimal::places(weights.iter().copied())?);
    Some(weights.iter().map(|weight| nearest_whole(weight * power)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_weights_keep_their_exact_proportions() {
        let weights = SolverWeights::new(
            &[0, 0, 1],
            &RowWeights::Sampling(vec![0.1, 0.2, 0.3]),
            2,
            &ClassWeighting::Given(vec![1.0, 2.5]),
        );
        assert_eq!(weights.whole, [2, 4, 15]);
        assert!((weights.scale.per_unit - 20.0).abs() < 1e-12);
    }

    #[test]
    fn balanced_classes_weigh_the_same() {
        assert_eq!(
            SolverWeights::new(&[0, 0, 0, 1], &RowWeights::Equal, 2, &ClassWeighting::Balanced).whole,
            [1, 1, 1, 3]
        );
    }
}
