//! Periodic work on every replica: it requeues jobs whose leases expired, and removes old and deleted data.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::sleep;

use super::queue::Queue;
use super::tracker::JobTracker;
use crate::record::spell_time;
use crate::store::{Store, StoreError};

const LONGEST_TICK: Duration = Duration::from_secs(5);
const SHORTEST_SWEEP: Duration = Duration::from_millis(100);
const LONGEST_SWEEP: Duration = Duration::from_secs(60);

/// How long jobs and datasets are kept. None is for ever.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// Counted from the job's end.
    pub jobs: Option<Duration>,
    pub datasets: Option<Duration>,
}

/// Runs until it is dropped.
pub async fn run_maintenance(queue: Arc<Queue>, retention: Retention) {
    tokio::join!(recover(&queue.store, &queue.tracker), clean_up(&queue.store), sweep(&queue.store, retention));
}

/// Waits a tick, and until the database has been up for a whole lease. An outage expires every lease, so the workers
/// must first get time to renew theirs.
async fn wait_for_stable_store(store: &Store) {
    loop {
        sleep(LONGEST_TICK.min(store.lease / 3)).await;
        if store.up_for().is_some_and(|up_for| up_for >= store.lease) {
            return;
        }
    }
}

async fn recover(store: &Store, tracker: &JobTracker) {
    loop {
        wait_for_stable_store(store).await;
        match store.recover_jobs(&tracker.attempts()).await {
            Ok(statuses) => statuses.into_iter().for_each(|status| {
                tracker.count_outcome(status);
                tracing::warn!(status = status.name(), "a job was taken back from a silent worker");
            }),
            Err(error) => tracing::warn!(cause = error.cause(), "the leases could not be checked"),
        }
    }
}

async fn clean_up(store: &Store) {
    loop {
        wait_for_stable_store(store).await;
        store.clean_up().await;
    }
}

async fn sweep(store: &Store, retention: Retention) {
    let Some(shortest) = retention.jobs.into_iter().chain(retention.datasets).min() else { return };
    loop {
        sleep((shortest / 2).clamp(SHORTEST_SWEEP, LONGEST_SWEEP)).await;
        match remove_old(store, retention).await {
            Ok([0, 0]) => {}
            Ok([jobs, datasets]) => tracing::info!(jobs, datasets, "old jobs and datasets were removed"),
            Err(error) => tracing::warn!(cause = error.cause(), "old jobs and datasets could not be removed"),
        }
    }
}

async fn remove_old(store: &Store, retention: Retention) -> Result<[usize; 2], StoreError> {
    let before = |age: Option<Duration>| Timestamp::now().checked_sub(age?).ok().map(spell_time);
    let mut removed = [0; 2];
    if let Some(time) = before(retention.jobs) {
        removed[0] = store.remove_jobs_before(&time).await?;
    }
    if let Some(time) = before(retention.datasets) {
        removed[1] = store.remove_datasets_before(&time).await?;
    }
    Ok(removed)
}
