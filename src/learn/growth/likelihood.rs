//! What a card's totals are fitted to: two classes, several, an amount, a rate, or a time to an event.

use std::ops::Range;
use std::sync::Arc;

use itertools::izip;

use super::risk_sets::RiskSets;
use crate::lanes::{dot, exp, ln, sum};
use crate::learn::sample::Sample;
use crate::model::Target;
use crate::validate::{Mean, deviance};

/// A fit that leaves this share of an amount's variance counts as exact.
const LEAST_VARIANCE: f64 = 1e-18;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Logistic,
    Softmax,
    /// Half the squared error of a standardised amount.
    Squared,
    /// Half the deviance of a count, whose mean is its exposure times e to its score.
    Poisson,
}

#[derive(Clone)]
pub struct Likelihood {
    pub family: Family,
    /// The scores that each row has.
    pub outputs: usize,
    /// 0 or 1, the class, the amount in units of `spread` from its mean, or the count in units of `dispersion`.
    targets: Vec<f64>,
    /// For a Poisson loss: each row's mean at the score 0.
    exposures: Vec<f64>,
    /// For a time to an event. The exposures then follow the scores, and [`Likelihood::at`] works them out.
    risk_sets: Option<Arc<RiskSets>>,
    /// Whether the targets are a teacher's risks, which are known to hold signal.
    pub are_risks: bool,
    pub weights: Vec<f64>,
    pub total_weight: f64,
    /// An amount's standard deviation.
    pub spread: f64,
    /// Turns a loss into the mean loss that users are shown.
    pub to_mean_loss: f64,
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
        let labels = sample.outcomes.labels.iter();
        let mut spread = 1.0;
        let mut to_mean_loss = total_weight.recip();
        let (family, outputs, targets) = match (class, &sample.task.target) {
            (Some(class), _) | (None, &Target::Binary { positive: class, .. }) => {
                (Family::Logistic, 1, labels.map(|&label| f64::from(label as usize == class)).collect())
            }
            (None, Target::Amount) => {
                let all = Mean::from_weighted(sample.outcomes.amounts.iter().copied().zip(weights.iter().copied()));
                let mean = all.value;
                spread = all.spread().sqrt().max(mean.abs() * 1e-12).max(1e-150);
                to_mean_loss *= 2.0 * spread * spread;
                (Family::Squared, 1, sample.outcomes.amounts.iter().map(|amount| (amount - mean) / spread).collect())
            }
            (None, Target::Multiclass { classes }) => {
                (Family::Softmax, classes.len(), labels.map(|&label| f64::from(label)).collect())
            }
            (None, Target::Survival(_)) => (Family::Poisson, 1, labels.map(|&label| f64::from(label)).collect()),
            (None, Target::Rate { .. }) => (Family::Poisson, 1, sample.outcomes.amounts.clone()),
        };
        let plain = Self {
            family,
            outputs,
            targets,
            exposures: Vec::new(),
            risk_sets: None,
            are_risks: false,
            weights,
            total_weight,
            spread,
            to_mean_loss,
            loss_within_rows: 0.0,
        };
        match sample.task.target {
            Target::Survival(_) => {
                let risk_sets = Arc::new(RiskSets::new(&sample.outcomes, &plain.weights));
                let exposures = plain.exposures_at(&risk_sets, &vec![0.0; plain.rows()]).0;
                Self { exposures, risk_sets: Some(risk_sets), ..plain }
            }
            Target::Rate { .. } => {
                let exposure = dot(&sample.outcomes.exposures, &plain.weights).max(f64::MIN_POSITIVE);
                let mean_rate = plain.events() / exposure;
                let exposures = sample.outcomes.exposures.iter().map(|own| own * mean_rate).collect();
                Self { exposures, to_mean_loss: 2.0 / exposure, ..plain }
            }
            Target::Binary { .. } | Target::Multiclass { .. } | Target::Amount => plain,
        }
    }

    /// The Poisson loss divided by the *dispersion*: the variance of the targets around their means, over those means.
    /// Chance then gains as many nats as it does on true Poisson counts.
    pub fn with_dispersion(mut self, dispersion: f64) -> Self {
        self.targets.iter_mut().chain(&mut self.exposures).for_each(|own| *own /= dispersion);
        Self { to_mean_loss: self.to_mean_loss * dispersion, ..self }
    }

    /// For a time to an event: the Poisson likelihood that has its slopes at these scores, and its own loss there.
    pub fn at(&self, scores: impl FnOnce() -> Vec<f64>) -> Option<(Self, f64)> {
        let risk_sets = self.risk_sets.as_ref()?;
        let (exposures, loss) = self.exposures_at(risk_sets, &scores());
        let (targets, weights) = (self.targets.clone(), self.weights.clone());
        Some((Self { targets, exposures, risk_sets: None, weights, ..*self }, loss))
    }

    fn exposures_at(&self, risk_sets: &RiskSets, scores: &[f64]) -> (Vec<f64>, f64) {
        let (mut exposures, loss) = risk_sets.exposures(scores);
        exposures.iter_mut().zip(&self.weights).for_each(|(sum, weight)| *sum /= weight);
        let own: f64 =
            izip!(scores, &self.targets, &self.weights).map(|(score, event, weight)| score * event * weight).sum();
        (exposures, (loss - own).max(0.0))
    }

    /// For a Poisson loss: the weighted sum of the targets.
    pub fn events(&self) -> f64 {
        dot(&self.targets, &self.weights)
    }

    /// The size of the sums in a pass, in proportion to which they are rounded.
    pub fn magnitude(&self) -> f64 {
        if self.family == Family::Poisson { self.total_weight.max(self.events()) } else { self.total_weight }
    }

    /// The part of a loss by which a reader would judge a gain. Each event's partial likelihood also holds the
    /// logarithm of the number of rows at risk, which says nothing of the card.
    pub fn noticed(&self, loss: f64) -> f64 {
        if self.risk_sets.is_some() { loss.min(self.total_weight / 2.0).min(3.0 * self.events()) } else { loss }
    }

    /// The same likelihood of two classes, with a teacher's risk for each row in place of its label.
    pub fn with_risks(&self, targets: Vec<f64>) -> Self {
        Self { targets, are_risks: true, ..self.clone() }
    }

    /// The same likelihood on some of the rows, whose exposures stay as they are.
    pub fn part(&self, rows: &[u32]) -> Self {
        let pick = |values: &[f64]| rows.iter().filter_map(|&row| values.get(row as usize).copied()).collect();
        Self {
            targets: pick(&self.targets),
            exposures: pick(&self.exposures),
            risk_sets: None,
            weights: pick(&self.weights),
            ..*self
        }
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
        let mut exposures = vec![0.0; if self.exposures.is_empty() { 0 } else { count }];
        for (&merged, exposure, weight) in izip!(merged_of_row, &self.exposures, &self.weights) {
            exposures[merged as usize] += exposure * (weight / weights[merged as usize]);
        }
        if self.family == Family::Poisson {
            // No score does better for a merged row than its own rate. The partial likelihood still sees every row.
            let own_mean =
                |merged: usize, exposure: f64| targets[merged] * exposure / exposures[merged].max(f64::MIN_POSITIVE);
            let rows = izip!(merged_of_row, &self.targets, &self.exposures, &self.weights)
                .filter(|_| self.risk_sets.is_none());
            let losses = rows.map(|(&merged, &target, &exposure, weight)| {
                weight * deviance(target, own_mean(merged as usize, exposure))
            });
            loss_within_rows = 0.5 * losses.sum::<f64>();
        }
        let risk_sets = self.risk_sets.as_ref().map(|own| Arc::new(own.merged(merged_of_row)));
        Self { targets, exposures, risk_sets, weights, loss_within_rows, ..*self }
    }

    /// A row's class. With two, the one whose risk is fitted is 1.
    #[inline]
    pub fn class(&self, row: usize) -> usize {
        self.targets[row] as usize
    }

    /// With one output: the weighted sum, over the rows, of a value times the target's distance from its mean.
    pub fn covariance(&self, values: impl Iterator<Item = f64>) -> f64 {
        let mean = dot(&self.targets, &self.weights) / self.total_weight;
        let means = self.exposures.iter().copied().chain(std::iter::repeat(mean));
        izip!(values, &self.targets, means, &self.weights)
            .map(|(value, target, mean, weight)| value * weight * (target - mean))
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
            Family::Logistic | Family::Softmax | Family::Poisson => 1.0,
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
        match self.family {
            Family::Logistic | Family::Softmax => !self.are_risks && loss < 0.69,
            Family::Squared => loss < LEAST_VARIANCE,
            Family::Poisson => false,
        }
    }

    /// Fills in the block for these rows, from its scores.
    #[inline(always)]
    pub fn rate(&self, rows: Range<usize>, block: &mut Block) {
        let count = rows.len();
        let targets = &self.targets[rows.clone()];
        let weights = &self.weights[rows.clone()];
        block.curvatures.resize(count, 0.0);
        block.losses.resize(count, 0.0);
        block.output_curvatures.resize(self.outputs, 1.0);
        if self.family == Family::Softmax {
            return rate_classes(targets, weights, block);
        }
        if self.family == Family::Poisson {
            return rate_counts(targets, &self.exposures[rows], weights, block);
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
fn rate_counts(targets: &[f64], exposures: &[f64], weights: &[f64], block: &mut Block) {
    // These keep every figure finite. They bind only where the loss is far above that of any fit.
    let within = |value: f64, least: f64, most: f64| {
        if value < least {
            least
        } else if value > most {
            most
        } else {
            value
        }
    };
    let rows = izip!(&mut block.scores, &mut block.curvatures, &mut block.losses, targets, exposures, weights);
    for (score, curvature, loss, target, exposure, weight) in rows {
        let mean = exposure * exp(within(*score, -700.0, 300.0));
        *loss = mean - target + target * ln(within(target / (mean + 1e-300), 1e-300, 1e300));
        *score = weight * (mean - target);
        *curvature = weight * mean;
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
