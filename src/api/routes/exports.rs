//! A model's rules and exports.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::examples;
use super::schemas::File;
use crate::api::admission::Permit;
use crate::api::extract::{PathModel, Query};
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::ErrorCode;
use crate::model::{Baseline, Definition};
use crate::record::ModelFile;
use crate::render::{self, NetworkJson, Outputs, ReasonOptions, RulesJson, SqlDialect, SqlOptions};

const LONGEST_TEXT: usize = 32 << 20;
/// A name stands in the SQL once for each use of a column.
const LONGEST_NAME: usize = 1024;

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RulesFormat {
    #[default]
    Text,
    Markdown,
    Html,
    Latex,
    Json,
    Csv,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct RulesQuery {
    #[param(inline)]
    format: Option<RulesFormat>,
}

/// Refuses a model whose text would be too large. Text repeats the names and levels that a model stores only once.
pub fn check_printable(model: &Definition) -> ApiResult<()> {
    let bytes = model.printed_bytes();
    if bytes <= LONGEST_TEXT {
        return Ok(());
    }
    let detail = format!(
        "Written out, this model may take {} MB, and the limit is {} MB. It still predicts, and exports as JSON.",
        bytes.div_ceil(1 << 20),
        LONGEST_TEXT >> 20,
    );
    Err(Problem::new(ErrorCode::ExportTooLarge, detail))
}

fn typed(media_type: &'static str, body: impl IntoResponse) -> Response {
    ([(header::CONTENT_TYPE, media_type)], body).into_response()
}

/// Get a model's rules
///
/// They are the model itself: applied to any row, they give predict's label. `html` is a fragment without styles,
/// and `csv` is a card's table of points.
#[utoipa::path(
    get,
    path = "/v1/models/{id}/rules",
    params(RulesQuery),
    responses(
        (
            status = 200,
            description = "The rules.",
            content(
                (String = "text/plain", example = json!(examples::RULES)),
                (String = "text/markdown"),
                (String = "text/html"),
                (String = "application/x-latex"),
                (RulesJson = "application/json"),
                (String = "text/csv")
            )
        )
    )
)]
pub async fn get_rules(
    PathModel(stored): PathModel,
    Query(query): Query<RulesQuery>,
    permit: Permit,
) -> ApiResult<Response> {
    check_printable(&stored.definition)?;
    permit
        .reply(move || {
            Ok(match query.format.unwrap_or_default() {
                RulesFormat::Text => typed("text/plain; charset=utf-8", render::text(&stored.definition)),
                RulesFormat::Markdown => typed("text/markdown; charset=utf-8", render::markdown(&stored.definition)),
                RulesFormat::Html => typed("text/html; charset=utf-8", render::html(&stored.definition).into_string()),
                RulesFormat::Latex => typed("application/x-latex; charset=utf-8", render::latex(&stored.definition)),
                RulesFormat::Json => axum::Json(render::rules_json(&stored.definition)).into_response(),
                RulesFormat::Csv => typed("text/csv; charset=utf-8", render::card_csv(&stored.definition)?),
            })
        })
        .await
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ExportFormat {
    #[default]
    Json,
    Network,
    Sql,
    Python,
    Onnx,
    Pmml,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct ExportQuery {
    #[param(inline)]
    format: Option<ExportFormat>,
    /// For sql, and needed there: the table to score. It is quoted, so a dot is part of the name.
    table: Option<String>,
    /// For sql: the table's schema.
    schema: Option<String>,
    #[param(inline)]
    dialect: Option<SqlDialect>,
    /// For sql and onnx: any of `label` (or `value`), `score`, `probability`, `probabilities`, `grade` and `reasons`,
    /// with commas between them. `score:risk` renames one.
    outputs: Option<String>,
    /// For the output `reasons`, and for pmml: the class that they speak for. The positive one by default.
    reasons_for: Option<String>,
    #[param(inline)]
    reasons_from: Option<Baseline>,
    /// For sql: the table's columns have the right types and hold NULL where a value is missing, so none is cleaned.
    typed: Option<bool>,
}

impl ExportQuery {
    fn check(&self) -> ApiResult<()> {
        let format = self.format.unwrap_or_default();
        let is_sql = format == ExportFormat::Sql;
        let has_outputs = is_sql || format == ExportFormat::Onnx;
        let names = [&self.table, &self.schema];
        let is_unfit = |name: &String| name.is_empty() || name.len() > LONGEST_NAME || name.contains('\0');
        let fault = if is_sql && (self.table.is_none() || names.into_iter().flatten().any(is_unfit)) {
            "table: the SQL export needs the name of the table to score, \
             and no name may be empty or longer than 1024 bytes."
        } else if !is_sql && (self.dialect.is_some() || self.typed.is_some() || names.iter().any(|name| name.is_some()))
        {
            "table, schema, dialect and typed go with format=sql only."
        } else if self.outputs.as_ref().is_some_and(|list| !has_outputs || is_unfit(list)) {
            "outputs: list one or more in at most 1024 bytes, with format=sql or format=onnx."
        } else if self.reasons().given().is_some() && !has_outputs && format != ExportFormat::Pmml {
            "reasons_for and reasons_from go with the formats sql, onnx and pmml."
        } else {
            return Ok(());
        };
        Err(Problem::new(ErrorCode::InvalidParameter, fault))
    }

    fn reasons(&self) -> ReasonOptions<'_> {
        ReasonOptions { reasons_for: self.reasons_for.as_deref(), reasons_from: self.reasons_from }
    }

    fn outputs(&self, model: &Definition) -> ApiResult<Outputs> {
        Ok(Outputs::parse(model, self.outputs.as_deref(), self.reasons())?)
    }
}

#[derive(serde::Serialize, ToSchema)]
#[serde(untagged)]
enum JsonExport {
    Model(Box<ModelFile>),
    Network(NetworkJson),
}

/// Export a model
///
/// Every export gives predict's answer on every row.
#[utoipa::path(
    get,
    path = "/v1/models/{id}/export",
    params(ExportQuery),
    responses(
        (
            status = 200,
            description = "The export.",
            content(
                (JsonExport = "application/json"),
                (String = "application/sql"),
                (String = "text/x-python"),
                (String = "application/xml"),
                (File = "application/octet-stream")
            )
        )
    )
)]
pub async fn export_model(
    PathModel(stored): PathModel,
    Query(query): Query<ExportQuery>,
    permit: Permit,
) -> ApiResult<Response> {
    query.check()?;
    if query.format.unwrap_or_default() != ExportFormat::Json {
        check_printable(&stored.definition)?;
    }
    permit
        .reply(move || match query.format.unwrap_or_default() {
            ExportFormat::Sql => {
                let options = SqlOptions {
                    dialect: query.dialect.unwrap_or_default(),
                    schema: query.schema.as_deref(),
                    table: query.table.as_deref().unwrap_or_default(),
                    outputs: &query.outputs(&stored.definition)?,
                    is_typed: query.typed.unwrap_or(false),
                };
                Ok(typed("application/sql; charset=utf-8", render::sql(&stored.definition, &options)?))
            }
            ExportFormat::Python => Ok(typed("text/x-python; charset=utf-8", render::python(&stored.definition))),
            ExportFormat::Onnx => Ok(typed(
                "application/octet-stream",
                render::onnx(&stored.definition, &query.outputs(&stored.definition)?),
            )),
            ExportFormat::Pmml => Ok(typed("application/xml", render::pmml(&stored.definition, query.reasons())?)),
            ExportFormat::Json => {
                Ok(axum::Json(JsonExport::Model(Box::new(ModelFile::from(&**stored)))).into_response())
            }
            ExportFormat::Network => {
                Ok(axum::Json(JsonExport::Network(render::network_json(&stored.definition)?)).into_response())
            }
        })
        .await
}
