//! The side of jobs that clients see: submit, wait, watch and cancel. All that it shows of a job comes from the store.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::heartbeat::HEARTBEAT_INTERVAL;
use super::inputs::JobInputs;
use super::tracker::JobTracker;
use crate::learn::Request;
use crate::record::JobId;
use crate::store::{Event, Idempotency, Job, Notification, Status, Store, StoreError};

/// How long a cancel waits for the job to end, so that its reply mostly shows the end.
const CANCEL_WAIT: Duration = Duration::from_secs(1);
/// Checking a request on more cells than this takes much memory, so only one such check runs at a time.
const FEW_CELLS: usize = 100_000;
const EVENTS_AT_ONCE: usize = 1000;

pub struct Queue {
    pub(super) store: Store,
    max_queued: usize,
    /// A job that may need more bytes than this is refused.
    pub(super) job_memory: u64,
    pub tracker: JobTracker,
    checking_large_tables: Mutex<()>,
    pub(super) shutdown: CancellationToken,
}

impl Queue {
    pub fn new(store: Store, max_queued: usize, job_memory: u64, shutdown: CancellationToken) -> Arc<Self> {
        let (tracker, checking_large_tables) = Default::default();
        Arc::new(Self { store, max_queued, job_memory, tracker, checking_large_tables, shutdown })
    }

    pub async fn submit(&self, request: Request, idempotency: Idempotency) -> Result<Job, StoreError> {
        if let Some(earlier) = self.store.job_by_key(&idempotency).await? {
            return Ok(earlier);
        }
        let inputs = JobInputs::load(&self.store, &request).await?;
        let request = inputs.completed(request)?;
        let guard = if inputs.cells() > FEW_CELLS { Some(self.checking_large_tables.lock().await) } else { None };
        let warnings = inputs.prepare(request.clone(), self.job_memory).await?.0.unambiguous()?.warnings().to_vec();
        drop(guard);
        self.store.insert_job(&request, warnings, self.max_queued, &idempotency).await
    }

    /// The job once it has ended, or as it is after `max_wait`.
    pub async fn wait(&self, id: JobId, max_wait: Duration) -> Result<Job, StoreError> {
        let deadline = Instant::now() + max_wait;
        loop {
            let mut changes = self.store.subscribe();
            let job = self.store.job(id).await?;
            if job.status.has_ended() || Instant::now() >= deadline || self.shutdown.is_cancelled() {
                return Ok(job);
            }
            self.shutdown.run_until_cancelled(timeout_at(deadline, changes.wait_for(Notification::Job(id)))).await;
        }
    }

    /// A worker in this process hears of it at once, and any other with its next heartbeat.
    pub async fn cancel(&self, id: JobId) -> Result<Job, StoreError> {
        if self.store.request_cancel(id).await? {
            self.tracker.count_outcome(Status::Cancelled);
        }
        self.tracker.cancel(id);
        self.wait(id, CANCEL_WAIT).await
    }

    /// Waits for events past `after`. There are none only if the job has ended or the server is stopping.
    pub async fn next_events(&self, id: JobId, after: i64) -> Result<Vec<Event>, StoreError> {
        while !self.shutdown.is_cancelled() {
            let mut changes = self.store.subscribe();
            let has_ended = self.store.status(id).await?.has_ended();
            let events = self.store.events(id, after, EVENTS_AT_ONCE).await?;
            if has_ended || !events.is_empty() {
                return Ok(events);
            }
            let ended = changes.wait_for(Notification::Job(id));
            self.shutdown.run_until_cancelled(timeout(HEARTBEAT_INTERVAL, ended)).await;
        }
        Ok(Vec::new())
    }
}
