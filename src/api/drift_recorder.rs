//! Drift counts of the rows that predict has scored. They are buffered in memory, so predict never waits for the store.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use uuid::Uuid;

use super::model_cache::ServedModel;
use crate::record::ModelId;
use crate::store::{Day, DayCounts, Store, StoreError};
use crate::validate::Distribution;

const FLUSH_INTERVAL: Duration = Duration::from_secs(2);
/// The most memory for the counts that are not stored yet. They pile up during an outage.
const MOST_BYTES: usize = 64 << 20;
const COUNTS_PER_TRANSACTION: usize = 64;

pub fn utc_day(time: Timestamp) -> Day {
    time.as_second().div_euclid(24 * 60 * 60)
}

pub struct DriftBuffer {
    store: Store,
    pending: Mutex<Pending>,
    /// Held during a flush, so that a reader of the counts can wait for it.
    flushing: tokio::sync::Mutex<()>,
    /// Rows that were not counted because the buffer was full.
    pub uncounted: Counter,
}

#[derive(Default)]
struct Pending {
    /// Sorted, so that every replica locks the counts' rows in the same order.
    counts: BTreeMap<(Uuid, Day), Distribution>,
    bytes: usize,
}

impl DriftBuffer {
    pub fn start(store: Store) -> Arc<Self> {
        let drift_buffer = Arc::new(Self {
            store,
            pending: Mutex::default(),
            flushing: Default::default(),
            uncounted: Counter::default(),
        });
        let own = Arc::clone(&drift_buffer);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(FLUSH_INTERVAL).await;
                if let Err(error) = own.flush().await {
                    tracing::debug!(cause = error.cause(), "the counts of drift wait in memory");
                }
            }
        });
        drift_buffer
    }

    /// Adds the counts of a request, once the whole of it has succeeded.
    pub fn count(&self, model: &ServedModel, request: &Distribution) {
        if request.rows == 0 {
            return;
        }
        let key = (model.id.0, utc_day(Timestamp::now()));
        let Pending { counts, bytes } = &mut *self.pending.lock();
        if !counts.contains_key(&key) {
            if *bytes >= MOST_BYTES {
                self.uncounted.inc_by(request.rows);
                return;
            }
            *bytes += model.slots.bytes();
        }
        counts.entry(key).or_default().add(request);
    }

    /// Writes the buffer to the store. Counts that fail stay buffered, and dropping this future loses none.
    pub async fn flush(self: &Arc<Self>) -> Result<(), StoreError> {
        let drift_buffer = Arc::clone(self);
        tokio::spawn(async move { drift_buffer.flush_all().await }).await.unwrap_or(Ok(()))
    }

    async fn flush_all(&self) -> Result<(), StoreError> {
        let _flushing = self.flushing.lock().await;
        let taken = std::mem::take(&mut *self.pending.lock()).counts.into_iter();
        let mut additions: Vec<_> =
            taken.map(|((model, day), distribution)| DayCounts { model: ModelId(model), day, distribution }).collect();
        while !additions.is_empty() {
            let first = additions.len().saturating_sub(COUNTS_PER_TRANSACTION);
            if let Err(error) = self.store.add_counts(&additions[first..]).await {
                let Pending { counts, bytes } = &mut *self.pending.lock();
                for DayCounts { model, day, distribution } in additions {
                    counts.entry((model.0, day)).or_default().add(&distribution);
                }
                *bytes = counts.values().map(|distribution| 8 * distribution.counts.len()).sum();
                return Err(error);
            }
            additions.truncate(first);
        }
        Ok(())
    }
}
