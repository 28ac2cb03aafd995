//! One connection, from its first request to its orderly end.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, Request, header};
use futures_util::TryFutureExt;
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_io_timeout::{TimeoutReader, TimeoutWriter};
use tokio_util::io::{InspectReader, InspectWriter};
use tower::ServiceExt;

use crate::api::admission::{Peer, Reservation};
use crate::api::app::SharedApp;
use crate::api::headers::allow_plain_reply;

/// At a shutdown, a connection may take until this age to send its first request.
const FIRST_REQUEST_WAIT: Duration = Duration::from_secs(3);
/// How long an evicted client gets to read its last reply.
const LAST_REPLY_WAIT: Duration = Duration::from_millis(250);
/// A refused body is taken to have ended after so long a silence.
const LINGER_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Connection {
    pub peer: Arc<Peer>,
    pub router: Router,
    pub app: SharedApp,
}

impl Connection {
    pub async fn serve(self, mut stream: TcpStream, reservation: Reservation) {
        stream.set_nodelay(true).ok();
        let mut reservation = Some(reservation);
        let ended = self.answer_requests(&mut stream, &mut reservation).await;
        if let Err(error) = &ended {
            tracing::debug!(%error, "a connection broke");
        }
        if self.peer.has_unread_body() || ended.is_err_and(|error| error.is_parse()) {
            let linger = timeout(self.app.settings.client_timeout, discard_input(stream));
            self.peer.evicted.run_until_cancelled(linger).await;
        }
    }

    async fn answer_requests(
        &self,
        stream: &mut TcpStream,
        reservation: &mut Option<Reservation>,
    ) -> hyper::Result<()> {
        let Self { peer, router, app } = self;
        let opened = Instant::now();
        let has_sent_request = AtomicBool::new(false);
        // A child token spares each request the lock on the token that all connections share.
        let shutdown = &app.shutdown.child_token();
        let service = service_fn(|mut request: Request<Incoming>| {
            has_sent_request.store(true, Relaxed);
            let working = peer.working();
            peer.set_unread_body(!request.body().is_end_stream());
            request.extensions_mut().insert(Arc::clone(peer));
            allow_plain_reply(request.headers_mut());
            router.clone().oneshot(request).map_ok(move |mut response| {
                drop(working);
                if peer.has_unread_body() || shutdown.is_cancelled() {
                    response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
                }
                response
            })
        });
        // Each byte that the client sends or reads extends its grace period.
        let record = |bytes: &[u8]| peer.record_transfer(bytes.len());
        let mut stream = TimeoutWriter::new(InspectReader::new(InspectWriter::new(stream, record), record));
        stream.set_timeout(Some(app.settings.client_timeout));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(app.settings.client_timeout);
        let mut requests = pin!(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
        let time_to_close = async {
            shutdown.cancelled().await;
            // Clients send a request again if a used connection closes under it, but not if a new one does.
            if !has_sent_request.load(Relaxed) {
                sleep_until(opened + FIRST_REQUEST_WAIT).await;
            }
        };
        tokio::select! {
            biased;
            ended = &mut requests => return ended,
            () = peer.evicted.cancelled() => {}
            () = time_to_close => {}
        }
        requests.as_mut().graceful_shutdown();
        if let Some(ended) = peer.evicted.run_until_cancelled(&mut requests).await {
            return ended;
        }
        reservation.take();
        loop {
            match timeout(LAST_REPLY_WAIT, &mut requests).await {
                Ok(ended) => return ended,
                Err(_) if peer.is_being_served() => {}
                Err(_) => return Ok(()),
            }
        }
    }
}

/// Closing a socket with unread input resets it. A client that is still sending would then never see its refusal.
async fn discard_input(stream: TcpStream) {
    let mut input = TimeoutReader::new(stream);
    input.set_timeout(Some(LINGER_TIMEOUT));
    tokio::io::copy(&mut pin!(input), &mut tokio::io::sink()).await.ok();
}
