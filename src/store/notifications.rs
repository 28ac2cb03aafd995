//! Word of a change, which reaches every replica once the change is committed.

use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, broadcast, watch};

use crate::record::{JobId, ModelId};

/// Jobs share so many channels, so that a change wakes few of those who wait for other jobs.
const JOB_CHANNELS: usize = 256;

/// Replicas of two versions exchange these, so a spelling must not change.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// A job waits for a worker.
    Queued,
    /// It has started, ended or gone.
    Job(JobId),
    Stale(Stale),
}

/// What a cache may no longer trust.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stale {
    Alias(String),
    /// It was deleted.
    Model(ModelId),
    /// Notices were missed.
    Everything,
}

pub struct Notices {
    /// Wakes one idle worker.
    pub queued: Notify,
    jobs: [watch::Sender<()>; JOB_CHANNELS],
    stale: broadcast::Sender<Stale>,
}

impl Notices {
    pub(super) fn new() -> Self {
        Self {
            queued: Notify::new(),
            jobs: std::array::from_fn(|_| watch::Sender::default()),
            stale: broadcast::Sender::new(1024),
        }
    }

    /// To this process alone.
    pub fn deliver(&self, notice: Notice) {
        match notice {
            Notice::Queued => self.queued.notify_one(),
            Notice::Job(id) => self.channel_of(id).send_replace(()),
            Notice::Stale(stale) => {
                if matches!(stale, Stale::Everything) {
                    self.queued.notify_one();
                    self.jobs.iter().for_each(|channel| channel.send_replace(()));
                }
                // It fails if nobody keeps a cache.
                self.stale.send(stale).ok();
            }
        }
    }

    fn channel_of(&self, id: JobId) -> &watch::Sender<()> {
        &self.jobs[id.0.as_u128() as usize % JOB_CHANNELS]
    }

    pub fn of_job(&self, id: JobId) -> watch::Receiver<()> {
        self.channel_of(id).subscribe()
    }

    pub fn of_caches(&self) -> broadcast::Receiver<Stale> {
        self.stale.subscribe()
    }
}
