//! What a model keeps of its training table for its report: the rows in figures, and the columns that were candidates.
//!
//! It is stored, so a new field needs a default.

use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::growth::Subsample;
use super::run::Stage;
use super::sample::Sample;
use super::univariate::Screener;
use crate::decimal::round_to_digits;
use crate::model::Definition;
use crate::validate::{RowGroup, describe_rows};

/// The candidates of a table with more than twice so many rows are screened on so many.
const SCREENED_ROWS: usize = 10_000;
const MAX_RANGES: usize = 6;
const MOST_LISTED: usize = 200;
/// A job whose search used all its time still gets this long.
const GRACE: Duration = Duration::from_millis(200);

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TrainingSummary {
    /// All training rows, and those of each outcome.
    pub groups: Vec<RowGroup>,
    /// How many columns training could choose from.
    pub candidate_count: usize,
    /// The 200 most telling of them, and the model's own.
    #[schema(inline)]
    pub candidates: Vec<Candidate>,
    /// If their figures are of a sample of the rows: its size.
    pub screened_rows: Option<usize>,
}

/// A column that training could choose. Its figures are those of screening, and null if time ran out.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Candidate {
    pub name: String,
    pub information_value: Option<f64>,
    pub missing_share: Option<f64>,
}

impl TrainingSummary {
    pub(super) fn new(model: &Definition, sample: &Sample, stage: Stage) -> Self {
        let draw = || Subsample::new(sample, &sample.weights.frequencies, SCREENED_ROWS, &[], stage.run.seed).sample;
        let subsample = (sample.rows() > 2 * SCREENED_ROWS).then(draw);
        let screener = Screener::new(subsample.as_ref().unwrap_or(sample), MAX_RANGES);
        // It reads the clock itself, since a stage that is found late marks the model as cut short.
        let stage = stage.with_grace(GRACE);
        let candidate = |feature: usize| {
            let has_time = !stage.time_left().is_zero() && !stage.run.is_cancelled();
            let screened = has_time.then(|| screener.column(feature, None));
            let figures =
                screened.map(|own| [own.information_value, own.missing_share].map(|own| round_to_digits(own, 4)));
            Candidate {
                name: sample.columns[feature].field.name.clone(),
                information_value: figures.map(|own| own[0]).filter(|own| own.is_finite()),
                missing_share: figures.map(|own| own[1]),
            }
        };
        let all: Vec<Candidate> = (0..sample.columns.len()).into_par_iter().map(candidate).collect();
        let value = |own: &Candidate| own.information_value.unwrap_or(-1.0);
        let falling = all.into_iter().sorted_by(|a, b| value(b).total_cmp(&value(a))).enumerate();
        let is_used = |name: &String| model.features.iter().any(|feature| feature.field.name == *name);
        Self {
            groups: describe_rows(model, &sample.test_set()),
            candidate_count: sample.columns.len(),
            candidates: falling
                .filter(|(rank, own)| *rank < MOST_LISTED || is_used(&own.name))
                .map(|(_, own)| own)
                .collect(),
            screened_rows: subsample.map(|own| own.rows()),
        }
    }
}
