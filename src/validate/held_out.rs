//! What each row was predicted as by a model that had not seen it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::test_set::TestSet;
use crate::model::{Definition, HorizonRisk, Predicted, Target};

/// Predictions that would take more numbers than this, 128 MB of them, are not kept.
const MOST_NUMBERS: usize = 1 << 24;
/// How many of a prediction's numbers stand before its probabilities.
const LEADING: usize = 6;

/// The numbers are stored, so their order must stay.
#[derive(Clone)]
pub struct HeldOut {
    pub names: ProbabilityNames,
    /// For each prediction: the row, the repeat, the fold, the true and the predicted class or amount, the score
    /// or NaN, and the probabilities. A time to an event has its event and its duration in place of the two classes.
    pub numbers: Vec<f64>,
}

/// What a prediction's probabilities are of. An amount and a rate have no classes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ProbabilityNames {
    Classes(Vec<String>),
    Horizons(Vec<f64>),
}

/// A regression or a rate has `actual_value` and `value` in place of the labels and the probabilities. A time to an
/// event has `event`, `duration` and `risks`.
#[skip_serializing_none]
#[derive(Default, Serialize, ToSchema)]
pub struct HeldOutPrediction {
    /// The dataset's first row is 1.
    row: usize,
    repeat: usize,
    fold: usize,
    actual_label: Option<String>,
    label: Option<String>,
    /// On the card of its own fold.
    score: Option<f64>,
    probabilities: Option<BTreeMap<String, f64>>,
    actual_value: Option<f64>,
    /// A rate is for one unit of exposure.
    value: Option<f64>,
    event: Option<bool>,
    duration: Option<f64>,
    risks: Option<Vec<HorizonRisk>>,
}

impl HeldOut {
    /// The numbers that so many predictions take, unless they are too many to keep.
    pub fn numbers_kept(predictions: usize, target: &Target) -> Option<usize> {
        Some(predictions * (LEADING + target.probabilities())).filter(|&numbers| numbers <= MOST_NUMBERS)
    }

    /// None if so many predictions are not kept.
    pub fn with_room(predictions: usize, target: &Target) -> Option<Self> {
        let names = match target.horizons() {
            [] => ProbabilityNames::Classes(target.classes().to_vec()),
            horizons => ProbabilityNames::Horizons(horizons.to_vec()),
        };
        Some(Self { names, numbers: Vec::with_capacity(Self::numbers_kept(predictions, target)?) })
    }

    /// The numbers that one prediction takes.
    pub fn width(&self) -> usize {
        match &self.names {
            ProbabilityNames::Classes(classes) => LEADING + classes.len(),
            ProbabilityNames::Horizons(horizons) => LEADING + horizons.len(),
        }
    }

    /// `source_rows` has each test row's index in the dataset.
    pub fn add(&mut self, model: &Definition, test: &TestSet, source_rows: &[usize], repeat: usize, fold: usize) {
        let outcomes = &test.outcomes;
        test.for_each_answer(model, |row, verdict, probabilities| {
            let pair = match verdict.predicted {
                Predicted::Class(class) => [f64::from(outcomes.labels[row]), class as f64],
                Predicted::Amount(estimate) => [outcomes.amounts[row], estimate.value],
                Predicted::Rate(rate) => [outcomes.amounts[row], rate],
                Predicted::Survival { .. } => [f64::from(outcomes.labels[row]), outcomes.exposures[row]],
            };
            self.numbers.extend([source_rows[row] + 1, repeat, fold].map(|count| count as f64));
            self.numbers.extend(pair);
            self.numbers.push(verdict.score.unwrap_or(f64::NAN));
            self.numbers.extend(probabilities);
        });
    }

    pub fn predictions(&self) -> impl Iterator<Item = HeldOutPrediction> {
        self.numbers.chunks_exact(self.width()).filter_map(move |numbers| {
            let (&[row, repeat, fold, first, second, score], probabilities) = numbers.split_first_chunk::<LEADING>()?;
            let common = HeldOutPrediction {
                row: row as usize,
                repeat: repeat as usize,
                fold: fold as usize,
                score: Some(score).filter(|score| !score.is_nan()),
                ..HeldOutPrediction::default()
            };
            Some(match &self.names {
                ProbabilityNames::Classes(classes) if classes.is_empty() => {
                    HeldOutPrediction { actual_value: Some(first), value: Some(second), ..common }
                }
                ProbabilityNames::Classes(classes) => HeldOutPrediction {
                    actual_label: classes.get(first as usize).cloned(),
                    label: classes.get(second as usize).cloned(),
                    probabilities: Some(classes.iter().cloned().zip(probabilities.iter().copied()).collect()),
                    ..common
                },
                ProbabilityNames::Horizons(horizons) => HeldOutPrediction {
                    event: Some(first == 1.0),
                    duration: Some(second),
                    risks: Some(HorizonRisk::all(horizons, probabilities)),
                    ..common
                },
            })
        })
    }
}
