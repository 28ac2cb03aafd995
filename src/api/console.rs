//! The web console and the interactive API docs. Both are inside the binary.

use std::sync::Arc;

use axum::Router;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::app::SharedApp;
use super::extract::Id;
use super::problem;

/// Nothing loads from elsewhere, and no text in a page can run as a script.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "console"]
struct Console;

pub fn routes() -> Router<SharedApp> {
    Router::new()
        .route("/", get(|uri| own_file(uri, Id("index.html".to_owned()))))
        .route("/docs", get(|uri| own_file(uri, Id("docs.html".to_owned()))))
        .route("/console/{*file}", get(own_file))
        .route("/docs/{file}", get(swagger_file))
}

fn page(media_type: &str, body: impl IntoResponse) -> Response {
    (
        [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::CACHE_CONTROL, "no-cache"),
        ],
        body,
    )
        .into_response()
}

async fn own_file(uri: Uri, Id(name): Id<String>) -> Response {
    let Some(file) = Console::get(&name) else { return problem::no_such_route(uri).await.into_response() };
    let media_type = file.metadata.mimetype();
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    page(&format!("{media_type}{charset}"), file.data)
}

async fn swagger_file(uri: Uri, Id(name): Id<String>) -> Response {
    let is_needed = ["swagger-ui-bundle.js", "swagger-ui.css"].contains(&name.as_str());
    match is_needed.then(|| utoipa_swagger_ui::serve(&name, Arc::new("/openapi.yaml".into())).ok()?).flatten() {
        Some(file) => page(&file.content_type, file.bytes.into_owned()),
        None => problem::no_such_route(uri).await.into_response(),
    }
}
