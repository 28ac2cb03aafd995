//! Lists, a page at a time.

mod filter;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Store;
use super::error::Result;
use super::sql::{Row, Statement, sql};
use crate::blocking::blocking;
use crate::parallel;
use crate::table::folded;

pub use filter::{Filter, LONGEST_FILTER, NAME_TERM, name_in, select_name};

pub(super) const PAGE_BYTES: usize = 8 << 20;
/// A search reads so many names at a time, and ends its page after so many in all.
const SEARCHED_AT_ONCE: usize = 2000;
const MOST_SEARCHED: usize = 200_000;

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
    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Page<U> {
        Page { results: self.results.into_iter().map(change).collect(), next: self.next }
    }
}

/// The parts of a list's SQL.
pub(super) struct ListSql<'a> {
    pub table: &'a str,
    /// The column that orders the list. Its values rise in the order of their commits.
    pub cursor: &'a str,
    pub columns: &'a str,
    /// An expression for an item's approximate size in bytes.
    pub bytes: &'a str,
    /// A condition that every listed item must meet.
    pub condition: &'a str,
    /// The table that indexes the items by their filter terms. Without one, an item has a `name` in place of an `id`.
    pub terms: &'a str,
}

impl ListSql<'_> {
    /// Selects the cursor (`item`) and the size (`bytes`) of the page's items, and of one more. For a search it
    /// also selects their names and ids.
    fn select_sizes(&self, filter: &Filter, request: PageRequest) -> Statement {
        let Self { table, cursor, bytes, condition, terms: term_table, .. } = self;
        let terms = filter.terms();
        // The term table is joined once for each term. SQLite keeps the order of a CROSS JOIN, so it walks the first
        // term's index, and reads an item's own large row only after all terms have matched.
        let joins = (0..terms.len()).map(|number| format!("{term_table} t{number} CROSS JOIN ")).join("");
        let item = if terms.is_empty() { cursor } else { "t0.item" };
        let start = match filter.search {
            None => sql("SELECT"),
            Some(_) if term_table.is_empty() => sql("SELECT name AS id,"),
            Some(_) => select_name(term_table, item).then(", id,"),
        };
        let mut select = start
            .then(&format!("{item} AS item, CAST({bytes} AS BIGINT) AS bytes FROM {joins}{table} WHERE {condition}"));
        for (number, term) in terms.into_iter().enumerate() {
            let partner = if number == 0 { cursor } else { "t0.item" };
            select = select.and(&format!("AND t{number}.item = {partner} AND t{number}.term ="), term);
        }
        if filter.created_after.is_some() || filter.created_before.is_some() {
            // As a subquery, the period is read from the index on `created_at` alone.
            select = select.then(&format!("AND {item} IN (SELECT {cursor} FROM {table} WHERE TRUE"));
            for (comparison, time) in [(">=", &filter.created_after), ("<", &filter.created_before)] {
                if let Some(time) = time {
                    select = select.and(&format!("AND created_at {comparison}"), time.as_str());
                }
            }
            select = select.then(")");
        }
        if let Some(after) = request.after {
            let comparison = if request.order == Order::Oldest { ">" } else { "<" };
            select = select.and(&format!("AND {item} {comparison}"), after);
        }
        select.and(&format!("ORDER BY {item} {} LIMIT", request.order.in_sql()), request.limit + 1).uncached()
    }
}

/// The items that a page may hold, and one more if there is one.
struct Found {
    /// Each one's cursor and size.
    sizes: Vec<(i64, i64)>,
    /// Where a search stopped, if it read its most before it had enough.
    stopped_at: Option<i64>,
}

impl Store {
    async fn find(&self, list: &ListSql<'_>, filter: &Filter, request: PageRequest) -> Result<Found> {
        let size = |row: &Row| Ok((row.get("item")?, row.get("bytes")?));
        let Some(wanted) = filter.search.as_deref().map(|text| folded(text.trim())) else {
            let rows = self.database.read(list.select_sizes(filter, request)).await?;
            return Ok(Found { sizes: rows.iter().map(size).collect::<Result<_>>()?, stopped_at: None });
        };
        // The two databases fold letter case differently, and SQLite only that of ASCII. So the match is made here.
        let mut found = Found { sizes: Vec::new(), stopped_at: request.after };
        for _ in 0..MOST_SEARCHED / SEARCHED_AT_ONCE {
            let batch = PageRequest { after: found.stopped_at, limit: SEARCHED_AT_ONCE, ..request };
            let rows = self.database.read(list.select_sizes(filter, batch)).await?;
            for row in &rows {
                let name = if list.terms.is_empty() { None } else { name_in(row)? };
                if name.into_iter().chain([row.get("id")?]).any(|text| folded(&text).contains(&wanted)) {
                    found.sizes.push(size(row)?);
                }
            }
            found.stopped_at = rows.get(SEARCHED_AT_ONCE).map(|last| last.get("item")).transpose()?;
            if found.stopped_at.is_none() || found.sizes.len() > request.limit {
                break;
            }
        }
        Ok(found)
    }

    /// Reads the items' sizes first, and then only as many items as fit in `PAGE_BYTES`, but at least one.
    pub(super) async fn page<T: Send + 'static>(
        &self,
        list: ListSql<'_>,
        filter: &Filter,
        request: PageRequest,
        read: fn(&Row) -> Result<T>,
    ) -> Result<Page<T>> {
        let Found { sizes, stopped_at } = self.find(&list, filter, request).await?;
        let mut total = 0;
        let fitting = sizes.iter().take_while(|(_, bytes)| {
            total += *bytes as usize;
            total <= PAGE_BYTES
        });
        let count = fitting.count().clamp(1, request.limit);
        let cursors = sizes.iter().take(count).map(|(cursor, _)| *cursor).collect_vec();
        let Some(&last) = cursors.last() else { return Ok(Page { results: Vec::new(), next: stopped_at }) };
        let ListSql { table, cursor, columns, condition, .. } = list;
        let select = sql(format!("SELECT {columns} FROM {table} WHERE {condition} AND {cursor} IN"));
        let select = select.rows([cursors]).then(&format!("ORDER BY {cursor} {}", request.order.in_sql()));
        let rows = self.database.read(select).await?;
        let results =
            blocking(move || parallel::map(rows, |row| read(&row)).into_iter().collect::<Result<_>>()).await?;
        Ok(Page { results, next: (sizes.len() > count).then_some(last).or(stopped_at) })
    }
}
