//! /v1/jobs

use std::collections::BTreeMap;
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::examples;
use super::outcome::Outcome;
use super::progress::ProgressView;
use crate::api::admission::{Caller, IDLE_GRACE, Permit};
use crate::api::app::{State, run_to_completion};
use crate::api::extract::{Document, Id, IdempotencyKey, JobsQuery, NoQuery, Query, TagQuery, Tagged};
use crate::api::headers::location;
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::{ErrorCode, Refusal, Warning};
use crate::learn::request::Algorithm;
use crate::learn::{Request, StopReason};
use crate::record::{JobId, ModelId, Promotion, PromotionReason};
use crate::store::{Job, Page, Status};
use crate::validate::Metrics;

/// Proxies and load balancers mostly give up after 60 seconds.
const LONGEST_WAIT_S: f64 = 55.0;

#[derive(Serialize, ToSchema)]
#[schema(as = Job)]
pub struct JobView {
    id: JobId,
    name: Option<String>,
    #[schema(required = false)]
    tags: BTreeMap<String, String>,
    status: Status,
    stop_reason: Option<StopReason>,
    /// Null until the job has ended.
    #[schema(required = false)]
    outcome: Option<Outcome>,
    /// Set once the job has a model, which a cancelled job may have too.
    model_id: Option<ModelId>,
    error: Option<Refusal>,
    warnings: Vec<Warning>,
    /// While it runs, the present search. Once it has ended, the last search behind the model.
    progress: Option<ProgressView>,
    metrics: Option<Metrics>,
    /// If the request has `promote`, once the job has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    promotion: Option<Promotion>,
    /// The processor time that training took, over all cores. Set once the job has a model, on Linux.
    processor_s: Option<f64>,
    dataset_id: uuid::Uuid,
    target: String,
    algorithm: Algorithm,
    request: Request,
    /// How often it has started. A job whose worker stops, dies or falls silent runs again.
    attempts: i64,
    #[schema(format = DateTime)]
    created_at: String,
    #[schema(format = DateTime)]
    started_at: Option<String>,
    #[schema(format = DateTime)]
    finished_at: Option<String>,
}

impl From<Job> for JobView {
    fn from(job: Job) -> Self {
        Self {
            outcome: Outcome::new(&job),
            promotion: promotion_of(&job),
            id: job.id,
            name: job.request.name.clone(),
            tags: job.request.tags.clone().unwrap_or_default(),
            status: job.status,
            stop_reason: job.summary.stop_reason,
            model_id: job.summary.model_id,
            error: job.summary.error,
            warnings: job.summary.warnings,
            progress: job.summary.progress.map(Into::into),
            metrics: job.summary.metrics,
            processor_s: job.summary.processor_s,
            dataset_id: job.dataset_id.0,
            target: job.request.target.clone(),
            algorithm: job.request.chosen_algorithm(),
            request: job.request,
            attempts: job.attempts,
            created_at: job.created_at,
            started_at: job.started_at,
            finished_at: job.finished_at,
        }
    }
}

/// A job that did not succeed stores none.
fn promotion_of(job: &Job) -> Option<Promotion> {
    let (reason, detail) = match job.status {
        Status::Queued | Status::Running | Status::Succeeded => return job.summary.promotion.clone(),
        Status::Failed => (PromotionReason::NoModel, "The job failed."),
        Status::Cancelled => (PromotionReason::Cancelled, "The job was cancelled."),
    };
    Some(Promotion::new(job.request.promote.as_ref()?, reason, detail))
}

/// Submit a training job
///
/// All that can be checked without training is checked at once.
#[utoipa::path(
    post,
    path = "/v1/jobs",
    params(IdempotencyKey),
    request_body(content = Request, example = json!(examples::request())),
    responses(
        (status = 202, description = "The job is stored and queued.", body = JobView, headers(("Location" = String)))
    )
)]
pub async fn submit_job(
    app: State,
    _: Query<NoQuery>,
    key: IdempotencyKey,
    headers: HeaderMap,
    Document(request, permit): Document<Request>,
) -> ApiResult<impl IntoResponse> {
    let idempotency = key.for_request(|| serde_json::to_string(&request).expect("a request is plain data"));
    let reservation = permit.into_reservation();
    let submit = async move {
        let _reservation = reservation;
        Ok(app.queue.submit(request, idempotency).await?)
    };
    let job = run_to_completion(submit).await?;
    Ok((StatusCode::ACCEPTED, location(&headers, &format!("/v1/jobs/{}", job.id)), axum::Json(JobView::from(job))))
}

/// List the jobs
///
/// A job must meet every filter that is given.
#[utoipa::path(
    get,
    path = "/v1/jobs",
    params(JobsQuery, TagQuery),
    responses((status = 200, description = "A page of jobs.", body = Page<JobView>))
)]
pub async fn list_jobs(app: State, Tagged(query, tags): Tagged<JobsQuery>, permit: Permit) -> ApiResult<Response> {
    let (status, page) = (query.status, query.page()?);
    let page = app.store.jobs(status, &query.filter(tags)?, page).await?;
    permit.reply(|| Ok(axum::Json(page.map(JobView::from)))).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct WaitQuery {
    /// Holds the reply until the job ends, or for this many seconds, and 55 at most. A server that is
    /// short of connections answers sooner.
    #[param(minimum = 0)]
    wait: Option<f64>,
}

/// Get a job, with its bounds
#[utoipa::path(
    get,
    path = "/v1/jobs/{id}",
    params(WaitQuery),
    responses((status = 200, description = "The job.", body = JobView))
)]
pub async fn get_job(
    app: State,
    Id(id): Id<JobId>,
    Query(query): Query<WaitQuery>,
    peer: Caller,
) -> ApiResult<axum::Json<JobView>> {
    let wait = query.wait.unwrap_or(0.0);
    let max_wait = Duration::try_from_secs_f64(if wait > LONGEST_WAIT_S { LONGEST_WAIT_S } else { wait });
    let max_wait = max_wait.map_err(|_| {
        Problem::new(
            ErrorCode::InvalidParameter,
            format!("wait: {wait} is out of range. Use 0 to {LONGEST_WAIT_S} seconds."),
        )
    })?;
    let waiting = peer.waiting(IDLE_GRACE);
    let waited = peer.evicted.run_until_cancelled(app.queue.wait(id, max_wait)).await;
    drop(waiting);
    let job = match waited {
        Some(job) => job?,
        None => app.queue.wait(id, Duration::ZERO).await?,
    };
    if let Some((promotion, model)) =
        job.summary.promotion.as_ref().filter(|own| own.promoted).zip(job.summary.model_id)
    {
        app.model_cache.expect_alias(&promotion.alias, model);
    }
    Ok(axum::Json(job.into()))
}

/// Cancel a job
///
/// A running job keeps its best model so far. Cancelling a job that has ended changes nothing.
#[utoipa::path(
    post,
    path = "/v1/jobs/{id}/cancel",
    responses((status = 200, description = "The job.", body = JobView))
)]
pub async fn cancel_job(app: State, Id(id): Id<JobId>, _: Query<NoQuery>) -> ApiResult<axum::Json<JobView>> {
    run_to_completion(async move { Ok(axum::Json(app.queue.cancel(id).await?.into())) }).await
}

/// Delete a job
///
/// Its model stays. It is a 409 while the job runs.
#[utoipa::path(
    delete,
    path = "/v1/jobs/{id}",
    responses((status = 204, description = "Deleted."))
)]
pub async fn delete_job(app: State, Id(id): Id<JobId>, _: Query<NoQuery>) -> ApiResult<StatusCode> {
    run_to_completion(async move { Ok(app.store.delete_job(id).await?) }).await?;
    Ok(StatusCode::NO_CONTENT)
}
