//! Jobs as workers see them. A worker holds its job on a lease, and can write only while its attempt is the job's
//! running one.

use std::sync::Arc;

use super::{COLUMNS, end_without_worker, events, held_out, read, read_request};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::learn::{Evidence, Progress};
use crate::record::{JobId, ModelRecord, PromotionReason, now};
use crate::store::aliases;
use crate::store::database::Transaction;
use crate::store::error::Result;
use crate::store::models::NewModel;
use crate::store::sql::{Statement, sql, to_json};
use crate::store::training_rows;
use crate::store::{Event, Idempotency, Job, JobSummary, Notification, Reference, Status, Store};
use crate::validate::{HeldOut, RowDigest};

/// A job fails after losing its worker this often, since it may well be what kills the workers.
const MOST_INTERRUPTIONS: i64 = 5;

/// One run of a job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attempt {
    pub job: JobId,
    pub number: i64,
}

/// The progress that a worker stores as it renews its lease, for any replica to show.
pub struct Heartbeat {
    pub progress: Option<Progress>,
    pub events: Vec<Event>,
    /// Whether `events` replace the stored events, and are not added to them.
    pub replaces: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LeaseStatus {
    Held,
    Cancelled,
    Lost,
}

/// All that is written when a job ends.
pub struct JobOutcome {
    pub status: Status,
    pub summary: JobSummary,
    pub model: Option<Arc<ModelRecord>>,
    pub evidence: Option<Evidence>,
    pub reference: Option<Reference>,
    pub row_digest: Option<RowDigest>,
    pub held_out: Option<HeldOut>,
    pub events: Vec<Event>,
}

impl Attempt {
    /// Adds the WHERE clause to an UPDATE of jobs, so that it matches only while this attempt still holds its job.
    fn fence(self, update: Statement) -> Statement {
        let update = update.and("WHERE id =", self.job).and("AND attempts =", self.number);
        update.then("AND status = 'running' RETURNING seq, is_cancelling")
    }
}

/// Moves the alias of a job that decided so, unless that decision is out of date. It needs the write lock.
async fn promote(transaction: &mut Transaction, job: i64, is_cancelling: bool, summary: &JobSummary) -> Result<()> {
    let decided = summary.promotion.clone().filter(|promotion| promotion.promoted);
    let Some((promotion, model)) = decided.zip(summary.model_id) else { return Ok(()) };
    let declined = if is_cancelling {
        promotion.declined(PromotionReason::Cancelled, "The job was cancelled as it ended.")
    } else if aliases::model_of(transaction, &promotion.alias).await? != promotion.live_model_id {
        promotion.declined(PromotionReason::AliasMoved, "The alias was changed while the models were compared.")
    } else {
        return aliases::add_move(transaction, &promotion.alias, model).await;
    };
    let report = to_json(&JobSummary { promotion: Some(declined), ..summary.clone() })?;
    transaction.run(sql("UPDATE jobs SET report = $1 WHERE seq = $2").bind(report).bind(job)).await.map(drop)
}

impl Store {
    /// Takes the oldest queued job whose request this version can read.
    pub async fn claim_job(&self) -> Result<Option<Job>> {
        let next = sql("SELECT seq, request FROM jobs WHERE status = 'queued' AND seq > $1 ORDER BY seq LIMIT 1");
        let claim = sql(format!(
            "UPDATE jobs SET status = 'running', attempts = attempts + 1, started_at = $1, lease_expires = {}
             WHERE seq = (SELECT seq FROM jobs WHERE seq = $2 AND status = 'queued' {}) RETURNING {}",
            self.lease_end(1),
            self.database.dialect().skip_locked,
            COLUMNS,
        ));
        let mut seq = 0_i64;
        while let Some(row) = self.database.read(next.clone().bind(seq)).await?.pop() {
            seq = row.get("seq")?;
            if read_request(&row).is_ok()
                && let Some(claimed) = self.database.write(claim.clone().bind(now()).bind(seq)).await?.pop()
            {
                return read(&claimed).map(Some);
            }
        }
        Ok(None)
    }

    /// Renews the lease, even an expired one, as long as the job has not been requeued.
    pub async fn renew(&self, attempt: Attempt, heartbeat: &Heartbeat) -> Result<LeaseStatus> {
        let update = sql(format!("UPDATE jobs SET lease_expires = {}, progress = $1", self.lease_end(1)));
        let update = attempt.fence(update.bind(heartbeat.progress.as_ref().map(to_json).transpose()?));
        let mut transaction = self.database.begin().await?;
        let Some(held) = transaction.run(update).await?.pop() else { return Ok(LeaseStatus::Lost) };
        if heartbeat.replaces {
            events::clear(&mut transaction, held.get("seq")?).await?;
        }
        events::insert(&mut transaction, held.get("seq")?, &heartbeat.events).await?;
        transaction.commit_if_room().await?;
        Ok(if held.flag("is_cancelling")? { LeaseStatus::Cancelled } else { LeaseStatus::Held })
    }

    /// The model, its promotion and the job's end commit together. Returns whether the attempt still held the job.
    pub async fn end_job(&self, attempt: Attempt, outcome: &JobOutcome) -> Result<bool> {
        // An end without a model may use the reserved space: an unfinished job keeps its dataset from being deleted.
        if outcome.model.is_some() {
            self.write_end(attempt, outcome).await
        } else {
            self.database.with_reserve(|| self.write_end(attempt, outcome)).await
        }
    }

    async fn write_end(&self, attempt: Attempt, outcome: &JobOutcome) -> Result<bool> {
        let update = sql("UPDATE jobs SET status = $1, finished_at = $2, report = $3, progress = NULL");
        let update = attempt.fence(update.bind(outcome.status.name()).bind(now()).bind(to_json(&outcome.summary)?));
        let prepared = |model| NewModel::new(model, outcome.evidence.clone(), &Idempotency::default());
        let model = outcome.model.as_deref().map(prepared).transpose()?;
        let mut transaction = self.database.begin().await?;
        let Some(held) = transaction.run(update).await?.pop() else { return Ok(false) };
        let seq = held.get("seq")?;
        events::clear(&mut transaction, seq).await?;
        events::insert(&mut transaction, seq, &outcome.events).await?;
        let Some(model) = model else {
            transaction.announce(Notification::Job(attempt.job));
            return transaction.commit().await.map(|()| true);
        };
        if let Some(predictions) = &outcome.held_out {
            held_out::insert(&mut transaction, seq, predictions).await?;
        }
        transaction.take_write_lock().await?;
        let model = model.insert(&mut transaction).await?;
        if let Some(reference) = &outcome.reference {
            transaction.run(reference.insert(model)?).await?;
        }
        if let (Some(record), Some(digest)) = (&outcome.model, &outcome.row_digest) {
            transaction.run(training_rows::insert(model, &record.origin.dataset_sha256, digest)?).await?;
        }
        promote(&mut transaction, seq, held.flag("is_cancelling")?, &outcome.summary).await?;
        // It comes after the alias's, so that whoever hears of the end finds the alias moved.
        transaction.announce(Notification::Job(attempt.job));
        transaction.commit_if_room().await.map(|()| true)
    }

    /// Requeues a job that a shutdown or an outage interrupted, or ends it if it was cancelled.
    pub async fn release_job(&self, attempt: Attempt) -> Result<()> {
        let select = sql("UPDATE jobs SET lease_expires = 0 WHERE id = $1 AND attempts = $2 AND status = 'running'
             RETURNING seq, id, report, is_cancelling, interruptions");
        self.requeue(select.bind(attempt.job).bind(attempt.number), false).await.map(drop)
    }

    /// Requeues or ends the jobs whose leases have expired, except this process's `own`. Returns each one's new status.
    pub async fn recover_jobs(&self, own: &[Attempt]) -> Result<Vec<Status>> {
        let dialect = self.database.dialect();
        let mut select = sql(format!(
            "SELECT seq, id, report, is_cancelling, interruptions FROM jobs
             WHERE status = 'running' AND lease_expires < {}",
            dialect.now
        ));
        for attempt in own {
            select = select.and("AND NOT (id =", attempt.job).and("AND attempts =", attempt.number).then(")");
        }
        self.database.with_reserve(|| self.requeue(select.clone().then(dialect.skip_locked), true)).await
    }

    /// `locking` is a statement that returns running jobs and locks their rows.
    async fn requeue(&self, locking: Statement, is_interruption: bool) -> Result<Vec<Status>> {
        let detail = format!("The job lost its worker {MOST_INTERRUPTIONS} times, so it is not tried again.");
        let mut transaction = self.database.begin().await?;
        let mut statuses = Vec::new();
        for row in transaction.run(locking).await? {
            let seq: i64 = row.get("seq")?;
            let interruptions = row.get::<i64>("interruptions")? + i64::from(is_interruption);
            events::clear(&mut transaction, seq).await?;
            statuses.push(if row.flag("is_cancelling")? {
                end_without_worker(&mut transaction, &row, None).await?
            } else if interruptions >= MOST_INTERRUPTIONS {
                end_without_worker(&mut transaction, &row, Some(Refusal::new(ErrorCode::Interrupted, &detail))).await?
            } else {
                let update =
                    sql("UPDATE jobs SET status = 'queued', started_at = NULL, progress = NULL, interruptions = $1");
                transaction.run(update.bind(interruptions).and("WHERE seq =", seq)).await?;
                transaction.announce(Notification::Queued);
                Status::Queued
            });
        }
        transaction.commit().await.map(|()| statuses)
    }

    pub(in crate::store) async fn end_all_leases(&self) -> Result<()> {
        self.database.write(sql("UPDATE jobs SET lease_expires = 0 WHERE status = 'running'")).await?;
        self.database.write(sql("UPDATE datasets SET lease_until = 0 WHERE is_visible = 0")).await.map(drop)
    }
}
