//! What training again on resamples of the rows shows: how far the training figures flatter, and how much of the model
//! is luck. The optimism is Harrell's (1996), and the figures of stability are Riley and Collins's (2023).

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::interval::Mean;
use super::measurement::{Measured, Measurement};
use super::test_set::TestSet;
use crate::decimal::{format, round_to_digits};
use crate::model::{Definition, Verdict};

/// The rows whose predictions are kept from every resample.
const TRACED_ROWS: usize = 50;
/// The figures that judge a model's cut-off.
const OF_THE_CUTOFF: [&str; 8] = [
    "accuracy",
    "balanced_accuracy",
    "weighted_accuracy",
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "false_omission_rate",
];
/// The other figures that judge a model, as opposed to those that count or describe the rows.
const FIGURES: [&str; 16] = [
    "score_auc",
    "auc",
    "gini",
    "ks",
    "log_loss",
    "brier",
    "calibration_slope",
    "calibration_intercept",
    "observed_to_expected",
    "r2",
    "mae",
    "rmse",
    "coverage",
    "concordance",
    "deviance",
    "deviance_explained",
];

/// The whole training, repeated on resamples of its rows. A figure of one horizon is named like `auc_by_5`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Bootstrap {
    /// How many gave a model. They are fewer than were asked for if time ran out.
    pub resamples: usize,
    /// For each figure: its mean on a model's own resample, less that on the training rows.
    pub optimism: BTreeMap<String, f64>,
    /// Each training figure less its optimism, which is what to expect on new rows.
    pub corrected: BTreeMap<String, f64>,
    /// The columns of this model and of the resamples' models, from the most often chosen.
    pub chosen_columns: Vec<ResampledColumn>,
    /// The resamples whose model has just this model's columns.
    pub same_columns: usize,
    /// The mean distance between a row's prediction and a resample's for it. A prediction is a risk, a rate or an
    /// amount. With more than two classes it is the probability of this model's label.
    pub prediction_change: f64,
    /// How often a resample's model gives a row another label or flag.
    pub label_change: Option<f64>,
    /// For about 50 rows that are spread evenly from the lowest prediction to the highest.
    pub predictions: Vec<ResampledPrediction>,
}

/// A column, and how many resamples' models use it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct ResampledColumn {
    /// The column's.
    pub name: String,
    /// Those whose model uses it.
    pub resamples: usize,
}

/// What one training row is predicted as.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct ResampledPrediction {
    /// By this model.
    pub predicted: f64,
    /// The range that holds 95% of the resamples' predictions.
    pub interval: [f64; 2],
}

/// The job's own model on its training rows, which each resample's model is held against.
pub struct Original<'a> {
    model: &'a Definition,
    rows: &'a TestSet<'a>,
    /// For each row: the prediction, and the class or the flag.
    answers: Vec<(f64, Option<usize>)>,
    traced: Vec<usize>,
}

/// What is kept of one resample's model.
pub struct Replicate {
    optimism: BTreeMap<String, f64>,
    columns: Vec<String>,
    prediction_change: f64,
    label_change: f64,
    traced: Vec<f64>,
}

impl Bootstrap {
    /// What still holds once the model's cut-off has moved.
    pub(crate) fn without_cutoff(mut self) -> Self {
        for figures in [&mut self.optimism, &mut self.corrected] {
            figures.retain(|name, _| !OF_THE_CUTOFF.contains(&name.as_str()));
        }
        Self { label_change: None, ..self }
    }
}

fn label_of(verdict: Verdict) -> Option<usize> {
    verdict.class().or(verdict.is_flagged().map(usize::from))
}

fn columns_of(model: &Definition) -> Vec<String> {
    model.features.iter().map(|feature| feature.field.name.clone()).sorted().collect()
}

/// Each figure that has a value, under its name in the API.
fn by_name(figures: Measured) -> BTreeMap<String, f64> {
    let named = |object: &Value, ending: &str| {
        FIGURES
            .iter()
            .chain(&OF_THE_CUTOFF)
            .filter_map(|name| Some((format!("{name}{ending}"), object[name].as_f64()?)))
            .collect_vec()
    };
    let all = json!(figures.in_brief());
    let by_horizon = all["by_horizon"].as_array().into_iter().flatten().flat_map(|own| {
        let flags =
            named(&own["decision"], "").into_iter().filter(|(name, _)| !["gini", "score_auc"].contains(&name.as_str()));
        flags.chain(named(own, &format!("_by_{}", format(own["horizon"].as_f64().unwrap_or_default()))))
    });
    named(&all, "").into_iter().chain(by_horizon).collect()
}

impl<'a> Original<'a> {
    pub fn new(model: &'a Definition, rows: &'a TestSet<'a>) -> Self {
        let mut answers = Vec::with_capacity(rows.rows());
        rows.for_each_answer(model, |_, verdict, probabilities| {
            let of_label = || probabilities[verdict.class().unwrap_or(0)];
            answers.push((model.prediction(verdict, probabilities).unwrap_or_else(of_label), label_of(verdict)));
        });
        let total: f64 = (0..rows.rows()).map(|row| rows.weights.weight(row)).sum();
        let mut passed = 0.0;
        let mut part_at_end_of = |row: usize| {
            passed += rows.weights.weight(row);
            (passed / total * TRACED_ROWS as f64 - 0.5).floor() as i64
        };
        let rising = (0..rows.rows()).sorted_by(|&a, &b| answers[a].0.total_cmp(&answers[b].0));
        let placed = rising.map(|row| (part_at_end_of(row), row)).filter(|(part, _)| *part >= 0);
        let traced = placed.dedup_by(|a, b| a.0 == b.0).map(|(_, row)| row).collect();
        Self { model, rows, answers, traced }
    }

    /// `model` was trained on `resample`.
    pub fn replicate(&self, model: &Definition, resample: &TestSet) -> Replicate {
        let [apparent, tested] = [resample, self.rows].map(|rows| by_name(Measurement::new(model, rows).figures()));
        let [mut moved, mut relabelled] = [Mean::default(); 2];
        let mut predictions = Vec::with_capacity(self.answers.len());
        self.rows.for_each_answer(model, |row, verdict, probabilities| {
            let ((before, label), size) = (self.answers[row], self.rows.weights.sum(row));
            let own = model.prediction(verdict, probabilities).unwrap_or_else(|| probabilities[label.unwrap_or(0)]);
            moved.add((own - before).abs(), size);
            relabelled.add(f64::from(label_of(verdict) != label), size);
            predictions.push(own);
        });
        let gap = |(name, apparent): (String, f64)| tested.get(&name).map(|tested| (name, apparent - tested));
        Replicate {
            optimism: apparent.into_iter().filter_map(gap).collect(),
            columns: columns_of(model),
            prediction_change: moved.value,
            label_change: relabelled.value,
            traced: self.traced.iter().map(|&row| predictions[row]).collect(),
        }
    }

    /// Sums up one or more replicates. `training` has this model's figures on its rows.
    pub fn summary(&self, training: &Measured, replicates: &[Replicate]) -> Bootstrap {
        let mean = |value: &dyn Fn(&Replicate) -> Option<f64>| {
            Mean::from_weighted(replicates.iter().filter_map(value).map(|own| (own, 1.0)))
        };
        let (mut optimism, mut corrected) = (BTreeMap::new(), BTreeMap::new());
        for (name, apparent) in by_name(training.clone()) {
            let gap = mean(&|own| own.optimism.get(&name).copied());
            // A figure that most resamples lack has no mean worth giving.
            if 2 * gap.size.rows > replicates.len() && (apparent - gap.value).is_finite() {
                corrected.insert(name.clone(), apparent - gap.value);
                optimism.insert(name, gap.value);
            }
        }
        let own_columns = columns_of(self.model);
        let mut times = replicates.iter().flat_map(|own| &own.columns).counts();
        own_columns.iter().for_each(|name| _ = times.entry(name).or_default());
        let times = times.into_iter().sorted_by_key(|&(name, times)| (std::cmp::Reverse(times), name));
        let traced = |(place, &row): (usize, &usize)| {
            let rising = replicates.iter().map(|own| own.traced[place]).sorted_by(f64::total_cmp).collect_vec();
            let at = |share: f64| round_to_digits(rising[(share * (rising.len() - 1) as f64).round() as usize], 6);
            ResampledPrediction { predicted: round_to_digits(self.answers[row].0, 6), interval: [at(0.025), at(0.975)] }
        };
        Bootstrap {
            resamples: replicates.len(),
            optimism,
            corrected,
            chosen_columns: times.map(|(name, resamples)| ResampledColumn { name: name.clone(), resamples }).collect(),
            same_columns: replicates.iter().filter(|own| own.columns == own_columns).count(),
            prediction_change: mean(&|own| Some(own.prediction_change)).value,
            label_change: self.answers[0].1.map(|_| mean(&|own| Some(own.label_change)).value),
            predictions: izip!(0.., &self.traced).map(traced).collect(),
        }
    }
}
