//! Access control: API keys, or on a server without keys, a check against requests from other sites' pages.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::model_id::MODEL_ID;
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::ErrorCode;

/// Keys are held as hashes, which compare in constant time whatever their lengths. No `Debug`, so none is logged.
#[derive(Clone, Default)]
pub struct Access {
    full_keys: Vec<[u8; 32]>,
    predict_keys: Vec<[u8; 32]>,
    /// The names by which a server without keys may be called, beside localhost and addresses.
    hosts: Vec<String>,
    origins: Vec<HeaderValue>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RequiredKey {
    None,
    Predict,
    Full,
}

pub fn required_key(route: &str) -> RequiredKey {
    match route {
        "/healthz" | "/readyz" | "/openapi.yaml" | "/v2/health/live" | "/v2/health/ready" => RequiredKey::None,
        // The pages hold no data, and ask for a key themselves.
        "/" | "/console/{*file}" | "/docs" | "/docs/{file}" => RequiredKey::None,
        "/v1/models/{id}/predict" => RequiredKey::Predict,
        _ if route.starts_with("/v2") => RequiredKey::Predict,
        _ => RequiredKey::Full,
    }
}

fn hash(key: &[u8]) -> [u8; 32] {
    Sha256::digest(key).into()
}

impl Access {
    pub fn new(full_keys: &[String], predict_keys: &[String], hosts: Vec<String>, origins: Vec<HeaderValue>) -> Self {
        let [full_keys, predict_keys] =
            [full_keys, predict_keys].map(|keys| keys.iter().map(|key| hash(key.as_bytes())).collect());
        Self { full_keys, predict_keys, hosts, origins }
    }

    pub fn has_keys(&self) -> bool {
        !self.full_keys.is_empty() || !self.predict_keys.is_empty()
    }

    fn check(&self, route: &str, headers: &HeaderMap) -> ApiResult<()> {
        match required_key(route) {
            _ if !self.has_keys() => self.check_caller(headers),
            RequiredKey::None => Ok(()),
            required => self.check_key(headers, required),
        }
    }

    pub fn cors(&self) -> Option<CorsLayer> {
        let exposed =
            [header::ETAG, header::LOCATION, header::RETRY_AFTER, HeaderName::from_static("x-request-id"), MODEL_ID];
        let layer = CorsLayer::new()
            .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
            .allow_headers(AllowHeaders::mirror_request());
        (!self.origins.is_empty())
            .then(|| layer.allow_origin(AllowOrigin::list(self.origins.clone())).expose_headers(exposed))
    }

    fn check_key(&self, headers: &HeaderMap, required: RequiredKey) -> ApiResult<()> {
        let credentials =
            headers.get(header::AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked("bearer ".len()));
        let Some((_, key)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer ")) else {
            return Err(Problem::new(
                ErrorCode::Unauthorized,
                "This server needs an API key. Send it as `Authorization: Bearer KEY`.",
            ));
        };
        let sent = hash(key.trim_ascii());
        let is_among =
            |keys: &[[u8; 32]]| bool::from(keys.iter().fold(Choice::from(0), |found, key| found | key.ct_eq(&sent)));
        match (is_among(&self.full_keys), is_among(&self.predict_keys)) {
            (false, false) => Err(Problem::new(ErrorCode::Unauthorized, "This API key is not known.")),
            (false, true) if required == RequiredKey::Full => {
                Err(Problem::new(ErrorCode::Forbidden, "This API key may only predict."))
            }
            _ => Ok(()),
        }
    }

    /// A page on another site can reach a local server directly, or under its own name by DNS rebinding.
    fn check_caller(&self, headers: &HeaderMap) -> ApiResult<()> {
        let host = headers.get(header::HOST).map(HeaderValue::as_bytes);
        let is_own_name = |name: &str| {
            name.eq_ignore_ascii_case("localhost")
                || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
                || self.hosts.iter().any(|host| host.eq_ignore_ascii_case(name))
        };
        if host.is_some_and(|host| !Authority::try_from(host).is_ok_and(|authority| is_own_name(authority.host()))) {
            return Err(Problem::new(
                ErrorCode::ForeignHost,
                "Without API keys, this server answers only as localhost or by address. \
                 Add its name with --allow-host.",
            ));
        }
        let is_own = |origin: &[u8]| {
            host.is_some() && origin.strip_prefix(b"http://").or(origin.strip_prefix(b"https://")) == host
        };
        // A proxy may rewrite Host. Only the browser can set Sec-Fetch-Site, and a page cannot forge it.
        let is_same_origin = headers.get("sec-fetch-site").is_some_and(|site| site == "same-origin");
        if !is_same_origin
            && headers
                .get(header::ORIGIN)
                .is_some_and(|origin| !is_own(origin.as_bytes()) && !self.origins.contains(origin))
        {
            return Err(Problem::new(
                ErrorCode::ForeignOrigin,
                "Without API keys, this server refuses requests from other sites' pages. \
                 Add the site with --cors-origin.",
            ));
        }
        Ok(())
    }
}

pub async fn authorize(access: State<Arc<Access>>, request: Request, next: Next) -> Response {
    match access.check(request.extensions().get().map_or("", MatchedPath::as_str), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(problem) => problem.into_response(),
    }
}
