//! Makes a retried request return what the first one made.

use super::error::{Result, StoreError};
use super::sql::{Row, Statement, sql};
use crate::diagnostics::ErrorCode;

/// A request's Idempotency-Key. A request without a key never matches an earlier one.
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

    /// Runs the lookup if there is a key, and returns the row that it finds. It fails if another request used the key.
    pub(super) async fn earlier(&self, lookup: impl Future<Output = Result<Vec<Row>>>) -> Result<Option<Row>> {
        if self.key.is_none() {
            return Ok(None);
        }
        match lookup.await?.pop() {
            Some(row) if row.get::<Option<String>>("fingerprint")? != self.fingerprint => {
                let detail =
                    "This Idempotency-Key was used before with another request. Use a new key for a new request.";
                Err(StoreError::refused(ErrorCode::IdempotencyKeyReused, detail))
            }
            earlier => Ok(earlier),
        }
    }
}
