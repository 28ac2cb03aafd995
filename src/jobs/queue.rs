//! The side of jobs that clients see: submit, wait, watch, cancel and delete.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::activity::Activity;
use super::prepare::Tables;
use crate::learn::Request;
use crate::record::JobId;
use crate::store::{Event, Idempotency, Job, Status, Store, StoreError};

/// How long a cancel waits for the job to end, so that its reply mostly shows the end.
const CANCEL_WAIT: Duration = Duration::from_secs(1);
/// A submission on tables with more cells takes enough memory to need a turn.
const FEW_CELLS: usize = 100_000;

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

    pub async fn submit(&self, request: Request, idempotency: Option<Idempotency>) -> Result<Job, StoreError> {
        if let Some(earlier) = self.store.job_by_key(idempotency.as_ref()).await? {
            return Ok(self.with_progress(earlier));
        }
        let tables = Tables::of(&self.store, &request).await?;
        let request = tables.completed(request)?;
        let turn = if tables.cells() > FEW_CELLS { Some(self.checking_large_tables.lock().await) } else { None };
        let warnings = tables.prepare(request.clone(), self.settings.job_memory).await?.0.warnings().to_vec();
        drop(turn);
        let job = self.store.insert_job(&request, warnings, self.settings.max_queued, idempotency.as_ref()).await?;
        self.activity.submitted.notify_one();
        Ok(job)
    }

    /// A running job's progress is in memory only.
    pub fn with_progress(&self, mut job: Job) -> Job {
        if job.status == Status::Running {
            job.summary.progress = self.activity.live(job.id).and_then(|live| live.latest());
        }
        job
    }

    /// The job once it has ended, or as it is after `patience`.
    pub async fn wait(&self, id: JobId, patience: Duration) -> Result<Job, StoreError> {
        let mut changed = self.activity.changed.subscribe();
        let deadline = tokio::time::Instant::now() + patience;
        loop {
            // Taken first, so that a job which ends during the read still shows its progress.
            let live = self.activity.live(id);
            let mut job = self.store.job(id).await?;
            if job.status.has_ended() || tokio::time::Instant::now() >= deadline || self.shutdown.is_cancelled() {
                if job.status == Status::Running {
                    job.summary.progress = live.or_else(|| self.activity.live(id)).and_then(|live| live.latest());
                }
                return Ok(job);
            }
            self.shutdown.run_until_cancelled(tokio::time::timeout_at(deadline, changed.changed())).await;
        }
    }

    pub async fn cancel(&self, id: JobId) -> Result<Job, StoreError> {
        let claiming = self.activity.claiming.lock().await;
        if self.store.request_cancel(id).await? {
            self.activity.count_ending(Status::Cancelled);
        }
        self.activity.live(id).inspect(|live| live.cancel());
        drop(claiming);
        self.activity.announce_change();
        self.wait(id, CANCEL_WAIT).await
    }

    pub async fn delete(&self, id: JobId) -> Result<(), StoreError> {
        self.store.delete_job(id).await?;
        self.activity.announce_change();
        Ok(())
    }

    pub async fn events(&self, id: JobId, after: i64, most: usize) -> Result<Vec<Event>, StoreError> {
        match self.activity.live(id) {
            Some(live) => Ok(live.events(after, most)),
            None => {
                self.store.job(id).await?;
                self.store.events(id, after, most).await
            }
        }
    }

    /// Waits for events past `after`. There are none only if the job has ended or the server is stopping.
    pub async fn next_events(&self, id: JobId, after: i64) -> Result<Vec<Event>, StoreError> {
        let mut changed = self.activity.changed.subscribe();
        while !self.shutdown.is_cancelled() {
            let mut news = self.activity.live(id).map(|live| live.subscribe());
            let has_ended = news.is_none() && self.store.job(id).await?.status.has_ended();
            let events = self.events(id, after, 1000).await?;
            if has_ended || !events.is_empty() {
                return Ok(events);
            }
            tokio::select! {
                _ = changed.changed() => {}
                Some(Ok(())) = async { Some(news.as_mut()?.changed().await) } => {}
                () = self.shutdown.cancelled() => {}
            }
        }
        Ok(Vec::new())
    }
}
