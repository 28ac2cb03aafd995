//! The admission pools that requests share, by the size of the request.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::peer::Peer;
use super::permit::Turn;
use super::{Place, Places};
use crate::api::problem::{Problem, Reply};

const ORDINARY_REQUESTS: usize = 32;
const DOCUMENTS_BUILT_AT_ONCE: usize = 4;
/// Longer than a stalled client's grace period, so that a waiting request can evict that client.
const LARGE_BATCH_WAIT: Duration = Duration::from_millis(2500);

pub struct AdmissionPools {
    /// For requests that are neither tiny nor large.
    pub ordinary: Places,
    pub large_uploads: Places,
    pub large_batches: Places,
    building: Arc<Semaphore>,
}

impl AdmissionPools {
    pub fn new(max_uploads: usize, client_timeout: Duration) -> Self {
        Self {
            ordinary: Places::new(ORDINARY_REQUESTS, client_timeout),
            large_uploads: Places::new(max_uploads, Duration::ZERO),
            large_batches: Places::new(max_uploads, LARGE_BATCH_WAIT),
            building: Arc::new(Semaphore::new(DOCUMENTS_BUILT_AT_ONCE)),
        }
    }

    /// Waits for a permit to build a document. A request that holds no reservation first gets an ordinary one.
    pub async fn permit(&self, peer: &Arc<Peer>, held: Option<Place>) -> Reply<Turn> {
        let place = match held {
            Some(place) => place,
            None => self.ordinary.take_for_request(peer).await?,
        };
        let building = Arc::clone(&self.building).acquire_owned().await.map_err(|error| Problem::internal(&error))?;
        Ok(Turn { place, building })
    }
}
