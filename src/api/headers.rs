//! The headers that describe a request's body, the reply that it wants, and the proxy in front of the server.

use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use itertools::Itertools;

use super::problem::{ApiResult, Problem};
use crate::diagnostics::{ErrorCode, quoted};

/// Charset names that are treated as no charset. The `file` program prints them, and clients pass them on.
const NO_CHARSETS: [&str; 5] = ["", "binary", "unknown-8bit", "us-ascii", "ascii"];
const COMPRESSIONS: [&str; 7] = ["gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress"];

/// A media type with its parameters.
#[derive(Clone, Copy)]
pub struct MediaType<'a>(pub &'a str);

impl<'a> MediaType<'a> {
    pub fn from_headers(headers: &'a HeaderMap) -> Self {
        Self(headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default())
    }

    pub fn is(self, name: &str) -> bool {
        self.0.split(';').next().is_some_and(|own| own.trim().eq_ignore_ascii_case(name))
    }

    fn parameter(self, name: &str) -> Option<&'a str> {
        let mut parameters = self.0.split(';').skip(1).filter_map(|parameter| parameter.split_once('='));
        parameters
            .find(|(own, _)| own.trim().eq_ignore_ascii_case(name))
            .map(|(_, value)| value.trim().trim_matches('"'))
    }

    /// The `q` of an item in Accept or Accept-Encoding.
    fn quality(self) -> f32 {
        self.parameter("q").and_then(|quality| quality.parse().ok()).unwrap_or(1.0)
    }

    pub fn charset(self) -> Option<&'a str> {
        self.parameter("charset").filter(|name| !NO_CHARSETS.iter().any(|none| none.eq_ignore_ascii_case(name)))
    }
}

fn items(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok()).flat_map(|value| value.split(','))
}

/// Whether Accept asks for this text type in place of JSON.
pub fn prefers_to_json(headers: &HeaderMap, text_type: &str) -> bool {
    let quality =
        |name: &str| items(headers, header::ACCEPT).map(MediaType).find(|item| item.is(name)).map(MediaType::quality);
    match (quality(text_type), quality("application/json")) {
        (None, None) => false,
        (None, Some(json)) => quality("text/*").or_else(|| quality("*/*")).is_some_and(|text| text > json),
        (Some(text), json) => {
            let json = json.or_else(|| quality("application/*")).or_else(|| quality("*/*"));
            text > 0.0 && json.is_none_or(|json| text >= json)
        }
    }
}

/// Removes the refusals (`q=0`) from Accept-Encoding. tower-http would answer 406 to a client that forbids an
/// uncompressed reply, after the request has taken effect.
pub fn allow_plain_reply(headers: &mut HeaderMap) {
    let is_refused = |coding: &str| MediaType(coding).quality() == 0.0;
    if !items(headers, header::ACCEPT_ENCODING).any(is_refused) {
        return;
    }
    // A wildcard would bring back what is left out here.
    let wanted = items(headers, header::ACCEPT_ENCODING)
        .filter(|coding| !is_refused(coding) && !MediaType(coding).is("*"))
        .join(",");
    if let Ok(wanted) = HeaderValue::try_from(wanted) {
        headers.insert(header::ACCEPT_ENCODING, wanted);
    }
}

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Deflate,
}

/// The body's compression. Other words in Content-Encoding, such as a misplaced charset, are ignored.
pub fn compression(headers: &HeaderMap) -> ApiResult<Option<Compression>> {
    let codings = items(headers, header::CONTENT_ENCODING).map(|coding| coding.trim().to_ascii_lowercase());
    match codings.filter(|coding| COMPRESSIONS.contains(&coding.as_str())).join(", ").as_str() {
        "" => Ok(None),
        "gzip" | "x-gzip" => Ok(Some(Compression::Gzip)),
        "deflate" => Ok(Some(Compression::Deflate)),
        other => Err(Problem::new(
            ErrorCode::UnsupportedEncoding,
            format!("Content-Encoding: {} is not supported. Send gzip or deflate, applied once.", quoted(other)),
        )),
    }
}

/// A Location header for a path, under the prefix at which a proxy shows the server.
pub fn location(headers: &HeaderMap, path: &str) -> [(HeaderName, String); 1] {
    // A prefix that starts with two slashes would name another host.
    let is_path = |prefix: &&str| {
        prefix.starts_with('/')
            && !prefix.contains("//")
            && prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-._~%".contains(&byte))
    };
    let prefix = headers.get("x-forwarded-prefix").and_then(|prefix| prefix.to_str().ok()).filter(is_path);
    [(header::LOCATION, format!("{}{path}", prefix.unwrap_or_default().trim_end_matches('/')))]
}
