//! The counts of what predict has scored, from a reply to the store. They pass through memory, so predict never waits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use uuid::Uuid;

use super::model_cache::ServedModel;
use crate::model::Scores;
use crate::record::ModelId;
use crate::store::{Day, DayCounts, Store, StoreError};
use crate::validate::{Distribution, Sightings};

const STORED_EVERY: Duration = Duration::from_secs(2);
/// Of the counts that wait for the store, as they do in an outage.
const MOST_BYTES: usize = 64 << 20;
const COUNTS_PER_TRANSACTION: usize = 64;
/// A reply with more turns its sightings into counts.
const MOST_SIGHTINGS: usize = 4096;

pub fn day_of(time: Timestamp) -> Day {
    time.as_second().div_euclid(24 * 60 * 60)
}

/// The rows of one reply, which count only once it is whole.
#[derive(Default)]
pub struct Seen {
    latest: Sightings,
    earlier: Distribution,
}

/// Notes the rows of a reply, if drift is counted.
#[derive(Clone, Copy)]
pub struct Witness<'a>(pub Option<&'a ServedModel>);

impl Witness<'_> {
    pub fn sight(self, scores: &Scores) -> Sightings {
        self.0.map(|model| model.slots.sight(&model.definition, scores)).unwrap_or_default()
    }

    pub fn note(self, seen: &mut Seen, sightings: Sightings) {
        match self.0 {
            Some(_) if seen.latest.rows == 0 && sightings.slots.len() <= MOST_SIGHTINGS => seen.latest = sightings,
            Some(model) => seen.earlier.add_sightings(&model.slots, &sightings),
            None => {}
        }
    }
}

pub struct Traffic {
    store: Store,
    waiting: Mutex<Waiting>,
    /// Held while counts are on their way, so that a reader can wait for them.
    storing: tokio::sync::Mutex<()>,
    /// Rows that found no room.
    pub uncounted: Counter,
}

#[derive(Default)]
struct Waiting {
    /// In the order in which every replica stores them.
    counts: BTreeMap<(Uuid, Day), Distribution>,
    bytes: usize,
}

impl Traffic {
    pub fn start(store: Store) -> Arc<Self> {
        let traffic = Arc::new(Self {
            store,
            waiting: Mutex::default(),
            storing: Default::default(),
            uncounted: Counter::default(),
        });
        let own = Arc::clone(&traffic);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(STORED_EVERY).await;
                if let Err(error) = own.store().await {
                    tracing::debug!(cause = error.cause(), "the counts of drift wait in memory");
                }
            }
        });
        traffic
    }

    pub fn count(&self, model: &ServedModel, seen: &Seen) {
        let rows = seen.latest.rows + seen.earlier.rows;
        if rows == 0 {
            return;
        }
        let key = (model.id.0, day_of(Timestamp::now()));
        let Waiting { counts, bytes } = &mut *self.waiting.lock();
        if !counts.contains_key(&key) {
            if *bytes >= MOST_BYTES {
                self.uncounted.inc_by(rows);
                return;
            }
            *bytes += model.slots.bytes();
        }
        let distribution = counts.entry(key).or_default();
        distribution.add_sightings(&model.slots, &seen.latest);
        distribution.add(&seen.earlier);
    }

    /// Adds what waits to the store. What fails goes on waiting, and a caller that gives up loses nothing.
    pub async fn store(self: &Arc<Self>) -> Result<(), StoreError> {
        let traffic = Arc::clone(self);
        tokio::spawn(async move { traffic.store_all().await }).await.unwrap_or(Ok(()))
    }

    async fn store_all(&self) -> Result<(), StoreError> {
        let _storing = self.storing.lock().await;
        let taken = std::mem::take(&mut *self.waiting.lock()).counts.into_iter();
        let mut additions: Vec<_> =
            taken.map(|((model, day), distribution)| DayCounts { model: ModelId(model), day, distribution }).collect();
        while !additions.is_empty() {
            let first = additions.len().saturating_sub(COUNTS_PER_TRANSACTION);
            if let Err(error) = self.store.add_counts(&additions[first..]).await {
                let Waiting { counts, bytes } = &mut *self.waiting.lock();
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
