//! Lists, a page at a time.

use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row, Sqlite};
use utoipa::ToSchema;

use super::{Result, Store};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    Oldest,
    Newest,
}

#[derive(Clone, Copy)]
pub struct PageRequest {
    pub after: Option<i64>,
    pub limit: usize,
    pub order: Order,
}

#[derive(Serialize, ToSchema)]
pub struct Page<T> {
    pub results: Vec<T>,
    /// Pass it as `after` for the next page. Null on the last.
    #[schema(required)]
    pub next: Option<i64>,
}

impl<T> Page<T> {
    /// `items` come with their cursors, and may be one more than `limit` to show that more follow.
    pub fn of(mut items: Vec<(i64, T)>, limit: usize) -> Self {
        let has_more = items.len() > limit;
        items.truncate(limit);
        Self {
            next: items.last().map(|(cursor, _)| *cursor).filter(|_| has_more),
            results: items.into_iter().map(|(_, item)| item).collect(),
        }
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Page<U> {
        Page { results: self.results.into_iter().map(change).collect(), next: self.next }
    }
}

impl Store {
    /// `query` must end in a WHERE clause, and select `seq`.
    pub(super) async fn page<T>(
        &self,
        mut query: QueryBuilder<Sqlite>,
        request: PageRequest,
        read: impl Fn(&SqliteRow) -> Result<T>,
    ) -> Result<Page<T>> {
        match request.order {
            Order::Oldest => query.push(" AND seq > ").push_bind(request.after.unwrap_or(0)).push(" ORDER BY seq"),
            Order::Newest => {
                query.push(" AND seq < ").push_bind(request.after.unwrap_or(i64::MAX)).push(" ORDER BY seq DESC")
            }
        };
        let rows = query.push(" LIMIT ").push_bind(request.limit as i64 + 1).build().fetch_all(&self.readers).await?;
        Ok(Page::of(
            rows.iter().map(|row| Ok((row.try_get("seq")?, read(row)?))).collect::<Result<_>>()?,
            request.limit,
        ))
    }
}
