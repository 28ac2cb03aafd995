//! Admission control: limits on how many connections and requests hold memory at once.
//!
//! An [`Admission`] is a pool with a fixed number of reservations. When all are taken, the client that has lagged
//! longest is evicted, so that slow clients cannot lock out the others.

mod peer;
mod permit;
mod pools;

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use slab::Slab;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::problem::{ApiResult, Problem};
use crate::diagnostics::ErrorCode;

pub use peer::{Caller, IDLE_GRACE, Peer, TRANSFER_GRACE};
pub use permit::Permit;
pub use pools::AdmissionPools;

const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// An evicted client releases its reservation well within this time.
const EVICTION_WAIT: Duration = Duration::from_millis(750);

type Holders = Arc<Mutex<Slab<Arc<Peer>>>>;

pub struct Admission {
    free: Arc<Semaphore>,
    holders: Holders,
    /// How long a client waits for a reservation while no holder can be evicted.
    max_wait: Duration,
}

/// A share of a pool, which is released when this is dropped.
pub struct Reservation {
    key: usize,
    holders: Holders,
    _permit: OwnedSemaphorePermit,
}

impl Admission {
    pub fn new(count: usize, max_wait: Duration) -> Self {
        Self { free: Arc::new(Semaphore::new(count)), holders: Arc::default(), max_wait }
    }

    /// Reserves for a request, or fails with a 429. The request's own connection may be evicted while it waits.
    pub async fn reserve_for_request(&self, peer: &Arc<Peer>) -> ApiResult<Reservation> {
        let _waiting = peer.waiting(TRANSFER_GRACE);
        let reservation = tokio::select! {
            biased;
            reservation = self.reserve(peer) => reservation,
            () = peer.evicted.cancelled() => None,
        };
        reservation.ok_or_else(|| {
            Problem::new(ErrorCode::TooManyRequests, "The server is busy with other large requests. Try again shortly.")
        })
    }

    pub async fn reserve(&self, peer: &Arc<Peer>) -> Option<Reservation> {
        let permit = match Arc::clone(&self.free).try_acquire_owned() {
            Ok(permit) => permit,
            Err(_) => self.wait().await?,
        };
        let key = self.holders.lock().insert(Arc::clone(peer));
        Some(Reservation { key, holders: Arc::clone(&self.holders), _permit: permit })
    }

    async fn wait(&self) -> Option<OwnedSemaphorePermit> {
        let began = Instant::now();
        let mut acquiring = pin!(Arc::clone(&self.free).acquire_owned());
        loop {
            let pause = match self.evict_slowest() {
                true => EVICTION_WAIT,
                false if began.elapsed() >= self.max_wait => return None,
                false => POLL_INTERVAL,
            };
            if let Ok(permit) = timeout(pause, &mut acquiring).await {
                return permit.ok();
            }
        }
    }

    /// Evicts the holder that has lagged longest, and returns whether there was one.
    fn evict_slowest(&self) -> bool {
        let now = Instant::now();
        let holders = self.holders.lock();
        let lagging = holders.iter().filter_map(|(_, peer)| Some((peer.lagging_since(now)?, peer)));
        lagging.min_by_key(|(since, _)| *since).inspect(|(_, peer)| peer.evicted.cancel()).is_some()
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.holders.lock().remove(self.key);
    }
}
