//! Notifications of changes, which reach every replica once the change is committed.

use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;

use crate::record::{JobId, ModelId};

/// Replicas of two versions exchange these, so a spelling must not change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notification {
    /// A job waits for a worker.
    Queued,
    /// The job has ended or been deleted.
    Job(JobId),
    Stale(Invalidation),
}

impl Notification {
    pub(super) const MISSED: Self = Self::Stale(Invalidation::Everything);
}

/// What a cache must drop or read again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Invalidation {
    Alias(String),
    /// The model was deleted or renamed.
    Model(ModelId),
    /// Notifications may have been missed.
    Everything,
}

/// Passes each notification to all subscribers in this process. `Transaction::announce` reaches every replica.
pub type Notifier = broadcast::Sender<Notification>;

/// The notifications since it was made.
pub struct Subscription(pub(super) broadcast::Receiver<Notification>);

impl Subscription {
    pub async fn next(&mut self) -> Notification {
        // Each subscriber holds the store, and with it the sender. So an error can only mean missed notifications.
        self.0.recv().await.unwrap_or(Notification::MISSED)
    }

    /// Waits until this notification comes, or may have been missed.
    pub async fn wait_for(&mut self, wanted: Notification) {
        while ![&wanted, &Notification::MISSED].contains(&&self.next().await) {}
    }
}
