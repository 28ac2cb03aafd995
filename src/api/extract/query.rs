//! A query string.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;

use super::json::invalid_field;
use crate::api::app::SharedApp;
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::{ErrorCode, quoted};
use crate::learn::{Tags, check_naming};

/// A query string. The type should deny unknown fields.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<SharedApp> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &SharedApp) -> ApiResult<Self> {
        parse_query(parts.uri.query().unwrap_or_default()).map(Self)
    }
}

fn parse_query<T: DeserializeOwned>(query: &str) -> ApiResult<T> {
    let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(pairs).map_err(|error| invalid_field("The query", error.path(), error.inner()))
}

/// As [`Query`], with the `tag=KEY:VALUE` parameters collected separately, since `tag` may be repeated.
pub struct Tagged<T>(pub T, pub Tags);

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "documents what `Tagged` reads")]
pub struct TagQuery {
    /// `KEY:VALUE`. Repeat it for several tags.
    tag: Option<Vec<String>>,
}

impl<T: DeserializeOwned> FromRequestParts<SharedApp> for Tagged<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &SharedApp) -> ApiResult<Self> {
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

pub fn page_limit(asked: Option<usize>, default: usize, most: usize) -> ApiResult<usize> {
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
