//! The parts of a request, read strictly and with errors that name the fault.

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;

use super::app::Shared;
use super::body::{BodyReader, Received};
use super::peer::Peer;
use super::problem::{Problem, Reply};
use super::turn::Turn;
use crate::diagnostics::{ErrorCode, quoted};
use crate::learn::{Tags, check_naming};
use crate::store::Idempotency;
use crate::table::sha256;

/// Each value takes about a hundred bytes once it is parsed, however short its text.
const MOST_VALUES: usize = 2_000_000;

/// A query string. The type should deny unknown fields.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<Shared> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Shared) -> Reply<Self> {
        parse_query(parts.uri.query().unwrap_or_default()).map(Self)
    }
}

fn parse_query<T: DeserializeOwned>(query: &str) -> Reply<T> {
    let pairs = || serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    // As in `parse_json`, the path is tracked only to explain a failure.
    T::deserialize(pairs())
        .or_else(|_| serde_path_to_error::deserialize(pairs()))
        .map_err(|error| invalid_field("The query", error.path(), error.inner()))
}

/// As [`Query`], with each `tag=KEY:VALUE` set apart, since it may be repeated.
pub struct Tagged<T>(pub T, pub Tags);

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "documents what `Tagged` reads")]
pub struct TagQuery {
    /// `KEY:VALUE`. Repeat it for several tags.
    tag: Option<Vec<String>>,
}

impl<T: DeserializeOwned> FromRequestParts<Shared> for Tagged<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Shared) -> Reply<Self> {
        let invalid = |detail: String| Problem::new(ErrorCode::InvalidParameter, format!("tag: {detail}"));
        let mut others = form_urlencoded::Serializer::new(String::new());
        let mut tags = Tags::new();
        for (name, text) in form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()) {
            if name != "tag" {
                others.append_pair(&name, &text);
                continue;
            }
            let (key, value) =
                text.split_once(':').ok_or_else(|| invalid(format!("write {} as KEY:VALUE.", quoted(&text))))?;
            if tags.insert(key.to_owned(), value.to_owned()).is_some_and(|earlier| earlier != value) {
                return Err(invalid(format!("{} has two values, and a key can have only one.", quoted(key))));
            }
        }
        check_naming(None, Some(&tags))?;
        let query = parse_query(&others.finish()).map_err(|mut problem| {
            // The error lists the fields of `T`, which has none for the tags.
            if problem.code == ErrorCode::UnknownField {
                problem.detail += " A tag is written tag=KEY:VALUE.";
            }
            problem
        })?;
        Ok(Self(query, tags))
    }
}

/// The one parameter of a route's path. What does not parse names nothing that exists.
pub struct Id<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Shared> for Id<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Reply<Self> {
        match Path::from_request_parts(parts, app).await {
            Ok(Path(id)) => Ok(Self(id)),
            Err(_) => Err(Problem::new(
                ErrorCode::NotFound,
                format!("There is nothing at {}. An id is a UUID.", quoted(parts.uri.path())),
            )),
        }
    }
}

impl FromRequestParts<Shared> for Turn {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Reply<Self> {
        app.admission.permit(&Peer::of(&parts.extensions), None).await
    }
}

/// A JSON object, whatever the Content-Type says.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned + Send + 'static> FromRequest<Shared> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Shared) -> Reply<Self> {
        Document::from_request(request, app).await.map(|Document(value, _)| Self(value))
    }
}

/// As [`Json`], for one that may be large once it is parsed, and so keeps its turn.
pub struct Document<T>(pub T, pub Turn);

impl<T: DeserializeOwned + Send + 'static> FromRequest<Shared> for Document<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Shared) -> Reply<Self> {
        let (parts, body) = request.into_parts();
        let peer = Peer::of(&parts.extensions);
        let mut received = BodyReader::for_document(app, &peer).read(&parts.headers, body).await?;
        let turn = app.admission.permit(&peer, received.place.take()).await?;
        let (value, turn) = turn.run(move || parse_document(&received)).await?;
        Ok(Self(value, turn))
    }
}

fn parse_document<T: DeserializeOwned>(received: &Received) -> Reply<T> {
    let json = received.json_in_utf8(&received.bytes)?;
    if json.iter().filter(|byte| b",[{".contains(byte)).count() > MOST_VALUES {
        let detail = format!("The body holds more than the limit of {MOST_VALUES} values.");
        return Err(Problem::new(ErrorCode::BodyTooLarge, detail));
    }
    parse_json(&json)
}

pub fn parse_json<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Reply<T> {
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

fn invalid_field(whole: &str, path: &serde_path_to_error::Path, error: &dyn std::fmt::Display) -> Problem {
    let message = error.to_string();
    let cause: String =
        message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).chars().take(600).collect();
    let place = if path.iter().len() == 0 { whole.to_owned() } else { path.to_string().chars().take(200).collect() };
    Problem::new(
        if cause.starts_with("unknown field") { ErrorCode::UnknownField } else { ErrorCode::InvalidParameter },
        format!("{place}: {cause}."),
    )
}

/// The Idempotency-Key header, with or without its quotes.
pub struct IdempotencyKey(Option<String>);

impl IdempotencyKey {
    /// `request` must differ whenever the request does.
    pub fn for_request(self, request: impl FnOnce() -> String) -> Idempotency {
        Idempotency { fingerprint: self.0.as_ref().map(|_| sha256(request().as_bytes())), key: self.0 }
    }
}

impl FromRequestParts<Shared> for IdempotencyKey {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Shared) -> Reply<Self> {
        match parts.headers.get("idempotency-key").map(|value| value.to_str().map(|key| key.trim_matches('"'))) {
            None => Ok(Self(None)),
            Some(Ok(key)) if (1..=255).contains(&key.len()) => Ok(Self(Some(key.to_owned()))),
            Some(_) => Err(Problem::new(
                ErrorCode::InvalidParameter,
                "Idempotency-Key: use 1 to 255 visible ASCII characters.",
            )),
        }
    }
}

pub fn page_limit(asked: Option<usize>, default: usize, most: usize) -> Reply<usize> {
    match asked.unwrap_or(default) {
        limit if (1..=most).contains(&limit) => Ok(limit),
        limit => {
            Err(Problem::new(ErrorCode::InvalidParameter, format!("limit: {limit} is out of range. Use 1 to {most}.")))
        }
    }
}

/// The query of a route that takes none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoQuery {}
