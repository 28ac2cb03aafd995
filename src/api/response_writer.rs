//! Answering a batch of rows. A short reply is sent whole, and a long one is streamed while it is being written.

use std::io;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use tokio::sync::{mpsc, oneshot};

use super::admission::{Peer, TRANSFER_GRACE};
use super::app::{App, SharedApp};
use super::extract::{BodyReader, RequestBody};
use super::model_cache::ServedModel;
use super::problem::{ApiResult, Problem};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::validate::Distribution;

/// A body up to this size is answered on the async thread. For a usual model that takes well under a millisecond.
const INLINE_BODY_BYTES: usize = 16 << 10;
/// The limit on such a body's bytes times the model's, which bounds the work for a large model.
const INLINE_WORK: usize = 256 << 20;
const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;

/// Collects a reply's bytes. Before the first, the headers must be set and the request must be sure to succeed.
#[derive(Default)]
pub struct ResponseWriter {
    pub headers: HeaderMap,
    pub drift_counts: Distribution,
    buffer: Vec<u8>,
    /// None on an async thread, which must not block on the client. A long reply is then redone on a blocking thread.
    channel: Option<ReplyChannel>,
    has_overflowed: bool,
}

struct ReplyChannel {
    peer: Arc<Peer>,
    /// Carries the response to the handler. It is taken when the reply begins.
    head: Option<oneshot::Sender<ApiResult<Response>>>,
    /// Carries the body once the reply has begun. A `None` item marks the end.
    chunks: Option<mpsc::Sender<Option<Bytes>>>,
}

impl ResponseWriter {
    pub fn send(&mut self, bytes: Vec<u8>) -> Result<(), Refusal> {
        self.write(|buffer| buffer.extend(bytes))
    }

    /// Fails if the client no longer reads the reply.
    pub fn write(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Result<(), Refusal> {
        write(&mut self.buffer);
        if self.buffer.len() < CHUNK_BYTES {
            return Ok(());
        }
        self.has_overflowed = true;
        let chunk = std::mem::take(&mut self.buffer).into();
        let sent = self.channel.as_mut().and_then(|channel| channel.send(&mut self.headers, Some(chunk)));
        sent.ok_or_else(|| Refusal::new(ErrorCode::RequestTimeout, "The reply was not taken."))
    }

    fn whole(self) -> Response {
        (self.headers, Body::from(self.buffer)).into_response()
    }

    fn finish(mut self, outcome: ApiResult<()>) -> Option<()> {
        let mut channel = self.channel.take()?;
        if let Some(head) = channel.head.take() {
            return head.send(outcome.map(|()| self.whole())).ok();
        }
        outcome.ok()?;
        channel.send(&mut self.headers, Some(self.buffer.into()))?;
        channel.send(&mut self.headers, None)
    }
}

impl ReplyChannel {
    fn send(&mut self, headers: &mut HeaderMap, chunk: Option<Bytes>) -> Option<()> {
        if let Some(head) = self.head.take() {
            let (sender, receiver) = mpsc::channel(CHUNKS_AHEAD);
            self.chunks = Some(sender);
            head.send(Ok((std::mem::take(headers), streamed(receiver)).into_response())).ok()?;
        }
        let _waiting = self.peer.waiting(TRANSFER_GRACE);
        self.chunks.as_ref()?.blocking_send(chunk).ok()
    }
}

/// If the writer dies, the connection breaks, so that half a reply cannot pass for a whole one.
fn streamed(mut chunks: mpsc::Receiver<Option<Bytes>>) -> Body {
    let next = move |context: &mut std::task::Context| {
        chunks.poll_recv(context).map(|next| next.ok_or_else(|| io::Error::other("the reply broke off")).transpose())
    };
    Body::from_stream(futures_util::StreamExt::fuse(futures_util::stream::poll_fn(next)))
}

/// Reads a body of rows and answers it, on a thread that suits its size. `answer` returns how many rows got a label.
pub async fn answer_batch(
    app: SharedApp,
    model: Arc<ServedModel>,
    request: Request,
    answer: impl Fn(&App, &ServedModel, &RequestBody, &mut ResponseWriter) -> ApiResult<usize> + Send + Sync + 'static,
) -> ApiResult<Response> {
    let peer = Peer::from_extensions(request.extensions());
    let reader = BodyReader::for_batch(&app, &peer);
    let mut received = reader.read_file(request).await?;
    let size = received.bytes.len();
    if received.reservation.is_none() && size <= INLINE_BODY_BYTES && size.saturating_mul(model.bytes) <= INLINE_WORK {
        let mut writer = ResponseWriter { buffer: Vec::with_capacity(512), ..ResponseWriter::default() };
        let answered = answer(&app, &model, &received, &mut writer);
        if !writer.has_overflowed && !received.needs_larger_reservation(&answered) {
            app.count_predictions(&model, answered?, &writer.drift_counts);
            return Ok(writer.whole());
        }
    }
    reader.reserve_ordinary(&mut received).await?;
    let answer = Arc::new(answer);
    loop {
        let (head, has_begun) = oneshot::channel();
        let mut writer = ResponseWriter {
            channel: Some(ReplyChannel { peer: Arc::clone(&peer), head: Some(head), chunks: None }),
            ..ResponseWriter::default()
        };
        let (app, model, answer) = (Arc::clone(&app), Arc::clone(&model), Arc::clone(&answer));
        let working = peer.working();
        let outgrown = tokio::task::spawn_blocking(move || {
            let _working = working;
            let answered = answer(&app, &model, &received, &mut writer);
            if received.needs_larger_reservation(&answered) {
                return Some(received);
            }
            let counted = answered.map(|labelled| app.count_predictions(&model, labelled, &writer.drift_counts));
            writer.finish(counted);
            None
        });
        if let Ok(reply) = has_begun.await {
            return reply;
        }
        received = outgrown.await.ok().flatten().ok_or_else(|| Problem::internal(&"a handler panicked"))?;
        reader.reserve_large(&mut received).await?;
    }
}
