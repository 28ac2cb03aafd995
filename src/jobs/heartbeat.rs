//! The heartbeat of a running job. It renews the lease, stores the progress, and learns whether the job was cancelled.

use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::running_job::{MOST_EVENTS, RunningJob};
use crate::store::{Heartbeat, LeaseStatus, Store};

/// Clients see a job's progress with about this delay.
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);

/// Renews the lease until `trained` is cancelled. A write is never abandoned, so none can land after the job's end.
pub async fn keep_lease(store: &Store, running: &RunningJob, trained: &CancellationToken) {
    let (mut last_sent, mut stored) = (0, 0);
    while trained.run_until_cancelled(sleep(HEARTBEAT_INTERVAL)).await.is_some() {
        let replaces = stored > MOST_EVENTS;
        let events = running.events(if replaces { 0 } else { last_sent });
        let heartbeat = Heartbeat { progress: running.latest(), events, replaces };
        match store.renew(running.attempt, &heartbeat).await {
            Ok(LeaseStatus::Lost) => return running.cancel(),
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
