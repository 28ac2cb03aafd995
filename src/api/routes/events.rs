//! A job's progress, as a list or as a stream.

use std::convert::Infallible;
use std::time::Duration;

use axum::http::HeaderMap;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::jobs::JobView;
use super::progress::ProgressView;
use crate::api::admission::Caller;
use crate::api::app::{SharedApp, State};
use crate::api::extract::{Id, Query, page_limit};
use crate::api::headers::prefers_to_json;
use crate::api::problem::ApiResult;
use crate::record::JobId;
use crate::store::{Event, Page};

#[derive(Serialize, ToSchema)]
#[schema(as = Event)]
struct EventView {
    /// Rises with each event of a job, also when the job runs again after a crash.
    seq: i64,
    #[serde(flatten)]
    progress: ProgressView,
}

impl From<Event> for EventView {
    fn from(event: Event) -> Self {
        Self { seq: event.seq, progress: event.progress.into() }
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct EventsQuery {
    /// Only events with a greater `seq`. A stream also honours Last-Event-ID.
    after: Option<i64>,
    /// 1000 by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
}

/// List or stream a job's progress
///
/// With `Accept: text/event-stream`, each progress is a message with its `seq` as id. When the job
/// ends, an event named `end` carries it, and the stream closes.
#[utoipa::path(
    get,
    path = "/v1/jobs/{id}/events",
    params(EventsQuery),
    responses(
        (
            status = 200,
            description = "The events that the job has kept.",
            content((Page<EventView> = "application/json"), (String = "text/event-stream"))
        )
    )
)]
pub async fn list_events(
    app: State,
    Id(id): Id<JobId>,
    Query(query): Query<EventsQuery>,
    headers: HeaderMap,
    peer: Caller,
) -> ApiResult<Response> {
    let after = query.after.unwrap_or(0);
    let limit = page_limit(query.limit, 1000, 1000)?;
    // An unknown job is a 404, and not one without events.
    app.store.status(id).await?;
    if prefers_to_json(&headers, "text/event-stream") {
        let resumed = headers.get("last-event-id").and_then(|seq| seq.to_str().ok()?.parse().ok());
        let messages = messages(app.0, id, resumed.unwrap_or(after)).take_until(peer.evicted.clone().cancelled_owned());
        // nginx would otherwise hold the messages back until its buffer is full.
        let unbuffered = [("x-accel-buffering", "no")];
        return Ok((unbuffered, Sse::new(messages).keep_alive(KeepAlive::default())).into_response());
    }
    let events = app.store.events(id, after, limit + 1).await?;
    let next = (events.len() > limit).then(|| events[limit - 1].seq);
    let results = events.into_iter().take(limit).map(EventView::from).collect();
    Ok(axum::Json(Page { results, next }).into_response())
}

fn messages(app: SharedApp, id: JobId, after: i64) -> impl Stream<Item = Result<sse::Event, Infallible>> {
    let batches = stream::unfold(Some((app, after)), move |state| async move {
        let (app, after) = state?;
        let events = app.queue.next_events(id, after).await.ok()?;
        if let Some(last) = events.last().map(|event| event.seq) {
            let message = |event: EventView| sse::Event::default().id(event.seq.to_string()).json_data(event).ok();
            let messages = events.into_iter().map(EventView::from).filter_map(message).collect();
            return Some((messages, Some((app, last))));
        }
        // A stream that a shutdown ends has no `end`, so that the client connects again.
        let job = app.queue.wait(id, Duration::ZERO).await.ok().filter(|job| job.status.has_ended())?;
        Some((vec![sse::Event::default().event("end").json_data(JobView::from(job)).ok()?], None))
    });
    batches.flat_map(stream::iter).map(Ok)
}
