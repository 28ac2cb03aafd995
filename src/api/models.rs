//! /v1/models

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::{Id, Json, NoQuery, Paging, Query, take_permit};
use super::{Problem, Reply, Shared, State, to_the_end};
use crate::jobs::score_on;
use crate::learn::{Algorithm, Evidence, Score};
use crate::model::{Model, Rule};
use crate::store::{ModelId, Origin, Page, StoredModel};
use crate::table::ColumnType;

/// The model that a route's path names.
pub struct Named(pub Arc<StoredModel>);

impl FromRequestParts<Shared> for Named {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Reply<Self> {
        let Id(id) = Id::from_request_parts(parts, app).await?;
        Ok(Self(app.catalog.get(id).await?))
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Model)]
pub struct ModelView {
    id: ModelId,
    algorithm: Algorithm,
    target: String,
    classes: Vec<String>,
    positive_class: Option<String>,
    /// Only the columns that the model uses.
    features: Vec<FeatureView>,
    size: ModelSize,
    #[serde(flatten)]
    origin: Origin,
    #[schema(format = DateTime)]
    created_at: String,
    definition: Model,
}

#[derive(Serialize, ToSchema)]
#[schema(as = UsedColumn)]
struct FeatureView {
    name: String,
    #[serde(rename = "type")]
    kind: ColumnType,
}

#[derive(Serialize, ToSchema)]
struct ModelSize {
    /// One for each number in a condition or formula, each category listed, each lone "is missing", and each side of a box.
    terms: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    neurons: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    boxes: Option<usize>,
}

impl From<&StoredModel> for ModelView {
    fn from(stored: &StoredModel) -> Self {
        let model = &stored.definition;
        Self {
            id: stored.id,
            algorithm: stored.origin.request.algorithm.unwrap_or_default(),
            target: model.target.clone(),
            classes: model.classes.clone(),
            positive_class: model.positive_class.map(|class| model.classes[class].clone()),
            features: model
                .features
                .iter()
                .map(|feature| FeatureView { name: feature.field.name.clone(), kind: feature.field.kind })
                .collect(),
            size: ModelSize {
                terms: model.rule.terms(),
                neurons: model
                    .rule
                    .tallies()
                    .into_iter()
                    .map(|tally| tally.items.len())
                    .reduce(|sum, items| sum + items),
                boxes: if let Rule::Boxes(boxes) = &model.rule { Some(boxes.boxes.len()) } else { None },
            },
            origin: stored.origin.clone(),
            created_at: stored.created_at.clone(),
            definition: model.clone(),
        }
    }
}

/// List the models
#[utoipa::path(get, path = "/v1/models", tag = "models", params(Paging), responses((status = 200, description = "A page of models.", body = Page<ModelView>)))]
pub async fn list_models(app: State, Query(paging): Query<Paging>) -> Reply<axum::Json<Page<ModelView>>> {
    Ok(axum::Json(app.store.models(paging.checked()?).await?.map(|stored| ModelView::from(&stored))))
}

/// Get a model
#[utoipa::path(get, path = "/v1/models/{id}", tag = "models", params(("id" = String, Path)), responses((status = 200, description = "The model.", body = ModelView)))]
pub async fn get_model(Named(stored): Named, _: Query<NoQuery>) -> axum::Json<ModelView> {
    axum::Json(ModelView::from(&*stored))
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
