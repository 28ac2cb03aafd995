//! What every handler shares.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::admission::AdmissionPools;
use super::drift_recorder::{Seen, Traffic, Witness};
use super::middleware::access::Access;
use super::middleware::telemetry::Telemetry;
use super::model_cache::{Catalog, ServedModel};
use super::problem::{Problem, Reply};
use crate::child::ChildProgram;
use crate::jobs::Queue;
use crate::record::ModelId;
use crate::store::Store;
use crate::table::Limits;

/// The two steps of a stop.
#[derive(Clone, Default)]
pub struct Stopping {
    /// /readyz says so, and all else goes on.
    pub announced: CancellationToken,
    pub shutdown: CancellationToken,
}

#[derive(Clone)]
pub struct Settings {
    pub access: Access,
    pub limits: Limits,
    pub child_program: ChildProgram,
    /// Uploads at once, and as many large requests of other kinds.
    pub max_uploads: usize,
    pub model_cache_bytes: usize,
    /// The longest that a client may leave a request or a reply waiting.
    pub client_timeout: Duration,
    pub max_connections: usize,
    /// An evaluation that may need more bytes than this is refused.
    pub job_memory: u64,
    pub counts_drift: bool,
    /// Those that the gauges of drift cover, up to today.
    pub drift_days: u16,
}

pub struct App {
    pub(super) store: Store,
    pub(super) queue: Queue,
    pub(super) settings: Settings,
    pub(super) catalog: Arc<Catalog>,
    pub(super) traffic: Arc<Traffic>,
    /// When /metrics last had a model's reference sought.
    pub(super) references_sought: Mutex<HashMap<ModelId, Instant>>,
    pub(super) telemetry: Arc<Telemetry>,
    pub(super) admission: AdmissionPools,
    pub(super) stop_announced: CancellationToken,
    pub(super) shutdown: CancellationToken,
}

pub type Shared = Arc<App>;
pub type State = axum::extract::State<Shared>;

impl App {
    pub fn new(store: Store, queue: Queue, settings: Settings, stopping: Stopping) -> Shared {
        Arc::new(Self {
            catalog: Catalog::new(store.clone(), settings.model_cache_bytes),
            traffic: Traffic::start(store.clone()),
            references_sought: Mutex::default(),
            telemetry: Arc::new(Telemetry::new()),
            admission: AdmissionPools::new(settings.max_uploads, settings.client_timeout),
            stop_announced: stopping.announced,
            store,
            queue,
            settings,
            shutdown: stopping.shutdown,
        })
    }

    pub(super) fn witness<'a>(&self, model: &'a ServedModel) -> Witness<'a> {
        Witness(self.settings.counts_drift.then_some(model))
    }

    pub(super) fn count_predictions(&self, model: &ServedModel, rows: usize, seen: &Seen) {
        self.telemetry.count_predictions(rows);
        self.traffic.count(model, seen);
    }

    /// Stores what is still in memory.
    pub async fn wind_down(&self) {
        if let Err(error) = self.traffic.store().await {
            tracing::warn!(cause = error.cause(), "the latest counts of drift are lost");
        }
    }
}

/// Runs a change to its end even if the client hangs up, which drops the handler at any await.
pub async fn to_the_end<T: Send + 'static>(change: impl Future<Output = Reply<T>> + Send + 'static) -> Reply<T> {
    tokio::spawn(change).await.unwrap_or_else(|error| Err(Problem::internal(&error)))
}
