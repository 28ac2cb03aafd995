//! A model's rules and exports.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::extract::Query;
use super::models::{ModelView, Named};
use super::openapi::examples;
use crate::jobs::blocking;
use crate::render::{self, NetworkJson, RulesJson};

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RulesFormat {
    #[default]
    Text,
    Markdown,
    Latex,
    Json,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RulesQuery {
    #[param(inline)]
    format: Option<RulesFormat>,
}

fn typed(media_type: &'static str, body: impl IntoResponse) -> Response {
    ([(header::CONTENT_TYPE, media_type)], body).into_response()
}

/// Get a model's rules
///
/// They are the model itself: applied to any row, they give predict's label.
#[utoipa::path(get, path = "/v1/models/{id}/rules", tag = "models", params(("id" = String, Path), RulesQuery),
    responses((status = 200, description = "The rules.", content(
        (String = "text/plain", example = json!(examples::RULES)), (String = "text/markdown"), (String = "application/x-latex"), (RulesJson = "application/json")))))]
pub async fn get_rules(Named(stored): Named, Query(query): Query<RulesQuery>) -> Response {
    blocking(move || match query.format.unwrap_or_default() {
        RulesFormat::Text => typed("text/plain; charset=utf-8", render::text(&stored.definition)),
        RulesFormat::Markdown => typed("text/markdown; charset=utf-8", render::markdown(&stored.definition)),
        RulesFormat::Latex => typed("application/x-latex; charset=utf-8", render::latex(&stored.definition)),
        RulesFormat::Json => axum::Json(render::rules_json(&stored.definition)).into_response(),
    })
    .await
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ExportFormat {
    #[default]
    Json,
    Network,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ExportQuery {
    #[param(inline)]
    format: Option<ExportFormat>,
}

#[derive(serde::Serialize, ToSchema)]
#[serde(untagged)]
enum JsonExport {
    Model(Box<ModelView>),
    Network(NetworkJson),
}

/// Export a model
///
/// Every export gives predict's label on every row.
#[utoipa::path(get, path = "/v1/models/{id}/export", tag = "models", params(("id" = String, Path), ExportQuery),
    responses((status = 200, description = "The export.", content((JsonExport = "application/json")))))]
pub async fn export_model(Named(stored): Named, Query(query): Query<ExportQuery>) -> Reply<Response> {
    blocking(move || match query.format.unwrap_or_default() {
        ExportFormat::Json => Ok(axum::Json(JsonExport::Model(Box::new(ModelView::from(&*stored)))).into_response()),
        ExportFormat::Network => {
            Ok(axum::Json(JsonExport::Network(render::network_json(&stored.definition))).into_response())
        }
    })
    .await
}
