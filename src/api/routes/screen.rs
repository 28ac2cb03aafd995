//! /v1/datasets/{id}/screen

use super::evaluate::run_table_work;
use crate::api::admission::Caller;
use crate::api::app::State;
use crate::api::extract::{Id, Json, NoQuery, Query};
use crate::api::problem::ApiResult;
use crate::learn::{ScreenRequest, ScreenedTable, screen};
use crate::record::DatasetId;
use crate::store::StoreError;

/// Screen a dataset's columns
///
/// Each column alone against the target: its bins with their weights of evidence, its information value, and its share
/// of missing values. Nothing is stored.
#[utoipa::path(
    post,
    path = "/v1/datasets/{id}/screen",
    request_body = ScreenRequest,
    responses((status = 200, description = "The columns, the most telling first.", body = ScreenedTable))
)]
pub async fn screen_dataset(
    app: State,
    Id(id): Id<DatasetId>,
    _: Query<NoQuery>,
    peer: Caller,
    Json(request): Json<ScreenRequest>,
) -> ApiResult<axum::Json<ScreenedTable>> {
    let table = app.store.find_table(id).await?.ok_or_else(|| StoreError::not_found("dataset", id))?;
    // It is checked against the limit on memory as a job is, once its columns are known.
    let most_bytes = app.settings.job_memory;
    Ok(axum::Json(run_table_work(&app, &peer, 0, move || screen(request, &table, most_bytes)).await?))
}
