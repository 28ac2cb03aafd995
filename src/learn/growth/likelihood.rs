//! What a card's totals are fitted to: two classes, several, or an amount.

use std::ops::Range;

use itertools::izip;

use super::lanes::{dot, exp, ln, sum};
use crate::learn::sample::Sample;
use crate::model::Target;
use crate::validate::Mean;

/// A fit that leaves this share of an amount's variance counts as exact.
const LEAST_VARIANCE: f64 = 1e-18;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Logistic,
    Softmax,
    /// Half the squared error of a standardised amount.
    Squared,
}

pub struct Likelihood {
    pub family: Family,
    /// The scores that each row has.
    pub outputs: usize,
    /// 0 or 1, the class, or the amount in units of `spread` from its mean.
    targets: Vec<f64>,
    /// Whether the targets are a teacher's risks, which are known to hold signal.
    pub are_risks: bool,
    pub weights: Vec<f64>,
    pub total_weight: f64,
    /// An amount's standard deviation.
    pub spread: f64,
    /// Where a row stands for several with different amounts: the loss that no fit can take away, and no pass counts.
    pub loss_within_rows: f64,
}

/// Some rows on their way through a fit. Each output's scores stand together.
#[derive(Default)]
pub struct Block {
    /// Ones for the intercept, and then line after line.
    pub values: Vec<f64>,
    /// [`Likelihood::rate`] turns them into the slopes of the weighted loss.
    pub scores: Vec<f64>,
    /// Weighted, and summed over the outputs.
    pub curvatures: Vec<f64>,
    /// With several classes: each one's weighted curvatures.
    pub class_curvatures: Vec<f64>,
    /// Without the weights.
    pub losses: Vec<f64>,
    /// Each output's part of the curvatures.
    pub output_curvatures: Vec<f64>,
}

impl Likelihood {
    /// The likelihood of `class` against the rest, or without a class, of the sample's whole target.
    pub fn new(sample: &Sample, class: Option<usize>, weights: Vec<f64>) -> Self {
        let total_weight: f64 = weights.iter().sum();
        let labels = sample.labels.iter();
        let mut spread = 1.0;
        let (family, outputs, targets) = match (class, &sample.task.target) {
            (Some(class), _) | (None, &Target::Binary { positive: class, .. }) => {
                (Family::Logistic, 1, labels.map(|&label| f64::from(label as usize == class)).collect())
            }
            (None, Target::Amount) => {
                let all = Mean::from_weighted(sample.amounts.iter().copied().zip(weights.iter().copied()));
                let mean = all.value;
                spread = all.spread().sqrt().max(mean.abs() * 1e-12).max(1e-150);
                (Family::Squared, 1, sample.amounts.iter().map(|amount| (amount - mean) / spread).collect())
            }
            (None, Target::Multiclass { classes }) => {
                (Family::Softmax, classes.len(), labels.map(|&label| f64::from(label)).collect())
            }
        };
        Self { family, outputs, targets, are_risks: false, weights, total_weight, spread, loss_within_rows: 0.0 }
    }

    /// The same likelihood of two classes, with a teacher's risk for each row in place of its label.
    pub fn with_risks(&self, targets: Vec<f64>) -> Self {
        Self { targets, weights: self.weights.clone(), are_risks: true, ..*self }
    }

    /// The same likelihood on some of the rows.
    pub fn part(&self, rows: &[u32]) -> Self {
        let pick = |values: &[f64]| rows.iter().map(|&row| values[row as usize]).collect();
        Self { targets: pick(&self.targets), weights: pick(&self.weights), ..*self }
    }

    /// The same likelihood with some rows merged into one. Those must be of one class, if the target has classes.
    pub fn merged(&self, merged_of_row: &[u32], count: usize) -> Self {
        let mut weights = vec![0.0; count];
        let mut targets = vec![0.0; count];
        let mut loss_within_rows = 0.0;
        for (&merged, &target, &weight) in izip!(merged_of_row, &self.targets, &self.weights) {
            let (total, mean) = (&mut weights[merged as usize], &mut targets[merged as usize]);
            // Welford's update of a mean and of the squares around it.
            *total += weight;
            let distance = target - *mean;
            *mean += distance * (weight / *total);
            loss_within_rows += 0.5 * weight * distance * (target - *mean);
        }
        Self { targets, weights, loss_within_rows, ..*self }
    }

    /// A row's class. With two, the one whose risk is fitted is 1.
    #[inline]
    pub fn class(&self, row: usize) -> usize {
        self.targets[row] as usize
    }

    /// With one output: the weighted sum, over the rows, of a value times the target's distance from its mean.
    pub fn covariance(&self, values: impl Iterator<Item = f64>) -> f64 {
        let mean = dot(&self.targets, &self.weights) / self.total_weight;
        izip!(values, &self.targets, &self.weights)
            .map(|(value, target, weight)| value * weight * (target - mean))
            .sum()
    }

    /// With two classes, a row's weight in the first and in the second.
    pub fn sides(&self, row: usize) -> [f64; 2] {
        [1.0 - self.targets[row], self.targets[row]].map(|share| share * self.weights[row])
    }

    pub fn rows(&self) -> usize {
        self.weights.len()
    }

    /// The noise that a fit with this loss leaves, by which a change of the loss is divided to give nats.
    pub fn variance(&self, loss: f64) -> f64 {
        match self.family {
            Family::Squared => 2.0 * (loss + self.loss_within_rows).max(0.0) / self.total_weight + LEAST_VARIANCE,
            Family::Logistic | Family::Softmax => 1.0,
        }
    }

    pub fn nats(&self, loss: f64) -> f64 {
        if self.family == Family::Squared { 0.5 * self.total_weight * self.variance(loss).ln() } else { loss }
    }

    /// By how much gains are overstated once so many lines are fitted. An amount's gains are divided by the variance
    /// that is left, and each line takes about two degrees of freedom from that.
    pub fn optimism(&self, lines: usize) -> f64 {
        if self.family == Family::Squared {
            (1.0 - 2.0 * lines as f64 / self.total_weight).max(0.25).recip()
        } else {
            1.0
        }
    }

    /// Whether a row with this loss is right. A teacher's risk is never met for good.
    pub fn is_right(&self, loss: f64) -> bool {
        !self.are_risks && loss < if self.family == Family::Squared { LEAST_VARIANCE } else { 0.69 }
    }

    /// Fills in the block for these rows, from its scores.
    #[inline(always)]
    pub fn rate(&self, rows: Range<usize>, block: &mut Block) {
        let count = rows.len();
        let targets = &self.targets[rows.clone()];
        let weights = &self.weights[rows];
        block.curvatures.resize(count, 0.0);
        block.losses.resize(count, 0.0);
        block.output_curvatures.resize(self.outputs, 1.0);
        if self.family == Family::Softmax {
            return rate_classes(targets, weights, block);
        }
        let rows = izip!(&mut block.scores, &mut block.curvatures, &mut block.losses, targets, weights);
        if self.family == Family::Squared {
            for (score, curvature, loss, target, &weight) in rows {
                let error = *score - target;
                *loss = 0.5 * error * error;
                *score = weight * error;
                *curvature = weight;
            }
            return;
        }
        for (score, curvature, loss, target, weight) in rows {
            let odds = exp(-score.abs());
            let likelier = 1.0 / (1.0 + odds);
            let risk = if *score > 0.0 { likelier } else { odds * likelier };
            *loss = ln(1.0 + odds) + (if *score > 0.0 { *score } else { 0.0 } - *score * target);
            *score = weight * (risk - target);
            *curvature = weight * odds * likelier * likelier;
        }
    }
}

#[inline(always)]
fn rate_classes(targets: &[f64], weights: &[f64], block: &mut Block) {
    let count = targets.len();
    let Block { scores, curvatures, class_curvatures, losses, output_curvatures, .. } = block;
    let mut highest = vec![f64::MIN; count];
    for scores in scores.chunks_exact(count) {
        for (highest, &score) in highest.iter_mut().zip(scores) {
            *highest = if score > *highest { score } else { *highest };
        }
    }
    for row in 0..count {
        losses[row] = highest[row] - scores[targets[row] as usize * count + row];
    }
    let mut sums = vec![0.0; count];
    for scores in scores.chunks_exact_mut(count) {
        for (score, sum, highest) in izip!(scores, &mut sums, &highest) {
            *score = exp(*score - highest);
            *sum += *score;
        }
    }
    for (loss, sum) in losses.iter_mut().zip(&mut sums) {
        *loss += ln(*sum);
        *sum = 1.0 / *sum;
    }
    curvatures.fill(0.0);
    class_curvatures.resize(scores.len(), 0.0);
    for (class, (scores, own)) in
        izip!(scores.chunks_exact_mut(count), class_curvatures.chunks_exact_mut(count)).enumerate()
    {
        let rows = izip!(scores, &mut *own, &mut *curvatures, &sums, targets, weights);
        for (score, own, curvature, per_sum, &target, weight) in rows {
            let chance = *score * per_sum;
            *own = weight * chance * (1.0 - chance);
            *curvature += *own;
            *score = weight * (chance - f64::from(target == class as f64));
        }
        output_curvatures[class] = sum(own);
    }
}
