//! The queries of the lists: which page, and which items.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Deserialize;
use utoipa::IntoParams;
use uuid::Uuid;

use super::query::page_limit;
use crate::api::problem::{ApiResult, Problem};
use crate::diagnostics::{ErrorCode, quoted};
use crate::learn::Tags;
use crate::learn::request::Algorithm;
use crate::record::{ModelId, spell_time};
use crate::store::{Filter, LONGEST_FILTER, Order, PageRequest, Status};

/// Declares a query with the paging fields. serde's `flatten` would neither parse numbers nor refuse unknown fields.
macro_rules! paged {
    ($name:ident { $($fields:tt)* }) => {
        #[derive(Deserialize, IntoParams)]
        #[serde(deny_unknown_fields)]
        #[into_params(parameter_in = Query)]
        pub struct $name {
            $($fields)*
            /// A part of the name or the id, in any letter case. Past 200,000 items, a page may end early or be empty.
            pub search: Option<String>,
            /// The `next` of the page before.
            after: Option<i64>,
            /// 100 by default.
            #[param(minimum = 1, maximum = 1000)]
            limit: Option<usize>,
            #[param(inline)]
            order: Option<Order>,
        }

        impl $name {
            pub fn page(&self) -> ApiResult<PageRequest> {
                let limit = page_limit(self.limit, 100, 1000)?;
                Ok(PageRequest { after: self.after, limit, order: self.order.unwrap_or_default() })
            }
        }
    };
}

/// Declares a paged query with filters. Each field in brackets is copied to the [`Filter`] field of the same name.
macro_rules! filtered {
    ($name:ident [$($(#[$about:meta])* $field:ident: $kind:ident),*] { $($others:tt)* }) => {
        paged!($name {
            $($others)*
            /// The whole name, in its own case.
            name: Option<String>,
            $($(#[$about])* $field: Option<$kind>,)*
            /// From this day or time on, in RFC 3339. A day starts at 00:00 UTC.
            created_after: Option<String>,
            /// Up to this day or time, and without it.
            created_before: Option<String>,
        });

        impl $name {
            pub fn filter(self, tags: Tags) -> ApiResult<Filter> {
                checked(Filter {
                    name: self.name,
                    search: self.search,
                    tags: tags.into_iter().collect(),
                    $($field: self.$field,)*
                    created_after: time_bound("created_after", self.created_after)?,
                    created_before: time_bound("created_before", self.created_before)?,
                    ..Filter::default()
                })
            }
        }
    };
}

paged!(AliasesQuery {
    /// Only the aliases that point to this model.
    pub model_id: Option<ModelId>,
});

filtered!(DatasetsQuery [
    /// The hash of the file as it was uploaded.
    sha256: String
] {});

filtered!(JobsQuery [dataset_id: Uuid, target: String, #[param(inline)] algorithm: Algorithm] {
    #[param(inline)]
    pub status: Option<Status>,
});

filtered!(ModelsQuery [dataset_id: Uuid, target: String, #[param(inline)] algorithm: Algorithm] {});

fn checked(filter: Filter) -> ApiResult<Filter> {
    let texts =
        [("name", &filter.name), ("search", &filter.search), ("target", &filter.target), ("sha256", &filter.sha256)];
    match texts.iter().find(|(_, text)| text.as_ref().is_some_and(|text| text.len() > LONGEST_FILTER)) {
        Some((field, _)) => {
            Err(Problem::new(ErrorCode::InvalidParameter, format!("{field}: use at most {LONGEST_FILTER} bytes.")))
        }
        None => Ok(filter),
    }
}

fn time_bound(field: &str, text: Option<String>) -> ApiResult<Option<String>> {
    text.map(|text| parse_time(field, &text).map(spell_time)).transpose()
}

/// Parses a time with its offset, or a date as the start of that day in UTC.
pub fn parse_time(field: &str, text: &str) -> ApiResult<Timestamp> {
    let start_of_day = || {
        let day: Date = Some(text).filter(|text| text.len() == "2000-01-01".len())?.parse().ok()?;
        // 9999-12-31 is the usual way to say "no end", and lies just past the last timestamp.
        Some(TimeZone::UTC.to_timestamp(day.into()).unwrap_or(Timestamp::MAX))
    };
    text.parse().ok().or_else(start_of_day).ok_or_else(|| {
        let advice = "Write 2026-03-31, or 2026-03-31T14:00:00Z. In a URL, an offset's + is %2B.";
        let detail = format!("{field}: {} is no day or time. {advice}", quoted(text));
        Problem::new(ErrorCode::InvalidParameter, detail)
    })
}
