//! The workers. Each claims a job, trains, stores the end, and starts again.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::{RwLock, oneshot};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::cpu_meter::CpuMeter;
use super::heartbeat::keep_lease;
use super::inputs::JobInputs;
use super::outcome::{Provenance, failed, panicked, to_refusal, with_model};
use super::priority::lower_priority;
use super::promotion;
use super::queue::Queue;
use super::running_job::RunningJob;
use crate::blocking::blocking;
use crate::child::ChildProgram;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::learn::request::PromoteRequest;
use crate::learn::{Environment, TestedRows};
use crate::record::{ModelRecord, Promotion, PromotionReason};
use crate::store::{Attempt, Job, JobOutcome, Notification, Status, StoreError};

/// The pause before another try when the store fails, as it does on a full disk.
const RETRY: Duration = Duration::from_millis(500);
/// A claim may fail, or lose to one that is then rolled back, so idle workers also poll.
const IDLE_POLL: Duration = Duration::from_secs(1);
/// A job fails after this many timeouts in storing its model, counted only while the database is up.
/// So many tries last longer than the store needs to notice any outage.
const MOST_TIMEOUTS: usize = 30;

/// The tasks end when, after a shutdown, every running job is back in the queue.
pub fn start_workers(queue: &Arc<Queue>, count: usize, child_program: ChildProgram) -> TaskTracker {
    let worker = Worker { queue: Arc::clone(queue), child_program, meter: Arc::default(), claiming: Arc::default() };
    let tasks = TaskTracker::new();
    for _ in 0..count {
        tasks.spawn(worker.clone().work());
    }
    tasks.close();
    tasks
}

#[derive(Clone)]
struct Worker {
    queue: Arc<Queue>,
    child_program: ChildProgram,
    meter: Arc<CpuMeter>,
    /// Each claim holds a read lock, so that a shutdown can wait for the claims that are under way.
    claiming: Arc<RwLock<()>>,
}

impl Worker {
    async fn work(self) {
        let Queue { store, tracker, shutdown, .. } = &*self.queue;
        while !shutdown.is_cancelled() {
            let mut changes = store.subscribe();
            match self.claim().await {
                Ok(Some(job)) => {
                    let running = tracker.begin(Attempt { job: job.id, number: job.attempts });
                    self.run_and_finish(&job, &running).await;
                    tracker.forget(running.attempt);
                    continue;
                }
                Err(error) if store.up_for().is_some() => {
                    tracing::error!(cause = error.cause(), "no job could be claimed");
                }
                Ok(None) | Err(_) => {}
            }
            shutdown.run_until_cancelled(timeout(IDLE_POLL, changes.wait_for(Notification::Queued))).await;
        }
    }

    /// No claim begins after a shutdown.
    async fn claim(&self) -> Result<Option<Job>, StoreError> {
        let _claiming = self.claiming.read().await;
        if self.queue.shutdown.is_cancelled() { Ok(None) } else { self.queue.store.claim_job().await }
    }

    /// Runs a job and stores its end, or puts it back in the queue at a shutdown.
    async fn run_and_finish(&self, job: &Job, running: &Arc<RunningJob>) {
        tracing::info!(job = %job.id, attempt = job.attempts, "job started");
        let trained = CancellationToken::new();
        let training = async {
            let _trained = trained.drop_guard_ref();
            self.queue.shutdown.run_until_cancelled(AssertUnwindSafe(self.run(job, running)).catch_unwind()).await
        };
        let (result, ()) = tokio::join!(training, keep_lease(&self.queue.store, running, &trained));
        let mut outcome = match result {
            Some(Ok(Ok(outcome))) => outcome,
            Some(Ok(Err(StoreError::Unavailable(cause)))) => {
                tracing::warn!(job = %job.id, cause, "the job's table did not load, so it will run again");
                return self.release_after_outage(running).await;
            }
            Some(Ok(Err(error))) => failed(job, to_refusal(error)),
            Some(Err(_)) => failed(job, panicked()),
            None => {
                running.cancel();
                // Wait for claims that began before the shutdown, or one of them could take this job again.
                drop(self.claiming.write().await);
                if let Err(error) = self.queue.store.release_job(running.attempt).await {
                    tracing::error!(job = %job.id, cause = error.cause(), "the job runs again after its lease");
                }
                return;
            }
        };
        outcome.events = running.events(0);
        self.end(job, running, outcome).await;
    }

    /// Requeues the job after an outage, which is not its fault. Otherwise its lease expires, which counts as an
    /// interruption.
    async fn release_after_outage(&self, running: &RunningJob) {
        while self.queue.shutdown.run_until_cancelled(sleep(RETRY)).await.is_some() {
            let was_up = self.queue.store.up_for().is_some_and(|up_for| up_for > running.began.elapsed());
            if was_up || self.queue.store.release_job(running.attempt).await.is_ok() {
                return;
            }
        }
    }

    /// Stores the job's outcome, and keeps retrying through an outage.
    async fn end(&self, job: &Job, running: &RunningJob, mut outcome: JobOutcome) {
        let mut timeouts = 0;
        loop {
            let error = match self.queue.store.end_job(running.attempt, &outcome).await {
                Ok(true) => break,
                Ok(false) => return tracing::warn!(job = %job.id, "the job is no longer this worker's"),
                Err(error) => error,
            };
            if self.queue.store.up_for().is_some() {
                tracing::error!(job = %job.id, cause = error.cause(), "the job's end could not be stored");
                timeouts += 1;
            }
            let is_transient = matches!(error, StoreError::Unavailable(_)) && timeouts <= MOST_TIMEOUTS;
            if outcome.model.is_some() && !is_transient {
                // A model that cannot be stored fails its job, which takes far less room to record.
                outcome = failed(job, to_refusal(error));
            } else if self.queue.shutdown.run_until_cancelled(sleep(RETRY)).await.is_none() {
                return;
            }
        }
        self.queue.tracker.count_outcome(outcome.status);
        let seconds = running.began.elapsed().as_secs_f64();
        tracing::info!(job = %job.id, status = outcome.status.name(), seconds, "job ended");
    }

    async fn run(&self, job: &Job, running: &Arc<RunningJob>) -> Result<JobOutcome, StoreError> {
        let inputs = JobInputs::load(&self.queue.store, &job.request).await?;
        let ranges = inputs.range_origin();
        let (prepared, table) = inputs.prepare(job.request.clone(), self.queue.job_memory).await?;
        let load = move || {
            let features = prepared.load_features(&table)?;
            let row_digest = prepared.row_digest(&table, &features)?;
            Ok::<_, StoreError>((prepared, features, Provenance { source: table.dataset.source(), row_digest, ranges }))
        };
        let (prepared, features, provenance) = blocking(load).await?;

        let (finish, finished) = oneshot::channel();
        let running = Arc::clone(running);
        let (child_program, used_by_children) = self.child_program.metered();
        let meter = Arc::clone(&self.meter);
        let train = move || {
            lower_priority();
            let environment = Environment {
                observer: &*running,
                began: running.began,
                child_program: &child_program,
                keeps_reference: true,
            };
            let (trained, used) = meter.measure(|| prepared.train(features, environment));
            let processor_s = used.map(|used| (used + *used_by_children.lock()).as_micros() as f64 / 1e6);
            // The receiver is gone after a shutdown.
            finish.send((trained, processor_s)).ok();
        };
        std::thread::Builder::new().name("job".into()).spawn(train).map_err(|error| {
            Refusal::new(ErrorCode::InternalError, format!("No thread could be started for the job: {error}."))
        })?;
        let (trained, processor_s) = finished.await.map_err(|_| panicked())?;
        let mut trained = trained?;
        let tested_rows = trained.tested_rows.take();
        let mut outcome = with_model(job, provenance, trained, processor_s);
        if let (Some(asked), Some(model), Status::Succeeded) = (&job.request.promote, &outcome.model, outcome.status) {
            outcome.summary.promotion = Some(self.decide_promotion(asked, model, tested_rows).await);
        }
        Ok(outcome)
    }

    /// It waits through an outage, so that the trained model is not lost to one.
    async fn decide_promotion(
        &self,
        asked: &PromoteRequest,
        model: &Arc<ModelRecord>,
        rows: Option<TestedRows>,
    ) -> Promotion {
        let Queue { store, job_memory, .. } = &*self.queue;
        let mut timeouts = 0;
        loop {
            match promotion::decide(store, asked, model, rows.clone(), *job_memory).await {
                Ok(promotion) => return promotion,
                Err(StoreError::Unavailable(_)) if timeouts < MOST_TIMEOUTS => sleep(RETRY).await,
                Err(error) => {
                    let detail = format!("The live model could not be read. {error}");
                    return Promotion::new(asked, PromotionReason::NotCompared, detail);
                }
            }
            timeouts += usize::from(store.up_for().is_some());
        }
    }
}
