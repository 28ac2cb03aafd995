//! Jobs as clients see them. Each change of status is one statement or one transaction.

mod events;
mod held_out;
mod leases;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::database::Transaction;
use super::error::{Result, StoreError};
use super::lists::ListSql;
use super::sql::{Row, Statement, sql, to_json};
use super::{Filter, Idempotency, Notification, Page, PageRequest, Store};
use crate::diagnostics::{ErrorCode, Refusal, Warning};
use crate::learn::{Progress, Request, StopReason};
use crate::record::{DatasetId, JobId, ModelId, Promotion, now};
use crate::validate::Metrics;

pub use events::Event;
pub use leases::{Attempt, Heartbeat, JobOutcome, LeaseStatus};

const COLUMNS: &str =
    "seq, id, dataset_id, request, status, attempts, created_at, started_at, finished_at, report, progress";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = JobStatus)]
pub enum Status {
    Queued,
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

impl Status {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A job's results, stored as JSON. Until the job ends, only its warnings and its progress are set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JobSummary {
    pub stop_reason: Option<StopReason>,
    pub model_id: Option<ModelId>,
    pub error: Option<Refusal>,
    pub warnings: Vec<Warning>,
    pub progress: Option<Progress>,
    pub metrics: Option<Metrics>,
    pub processor_s: Option<f64>,
    pub promotion: Option<Promotion>,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub id: JobId,
    pub dataset_id: DatasetId,
    pub request: Request,
    pub status: Status,
    pub attempts: i64,
    pub created_at: String,
    pub started_at: Option<String>,
    pub finished_at: Option<String>,
    pub summary: JobSummary,
}

fn read_request(row: &Row) -> Result<Request> {
    row.json("request").map_err(|error| error.or_newer("job"))
}

fn read(row: &Row) -> Result<Job> {
    let summary: JobSummary = row.json("report")?;
    Ok(Job {
        id: row.text("id")?,
        dataset_id: row.text("dataset_id")?,
        request: read_request(row)?,
        status: row.text("status")?,
        attempts: row.get("attempts")?,
        created_at: row.get("created_at")?,
        started_at: row.get("started_at")?,
        finished_at: row.get("finished_at")?,
        summary: JobSummary { progress: summary.progress.or(row.json("progress")?), ..summary },
    })
}

fn count(status: Status) -> Statement {
    sql(format!("SELECT count(*) AS jobs FROM jobs WHERE status = '{}'", status.name()))
}

fn count_in(rows: &[Row]) -> Result<usize> {
    Ok(rows.first().map_or(Ok(0_i64), |row| row.get("jobs"))? as usize)
}

/// Ends a job that no worker holds: as failed if there is an error, and else as cancelled. `row` must have the job's
/// `seq`, `id` and `report`.
async fn end_without_worker(transaction: &mut Transaction, row: &Row, error: Option<Refusal>) -> Result<Status> {
    let mut report: serde_json::Map<String, Value> = row.json("report")?;
    let (status, field, value) = match error {
        Some(error) => (Status::Failed, "error", json!(error)),
        None => (Status::Cancelled, "stop_reason", json!(StopReason::Cancelled)),
    };
    report.insert(field.to_owned(), value);
    let update = sql("UPDATE jobs SET status = $1, finished_at = $2, report = $3, progress = NULL WHERE seq = $4");
    transaction
        .run(update.bind(status.name()).bind(now()).bind(to_json(&report)?).bind(row.get::<i64>("seq")?))
        .await?;
    transaction.announce(Notification::Job(row.text("id")?));
    Ok(status)
}

impl Store {
    pub async fn job_by_key(&self, idempotency: &Idempotency) -> Result<Option<Job>> {
        idempotency
            .earlier(self.database.read(idempotency.select(COLUMNS, "jobs")))
            .await?
            .as_ref()
            .map(read)
            .transpose()
    }

    /// The time that this takes grows with the count.
    pub async fn count_jobs(&self, status: Status) -> Result<usize> {
        count_in(&self.database.read(count(status)).await?)
    }

    pub async fn insert_job(
        &self,
        request: &Request,
        warnings: Vec<Warning>,
        max_queued: usize,
        idempotency: &Idempotency,
    ) -> Result<Job> {
        let insert = sql(format!(
            "INSERT INTO jobs
             (id, dataset_id, test_dataset_id, parent_id, request, report, idempotency_key, fingerprint, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING {COLUMNS}"
        ));
        let summary = JobSummary { warnings, ..JobSummary::default() };
        let insert = insert
            .bind(JobId::random())
            .bind(request.dataset_id.map(DatasetId))
            .bind(request.test_dataset().map(DatasetId))
            .bind(request.refit.clone())
            .bind(to_json(request)?)
            .bind(to_json(&summary)?)
            .bind(idempotency.key.clone())
            .bind(idempotency.fingerprint.clone());
        let mut transaction = self.database.begin_locked().await?;
        if let Some(earlier) = idempotency.earlier(transaction.run(idempotency.select(COLUMNS, "jobs"))).await? {
            return read(&earlier);
        }
        for id in request.dataset_id.into_iter().chain(request.test_dataset()).map(DatasetId) {
            let select = sql("SELECT 1 FROM datasets WHERE id = $1 AND is_visible = 1").bind(id);
            transaction.run(select).await?.pop().ok_or_else(|| StoreError::not_found("dataset", id))?;
        }
        if let Some(parent) = &request.refit {
            let select = sql("SELECT 1 FROM models WHERE id = $1").bind(parent.as_str());
            transaction.run(select).await?.pop().ok_or_else(|| StoreError::unknown_model("refit", parent))?;
        }
        if count_in(&transaction.run(count(Status::Queued)).await?)? >= max_queued {
            let detail = format!("The queue is full, with {max_queued} jobs waiting. Try again later.");
            return Err(StoreError::refused(ErrorCode::QueueFull, detail));
        }
        let row = transaction.run(insert.bind(now())).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
        transaction.run(Filter::for_request(request, &request.target).index("job_terms", row.get("seq")?)).await?;
        transaction.announce(Notification::Queued);
        transaction.commit_if_room().await?;
        read(&row)
    }

    pub async fn job(&self, id: JobId) -> Result<Job> {
        let select = sql(format!("SELECT {COLUMNS} FROM jobs WHERE id = $1")).bind(id);
        read(&self.database.read(select).await?.pop().ok_or_else(|| StoreError::not_found("job", id))?)
    }

    pub async fn status(&self, id: JobId) -> Result<Status> {
        let found = self.database.read(sql("SELECT status FROM jobs WHERE id = $1").bind(id)).await?.pop();
        found.ok_or_else(|| StoreError::not_found("job", id))?.text("status")
    }

    pub async fn jobs(&self, status: Option<Status>, filter: &Filter, request: PageRequest) -> Result<Page<Job>> {
        let list = ListSql {
            table: "jobs",
            cursor: "seq",
            columns: COLUMNS,
            bytes: "octet_length(request) + octet_length(report)",
            condition: &status.map_or("TRUE".to_owned(), |status| format!("status = '{}'", status.name())),
            terms: "job_terms",
        };
        self.page(list, filter, request, read).await
    }

    /// Ends a queued job, and marks a running one so that it stays cancelled even after a crash.
    /// Returns whether a queued one was ended.
    pub async fn request_cancel(&self, id: JobId) -> Result<bool> {
        self.database.with_reserve(|| self.write_cancel(id)).await
    }

    async fn write_cancel(&self, id: JobId) -> Result<bool> {
        let mut transaction = self.database.begin().await?;
        let mark = sql("UPDATE jobs SET is_cancelling = 1 WHERE id = $1 AND status IN ('queued', 'running')
             RETURNING seq, id, status, report");
        let Some(row) = transaction.run(mark.bind(id)).await?.pop() else { return Ok(false) };
        let is_queued = row.text::<Status>("status")? == Status::Queued;
        if is_queued {
            end_without_worker(&mut transaction, &row, None).await?;
        }
        transaction.commit().await.map(|()| is_queued)
    }

    pub async fn delete_job(&self, id: JobId) -> Result<()> {
        self.database.delete_and_erase(|| self.remove_job(id)).await
    }

    async fn remove_job(&self, id: JobId) -> Result<()> {
        let mut transaction = self.database.begin().await?;
        let delete = sql("DELETE FROM jobs WHERE id = $1 AND status != 'running' RETURNING seq").bind(id);
        if transaction.run(delete).await?.is_empty() {
            drop(transaction);
            self.status(id).await?;
            return Err(StoreError::refused(ErrorCode::InUse, "The job is running. Cancel it first."));
        }
        transaction.announce(Notification::Job(id));
        transaction.commit().await
    }
}
