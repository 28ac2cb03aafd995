//! Checking for space before a commit, and giving it back after a delete.
//!
//! Freed pages are overwritten and cut off the file as a delete commits. Older copies of them stay in SQLite's
//! write-ahead log, so a delete ends by truncating the log.

use std::sync::atomic::Ordering::Relaxed;

use sqlx::{Row, SqliteConnection, SqliteExecutor};

use super::Sqlite;
use crate::store::error::{Result, StoreError};

async fn database_bytes(executor: impl SqliteExecutor<'_>) -> Result<u64> {
    let select = sqlx::query_scalar("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    Ok(select.fetch_one(executor).await.map(i64::unsigned_abs)?)
}

impl Sqlite {
    /// Fails if the transaction's writes would leave no room for a delete.
    pub async fn check_room(&self, transaction: &mut SqliteConnection) -> Result<()> {
        let bytes = database_bytes(transaction).await?;
        if !self.disk.can_hold(bytes) {
            return Err(StoreError::DiskFull);
        }
        self.keep_reserve(bytes);
        Ok(())
    }

    fn keep_reserve(&self, database_bytes: u64) {
        if let Err(error) = self.disk.keep_reserve(database_bytes) {
            tracing::debug!(%error, "no disk space could be reserved");
        }
    }

    /// Runs a write, and if the disk is full, frees the reserved space and tries once more.
    pub async fn with_reserve<T, F: Future<Output = Result<T>>>(&self, write: impl Fn() -> F) -> Result<T> {
        match write().await {
            Err(StoreError::DiskFull) => {
                let _freed = self.disk.give_up_reserve().await;
                // The write may fit even if the log cannot be emptied.
                self.empty_log().await.ok();
                write().await
            }
            done => done,
        }
    }

    /// Removes all traces of what was deleted.
    pub async fn erase_traces(&self) {
        if let Err(error) = self.make_shrinkable().await {
            tracing::warn!(%error, "the database could not be rebuilt, so it reuses freed space and does not shrink");
        }
        self.erase_log().await;
    }

    /// Truncates the log if a long reader kept `erase_traces` from doing so.
    pub async fn finish_erasing(&self) {
        // Cleared first, so that a delete from here on is not forgotten.
        if self.has_traces.swap(false, Relaxed) {
            self.erase_log().await;
        }
    }

    async fn erase_log(&self) {
        if !self.empty_log().await.unwrap_or(false) {
            self.has_traces.store(true, Relaxed);
        }
        if let Ok(bytes) = database_bytes(&self.writer).await {
            self.keep_reserve(bytes);
        }
    }

    /// Turns on `auto_vacuum`, which takes a rebuild. It is off in a new database, and in one of version 0.1.0.
    async fn make_shrinkable(&self) -> Result<()> {
        let select = sqlx::query(
            "SELECT auto_vacuum, (page_count - freelist_count) * page_size
             FROM pragma_auto_vacuum, pragma_page_count, pragma_freelist_count, pragma_page_size",
        );
        let found = select.fetch_one(&self.writer).await?;
        if found.try_get::<i64, _>(0)? != 0 {
            return Ok(());
        }
        // The rebuild writes every page that is in use to the log.
        if found.try_get::<i64, _>(1)?.unsigned_abs() > self.disk.available() {
            return Err(StoreError::DiskFull);
        }
        sqlx::raw_sql("PRAGMA auto_vacuum = FULL; VACUUM").execute(&self.writer).await?;
        Ok(())
    }

    /// Checkpoints and truncates the log. Returns false if a long reader, such as a backup, keeps it in use.
    async fn empty_log(&self) -> Result<bool> {
        let mut writer = self.writer.acquire().await?;
        sqlx::query("PRAGMA busy_timeout = 500").execute(&mut *writer).await?;
        let is_busy = sqlx::query_scalar::<_, bool>("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *writer).await;
        sqlx::query("PRAGMA busy_timeout = 30000").execute(&mut *writer).await?;
        Ok(!is_busy?)
    }
}
