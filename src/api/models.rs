//! /v1/models

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::{Id, Json, NoQuery, Paging, Query, take_permit};
use super::{Problem, Reply, Shared, State, to_the_end};
use crate::document::{self, Document};
use crate::jobs::{blocking, score_on};
use crate::learn::{Evidence, Score};
use crate::store::{ModelId, NewModel, Origin, Page, StoredModel};

/// The model that a route's path names, by its id or an alias.
pub struct Named(pub Arc<StoredModel>);

impl FromRequestParts<Shared> for Named {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Reply<Self> {
        let Id(name) = Id::<String>::from_request_parts(parts, app).await?;
        Ok(Self(app.catalog.named(&name).await?))
    }
}

/// Import a model
///
/// Takes what `export?format=json` or `hyperplain train` wrote, checks it, and stores it under a new id.
#[utoipa::path(post, path = "/v1/models", tag = "models", request_body = Document,
    responses((status = 201, description = "The model.", body = Document, headers(("Location" = String)))))]
pub async fn import_model(
    app: State,
    _: Query<NoQuery>,
    Json(given): Json<serde_json::Value>,
) -> Reply<impl IntoResponse> {
    let StoredModel { definition, origin, .. } = blocking(move || document::import(&given)).await?;
    let model = NewModel {
        id: ModelId::random(),
        definition,
        origin: Origin { job_id: None, imported: true, ..origin },
        evidence: None,
    };
    app.store.insert_model(&model).await?;
    let stored = app.store.model(model.id).await?;
    Ok((
        StatusCode::CREATED,
        [(header::LOCATION, format!("/v1/models/{}", model.id))],
        axum::Json(Document::from(&stored)),
    ))
}

/// List the models
#[utoipa::path(get, path = "/v1/models", tag = "models", params(Paging), responses((status = 200, description = "A page of models.", body = Page<Document>)))]
pub async fn list_models(app: State, Query(paging): Query<Paging>) -> Reply<axum::Json<Page<Document>>> {
    Ok(axum::Json(app.store.models(paging.checked()?).await?.map(|stored| Document::from(&stored))))
}

/// Get a model
#[utoipa::path(get, path = "/v1/models/{id}", tag = "models", params(("id" = String, Path)), responses((status = 200, description = "The model.", body = Document)))]
pub async fn get_model(Named(stored): Named, _: Query<NoQuery>) -> axum::Json<Document> {
    axum::Json(Document::from(&*stored))
}

/// Delete a model
#[utoipa::path(delete, path = "/v1/models/{id}", tag = "models", params(("id" = String, Path)), responses((status = 204, description = "Deleted.")))]
pub async fn delete_model(app: State, Named(stored): Named, _: Query<NoQuery>) -> Reply<StatusCode> {
    to_the_end(async move { Ok(app.catalog.delete(stored.id).await?) }).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Get a hyperplane's reasons
///
/// The training rows that it gives up on, and a few rows that no hyperplane gets all right.
#[utoipa::path(get, path = "/v1/models/{id}/evidence", tag = "models", params(("id" = String, Path)), responses((status = 200, description = "The evidence.", body = Evidence)))]
pub async fn get_evidence(app: State, Named(stored): Named, _: Query<NoQuery>) -> Reply<axum::Json<Evidence>> {
    let evidence = app.store.evidence(stored.id).await?;
    evidence.map(axum::Json).ok_or_else(|| {
        Problem::new("not_found", "Only a model that this server trained with algorithm \"hyperplane\" has evidence.")
    })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EvaluateRequest {
    /// It needs the model's columns and its target.
    dataset_id: uuid::Uuid,
}

#[derive(Serialize, ToSchema)]
pub struct ModelEvaluation {
    model_id: ModelId,
    dataset_id: uuid::Uuid,
    /// If true, the model was trained on this very file, and these are training figures.
    is_training_data: bool,
    classes: Vec<String>,
    #[serde(flatten)]
    score: Score,
}

/// Score a model on a dataset
#[utoipa::path(post, path = "/v1/models/{id}/evaluate", tag = "models", params(("id" = String, Path)), request_body = EvaluateRequest,
    responses((status = 200, description = "The figures on the rows that have a target.", body = ModelEvaluation)))]
pub async fn evaluate_model(
    app: State,
    Named(stored): Named,
    _: Query<NoQuery>,
    Json(request): Json<EvaluateRequest>,
) -> Reply<axum::Json<ModelEvaluation>> {
    let _turn = take_permit(&app.large_batches)?;
    let (dataset, score) = score_on(&app.store, Arc::clone(&stored), request.dataset_id).await?;
    let is_training_data = dataset.summary.sha256 == stored.origin.dataset_sha256;
    Ok(axum::Json(ModelEvaluation {
        model_id: stored.id,
        dataset_id: request.dataset_id,
        is_training_data,
        classes: stored.definition.classes.clone(),
        score,
    }))
}
