//! The OpenAPI document, made from the routes themselves. openapi.yaml is a copy that a test keeps equal.

use std::sync::LazyLock;

use axum::http::header;
use axum::response::IntoResponse;
use utoipa::OpenApi;
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{
    ContentBuilder, Header, KnownFormat, ObjectBuilder, Ref, RefOr, Required, ResponseBuilder, SchemaFormat, Type,
};
use utoipa_axum::router::OpenApiRouter;

use super::app::SharedApp;
use super::middleware::access::{RequiredKey, required_key};
use super::middleware::inference_errors::InferenceError;
use super::problem::{self, Problem};
use super::routes::routes;

const ALIAS_PATTERN: &str = "^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$";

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
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten()
        {
            complete(operation, path);
        }
    }
    document
}

/// Adds what follows from an operation's path: its tag, its errors, whether it needs a key, and its path parameters.
fn complete(operation: &mut Operation, path: &str) {
    let (tag, media_type, schema) = match path.split('/').collect::<Vec<_>>()[1..] {
        ["v1", collection, ..] => (collection, problem::MEDIA_TYPE, "Problem"),
        ["v2", ..] => ("inference", "application/json", "InferenceError"),
        _ => ("operations", problem::MEDIA_TYPE, "Problem"),
    };
    operation.tags = Some(vec![tag.to_owned()]);
    if path.starts_with("/v1/models/{id}") {
        name_the_model(operation);
    }
    let content = ContentBuilder::new().schema(Some(Ref::from_schema_name(schema))).build();
    let failure = ResponseBuilder::new().description("Why the request failed.").content(media_type, content).build();
    operation.responses.responses.insert("default".to_owned(), failure.into());
    operation.security = (required_key(path) == RequiredKey::None).then(|| vec![SecurityRequirement::default()]);
    // A model's id is not marked as a UUID, since an alias may stand in its place.
    let format = matches!(tag, "datasets" | "jobs").then_some(SchemaFormat::KnownFormat(KnownFormat::Uuid));
    for name in path.rsplit('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}')) {
        let pattern = (operation.operation_id.as_deref() == Some("put_alias")).then_some(ALIAS_PATTERN);
        let schema = ObjectBuilder::new().schema_type(Type::String).format(format.clone()).pattern(pattern);
        let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path).required(Required::True);
        operation.parameters.get_or_insert_default().insert(0, parameter.schema(Some(schema)).build().into());
    }
}

fn name_the_model(operation: &mut Operation) {
    let mut header = Header::new(ObjectBuilder::new().schema_type(Type::String));
    header.description = Some("The id of the model that the path names.".to_owned());
    for response in operation.responses.responses.values_mut() {
        if let RefOr::T(response) = response {
            response.headers.insert("X-Model-Id".to_owned(), header.clone().into());
        }
    }
}

pub fn openapi_yaml() -> &'static str {
    static YAML: LazyLock<String> = LazyLock::new(|| document().to_yaml().expect("the document is plain data"));
    &YAML
}

/// This document
#[utoipa::path(
    get,
    path = "/openapi.yaml",
    responses((status = 200, description = "OpenAPI 3.1.", body = Object, content_type = "application/yaml"))
)]
async fn get_openapi() -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/yaml")], openapi_yaml())
}
