//! Lists, a page at a time.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Store;
use super::error::Result;
use super::sql::{Row, Statement, sql};
use super::terms::{Filter, signature};
use crate::blocking::blocking;
use crate::parallel;

/// The term that takes longest to reach so many items counts as the rarest.
const ITEMS_COMPARED: usize = 500;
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
    /// Follows the table in a FROM, if some of the columns are another table's.
    pub join: &'a str,
    /// About what an item takes.
    pub bytes: &'a str,
    /// What every item meets.
    pub condition: &'a str,
    /// The table of its terms.
    pub terms: &'a str,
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
        let Listing { table, cursor, columns, join, condition, .. } = listing;
        let select = sql(format!("SELECT {columns} FROM {table} {join} WHERE {condition} AND {cursor} IN"));
        let select = select.rows([places]).then(&format!("ORDER BY {cursor} {}", request.order.in_sql()));
        let rows = self.database.read(select).await?;
        let results =
            blocking(move || parallel::map(rows, |row| read(&row)).into_iter().collect::<Result<_>>()).await?;
        Ok(Page { results, next: (sizes.len() > count).then_some(last) })
    }

    /// Selects the `place` and the `bytes` of the page's items, and of one more.
    async fn sizes(&self, listing: &Listing<'_>, filter: &Filter, request: PageRequest) -> Result<Statement> {
        let Listing { table, cursor, bytes, condition, terms: index, .. } = listing;
        let terms = self.rarest_first(index, filter.terms()).await?;
        let start = |place: &str| format!("SELECT {place} AS place, CAST({bytes} AS BIGINT) AS bytes FROM");
        // SQLite keeps the order of a CROSS JOIN.
        let (place, mut select) = match terms.first() {
            None => (*cursor, sql(format!("{} {table} WHERE {condition}", start(cursor)))),
            Some(term) => {
                let source = format!("{index} rarest CROSS JOIN {table} WHERE {cursor} = rarest.item");
                let select = sql(format!("{} {source} AND {condition}", start("rarest.item")));
                let test = |(half, bits): (usize, i64)| format!("(rarest.signature_{half} & {bits}) = {bits}");
                let may_have_all = signature(&terms).into_iter().enumerate().map(test).join(" AND ");
                let select = select.and("AND rarest.term =", term.clone());
                // `coalesce` keeps PostgreSQL from expecting so few rows that it would read them all, and sort.
                ("rarest.item", select.then(&format!("AND coalesce({may_have_all}, FALSE)")))
            }
        };
        for term in terms.into_iter().skip(1) {
            // PostgreSQL would turn an EXISTS into a join, which reads all items of the common term.
            let lookup = format!("AND (SELECT 1 FROM {index} WHERE item = rarest.item AND term =");
            select = select.and(&lookup, term).then(") IS NOT NULL");
        }
        let (above, below) = match request.order {
            Order::Oldest => (request.after.unwrap_or(0), i64::MAX),
            Order::Newest => (0, request.after.unwrap_or(i64::MAX)),
        };
        let period = self.places_of_period(table, filter).await?;
        let select = filter
            .in_period(select, "created_at", "created_at")
            .and(&format!("AND {place} >"), above.max(period.start - 1))
            .and(&format!("AND {place} <"), below.min(period.end));
        Ok(select.and(&format!("ORDER BY {place} {} LIMIT", request.order.in_sql()), request.limit + 1).planned_anew())
    }

    async fn rarest_first(&self, index: &str, terms: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        if terms.len() < 2 {
            return Ok(terms);
        }
        let mut select = sql("SELECT");
        for (number, term) in terms.iter().enumerate() {
            let start = format!("{} (SELECT item FROM {index} WHERE term =", if number == 0 { "" } else { "," });
            let end = format!("ORDER BY item LIMIT 1 OFFSET {ITEMS_COMPARED}) AS reach_{number}");
            select = select.and(&start, term.clone()).then(&end);
        }
        let row = self.database.read(select.planned_anew()).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
        let reach = |number| row.get::<Option<i64>>(&format!("reach_{number}")).map(|item| item.unwrap_or(i64::MAX));
        let reaches: Vec<i64> = (0..terms.len()).map(reach).try_collect()?;
        Ok(terms.into_iter().zip(reaches).sorted_by_key(|(_, reach)| Reverse(*reach)).map(|(term, _)| term).collect())
    }
}
