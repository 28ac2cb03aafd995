//! What can go wrong in the store.

use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::record::{DatasetId, JobId, ModelId};

const SQLITE_FULL: i32 = 13;
const SQLITE_IOERR: i32 = 10;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("There is no {kind} {id}.")]
    NotFound { kind: &'static str, id: String },
    /// Says what still needs the thing, and the way out.
    #[error("{0}")]
    InUse(String),
    #[error("{0}")]
    NoEarlierModel(String),
    #[error("This Idempotency-Key was used before with another request. Use a new key for a new request.")]
    KeyReused,
    #[error("The queue is full, with {0} jobs waiting. Try again later.")]
    QueueFull(usize),
    #[error(
        "The data folder's disk is full, or refuses writes. Nothing was changed. \
         Free some space, or delete a dataset, and try again."
    )]
    DiskFull,
    /// What was asked of a stored thing does not suit it.
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
    #[error("a stored value cannot be read: {0}")]
    Unreadable(#[from] serde_json::Error),
}

impl StoreError {
    pub(super) fn unknown_model(field: &str, name: &str) -> Self {
        Refusal::new(ErrorCode::UnknownModel, format!("{field}: there is no model or alias {}.", quoted(name))).into()
    }

    /// A model that a request's `field` names in vain is a fault of the request, not a missing page.
    pub fn for_field(self, field: &str, name: &str) -> Self {
        if matches!(self, Self::NotFound { .. }) { Self::unknown_model(field, name) } else { self }
    }

    pub fn code(&self) -> ErrorCode {
        match self {
            Self::NotFound { .. } => ErrorCode::NotFound,
            Self::InUse(_) => ErrorCode::InUse,
            Self::NoEarlierModel(_) => ErrorCode::NoEarlierModel,
            Self::KeyReused => ErrorCode::IdempotencyKeyReused,
            Self::QueueFull(_) => ErrorCode::QueueFull,
            Self::DiskFull => ErrorCode::DiskFull,
            Self::Refused(refusal) => refusal.code,
            Self::Database(_) | Self::Unreadable(_) => ErrorCode::InternalError,
        }
    }
}

/// An id that may name nothing.
pub(super) trait Missing: ToString {
    const KIND: &str;

    fn not_found(&self) -> StoreError {
        StoreError::NotFound { kind: Self::KIND, id: self.to_string() }
    }
}

impl Missing for DatasetId {
    const KIND: &str = "dataset";
}

impl Missing for JobId {
    const KIND: &str = "job";
}

impl Missing for ModelId {
    const KIND: &str = "model";
}

/// SQLite's primary result code, and what its extended code adds.
pub(super) fn result_code(error: &sqlx::Error) -> Option<(i32, i32)> {
    let code: i32 = error.as_database_error()?.code()?.parse().ok()?;
    Some((code & 0xFF, code >> 8))
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        // A quota or a size limit shows as a failed write, sync or growth of the index, not as "full".
        match result_code(&error) {
            Some((SQLITE_FULL, _) | (SQLITE_IOERR, 3 | 4 | 19)) => Self::DiskFull,
            _ => Self::Database(error),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("another server is using it")]
    InUse,
    #[error("its database was written by a newer version of hyperplain")]
    Newer,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Migration(sqlx::migrate::MigrateError),
    #[error(transparent)]
    Recovery(#[from] StoreError),
}
