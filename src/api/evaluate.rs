//! A stored model's figures on a stored dataset.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::app::State;
use super::extract::{Json, NoQuery, Query};
use super::models::Named;
use super::peer::Caller;
use super::problem::Reply;
use crate::blocking::blocking;
use crate::diagnostics::Warning;
use crate::learn::{check_memory, overlap_with_training};
use crate::record::view::MeasuredView;
use crate::record::{DatasetId, ModelId, ModelRecord};
use crate::store::{StoreError, StoredTable};
use crate::table::TableSource;
use crate::validate::{Counts, Measurement, Reading, TestSet};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EvaluateRequest {
    /// It needs the model's columns and its target.
    dataset_id: uuid::Uuid,
}

#[derive(Serialize, ToSchema)]
pub struct ModelEvaluation {
    model_id: ModelId,
    dataset_id: uuid::Uuid,
    /// If true, the model was trained on this very file, and these are training figures.
    is_training_data: bool,
    classes: Vec<String>,
    #[serde(flatten)]
    figures: MeasuredView,
    /// Such as of training rows in the dataset, which are sought while the training table is stored.
    warnings: Vec<Warning>,
}

/// Score a model on a dataset
#[utoipa::path(
    post,
    path = "/v1/models/{id}/evaluate",
    tag = "models",
    params(("id" = String, Path)),
    request_body = EvaluateRequest,
    responses((status = 200, description = "The figures on the rows that have a target.", body = ModelEvaluation))
)]
pub async fn evaluate_model(
    app: State,
    Named(stored): Named,
    _: Query<NoQuery>,
    Caller(peer): Caller,
    Json(request): Json<EvaluateRequest>,
) -> Reply<axum::Json<ModelEvaluation>> {
    let table = app.store.table_named("dataset_id", request.dataset_id).await?;
    check_memory(Counts::memory_needed(&stored.definition, table.rows()), app.settings.job_memory)?;
    let training_table = match stored.origin.request.dataset_id {
        Some(id) => app.store.table(DatasetId(id)).await.ok(),
        None => None,
    };
    let place = app.large_batches.take_for_request(&peer).await?;
    let evaluate = move || {
        let _place = place;
        evaluation(&stored, &table, training_table)
    };
    Ok(axum::Json(blocking(evaluate).await?))
}

fn evaluation(
    stored: &ModelRecord,
    table: &StoredTable,
    training_table: Option<StoredTable>,
) -> Result<ModelEvaluation, StoreError> {
    let model = &stored.definition;
    let is_training_file = |table: &StoredTable| table.dataset.summary.sha256 == stored.origin.dataset_sha256;
    let training_table = training_table.as_ref().filter(|table| is_training_file(table));
    // An edited or imported model's request may not suit the table, which then tells nothing.
    let overlap = training_table
        .or(is_training_file(table).then_some(table))
        .and_then(|training_table| overlap_with_training(&stored.origin.request, training_table, table).ok()?);
    let reading = Reading {
        fields: model.features.iter().map(|feature| feature.field.clone()).collect(),
        target: &model.target,
        classes: &model.classes,
        weight_column: stored.origin.request.weight_column.as_deref(),
        basis: model.basis,
    };
    let test_set = TestSet::read(table, "dataset_id", reading)?;
    Ok(ModelEvaluation {
        model_id: stored.id,
        dataset_id: table.dataset.id.0,
        is_training_data: is_training_file(table),
        classes: model.classes.clone(),
        figures: Measurement::of(model, &test_set).figures().into(),
        warnings: test_set.warnings.into_iter().chain(overlap).collect(),
    })
}
