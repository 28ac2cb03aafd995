//! Answering a batch. A short reply is sent whole, and a long one while it is being written.

use std::io;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::response::Response;
use tokio::sync::{mpsc, oneshot};

use super::admission::{Peer, TRANSFER_GRACE};
use super::app::{App, Shared};
use super::drift_recorder::Seen;
use super::extract::{BodyReader, Received};
use super::model_cache::ServedModel;
use super::problem::{Problem, Reply};
use crate::diagnostics::{ErrorCode, Refusal};

/// A body up to this size, for a usual model, takes well under a millisecond.
const QUICK_BODY: usize = 16 << 10;
/// The bytes of the body times those of the model, which bound the work.
const QUICK_WORK: usize = 256 << 20;
const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;

/// Takes a reply's bytes. Its headers must be set, and the request must be sure to succeed, before the first.
#[derive(Default)]
pub struct Outlet {
    pub headers: HeaderMap,
    pub seen: Seen,
    held: Vec<u8>,
    /// An async thread has none, since it must not wait for the client.
    client: Option<Client>,
    has_overflowed: bool,
}

struct Client {
    peer: Arc<Peer>,
    /// Until the reply has begun.
    head: Option<oneshot::Sender<Reply<Response>>>,
    /// Once it has. `None` marks its end.
    chunks: Option<mpsc::Sender<Option<Bytes>>>,
}

impl Outlet {
    /// It fails if nobody takes the reply any more.
    pub fn send(&mut self, bytes: Vec<u8>) -> Result<(), Refusal> {
        if self.held.is_empty() {
            self.held = bytes;
        } else {
            self.held.extend_from_slice(&bytes);
        }
        self.pass_on_if_full()
    }

    pub fn write(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Result<(), Refusal> {
        write(&mut self.held);
        self.pass_on_if_full()
    }

    fn pass_on_if_full(&mut self) -> Result<(), Refusal> {
        if self.held.len() < CHUNK_BYTES {
            return Ok(());
        }
        self.has_overflowed = true;
        let chunk = std::mem::take(&mut self.held).into();
        let sent = self.client.as_mut().and_then(|client| client.send(&mut self.headers, Some(chunk)));
        sent.ok_or_else(|| Refusal::new(ErrorCode::RequestTimeout, "The reply was not taken."))
    }

    fn whole(self) -> Response {
        response(self.headers, self.held.into())
    }

    fn finish(mut self, outcome: Reply<()>) -> Option<()> {
        let mut client = self.client.take()?;
        if let Some(head) = client.head.take() {
            return head.send(outcome.map(|()| self.whole())).ok();
        }
        outcome.ok()?;
        client.send(&mut self.headers, Some(self.held.into()))?;
        client.send(&mut self.headers, None)
    }
}

impl Client {
    fn send(&mut self, headers: &mut HeaderMap, chunk: Option<Bytes>) -> Option<()> {
        if let Some(head) = self.head.take() {
            let (sender, receiver) = mpsc::channel(CHUNKS_AHEAD);
            self.chunks = Some(sender);
            head.send(Ok(response(std::mem::take(headers), streamed(receiver)))).ok()?;
        }
        let _waiting = self.peer.waiting(TRANSFER_GRACE);
        self.chunks.as_ref()?.blocking_send(chunk).ok()
    }
}

fn response(headers: HeaderMap, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.headers_mut() = headers;
    response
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
    app: Shared,
    model: Arc<ServedModel>,
    request: Request,
    answer: impl Fn(&App, &ServedModel, &Received, &mut Outlet) -> Reply<usize> + Send + Sync + 'static,
) -> Reply<Response> {
    let peer = Peer::of(request.extensions());
    let reader = BodyReader::for_batch(&app, &peer);
    let mut received = reader.read_file(request).await?;
    let size = received.bytes.len();
    if received.place.is_none() && size <= QUICK_BODY && size.saturating_mul(model.bytes) <= QUICK_WORK {
        let mut outlet = Outlet { held: Vec::with_capacity(512), ..Outlet::default() };
        let answered = answer(&app, &model, &received, &mut outlet);
        if !outlet.has_overflowed && !received.has_outgrown(&answered) {
            app.count_predictions(&model, answered?, &outlet.seen);
            return Ok(outlet.whole());
        }
    }
    reader.take_ordinary_place(&mut received).await?;
    let answer = Arc::new(answer);
    loop {
        let (head, has_begun) = oneshot::channel();
        let mut outlet = Outlet {
            client: Some(Client { peer: Arc::clone(&peer), head: Some(head), chunks: None }),
            ..Outlet::default()
        };
        let (app, model, answer) = (Arc::clone(&app), Arc::clone(&model), Arc::clone(&answer));
        let working = peer.working();
        let outgrown = tokio::task::spawn_blocking(move || {
            let _working = working;
            let answered = answer(&app, &model, &received, &mut outlet);
            if received.has_outgrown(&answered) {
                return Some(received);
            }
            let counted = answered.map(|labelled| app.count_predictions(&model, labelled, &outlet.seen));
            outlet.finish(counted);
            None
        });
        if let Ok(reply) = has_begun.await {
            return reply;
        }
        received = outgrown.await.ok().flatten().ok_or_else(|| Problem::internal(&"a handler panicked"))?;
        reader.take_large_place(&mut received).await?;
    }
}
