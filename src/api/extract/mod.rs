//! The arguments of handlers, parsed strictly from a request and with errors that name the fault.

mod body;
mod json;
mod lists;
mod query;

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use super::admission::{Peer, Permit};
use super::app::SharedApp;
use super::model_cache::{ResolvedModel, ServedModel};
use super::problem::{ApiResult, Problem};
use crate::diagnostics::{ErrorCode, quoted};
use crate::store::Idempotency;
use crate::table::sha256;

pub use body::{BodyReader, RequestBody};
pub use json::{Document, Json, parse_json};
pub use lists::{AliasesQuery, DatasetsQuery, JobsQuery, ModelsQuery, parse_time};
pub use query::{NoQuery, Query, TagQuery, Tagged, page_limit};

/// The parameters of a route's path. A value that does not parse is a 404, since no item can have it as its id.
pub struct Id<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<SharedApp> for Id<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &SharedApp) -> ApiResult<Self> {
        match Path::from_request_parts(parts, app).await {
            Ok(Path(id)) => Ok(Self(id)),
            Err(_) => Err(Problem::new(
                ErrorCode::NotFound,
                format!("There is nothing at {}. An id is a UUID.", quoted(parts.uri.path())),
            )),
        }
    }
}

/// The model that a route's path names, by its id or an alias.
pub struct PathModel(pub Arc<ServedModel>);

impl FromRequestParts<SharedApp> for PathModel {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &SharedApp) -> ApiResult<Self> {
        let Id(name) = Id::<String>::from_request_parts(parts, app).await?;
        let model = app.model_cache.named(&name).await?;
        parts.extensions.get().inspect(|ResolvedModel(resolved)| _ = resolved.set(model.id));
        Ok(Self(model))
    }
}

impl FromRequestParts<SharedApp> for Permit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &SharedApp) -> ApiResult<Self> {
        app.admission.permit(&Peer::from_extensions(&parts.extensions), None).await
    }
}

/// The Idempotency-Key header, with or without its quotes.
#[derive(utoipa::IntoParams)]
#[into_params(parameter_in = Header)]
pub struct IdempotencyKey {
    /// A retry with the same key returns what the first request made.
    #[param(rename = "Idempotency-Key")]
    key: Option<String>,
}

impl IdempotencyKey {
    /// `request` gives the text that is hashed to tell a retry from another request. It must differ whenever they do.
    pub fn for_request(self, request: impl FnOnce() -> String) -> Idempotency {
        Idempotency { fingerprint: self.key.as_ref().map(|_| sha256(request().as_bytes())), key: self.key }
    }
}

impl FromRequestParts<SharedApp> for IdempotencyKey {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &SharedApp) -> ApiResult<Self> {
        match parts.headers.get("idempotency-key").map(|value| value.to_str().map(|key| key.trim_matches('"'))) {
            None => Ok(Self { key: None }),
            Some(Ok(key)) if (1..=255).contains(&key.len()) => Ok(Self { key: Some(key.to_owned()) }),
            Some(_) => Err(Problem::new(
                ErrorCode::InvalidParameter,
                "Idempotency-Key: use 1 to 255 visible ASCII characters.",
            )),
        }
    }
}
