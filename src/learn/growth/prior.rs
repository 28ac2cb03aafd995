//! What is believed of a line's effect before its rows are seen.

use super::likelihood::{Family, Likelihood};
use super::tuning::{LARGE_EFFECT, RIDGE};

/// The curvature of one row's log-loss at a risk near 25%. It puts a prior on log-odds into the terms of an amount.
pub const USUAL_CURVATURE: f64 = 0.2;

/// A Student's t for each output. Near its mean it acts as a ridge, and past `scale` it gives way.
#[derive(Clone)]
pub struct Prior {
    /// For each output. If it is empty, all are 0.
    pub mean: Vec<f64>,
    pub precision: f64,
    pub scale: f64,
}

impl Prior {
    pub const FOR_LOG_ODDS: Self = Self { mean: Vec::new(), precision: RIDGE, scale: LARGE_EFFECT };
    pub const NONE: Self = Self { mean: Vec::new(), precision: 0.0, scale: 1.0 };

    /// For an effect of which nothing else is known. An amount has no scale in which that could be stated.
    pub fn usual(likelihood: &Likelihood) -> Self {
        match likelihood.family {
            Family::Logistic | Family::Softmax | Family::Poisson => Self::FOR_LOG_ODDS,
            Family::Squared => Self::NONE,
        }
    }

    /// `precision` and `scale` are stated for log-odds. An amount whose errors have this `variance` gets the prior that
    /// weighs as much as the same number of rows.
    pub fn in_log_odds(likelihood: &Likelihood, variance: f64, precision: f64, scale: f64) -> Self {
        let per_row = if likelihood.family == Family::Squared { USUAL_CURVATURE } else { 1.0 };
        Self { mean: Vec::new(), precision: precision / per_row, scale: scale * (variance / per_row).sqrt() }
    }

    pub fn mean_of(&self, output: usize) -> f64 {
        self.mean.get(output).copied().unwrap_or(0.0)
    }

    /// How far each of a line's effects lies from its mean.
    pub fn deviations<'a>(&'a self, effects: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        effects.iter().enumerate().map(|(output, effect)| effect - self.mean_of(output))
    }

    /// The precision that is left at this distance from the mean.
    pub fn precision_at(&self, deviation: f64) -> f64 {
        self.precision / (1.0 + (deviation / self.scale).powi(2))
    }

    /// The prior's *charge* for a line's effects: its negative logarithm, which is added to the loss.
    pub fn charge(&self, effects: &[f64]) -> f64 {
        let logarithms = self.deviations(effects).map(|deviation| (deviation / self.scale).powi(2).ln_1p());
        0.5 * self.precision * self.scale.powi(2) * logarithms.sum::<f64>()
    }
}
