//! Errors under /v2, in the form that the Open Inference Protocol prescribes.

use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::problem::Problem;

#[derive(Serialize, ToSchema)]
pub struct InferenceError {
    error: String,
}

/// The protocol's clients find an error's text only in this form.
pub async fn rewrite(request: Request, next: Next) -> Response {
    let is_inference =
        request.uri().path().strip_prefix("/v2").is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let mut response = next.run(request).await;
    if let Some(problem) = response.extensions().get::<Problem>().filter(|_| is_inference) {
        *response.body_mut() = axum::Json(InferenceError { error: problem.detail.clone() }).into_response().into_body();
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        response.headers_mut().remove(header::CONTENT_LENGTH);
    }
    response
}
