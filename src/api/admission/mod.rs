//! A fixed number of places. When all are taken, the client that has lagged longest loses its own.

mod peer;
mod permit;
mod pools;

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::problem::{Problem, Reply};
use crate::diagnostics::ErrorCode;

pub use peer::{Caller, IDLE_GRACE, Peer, TRANSFER_GRACE};
pub use permit::Turn;
pub use pools::AdmissionPools;

const LOOK_AGAIN: Duration = Duration::from_millis(25);
/// A dismissed client's place is free well within this.
const TIME_TO_LEAVE: Duration = Duration::from_millis(750);

type Holders = Arc<Mutex<HashMap<u64, Arc<Peer>>>>;

pub struct Places {
    free: Arc<Semaphore>,
    holders: Holders,
    taken: AtomicU64,
    /// How long one waits if no holder lags.
    patience: Duration,
}

/// It is free again when this is dropped.
pub struct Place {
    number: u64,
    holders: Holders,
    _permit: OwnedSemaphorePermit,
}

impl Places {
    pub fn new(count: usize, patience: Duration) -> Self {
        Self { free: Arc::new(Semaphore::new(count)), holders: Arc::default(), taken: AtomicU64::new(0), patience }
    }

    /// For a request, which may lose its connection to others while it waits.
    pub async fn take_for_request(&self, peer: &Arc<Peer>) -> Reply<Place> {
        let _waiting = peer.waiting(TRANSFER_GRACE);
        let place = tokio::select! {
            biased;
            place = self.take(peer) => place,
            () = peer.dismissed.cancelled() => None,
        };
        place.ok_or_else(|| {
            Problem::new(ErrorCode::TooManyRequests, "The server is busy with other large requests. Try again shortly.")
        })
    }

    pub async fn take(&self, peer: &Arc<Peer>) -> Option<Place> {
        let permit = match Arc::clone(&self.free).try_acquire_owned() {
            Ok(permit) => permit,
            Err(_) => self.wait().await?,
        };
        let number = self.taken.fetch_add(1, Relaxed);
        self.holders.lock().insert(number, Arc::clone(peer));
        Some(Place { number, holders: Arc::clone(&self.holders), _permit: permit })
    }

    async fn wait(&self) -> Option<OwnedSemaphorePermit> {
        let began = Instant::now();
        let mut in_line = pin!(Arc::clone(&self.free).acquire_owned());
        loop {
            let pause = match self.dismiss_laggard() {
                true => TIME_TO_LEAVE,
                false if began.elapsed() >= self.patience => return None,
                false => LOOK_AGAIN,
            };
            if let Ok(permit) = timeout(pause, &mut in_line).await {
                return permit.ok();
            }
        }
    }

    /// Returns whether there was one.
    fn dismiss_laggard(&self) -> bool {
        let now = Instant::now();
        let holders = self.holders.lock();
        let lagging = holders.values().filter_map(|peer| Some((peer.lagging_since(now)?, peer)));
        lagging.min_by_key(|(since, _)| *since).inspect(|(_, peer)| peer.dismissed.cancel()).is_some()
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.holders.lock().remove(&self.number);
    }
}
