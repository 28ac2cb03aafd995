//! The web console and the interactive API docs. Both are inside the binary.

use std::sync::Arc;

use axum::Router;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::extract::Id;
use super::{Shared, problem};

/// Nothing loads from elsewhere, and no text in a page can run as a script.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../console/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embedded![
    "index.html",
    "docs.html",
    "docs.js",
    "style.css",
    "icon.svg",
    "main.js",
    "api.js",
    "dom.js",
    "home.js",
    "dataset.js",
    "training.js",
    "job.js",
    "chart.js",
    "model.js",
    "rules.js",
    "figures.js",
    "scatter.js",
    "trial.js"
];

pub fn routes() -> Router<Shared> {
    Router::new()
        .route("/", get(|uri| own_file(uri, Id("index.html".to_owned()))))
        .route("/docs", get(|uri| own_file(uri, Id("docs.html".to_owned()))))
        .route("/console/{file}", get(own_file))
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
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    match FILES.iter().find(|(known, _)| *known == name) {
        Some((_, text)) => page(media_type, *text),
        None => problem::no_such_route(uri).await.into_response(),
    }
}

async fn swagger_file(uri: Uri, Id(name): Id<String>) -> Response {
    let is_needed = ["swagger-ui-bundle.js", "swagger-ui.css"].contains(&name.as_str());
    match is_needed.then(|| utoipa_swagger_ui::serve(&name, Arc::new("/openapi.yaml".into())).ok()?).flatten() {
        Some(file) => page(&file.content_type, file.bytes.into_owned()),
        None => problem::no_such_route(uri).await.into_response(),
    }
}
