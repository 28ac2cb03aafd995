//! The gauges of /metrics that come from the store, and so are the same on every replica.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use itertools::Itertools;
use jiff::Timestamp;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use tokio::time::timeout;

use super::drift_reference::find_reference;
use crate::api::app::SharedApp;
use crate::api::drift_recorder::utc_day;
use crate::api::model_cache::ServedModel;
use crate::store::{Day, Status, StoreError};
use crate::validate::Distribution;

/// For the job counts, and again for the drift gauges. Prometheus gives up on a scrape after ten seconds.
const STORE_TIMEOUT: Duration = Duration::from_secs(3);
const REFERENCE_RETRY: Duration = Duration::from_secs(300);
const MOST_ALIASES: usize = 100;
/// Each model reports only this many columns: those that have drifted most.
const MOST_COLUMNS: usize = 50;

type Gauges = Family<Vec<(&'static str, String)>, Gauge<f64, AtomicU64>>;

/// What the store does not give in time is left out, so that a scrape works in an outage too.
pub async fn register(app: &SharedApp, registry: &mut Registry) {
    let counts =
        async { tokio::try_join!(app.store.count_jobs(Status::Queued), app.store.count_jobs(Status::Running)) };
    let counts = timeout(STORE_TIMEOUT, counts).await.ok().and_then(Result::ok);
    registry.register("database_up", "Whether the database answers", ConstGauge::new(i64::from(counts.is_some())));
    registry.register(
        "drift_uncounted_rows",
        "Rows that drift had no room to count",
        app.drift_buffer.uncounted.clone(),
    );
    let Some((queued, running)) = counts else { return };
    registry.register("jobs_queued", "Jobs waiting for a worker", ConstGauge::new(queued as i64));
    let unfinished = ConstGauge::new((queued + running) as i64);
    registry.register("jobs_unfinished", "Jobs queued or running, on all replicas", unfinished);
    let drift = DriftGauges::default();
    if !matches!(timeout(STORE_TIMEOUT, drift.fill(app)).await, Ok(Ok(()))) {
        tracing::warn!("some gauges of drift were left out of a scrape");
    }
    registry.register("drift_rows", "Rows that an aliased model has scored of late", drift.rows);
    registry.register("drift_score_psi", "PSI of those rows' scores", drift.scores);
    registry.register("drift_column_psi", "PSI of a column in those rows", drift.columns);
}

#[derive(Default)]
struct DriftGauges {
    rows: Gauges,
    scores: Gauges,
    columns: Gauges,
}

impl DriftGauges {
    async fn fill(&self, app: &SharedApp) -> Result<(), StoreError> {
        app.drift_buffer.flush().await.ok();
        let today = utc_day(Timestamp::now());
        let first = today - Day::from(app.settings.drift_days) + 1;
        for (alias, id) in app.store.aliases_in_use(first, MOST_ALIASES).await? {
            let model = app.model_cache.get(id).await?;
            let mut seen = Distribution::default();
            app.store.for_each_day(id, first..=today, |_, day_counts| seen.add(&day_counts)).await?;
            let labels = vec![("alias", alias), ("model_id", id.to_string())];
            self.rows.get_or_create(&labels).set(seen.rows as f64);
            match app.store.reference(id).await? {
                Some(reference) => self.compare(&model, &labels, &seen, &reference.distribution),
                None => build_reference_later(app, model),
            }
        }
        Ok(())
    }

    fn compare(
        &self,
        model: &ServedModel,
        labels: &[(&'static str, String)],
        seen: &Distribution,
        expected: &Distribution,
    ) {
        if let Some(psi) = model.slots.score_drift(&model.definition, seen, expected).psi {
            self.scores.get_or_create(&labels.to_vec()).set(psi);
        }
        let columns = model.slots.column_drifts(&model.definition, seen, expected).into_iter();
        let columns = columns.filter_map(|column| Some((column.psi?, column.name)));
        for (psi, name) in columns.k_largest_by(MOST_COLUMNS, |one, other| one.0.total_cmp(&other.0)) {
            self.columns.get_or_create(&[labels, &[("column", name)]].concat()).set(psi);
        }
    }
}

/// Builds a missing reference in the background, for a later scrape. It may read a whole table, so it is seldom
/// retried.
fn build_reference_later(app: &SharedApp, model: Arc<ServedModel>) {
    let mut attempts = app.reference_attempts.lock();
    attempts.retain(|_, when| when.elapsed() < REFERENCE_RETRY);
    if let Entry::Vacant(entry) = attempts.entry(model.id) {
        entry.insert(Instant::now());
        let app = Arc::clone(app);
        tokio::spawn(async move { find_reference(&app, &Arc::default(), &model).await.ok() });
    }
}
