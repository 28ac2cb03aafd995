//! The permit to parse or build a document that may be large.

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use tokio::sync::OwnedSemaphorePermit;

use super::Reservation;
use crate::api::problem::{ApiResult, Problem};
use crate::blocking::blocking;

/// A reservation, and one of a few rights to build. Building a document takes several times its size in memory, so
/// fewer are built at once than are sent.
pub struct Permit {
    pub(super) reservation: Reservation,
    pub(super) building: OwnedSemaphorePermit,
}

/// A reply's bytes, which keep their reservation until the client has read them.
#[derive(derive_more::AsRef)]
struct Unsent {
    #[as_ref([u8])]
    bytes: Bytes,
    _reservation: Reservation,
}

impl Permit {
    /// Runs the work on a blocking thread. The permit is held until the work ends, even if the client disconnects.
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
