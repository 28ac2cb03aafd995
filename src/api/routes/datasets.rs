//! /v1/datasets

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use itertools::Itertools;
use serde::Deserialize;
use utoipa::IntoParams;

use super::examples;
use super::schemas::{File, FileForm, Row};
use crate::api::admission::{Caller, Permit};
use crate::api::app::{Settings, State, run_to_completion};
use crate::api::extract::{
    BodyReader, DatasetsQuery, Id, IdempotencyKey, NoQuery, Query, RequestBody, TagQuery, Tagged, page_limit,
};
use crate::api::headers::location;
use crate::api::problem::ApiResult;
use crate::blocking::blocking;
use crate::record::DatasetId;
use crate::store::{Dataset, DatasetSummary, Page};
use crate::table::{self, BadRows, Column, DateOrder, DecimalMark, Layout, MissingWords, ReadOptions, Upload};

/// Whatever is left out is detected.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct UploadQuery {
    name: Option<String>,
    /// One character, or comma, semicolon, tab, pipe or space.
    delimiter: Option<String>,
    /// Whether the table starts with its columns' names.
    header: Option<bool>,
    /// Such as utf-8, utf-16le or windows-1252. By default, the Content-Type's charset.
    encoding: Option<String>,
    /// The lines above the table.
    skip_rows: Option<usize>,
    /// The sheet of a workbook. By default, the one with the most cells.
    sheet: Option<String>,
    #[param(inline)]
    decimal: Option<DecimalMark>,
    #[param(inline)]
    dates: Option<DateOrder>,
    /// The spellings of a missing value, in place of the usual ones: `?,-999`, a JSON array, or a
    /// JSON object of arrays by column.
    missing: Option<String>,
    /// As `missing`, but beside the usual spellings.
    also_missing: Option<String>,
    /// Columns' types: `zip:category,age:number`, or a JSON object.
    types: Option<String>,
    #[param(inline)]
    bad_rows: Option<BadRows>,
}

impl UploadQuery {
    fn options(&self, settings: &Settings) -> ApiResult<ReadOptions> {
        Ok(ReadOptions {
            layout: Layout {
                delimiter: self.delimiter.clone(),
                header: self.header,
                encoding: self.encoding.clone(),
                skip_rows: self.skip_rows,
                sheet: self.sheet.clone(),
                limits: settings.limits,
                child_program: Some(settings.child_program.clone()),
            },
            decimal: self.decimal,
            dates: self.dates,
            missing: MissingWords::parse("missing", self.missing.as_deref())?,
            also_missing: MissingWords::parse("also_missing", self.also_missing.as_deref())?,
            types: self.types.as_deref().map(table::parse_types).transpose()?.unwrap_or_default(),
            bad_rows: self.bad_rows.unwrap_or_default(),
        })
    }
}

/// Upload a table
///
/// The body is the file, whatever its Content-Type, or a form with the file as `file`.
#[utoipa::path(
    post,
    path = "/v1/datasets",
    params(UploadQuery, TagQuery, IdempotencyKey),
    request_body(
        content(
            (File = "application/octet-stream"),
            (FileForm = "multipart/form-data"),
            (String = "text/csv", example = json!(examples::CSV))
        )
    ),
    responses((status = 201, description = "How the file was read.", body = Dataset, headers(("Location" = String))))
)]
pub async fn upload_dataset(
    app: State,
    Tagged(query, tags): Tagged<UploadQuery>,
    key: IdempotencyKey,
    peer: Caller,
    request: Request,
) -> ApiResult<impl IntoResponse> {
    let options = query.options(&app.settings)?;
    let headers = request.headers().clone();
    let asked = request.uri().query().unwrap_or_default().split('&').sorted().join("&");
    let received = BodyReader::for_upload(&app, &peer).read_file(request).await?;
    let dataset = run_to_completion(async move {
        let (sha256, received) = blocking(move || (table::sha256(&received.bytes), received)).await;
        let idempotency = key.for_request(|| format!("{sha256} {asked}"));
        if let Some(earlier) = app.store.dataset_by_key(&idempotency).await? {
            return Ok(earlier);
        }
        let (upload, received) = read_upload(&BodyReader::for_upload(&app, &peer), received, options).await?;
        let (columns, upload) = blocking(move || (upload.profiles(), upload)).await;
        let summary = DatasetSummary {
            name: query.name.or(received.file_name.clone()),
            tags,
            rows: upload.rows,
            columns,
            warnings: upload.warnings,
            dialect: upload.dialect,
            sha256,
        };
        let stored = app.store.insert_dataset(summary, upload.columns, &idempotency).await;
        drop(received);
        Ok(stored?)
    });
    let dataset = dataset.await?;
    Ok((StatusCode::CREATED, location(&headers, &format!("/v1/datasets/{}", dataset.id)), axum::Json(dataset)))
}

/// Parses the file, and retries with a large reservation if it needs one. The body comes back emptied of its bytes, and
/// still holds its reservation.
async fn read_upload(
    reader: &BodyReader<'_>,
    mut received: RequestBody,
    options: ReadOptions,
) -> ApiResult<(Upload, RequestBody)> {
    reader.reserve_ordinary(&mut received).await?;
    loop {
        let mut options = options.clone();
        options.layout.limits = received.limits(options.layout.limits);
        let mut read = move |received: &RequestBody| {
            options.layout.encoding = received.encoding_or(options.layout.encoding.as_deref(), &received.bytes)?;
            Ok(table::read(&received.bytes, &options)?)
        };
        let upload;
        (upload, received) = blocking(move || (read(&received), received)).await;
        if !received.needs_larger_reservation(&upload) {
            // Free the file's bytes now: computing the profiles unpacks the columns, and needs that memory.
            received.bytes = Vec::new();
            return Ok((upload?, received));
        }
        reader.reserve_large(&mut received).await?;
    }
}

/// List the datasets
///
/// A dataset must meet every filter that is given.
#[utoipa::path(
    get,
    path = "/v1/datasets",
    params(DatasetsQuery, TagQuery),
    responses((status = 200, description = "A page of datasets.", body = Page<Dataset>))
)]
pub async fn list_datasets(
    app: State,
    Tagged(query, tags): Tagged<DatasetsQuery>,
    permit: Permit,
) -> ApiResult<Response> {
    let page = query.page()?;
    let page = app.store.datasets(&query.filter(tags)?, page).await?;
    permit.reply(|| Ok(axum::Json(page))).await
}

/// Get a dataset
#[utoipa::path(
    get,
    path = "/v1/datasets/{id}",
    responses((status = 200, description = "The dataset.", body = Dataset))
)]
pub async fn get_dataset(app: State, Id(id): Id<DatasetId>, _: Query<NoQuery>, permit: Permit) -> ApiResult<Response> {
    let dataset = app.store.dataset(id).await?;
    permit.reply(|| Ok(axum::Json(dataset))).await
}

/// Delete a dataset
///
/// Its cells are erased, and its space is returned. Models trained on it keep working.
/// It is a 409 while an unfinished job needs it.
#[utoipa::path(
    delete,
    path = "/v1/datasets/{id}",
    responses((status = 204, description = "Deleted."))
)]
pub async fn delete_dataset(app: State, Id(id): Id<DatasetId>, _: Query<NoQuery>) -> ApiResult<StatusCode> {
    run_to_completion(async move { Ok(app.store.delete_dataset(id).await?) }).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct RowsQuery {
    /// The number of rows to pass over.
    after: Option<usize>,
    /// 100 by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
}

/// List a dataset's rows
///
/// They are as the server read them, and can be sent to predict as they are. A page of wide rows ends early.
#[utoipa::path(
    get,
    path = "/v1/datasets/{id}/rows",
    params(RowsQuery),
    responses((status = 200, description = "A page of rows.", body = Page<Row>))
)]
pub async fn list_rows(
    app: State,
    Id(id): Id<DatasetId>,
    Query(query): Query<RowsQuery>,
    permit: Permit,
) -> ApiResult<Response> {
    let limit = page_limit(query.limit, 100, 1000)?;
    let table = app.store.table(id).await?;
    let build = move || {
        let rows = table.dataset.summary.rows;
        let start = query.after.unwrap_or(0).min(rows);
        let columns = table.page(start..(start + limit).min(rows))?;
        let count = columns.first().map_or(0, |column| column.values.len());
        let cell = |row: usize, Column { field, values }: &Column| (field.name.clone(), field.to_json(values[row]));
        let results = (0..count).map(|row| Row(columns.iter().map(|column| cell(row, column)).collect())).collect();
        Ok(axum::Json(Page { results, next: (start + count < rows).then_some((start + count) as i64) }))
    };
    permit.reply(build).await
}
