//! Makes a retried request return what the first one made.

use super::error::{Result, StoreError};
use super::sql::{Row, Statement, sql};

/// Without a key, nothing is found by it.
#[derive(Clone, Default)]
pub struct Idempotency {
    pub key: Option<String>,
    /// A hash of the request, to tell a retry from another use of the key.
    pub fingerprint: Option<String>,
}

impl Idempotency {
    pub(super) fn select(&self, columns: &str, table: &str) -> Statement {
        sql(format!("SELECT {columns}, fingerprint FROM {table} WHERE idempotency_key = $1")).bind(self.key.clone())
    }

    /// Runs the lookup if there is a key, and passes on its row if that came from the same request.
    pub(super) async fn earlier(&self, lookup: impl Future<Output = Result<Vec<Row>>>) -> Result<Option<Row>> {
        if self.key.is_none() {
            return Ok(None);
        }
        match lookup.await?.pop() {
            Some(row) if row.get::<Option<String>>("fingerprint")? != self.fingerprint => Err(StoreError::KeyReused),
            earlier => Ok(earlier),
        }
    }
}
