//! The rows on which a large table's lines are chosen. More would choose much the same, and take longer.

use fastrand::Rng;
use itertools::Itertools;

use super::tuning::SUBSAMPLE_ROWS;
use crate::learn::sample::Sample;

/// Rows times outputs, with which a fit's time grows.
const MOST_SCORES: usize = 1 << 20;

/// Some rows, and the weight by which each stands for those that were not drawn.
pub struct Subsample {
    pub rows: Vec<usize>,
    pub sample: Sample,
    pub weights: Vec<f64>,
}

impl Subsample {
    /// `None` if all rows are few enough.
    pub fn for_growth(sample: &Sample, weights: &[f64], outputs: usize, seed: u64) -> Option<Self> {
        let wanted = SUBSAMPLE_ROWS.min(MOST_SCORES / outputs);
        (sample.rows() > 2 * wanted).then(|| Self::new(sample, weights, wanted, seed))
    }

    /// About `wanted` rows. Two classes get equal shares of them, since a rare one's rows say the most. Of more
    /// classes, only a rare one gets more than its part. Within a class a row's chance follows its weight.
    pub fn new(sample: &Sample, weights: &[f64], wanted: usize, seed: u64) -> Self {
        let classes = sample.task.target.strata();
        let mut sizes = vec![0.0; classes];
        sample.labels.iter().zip(weights).for_each(|(&label, weight)| sizes[label as usize] += weight);
        let even = wanted as f64 / classes as f64;
        let total: f64 = sizes.iter().sum();
        let share = |size: f64| if classes > 2 { (wanted as f64 * size / total).max(even / 4.0) } else { even };
        let rates = sizes.iter().map(|&size| share(size) / size).collect_vec();
        let chance = |row: usize| (rates[sample.labels[row] as usize] * weights[row]).min(1.0);
        let mut rng = Rng::with_seed(seed);
        let rows = (0..sample.rows()).filter(|&row| rng.f64() < chance(row)).collect_vec();
        // The rows that say the most keep the weight that they really have, so that noise is priced as it is.
        let rarest = sizes.iter().copied().filter(|size| *size > 0.0).fold(f64::INFINITY, f64::min);
        let scale = if classes > 2 { wanted as f64 / total } else { even / rarest }.min(1.0);
        Self {
            sample: sample.part(&rows),
            weights: rows.iter().map(|&row| scale * weights[row] / chance(row)).collect(),
            rows,
        }
    }
}
