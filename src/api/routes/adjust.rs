//! /v1/models/{id}/adjust

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde_json::json;

use super::evaluate::run_table_work;
use crate::api::admission::{Caller, Peer};
use crate::api::app::{App, State, run_to_completion};
use crate::api::extract::{Id, IdempotencyKey, Json, NoQuery, PathModel, Query};
use crate::api::headers::location;
use crate::api::model_cache::ServedModel;
use crate::api::problem::ApiResult;
use crate::learn::{Adjustment, Effect};
use crate::model::Target;
use crate::record::{ModelFile, ModelRecord};
use crate::store::{Reference, StoredTable};
use crate::table::TableSource;
use crate::validate::{Counts, Slots};

/// Adjust a model
///
/// Stores a new model with the same points, and with another cut-off, policy for the unknown, table of risks, grades,
/// labels, name or tags. It has the model as its `parent_id`, and keeps its drift reference. Figures and bounds that no longer hold are
/// measured anew on the training rows, or dropped.
#[utoipa::path(
    post,
    path = "/v1/models/{id}/adjust",
    params(IdempotencyKey),
    request_body = Adjustment,
    responses((status = 201, description = "The new model.", body = ModelFile, headers(("Location" = String))))
)]
#[expect(clippy::too_many_arguments, reason = "each is a part of the request")]
pub async fn adjust_model(
    app: State,
    Id(name): Id<String>,
    PathModel(parent): PathModel,
    _: Query<NoQuery>,
    key: IdempotencyKey,
    headers: HeaderMap,
    peer: Caller,
    Json(adjustment): Json<Adjustment>,
) -> ApiResult<Response> {
    // By the name in the path, so that a retry is still one after its alias has moved.
    let idempotency = key.for_request(|| json!(["adjust", name, adjustment]).to_string());
    let (model, effect) = match adjustment.dataset_id {
        Some(id) => {
            let table = app.store.table_named("dataset_id", id).await?;
            adjusted(&app, &peer, &parent, &adjustment, Some(table)).await?
        }
        None => adjusted_on_training_table(&app, &peer, &parent, &adjustment).await?,
    };
    let reference = drift_reference(&app, &peer, &parent, &model, effect).await?;
    let permit = app.admission.permit(&peer, None).await?;
    run_to_completion(async move {
        let model = app.store.insert_model(model, &idempotency).await?;
        if let Some(reference) = reference {
            app.store.set_reference(model.id, &reference, false).await?;
        }
        let location = location(&headers, &format!("/v1/models/{}", model.id));
        permit.reply(move || Ok((StatusCode::CREATED, location, axum::Json(ModelFile::from(&model))))).await
    })
    .await
}

async fn adjusted(
    app: &App,
    peer: &Arc<Peer>,
    parent: &Arc<ServedModel>,
    adjustment: &Adjustment,
    table: Option<StoredTable>,
) -> ApiResult<(ModelRecord, Effect)> {
    // The rows may be held whole, and once more as the parts of a holdout.
    let for_rows = table.as_ref().map_or(0, |table| 2 * Counts::memory_needed(&parent.definition, table.rows()));
    // The new model is held as it is, as JSON for the store, and as the reply.
    let for_levels = adjustment.unknown.map_or(0, |_| 4 * parent.definition.bytes_with_all_levels() as u64);
    let (parent, adjustment) = (Arc::clone(parent), adjustment.clone());
    let work =
        move || parent.adjusted(&adjustment, table.as_ref().map(|own| (own, own.dataset.summary.sha256.as_str())));
    run_table_work(app, peer, for_rows + for_levels, work).await
}

/// A training table that is too large, or no longer fits the model, fails only an adjustment that needs rows.
async fn adjusted_on_training_table(
    app: &App,
    peer: &Arc<Peer>,
    parent: &Arc<ServedModel>,
    adjustment: &Adjustment,
) -> ApiResult<(ModelRecord, Effect)> {
    // A recalibration is for other rows, so it never falls back on these.
    let is_of_use = adjustment.touches_the_rule() && adjustment.recalibrate.is_none();
    let table = if is_of_use { app.store.training_table(parent).await? } else { None };
    let has_table = table.is_some();
    match adjusted(app, peer, parent, adjustment, table).await {
        Err(problem) if has_table && problem.is_unprocessable() => {
            adjusted(app, peer, parent, adjustment, None).await.or(Err(problem))
        }
        outcome => outcome,
    }
}

/// The parent's reference. If its rows may have other scores now, they are counted again while their table is stored.
async fn drift_reference(
    app: &App,
    peer: &Arc<Peer>,
    parent: &ServedModel,
    model: &ModelRecord,
    effect: Effect,
) -> ApiResult<Option<Reference>> {
    let Some(reference) = app.store.reference(parent.id).await? else { return Ok(None) };
    // A hyperplane's scores are counted in slots around its threshold.
    let fits_the_slots = model.definition.card().is_some() || !effect.moves_cutoff;
    let is_of_training = parent.origin.request.dataset_id == Some(reference.dataset_id.0);
    let moves_rows = if is_of_training { effect.moves_training_rows } else { effect.moves_unknown };
    let moves_amounts = effect.moves_risks && model.definition.target == Target::Amount;
    if fits_the_slots && !moves_rows && !moves_amounts {
        return Ok(Some(reference));
    }
    let Some(table) = app.store.find_table(reference.dataset_id).await? else {
        return Ok(Some(reference).filter(|_| fits_the_slots));
    };
    let bytes = Counts::memory_needed(&model.definition, table.rows());
    let (definition, request) = (model.definition.clone(), model.origin.request.clone());
    let count = move || Slots::new(&definition).count_table(&definition, &table, request.weights_of(&definition));
    match run_table_work(app, peer, bytes, count).await {
        Ok(distribution) => Ok(Some(Reference { distribution, ..reference })),
        Err(problem) if problem.is_unprocessable() => Ok(Some(reference).filter(|_| fits_the_slots)),
        Err(problem) => Err(problem),
    }
}
