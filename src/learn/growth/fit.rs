//! Real coefficients for given lines, by limited-memory BFGS that starts from the curvature.
//!
//! With one output its first step is Newton's. With many, no matrix over all classes and lines is ever formed.

use nalgebra::{Cholesky, DMatrix, Dyn};

use super::curvature::Curvature;
use super::design::{Design, Pass};
use super::likelihood::Family;
use super::prior::Prior;
use crate::learn::run::Stage;

/// A step that promises fewer nats ends a fit.
const PRECISION: f64 = 0.01;
/// The steps after which the curvature is worked out anew, and how often that may be.
const MEMORY: usize = 8;
const MOST_ROUNDS: usize = 8;
const MOST_ROUNDS_FOR_GROWTH: usize = 2;
/// The multiplications that all passes of one fit may take.
const MOST_WORK: usize = 1 << 33;
/// No step moves a log-odds further, since the curvature holds only nearby.
const LONGEST_STEP: f64 = 5.0;
/// The least loss is bounded over all coefficients up to this size, in log-odds, log-rates or standard deviations.
const REACH: f64 = 1e3;

#[derive(Clone, Copy)]
pub enum Effort {
    Full,
    /// The next step of growth goes on from where this fit ends. So classes that part cleanly, whose loss falls ever
    /// more slowly, need not be followed far.
    ForGrowth,
    /// The start is only rated, as when time is up.
    None,
}

#[derive(Clone)]
pub struct Fit {
    pub coefficients: DMatrix<f64>,
    pub loss: f64,
    /// The loss in nats with the prior's charge, and without the worst row, so that no line is added for one row.
    pub cost: f64,
    /// Whether every row is right.
    pub is_perfect: bool,
}

/// A step, and how the gradient changed over it.
struct Secant {
    step: DMatrix<f64>,
    change: DMatrix<f64>,
}

impl Fit {
    /// What a line adds to each output, from its value 0 to its value 1.
    pub fn effects(&self, line: usize) -> &[f64] {
        effects(&self.coefficients, line)
    }
}

fn effects(coefficients: &DMatrix<f64>, line: usize) -> &[f64] {
    &coefficients.as_slice()[(line + 1) * coefficients.nrows()..][..coefficients.nrows()]
}

impl Design<'_> {
    pub fn priors(&self) -> Vec<&Prior> {
        self.lines.iter().map(|line| &line.prior).collect()
    }

    pub fn fit(&self, start: DMatrix<f64>, effort: Effort, stage: Stage) -> Fit {
        // With many classes a line's price is large, and so is the work of a step.
        let coarseness = (self.likelihood.outputs as f64 / 4.0).powi(2).max(1.0);
        let precision = |loss: f64| PRECISION * coarseness * self.likelihood.variance(loss);
        let priors = self.priors();
        let rounds = match effort {
            Effort::ForGrowth if self.likelihood.outputs > 1 => MOST_ROUNDS_FOR_GROWTH,
            Effort::ForGrowth | Effort::Full => MOST_ROUNDS,
            Effort::None => 0,
        };
        let (coefficients, pass) = self.minimise(start, &priors, &precision, rounds, stage);
        Fit {
            loss: pass.loss - charge(&priors, &coefficients),
            cost: self.likelihood.nats(pass.loss - pass.worst_repeat),
            is_perfect: self.likelihood.is_right(pass.worst_row),
            coefficients,
        }
    }

    /// No coefficients within `REACH` have a lower loss. The loss is convex, so it lies above its tangent
    /// anywhere, and the tangent at a close fit is nearly flat.
    pub fn least_loss(&self, start: DMatrix<f64>, stage: Stage) -> f64 {
        // If the fit cannot get close within its work or its time, the bound would come out as 0.
        if (self.likelihood.outputs > 1 && self.work() * MEMORY * MOST_ROUNDS > MOST_WORK) || self.must_hurry(stage) {
            return 0.0;
        }
        let magnitude = self.likelihood.magnitude();
        let precision = |_: f64| 1e-17 * magnitude;
        let (coefficients, pass) = self.minimise(start, &[], &precision, MOST_ROUNDS, stage);
        let fall =
            pass.gradient.zip_fold(&coefficients, 0.0, |fall, slope, at| fall + slope.abs() * (REACH + at.abs()));
        // The last term covers the rounding of the sums.
        (pass.loss + self.likelihood.loss_within_rows - fall - 1e-9 * magnitude).max(0.0)
    }

    /// The factor of each gram matrix with the priors' curvature, which is kept invertible where lines repeat.
    pub fn factors(&self, curvature: &Curvature, at: &DMatrix<f64>, priors: &[&Prior]) -> Vec<Cholesky<f64, Dyn>> {
        let outputs_each = self.likelihood.outputs / curvature.grams.len();
        let factor = |(index, gram): (usize, &DMatrix<f64>)| {
            let mut gram = gram.clone();
            for place in 0..self.width() {
                gram[(place, place)] += 1e-9 * gram[(place, place)] + 1e-14 * self.likelihood.total_weight;
            }
            for (line, prior) in priors.iter().enumerate() {
                let deviations = prior.deviations(effects(at, line)).skip(index).take(outputs_each);
                let furthest = deviations.fold(0.0, |most, own| own.abs().max(most));
                gram[(line + 1, line + 1)] += outputs_each as f64 * prior.precision_at(furthest);
            }
            let unit = || DMatrix::identity(self.width(), self.width()).cholesky();
            gram.cholesky().or_else(unit).expect("the identity has a factor")
        };
        curvature.grams.iter().enumerate().map(factor).collect()
    }

    /// `priors` has one for each line, or none. `precision` gives, for a loss, the least gain that is worth a step.
    fn minimise(
        &self,
        mut at: DMatrix<f64>,
        priors: &[&Prior],
        precision: &dyn Fn(f64) -> f64,
        rounds: usize,
        stage: Stage,
    ) -> (DMatrix<f64>, Pass) {
        if rounds == 0 {
            let pass = with_priors(self.pass(&at), &at, priors);
            return (at, pass);
        }
        let (first, mut curvature) = self.pass_and_curvature(&at, stage);
        let mut pass = with_priors(first, &at, priors);
        let longest = if self.likelihood.family == Family::Squared { f64::INFINITY } else { LONGEST_STEP };
        for round in 0..(MOST_WORK / MEMORY / self.work()).clamp(1, rounds) {
            if round > 0 {
                curvature = self.pass_and_curvature(&at, stage).1;
            }
            let factors = self.factors(&curvature, &at, priors);
            let mut secants: Vec<Secant> = Vec::new();
            for _ in 0..MEMORY {
                let direction = descent(&pass.gradient, &secants, &factors, &curvature.shares);
                if -direction.dot(&pass.gradient) < precision(pass.loss) {
                    return (at, pass);
                }
                let length = (longest / direction.amax()).min(1.0);
                // Near the least loss, rounding hides what a step gains, while the gradient still falls.
                let better = (0..12).find_map(|halvings| {
                    let step = &direction * (length * 0.5_f64.powi(halvings));
                    let moved = &at + &step;
                    let next = with_priors(self.pass(&moved), &moved, priors);
                    (next.loss <= pass.loss * (1.0 + 1e-13)).then_some((step, next))
                });
                let Some((step, next)) = better else { return (at, pass) };
                at += &step;
                let change = &next.gradient - &pass.gradient;
                if step.dot(&change) > 0.0 {
                    secants.push(Secant { step, change });
                }
                pass = next;
                if self.must_stop(stage) {
                    return (at, pass);
                }
            }
        }
        (at, pass)
    }
}

fn with_priors(mut pass: Pass, coefficients: &DMatrix<f64>, priors: &[&Prior]) -> Pass {
    pass.loss += charge(priors, coefficients);
    for (line, prior) in priors.iter().enumerate() {
        for (output, deviation) in prior.deviations(effects(coefficients, line)).enumerate() {
            pass.gradient[(output, line + 1)] += prior.precision_at(deviation) * deviation;
        }
    }
    pass
}

fn charge(priors: &[&Prior], coefficients: &DMatrix<f64>) -> f64 {
    priors.iter().enumerate().map(|(line, prior)| prior.charge(effects(coefficients, line))).sum()
}

/// The two-loop recursion (Nocedal, 1980).
fn descent(
    gradient: &DMatrix<f64>,
    secants: &[Secant],
    factors: &[Cholesky<f64, Dyn>],
    shares: &[f64],
) -> DMatrix<f64> {
    let mut direction = -gradient;
    let mut parts = Vec::new();
    for Secant { step, change } in secants.iter().rev() {
        let part = step.dot(&direction) / step.dot(change);
        direction -= change * part;
        parts.push(part);
    }
    for ((mut output, share), factor) in direction.row_iter_mut().zip(shares).zip(factors.iter().cycle()) {
        let solved = factor.solve(&output.transpose()) / *share;
        output.tr_copy_from(&solved);
    }
    for (Secant { step, change }, part) in secants.iter().zip(parts.into_iter().rev()) {
        direction += step * (part - change.dot(&direction) / step.dot(change));
    }
    direction
}
