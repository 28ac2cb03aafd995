//! Errors as RFC 9457 problems, and the one table of their statuses.

use std::any::Any;

use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::store::StoreError;

pub type ApiResult<T> = Result<T, Problem>;

pub const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: the `code` tells problems apart.
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    pub code: ErrorCode,
    /// Names the field, column or line, and the way out.
    pub detail: String,
    /// For the log only.
    #[serde(skip)]
    pub cause: Option<String>,
}

/// The match has no catch-all, so that a new error code needs a decision here.
fn http_status(code: ErrorCode) -> StatusCode {
    match code {
        ErrorCode::MalformedRequest => StatusCode::BAD_REQUEST,
        ErrorCode::Unauthorized => StatusCode::UNAUTHORIZED,
        ErrorCode::Forbidden | ErrorCode::ForeignOrigin | ErrorCode::ForeignHost => StatusCode::FORBIDDEN,
        ErrorCode::NotFound => StatusCode::NOT_FOUND,
        ErrorCode::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        ErrorCode::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        ErrorCode::InUse | ErrorCode::NoEarlierModel => StatusCode::CONFLICT,
        ErrorCode::PreconditionFailed => StatusCode::PRECONDITION_FAILED,
        ErrorCode::BodyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        ErrorCode::UnsupportedEncoding => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        ErrorCode::UnknownField
        | ErrorCode::InvalidParameter
        | ErrorCode::IdempotencyKeyReused
        | ErrorCode::UnknownDataset
        | ErrorCode::UnknownModel
        | ErrorCode::UnsupportedFormat
        | ErrorCode::DamagedFile
        | ErrorCode::BadEncoding
        | ErrorCode::MalformedCsv
        | ErrorCode::MalformedJson
        | ErrorCode::RaggedLine
        | ErrorCode::EmptyTable
        | ErrorCode::TooManyRows
        | ErrorCode::TooManyColumns
        | ErrorCode::CellTooLong
        | ErrorCode::DuplicateColumn
        | ErrorCode::AbsentColumn
        | ErrorCode::InvalidRow
        | ErrorCode::NotANumber
        | ErrorCode::NotADate
        | ErrorCode::AmbiguousNumber
        | ErrorCode::AmbiguousDate
        | ErrorCode::UnknownValue
        | ErrorCode::UnknownColumn
        | ErrorCode::UnknownClass
        | ErrorCode::OneClass
        | ErrorCode::TooManyClasses
        | ErrorCode::NoUsableColumn
        | ErrorCode::JobTooLarge
        | ErrorCode::InvalidModel
        | ErrorCode::ExportTooLarge
        | ErrorCode::UnsupportedFormatVersion => StatusCode::UNPROCESSABLE_ENTITY,
        ErrorCode::QueueFull | ErrorCode::TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
        ErrorCode::InternalError | ErrorCode::SolverFailed | ErrorCode::Interrupted => {
            StatusCode::INTERNAL_SERVER_ERROR
        }
        ErrorCode::NotReady => StatusCode::SERVICE_UNAVAILABLE,
        ErrorCode::DiskFull => StatusCode::INSUFFICIENT_STORAGE,
    }
}

impl Problem {
    pub fn new(code: ErrorCode, detail: impl Into<String>) -> Self {
        let status = http_status(code);
        Self {
            kind: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code,
            detail: detail.into(),
            cause: None,
        }
    }

    pub fn is_unprocessable(&self) -> bool {
        self.status == StatusCode::UNPROCESSABLE_ENTITY
    }

    /// The cause goes to the log, not to the client.
    pub fn internal(cause: &dyn std::fmt::Display) -> Self {
        let detail = "The server failed. Its log has the cause, under this reply's X-Request-Id.";
        Self { cause: Some(cause.to_string()), ..Self::new(ErrorCode::InternalError, detail) }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = http_status(self.code);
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
        let cause = (refusal.code == ErrorCode::InternalError).then(|| refusal.detail.clone());
        Self { cause, ..Self::new(refusal.code, refusal.detail) }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        let cause = matches!(error, StoreError::Unavailable(_)).then(|| error.cause());
        match error.code() {
            ErrorCode::InternalError => Self::internal(&error),
            code => Self { cause, ..Self::new(code, error.to_string()) },
        }
    }
}

pub async fn no_such_route(uri: Uri) -> Problem {
    Problem::new(
        ErrorCode::NotFound,
        format!("There is no route {}. /openapi.yaml lists them all.", quoted(uri.path())),
    )
}

pub async fn no_such_method(method: Method, uri: Uri) -> Problem {
    Problem::new(
        ErrorCode::MethodNotAllowed,
        format!("{} does not take {method}. The Allow header lists what it takes.", quoted(uri.path())),
    )
}

pub fn panicked(_: Box<dyn Any + Send>) -> Response {
    Problem::internal(&"a handler panicked").into_response()
}
