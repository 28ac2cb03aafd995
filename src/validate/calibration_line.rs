//! The calibration slope and intercept: a regression of what happened on what was predicted.
//!
//! It is logistic on a risk's log-odds, Poisson on a rate's logarithm, and linear on an amount. Recalibration applies
//! the same regression to a model.

use derive_more::{Add, AddAssign, Sum};
use nalgebra::{Matrix2, Vector2};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::interval::{Mean, normal};
use super::weights::WeightSum;
use crate::model::Recalibration;

const MOST_STEPS: usize = 100;
/// A fit that moves some log-odds or log-rate further than this is running off to infinity.
const FURTHEST: f64 = 30.0;

/// Whether predictions are right on the whole, and spread as widely as they should be. With more than two classes it
/// speaks of the predicted class. Intervals are of 95%, and a figure is null where the rows do not settle it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct CalibrationLine {
    /// 1 is right. Below that, high predictions are too high and low ones too low.
    pub calibration_slope: Option<f64>,
    /// Wald's. It rests on the sandwich variance, except for classes without sampling weights.
    pub calibration_slope_interval: Option<[f64; 2]>,
    /// What must be added to every log-odds, log-rate or amount, with the slope held at 1. 0 is right.
    pub calibration_intercept: Option<f64>,
    /// As for the slope.
    pub calibration_intercept_interval: Option<[f64; 2]>,
    /// What happened, over what was predicted. Above 1, the predictions are too low.
    pub observed_to_expected: Option<f64>,
    /// The interval of what happened, over what was predicted.
    pub observed_to_expected_interval: Option<[f64; 2]>,
}

/// The scale on which predictions are moved.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Logit,
    Log,
    /// Its outcomes are errors: the true amount less the predicted one.
    Identity,
}

/// Sums over the rows with one prediction. A row has an outcome `y`, an exposure `e` and a weight `w`.
#[derive(Clone, Copy, Default, Add, AddAssign, Sum)]
pub struct OutcomeSums {
    /// Of `w e` and `w y`.
    pub exposure: f64,
    pub observed: f64,
    /// Of `w² y²`, `w² y e` and `w² e²`, from which the variance of any residuals follows.
    outcome_squares: f64,
    products: f64,
    exposure_squares: f64,
}

/// Each distinct prediction, rising, with its rows.
pub struct CalibrationData {
    pub link: Link,
    pub points: Vec<(f64, OutcomeSums)>,
}

/// A fitted change of predictions: on the link's scale, `x` becomes `x + shift + tilt * (x - center)`.
#[derive(Clone, Copy)]
pub struct Correction {
    link: Link,
    center: f64,
    pub shift: f64,
    tilt: f64,
    /// Of the shift and of the tilt.
    variances: [f64; 2],
}

impl OutcomeSums {
    #[inline]
    pub fn new(outcome: f64, exposure: f64, size: WeightSum) -> Self {
        Self {
            exposure: size.weight * exposure,
            observed: size.weight * outcome,
            outcome_squares: size.squared * outcome * outcome,
            products: size.squared * outcome * exposure,
            exposure_squares: size.squared * exposure * exposure,
        }
    }

    /// From the rows that are not of the class, and those that are.
    pub fn from_sides([others, cases]: [WeightSum; 2]) -> Self {
        Self::new(0.0, 1.0, others) + Self::new(1.0, 1.0, cases)
    }
}

impl Link {
    pub fn apply(self, prediction: f64) -> f64 {
        match self {
            Self::Logit => (prediction / (1.0 - prediction)).ln(),
            Self::Log => prediction.ln(),
            Self::Identity => prediction,
        }
    }

    pub fn invert(self, value: f64) -> f64 {
        match self {
            Self::Logit => 1.0 / (1.0 + (-value).exp()),
            Self::Log => value.exp(),
            Self::Identity => value,
        }
    }

    /// The mean outcome where `value` is moved by `change`, and how fast it rises there.
    fn mean(self, value: f64, change: f64) -> [f64; 2] {
        let mean = self.invert(value + change);
        match self {
            Self::Logit => [mean, mean * (1.0 - mean)],
            Self::Log => [mean, mean],
            Self::Identity => [change, 1.0],
        }
    }
}

impl Correction {
    pub fn slope(self) -> f64 {
        1.0 + self.tilt
    }

    /// What a value on the link's scale becomes.
    pub fn on_link(self, value: f64) -> f64 {
        value + self.change(value)
    }

    pub fn apply(self, prediction: f64) -> f64 {
        self.link.invert(self.on_link(self.link.apply(prediction)))
    }

    fn change(self, value: f64) -> f64 {
        self.shift + self.tilt * (value - self.center)
    }
}

impl CalibrationData {
    /// `observed` and its interval are means, as `expected` is. Each row was scored `repeats` times.
    pub fn line(
        &self,
        observed: Option<f64>,
        interval: Option<[f64; 2]>,
        expected: f64,
        repeats: f64,
    ) -> CalibrationLine {
        let [level, tilted] = [Recalibration::Intercept, Recalibration::Slope].map(|kind| self.fit(kind));
        let around = |value: f64, variance: f64| normal(value, variance * repeats, [f64::MIN, f64::MAX]);
        let ratio = |value: f64| Some(value / expected).filter(|ratio| ratio.is_finite() && expected > 0.0);
        CalibrationLine {
            calibration_slope: tilted.map(Correction::slope),
            calibration_slope_interval: tilted.and_then(|own| around(own.slope(), own.variances[1])),
            calibration_intercept: level.map(|own| own.shift),
            calibration_intercept_interval: level.and_then(|own| around(own.shift, own.variances[0])),
            observed_to_expected: observed.and_then(ratio),
            observed_to_expected_interval: interval.and_then(|[low, high]| Some([ratio(low)?, ratio(high)?])),
        }
    }

    /// By Newton's method. None if the likelihood has no maximum, as when the rows have only one outcome.
    pub fn fit(&self, kind: Recalibration) -> Option<Correction> {
        let counted = self.points.iter().filter(|(_, sums)| sums.exposure > 0.0);
        let points: Vec<_> = counted.map(|&(prediction, sums)| (self.link.apply(prediction), sums)).collect();
        let values = Mean::from_weighted(points.iter().map(|(value, sums)| (*value, sums.exposure)));
        let ends = [points.first()?.0, points.last()?.0];
        if kind == Recalibration::Slope && ends[0] == ends[1] {
            return None;
        }
        let mut fit = Correction { link: self.link, center: values.value, shift: 0.0, tilt: 0.0, variances: [0.0; 2] };
        let reach = |own: Correction| own.change(ends[0]).abs().max(own.change(ends[1]).abs());
        for steps in 0..MOST_STEPS {
            let (step, covariance) = newton_step(&points, fit, kind)?;
            let length = reach(Correction { shift: step[0], tilt: step[1], ..fit });
            // A linear regression takes one step. The others are damped, since a full step can overshoot.
            let is_linear = self.link == Link::Identity;
            if length < 1e-10 || (is_linear && steps > 0) {
                let is_settled = is_linear || reach(fit) < FURTHEST;
                return is_settled.then_some(Correction { variances: [covariance[(0, 0)], covariance[(1, 1)]], ..fit });
            }
            let share = if is_linear { 1.0 } else { length.recip().min(1.0) };
            (fit.shift, fit.tilt) = (fit.shift + share * step[0], fit.tilt + share * step[1]);
        }
        None
    }
}

/// The step from `fit`, and the covariance there. `points` are on the link's scale.
fn newton_step(
    points: &[(f64, OutcomeSums)],
    fit: Correction,
    kind: Recalibration,
) -> Option<(Vector2<f64>, Matrix2<f64>)> {
    let is_tilted = f64::from(kind == Recalibration::Slope);
    let mut gradient = Vector2::zeros();
    // Where the slope is held, this 1 keeps the matrix invertible.
    let mut curvature = Matrix2::new(0.0, 0.0, 0.0, 1.0 - is_tilted);
    let mut noise = Matrix2::zeros();
    for &(value, sums) in points {
        let [mean, rise] = fit.link.mean(value, fit.change(value));
        let inputs = Vector2::new(1.0, is_tilted * (value - fit.center));
        let square = inputs * inputs.transpose();
        gradient += inputs * (sums.observed - mean * sums.exposure);
        curvature += square * rise * sums.exposure;
        noise += square * (sums.outcome_squares - 2.0 * mean * sums.products + mean * mean * sums.exposure_squares);
    }
    let inverse = curvature.try_inverse()?;
    let is_binomial = fit.link == Link::Logit && points.iter().all(|(_, sums)| sums.exposure_squares == sums.exposure);
    let step = Some(inverse * gradient).filter(|step| step.iter().all(|own| own.is_finite()))?;
    Some((step, if is_binomial { inverse } else { inverse * noise * inverse }))
}
