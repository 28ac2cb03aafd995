//! Errors as RFC 9457 problems, and the one table of their statuses.

use std::any::Any;

use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::jobs::JobError;
use crate::notice::{Refusal, quoted};
use crate::store::StoreError;

pub const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: the `code` tells problems apart.
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// Stable, for programs.
    pub code: &'static str,
    /// Names the field, column or line, and the way out.
    pub detail: String,
    /// For the log only.
    #[serde(skip)]
    pub cause: Option<String>,
}

fn status_of(code: &str) -> StatusCode {
    match code {
        "malformed_request" => StatusCode::BAD_REQUEST,
        "unauthorized" => StatusCode::UNAUTHORIZED,
        "forbidden" | "foreign_origin" | "foreign_host" => StatusCode::FORBIDDEN,
        "not_found" => StatusCode::NOT_FOUND,
        "method_not_allowed" => StatusCode::METHOD_NOT_ALLOWED,
        "request_timeout" => StatusCode::REQUEST_TIMEOUT,
        "in_use" | "no_earlier_model" => StatusCode::CONFLICT,
        "body_too_large" => StatusCode::PAYLOAD_TOO_LARGE,
        "queue_full" | "too_many_requests" => StatusCode::TOO_MANY_REQUESTS,
        "internal_error" => StatusCode::INTERNAL_SERVER_ERROR,
        "not_ready" => StatusCode::SERVICE_UNAVAILABLE,
        "disk_full" => StatusCode::INSUFFICIENT_STORAGE,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    }
}

impl Problem {
    pub fn new(code: &'static str, detail: impl Into<String>) -> Self {
        let status = status_of(code);
        Self {
            kind: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code,
            detail: detail.into(),
            cause: None,
        }
    }

    /// The cause goes to the log, not to the client.
    pub fn internal(cause: &dyn std::fmt::Display) -> Self {
        let detail = "The server failed. Its log has the cause, under this reply's X-Request-Id.";
        Self { cause: Some(cause.to_string()), ..Self::new("internal_error", detail) }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = status_of(self.code);
        let mut response =
            (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], serde_json::to_string(&self).unwrap_or_default())
                .into_response();
        match status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(1))
            }
            StatusCode::UNAUTHORIZED => {
                response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
            }
            _ => None,
        };
        response.extensions_mut().insert(self);
        response
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.code, refusal.detail)
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::NotFound { .. } => "not_found",
            StoreError::InUse(_) => "in_use",
            StoreError::NoEarlierModel(_) => "no_earlier_model",
            StoreError::KeyReused => "idempotency_key_reused",
            StoreError::QueueFull(_) => "queue_full",
            StoreError::DiskFull => "disk_full",
            StoreError::Database(_) | StoreError::Unreadable(_) => return Self::internal(&error),
        };
        Self::new(code, error.to_string())
    }
}

impl From<JobError> for Problem {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Refused(refusal) => refusal.into(),
            JobError::Store(error) => error.into(),
        }
    }
}

pub async fn no_such_route(uri: Uri) -> Problem {
    Problem::new("not_found", format!("There is no route {}. /openapi.yaml lists them all.", quoted(uri.path())))
}

pub async fn no_such_method(method: Method, uri: Uri) -> Problem {
    Problem::new(
        "method_not_allowed",
        format!("{} does not take {method}. The Allow header lists what it takes.", quoted(uri.path())),
    )
}

pub fn panicked(_: Box<dyn Any + Send>) -> Response {
    Problem::internal(&"a handler panicked").into_response()
}
