//! The OpenAPI document, made from the routes themselves. openapi.yaml is a copy that a test keeps equal.

use std::sync::LazyLock;

use axum::http::header;
use axum::response::IntoResponse;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{ContentBuilder, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use super::app::SharedApp;
use super::middleware::inference_errors::InferenceError;
use super::problem::{self, Problem};
use super::routes::routes;

#[derive(OpenApi)]
#[openapi(
    info(title = "Hyperplain", description = "Trains models small enough to read, and serves them."),
    components(schemas(Problem, InferenceError)),
    security((), ("api_key" = [])),
    tags(
        (name = "datasets", description = "Tables to learn from."),
        (name = "jobs", description = "Training, with its bounds."),
        (name = "models", description = "Predictions, rules and exports."),
        (name = "aliases", description = "Names for models, which work wherever an id does."),
        (name = "inference", description = "The Open Inference Protocol."),
        (name = "operations", description = "Health and metrics."),
    ),
)]
struct Skeleton;

/// The API's routes, and the one that serves this document.
pub fn documented_routes() -> OpenApiRouter<SharedApp> {
    routes().routes(utoipa_axum::routes!(get_openapi))
}

fn document() -> utoipa::openapi::OpenApi {
    let mut document = Skeleton::openapi().merge_from(documented_routes().into_openapi());
    document.info.contact = None;
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("api_key", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    for (path, item) in &mut document.paths.paths {
        let (media_type, schema) = if path.starts_with("/v2") {
            ("application/json", "InferenceError")
        } else {
            (problem::MEDIA_TYPE, "Problem")
        };
        let content = ContentBuilder::new().schema(Some(Ref::from_schema_name(schema))).build();
        let failure =
            ResponseBuilder::new().description("Why the request failed.").content(media_type, content).build();
        for operation in [&mut item.get, &mut item.post, &mut item.put, &mut item.delete].into_iter().flatten() {
            operation.responses.responses.entry("default".to_owned()).or_insert_with(|| failure.clone().into());
        }
    }
    document
}

pub fn openapi_yaml() -> &'static str {
    static YAML: LazyLock<String> = LazyLock::new(|| document().to_yaml().expect("the document is plain data"));
    &YAML
}

/// This document
#[utoipa::path(
    get,
    path = "/openapi.yaml",
    tag = "operations",
    security(()),
    responses((status = 200, description = "OpenAPI 3.1.", body = Object, content_type = "application/yaml"))
)]
async fn get_openapi() -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/yaml")], openapi_yaml())
}
