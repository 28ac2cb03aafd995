//! /v1/models/{id}/report

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::evaluate::{EvaluateRequest, evaluation};
use super::exports::check_printable;
use crate::api::admission::Caller;
use crate::api::app::State;
use crate::api::extract::{PathModel, Query};
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::ErrorCode;
use crate::report;

/// `form` is the card alone, with a box to tick for each range.
#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ReportFormat {
    Report,
    Form,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct ReportQuery {
    /// A dataset to score the model on, whose figures then lead the report.
    dataset_id: Option<uuid::Uuid>,
    /// A column of that dataset, each of whose values gets figures of its own.
    group_by: Option<String>,
    /// The id or alias of a model to compare with on that dataset.
    against: Option<String>,
    #[param(inline)]
    format: Option<ReportFormat>,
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
    Query(ReportQuery { dataset_id, group_by, against, format }): Query<ReportQuery>,
    peer: Caller,
) -> ApiResult<Response> {
    check_printable(&stored.definition)?;
    let is_form = format == Some(ReportFormat::Form);
    let invalid = |detail: &str| Err(Problem::new(ErrorCode::InvalidParameter, detail));
    let tested = match dataset_id {
        Some(_) if is_form => return invalid("dataset_id: a form has no figures. Leave it out."),
        Some(dataset_id) => {
            Some(evaluation(&app, &peer, stored.clone(), EvaluateRequest { dataset_id, group_by, against }).await?)
        }
        None if group_by.or(against).is_some() => {
            return invalid("dataset_id: `group_by` and `against` need a dataset.");
        }
        None => None,
    };
    let permit = app.admission.permit(&peer, None).await?;
    let headers =
        [(header::CONTENT_TYPE, "text/html; charset=utf-8"), (header::CONTENT_SECURITY_POLICY, report::POLICY)];
    let page = move || if is_form { report::form(&stored) } else { Ok(report::page(&stored, tested.as_ref())) };
    permit.reply(move || Ok((headers, page()?).into_response())).await
}
