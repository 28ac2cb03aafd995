//! The state that every handler shares.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::admission::AdmissionPools;
use super::drift_recorder::DriftBuffer;
use super::middleware::access::Access;
use super::middleware::telemetry::Telemetry;
use super::model_cache::{ModelCache, ServedModel};
use super::problem::{ApiResult, Problem};
use crate::child::ChildProgram;
use crate::jobs::Queue;
use crate::model::Scores;
use crate::record::ModelId;
use crate::store::Store;
use crate::table::Limits;
use crate::validate::{Distribution, SlotHits};

/// The two phases of a shutdown.
#[derive(Clone, Default)]
pub struct ShutdownTokens {
    /// Cancelled first: /readyz answers 503, and all other routes still work.
    pub draining: CancellationToken,
    pub shutdown: CancellationToken,
}

#[derive(Clone)]
pub struct Settings {
    pub access: Access,
    pub limits: Limits,
    pub child_program: ChildProgram,
    /// The most large uploads at once. Large requests of other kinds have the same limit, in a pool of their own.
    pub max_uploads: usize,
    pub model_cache_bytes: usize,
    /// The longest that a client may leave a request or a reply waiting.
    pub client_timeout: Duration,
    pub max_connections: usize,
    /// An evaluation that may need more bytes than this is refused.
    pub job_memory: u64,
    pub counts_drift: bool,
    /// How many days, up to today, the drift gauges cover.
    pub drift_days: u16,
}

pub struct App {
    pub(super) store: Store,
    pub(super) queue: Arc<Queue>,
    pub(super) settings: Settings,
    pub(super) model_cache: Arc<ModelCache>,
    pub(super) drift_buffer: Arc<DriftBuffer>,
    /// When /metrics last tried to build each model's missing drift reference.
    pub(super) reference_attempts: Mutex<HashMap<ModelId, Instant>>,
    pub(super) telemetry: Arc<Telemetry>,
    pub(super) admission: AdmissionPools,
    pub(super) draining: CancellationToken,
    pub(super) shutdown: CancellationToken,
}

pub type SharedApp = Arc<App>;
pub type State = axum::extract::State<SharedApp>;

impl App {
    pub fn new(store: Store, queue: Arc<Queue>, settings: Settings, stopping: ShutdownTokens) -> SharedApp {
        Arc::new(Self {
            model_cache: ModelCache::new(store.clone(), settings.model_cache_bytes),
            drift_buffer: DriftBuffer::start(store.clone()),
            reference_attempts: Mutex::default(),
            telemetry: Arc::new(Telemetry::new()),
            admission: AdmissionPools::new(settings.max_uploads, settings.client_timeout),
            draining: stopping.draining,
            store,
            queue,
            settings,
            shutdown: stopping.shutdown,
        })
    }

    /// The drift slots that these rows fall in, or none with `--no-drift`.
    pub(super) fn drift_hits(&self, model: &ServedModel, scores: &Scores) -> SlotHits {
        if self.settings.counts_drift { model.slots.hits(&model.definition, scores) } else { SlotHits::default() }
    }

    pub(super) fn count_predictions(&self, model: &ServedModel, rows: usize, request: &Distribution) {
        self.telemetry.predictions.inc_by(rows as u64);
        self.drift_buffer.count(model, request);
    }

    /// Stores the drift counts that are still in memory.
    pub async fn flush(&self) {
        if let Err(error) = self.drift_buffer.flush().await {
            tracing::warn!(cause = error.cause(), "the latest counts of drift are lost");
        }
    }
}

/// Runs a write in a task of its own. A handler is dropped at any await if its client disconnects, and the task is not.
pub async fn run_to_completion<T: Send + 'static>(
    change: impl Future<Output = ApiResult<T>> + Send + 'static,
) -> ApiResult<T> {
    tokio::spawn(change).await.unwrap_or_else(|error| Err(Problem::internal(&error)))
}
