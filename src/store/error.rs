//! What can go wrong in the store.

use sqlx::migrate::MigrateError;
use sqlx::postgres::PgDatabaseError;
use sqlx::sqlite::SqliteError;

use crate::diagnostics::{ErrorCode, Refusal, quoted};

const SQLITE_FULL: i32 = 13;
const SQLITE_IOERR: i32 = 10;
const POSTGRES_DISK_FULL: &str = "53100";
/// Prefixes of the SQLSTATE codes of transient errors: a lost connection, a standby, an idle transaction that was
/// ended, a password that is being changed, a deadlock, a lack of resources, a lock's timeout, and a shutdown or a
/// statement's timeout.
const POSTGRES_TRANSIENT: [&str; 8] = ["08", "25006", "25P03", "28", "40", "53", "55P03", "57"];
/// The SQLSTATE codes for a schema that does not exist, and for one that the user has no right to.
const POSTGRES_NO_SCHEMA: [&str; 2] = ["3F000", "42501"];

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("There is no {kind} {id}.")]
    NotFound { kind: &'static str, id: String },
    #[error(
        "The database's disk is full, or refuses writes. Nothing was changed. \
         Free some space, or delete a dataset, and try again."
    )]
    DiskFull,
    /// Holds the cause, for the log. A write that was under way may or may not have been committed.
    #[error(
        "The database does not answer. Try again shortly. If this was a write, it may have been stored, so repeat \
         it with the same Idempotency-Key, or a rollback with If-Match."
    )]
    Unavailable(String),
    /// Holds the kind of the item, such as "job".
    #[error("A {0} was stored by a newer version of hyperplain than this replica's. Try again after the upgrade.")]
    Newer(&'static str),
    /// The request does not suit the stored item.
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("the database failed: {}", error_message(.0))]
    Database(sqlx::Error),
    #[error("a stored value cannot be read: {0}")]
    Unreadable(#[from] serde_json::Error),
}

impl StoreError {
    pub(super) fn refused(code: ErrorCode, detail: impl Into<String>) -> Self {
        Refusal::new(code, detail).into()
    }

    pub fn not_found(kind: &'static str, id: impl ToString) -> Self {
        Self::NotFound { kind, id: id.to_string() }
    }

    pub(super) fn unknown_model(field: &str, name: &str) -> Self {
        Self::refused(ErrorCode::UnknownModel, format!("{field}: there is no model or alias {}.", quoted(name)))
    }

    /// Turns "not found" into an invalid request (422, and not 404), for a model that a request's `field` names.
    pub fn for_field(self, field: &str, name: &str) -> Self {
        if matches!(self, Self::NotFound { .. }) { Self::unknown_model(field, name) } else { self }
    }

    /// Valid JSON that does not fit this version's types is taken to be written by a newer version.
    pub(super) fn or_newer(self, kind: &'static str) -> Self {
        if matches!(&self, Self::Unreadable(error) if error.is_data()) { Self::Newer(kind) } else { self }
    }

    pub(super) fn damaged(what: &str) -> Self {
        Self::Database(sqlx::Error::Decode(format!("{what} is damaged").into()))
    }

    /// The message for the log, which may say more than the one for the client.
    pub fn cause(&self) -> String {
        if let Self::Unavailable(cause) = self {
            format!("the database does not answer: {cause}")
        } else {
            self.to_string()
        }
    }

    pub fn code(&self) -> ErrorCode {
        match self {
            Self::NotFound { .. } => ErrorCode::NotFound,
            Self::Unavailable(_) | Self::Newer(_) => ErrorCode::NotReady,
            Self::DiskFull => ErrorCode::DiskFull,
            Self::Refused(refusal) => refusal.code,
            Self::Database(_) | Self::Unreadable(_) => ErrorCode::InternalError,
        }
    }
}

/// SQLite's primary result code, and what its extended code adds.
pub(super) fn result_code(error: &sqlx::Error) -> Option<(i32, i32)> {
    let error = error.as_database_error().filter(|error| error.try_downcast_ref::<SqliteError>().is_some())?;
    let code: i32 = error.code()?.parse().ok()?;
    Some((code & 0xFF, code >> 8))
}

fn sqlstate(error: &sqlx::Error) -> Option<&str> {
    Some(error.as_database_error()?.try_downcast_ref::<PgDatabaseError>()?.code())
}

/// The database's own message. sqlx appends a line number of PostgreSQL's source, which users take for their own.
pub(super) fn error_message(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned())
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Io, PoolClosed, PoolTimedOut, Tls};
        match (result_code(&error), sqlstate(&error)) {
            // A quota or a size limit shows as a failed write, sync or growth of the index, not as "full".
            (Some((SQLITE_FULL, _) | (SQLITE_IOERR, 3 | 4 | 19)), _) | (_, Some(POSTGRES_DISK_FULL)) => Self::DiskFull,
            (_, Some(code)) if POSTGRES_TRANSIENT.iter().any(|start| code.starts_with(start)) => {
                Self::Unavailable(error_message(&error))
            }
            _ if matches!(error, Io(_) | Tls(_) | PoolClosed | PoolTimedOut) => {
                Self::Unavailable(error_message(&error))
            }
            _ => Self::Database(error),
        }
    }
}

/// Why a store cannot be opened or copied. It is only ever printed.
#[derive(Debug, thiserror::Error, derive_more::From)]
pub enum OpenError {
    #[error("{0}")]
    Explained(String),
    #[error(transparent)]
    Io(std::io::Error),
    #[error("{}", error_message(.0))]
    Database(sqlx::Error),
    #[error("{}", .0.cause())]
    Store(StoreError),
}

impl From<MigrateError> for OpenError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => {
                Self::Explained("its database was written by a newer version of hyperplain".into())
            }
            MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _)
                if sqlstate(&cause).is_some_and(|code| POSTGRES_NO_SCHEMA.contains(&code)) =>
            {
                let cause = error_message(&cause);
                format!("{cause}. The schema must exist, and the user must be allowed to create tables in it").into()
            }
            error => error.to_string().into(),
        }
    }
}
