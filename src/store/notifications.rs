//! Notifications of changes, which reach every replica once the change is committed.

use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, broadcast, watch};

use crate::record::{JobId, ModelId};

/// Jobs are spread over this many channels, so that a change to one wakes few clients that wait for others.
const JOB_CHANNELS: usize = 256;

/// Replicas of two versions exchange these, so a spelling must not change.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notification {
    /// A job waits for a worker.
    Queued,
    /// The job has started, ended or been deleted.
    Job(JobId),
    Stale(Invalidation),
}

/// What a cache must drop or read again.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Invalidation {
    Alias(String),
    /// The model was deleted.
    Model(ModelId),
    /// Notifications may have been missed.
    Everything,
}

pub struct Notifier {
    /// Wakes one idle worker.
    pub queued: Notify,
    jobs: [watch::Sender<()>; JOB_CHANNELS],
    stale: broadcast::Sender<Invalidation>,
}

impl Notifier {
    pub(super) fn new() -> Self {
        Self {
            queued: Notify::new(),
            jobs: std::array::from_fn(|_| watch::Sender::default()),
            stale: broadcast::Sender::new(1024),
        }
    }

    /// Delivers to this process only. `Transaction::announce` reaches every replica.
    pub fn deliver(&self, notification: Notification) {
        match notification {
            Notification::Queued => self.queued.notify_one(),
            Notification::Job(id) => self.job_channel(id).send_replace(()),
            Notification::Stale(stale) => {
                if matches!(stale, Invalidation::Everything) {
                    self.queued.notify_one();
                    self.jobs.iter().for_each(|channel| channel.send_replace(()));
                }
                // Sending fails only if no cache has subscribed.
                self.stale.send(stale).ok();
            }
        }
    }

    fn job_channel(&self, id: JobId) -> &watch::Sender<()> {
        &self.jobs[id.0.as_u128() as usize % JOB_CHANNELS]
    }

    pub fn subscribe_to_job(&self, id: JobId) -> watch::Receiver<()> {
        self.job_channel(id).subscribe()
    }

    pub fn subscribe_to_invalidations(&self) -> broadcast::Receiver<Invalidation> {
        self.stale.subscribe()
    }
}
