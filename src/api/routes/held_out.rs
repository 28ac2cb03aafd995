//! /v1/jobs/{id}/predictions

use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::api::admission::Permit;
use crate::api::app::State;
use crate::api::extract::{Id, Query, page_limit};
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::ErrorCode;
use crate::record::JobId;
use crate::store::Page;
use crate::validate::HeldOutPrediction;

const LONGEST_PAGE: usize = 10_000;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct HeldOutQuery {
    /// The `next` of the page before.
    after: Option<u32>,
    /// 10,000 by default. A page may end sooner.
    #[param(minimum = 1, maximum = 10000)]
    limit: Option<usize>,
}

/// List a job's predictions for unseen rows
///
/// What each row was predicted as by the model that had not seen it, by repeat, fold and row.
#[utoipa::path(
    get,
    path = "/v1/jobs/{id}/predictions",
    params(HeldOutQuery),
    responses((status = 200, description = "A page of predictions.", body = Page<HeldOutPrediction>))
)]
pub async fn list_held_out_predictions(
    app: State,
    Id(id): Id<JobId>,
    Query(query): Query<HeldOutQuery>,
    permit: Permit,
) -> ApiResult<Response> {
    let limit = page_limit(query.limit, LONGEST_PAGE, LONGEST_PAGE)?;
    let page = app.store.held_out(id, query.after.unwrap_or(0).into(), limit).await?.ok_or_else(|| {
        let detail = "The job has no predictions. They are kept once its `evaluation` is complete, \
                      unless they take more than 128 MB.";
        Problem::new(ErrorCode::NotFound, detail)
    })?;
    permit.reply(|| Ok(axum::Json(page))).await
}
