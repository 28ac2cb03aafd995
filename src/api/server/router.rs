//! The routes, and the layers that every request passes on its way to them.

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::predicate::{NotForContentType, SizeAbove};
use tower_http::compression::{CompressionLayer, CompressionLevel, Predicate};
use tower_http::set_header::SetResponseHeaderLayer;

use crate::api::app::SharedApp;
use crate::api::middleware::{access, inference_errors, model_id, telemetry};
use crate::api::{console, openapi, problem};

/// A shorter reply fits one packet as it is.
const LEAST_COMPRESSED: u64 = 1400;

pub fn router(app: &SharedApp) -> Router {
    let inner_layers = (
        from_fn(inference_errors::rewrite),
        from_fn_with_state(Arc::new(app.settings.access.clone()), access::authorize),
        from_fn(model_id::add_header),
        CatchPanicLayer::custom(problem::panicked),
    );
    let router = Router::from(openapi::documented_routes())
        .merge(console::routes())
        .fallback(problem::no_such_route)
        .method_not_allowed_fallback(problem::no_such_method)
        .layer(inner_layers);
    let router = match app.settings.access.cors() {
        Some(cors) => router.layer(cors),
        None => router,
    };
    let is_worth_compressing = SizeAbove::new(LEAST_COMPRESSED).and(NotForContentType::SSE);
    let outer_layers = (
        SetResponseHeaderLayer::overriding(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(is_worth_compressing),
        from_fn_with_state(Arc::clone(&app.telemetry), telemetry::observe),
    );
    router.layer(outer_layers).with_state(Arc::clone(app))
}
