//! The back-test of each grade: whether its rows had more cases than its risk allows.

use serde::{Deserialize, Serialize};
use statrs::distribution::{Beta, ContinuousCDF, Gamma, Normal};
use statrs::statistics::Distribution;
use utoipa::ToSchema;

use super::interval::Mean;
use super::ranking::{Sides, both};
use crate::model::Grade;

/// Past this shape the series of the exact tests converge slowly, and the distributions are all but normal.
const LARGEST_EXACT_SHAPE: f64 = 1e4;

/// The rows of one grade. Its figures are null if it has none, and the last three also if they have no outcomes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct GradeFigures {
    /// Its name.
    pub grade: String,
    /// How many rows have it.
    pub rows: usize,
    /// For two classes: the positive ones among them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases: Option<usize>,
    /// Their mean risk or rate, by the model.
    pub predicted: Option<f64>,
    /// Their true share of cases, their Kaplan-Meier risk, or their true rate.
    pub observed: Option<f64>,
    /// Its 95% interval.
    pub observed_interval: Option<[f64; 2]>,
    /// Of the one-sided Jeffreys test. A small one says that the grade's risk is too low.
    pub p_value: Option<f64>,
}

impl GradeFigures {
    /// With what the model alone tells.
    pub(super) fn new(grade: &Grade, predicted: Mean) -> Self {
        Self {
            grade: grade.name.clone(),
            rows: predicted.size.rows,
            cases: None,
            predicted: Some(predicted.value).filter(|_| predicted.size.weight > 0.0),
            observed: None,
            observed_interval: None,
            p_value: None,
        }
    }

    /// `by_risk` has each risk with its rows. Each row was scored `repeats` times.
    pub(super) fn for_two_classes(grades: &[Grade], by_risk: &[(f64, Sides)], repeats: f64) -> Vec<Self> {
        let all = by_risk.iter().map(|(_, sides)| *sides).fold(Sides::default(), both);
        let figures = |(index, grade): (usize, &Grade)| {
            let (mut predicted, mut sides) = (Mean::default(), Sides::default());
            for &(risk, own) in by_risk.iter().filter(|(risk, _)| Grade::index(grades, *risk) == index) {
                predicted.add(risk, own[0] + own[1]);
                sides = both(sides, own);
            }
            let share = Mean::share(sides);
            let observed = Some(share.value).filter(|_| share.size.weight > 0.0);
            Self {
                cases: Some(sides[1].rows),
                observed,
                observed_interval: share.share_interval_between(all, repeats),
                p_value: observed.and_then(|own| jeffreys(own, share.effective_rows(all) / repeats, predicted.value)),
                ..Self::new(grade, predicted)
            }
        };
        grades.iter().enumerate().map(figures).collect()
    }
}

/// The chance that the true share is at most `predicted`, from Jeffreys' prior and the share among so many rows.
pub(super) fn jeffreys(observed: f64, rows: f64, predicted: f64) -> Option<f64> {
    let shapes = [observed, 1.0 - observed].map(|share| share.clamp(0.0, 1.0) * rows + 0.5);
    chance_below(&Beta::new(shapes[0], shapes[1]).ok()?, shapes[0].min(shapes[1]), predicted)
}

/// The same for a Poisson count, whose variance is `dispersion` times its mean.
pub(super) fn jeffreys_for_a_count(observed: f64, expected: f64, dispersion: f64) -> Option<f64> {
    let shape = observed / dispersion + 0.5;
    chance_below(&Gamma::new(shape, 1.0).ok()?, shape, Some(expected / dispersion).filter(|own| *own > 0.0)?)
}

fn chance_below(posterior: &(impl ContinuousCDF<f64, f64> + Distribution<f64>), shape: f64, value: f64) -> Option<f64> {
    let chance = match shape {
        _ if !value.is_finite() => return None,
        ..=LARGEST_EXACT_SHAPE => posterior.cdf(value),
        _ => Normal::new(posterior.mean()?, posterior.std_dev()?).ok()?.cdf(value),
    };
    chance.is_finite().then(|| chance.clamp(0.0, 1.0))
}
