//! Names the model behind each reply, since the path may give only an alias.

use std::sync::{Arc, OnceLock};

use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;

use crate::api::model_cache::ResolvedModel;

pub const MODEL_ID: HeaderName = HeaderName::from_static("x-model-id");

pub async fn add_header(mut request: Request, next: Next) -> Response {
    let resolved = ResolvedModel(Arc::new(OnceLock::new()));
    request.extensions_mut().insert(resolved.clone());
    let mut response = next.run(request).await;
    if let Some(id) = resolved.0.get().and_then(|id| HeaderValue::try_from(id.to_string()).ok()) {
        response.headers_mut().insert(MODEL_ID, id);
    }
    response
}
