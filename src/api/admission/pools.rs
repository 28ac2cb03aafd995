//! The admission pools that requests share, by the size of the request.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::peer::Peer;
use super::permit::Permit;
use super::{Admission, Reservation};
use crate::api::problem::{ApiResult, Problem};

const ORDINARY_REQUESTS: usize = 32;
const DOCUMENTS_BUILT_AT_ONCE: usize = 4;
/// Longer than a stalled client's grace period, so that a waiting request can evict that client.
const LARGE_BATCH_WAIT: Duration = Duration::from_millis(2500);

pub struct AdmissionPools {
    /// For requests that are neither tiny nor large.
    pub ordinary: Admission,
    pub large_uploads: Admission,
    pub large_batches: Admission,
    building: Arc<Semaphore>,
}

impl AdmissionPools {
    pub fn new(max_uploads: usize, client_timeout: Duration) -> Self {
        Self {
            ordinary: Admission::new(ORDINARY_REQUESTS, client_timeout),
            large_uploads: Admission::new(max_uploads, Duration::ZERO),
            large_batches: Admission::new(max_uploads, LARGE_BATCH_WAIT),
            building: Arc::new(Semaphore::new(DOCUMENTS_BUILT_AT_ONCE)),
        }
    }

    /// Waits for a permit to build a document. A request that holds no reservation first gets an ordinary one.
    pub async fn permit(&self, peer: &Arc<Peer>, held: Option<Reservation>) -> ApiResult<Permit> {
        let reservation = match held {
            Some(reservation) => reservation,
            None => self.ordinary.reserve_for_request(peer).await?,
        };
        let building = Arc::clone(&self.building).acquire_owned().await.map_err(|error| Problem::internal(&error))?;
        Ok(Permit { reservation, building })
    }
}
