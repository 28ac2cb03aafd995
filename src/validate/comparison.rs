//! Two models on the same rows. They err on many of the same, so their difference is surer than either figure.

use std::mem::discriminant;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::figures::squared_error;
use super::interval::{Mean, normal};
use super::outcomes::Outcomes;
use super::ranking::{Ranking, Step};
use super::rates::deviance;
use super::survival::{Concordance, ranked};
use super::test_set::TestSet;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Definition, Predicted, Target, label_key};

/// This model's figure, less the other's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Difference {
    pub value: f64,
    /// The paired 95% interval. If it holds 0, these rows do not tell the two models apart.
    pub interval: Option<[f64; 2]>,
}

#[skip_serializing_none]
#[derive(Default, Serialize, ToSchema)]
pub struct Differences {
    /// With two classes, by DeLong's method.
    pub score_auc: Option<Difference>,
    pub accuracy: Option<Difference>,
    pub log_loss: Option<Difference>,
    pub brier: Option<Difference>,
    /// For an amount.
    pub mae: Option<Difference>,
    /// For an amount: of the mean squared error.
    pub mse: Option<Difference>,
    /// For a time to an event.
    pub concordance: Option<Difference>,
    /// For a rate: of the Poisson deviance, for each unit of exposure.
    pub deviance: Option<Difference>,
}

/// A model with the rows as it reads them.
pub type ScoredModel<'a> = (&'a Definition, &'a TestSet<'a>);

pub fn check_comparable(own: &Definition, other: &Definition) -> Result<(), Refusal> {
    let keys = |model: &Definition| model.classes().iter().map(|class| label_key(class)).sorted().collect_vec();
    let unit = |model: &Definition| model.target.exposure().map(|exposure| exposure.is_in_days);
    let fault = match (&own.target, &other.target) {
        _ if keys(own) != keys(other) => "do not predict the same classes",
        (own, other) if discriminant(own) != discriminant(other) => "do not have the same task",
        (Target::Survival(own), Target::Survival(other)) if label_key(&own.event) != label_key(&other.event) => {
            "do not predict the same event"
        }
        _ if unit(own) != unit(other) => "do not count time in the same unit",
        _ => return Ok(()),
    };
    Err(Refusal::new(ErrorCode::InvalidParameter, format!("against: the two models {fault}.")))
}

/// Rows count as in the first one's figures.
pub fn compare(models: [ScoredModel; 2]) -> Differences {
    let (model, test) = models[0];
    let [own, other] = models.map(losses);
    let difference = |kind: usize| {
        let mut mean = Mean::default();
        for (row, (own, other)) in own.iter().zip(&other).enumerate() {
            mean.add(own[kind] - other[kind], test.weights.sum(row));
        }
        Some(Difference::new(mean.value, mean.variance()))
    };
    match model.target {
        Target::Binary { .. } | Target::Multiclass { .. } => Differences {
            score_auc: auc_difference(models),
            accuracy: difference(0),
            log_loss: difference(1),
            brier: difference(2),
            ..Differences::default()
        },
        Target::Amount => Differences { mae: difference(0), mse: difference(1), ..Differences::default() },
        Target::Survival(_) => Differences { concordance: concordance_difference(models), ..Differences::default() },
        Target::Rate { .. } => Differences { deviance: difference(0), ..Differences::default() },
    }
}

impl Difference {
    fn new(value: f64, variance: f64) -> Self {
        Self { value, interval: normal(value, variance, [f64::MIN, f64::MAX]) }
    }
}

/// What each row adds to the accuracy, the log-loss and the Brier score, or its absolute and its squared error, or
/// its deviance over the mean exposure.
fn losses((model, test): ScoredModel) -> Vec<[f64; 3]> {
    let mut losses = Vec::with_capacity(test.rows());
    let Outcomes { amounts, exposures, .. } = &*test.outcomes;
    let mean_exposure =
        Mean::from_weighted(exposures.iter().enumerate().map(|(row, &own)| (own, test.weights.weight(row))));
    test.for_each_answer(model, |row, verdict, probabilities| {
        losses.push(match verdict.predicted {
            Predicted::Amount(own) => [(own.value - amounts[row]).abs(), (own.value - amounts[row]).powi(2), 0.0],
            Predicted::Rate(rate) => {
                [deviance(amounts[row], rate * exposures[row]) / mean_exposure.value.max(f64::MIN_POSITIVE), 0.0, 0.0]
            }
            Predicted::Survival { .. } => [0.0; 3],
            Predicted::Class(_) => {
                let label = test.outcomes.labels[row] as usize;
                [
                    f64::from(verdict.class() == Some(label)),
                    -probabilities[label].ln(),
                    squared_error(probabilities, label),
                ]
            }
        });
    });
    losses
}

fn concordance_difference(models: [ScoredModel; 2]) -> Option<Difference> {
    let [(own, rows), (other, _)] = models.map(|(model, test)| {
        let (scores, rows) = ranked(model, test);
        (Concordance::new(&rows, scores.len()), rows)
    });
    let difference = own?.less(&other?).estimate(&rows);
    Some(Difference::new(difference.value, difference.variance))
}

fn auc_difference(models: [ScoredModel; 2]) -> Option<Difference> {
    let (_, test) = models[0];
    let [own, other] = models.map(|scored| placements(scored, test));
    let mut means = [Mean::default(); 2];
    for (row, (own, other)) in own?.into_iter().zip(other?).enumerate() {
        means[test.outcomes.labels[row] as usize].add(own - other, test.weights.sum(row));
    }
    Some(Difference::new(means[0].value, means[0].variance() + means[1].variance()))
}

/// Each row's placement, as in [`Ranking::placements`]. `weighed` gives the rows their weights.
fn placements((model, test): ScoredModel, weighed: &TestSet) -> Option<Vec<f64>> {
    let positive = model.target.positive()?;
    let side = |row: usize| usize::from(test.outcomes.labels[row] as usize == positive);
    let mut steps = Vec::with_capacity(test.rows());
    test.for_each_answer(model, |row, verdict, probabilities| {
        steps.push(Step::new(model, verdict, probabilities));
        steps[row].sides[side(row)] = weighed.weights.sum(row);
    });
    let ranks = steps.iter().map(|step| step.rank).collect_vec();
    let ranking = Ranking::new(steps);
    let by_step = ranking.placements()?.collect_vec();
    let of_row = |(row, rank): (usize, f64)| {
        by_step.get(ranking.0.partition_point(|step| step.rank < rank)).map_or(0.0, |placements| placements[side(row)])
    };
    Some(ranks.into_iter().enumerate().map(of_row).collect())
}
