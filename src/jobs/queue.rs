//! The side of jobs that clients see: submit, wait, watch and cancel.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::heartbeat::HEARTBEAT_INTERVAL;
use super::inputs::JobInputs;
use super::running_job::RunningJob;
use super::tracker::JobTracker;
use crate::learn::Request;
use crate::record::JobId;
use crate::store::{Event, Idempotency, Job, Status, Store, StoreError};

/// How long a cancel waits for the job to end, so that its reply mostly shows the end.
const CANCEL_WAIT: Duration = Duration::from_secs(1);
/// Checking a request on more cells than this takes much memory, so only one such check runs at a time.
const FEW_CELLS: usize = 100_000;
const EVENTS_AT_ONCE: usize = 1000;

pub struct Queue {
    store: Store,
    max_queued: usize,
    /// A job that may need more bytes than this is refused.
    job_memory: u64,
    pub tracker: Arc<JobTracker>,
    checking_large_tables: Mutex<()>,
    shutdown: CancellationToken,
}

impl Queue {
    pub fn new(
        store: Store,
        max_queued: usize,
        job_memory: u64,
        tracker: Arc<JobTracker>,
        shutdown: CancellationToken,
    ) -> Self {
        Self { store, max_queued, job_memory, tracker, checking_large_tables: Mutex::default(), shutdown }
    }

    pub async fn submit(&self, request: Request, idempotency: Idempotency) -> Result<Job, StoreError> {
        if let Some(earlier) = self.store.job_by_key(&idempotency).await? {
            return Ok(self.with_progress(earlier));
        }
        let inputs = JobInputs::load(&self.store, &request).await?;
        let request = inputs.completed(request)?;
        let guard = if inputs.cells() > FEW_CELLS { Some(self.checking_large_tables.lock().await) } else { None };
        let warnings = inputs.prepare(request.clone(), self.job_memory).await?.0.warnings().to_vec();
        drop(guard);
        self.store.insert_job(&request, warnings, self.max_queued, &idempotency).await
    }

    /// The progress of a job that runs in this process is newer than the store's.
    pub fn with_progress(&self, job: Job) -> Job {
        let running = self.tracker.running(job.id);
        merge_progress(running, job)
    }

    /// The job once it has ended, or as it is after `max_wait`.
    pub async fn wait(&self, id: JobId, max_wait: Duration) -> Result<Job, StoreError> {
        self.watch(id, max_wait, |_| {}).await
    }

    /// As [`Self::wait`]. `visit` is called whenever the job is found to run in this process.
    async fn watch(&self, id: JobId, max_wait: Duration, visit: fn(&RunningJob)) -> Result<Job, StoreError> {
        let mut changed = self.store.notifier().subscribe_to_job(id);
        let deadline = Instant::now() + max_wait;
        loop {
            // Taken first, so that a job which ends during the read still shows its progress.
            let running = self.tracker.running(id).inspect(|running| visit(running));
            let job = self.store.job(id).await?;
            if job.status.has_ended() || Instant::now() >= deadline || self.shutdown.is_cancelled() {
                return Ok(merge_progress(running.or_else(|| self.tracker.running(id)), job));
            }
            self.shutdown.run_until_cancelled(timeout_at(deadline, changed.changed())).await;
        }
    }

    /// A worker in another process hears of it with its next heartbeat.
    pub async fn cancel(&self, id: JobId) -> Result<Job, StoreError> {
        if self.store.request_cancel(id).await? {
            self.tracker.count_outcome(Status::Cancelled);
        }
        self.watch(id, CANCEL_WAIT, RunningJob::cancel).await
    }

    pub async fn events(&self, id: JobId, after: i64, most: usize) -> Result<Vec<Event>, StoreError> {
        match self.tracker.running(id) {
            Some(running) => Ok(running.events(after, most)),
            None => {
                self.store.status(id).await?;
                self.store.events(id, after, most).await
            }
        }
    }

    /// Waits for events past `after`. There are none only if the job has ended or the server is stopping.
    pub async fn next_events(&self, id: JobId, after: i64) -> Result<Vec<Event>, StoreError> {
        let mut changed = self.store.notifier().subscribe_to_job(id);
        while !self.shutdown.is_cancelled() {
            let has_ended = self.tracker.running(id).is_none() && self.store.status(id).await?.has_ended();
            let events = self.events(id, after, EVENTS_AT_ONCE).await?;
            if has_ended || !events.is_empty() {
                return Ok(events);
            }
            self.shutdown.run_until_cancelled(timeout(HEARTBEAT_INTERVAL, changed.changed())).await;
        }
        Ok(Vec::new())
    }
}

fn merge_progress(running: Option<Arc<RunningJob>>, mut job: Job) -> Job {
    if let Some(running) =
        running.filter(|running| job.status == Status::Running && running.attempt.number == job.attempts)
    {
        job.summary.progress = running.latest();
    }
    job
}
