//! Where in a list the items of a period lie.
//!
//! Times only roughly follow a list's order, since uploads overtake each other and replicas' clocks differ. So each
//! span of places keeps its earliest and latest time, and a list reads only from the first span that meets the period
//! to the last.

use std::ops::Range;

use super::Store;
use super::error::Result;
use super::sql::{Statement, sql};
use super::terms::Filter;

/// It is part of the stored format.
const PLACES_IN_A_SPAN: i64 = 256;

/// Records the time of a new item in the list of `table`. The transaction must have the turn.
pub(super) fn widen_span(table: &str, place: i64, created_at: &str) -> Statement {
    let upsert = sql("INSERT INTO list_spans AS old (list, first, earliest, latest) VALUES ($1, $2, $3, $3)
         ON CONFLICT (list, first) DO UPDATE SET
             earliest = CASE WHEN $3 < old.earliest THEN $3 ELSE old.earliest END,
             latest = CASE WHEN $3 > old.latest THEN $3 ELSE old.latest END");
    upsert.bind(table).bind(place - place % PLACES_IN_A_SPAN).bind(created_at)
}

impl Filter {
    /// Keeps the rows whose times, from the column `earliest` to the column `latest`, meet the period.
    pub(super) fn in_period(&self, mut select: Statement, earliest: &str, latest: &str) -> Statement {
        for (column, comparison, time) in [(latest, ">=", &self.created_after), (earliest, "<", &self.created_before)] {
            if let Some(time) = time {
                // `coalesce` hides the comparison from the planner, which would leave the list's order for it.
                select = select.and(&format!("AND coalesce({column} {comparison}"), time.as_str()).then(", FALSE)");
            }
        }
        select
    }
}

impl Store {
    /// No item of the filter's period has a place outside these.
    pub(super) async fn places_of_period(&self, table: &str, filter: &Filter) -> Result<Range<i64>> {
        if filter.created_after.is_none() && filter.created_before.is_none() {
            return Ok(0..i64::MAX);
        }
        let select = sql("SELECT min(first) AS first, max(first) AS last FROM list_spans WHERE list = $1").bind(table);
        let found = self.database.read(filter.in_period(select, "earliest", "latest")).await?.pop();
        let row = found.ok_or(sqlx::Error::RowNotFound)?;
        let ends: Option<(i64, i64)> = Option::zip(row.get("first")?, row.get("last")?);
        Ok(ends.map_or(0..0, |(first, last)| first..last + PLACES_IN_A_SPAN))
    }
}
