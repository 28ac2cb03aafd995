//! A stored model's figures on a stored dataset.

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::api::admission::{Caller, Peer};
use crate::api::app::{App, State};
use crate::api::extract::{Json, NoQuery, PathModel, Query};
use crate::api::model_cache::ServedModel;
use crate::api::problem::ApiResult;
use crate::blocking::blocking;
use crate::diagnostics::WarningCode;
use crate::learn::check_memory;
use crate::record::{EvaluatedModel, ModelEvaluation};
use crate::store::{StoreError, StoredTable, TrainingRows};
use crate::table::TableSource;
use crate::validate::Overlap;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EvaluateRequest {
    /// A dataset with the model's columns. Without its target, it gets the figures that need none.
    pub dataset_id: uuid::Uuid,
    /// A column with at most 200 values, each of which gets figures of its own.
    pub group_by: Option<String>,
    /// The id or alias of another model with the same task and classes, to compare on the same rows.
    pub against: Option<String>,
}

/// A model with the rows that it has seen: those of its training, and those that chose the ranges of a refit.
struct ModelWithRows {
    model: Arc<ServedModel>,
    seen: Vec<TrainingRows>,
}

impl ModelWithRows {
    async fn load(app: &App, model: Arc<ServedModel>) -> Result<Self, StoreError> {
        let files = [model.origin.dataset_sha256.clone()].into_iter().chain(model.range_origin().dataset_sha256);
        let mut seen = Vec::new();
        for sha256 in files.dedup() {
            seen.push(app.store.training_rows(&sha256, &model).await?);
        }
        Ok(Self { model, seen })
    }

    fn for_table(&self, table: &StoredTable) -> Result<EvaluatedModel<'_>, StoreError> {
        let request = &self.model.origin.request;
        let overlaps: Vec<Overlap> = self.seen.iter().map(|rows| rows.overlap(request, table)).try_collect()?;
        let warnings = overlaps.iter().filter_map(Overlap::warning);
        let overlap = warnings.find_or_first(|warning| warning.code == WarningCode::OverlappingRows);
        Ok(EvaluatedModel { record: &self.model, overlap })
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
    Ok(axum::Json(evaluation(&app, &peer, stored, request).await?))
}

pub async fn evaluation(
    app: &App,
    peer: &Arc<Peer>,
    model: Arc<ServedModel>,
    EvaluateRequest { dataset_id, group_by, against }: EvaluateRequest,
) -> ApiResult<ModelEvaluation> {
    let table = app.store.table_named("dataset_id", dataset_id).await?;
    let mut rival = None;
    if let Some(name) = &against {
        let other = app.model_cache.named(name).await.map_err(|error| error.for_field("against", name))?;
        rival = Some(ModelWithRows::load(app, other).await?);
    }
    let other = rival.as_ref().map(|rival| &rival.model.definition);
    let bytes = ModelEvaluation::memory_needed(&model.definition, other, group_by.is_some(), table.rows());
    let own = ModelWithRows::load(app, model).await?;
    let evaluate = move || {
        let rival = rival.as_ref().map(|rival| rival.for_table(&table)).transpose()?;
        ModelEvaluation::new(
            &own.for_table(&table)?,
            rival.as_ref(),
            (&table, table.dataset.source()),
            group_by.as_deref(),
        )
    };
    let mut evaluation = run_table_work(app, peer, bytes, evaluate).await?;
    evaluation.dataset_id = Some(dataset_id);
    Ok(evaluation)
}
