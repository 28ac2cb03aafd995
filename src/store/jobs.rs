//! The job queue. Each change of status is one statement or one transaction.

use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteExecutor};
use utoipa::ToSchema;

use super::error::Missing;
use super::page::Listing;
use super::{
    Event, Idempotency, Page, PageRequest, Result, Store, StoreError, events, held_out, json_in, models, text_in,
    to_json,
};
use crate::diagnostics::{ErrorCode, Refusal, Warning};
use crate::learn::{Evidence, Progress, Request, StopReason};
use crate::record::{DatasetId, JobId, ModelId, ModelRecord, now};
use crate::validate::{HeldOut, Metrics};

/// A job that was running at this many crashes may well be their cause.
const MOST_INTERRUPTIONS: i64 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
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

/// What a job has to say. Until it ends, that is only its warnings.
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

/// All that is written when a job ends.
pub struct Ended {
    pub status: Status,
    pub summary: JobSummary,
    pub model: Option<ModelRecord>,
    pub evidence: Option<Evidence>,
    pub held_out: Option<HeldOut>,
    pub events: Vec<Event>,
}

fn read(row: &SqliteRow) -> Result<Job> {
    Ok(Job {
        id: text_in(row, "id")?,
        dataset_id: text_in(row, "dataset_id")?,
        request: json_in(row, "request")?,
        status: text_in(row, "status")?,
        attempts: row.try_get("attempts")?,
        created_at: row.try_get("created_at")?,
        started_at: row.try_get("started_at")?,
        finished_at: row.try_get("finished_at")?,
        summary: json_in(row, "report")?,
    })
}

async fn by_key(executor: impl SqliteExecutor<'_>, idempotency: Option<&Idempotency>) -> Result<Option<Job>> {
    let Some(idempotency) = idempotency else { return Ok(None) };
    let earlier = sqlx::query("SELECT * FROM jobs WHERE idempotency_key = ?")
        .bind(&idempotency.key)
        .fetch_optional(executor)
        .await?;
    idempotency.confirm(earlier)?.as_ref().map(read).transpose()
}

async fn count_queued(executor: impl SqliteExecutor<'_>) -> Result<usize> {
    Ok(sqlx::query_scalar::<_, i64>("SELECT count(*) FROM jobs WHERE status = 'queued'").fetch_one(executor).await?
        as usize)
}

impl Store {
    pub async fn job_by_key(&self, idempotency: Option<&Idempotency>) -> Result<Option<Job>> {
        by_key(&self.readers, idempotency).await
    }

    pub async fn queued_jobs(&self) -> Result<usize> {
        count_queued(&self.readers).await
    }

    pub async fn insert_job(
        &self,
        request: &Request,
        warnings: Vec<Warning>,
        max_queued: usize,
        idempotency: Option<&Idempotency>,
    ) -> Result<Job> {
        let mut transaction = self.begin().await?;
        if let Some(earlier) = by_key(&mut *transaction, idempotency).await? {
            return Ok(earlier);
        }
        for id in request.dataset_id.into_iter().chain(request.test_dataset()).map(DatasetId) {
            let found = sqlx::query("SELECT 1 FROM datasets WHERE id = ? AND is_visible")
                .bind(id.to_string())
                .fetch_optional(&mut *transaction)
                .await?;
            found.ok_or_else(|| id.not_found())?;
        }
        if let Some(parent) = &request.refit {
            let found =
                sqlx::query("SELECT 1 FROM models WHERE id = ?").bind(parent).fetch_optional(&mut *transaction).await?;
            found.ok_or_else(|| StoreError::unknown_model("refit", parent))?;
        }
        if count_queued(&mut *transaction).await? >= max_queued {
            return Err(StoreError::QueueFull(max_queued));
        }
        let row = sqlx::query(
            "INSERT INTO jobs
             (id, dataset_id, test_dataset_id, request, created_at, report, idempotency_key, fingerprint)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
        )
        .bind(JobId::random().to_string())
        .bind(request.dataset_id.map(|id| id.to_string()))
        .bind(request.test_dataset().map(|id| id.to_string()))
        .bind(to_json(request)?)
        .bind(now())
        .bind(to_json(&JobSummary { warnings, ..JobSummary::default() })?)
        .bind(idempotency.map(|it| &it.key))
        .bind(idempotency.map(|it| &it.fingerprint))
        .fetch_one(&mut *transaction)
        .await?;
        self.commit_growth(transaction).await?;
        read(&row)
    }

    pub async fn job(&self, id: JobId) -> Result<Job> {
        let row =
            sqlx::query("SELECT * FROM jobs WHERE id = ?").bind(id.to_string()).fetch_optional(&self.readers).await?;
        read(&row.ok_or_else(|| id.not_found())?)
    }

    pub async fn jobs(&self, status: Option<Status>, request: PageRequest) -> Result<Page<Job>> {
        let filter = status.map_or("TRUE".to_owned(), |status| format!("status = '{}'", status.name()));
        let source = &format!("jobs WHERE {filter}");
        self.page(
            Listing { columns: "*", source, bytes: "octet_length(request) + octet_length(report)" },
            request,
            read,
        )
        .await
    }

    /// Takes the oldest queued job, in one statement, so that no two workers get the same.
    pub async fn claim_job(&self) -> Result<Option<Job>> {
        let claim = sqlx::query(
            "UPDATE jobs SET status = 'running', attempts = attempts + 1, started_at = ?
             WHERE seq = (SELECT min(seq) FROM jobs WHERE status = 'queued') RETURNING *",
        );
        // Fetching every row runs the statement to its end, which is when it commits.
        claim.bind(now()).fetch_all(&self.writer).await?.first().map(read).transpose()
    }

    /// The model and the job's end commit together.
    pub async fn end_job(&self, id: JobId, ended: &Ended) -> Result<()> {
        // A job that cannot end would keep its dataset from being deleted.
        if ended.model.is_some() {
            self.write_end(id, ended).await
        } else {
            self.with_reserve(|| self.write_end(id, ended)).await
        }
    }

    async fn write_end(&self, id: JobId, ended: &Ended) -> Result<()> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query_scalar(
            "UPDATE jobs SET status = ?, finished_at = ?, report = ? WHERE id = ? AND status = 'running' RETURNING seq",
        );
        let update = update.bind(ended.status.name()).bind(now()).bind(to_json(&ended.summary)?).bind(id.to_string());
        let Some(seq) = update.fetch_optional(&mut *transaction).await? else { return Ok(()) };
        events::insert(&mut transaction, seq, &ended.events).await?;
        let Some(model) = &ended.model else { return Ok(transaction.commit().await?) };
        if let Some(predictions) = &ended.held_out {
            held_out::insert(&mut transaction, seq, predictions).await?;
        }
        models::insert(&mut transaction, model, ended.evidence.clone()).await?;
        self.commit_growth(transaction).await
    }

    /// Puts back a job that an orderly stop interrupted.
    pub async fn requeue_job(&self, id: JobId) -> Result<()> {
        let requeue = sqlx::query(
            "UPDATE jobs SET status = 'queued', started_at = NULL WHERE id = ? AND status = 'running' AND NOT \
             cancel_requested",
        );
        requeue.bind(id.to_string()).execute(&self.writer).await?;
        Ok(())
    }

    /// Ends a queued job, and marks a running one so that it stays cancelled even after a crash.
    /// Returns whether a queued one was ended.
    pub async fn request_cancel(&self, id: JobId) -> Result<bool> {
        self.with_reserve(|| self.write_cancel(id)).await
    }

    async fn write_cancel(&self, id: JobId) -> Result<bool> {
        let mut transaction = self.begin().await?;
        sqlx::query("UPDATE jobs SET cancel_requested = 1 WHERE id = ? AND status IN ('queued', 'running')")
            .bind(id.to_string())
            .execute(&mut *transaction)
            .await?;
        let ended = end_cancelled(&mut *transaction, Status::Queued).await?;
        transaction.commit().await?;
        Ok(ended > 0)
    }

    pub async fn delete_job(&self, id: JobId) -> Result<()> {
        self.erasing(|| self.remove_job(id)).await
    }

    async fn remove_job(&self, id: JobId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM jobs WHERE id = ? AND status != 'running'").bind(id.to_string());
        if delete.execute(&self.writer).await?.rows_affected() == 0 {
            self.job(id).await?;
            return Err(StoreError::InUse("The job is running. Cancel it first.".to_owned()));
        }
        Ok(())
    }

    /// Whatever is still marked as running was cut short by a crash.
    pub(super) async fn recover_jobs(&self) -> Result<()> {
        let detail =
            format!("The server went down {MOST_INTERRUPTIONS} times while this job ran, so it is not tried again.");
        let mut transaction = self.begin().await?;
        end_cancelled(&mut *transaction, Status::Running).await?;
        sqlx::query(
            "UPDATE jobs SET status = 'failed', finished_at = ?, report = json_set(report, '$.error', json(?))
             WHERE status = 'running' AND interruptions + 1 >= ?",
        )
        .bind(now())
        .bind(to_json(&Refusal { code: ErrorCode::Interrupted, detail })?)
        .bind(MOST_INTERRUPTIONS)
        .execute(&mut *transaction)
        .await?;
        let requeue = "UPDATE jobs SET status = 'queued', started_at = NULL, interruptions = interruptions + 1 WHERE \
            status = 'running'";
        sqlx::query(requeue).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

async fn end_cancelled(executor: impl SqliteExecutor<'_>, status: Status) -> Result<u64> {
    let update = sqlx::query(
        "UPDATE jobs SET status = 'cancelled', finished_at = ?, report = json_set(report, '$.stop_reason', 'cancelled')
         WHERE status = ? AND cancel_requested",
    );
    Ok(update.bind(now()).bind(status.name()).execute(executor).await?.rows_affected())
}
