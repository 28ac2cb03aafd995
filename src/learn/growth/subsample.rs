//! The rows on which a large table's lines are chosen. More would choose much the same, and take longer.

use fastrand::Rng;
use itertools::Itertools;

use super::tuning::SUBSAMPLE_ROWS;
use crate::learn::sample::Sample;
use crate::validate::Mean;

/// Rows times outputs, with which a fit's time grows.
const MOST_SCORES: usize = 1 << 20;
/// For an amount, this share of the rows is drawn by their part of its variance.
const BY_VARIANCE: f64 = 0.2;
/// A required column is expected to differ from its commonest cell in at least so many of the drawn rows.
const FEWEST_RARE_CELLS: f64 = 50.0;

/// Some rows. The frequency of each is the weight by which it stands for those that were not drawn.
pub struct Subsample {
    pub rows: Vec<usize>,
    pub sample: Sample,
}

impl Subsample {
    /// `None` if all rows are few enough. Each `required` column that varies in the table varies in the subsample.
    pub fn for_growth(sample: &Sample, weights: &[f64], outputs: usize, required: &[usize], seed: u64) -> Option<Self> {
        let wanted = SUBSAMPLE_ROWS.min(MOST_SCORES / outputs);
        (sample.rows() > 2 * wanted).then(|| Self::new(sample, weights, wanted, required, seed))
    }

    /// About `wanted` rows. Two classes get equal shares of them, since a rare one's rows say the most. Of more
    /// classes, only a rare one gets more than its part. Within a class a row's chance follows its weight, and
    /// an amount far from the mean raises it.
    pub fn new(sample: &Sample, weights: &[f64], wanted: usize, required: &[usize], seed: u64) -> Self {
        let classes = sample.task.target.strata();
        let mut sizes = vec![0.0; classes];
        sample.outcomes.labels.iter().zip(weights).for_each(|(&label, weight)| sizes[label as usize] += weight);
        let even = wanted as f64 / classes as f64;
        let total: f64 = sizes.iter().sum();
        let share = |size: f64| if classes > 2 { (wanted as f64 * size / total).max(even / 4.0) } else { even };
        let rates = sizes.iter().map(|&size| share(size) / size).collect_vec();
        let mut chances = sample
            .outcomes
            .labels
            .iter()
            .zip(weights)
            .map(|(&label, weight)| rates[label as usize] * weight)
            .collect_vec();
        favour_far_amounts(&mut chances, &sample.outcomes.amounts, weights);
        required.iter().for_each(|&feature| favour_rare_cells(&mut chances, &sample.columns[feature].values));
        let chance = |row: usize| chances[row].min(1.0);
        let mut rng = Rng::with_seed(seed);
        let rows = (0..sample.rows()).filter(|&row| rng.f64() < chance(row)).collect_vec();
        // The rows that say the most keep the weight that they really have, so that noise is priced as it is.
        let rarest = sizes.iter().copied().filter(|size| *size > 0.0).fold(f64::INFINITY, f64::min);
        let scale = if classes > 2 { wanted as f64 / total } else { even / rarest }.min(1.0);
        let mut sample = sample.part(&rows);
        sample.weights.frequencies = rows.iter().map(|&row| scale * weights[row] / chance(row)).collect();
        Self { rows, sample }
    }
}

/// A few rows may hold most of an amount's variance, and a subsample without them would miss their cause.
fn favour_far_amounts(chances: &mut [f64], amounts: &[f64], weights: &[f64]) {
    let all = Mean::from_weighted(amounts.iter().copied().zip(weights.iter().copied()));
    let (mean, variance) = (all.value, all.spread());
    for (chance, amount) in chances.iter_mut().zip(amounts).filter(|_| variance > 0.0) {
        *chance *= 1.0 - BY_VARIANCE + BY_VARIANCE * (amount - mean).powi(2) / variance;
    }
}

/// Raises the chances of the rows that differ from the commonest cell, if too few of them would be drawn.
fn favour_rare_cells(chances: &mut [f64], cells: &[f64]) {
    // Boyer and Moore's vote finds the cell that most rows have, if there is one.
    let vote = |(leader, lead): (u64, usize), cell: &f64| match lead {
        0 => (cell.to_bits(), 1),
        _ => (leader, if cell.to_bits() == leader { lead + 1 } else { lead - 1 }),
    };
    let (commonest, _) = cells.iter().fold((0, 0), vote);
    let others = cells.iter().positions(|cell| cell.to_bits() != commonest).collect_vec();
    let least = FEWEST_RARE_CELLS / others.len() as f64;
    others.into_iter().for_each(|row| chances[row] = chances[row].max(least));
}
