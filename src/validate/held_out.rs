//! What each row was predicted as by a model that had not seen it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::test_set::TestSet;
use crate::model::{Definition, Predicted};

/// Predictions that would take more numbers than this, 128 MB of them, are not kept.
const MOST_NUMBERS: usize = 1 << 24;
/// How many of a prediction's numbers stand before its probabilities.
const LEADING: usize = 6;

/// The numbers are stored, so their order must stay.
#[derive(Clone, Default)]
pub struct HeldOut {
    pub classes: Vec<String>,
    /// For each prediction: the row, the repeat, the fold, the true and the predicted class or amount, the score
    /// or NaN, and each class's probability.
    pub numbers: Vec<f64>,
}

/// A regression has `actual_value` and `value` in place of the labels, the score and the probabilities.
#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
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
    value: Option<f64>,
}

impl HeldOut {
    /// The numbers that so many predictions take, unless they are too many to keep.
    pub fn numbers_kept(predictions: usize, classes: usize) -> Option<usize> {
        Some(predictions * (LEADING + classes)).filter(|&numbers| numbers <= MOST_NUMBERS)
    }

    /// None if so many predictions are not kept.
    pub fn with_room(predictions: usize, classes: &[String]) -> Option<Self> {
        let numbers = Vec::with_capacity(Self::numbers_kept(predictions, classes.len())?);
        Some(Self { classes: classes.to_vec(), numbers })
    }

    /// The numbers that one prediction takes.
    pub fn width(&self) -> usize {
        LEADING + self.classes.len()
    }

    /// `source_rows` has each test row's index in the dataset.
    pub fn add(&mut self, model: &Definition, test: &TestSet, source_rows: &[usize], repeat: usize, fold: usize) {
        test.for_each_answer(model, |row, verdict, probabilities| {
            let [actual, predicted] = match verdict.predicted {
                Predicted::Class(class) => [f64::from(test.labels[row]), class as f64],
                Predicted::Amount(estimate) => [test.amounts[row], estimate.value],
            };
            self.numbers.extend([source_rows[row] + 1, repeat, fold].map(|count| count as f64));
            self.numbers.extend([actual, predicted, verdict.score.unwrap_or(f64::NAN)]);
            self.numbers.extend(probabilities);
        });
    }

    pub fn predictions(&self) -> impl Iterator<Item = HeldOutPrediction> {
        self.numbers.chunks_exact(self.width()).filter_map(move |numbers| {
            let (&[row, repeat, fold, actual, predicted, score], probabilities) =
                numbers.split_first_chunk::<LEADING>()?;
            let label = |class: f64| self.classes.get(class as usize).cloned();
            // An amount is stored without probabilities.
            let is_amount = probabilities.is_empty();
            Some(HeldOutPrediction {
                row: row as usize,
                repeat: repeat as usize,
                fold: fold as usize,
                actual_label: label(actual),
                label: label(predicted),
                score: Some(score).filter(|score| !score.is_nan()),
                probabilities: (!is_amount)
                    .then(|| self.classes.iter().cloned().zip(probabilities.iter().copied()).collect()),
                actual_value: is_amount.then_some(actual),
                value: is_amount.then_some(predicted),
            })
        })
    }
}
