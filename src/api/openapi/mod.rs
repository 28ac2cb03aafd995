//! The OpenAPI document, made from the routes themselves. openapi.yaml is a copy that a test keeps equal.

pub mod examples;

use std::sync::LazyLock;

use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{ContentBuilder, Ref, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};

use super::problem::{self, Problem};

/// A table in any format that the server reads.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "only describes a request's body")]
pub struct File(Vec<u8>);

#[derive(ToSchema)]
#[expect(dead_code, reason = "only describes a request's body")]
pub struct FileForm {
    #[schema(value_type = String, format = Binary)]
    file: Vec<u8>,
}

#[derive(OpenApi)]
#[openapi(
    info(title = "Hyperplain", description = "Trains classifiers small enough to read, and serves them."),
    components(schemas(Problem)),
    security((), ("api_key" = [])),
    tags(
        (name = "datasets", description = "Tables to learn from."),
        (name = "jobs", description = "Training, with its bounds."),
        (name = "models", description = "Predictions, rules and exports."),
        (name = "operations", description = "Health and metrics."),
    ),
)]
struct Frame;

fn document() -> utoipa::openapi::OpenApi {
    let mut document = Frame::openapi().merge_from(super::routes().into_openapi());
    document.info.contact = None;
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("api_key", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let problem = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
    let failure = ResponseBuilder::new()
        .description("A problem, with a stable `code`.")
        .content(problem::MEDIA_TYPE, problem)
        .build();
    for item in document.paths.paths.values_mut() {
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
