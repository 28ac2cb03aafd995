//! A request to screen a table. It is checked as a job is, and nothing is trained.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::prepare::{Prepared, check_memory};
use crate::diagnostics::Warning;
use crate::learn::request::settings::Learner;
use crate::learn::request::{Algorithm, BinEntry, Params, Request, SpecialValues, TaskKind};
use crate::learn::univariate::{ScreenedColumn, Screener};
use crate::table::TableSource;
use crate::validate::WeightKind;

/// What a bin takes in the reply, for each class.
const BIN_BYTES: usize = 100;

/// These fields mean what they do in a job.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScreenRequest {
    target: String,
    task: Option<TaskKind>,
    positive_class: Option<String>,
    features: Option<Vec<String>>,
    exclude: Option<Vec<String>>,
    weight_column: Option<String>,
    weight_kind: Option<WeightKind>,
    duration_column: Option<String>,
    exposure_column: Option<String>,
    start_column: Option<String>,
    end_column: Option<String>,
    special_values: Option<SpecialValues>,
    ordered: Option<BTreeMap<String, Vec<String>>>,
    bins: Option<BTreeMap<String, Vec<BinEntry>>>,
    /// As a job's `params.max_ranges`.
    #[schema(minimum = 2, maximum = 100)]
    max_ranges: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct ScreenedTable {
    target: String,
    pub classes: Vec<String>,
    /// The label of the cases.
    pub positive_class: Option<String>,
    /// Those that have a target.
    rows: usize,
    /// By falling information value. A warning names those that a job would not learn from.
    pub columns: Vec<ScreenedColumn>,
    pub warnings: Vec<Warning>,
}

impl From<ScreenRequest> for Request {
    fn from(asked: ScreenRequest) -> Self {
        let max_terms = Some(asked.bins.as_ref().map_or(0, BTreeMap::len).max(1));
        Self {
            algorithm: Some(Algorithm::Additive),
            params: Some(Params { max_terms, max_ranges: asked.max_ranges, ..Params::default() }),
            target: asked.target,
            task: asked.task,
            positive_class: asked.positive_class,
            features: asked.features,
            exclude: asked.exclude,
            weight_column: asked.weight_column,
            weight_kind: asked.weight_kind,
            duration_column: asked.duration_column,
            exposure_column: asked.exposure_column,
            start_column: asked.start_column,
            end_column: asked.end_column,
            special_values: asked.special_values,
            ordered: asked.ordered,
            bins: asked.bins,
            ..Self::default()
        }
    }
}

/// A request that may need more than `most_bytes` is refused.
pub fn screen<T: TableSource>(asked: ScreenRequest, table: &T, most_bytes: u64) -> Result<ScreenedTable, T::Error> {
    let prepared = Prepared::new(&asked.into(), None, table, None, most_bytes)?.unambiguous()?;
    let plan = &prepared.plan;
    let Learner::Additive(settings) = &plan.recipe.learner else { unreachable!("the request names this algorithm") };
    let reply_bytes = table.profiles().len() * (settings.max_ranges + 2) * plan.task.target.totals() * BIN_BYTES;
    check_memory(plan.memory + reply_bytes as u64, most_bytes)?;
    let sample = plan.sample(prepared.load_features(table)?);
    let screener = Screener::new(&sample, settings.max_ranges);
    let column = |feature: usize| screener.column(feature, settings.bins[feature].as_ref());
    let columns: Vec<_> = (0..sample.columns.len()).into_par_iter().map(column).collect();
    let target = &sample.task.target;
    Ok(ScreenedTable {
        target: sample.task.target_column.clone(),
        classes: target.classes().to_vec(),
        positive_class: target.risky_label().map(str::to_owned),
        rows: (0..sample.rows()).map(|row| sample.repeats(row)).sum(),
        columns: columns.into_iter().sorted_by(|a, b| b.information_value.total_cmp(&a.information_value)).collect(),
        warnings: plan.warnings.clone(),
    })
}
