//! Every SQL statement. A write that has returned is on disk.
//!
//! One connection writes, in short transactions, while a few others read.

mod aliases;
mod backup;
mod cells;
mod chunks;
mod datasets;
mod disk;
mod error;
mod events;
mod held_out;
mod jobs;
mod models;
mod page;
mod rows;
mod space;
mod tables;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow, SqliteSynchronous};
use sqlx::{Row, Sqlite, SqlitePool, Transaction};

use disk::Disk;
use space::Backlog;

pub use aliases::Alias;
pub use backup::back_up;
pub use datasets::{Dataset, DatasetSummary};
pub use error::{OpenError, StoreError};
pub use events::Event;
pub use jobs::{Ended, Job, JobSummary, Status};
pub use page::{Order, Page, PageRequest};
pub use tables::StoredTable;

const DATABASE_FILE: &str = "hyperplain.sqlite";
const LOCK_FILE: &str = "hyperplain.lock";

type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Clone)]
pub struct Store {
    writer: SqlitePool,
    readers: SqlitePool,
    disk: Arc<Disk>,
    backlog: Arc<Backlog>,
    /// The system frees it when the process ends, however that happens.
    _lock: Arc<File>,
}

/// Makes a retried request return what the first one made.
#[derive(Clone)]
pub struct Idempotency {
    pub key: String,
    /// A hash of the request, to tell a retry from another use of the key.
    pub fingerprint: String,
}

impl Idempotency {
    /// Passes on the row that was found by this key, if it came from the same request.
    fn confirm(&self, earlier: Option<SqliteRow>) -> Result<Option<SqliteRow>> {
        match earlier {
            Some(row) if row.try_get::<&str, _>("fingerprint")? != self.fingerprint => Err(StoreError::KeyReused),
            earlier => Ok(earlier),
        }
    }
}

impl Store {
    /// Creates or migrates the database, and clears up after a crash.
    pub async fn open(folder: &Path) -> Result<Self, OpenError> {
        std::fs::create_dir_all(folder)?;
        let lock = File::options().create(true).append(true).open(folder.join(LOCK_FILE))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => OpenError::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        let options =
            SqliteConnectOptions::new().filename(folder.join(DATABASE_FILE)).busy_timeout(Duration::from_secs(30));
        let writing = options
            .clone()
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        let pool = |size| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .test_before_acquire(false)
                .idle_timeout(None)
                .max_lifetime(None)
        };
        let disk = Disk::new(folder);
        // Opening takes some room too. The reserve is made anew below.
        disk.give_up_reserve();
        let writing = writing.pragma("journal_size_limit", "67108864").pragma("secure_delete", "on");
        let writer = pool(1).connect_with(writing).await?;
        sqlx::migrate!().run(&writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => OpenError::Newer,
            other => OpenError::Migration(other),
        })?;
        let store = Self {
            writer,
            readers: pool(4).connect_lazy_with(options.pragma("query_only", "on")),
            disk: Arc::new(disk),
            backlog: Arc::default(),
            _lock: Arc::new(lock),
        };
        let hidden =
            sqlx::query_scalar("SELECT seq FROM datasets WHERE NOT is_visible").fetch_all(&store.writer).await?;
        store.clear_away(hidden).await;
        store.with_reserve(|| store.recover_jobs()).await?;
        Ok(store)
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }

    /// A deferred transaction that reads and then writes fails at once if another writer got in between.
    async fn begin(&self) -> Result<Transaction<'static, Sqlite>> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

fn json_in<T: DeserializeOwned>(row: &SqliteRow, column: &str) -> Result<T> {
    Ok(serde_json::from_str(row.try_get::<Option<&str>, _>(column)?.unwrap_or("null"))?)
}

/// A text column, as the type that reads from a JSON string.
fn text_in<T: DeserializeOwned>(row: &SqliteRow, column: &str) -> Result<T> {
    Ok(serde_json::from_value(row.try_get::<Option<String>, _>(column)?.into())?)
}
