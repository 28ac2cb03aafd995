//! Reading a request's body within the limits. As the body grows, it needs a reservation in a pool for its size.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use async_compression::tokio::bufread::{GzipDecoder, ZlibDecoder};
use axum::body::{Body, BodyDataStream, Bytes};
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use encoding_rs::Encoding;
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use tokio::time::Instant;
use tokio_util::io::{ReaderStream, StreamReader};

use crate::api::admission::{Admission, Peer, Reservation, TRANSFER_GRACE};
use crate::api::app::App;
use crate::api::headers::{Compression, MediaType, compression};
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::{ErrorCode, quoted, sized};
use crate::table::{Limits, encoding_named, is_plain_text};

/// A body up to this size needs no reservation, since the limit on connections bounds the sum of such bodies.
const SMALL_BODY: usize = 64 << 10;
const LARGE_UPLOAD: usize = 1 << 20;
const LARGE_BATCH: usize = 4 << 20;
const LARGEST_DOCUMENT: usize = 16 << 20;
/// A body that arrives slower than this, in bytes a second, times out.
const SLOWEST_BODY: f64 = 16_384.0;

/// A whole body, and the reservation that accounts for its memory.
pub struct RequestBody {
    pub bytes: Vec<u8>,
    pub file_name: Option<String>,
    charset: Option<String>,
    pub reservation: Option<Reservation>,
    has_large_reservation: bool,
}

impl RequestBody {
    /// The limits on the parsed table that its reservation allows. Sparse JSON can be many times larger as a table.
    pub fn limits(&self, full: Limits) -> Limits {
        let most = match self.reservation {
            _ if self.has_large_reservation => full.bytes,
            Some(_) => 2 * LARGE_BATCH,
            None => 4 * SMALL_BODY,
        };
        Limits { bytes: full.bytes.min(most), ..full }
    }

    /// Whether parsing hit the limits of a small reservation, and so may succeed with a large one.
    pub fn needs_larger_reservation<T>(&self, outcome: &ApiResult<T>) -> bool {
        !self.has_large_reservation && outcome.as_ref().is_err_and(|problem| problem.code == ErrorCode::BodyTooLarge)
    }

    /// The encoding of `text` by the Content-Type. A name that is unknown here matters only if the text is not UTF-8.
    pub fn encoding(&self, text: &[u8]) -> ApiResult<Option<&'static Encoding>> {
        let Some(name) = &self.charset else { return Ok(None) };
        match encoding_named(name) {
            None if is_plain_text(text) && std::str::from_utf8(text).is_err() => {
                let detail =
                    format!("Content-Type: the charset {} is unknown. Try utf-8 or windows-1252.", quoted(name));
                Err(Problem::new(ErrorCode::UnsupportedEncoding, detail))
            }
            known => Ok(known),
        }
    }

    /// As [`Self::encoding`], unless the request has asked for one by name.
    pub fn encoding_or(&self, asked: Option<&str>, text: &[u8]) -> ApiResult<Option<String>> {
        let name = if asked.is_some() { asked } else { self.encoding(text)?.map(Encoding::name) };
        Ok(name.map(str::to_owned))
    }

    /// JSON is UTF-8 by its standard, so the charset counts only where the bytes are not.
    pub fn json_in_utf8<'a>(&self, json: &'a [u8]) -> ApiResult<Cow<'a, [u8]>> {
        let applies =
            |charset: &&'static Encoding| !charset.is_ascii_compatible() || std::str::from_utf8(json).is_err();
        match self.encoding(json)?.filter(applies).map(|charset| charset.decode(json)) {
            None => Ok(json.into()),
            Some((text, _, false)) => Ok(text.into_owned().into_bytes().into()),
            Some((_, charset, true)) => {
                Err(Problem::new(ErrorCode::MalformedRequest, format!("The body is not valid {}.", charset.name())))
            }
        }
    }
}

pub struct BodyReader<'a> {
    app: &'a App,
    peer: &'a Arc<Peer>,
    limit: usize,
    /// A body past this size needs a reservation in `large_pool`.
    large_from: usize,
    large_pool: &'a Admission,
}

impl<'a> BodyReader<'a> {
    pub fn for_upload(app: &'a App, peer: &'a Arc<Peer>) -> Self {
        Self { large_from: LARGE_UPLOAD, large_pool: &app.admission.large_uploads, ..Self::for_batch(app, peer) }
    }

    pub fn for_batch(app: &'a App, peer: &'a Arc<Peer>) -> Self {
        Self {
            app,
            peer,
            limit: app.settings.limits.bytes,
            large_from: LARGE_BATCH,
            large_pool: &app.admission.large_batches,
        }
    }

    /// For a body that holds no table.
    pub fn for_document(app: &'a App, peer: &'a Arc<Peer>) -> Self {
        Self { limit: LARGEST_DOCUMENT, large_from: LARGE_UPLOAD, ..Self::for_batch(app, peer) }
    }

    /// The body, or a form's field `file`.
    pub async fn read_file(&self, request: Request) -> ApiResult<RequestBody> {
        let (parts, body) = request.into_parts();
        let mut received = self.read(&parts.headers, body).await?;
        if received.bytes.trim_ascii_start().starts_with(b"--")
            && MediaType::from_headers(&parts.headers).is("multipart/form-data")
        {
            received = file_of_form(parts, received).await?;
        }
        // A small file may unpack to a large one.
        if !is_plain_text(&received.bytes) {
            self.reserve_large(&mut received).await?;
        }
        Ok(received)
    }

    pub async fn read(&self, headers: &HeaderMap, body: Body) -> ApiResult<RequestBody> {
        let compression = compression(headers)?;
        let charset = MediaType::from_headers(headers).charset().map(str::to_owned);
        let length = headers.get(header::CONTENT_LENGTH).filter(|_| !headers.contains_key(header::TRANSFER_ENCODING));
        let announced: Option<usize> = length.and_then(|length| length.to_str().ok()?.parse().ok());
        let mut received = RequestBody {
            bytes: Vec::new(),
            file_name: None,
            charset,
            reservation: None,
            has_large_reservation: false,
        };
        self.admit(&mut received, announced.unwrap_or(0)).await?;
        let announced = announced.filter(|_| compression.is_none());
        let mut chunks = unpacked(body, compression).into_data_stream();
        let mut began = None;
        while announced != Some(received.bytes.len()) {
            let next = match chunks.next().now_or_never() {
                Some(next) => next,
                None => self.wait_for_chunk(&mut chunks, &mut began, received.bytes.len()).await?,
            };
            let Some(chunk) = next else { break };
            let chunk = chunk.map_err(|error| {
                Problem::new(
                    ErrorCode::MalformedRequest,
                    format!("The body broke off, or cannot be unpacked: {error}."),
                )
            })?;
            let size = received.bytes.len() + chunk.len();
            self.admit(&mut received, size).await?;
            grow(&mut received.bytes, size, announced.unwrap_or(self.limit))?;
            received.bytes.extend_from_slice(&chunk);
            // A compressed body can give chunks for long without ever waiting.
            if compression.is_some() {
                tokio::task::yield_now().await;
            }
        }
        self.peer.set_unread_body(false);
        Ok(received)
    }

    async fn wait_for_chunk(
        &self,
        chunks: &mut BodyDataStream,
        began: &mut Option<Instant>,
        bytes_so_far: usize,
    ) -> ApiResult<Option<Result<Bytes, axum::Error>>> {
        // Only the first wait gets a grace period. After that, the client earns grace by sending bytes.
        let _waiting = self.peer.waiting(if began.is_none() { TRANSFER_GRACE } else { Duration::ZERO });
        let earned = Duration::from_secs_f64(bytes_so_far as f64 / SLOWEST_BODY);
        let now = Instant::now();
        let deadline = (*began.get_or_insert(now) + earned).min(now) + self.app.settings.client_timeout;
        let next = self.peer.evicted.run_until_cancelled(tokio::time::timeout_at(deadline, chunks.next())).await;
        next.and_then(Result::ok)
            .ok_or_else(|| Problem::new(ErrorCode::RequestTimeout, "The body came too slowly. Send it again."))
    }

    async fn admit(&self, received: &mut RequestBody, size: usize) -> ApiResult<()> {
        if size > self.limit {
            let detail =
                format!("What was sent is larger than the limit of {}. Send less at a time.", sized(self.limit));
            return Err(Problem::new(ErrorCode::BodyTooLarge, detail));
        }
        self.reserve_for_size(received, size).await
    }

    pub async fn reserve_ordinary(&self, received: &mut RequestBody) -> ApiResult<()> {
        self.reserve_for_size(received, SMALL_BODY + 1).await
    }

    pub async fn reserve_large(&self, received: &mut RequestBody) -> ApiResult<()> {
        self.reserve_for_size(received, usize::MAX).await
    }

    async fn reserve_for_size(&self, received: &mut RequestBody, size: usize) -> ApiResult<()> {
        let admission = if size > self.large_from && !received.has_large_reservation {
            received.has_large_reservation = true;
            self.large_pool
        } else if size > SMALL_BODY && received.reservation.is_none() {
            &self.app.admission.ordinary
        } else {
            return Ok(());
        };
        received.reservation = Some(admission.reserve_for_request(self.peer).await?);
        Ok(())
    }
}

/// tower-http's layer would drop all but the first of several gzip members without a word, so this uses its decoders.
fn unpacked(body: Body, compression: Option<Compression>) -> Body {
    let Some(compression) = compression else { return body };
    let packed = StreamReader::new(body.into_data_stream().map_err(std::io::Error::other));
    match compression {
        Compression::Gzip => {
            let mut decoder = GzipDecoder::new(packed);
            decoder.multiple_members(true);
            Body::from_stream(ReaderStream::with_capacity(decoder, SMALL_BODY))
        }
        Compression::Deflate => {
            let mut decoder = ZlibDecoder::new(packed);
            decoder.multiple_members(true);
            Body::from_stream(ReaderStream::with_capacity(decoder, SMALL_BODY))
        }
    }
}

/// The buffer grows with the bytes that have arrived, since a client can announce any length at no cost.
fn grow(bytes: &mut Vec<u8>, size: usize, most: usize) -> ApiResult<()> {
    if size <= bytes.capacity() {
        return Ok(());
    }
    let capacity = (2 * bytes.capacity()).min(most).max(size);
    bytes.try_reserve_exact(capacity - bytes.len()).map_err(|_| {
        Problem::new(ErrorCode::BodyTooLarge, "The server has too little memory for this body. Send less at a time.")
    })
}

async fn file_of_form(parts: Parts, mut received: RequestBody) -> ApiResult<RequestBody> {
    let malformed = |cause: String| {
        Problem::new(ErrorCode::MalformedRequest, format!("The multipart body cannot be read: {cause}."))
    };
    let mut request = Request::from_parts(parts, Body::from(std::mem::take(&mut received.bytes)));
    // The body has passed the server's own limit.
    DefaultBodyLimit::disable().apply(&mut request);
    let mut form = Multipart::from_request(request, &()).await.map_err(|error| malformed(error.body_text()))?;
    let mut file = None;
    while let Some(field) = form.next_field().await.map_err(|error| malformed(error.body_text()))? {
        if field.name() != Some("file") || file.is_some() {
            let name = quoted(field.name().unwrap_or_default());
            let detail =
                format!("The form has a field {name} too many. Send one field, `file`, and put options in the query.");
            return Err(Problem::new(ErrorCode::UnknownField, detail));
        }
        received.file_name = field.file_name().map(str::to_owned);
        // The form's own charset is that of its fields' names.
        received.charset = MediaType(field.content_type().unwrap_or_default()).charset().map(str::to_owned);
        file = Some(field.bytes().await.map_err(|error| malformed(error.body_text()))?);
    }
    drop(form);
    let bytes = file.ok_or_else(|| Problem::new(ErrorCode::InvalidParameter, "The form has no field `file`."))?;
    Ok(RequestBody { bytes: bytes.into(), ..received })
}
