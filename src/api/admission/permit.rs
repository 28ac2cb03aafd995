//! The turn of a request that reads or writes a document which may be large.

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use tokio::sync::OwnedSemaphorePermit;

use super::Place;
use crate::api::problem::{Problem, Reply};
use crate::blocking::blocking;

/// Building a document takes several times its size, so fewer are built at once than are sent.
pub struct Turn {
    pub(super) place: Place,
    pub(super) building: OwnedSemaphorePermit,
}

/// A reply's bytes, which keep their place until the client has taken them.
struct Unsent {
    bytes: Bytes,
    _place: Place,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Turn {
    /// Does the work off the async threads. The turn lasts to the work's end even if the client hangs up.
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce() -> Reply<T> + Send + 'static) -> Reply<(T, Self)> {
        blocking(move || Ok((work()?, self))).await
    }

    pub fn into_place(self) -> Place {
        drop(self.building);
        self.place
    }

    pub async fn reply<R: IntoResponse>(self, build: impl FnOnce() -> Reply<R> + Send + 'static) -> Reply<Response> {
        let (response, turn) = self.run(|| Ok(build()?.into_response())).await?;
        let (parts, body) = response.into_parts();
        let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(|error| Problem::internal(&error))?;
        Ok(Response::from_parts(parts, Body::from(Bytes::from_owner(Unsent { bytes, _place: turn.into_place() }))))
    }
}
