//! A JSON body.

use axum::extract::{FromRequest, Request};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::body::{BodyReader, RequestBody};
use crate::api::admission::{Peer, Permit};
use crate::api::app::SharedApp;
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::ErrorCode;

/// Each value takes about a hundred bytes once it is parsed, however short its text.
const MOST_VALUES: usize = 2_000_000;

/// A JSON object, whatever the Content-Type says.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned + Send + 'static> FromRequest<SharedApp> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &SharedApp) -> ApiResult<Self> {
        Document::from_request(request, app).await.map(|Document(value, _)| Self(value))
    }
}

/// As [`Json`], for a document that may be large once it is parsed. The handler gets the permit that covers it.
pub struct Document<T>(pub T, pub Permit);

impl<T: DeserializeOwned + Send + 'static> FromRequest<SharedApp> for Document<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &SharedApp) -> ApiResult<Self> {
        let (parts, body) = request.into_parts();
        let peer = Peer::from_extensions(&parts.extensions);
        let mut received = BodyReader::for_document(app, &peer).read(&parts.headers, body).await?;
        let permit = app.admission.permit(&peer, received.reservation.take()).await?;
        let (value, permit) = permit.run(move || parse_document(&received)).await?;
        Ok(Self(value, permit))
    }
}

fn parse_document<T: DeserializeOwned>(received: &RequestBody) -> ApiResult<T> {
    let json = received.json_in_utf8(&received.bytes)?;
    if json.iter().filter(|byte| b",[{".contains(byte)).count() > MOST_VALUES {
        let detail = format!("The body holds more than the limit of {MOST_VALUES} values.");
        return Err(Problem::new(ErrorCode::BodyTooLarge, detail));
    }
    parse_json(&json)
}

pub fn parse_json<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> ApiResult<T> {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(Problem::new(ErrorCode::MalformedRequest, "The body must be a JSON object."));
    }
    serde_json::from_slice(bytes).map_err(|error| {
        // Tracking the path slows parsing, so it is done only to explain a failure.
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(bytes)) {
            Err(tracked) if error.is_data() => invalid_field("The body", tracked.path(), tracked.inner()),
            Err(tracked) if tracked.path().iter().len() > 0 => Problem::new(
                ErrorCode::MalformedRequest,
                format!("The body is not valid JSON near {}: {error}.", tracked.path()),
            ),
            _ => Problem::new(ErrorCode::MalformedRequest, format!("The body is not valid JSON: {error}.")),
        }
    })
}

pub(super) fn invalid_field(whole: &str, path: &serde_path_to_error::Path, error: &dyn std::fmt::Display) -> Problem {
    let message = error.to_string();
    let cause: String =
        message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).chars().take(600).collect();
    let location = if path.iter().len() == 0 { whole.to_owned() } else { path.to_string().chars().take(200).collect() };
    Problem::new(
        if cause.starts_with("unknown field") { ErrorCode::UnknownField } else { ErrorCode::InvalidParameter },
        format!("{location}: {cause}."),
    )
}
