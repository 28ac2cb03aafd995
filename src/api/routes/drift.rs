//! /v1/models/{id}/drift

use std::ops::RangeInclusive;

use axum::response::Response;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::drift_reference::{count_table, find_reference};
use crate::api::admission::Caller;
use crate::api::app::State;
use crate::api::drift_recorder::utc_day;
use crate::api::extract::{Json, NoQuery, PathModel, Query, parse_time};
use crate::api::model_cache::ServedModel;
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::{ErrorCode, Warning, WarningCode};
use crate::record::{DatasetId, ModelId};
use crate::store::{Day, Reference, StoreError};
use crate::table::{ColumnType, Field};
use crate::validate::{Bin, ColumnDrift, Distribution, ScoreDrift};

const USUAL_DAYS: Day = 30;
const MOST_DAYS: Day = 366;
/// With ten bins, chance alone gives a PSI of about 9 over the number of rows.
const FEW_ROWS: u64 = 500;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct DriftQuery {
    /// The first day, in UTC, such as 2026-03-01. By default, the period has 30 days. It may have 366.
    from: Option<String>,
    /// The last day, which counts too. Today by default.
    to: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DriftRequest {
    /// A dataset with the model's columns. It needs no target.
    dataset_id: uuid::Uuid,
}

#[derive(Serialize, ToSchema)]
pub struct Drift {
    model_id: ModelId,
    /// The table that is judged. Without it, these are the rows that predict scored from `from` to `to`.
    #[serde(skip_serializing_if = "Option::is_none")]
    dataset_id: Option<DatasetId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<String>,
    rows: u64,
    #[schema(required)]
    reference: Option<DriftReference>,
    /// The PSI of the score or the amount, or with more than two classes, of the label. Null without rows or a
    /// reference.
    #[schema(required)]
    score_psi: Option<f64>,
    score_bins: Vec<Bin>,
    /// The columns that the model uses.
    columns: Vec<ColumnDrift>,
    /// The days of the period on which a row was scored.
    days: Vec<DriftDay>,
    warnings: Vec<Warning>,
}

/// The rows that others are compared with.
#[derive(Serialize, ToSchema)]
pub struct DriftReference {
    /// The dataset may have been deleted since.
    dataset_id: DatasetId,
    rows: u64,
}

#[derive(Serialize, ToSchema)]
struct DriftDay {
    day: String,
    rows: u64,
    #[schema(required)]
    score_psi: Option<f64>,
}

impl From<&Reference> for DriftReference {
    fn from(reference: &Reference) -> Self {
        Self { dataset_id: reference.dataset_id, rows: reference.distribution.rows }
    }
}

fn spell_day(day: Day) -> String {
    Field { kind: ColumnType::Date, ..Field::default() }.spell(day as f64)
}

impl DriftQuery {
    fn days(&self) -> ApiResult<RangeInclusive<Day>> {
        let day = |field: &str, text: &Option<String>| {
            text.as_ref().map(|text| parse_time(field, text).map(utc_day)).transpose()
        };
        let to = day("to", &self.to)?.unwrap_or_else(|| utc_day(Timestamp::now()));
        let from = day("from", &self.from)?.unwrap_or(to - USUAL_DAYS + 1);
        if !(0..MOST_DAYS).contains(&(to - from)) {
            let (from, to) = (spell_day(from), spell_day(to));
            let detail = format!("from: {from} to {to} is no period of 1 to {MOST_DAYS} days.");
            return Err(Problem::new(ErrorCode::InvalidParameter, detail));
        }
        Ok(from..=to)
    }
}

impl Drift {
    fn new(model: &ServedModel, seen: &Distribution, reference: Option<&Reference>) -> Self {
        let nothing = Distribution::default();
        let expected = reference.map_or(&nothing, |reference| &reference.distribution);
        let ScoreDrift { psi, bins } = model.slots.score_drift(&model.definition, seen, expected);
        let mut warnings = Vec::new();
        if reference.is_none() {
            let message = "The model has no reference, and no stored dataset is its training file. \
                Upload that file, or make another table its reference.";
            warnings.push(Warning::new(WarningCode::NoReference, message));
        } else if (1..FEW_ROWS).contains(&seen.rows.min(expected.rows)) {
            let rows = seen.rows.min(expected.rows);
            let message = format!(
                "With {rows} rows on one side, chance alone gives a PSI of about {:.2}.",
                9.0 / seen.rows as f64 + 9.0 / expected.rows as f64
            );
            warnings.push(Warning::new(WarningCode::FewRows, message));
        }
        Self {
            model_id: model.id,
            dataset_id: None,
            from: None,
            to: None,
            rows: seen.rows,
            reference: reference.map(Into::into),
            score_psi: psi,
            score_bins: bins,
            columns: model.slots.column_drifts(&model.definition, seen, expected),
            days: Vec::new(),
            warnings,
        }
    }
}

/// Get the drift of what a model has scored
///
/// Compares the rows that predict and infer have answered, on all replicas, with the training rows. By custom, a PSI
/// under 0.1 is stable, and one over 0.25 is a large shift.
#[utoipa::path(
    get,
    path = "/v1/models/{id}/drift",
    params(DriftQuery),
    responses((status = 200, description = "The drift.", body = Drift))
)]
pub async fn get_drift(
    app: State,
    PathModel(model): PathModel,
    Query(query): Query<DriftQuery>,
    peer: Caller,
) -> ApiResult<Response> {
    let period = query.days()?;
    let reference = find_reference(&app, &peer, &model).await?;
    match app.drift_buffer.flush().await {
        Ok(()) | Err(StoreError::DiskFull) => {}
        Err(error) => return Err(error.into()),
    }
    let permit = app.admission.permit(&peer, None).await?;
    let (mut seen, mut days) = (Distribution::default(), Vec::new());
    let add = |day: Day, day_counts: Distribution| {
        let psi = |reference: &Reference| {
            model.slots.score_drift(&model.definition, &day_counts, &reference.distribution).psi
        };
        days.push(DriftDay { day: spell_day(day), rows: day_counts.rows, score_psi: reference.as_ref().and_then(psi) });
        seen.add(&day_counts);
    };
    app.store.for_each_day(model.id, period.clone(), add).await?;
    let [from, to] = [period.start(), period.end()].map(|day| Some(spell_day(*day)));
    let counts_drift = app.settings.counts_drift;
    permit
        .reply(move || {
            let mut drift = Drift { from, to, days, ..Drift::new(&model, &seen, reference.as_ref()) };
            let message = "This server runs with --no-drift, so the rows that it scores are not counted.";
            drift.warnings.extend((!counts_drift).then(|| Warning::new(WarningCode::NotCounted, message)));
            let message = "The model refuses rows with an unknown value, and those are not counted. To see how many \
                there are, ask for the drift of a stored table.";
            drift
                .warnings
                .extend(model.definition.refuses_unknown().then(|| Warning::new(WarningCode::RefusedRows, message)));
            Ok(axum::Json(drift))
        })
        .await
}

/// Get a dataset's drift from a model's training rows
///
/// Its rows are not added to the model's counts.
#[utoipa::path(
    post,
    path = "/v1/models/{id}/drift",
    request_body = DriftRequest,
    responses((status = 200, description = "The drift.", body = Drift))
)]
pub async fn measure_drift(
    app: State,
    PathModel(model): PathModel,
    _: Query<NoQuery>,
    peer: Caller,
    Json(request): Json<DriftRequest>,
) -> ApiResult<Response> {
    let table = app.store.table_named("dataset_id", request.dataset_id).await?;
    let Reference { dataset_id, distribution } = count_table(&app, &peer, &model, table).await?;
    let reference = find_reference(&app, &peer, &model).await?;
    let drift = move || Drift { dataset_id: Some(dataset_id), ..Drift::new(&model, &distribution, reference.as_ref()) };
    app.admission.permit(&peer, None).await?.reply(move || Ok(axum::Json(drift()))).await
}

/// Set the rows that a model's drift is measured against
///
/// They take the place of the training rows, also for past days. The dataset may be deleted afterwards.
#[utoipa::path(
    put,
    path = "/v1/models/{id}/drift/reference",
    request_body = DriftRequest,
    responses((status = 200, description = "The reference.", body = DriftReference))
)]
pub async fn put_drift_reference(
    app: State,
    PathModel(model): PathModel,
    _: Query<NoQuery>,
    peer: Caller,
    Json(request): Json<DriftRequest>,
) -> ApiResult<axum::Json<DriftReference>> {
    let table = app.store.table_named("dataset_id", request.dataset_id).await?;
    let reference = count_table(&app, &peer, &model, table).await?;
    app.store.set_reference(model.id, &reference, true).await?;
    Ok(axum::Json((&reference).into()))
}
