//! /v1/models/{id}/predict

use std::borrow::Cow;
use std::collections::BTreeMap;

use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use super::examples;
use super::exports::check_printable;
use super::schemas::{File, Row};
use crate::api::app::{App, State};
use crate::api::extract::{PathModel, Query, RequestBody, parse_json};
use crate::api::headers::{MediaType, prefers_to_json};
use crate::api::model_cache::ServedModel;
use crate::api::problem::{ApiResult, Problem};
use crate::api::response_writer::{ResponseWriter, answer_batch};
use crate::diagnostics::{ErrorCode, Refusal, Warning};
use crate::model::{Baseline, HorizonRisk, Scorer, Scores, ScoringOptions};
use crate::record::ModelId;
use crate::render::{CsvWriter, JsonWriter, Reason, Writer};
use crate::table::{
    BatchReader, CheckedRows, DateOrder, DecimalMark, JsonRows, Layout, ReplyLines, file_rows, is_plain_text,
    without_gzip,
};

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum OnError {
    /// Fails the whole request.
    #[default]
    Request,
    /// Fails that row alone.
    Row,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct PredictQuery {
    /// Adds each row's reasons.
    explain: Option<bool>,
    /// For a card: adds the columns that draw each row toward this class, or to a `higher` or `lower` amount.
    reasons_for: Option<String>,
    #[param(inline)]
    reasons_from: Option<Baseline>,
    /// A column to echo as each prediction's `id`.
    id_column: Option<String>,
    /// What a bad cell fails, or an unknown value that the model refuses.
    #[param(inline)]
    on_error: Option<OnError>,
    /// With two classes: predict the positive one from this probability up, in place of the model's own cut-off.
    #[param(minimum = 0, maximum = 1)]
    min_probability: Option<f64>,
    /// With false, these rows do not count toward the model's drift. Use it for trials.
    drift: Option<bool>,
    /// For a file, as in an upload.
    delimiter: Option<String>,
    header: Option<bool>,
    encoding: Option<String>,
    skip_rows: Option<usize>,
    sheet: Option<String>,
    /// For text that is written otherwise than the training file was.
    #[param(inline)]
    decimal: Option<DecimalMark>,
    #[param(inline)]
    dates: Option<DateOrder>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PredictRequest<'a> {
    /// Columns match by name, and others are ignored.
    #[serde(borrow)]
    #[schema(value_type = Vec<Row>)]
    rows: &'a RawValue,
    /// As in the query.
    id_column: Option<String>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "documents what `JsonWriter` writes; the tests hold replies to it")]
struct PredictReply {
    model_id: ModelId,
    /// A card's least score for the positive class, or with `scaling`, its greatest.
    cutoff: Option<i64>,
    /// In the order of the rows.
    predictions: Vec<Prediction>,
    /// About the file as a whole, such as lines that were left out.
    warnings: Option<Vec<Warning>>,
}

/// A row that failed has only `error`, and `id`.
#[derive(ToSchema)]
#[expect(dead_code, reason = "as for `PredictReply`")]
struct Prediction {
    label: Option<String>,
    /// For the tasks `regression` and `rate`, in place of the label and the probabilities. A rate is for one unit of
    /// exposure.
    value: Option<f64>,
    /// The ends between which the true amount lies for about 95% of new rows.
    interval: Option<[f64; 2]>,
    probabilities: Option<BTreeMap<String, f64>>,
    /// For task `survival`, in place of the label and the probabilities.
    risks: Option<Vec<HorizonRisk>>,
    /// For task `survival` with a `decision`: whether the score reaches the cut-off.
    flagged: Option<bool>,
    /// If the model has grades.
    grade: Option<String>,
    /// The number of training rows on which the probabilities rest.
    training_rows: Option<usize>,
    /// A card's total, on its scale if it has one, or a hyperplane's sum.
    score: Option<f64>,
    cutoff: Option<i64>,
    /// With `explain`, `reasons_for` or `reasons_from`: most points first, and equal ones in the card's order.
    reasons: Option<Vec<Reason>>,
    warnings: Option<Vec<Warning>>,
    id: Option<serde_json::Value>,
    error: Option<Refusal>,
}

/// Predict
///
/// Takes rows as JSON, or a file. Cells are read by the training schema, and null is a missing
/// value. With `Accept: text/csv` the reply is CSV, with a line for each line below the file's header.
#[utoipa::path(
    post,
    path = "/v1/models/{id}/predict",
    params(PredictQuery),
    request_body(
        content(
            (PredictRequest = "application/json", example = json!(examples::rows())),
            (File = "application/octet-stream"),
            (String = "text/csv", example = json!(examples::CSV))
        )
    ),
    responses(
        (
            status = 200,
            description = "A prediction for each row.",
            content(
                (PredictReply = "application/json", example = json!(examples::predictions())),
                (String = "text/csv")
            )
        )
    )
)]
pub async fn predict(
    app: State,
    PathModel(stored): PathModel,
    Query(query): Query<PredictQuery>,
    request: Request,
) -> ApiResult<Response> {
    // Options that do not suit the model are refused before the body is read.
    if query.scorer(&stored)?.gives_reasons() {
        check_printable(&stored.definition)?;
    }
    let wants_csv = prefers_to_json(request.headers(), "text/csv");
    let says_json = MediaType::from_headers(request.headers()).is("application/json");
    answer_batch(app.0, stored, request, move |app, stored, received, response| {
        PredictContext { app, stored, query: &query, wants_csv, says_json }.answer(received, response)
    })
    .await
}

impl PredictQuery {
    fn scorer<'a>(&self, stored: &'a ServedModel) -> ApiResult<Scorer<'a>> {
        let options = ScoringOptions {
            explain: self.explain.unwrap_or(false),
            min_probability: self.min_probability,
            reasons_for: self.reasons_for.clone(),
            reasons_from: self.reasons_from,
        };
        Ok(Scorer::new(&stored.definition, options)?)
    }
}

struct PredictContext<'a> {
    app: &'a App,
    stored: &'a ServedModel,
    query: &'a PredictQuery,
    wants_csv: bool,
    says_json: bool,
}

impl PredictContext<'_> {
    fn answer(&self, received: &RequestBody, response: &mut ResponseWriter) -> ApiResult<usize> {
        let limits = received.limits(self.app.settings.limits);
        let unpacked = without_gzip(&received.bytes, limits)?;
        let is_json = is_plain_text(&unpacked) && (self.says_json || unpacked.starts_with(b"{"));
        let json = if is_json { received.json_in_utf8(&unpacked)? } else { Cow::from(&*unpacked) };
        if let Some(request) = envelope(&json, self.says_json)? {
            let id_column = request.id_column.as_deref().or(self.query.id_column.as_deref());
            let source = JsonRows::new(self.reader(id_column), request.rows);
            return self.write(&CheckedRows::check(&source, limits)?, id_column, response);
        }
        drop(json);
        let id_column = self.query.id_column.as_deref();
        let listing = if self.wants_csv { ReplyLines::EveryLine } else { ReplyLines::Rows };
        let source = file_rows(self.reader(id_column), &unpacked, &self.layout(received, &unpacked)?, listing)?;
        self.write(&CheckedRows::check(&*source, limits)?, id_column, response)
    }

    fn reader<'r>(&'r self, id_column: Option<&'r str>) -> BatchReader<'r> {
        let PredictQuery { decimal, dates, on_error, .. } = self.query;
        let features = self.stored.definition.features.iter();
        BatchReader {
            fields: features.map(|feature| feature.field.with_format(*decimal, *dates)).collect(),
            id_column: id_column.map(str::trim),
            keep_going: *on_error == Some(OnError::Row),
            refused: self.stored.definition.refused_cells(),
        }
    }

    fn layout(&self, received: &RequestBody, file: &[u8]) -> ApiResult<Layout> {
        let PredictQuery { delimiter, header, encoding, skip_rows, sheet, .. } = self.query;
        Ok(Layout {
            delimiter: delimiter.clone(),
            header: *header,
            encoding: received.encoding_or(encoding.as_deref(), file)?,
            skip_rows: *skip_rows,
            sheet: sheet.clone(),
            limits: received.limits(self.app.settings.limits),
            child_program: Some(self.app.settings.child_program.clone()),
        })
    }

    fn write(&self, rows: &CheckedRows, id_column: Option<&str>, response: &mut ResponseWriter) -> ApiResult<usize> {
        let scorer = self.query.scorer(self.stored)?;
        let model_id = self.stored.id.to_string();
        let (media_type, writer): (_, &dyn Writer) = if self.wants_csv {
            ("text/csv; charset=utf-8", &CsvWriter::new(&scorer, id_column))
        } else {
            ("application/json", &JsonWriter::new(&scorer, &model_id, &rows.ending.warnings))
        };
        response.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
        response.write(|bytes| writer.begin(bytes))?;
        rows.for_each(|batches| {
            let hits =
                |scores: &Scores| (self.query.drift != Some(false)).then(|| self.app.drift_hits(self.stored, scores));
            scorer.score_in_spans(
                batches,
                |scores| (writer.written(scores), hits(scores)),
                |(text, hits)| {
                    response.drift_counts.add_hits(&self.stored.slots, &hits.unwrap_or_default());
                    response.send(text)
                },
            )
        })?;
        response.write(|bytes| writer.end(bytes))?;
        Ok(rows.labelled)
    }
}

/// Parses `{"rows": […]}`, or gives None if the body is a file. A file of JSON Lines starts with a brace too.
fn envelope(body: &[u8], says_json: bool) -> ApiResult<Option<PredictRequest<'_>>> {
    let text = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body).trim_ascii_start();
    let Some(inside) = text.strip_prefix(b"{") else { return Ok(None) };
    let with_rows = parse_json::<PredictRequest>(body).and_then(|request| match request.rows.get().starts_with('[') {
        true => Ok(request),
        false => Err(Problem::new(ErrorCode::InvalidParameter, "rows: send an array, with an object for each row.")),
    });
    match with_rows {
        Err(_) if !says_json && !inside.trim_ascii_start().starts_with(b"\"rows\"") => Ok(None),
        parsed => parsed.map(Some),
    }
}
