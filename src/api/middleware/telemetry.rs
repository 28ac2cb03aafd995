//! Each request's id, its line in the log, and the metrics for Prometheus.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::api::problem::Problem;
use crate::jobs::JobTracker;
use crate::store::Status;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RequestLabels {
    method: &'static str,
    /// The route's pattern and never the path itself, so that clients cannot make up labels.
    route: String,
    status: u16,
}

pub struct Telemetry {
    requests: Family<RequestLabels, Counter>,
    durations: Family<[(&'static str, String); 1], Histogram>,
    pub predictions: Counter,
}

impl Telemetry {
    pub fn new() -> Self {
        Self {
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.0001, 4.0, 11))),
            predictions: Counter::default(),
        }
    }

    /// The metrics of this process.
    pub fn registry(&self, jobs: &JobTracker) -> Registry {
        let ended = Family::<[(&'static str, &'static str); 1], Counter>::default();
        for status in [Status::Succeeded, Status::Failed, Status::Cancelled] {
            ended.get_or_create(&[("outcome", status.name())]).inc_by(jobs.ended_as(status));
        }
        let mut registry = Registry::with_prefix("hyperplain");
        registry.register("http_requests", "Requests answered", self.requests.clone());
        registry.register("http_request_duration_seconds", "Time to a reply's first byte", self.durations.clone());
        registry.register("predictions", "Rows predicted", self.predictions.clone());
        registry.register("jobs", "Jobs ended", ended);
        registry.register("jobs_running", "Jobs being trained", ConstGauge::new(jobs.running_jobs() as i64));
        registry
    }
}

/// The caller's id if it is harmless in a log, or else a new one.
fn request_id(request: &Request) -> HeaderValue {
    let is_plain = |id: &&HeaderValue| {
        (1..=64).contains(&id.len())
            && id.as_bytes().iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
    };
    request.headers().get(REQUEST_ID).filter(is_plain).cloned().unwrap_or_else(|| HeaderValue::from(fastrand::u64(..)))
}

pub async fn observe(telemetry: State<Arc<Telemetry>>, request: Request, next: Next) -> Response {
    let began = Instant::now();
    let id = request_id(&request);
    let route = request.extensions().get().map_or("unmatched", MatchedPath::as_str).to_owned();
    let known = [
        (Method::GET, "GET"),
        (Method::POST, "POST"),
        (Method::PUT, "PUT"),
        (Method::PATCH, "PATCH"),
        (Method::DELETE, "DELETE"),
    ];
    let method = known.into_iter().find(|(method, _)| method == request.method()).map_or("other", |(_, name)| name);
    // Reads and predictions are too many to log one by one, unless they fail or debugging is on.
    let is_routine = method == "GET" || route.ends_with("/predict") || route.ends_with("/infer");
    let mut response = next.run(request).await;

    let request_id = id.to_str().unwrap_or_default();
    let status = response.status().as_u16();
    let seconds = began.elapsed().as_secs_f64();
    match response.extensions().get::<Problem>() {
        Some(Problem { cause: Some(cause), .. }) => {
            tracing::error!(request_id, method, route, status, seconds, cause, "failed")
        }
        Some(Problem { code, .. }) => {
            tracing::info!(request_id, method, route, status, seconds, code = code.as_str(), "refused")
        }
        None if is_routine => tracing::debug!(request_id, method, route, status, seconds, "answered"),
        None => tracing::info!(request_id, method, route, status, seconds, "answered"),
    }
    telemetry.durations.get_or_create(&[("route", route.clone())]).observe(seconds);
    telemetry.requests.get_or_create(&RequestLabels { method, route, status }).inc();
    response.headers_mut().insert(REQUEST_ID, id);
    response
}
