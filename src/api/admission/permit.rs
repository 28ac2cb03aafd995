//! The turn of a request that reads or writes a document which may be large.

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use tokio::sync::OwnedSemaphorePermit;

use super::Reservation;
use crate::api::problem::{ApiResult, Problem};
use crate::blocking::blocking;

/// Building a document takes several times its size, so fewer are built at once than are sent.
pub struct Permit {
    pub(super) reservation: Reservation,
    pub(super) building: OwnedSemaphorePermit,
}

/// A reply's bytes, which keep their place until the client has taken them.
struct Unsent {
    bytes: Bytes,
    _reservation: Reservation,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Permit {
    /// Does the work off the async threads. The turn lasts to the work's end even if the client hangs up.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<(T, Self)> {
        blocking(move || Ok((work()?, self))).await
    }

    pub fn into_reservation(self) -> Reservation {
        drop(self.building);
        self.reservation
    }

    pub async fn reply<R: IntoResponse>(
        self,
        build: impl FnOnce() -> ApiResult<R> + Send + 'static,
    ) -> ApiResult<Response> {
        let (response, permit) = self.run(|| Ok(build()?.into_response())).await?;
        let (parts, body) = response.into_parts();
        let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(|error| Problem::internal(&error))?;
        let unsent = Unsent { bytes, _reservation: permit.into_reservation() };
        Ok(Response::from_parts(parts, Body::from(Bytes::from_owner(unsent))))
    }
}
