//! The Open Inference Protocol under /v2. A model's id or alias is its name, and its id is its version.

mod reply;
mod request;
mod tensor;

use std::sync::Arc;

use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::schemas::File;
use super::{examples, operations};
use crate::api::app::{SharedApp, State};
use crate::api::extract::{Id, parse_json};
use crate::api::model_cache::ServedModel;
use crate::api::problem::{ApiResult, Problem};
use crate::api::response_writer::answer_batch;
use crate::diagnostics::{ErrorCode, quoted};
use crate::record::ModelId;
use crate::table::{CheckedRows, ColumnType, without_bare_nan};
use reply::{InferenceReply, JSON_LENGTH, Output};
use request::InferenceRequest;

#[derive(Serialize, ToSchema)]
pub struct ServerMetadata {
    name: &'static str,
    version: &'static str,
    extensions: Vec<&'static str>,
}

/// Server metadata
#[utoipa::path(
    get,
    path = "/v2",
    responses((status = 200, description = "The server.", body = ServerMetadata))
)]
pub async fn get_server_metadata() -> axum::Json<ServerMetadata> {
    axum::Json(ServerMetadata {
        name: "hyperplain",
        version: env!("CARGO_PKG_VERSION"),
        extensions: vec!["binary_tensor_data"],
    })
}

/// Clients differ in which of the two they read.
#[derive(Serialize, ToSchema)]
pub struct ServerHealth {
    live: bool,
    ready: bool,
}

/// Server live
#[utoipa::path(
    get,
    path = "/v2/health/live",
    responses((status = 200, description = "It is.", body = ServerHealth))
)]
pub async fn get_server_live(app: State) -> axum::Json<ServerHealth> {
    axum::Json(ServerHealth { live: true, ready: !app.draining.is_cancelled() })
}

/// Server ready
#[utoipa::path(
    get,
    path = "/v2/health/ready",
    responses((status = 200, description = "It is.", body = ServerHealth))
)]
pub async fn get_server_ready(app: State) -> ApiResult<axum::Json<ServerHealth>> {
    operations::get_readiness(app).await.map(|_| axum::Json(ServerHealth { live: true, ready: true }))
}

/// The model that a route's path names, at the version that it names.
pub struct VersionedModel {
    name: String,
    model: Arc<ServedModel>,
}

#[derive(Deserialize)]
struct VersionPath {
    id: String,
    version: Option<String>,
}

impl FromRequestParts<SharedApp> for VersionedModel {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &SharedApp) -> ApiResult<Self> {
        let Id(VersionPath { id: name, version }) = Id::from_request_parts(parts, app).await?;
        let model = app.model_cache.named(&name).await?;
        let Some(version) = version else { return Ok(Self { name, model }) };
        let unknown = || {
            let detail = format!(
                "The model {} has no version {}. Its present one is {}.",
                quoted(&name),
                quoted(&version),
                model.id
            );
            Problem::new(ErrorCode::NotFound, detail)
        };
        let id = ModelId(version.parse().map_err(|_| unknown())?);
        if id == model.id {
            return Ok(Self { name, model });
        }
        // A client that was given a version keeps it after the alias has moved on.
        if !app.model_cache.has_pointed_to(&name, id).await? {
            return Err(unknown());
        }
        Ok(Self { name, model: app.model_cache.named(&version).await? })
    }
}

#[derive(Serialize, ToSchema)]
pub struct ModelReady {
    name: String,
    ready: bool,
}

/// Model ready
#[utoipa::path(
    get,
    path = "/v2/models/{id}/ready",
    responses((status = 200, description = "It is.", body = ModelReady))
)]
pub async fn get_model_ready(VersionedModel { name, .. }: VersionedModel) -> axum::Json<ModelReady> {
    axum::Json(ModelReady { name, ready: true })
}

#[derive(Serialize, ToSchema)]
pub struct ModelMetadata {
    name: String,
    /// The id of the model that is described.
    versions: Vec<ModelId>,
    platform: &'static str,
    inputs: Vec<TensorMetadata>,
    outputs: Vec<TensorMetadata>,
    /// The order of the output `probabilities`.
    classes: Vec<String>,
    /// The columns of the output `risks`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    horizons: Vec<f64>,
}

#[derive(Serialize, ToSchema)]
struct TensorMetadata {
    name: String,
    datatype: &'static str,
    shape: Vec<i64>,
}

/// Model metadata
#[utoipa::path(
    get,
    path = "/v2/models/{id}",
    responses((status = 200, description = "Its inputs and outputs.", body = ModelMetadata))
)]
pub async fn get_model_metadata(VersionedModel { name, model: stored }: VersionedModel) -> axum::Json<ModelMetadata> {
    let model = &stored.definition;
    let inputs = model.features.iter().map(|feature| TensorMetadata {
        name: feature.field.name.clone(),
        datatype: if feature.field.kind == ColumnType::Number { "FP64" } else { "BYTES" },
        shape: vec![-1, 1],
    });
    let outputs = Output::all(model).into_iter().map(|output| TensorMetadata {
        name: output.name().to_owned(),
        datatype: output.datatype(),
        shape: output.shape(-1, model),
    });
    axum::Json(ModelMetadata {
        name,
        versions: vec![stored.id],
        platform: "hyperplain",
        inputs: inputs.collect(),
        outputs: outputs.collect(),
        classes: model.classes().to_vec(),
        horizons: model.target.horizons().to_vec(),
    })
}

/// Infer
///
/// One input for each column, of shape `[N]` or `[N, 1]`. Null, NaN and "" are missing values.
/// A version is the model's id, or that of any model to which the alias has pointed.
#[utoipa::path(
    post,
    path = "/v2/models/{id}/infer",
    request_body(
        content(
            (InferenceRequest = "application/json", example = json!(examples::inference())),
            (File = "application/octet-stream")
        )
    ),
    responses(
        (
            status = 200,
            description = "The outputs.",
            content((InferenceReply = "application/json"), (File = "application/octet-stream"))
        )
    )
)]
pub async fn infer(
    app: State,
    VersionedModel { name, model }: VersionedModel,
    request: Request,
) -> ApiResult<Response> {
    let json_length = request.headers().get(JSON_LENGTH);
    let json_length =
        json_length.map(|length| length.to_str().ok().and_then(|length| length.parse().ok()).unwrap_or(usize::MAX));
    answer_batch(app.0, model, request, move |app, stored, received, response| {
        let body = &received.bytes;
        let (json, tensors) = body.split_at_checked(json_length.unwrap_or(body.len())).ok_or_else(|| {
            Problem::new(
                ErrorCode::MalformedRequest,
                "Inference-Header-Content-Length is not a length within the body.",
            )
        })?;
        let json = received.json_in_utf8(json)?;
        let json = without_bare_nan(&json);
        let request: InferenceRequest = parse_json(&json)?;
        let source = request.rows(&stored.definition, tensors, app.settings.limits)?;
        let rows = CheckedRows::check(&source, app.settings.limits)?;
        reply::write(app, &name, stored, &request, &rows, response)?;
        Ok(rows.labelled)
    })
    .await
}
