//! Health checks and metrics.

use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use super::store_metrics;
use crate::api::app::State;
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::ErrorCode;
use crate::store::Status;

#[derive(Serialize, ToSchema)]
pub struct Health {
    status: &'static str,
}

/// Whether the process answers
#[utoipa::path(
    get,
    path = "/healthz",
    responses((status = 200, description = "It does.", body = Health, example = json!({"status": "ok"})))
)]
pub async fn get_health() -> axum::Json<Health> {
    axum::Json(Health { status: "ok" })
}

/// Whether the server can take work
///
/// It is a 503 while the server stops, or if its data folder's database does not answer. An outage of PostgreSQL
/// leaves it ready, since warm models go on predicting.
#[utoipa::path(
    get,
    path = "/readyz",
    responses((status = 200, description = "It can.", body = Health))
)]
pub async fn get_readiness(app: State) -> ApiResult<axum::Json<Health>> {
    if app.draining.is_cancelled() {
        return Err(Problem::new(ErrorCode::NotReady, "The server is stopping."));
    }
    // PostgreSQL is not checked: its outage would take every replica out of service, though cached models still
    // predict.
    if !app.store.is_shared() {
        let silent = |error| Problem::new(ErrorCode::NotReady, format!("The database does not answer: {error}"));
        app.store.count_jobs(Status::Running).await.map_err(silent)?;
    }
    Ok(get_health().await)
}

/// Metrics for Prometheus
#[utoipa::path(
    get,
    path = "/metrics",
    responses(
        (
            status = 200,
            description = "OpenMetrics text.",
            body = String,
            content_type = "application/openmetrics-text"
        )
    )
)]
pub async fn get_metrics(app: State) -> ApiResult<impl IntoResponse> {
    let mut registry = app.telemetry.registry(&app.queue.tracker);
    store_metrics::register(&app, &mut registry).await;
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(|error| Problem::internal(&error))?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
