//! The workers. Each claims a job, trains, stores the end, and starts again.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::activity::Activity;
use super::live::Live;
use super::meter::Meter;
use super::prepare::Tables;
use super::priority::lower_priority;
use crate::blocking::blocking;
use crate::child::ChildProgram;
use crate::diagnostics::{ErrorCode, Refusal, Warning};
use crate::learn::{Environment, StopReason, Trained};
use crate::record::{ModelRecord, Source};
use crate::store::{Ended, Job, JobSummary, Status, Store, StoreError};

/// The pause before another try when the store fails, as it does on a full disk.
const RETRY: Duration = Duration::from_secs(1);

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
        let worker = Worker { store, settings, activity, meter: Arc::default(), shutdown };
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
    shutdown: CancellationToken,
}

impl Worker {
    async fn work(self) {
        while !self.shutdown.is_cancelled() {
            match self.claim().await {
                Ok(Some((job, live))) => {
                    // More may be waiting, and their wake-ups do not add up.
                    self.activity.submitted.notify_one();
                    self.activity.announce_change();
                    self.attend(&job, &live).await;
                    self.activity.running.lock().remove(&job.id);
                    self.activity.announce_change();
                }
                Ok(None) => drop(self.shutdown.run_until_cancelled(self.activity.submitted.notified()).await),
                Err(error) => {
                    tracing::error!(%error, "no job could be claimed");
                    self.shutdown.run_until_cancelled(tokio::time::sleep(RETRY)).await;
                }
            }
        }
    }

    async fn claim(&self) -> Result<Option<(Job, Arc<Live>)>, StoreError> {
        let _claiming = self.activity.claiming.lock().await;
        let Some(job) = self.store.claim_job().await? else { return Ok(None) };
        let live = Arc::new(Live::new(job.attempts));
        self.activity.running.lock().insert(job.id, Arc::clone(&live));
        Ok(Some((job, live)))
    }

    /// Runs a job and stores its end, or puts it back in the queue at a shutdown.
    async fn attend(&self, job: &Job, live: &Arc<Live>) {
        tracing::info!(job = %job.id, attempt = job.attempts, "job started");
        let running = AssertUnwindSafe(self.run(job, live)).catch_unwind();
        let Some(outcome) = self.shutdown.run_until_cancelled(running).await else {
            live.cancel();
            if let Err(error) = self.store.requeue_job(job.id).await {
                tracing::error!(job = %job.id, %error, "the job is left for the next start to recover");
            }
            return;
        };
        let mut ended = outcome.unwrap_or_else(|_| Err(panicked())).unwrap_or_else(|error| failed(job, error));
        ended.events = live.events(0, usize::MAX);
        // A model that cannot be stored fails its job, which takes far less room to record.
        while let Err(error) = self.store.end_job(job.id, &ended).await {
            tracing::error!(job = %job.id, %error, "the job's end could not be stored");
            if ended.model.is_some() {
                ended = failed(job, refusal_of(error));
            } else if self.shutdown.run_until_cancelled(tokio::time::sleep(RETRY)).await.is_none() {
                return;
            }
        }
        self.activity.count_ending(ended.status);
        let seconds = live.began.elapsed().as_secs_f64();
        tracing::info!(job = %job.id, status = ended.status.name(), seconds, "job ended");
    }

    async fn run(&self, job: &Job, live: &Arc<Live>) -> Result<Ended, Refusal> {
        let tables = Tables::of(&self.store, &job.request).await.map_err(refusal_of)?;
        let (prepared, table) =
            tables.prepare(job.request.clone(), self.settings.job_memory).await.map_err(refusal_of)?;
        let summary = &table.dataset.summary;
        let source = Source { sha256: summary.sha256.clone(), name: summary.name.clone() };
        let load = move || prepared.load_features(&table).map(|features| (prepared, features));
        let (prepared, features) = blocking(load).await.map_err(refusal_of)?;

        let (finish, finished) = oneshot::channel();
        let live = Arc::clone(live);
        let (child_program, used_by_children) = self.settings.child_program.metered();
        let meter = Arc::clone(&self.meter);
        let train = move || {
            lower_priority();
            let environment = Environment { observer: &*live, began: live.began, child_program: &child_program };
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

fn short_of_processor(trained: &Trained, processor_s: f64) -> Option<Warning> {
    let elapsed_s = trained.progress.elapsed_s;
    let message = format!(
        "The job ran out of time after {elapsed_s:.2} s, in which it trained for only {processor_s:.2} s of one core. \
         Raise `time_limit_s`, or train when the machine is less busy."
    );
    let was_starved = trained.stop_reason == StopReason::TimeLimit && elapsed_s >= 1.0 && processor_s < elapsed_s / 2.0;
    was_starved.then(|| Warning::new("short_of_processor", message))
}

fn with_model(job: &Job, source: Source, mut trained: Trained, processor_s: Option<f64>) -> Ended {
    trained.warnings.extend(processor_s.and_then(|processor_s| short_of_processor(&trained, processor_s)));
    let model = ModelRecord::trained(&trained, Some(job.id), job.request.clone(), source);
    Ended {
        status: if trained.stop_reason == StopReason::Cancelled { Status::Cancelled } else { Status::Succeeded },
        summary: JobSummary {
            stop_reason: Some(trained.stop_reason),
            model_id: Some(model.id),
            error: None,
            warnings: trained.warnings,
            progress: Some(trained.progress),
            metrics: Some(trained.metrics),
            processor_s,
        },
        model: Some(model),
        evidence: trained.evidence,
        held_out: trained.held_out,
        events: Vec::new(),
    }
}

fn failed(job: &Job, error: Refusal) -> Ended {
    Ended {
        status: Status::Failed,
        summary: JobSummary { error: Some(error), ..job.summary.clone() },
        model: None,
        evidence: None,
        held_out: None,
        events: Vec::new(),
    }
}

fn refusal_of(error: StoreError) -> Refusal {
    match error.code() {
        code @ ErrorCode::InternalError => Refusal::new(code, format!("The store failed: {error}")),
        code => Refusal::new(code, error.to_string()),
    }
}

fn panicked() -> Refusal {
    Refusal::new(ErrorCode::InternalError, "Training hit a fault in hyperplain. The server's log has the details.")
}
