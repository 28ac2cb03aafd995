//! The heartbeat of a running job. It renews the lease, stores the progress, and learns whether the job was cancelled.

use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::running_job::{MOST_EVENTS, RunningJob};
use super::tracker::JobTracker;
use crate::store::{Heartbeat, LeaseStatus, Store};

/// On a shared store, other replicas see a job's progress with about this delay.
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);

/// Renews the lease until `trained` is cancelled. A write is never abandoned, so none can land after the job's end.
pub async fn keep_lease(store: &Store, tracker: &JobTracker, running: &RunningJob, trained: &CancellationToken) {
    let interval = if store.is_shared() { HEARTBEAT_INTERVAL.min(store.lease / 4) } else { store.lease / 4 };
    let (mut last_sent, mut stored) = (0, 0);
    while trained.run_until_cancelled(sleep(interval)).await.is_some() {
        let replaces = stored > MOST_EVENTS;
        let heartbeat = match store.is_shared() {
            true => {
                let events = running.events(if replaces { 0 } else { last_sent }, usize::MAX);
                Heartbeat { progress: running.latest(), events, replaces }
            }
            false => Heartbeat::default(),
        };
        match store.renew(running.attempt, &heartbeat).await {
            Ok(LeaseStatus::Lost) => {
                running.cancel();
                return tracker.forget(running.attempt);
            }
            Ok(status) => {
                if status == LeaseStatus::Cancelled {
                    running.cancel();
                }
                last_sent = heartbeat.events.last().map_or(last_sent, |event| event.seq);
                stored = if replaces { 0 } else { stored + heartbeat.events.len() };
            }
            Err(error) => {
                tracing::debug!(job = %running.attempt.job, cause = error.cause(), "the lease was not renewed")
            }
        }
    }
}
