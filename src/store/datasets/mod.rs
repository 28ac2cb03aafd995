//! Datasets: hidden while their chunks are written, and visible once whole.

mod chunks;
mod cleanup;
mod rows;
mod table;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::database::Transaction;
use super::error::{Result, StoreError};
use super::lists::ListSql;
use super::sql::{Row, sql, to_json};
use super::{Filter, Idempotency, Page, PageRequest, Store};
use crate::blocking::blocking;
use crate::diagnostics::{ErrorCode, Warning};
use crate::learn::Tags;
use crate::record::{DatasetId, Source, now};
use crate::table::{Dialect, PackedColumn, Profile};
use chunks::ChunkBatch;

pub use table::StoredTable;

const COLUMNS: &str = "seq, id, created_at, summary";
/// An upload's lease, as a multiple of a job's. It is renewed only between batches, and a long column is slow to
/// encode.
const UPLOAD_LEASES: u32 = 20;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DatasetSummary {
    pub name: Option<String>,
    #[serde(default)]
    #[schema(required, value_type = std::collections::BTreeMap<String, String>)]
    pub tags: Tags,
    pub rows: usize,
    pub columns: Vec<Profile>,
    pub warnings: Vec<Warning>,
    pub dialect: Dialect,
    /// The hash of the file as it was uploaded.
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Dataset {
    pub id: DatasetId,
    #[schema(format = DateTime)]
    pub created_at: String,
    #[serde(flatten)]
    pub summary: DatasetSummary,
    #[serde(skip)]
    seq: i64,
}

impl Dataset {
    pub fn source(&self) -> Source {
        Source { sha256: self.summary.sha256.clone(), name: self.summary.name.clone() }
    }
}

fn read(row: &Row) -> Result<Dataset> {
    Ok(Dataset {
        id: row.text("id")?,
        created_at: row.get("created_at")?,
        summary: row.json("summary")?,
        seq: row.get("seq")?,
    })
}

/// Makes the dataset visible, with the next cursor of the list. If a retry with the same idempotency key finished
/// first, this rolls back and returns the retry's dataset.
async fn publish(
    mut transaction: Transaction,
    dataset: &Dataset,
    idempotency: &Idempotency,
) -> Result<Option<Dataset>> {
    let Dataset { seq, summary, .. } = dataset;
    transaction.take_write_lock().await?;
    if let Some(earlier) = idempotency.earlier(transaction.run(idempotency.select(COLUMNS, "datasets"))).await? {
        return read(&earlier).map(Some);
    }
    let next =
        transaction.run(sql("UPDATE dataset_order SET last_listed = last_listed + 1 RETURNING last_listed")).await?;
    let listed: i64 = next.first().ok_or_else(|| StoreError::damaged("the datasets' order"))?.get("last_listed")?;
    let update =
        sql("UPDATE datasets SET is_visible = 1, listed = $1, idempotency_key = $2, fingerprint = $3 WHERE seq = $4");
    let Idempotency { key, fingerprint } = idempotency.clone();
    transaction.run(update.bind(listed).bind(key).bind(fingerprint).bind(*seq)).await?;
    let labels = Filter::for_labels(summary.name.as_ref(), Some(&summary.tags));
    transaction.run(Filter { sha256: Some(summary.sha256.clone()), ..labels }.index("dataset_terms", listed)).await?;
    transaction.commit_if_room().await.map(|()| None)
}

impl Store {
    pub async fn dataset_by_key(&self, idempotency: &Idempotency) -> Result<Option<Dataset>> {
        let earlier = idempotency.earlier(self.database.read(idempotency.select(COLUMNS, "datasets"))).await?;
        earlier.as_ref().map(read).transpose()
    }

    pub async fn insert_dataset(
        &self,
        summary: DatasetSummary,
        columns: Vec<PackedColumn>,
        idempotency: &Idempotency,
    ) -> Result<Dataset> {
        let id = DatasetId::random();
        let stored = self.write_dataset(id, summary, columns, idempotency).await;
        if !stored.as_ref().is_ok_and(|dataset| dataset.id == id) {
            self.clean_up_dataset(id).await;
        }
        stored
    }

    async fn write_dataset(
        &self,
        id: DatasetId,
        summary: DatasetSummary,
        columns: Vec<PackedColumn>,
        idempotency: &Idempotency,
    ) -> Result<Dataset> {
        let created_at = now();
        let lease_end = self.lease_end(UPLOAD_LEASES);
        let insert = sql(format!(
            "INSERT INTO datasets (id, created_at, summary, lease_until) VALUES ($1, $2, $3, {lease_end}) RETURNING seq"
        ));
        let renew = sql(format!(
            "UPDATE datasets SET lease_until = {lease_end} WHERE id = $1 AND lease_until > 0 RETURNING seq"
        ));
        let mut opening = insert.bind(id).bind(created_at.as_str()).bind(to_json(&summary)?);
        let mut rest = chunks::encode(columns).peekable();
        loop {
            let batch;
            (batch, rest) = blocking(move || (ChunkBatch::take_from(&mut rest), rest)).await;
            let is_last = batch.is_last;
            let mut transaction = self.database.begin().await?;
            let held = transaction.run(opening).await?.pop();
            let seq = held.ok_or_else(|| StoreError::Unavailable("the upload's lease ended".to_owned()))?.get("seq")?;
            batch.write(&mut transaction, seq).await?;
            if is_last {
                let dataset = Dataset { id, created_at, summary, seq };
                return Ok(publish(transaction, &dataset, idempotency).await?.unwrap_or(dataset));
            }
            transaction.commit_if_room().await?;
            opening = renew.clone().bind(id);
        }
    }

    pub async fn dataset(&self, id: DatasetId) -> Result<Dataset> {
        let select = sql(format!("SELECT {COLUMNS} FROM datasets WHERE id = $1 AND is_visible = 1")).bind(id);
        read(&self.database.read(select).await?.pop().ok_or_else(|| StoreError::not_found("dataset", id))?)
    }

    pub async fn datasets(&self, filter: &Filter, request: PageRequest) -> Result<Page<Dataset>> {
        let list = ListSql {
            table: "datasets",
            cursor: "listed",
            columns: COLUMNS,
            bytes: "octet_length(summary)",
            condition: "is_visible = 1",
            terms: "dataset_terms",
        };
        self.page(list, filter, request, read).await
    }

    pub async fn delete_dataset(&self, id: DatasetId) -> Result<()> {
        self.database.with_reserve(|| self.hide_dataset(id)).await?;
        self.clean_up_dataset(id).await;
        Ok(())
    }

    async fn hide_dataset(&self, id: DatasetId) -> Result<()> {
        let mut transaction = self.database.begin_locked().await?;
        let unfinished = sql(
            "SELECT id FROM jobs WHERE status IN ('queued', 'running') AND $1 IN (dataset_id, test_dataset_id) LIMIT 1",
        );
        if let Some(job) = transaction.run(unfinished.bind(id)).await?.pop() {
            let job: String = job.get("id")?;
            let detail = format!("Job {job} still needs this dataset. Cancel the job, or wait for it to end.");
            return Err(StoreError::refused(ErrorCode::InUse, detail));
        }
        let hide = sql("UPDATE datasets SET is_visible = 0, lease_until = 0, idempotency_key = NULL, summary = ''
             WHERE id = $1 AND is_visible = 1 RETURNING seq");
        transaction.run(hide.bind(id)).await?.pop().ok_or_else(|| StoreError::not_found("dataset", id))?;
        transaction.commit().await
    }
}
