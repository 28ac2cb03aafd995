//! Removing hidden datasets: those that were deleted, and those whose upload broke off.

use crate::record::DatasetId;
use crate::store::Store;
use crate::store::database::Engine;
use crate::store::error::{Result, StoreError};
use crate::store::sql::{Statement, sql};

/// A chunk has at most 512 kB.
const CHUNKS_PER_DELETE: usize = 64;

impl Store {
    /// Removes a dataset that this replica has hidden or was uploading. [`Self::clean_up`] retries a failure later.
    pub(super) async fn clean_up_dataset(&self, id: DatasetId) {
        self.remove_hidden(sql("SELECT seq, lease_until FROM datasets WHERE is_visible = 0 AND id = $1").bind(id))
            .await;
    }

    /// Removes the hidden datasets whose leases have expired, and finishes any erasure that a delete had to put off.
    pub async fn clean_up(&self) {
        let now = self.database.dialect().now;
        let select = format!("SELECT seq, lease_until FROM datasets WHERE is_visible = 0 AND lease_until < {now}");
        self.remove_hidden(sql(select)).await;
        if let Engine::Sqlite(sqlite) = &self.database.engine {
            sqlite.finish_erasing().await;
        }
    }

    async fn remove_hidden(&self, select: Statement) {
        let remove = async {
            for row in self.database.read(select).await? {
                self.remove_dataset(row.get("seq")?, row.get("lease_until")?).await?;
            }
            Result::<()>::Ok(())
        };
        if let Err(error) = remove.await {
            tracing::warn!(cause = error.cause(), "a hidden dataset is still stored, and will be tried again");
        }
    }

    async fn remove_dataset(&self, seq: i64, lease_until: i64) -> Result<()> {
        let database = &self.database;
        // Zeroing the lease stops the upload from writing more. The update misses an upload that has just renewed it.
        let claim = sql(format!(
            "UPDATE datasets SET lease_until = 0 WHERE seq = (
                 SELECT seq FROM datasets WHERE seq = $1 AND is_visible = 0 AND lease_until = $2 {}
             ) RETURNING seq",
            database.dialect().skip_locked
        ));
        let claim = claim.bind(seq).bind(lease_until);
        if lease_until != 0 && database.with_reserve(|| database.write(claim.clone())).await?.is_empty() {
            return Ok(());
        }
        self.remove_chunks(seq).await?;
        let delete =
            sql("DELETE FROM datasets WHERE seq = $1 AND NOT EXISTS (SELECT 1 FROM dataset_chunks WHERE dataset = $1)");
        database.delete_and_erase(|| database.write(delete.clone().bind(seq))).await.map(drop)
    }

    /// Deletes in steps, so that other writes can run in between, and skips what another replica is deleting.
    async fn remove_chunks(&self, dataset: i64) -> Result<()> {
        let database = &self.database;
        // The last chunks go first, since SQLite cuts pages off its file's end without moving others.
        let delete = sql(format!(
            "DELETE FROM dataset_chunks WHERE dataset = $1 AND (position, part, chunk) IN (
                 SELECT position, part, chunk FROM dataset_chunks WHERE dataset = $1
                 ORDER BY position DESC, part DESC, chunk DESC LIMIT $2 {}
             ) RETURNING chunk",
            database.dialect().skip_locked
        ));
        let mut step = CHUNKS_PER_DELETE;
        loop {
            match database.with_reserve(|| database.write(delete.clone().bind(dataset).bind(step))).await {
                Ok(deleted) if deleted.len() < step => return Ok(()),
                Ok(_) => {}
                Err(StoreError::DiskFull) if step > 1 => step /= 8,
                Err(error) => return Err(error),
            }
        }
    }
}
