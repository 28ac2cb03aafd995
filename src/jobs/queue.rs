//! The side of jobs that clients see: submit, wait, watch and cancel.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

use super::heartbeat::SHARED_EVERY;
use super::inputs::Tables;
use super::running_job::Live;
use super::tracker::Activity;
use crate::learn::Request;
use crate::record::JobId;
use crate::store::{Event, Idempotency, Job, Status, Store, StoreError};

/// How long a cancel waits for the job to end, so that its reply mostly shows the end.
const CANCEL_WAIT: Duration = Duration::from_secs(1);
/// A submission on tables with more cells takes enough memory to need a turn.
const FEW_CELLS: usize = 100_000;
const EVENTS_AT_ONCE: usize = 1000;

#[derive(Clone, Debug)]
pub struct QueueSettings {
    pub max_queued: usize,
    /// A job that may need more bytes than this is refused.
    pub job_memory: u64,
}

pub struct Queue {
    store: Store,
    settings: QueueSettings,
    pub activity: Arc<Activity>,
    checking_large_tables: Mutex<()>,
    shutdown: CancellationToken,
}

impl Queue {
    pub fn new(store: Store, settings: QueueSettings, activity: Arc<Activity>, shutdown: CancellationToken) -> Self {
        Self { store, settings, activity, checking_large_tables: Mutex::default(), shutdown }
    }

    pub async fn submit(&self, request: Request, idempotency: Idempotency) -> Result<Job, StoreError> {
        if let Some(earlier) = self.store.job_by_key(&idempotency).await? {
            return Ok(self.with_progress(earlier));
        }
        let tables = Tables::of(&self.store, &request).await?;
        let request = tables.completed(request)?;
        let turn = if tables.cells() > FEW_CELLS { Some(self.checking_large_tables.lock().await) } else { None };
        let warnings = tables.prepare(request.clone(), self.settings.job_memory).await?.0.warnings().to_vec();
        drop(turn);
        self.store.insert_job(&request, warnings, self.settings.max_queued, &idempotency).await
    }

    /// The progress of a job that runs in this process is newer than the store's.
    pub fn with_progress(&self, job: Job) -> Job {
        let live = self.activity.live(job.id);
        with_progress_of(live, job)
    }

    /// The job once it has ended, or as it is after `patience`.
    pub async fn wait(&self, id: JobId, patience: Duration) -> Result<Job, StoreError> {
        self.watch(id, patience, |_| {}).await
    }

    /// As [`Self::wait`]. `visit` is called whenever the job is found to run in this process.
    async fn watch(&self, id: JobId, patience: Duration, visit: fn(&Live)) -> Result<Job, StoreError> {
        let mut changed = self.store.notices().of_job(id);
        let deadline = Instant::now() + patience;
        loop {
            // Taken first, so that a job which ends during the read still shows its progress.
            let live = self.activity.live(id).inspect(|live| visit(live));
            let job = self.store.job(id).await?;
            if job.status.has_ended() || Instant::now() >= deadline || self.shutdown.is_cancelled() {
                return Ok(with_progress_of(live.or_else(|| self.activity.live(id)), job));
            }
            self.shutdown.run_until_cancelled(timeout_at(deadline, changed.changed())).await;
        }
    }

    /// A worker in another process hears of it with its next heartbeat.
    pub async fn cancel(&self, id: JobId) -> Result<Job, StoreError> {
        if self.store.request_cancel(id).await? {
            self.activity.count_ending(Status::Cancelled);
        }
        self.watch(id, CANCEL_WAIT, Live::cancel).await
    }

    pub async fn events(&self, id: JobId, after: i64, most: usize) -> Result<Vec<Event>, StoreError> {
        match self.activity.live(id) {
            Some(live) => Ok(live.events(after, most)),
            None => {
                self.store.status(id).await?;
                self.store.events(id, after, most).await
            }
        }
    }

    /// Waits for events past `after`. There are none only if the job has ended or the server is stopping.
    pub async fn next_events(&self, id: JobId, after: i64) -> Result<Vec<Event>, StoreError> {
        let mut changed = self.store.notices().of_job(id);
        while !self.shutdown.is_cancelled() {
            let live = self.activity.live(id);
            let mut news = live.as_ref().map(|live| live.subscribe());
            let has_ended = live.is_none() && self.store.status(id).await?.has_ended();
            let events = match &live {
                Some(live) => live.events(after, EVENTS_AT_ONCE),
                None => self.store.events(id, after, EVENTS_AT_ONCE).await?,
            };
            if has_ended || !events.is_empty() {
                return Ok(events);
            }
            tokio::select! {
                _ = changed.changed() => {}
                Some(Ok(())) = async { Some(news.as_mut()?.changed().await) } => {}
                () = sleep(SHARED_EVERY), if self.store.is_shared() => {}
                () = self.shutdown.cancelled() => {}
            }
        }
        Ok(Vec::new())
    }
}

fn with_progress_of(live: Option<Arc<Live>>, mut job: Job) -> Job {
    if let Some(live) = live.filter(|live| job.status == Status::Running && live.attempt.number == job.attempts) {
        job.summary.progress = live.latest();
    }
    job
}
