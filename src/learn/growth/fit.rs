//! Real coefficients for given lines, by limited-memory BFGS that starts from the curvature.
//!
//! With one output its first step is Newton's. With many, no matrix over all classes and lines is ever formed.

use nalgebra::{Cholesky, DMatrix, Dyn};

use super::curvature::Curvature;
use super::design::{Design, Pass};
use super::likelihood::Family;
use super::tuning::*;

/// A step that promises fewer nats ends a fit.
const PRECISION: f64 = 0.01;
/// The steps after which the curvature is worked out anew, and how often that may be.
const MEMORY: usize = 8;
const MOST_ROUNDS: usize = 8;
/// Where a class never occurs under a line, the shared curvature is far off, and more steps must make up for it.
const LONG_MEMORY: usize = 60;
/// The multiplications that all passes of one fit may take.
const MOST_WORK: usize = 1 << 33;
/// No step moves a log-odds further, since the curvature holds only nearby.
const LONGEST_STEP: f64 = 5.0;
/// The least loss is bounded over all coefficients up to this size, in log-odds or in standard deviations.
const REACH: f64 = 1e3;

#[derive(Clone)]
pub struct Fit {
    pub coefficients: DMatrix<f64>,
    pub loss: f64,
    /// The loss in nats with the prior's charge, and without the worst row, so that no line is added for one row.
    pub cost: f64,
    pub charge: f64,
    /// Whether every row is right.
    pub is_perfect: bool,
}

/// The loss with the prior's charge, around some coefficients.
pub struct Parabola {
    pub loss: f64,
    /// As in [`Curvature`].
    pub gram: DMatrix<f64>,
    pub newton_step: DMatrix<f64>,
}

/// A step, and how the gradient changed over it.
struct Secant {
    step: DMatrix<f64>,
    change: DMatrix<f64>,
}

/// The prior's precision at an effect of this size. It is that of a Student's t.
pub fn precision_at(effect: f64) -> f64 {
    RIDGE / (1.0 + (effect / LARGE_EFFECT).powi(2))
}

impl Design<'_> {
    /// The share of the prior that applies. An amount has no scale in which a prior could be stated.
    pub fn prior_weight(&self) -> f64 {
        f64::from(self.likelihood.family != Family::Squared)
    }

    pub fn fit(&self, start: DMatrix<f64>, should_stop: &dyn Fn() -> bool) -> Fit {
        let prior = self.prior_weight();
        // With many classes a line's price is large, and so is the work of a step.
        let coarseness = (self.likelihood.outputs as f64 / 4.0).powi(2).max(1.0);
        let precision = if prior > 0.0 { PRECISION * coarseness } else { 1e-6 };
        let (coefficients, pass) = self.minimise(start, prior, precision, MEMORY, should_stop);
        let charge = prior * charge(&coefficients);
        let loss = pass.loss - charge;
        let cost = self.likelihood.nats(loss - pass.worst_repeat) + charge;
        Fit { coefficients, loss, cost, charge, is_perfect: self.likelihood.is_right(pass.worst_row) }
    }

    /// No coefficients within `REACH` have a lower loss. The loss is convex, so it lies above its tangent
    /// anywhere, and the tangent at a close fit is nearly flat.
    pub fn least_loss(&self, start: DMatrix<f64>, should_stop: &dyn Fn() -> bool) -> f64 {
        let is_small_and_joint = self.likelihood.outputs > 1 && self.work() < 1 << 20;
        let memory = if is_small_and_joint { LONG_MEMORY } else { MEMORY };
        let (coefficients, pass) = self.minimise(start, 0.0, 1e-17 * self.likelihood.total_weight, memory, should_stop);
        let fall =
            pass.gradient.zip_fold(&coefficients, 0.0, |fall, slope, at| fall + slope.abs() * (REACH + at.abs()));
        // The last term covers the rounding of the sums.
        (pass.loss - fall - 1e-9 * self.likelihood.total_weight).max(0.0)
    }

    pub fn parabola(&self, at: &DMatrix<f64>) -> Parabola {
        let (pass, curvature) = self.pass_and_curvature(at);
        let pass = with_prior(pass, at, self.prior_weight());
        let factor = self.factor(&curvature, at, self.prior_weight());
        let newton_step = descent(&pass.gradient, &[], &factor, &curvature.shares);
        Parabola { loss: pass.loss, gram: factor.l() * factor.l().transpose(), newton_step }
    }

    /// The factor of the curvature with the prior's, which is kept invertible where lines repeat.
    pub fn factor(&self, curvature: &Curvature, coefficients: &DMatrix<f64>, prior: f64) -> Cholesky<f64, Dyn> {
        let mut gram = curvature.gram.clone();
        let outputs = self.likelihood.outputs as f64;
        for line in 0..self.width() {
            let precision =
                if line == 0 { 0.0 } else { prior * outputs * precision_at(coefficients.column(line).amax()) };
            gram[(line, line)] += precision + 1e-9 * gram[(line, line)] + 1e-14 * self.likelihood.total_weight;
        }
        let unit = || DMatrix::identity(self.width(), self.width()).cholesky();
        gram.cholesky().or_else(unit).expect("the identity has a factor")
    }

    fn minimise(
        &self,
        mut at: DMatrix<f64>,
        prior: f64,
        precision: f64,
        memory: usize,
        should_stop: &dyn Fn() -> bool,
    ) -> (DMatrix<f64>, Pass) {
        let (first, mut curvature) = self.pass_and_curvature(&at);
        let mut pass = with_prior(first, &at, prior);
        let longest = if self.likelihood.family == Family::Squared { f64::INFINITY } else { LONGEST_STEP };
        for round in 0..(MOST_WORK / memory / self.work()).clamp(1, MOST_ROUNDS) {
            if round > 0 {
                curvature = self.curvature(&at);
            }
            let factor = self.factor(&curvature, &at, prior);
            let mut secants: Vec<Secant> = Vec::new();
            for _ in 0..memory {
                let direction = descent(&pass.gradient, &secants, &factor, &curvature.shares);
                if -direction.dot(&pass.gradient) < precision {
                    return (at, pass);
                }
                let length = (longest / direction.amax()).min(1.0);
                // Near the least loss, rounding hides what a step gains, while the gradient still falls.
                let better = (0..12).find_map(|halvings| {
                    let step = &direction * (length * 0.5_f64.powi(halvings));
                    let moved = &at + &step;
                    let next = with_prior(self.pass(&moved), &moved, prior);
                    (next.loss <= pass.loss * (1.0 + 1e-13)).then_some((step, next))
                });
                let Some((step, next)) = better else { return (at, pass) };
                at += &step;
                let change = &next.gradient - &pass.gradient;
                if step.dot(&change) > 0.0 {
                    secants.push(Secant { step, change });
                }
                pass = next;
                // A quick fit runs to its end even when time is up.
                if self.work() > 1 << 20 && should_stop() {
                    return (at, pass);
                }
            }
        }
        (at, pass)
    }
}

fn with_prior(mut pass: Pass, coefficients: &DMatrix<f64>, prior: f64) -> Pass {
    pass.loss += prior * charge(coefficients);
    for (slope, &effect) in pass.gradient.iter_mut().zip(coefficients.iter()).skip(coefficients.nrows()) {
        *slope += prior * precision_at(effect) * effect;
    }
    pass
}

/// The prior's *charge*: its negative logarithm, which is added to the loss.
fn charge(coefficients: &DMatrix<f64>) -> f64 {
    let effects = coefficients.iter().skip(coefficients.nrows());
    0.5 * RIDGE * LARGE_EFFECT.powi(2) * effects.map(|effect| (effect / LARGE_EFFECT).powi(2).ln_1p()).sum::<f64>()
}

/// The two-loop recursion (Nocedal, 1980).
fn descent(gradient: &DMatrix<f64>, secants: &[Secant], factor: &Cholesky<f64, Dyn>, shares: &[f64]) -> DMatrix<f64> {
    let mut direction = -gradient;
    let mut parts = Vec::new();
    for Secant { step, change } in secants.iter().rev() {
        let part = step.dot(&direction) / step.dot(change);
        direction -= change * part;
        parts.push(part);
    }
    direction = factor.solve(&direction.transpose()).transpose();
    for (mut output, share) in direction.row_iter_mut().zip(shares) {
        output /= *share;
    }
    for (Secant { step, change }, part) in secants.iter().zip(parts.into_iter().rev()) {
        direction += step * (part - change.dot(&direction) / step.dot(change));
    }
    direction
}
