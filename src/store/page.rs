//! Lists, a page at a time.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Store;
use super::error::Result;
use super::sql::{Row, Statement, sql};
use super::terms::Filter;
use crate::blocking::blocking;
use crate::parallel;

/// Terms are compared by their items up to this many, to find the rarest.
const MOST_COUNTED: usize = 2000;
pub(super) const PAGE_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    Oldest,
    Newest,
}

impl Order {
    fn in_sql(self) -> &'static str {
        if self == Self::Oldest { "ASC" } else { "DESC" }
    }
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

/// The parts of a list's SQL.
pub(super) struct Listing<'a> {
    pub table: &'a str,
    /// The column that orders it. Its values rise in the order of their commits.
    pub cursor: &'a str,
    pub columns: &'a str,
    /// About what an item takes.
    pub bytes: &'a str,
    /// What every item meets.
    pub condition: &'a str,
    /// The table of its terms.
    pub terms: &'a str,
}

fn in_period(mut select: Statement, column: &str, filter: &Filter) -> Statement {
    for (comparison, time) in [(">=", &filter.created_after), ("<", &filter.created_before)] {
        if let Some(time) = time {
            select = select.and(&format!("AND {column} {comparison}"), time.as_str());
        }
    }
    select
}

impl Store {
    /// A page of large items ends early.
    pub(super) async fn page<T: Send + 'static>(
        &self,
        listing: Listing<'_>,
        filter: &Filter,
        request: PageRequest,
        read: fn(&Row) -> Result<T>,
    ) -> Result<Page<T>> {
        let found = self.database.read(self.sizes(&listing, filter, request).await?).await?;
        let sizes: Vec<(i64, i64)> =
            found.iter().map(|row| Ok((row.get("place")?, row.get("bytes")?))).collect::<Result<_>>()?;
        let mut total = 0;
        let fitting = sizes.iter().take_while(|(_, bytes)| {
            total += *bytes as usize;
            total <= PAGE_BYTES
        });
        let count = fitting.count().clamp(1, request.limit);
        let places = sizes.iter().take(count).map(|(place, _)| *place).collect_vec();
        let Some(&last) = places.last() else { return Ok(Page { results: Vec::new(), next: None }) };
        let Listing { table, cursor, columns, condition, .. } = listing;
        let select = sql(format!("SELECT {columns} FROM {table} WHERE {condition} AND {cursor} IN")).rows([places]);
        let rows = self.database.read(select.then(&format!("ORDER BY {cursor} {}", request.order.in_sql()))).await?;
        let results =
            blocking(move || parallel::map(rows, |row| read(&row)).into_iter().collect::<Result<_>>()).await?;
        Ok(Page { results, next: (sizes.len() > count).then_some(last) })
    }

    /// Selects the `place` and the `bytes` of the page's items, and of one more.
    async fn sizes(&self, listing: &Listing<'_>, filter: &Filter, request: PageRequest) -> Result<Statement> {
        let Listing { table, cursor, bytes, condition, terms: index, .. } = listing;
        let mut terms = self.rarest_first(index, filter.terms()).await?.into_iter();
        let start = |place: &str| format!("SELECT {place} AS place, CAST({bytes} AS BIGINT) AS bytes FROM");
        // SQLite keeps the order of a CROSS JOIN.
        let (place, mut select) = match terms.next() {
            None => (*cursor, sql(format!("{} {table} WHERE {condition}", start(cursor)))),
            Some(term) => {
                let source = format!("{index} rarest CROSS JOIN {table} WHERE {cursor} = rarest.item");
                let select = sql(format!("{} {source} AND {condition}", start("rarest.item")));
                ("rarest.item", select.and("AND rarest.term =", term))
            }
        };
        for term in terms {
            select =
                select.and(&format!("AND EXISTS (SELECT 1 FROM {index} WHERE item = rarest.item AND term ="), term);
            select = select.then(")");
        }
        let (mut above, mut below) = match request.order {
            Order::Oldest => (request.after.unwrap_or(0), i64::MAX),
            Order::Newest => (0, request.after.unwrap_or(i64::MAX)),
        };
        if filter.created_after.is_some() || filter.created_before.is_some() {
            let [first, last] = self.ends_of_period(listing, filter).await?;
            (above, below) = (above.max(first - 1), below.min(last + 1));
            select = in_period(select, "created_at || ''", filter);
        }
        let select = select.and(&format!("AND {place} >"), above).and(&format!("AND {place} <"), below);
        Ok(select.and(&format!("ORDER BY {place} {} LIMIT", request.order.in_sql()), request.limit + 1).planned_anew())
    }

    /// The first and the last cursor of the filter's period, or two zeros. Here `+ 0` makes the database use the index
    /// of times, and `|| ''` keeps the page's own query off that index, which is in another order.
    async fn ends_of_period(&self, listing: &Listing<'_>, filter: &Filter) -> Result<[i64; 2]> {
        let Listing { table, cursor, .. } = listing;
        let ends = format!("coalesce(min({cursor} + 0), 0) AS first, coalesce(max({cursor} + 0), 0) AS last");
        let select = in_period(sql(format!("SELECT {ends} FROM {table} WHERE TRUE")), "created_at", filter);
        let row = self.database.read(select.planned_anew()).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
        Ok([row.get("first")?, row.get("last")?])
    }

    async fn rarest_first(&self, index: &str, terms: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        if terms.len() < 2 {
            return Ok(terms);
        }
        let count = sql(format!("SELECT count(*) AS items FROM (SELECT 1 FROM {index} WHERE term = $1 LIMIT $2) AS t"));
        let mut counted = Vec::new();
        for term in terms {
            let rows = self.database.read(count.clone().bind(term.clone()).bind(MOST_COUNTED).planned_anew()).await?;
            counted.push((rows.first().map_or(Ok(0_i64), |row| row.get("items"))?, term));
        }
        Ok(counted.into_iter().sorted_by_key(|(items, _)| *items).map(|(_, term)| term).collect())
    }
}
