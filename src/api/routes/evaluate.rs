//! A stored model's figures on a stored dataset.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::api::admission::{Caller, Peer};
use crate::api::app::{App, State};
use crate::api::extract::{Json, NoQuery, PathModel, Query};
use crate::api::model_cache::ServedModel;
use crate::api::problem::ApiResult;
use crate::blocking::blocking;
use crate::diagnostics::{Warning, WarningCode};
use crate::learn::check_memory;
use crate::model::{Definition, label_key};
use crate::record::{ModelId, ModelRecord};
use crate::store::{StoreError, StoredTable, TrainingRows};
use crate::table::{TableSource, column_named};
use crate::validate::{
    Counts, Differences, GroupEvaluation, LineFigures, Measured, Measurement, Overlap, TestSchema, TestSet, by_group,
    by_line, check_comparable, compare,
};

/// The memory that a comparison needs for each row: both models' losses and ranks.
const COMPARISON_BYTES: usize = 200;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EvaluateRequest {
    /// A dataset with the model's columns and its target.
    dataset_id: uuid::Uuid,
    /// A column with at most 200 values, each of which gets figures of its own.
    group_by: Option<String>,
    /// The id or alias of another model with the same task and classes, to compare on the same rows.
    against: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ModelEvaluation {
    model_id: ModelId,
    dataset_id: uuid::Uuid,
    /// If true, the model was trained on this very file, and these are training figures.
    is_training_data: bool,
    classes: Vec<String>,
    #[serde(flatten)]
    figures: Measured,
    /// For a card: the rows in each of its ranges.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    by_line: Vec<LineFigures>,
    /// With `group_by`, by rising value.
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<GroupEvaluation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<RivalEvaluation>,
    /// For example, that the dataset holds training rows.
    warnings: Vec<Warning>,
}

/// The other model's figures, with the first one's weights. They speak of its own positive class.
#[derive(Serialize, ToSchema)]
struct RivalEvaluation {
    model_id: ModelId,
    is_training_data: bool,
    classes: Vec<String>,
    #[serde(flatten)]
    figures: Measured,
    differences: Differences,
    warnings: Vec<Warning>,
}

/// A model that is to be scored, with the rows that it has seen: those of its training, and those that chose the ranges
/// of a refit.
pub struct EvaluatedModel {
    pub model: Arc<ServedModel>,
    seen: Vec<TrainingRows>,
}

impl EvaluatedModel {
    pub async fn load(app: &App, model: Arc<ServedModel>) -> Result<Self, StoreError> {
        let files = [model.origin.dataset_sha256.clone()].into_iter().chain(model.range_origin().dataset_sha256);
        let mut seen = Vec::new();
        for sha256 in files.dedup() {
            seen.push(app.store.training_rows(&sha256, &model).await?);
        }
        Ok(Self { model, seen })
    }

    pub fn was_trained_on(&self, table: &StoredTable) -> bool {
        table.dataset.summary.sha256 == self.model.origin.dataset_sha256
    }

    /// Reads the table as a test set, with the target and the weights of `lead`. It warns if the rows overlap with this
    /// model's training rows.
    pub fn read(&self, table: &StoredTable, lead: &ModelRecord) -> Result<TestSet<'static>, StoreError> {
        let ModelRecord { definition, origin, .. } = &**self.model;
        let overlaps: Vec<Overlap> = self.seen.iter().map(|rows| rows.overlap(&origin.request, table)).try_collect()?;
        let warnings = overlaps.iter().filter_map(Overlap::warning);
        let overlap = warnings.find_or_first(|warning| warning.code == WarningCode::OverlappingRows);
        let own = self.model.test_schema();
        let reading = TestSchema { fields: own.fields, target_column: own.target_column, ..lead.test_schema() };
        let mut test_set = TestSet::read(table, "dataset_id", reading)?;
        let refused = test_set.refused_rows(definition, "rows");
        test_set.warnings.extend(overlap.into_iter().chain(refused));
        Ok(test_set)
    }
}

/// Runs work on a whole stored table, which needs about `bytes` of memory, under a reservation for large requests.
pub async fn run_table_work<T: Send + 'static>(
    app: &App,
    peer: &Arc<Peer>,
    bytes: u64,
    work: impl FnOnce() -> Result<T, StoreError> + Send + 'static,
) -> ApiResult<T> {
    check_memory(bytes, app.settings.job_memory)?;
    let reservation = app.admission.large_batches.reserve_for_request(peer).await?;
    let with_reservation = move || {
        let _reservation = reservation;
        work()
    };
    Ok(blocking(with_reservation).await?)
}

/// Score a model on a dataset
#[utoipa::path(
    post,
    path = "/v1/models/{id}/evaluate",
    request_body = EvaluateRequest,
    responses((status = 200, description = "The figures on the rows that have a target.", body = ModelEvaluation))
)]
pub async fn evaluate_model(
    app: State,
    PathModel(stored): PathModel,
    _: Query<NoQuery>,
    peer: Caller,
    Json(request): Json<EvaluateRequest>,
) -> ApiResult<axum::Json<ModelEvaluation>> {
    let table = app.store.table_named("dataset_id", request.dataset_id).await?;
    let group_by = request.group_by.map(|name| column_named(table.profiles(), "group_by", &name)).transpose()?;
    let mut bytes = Counts::memory_needed(&stored.definition, table.rows()) * if group_by.is_some() { 2 } else { 1 };
    let mut rival = None;
    if let Some(name) = &request.against {
        let other = app.model_cache.named(name).await.map_err(|error| error.for_field("against", name))?;
        check_comparable(&stored.definition, &other.definition)?;
        bytes += Counts::memory_needed(&other.definition, table.rows()) + (COMPARISON_BYTES * table.rows()) as u64;
        rival = Some(EvaluatedModel::load(&app, other).await?);
    }
    let own = EvaluatedModel::load(&app, stored).await?;
    Ok(axum::Json(run_table_work(&app, &peer, bytes, move || evaluation(&own, &table, group_by, rival)).await?))
}

fn evaluation(
    own: &EvaluatedModel,
    table: &StoredTable,
    group_by: Option<usize>,
    rival: Option<EvaluatedModel>,
) -> Result<ModelEvaluation, StoreError> {
    let model = &own.model.definition;
    let test_set = own.read(table, &own.model)?;
    let group_column = group_by.map(|position| table.column(position)).transpose()?;
    let against = |rival: EvaluatedModel| {
        let other = &rival.model.definition;
        let mut its_rows = rival.read(table, &own.model)?;
        let positive = |model: &Definition| model.target.positive_label().map(label_key);
        if positive(model) != positive(other) {
            let message = "This model has the other positive class, so its sensitivity is the first one's specificity.";
            its_rows.warnings.push(Warning::new(WarningCode::OtherPositiveClass, message));
        }
        Ok::<_, StoreError>(RivalEvaluation {
            model_id: rival.model.id,
            is_training_data: rival.was_trained_on(table),
            classes: other.classes().to_vec(),
            figures: Measurement::new(other, &its_rows).figures().in_brief(),
            differences: compare([(model, &test_set), (other, &its_rows)]),
            warnings: its_rows.warnings,
        })
    };
    Ok(ModelEvaluation {
        model_id: own.model.id,
        dataset_id: table.dataset.id.0,
        is_training_data: own.was_trained_on(table),
        classes: model.classes().to_vec(),
        groups: group_column.map(|column| by_group(model, &test_set, &column)).transpose()?,
        against: rival.map(against).transpose()?,
        figures: Measurement::new(model, &test_set).figures(),
        by_line: by_line(model, &test_set),
        warnings: test_set.warnings,
    })
}
