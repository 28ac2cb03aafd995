//! The workers. Each claims a job, trains, stores the end, and starts again.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::{RwLock, oneshot};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::cpu_meter::Meter;
use super::heartbeat::keep_lease;
use super::inputs::Tables;
use super::outcome::{failed, panicked, refusal_of, with_model};
use super::priority::lower_priority;
use super::running_job::Live;
use super::tracker::Activity;
use crate::blocking::blocking;
use crate::child::ChildProgram;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::learn::Environment;
use crate::store::{Attempt, Ended, Job, Notice, Store, StoreError};

/// The pause before another try when the store fails, as it does on a full disk.
const RETRY: Duration = Duration::from_millis(500);
/// A wake-up may go to a replica that then dies, so idle workers of a shared store also look for themselves.
const IDLE_POLL: Duration = Duration::from_secs(1);
/// How often a database that is up may fail to take a model in time, before the job fails.
const MOST_TIMEOUTS: usize = 10;

#[derive(Clone, Debug)]
pub struct WorkerSettings {
    pub workers: usize,
    /// A job that may need more bytes than this fails.
    pub job_memory: u64,
    pub child_program: ChildProgram,
}

pub struct Workers {
    tasks: TaskTracker,
}

impl Workers {
    pub fn start(store: Store, settings: WorkerSettings, activity: Arc<Activity>, shutdown: CancellationToken) -> Self {
        let worker = Worker { store, settings, activity, meter: Arc::default(), claiming: Arc::default(), shutdown };
        let tasks = TaskTracker::new();
        for _ in 0..worker.settings.workers {
            tasks.spawn(worker.clone().work());
        }
        tasks.close();
        Self { tasks }
    }

    /// Ends when, after a shutdown, every running job is back in the queue.
    pub async fn stopped(&self) {
        self.tasks.wait().await;
    }
}

#[derive(Clone)]
struct Worker {
    store: Store,
    settings: WorkerSettings,
    activity: Arc<Activity>,
    meter: Arc<Meter>,
    /// Shared by the claims that are under way.
    claiming: Arc<RwLock<()>>,
    shutdown: CancellationToken,
}

impl Worker {
    async fn work(self) {
        let queued = &self.store.notices().queued;
        while !self.shutdown.is_cancelled() {
            let pause = match self.claim().await {
                Ok(Some(job)) => {
                    // More may be waiting, and their wake-ups do not add up.
                    queued.notify_one();
                    let live = self.activity.begin(Attempt { job: job.id, number: job.attempts });
                    self.store.notices().deliver(Notice::Job(job.id));
                    self.attend(&job, &live).await;
                    self.activity.forget(live.attempt);
                    self.store.notices().deliver(Notice::Job(job.id));
                    continue;
                }
                Ok(None) if self.store.is_shared() => IDLE_POLL,
                Ok(None) => Duration::MAX,
                Err(error) => {
                    if self.store.up_for().is_some() {
                        tracing::error!(cause = error.cause(), "no job could be claimed");
                    }
                    IDLE_POLL
                }
            };
            self.shutdown.run_until_cancelled(timeout(pause, queued.notified())).await;
        }
    }

    /// No claim begins after a shutdown.
    async fn claim(&self) -> Result<Option<Job>, StoreError> {
        let _claiming = self.claiming.read().await;
        if self.shutdown.is_cancelled() { Ok(None) } else { self.store.claim_job().await }
    }

    /// Runs a job and stores its end, or puts it back in the queue at a shutdown.
    async fn attend(&self, job: &Job, live: &Arc<Live>) {
        tracing::info!(job = %job.id, attempt = job.attempts, "job started");
        let trained = CancellationToken::new();
        let training = async {
            let _trained = trained.drop_guard_ref();
            self.shutdown.run_until_cancelled(AssertUnwindSafe(self.run(job, live)).catch_unwind()).await
        };
        let (outcome, ()) = tokio::join!(training, keep_lease(&self.store, &self.activity, live, &trained));
        let mut ended = match outcome {
            Some(Ok(Ok(ended))) => ended,
            Some(Ok(Err(StoreError::Unavailable(cause)))) => {
                tracing::warn!(job = %job.id, cause, "the job's table did not load, so it will run again");
                return self.release_after_outage(live).await;
            }
            Some(Ok(Err(error))) => failed(job, refusal_of(error)),
            Some(Err(_)) => failed(job, panicked()),
            None => {
                live.cancel();
                // A claim that began before the shutdown would take the job again, so it ends first.
                drop(self.claiming.write().await);
                if let Err(error) = self.store.release_job(live.attempt).await {
                    tracing::error!(job = %job.id, cause = error.cause(), "the job runs again after its lease");
                }
                return;
            }
        };
        ended.events = live.events(0, usize::MAX);
        self.end(job, live, ended).await;
    }

    /// An outage is not the job's fault. After any other failure its lease ends, which counts against it.
    async fn release_after_outage(&self, live: &Live) {
        while self.shutdown.run_until_cancelled(sleep(RETRY)).await.is_some() {
            let was_up = self.store.up_for().is_some_and(|up_for| up_for > live.began.elapsed());
            if was_up || self.store.release_job(live.attempt).await.is_ok() {
                return;
            }
        }
    }

    /// Waits out an outage.
    async fn end(&self, job: &Job, live: &Live, mut ended: Ended) {
        let mut timeouts = 0;
        loop {
            let error = match self.store.end_job(live.attempt, &ended).await {
                Ok(true) => break,
                Ok(false) => return tracing::warn!(job = %job.id, "the job is no longer this worker's"),
                Err(error) => error,
            };
            if self.store.up_for().is_some() {
                tracing::error!(job = %job.id, cause = error.cause(), "the job's end could not be stored");
                timeouts += 1;
            }
            let may_pass = matches!(error, StoreError::Unavailable(_)) && timeouts <= MOST_TIMEOUTS;
            if ended.model.is_some() && !may_pass {
                // A model that cannot be stored fails its job, which takes far less room to record.
                ended = failed(job, refusal_of(error));
            } else if self.shutdown.run_until_cancelled(sleep(RETRY)).await.is_none() {
                return;
            }
        }
        self.activity.count_ending(ended.status);
        let seconds = live.began.elapsed().as_secs_f64();
        tracing::info!(job = %job.id, status = ended.status.name(), seconds, "job ended");
    }

    async fn run(&self, job: &Job, live: &Arc<Live>) -> Result<Ended, StoreError> {
        let tables = Tables::of(&self.store, &job.request).await?;
        let (prepared, table) = tables.prepare(job.request.clone(), self.settings.job_memory).await?;
        let source = table.dataset.source();
        let load = move || prepared.load_features(&table).map(|features| (prepared, features));
        let (prepared, features) = blocking(load).await?;

        let (finish, finished) = oneshot::channel();
        let live = Arc::clone(live);
        let (child_program, used_by_children) = self.settings.child_program.metered();
        let meter = Arc::clone(&self.meter);
        let train = move || {
            lower_priority();
            let environment = Environment {
                observer: &*live,
                began: live.began,
                child_program: &child_program,
                keeps_reference: true,
            };
            let (trained, used) = meter.measure(|| prepared.train(features, environment));
            let processor_s = used.map(|used| (used + *used_by_children.lock()).as_micros() as f64 / 1e6);
            // Nobody listens after a shutdown.
            finish.send((trained, processor_s)).ok();
        };
        std::thread::Builder::new().name("job".into()).spawn(train).map_err(|error| {
            Refusal::new(ErrorCode::InternalError, format!("No thread could be started for the job: {error}."))
        })?;
        let (trained, processor_s) = finished.await.map_err(|_| panicked())?;
        Ok(with_model(job, source, trained?, processor_s))
    }
}
