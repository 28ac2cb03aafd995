//! /v1/aliases

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use itertools::Itertools;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::api::app::{App, SharedApp, State, run_to_completion};
use crate::api::extract::{AliasesQuery, Id, Json, NoQuery, Query};
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::ErrorCode;
use crate::learn::check_alias_name;
use crate::record::ModelId;
use crate::store::{Alias, Filter, Page, Precondition, StoreError};

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
#[expect(dead_code, reason = "documents what `Precondition` is read from")]
struct PreconditionHeaders {
    /// The alias's ETag, which is its model's id in quotes. It is a 412 if the alias has moved since.
    #[param(rename = "If-Match")]
    if_match: Option<String>,
    /// `*` makes it a 412 if the alias exists.
    #[param(rename = "If-None-Match")]
    if_none_match: Option<String>,
}

impl FromRequestParts<SharedApp> for Precondition {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &SharedApp) -> ApiResult<Self> {
        let tags = |name: HeaderName| {
            let lines = parts.headers.get_all(name).into_iter().map(|line| line.to_str().unwrap_or_default());
            lines.flat_map(|line| line.split(',')).map(str::trim).collect_vec()
        };
        let (wanted, unwanted) = (tags(header::IF_MATCH), tags(header::IF_NONE_MATCH));
        // A proxy that compresses a reply marks its ETag as weak.
        let model_in = |tag: &&str| tag.trim_start_matches("W/").trim_matches('"').parse().ok().map(ModelId);
        let among = wanted.iter().filter_map(model_in).collect_vec();
        match (&wanted[..], &unwanted[..]) {
            ([], []) => Ok(Self::default()),
            ([], ["*"]) => Ok(Self { among, exists: Some(false) }),
            (["*"], []) => Ok(Self { among, exists: Some(true) }),
            (_, []) if !among.is_empty() => Ok(Self { among, exists: Some(true) }),
            (_, []) => Err(Problem::new(
                ErrorCode::PreconditionFailed,
                "If-Match names no model. Send the alias's ETag, which is its model's id in quotes.",
            )),
            _ => Err(Problem::new(ErrorCode::InvalidParameter, "If-None-Match: send only *, and without If-Match.")),
        }
    }
}

fn with_etag(alias: Alias, present: Option<ModelId>) -> Response {
    (present.map(|model| [(header::ETAG, format!("\"{model}\""))]), axum::Json(alias)).into_response()
}

/// Adds warnings of how the two models of a move differ. If one cannot be read, there are none.
async fn with_warnings(app: &App, mut alias: Alias) -> Alias {
    if let Some(before) = alias.previous_model_id
        && let (Ok(old), Ok(new)) = tokio::join!(app.model_cache.get(before), app.model_cache.get(alias.model_id))
    {
        alias.warnings = new.changes_from(&old);
    }
    alias
}

async fn answer_move(app: &App, alias: Alias) -> Response {
    app.model_cache.refresh_alias(&alias.name);
    let present = Some(alias.model_id);
    with_etag(with_warnings(app, alias).await, present)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct MoveQuery {
    /// Answers with the move's warnings, and makes no move. The ETag is then that of the alias as it stays.
    dry_run: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AliasRequest {
    model_id: ModelId,
}

/// List the aliases
#[utoipa::path(
    get,
    path = "/v1/aliases",
    params(AliasesQuery),
    responses((status = 200, description = "A page of aliases.", body = Page<Alias>))
)]
pub async fn list_aliases(app: State, Query(query): Query<AliasesQuery>) -> ApiResult<axum::Json<Page<Alias>>> {
    let filter = Filter { search: query.search.clone(), ..Filter::default() };
    Ok(axum::Json(app.store.aliases(query.model_id, &filter, query.page()?).await?))
}

/// Get an alias, with its history
#[utoipa::path(
    get,
    path = "/v1/aliases/{name}",
    responses((status = 200, description = "The alias.", body = Alias, headers(("ETag" = String))))
)]
pub async fn get_alias(app: State, Id(name): Id<String>, _: Query<NoQuery>) -> ApiResult<Response> {
    let alias = app.store.alias(&name).await?;
    let present = Some(alias.model_id);
    Ok(with_etag(alias, present))
}

/// Create or move an alias
///
/// The name then works wherever a model's id does. Every request gets the old model or the new, whole.
/// `warnings` says if the new one needs other columns, or has another target, classes, scale or grades.
#[utoipa::path(
    put,
    path = "/v1/aliases/{name}",
    params(MoveQuery, PreconditionHeaders),
    request_body = AliasRequest,
    responses((status = 200, description = "The alias.", body = Alias, headers(("ETag" = String))))
)]
pub async fn put_alias(
    app: State,
    Id(name): Id<String>,
    Query(query): Query<MoveQuery>,
    precondition: Precondition,
    Json(request): Json<AliasRequest>,
) -> ApiResult<Response> {
    check_alias_name("name", &name)?;
    let for_field = |error: StoreError| match error {
        StoreError::NotFound { .. } => Problem::new(ErrorCode::UnknownModel, format!("model_id: {error}")),
        other => other.into(),
    };
    if query.dry_run == Some(true) {
        let alias = app.store.try_move(&name, request.model_id, &precondition).await.map_err(for_field)?;
        let present = alias.previous_model_id;
        return Ok(with_etag(with_warnings(&app, alias).await, present));
    }
    run_to_completion(async move {
        let moved = app.store.move_alias(&name, request.model_id, &precondition).await.map_err(for_field)?;
        Ok(answer_move(&app, moved).await)
    })
    .await
}

/// Undo an alias's last move
///
/// Each call goes one move further back, and steps over deleted models. It is a 409 if there is no earlier model.
#[utoipa::path(
    post,
    path = "/v1/aliases/{name}/rollback",
    params(PreconditionHeaders),
    responses((status = 200, description = "The alias.", body = Alias, headers(("ETag" = String))))
)]
pub async fn roll_back_alias(
    app: State,
    Id(name): Id<String>,
    _: Query<NoQuery>,
    precondition: Precondition,
) -> ApiResult<Response> {
    run_to_completion(
        async move { Ok(answer_move(&app, app.store.roll_back_alias(&name, &precondition).await?).await) },
    )
    .await
}

/// Delete an alias
///
/// Its models stay.
#[utoipa::path(
    delete,
    path = "/v1/aliases/{name}",
    params(PreconditionHeaders),
    responses((status = 204, description = "Deleted."))
)]
pub async fn delete_alias(
    app: State,
    Id(name): Id<String>,
    _: Query<NoQuery>,
    precondition: Precondition,
) -> ApiResult<StatusCode> {
    run_to_completion(async move {
        app.store.delete_alias(&name, &precondition).await?;
        app.model_cache.refresh_alias(&name);
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}
