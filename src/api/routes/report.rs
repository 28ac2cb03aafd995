//! /v1/models/{id}/report

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use super::evaluate::{EvaluatedModel, run_table_work};
use super::exports::check_printable;
use crate::api::admission::Caller;
use crate::api::app::State;
use crate::api::extract::{PathModel, Query};
use crate::api::problem::ApiResult;
use crate::report::{self, TestFigures};
use crate::table::TableSource;
use crate::validate::Counts;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct ReportQuery {
    /// A dataset to score the model on, whose figures then lead the report.
    dataset_id: Option<uuid::Uuid>,
}

/// Get a model's report
///
/// One page to file or to print, which makes no request of its own.
#[utoipa::path(
    get,
    path = "/v1/models/{id}/report",
    params(ReportQuery),
    responses((status = 200, description = "The report.", content((String = "text/html"))))
)]
pub async fn get_report(
    app: State,
    PathModel(stored): PathModel,
    Query(query): Query<ReportQuery>,
    peer: Caller,
) -> ApiResult<Response> {
    check_printable(&stored.definition)?;
    let mut trial = None;
    if let Some(id) = query.dataset_id {
        let table = app.store.table_named("dataset_id", id).await?;
        let bytes = Counts::memory_needed(&stored.definition, table.rows());
        let own = EvaluatedModel::load(&app, stored.clone()).await?;
        let score =
            move || Ok(TestFigures::new(&own.model.definition, own.read(&table, &own.model)?, table.dataset.source()));
        trial = Some(run_table_work(&app, &peer, bytes, score).await?);
    }
    let permit = app.admission.permit(&peer, None).await?;
    let headers =
        [(header::CONTENT_TYPE, "text/html; charset=utf-8"), (header::CONTENT_SECURITY_POLICY, report::POLICY)];
    permit.reply(move || Ok((headers, report::page(&stored, trial.as_ref())).into_response())).await
}
