//! /v1/models

use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::api::admission::Permit;
use crate::api::app::{App, State, run_to_completion};
use crate::api::extract::{Document, IdempotencyKey, ModelsQuery, NoQuery, PathModel, Query, TagQuery, Tagged};
use crate::api::headers::location;
use crate::api::problem::{ApiResult, Problem};
use crate::blocking::blocking;
use crate::diagnostics::{ErrorCode, Warning, WarningCode};
use crate::learn::{Evidence, check_naming};
use crate::record::{Integrity, ModelFile, ModelRecord, Origin};
use crate::store::{Page, StoreError};

/// Import a model
///
/// Takes what `export?format=json` or `hyperplain train` wrote, checks it, and stores it under a new id.
/// One that was edited loses its counts, metrics and proof, and warns of `edited_model`.
#[utoipa::path(
    post,
    path = "/v1/models",
    params(IdempotencyKey),
    request_body = ModelFile,
    responses((status = 201, description = "The model.", body = ModelFile, headers(("Location" = String))))
)]
pub async fn import_model(
    app: State,
    _: Query<NoQuery>,
    key: IdempotencyKey,
    headers: HeaderMap,
    Document(given, permit): Document<serde_json::Value>,
) -> ApiResult<Response> {
    let read = || Ok((key.for_request(|| given.to_string()), ModelFile::read(given)?));
    let ((idempotency, (mut model, integrity)), permit) = permit.run(read).await?;
    run_to_completion(async move {
        if matches!(integrity, Integrity::Unknown | Integrity::Partial) {
            model = compared_with_original(&app, model, integrity).await?;
        }
        let model = ModelRecord::new(model.definition, Origin { job_id: None, imported: true, ..model.origin });
        let model = app.store.insert_model(model, &idempotency).await?;
        let location = location(&headers, &format!("/v1/models/{}", model.id));
        permit.reply(move || Ok((StatusCode::CREATED, location, axum::Json(ModelFile::from(&model))))).await
    })
    .await
}

/// What a file's checksum does not cover can be checked only if the model that it was exported from is here.
async fn compared_with_original(app: &App, mut model: ModelRecord, integrity: Integrity) -> ApiResult<ModelRecord> {
    let original = match app.store.model(model.id).await {
        Err(StoreError::NotFound { .. }) => {
            let message = "The model's file has no checksum, so an edit cannot be ruled out. \
                Its counts and metrics are as the file states them.";
            let warning = Warning::new(WarningCode::UnverifiedModel, message);
            model.origin.warnings.extend((integrity == Integrity::Unknown).then_some(warning));
            return Ok(model);
        }
        original => original?,
    };
    let compare = move || {
        if let (Some(proof), Some(own)) = (&mut model.origin.proof, &original.origin.proof) {
            proof.is_unverified = own.is_unverified;
        }
        if model.checksum() != original.checksum() {
            model.mark_as_edited();
        }
        model
    };
    Ok(blocking(compare).await)
}

/// List the models
///
/// A model must meet every filter that is given.
#[utoipa::path(
    get,
    path = "/v1/models",
    params(ModelsQuery, TagQuery),
    responses((status = 200, description = "A page of models.", body = Page<ModelFile>))
)]
pub async fn list_models(app: State, Tagged(query, tags): Tagged<ModelsQuery>, permit: Permit) -> ApiResult<Response> {
    let page = query.page()?;
    let page = app.store.models(&query.filter(tags)?, page).await?;
    permit.reply(|| Ok(axum::Json(page))).await
}

/// Get a model
#[utoipa::path(
    get,
    path = "/v1/models/{id}",
    responses((status = 200, description = "The model.", body = ModelFile))
)]
pub async fn get_model(PathModel(stored): PathModel, _: Query<NoQuery>, permit: Permit) -> ApiResult<Response> {
    permit.reply(move || Ok(axum::Json(ModelFile::from(&**stored)))).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RenameRequest {
    #[schema(min_length = 1, max_length = 200)]
    name: String,
}

/// Rename a model
///
/// Its id, its answers and its checksum stay.
#[utoipa::path(
    patch,
    path = "/v1/models/{id}",
    request_body = RenameRequest,
    responses((status = 200, description = "The model.", body = ModelFile))
)]
pub async fn rename_model(
    app: State,
    PathModel(stored): PathModel,
    _: Query<NoQuery>,
    Document(RenameRequest { name }, permit): Document<RenameRequest>,
) -> ApiResult<Response> {
    if name.trim().is_empty() {
        return Err(Problem::new(ErrorCode::InvalidParameter, "name: it is blank."));
    }
    check_naming(Some(&name), None)?;
    let renamed = run_to_completion(async move { Ok(app.model_cache.rename(stored.id, &name).await?) }).await?;
    permit.reply(move || Ok(axum::Json(ModelFile::from(&**renamed)))).await
}

/// Delete a model
#[utoipa::path(
    delete,
    path = "/v1/models/{id}",
    responses((status = 204, description = "Deleted."))
)]
pub async fn delete_model(app: State, PathModel(stored): PathModel, _: Query<NoQuery>) -> ApiResult<StatusCode> {
    run_to_completion(async move { Ok(app.model_cache.delete(stored.id).await?) }).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Get a hyperplane's reasons
///
/// The training rows that it gives up on, and a few rows that no hyperplane gets all right.
#[utoipa::path(
    get,
    path = "/v1/models/{id}/evidence",
    responses((status = 200, description = "The evidence.", body = Evidence))
)]
pub async fn get_evidence(
    app: State,
    PathModel(stored): PathModel,
    _: Query<NoQuery>,
    permit: Permit,
) -> ApiResult<Response> {
    let evidence = app.store.evidence(stored.id).await?.ok_or_else(|| {
        Problem::new(
            ErrorCode::NotFound,
            "Only a model that this server trained with algorithm \"hyperplane\" has evidence.",
        )
    })?;
    permit.reply(move || Ok(axum::Json(evidence.vouched_for(&stored.definition)))).await
}
