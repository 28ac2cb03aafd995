//! Removing old jobs and datasets. Models are never removed for their age.

use super::Store;
use super::error::{Result, StoreError};
use super::sql::{ROWS_PER_STATEMENT, sql};

impl Store {
    /// Removes the jobs that ended before `time`, and returns their number.
    pub async fn remove_jobs_before(&self, time: &str) -> Result<usize> {
        let database = &self.database;
        // A job's events and predictions are deleted with it, so each statement takes only a few jobs.
        let old = "SELECT seq FROM jobs WHERE created_at < $1 AND finished_at < $1 LIMIT 100";
        let delete =
            sql(format!("DELETE FROM jobs WHERE seq IN ({old} {}) RETURNING seq", database.dialect().skip_locked));
        let mut removed = 0;
        while !database.read(sql(old).bind(time).uncached()).await?.is_empty() {
            match database.delete_and_erase(|| database.write(delete.clone().bind(time).uncached())).await?.len() {
                0 => break,
                count => removed += count,
            }
        }
        Ok(removed)
    }

    /// Removes the datasets from before `time` that no unfinished job needs, and returns their number.
    pub async fn remove_datasets_before(&self, time: &str) -> Result<usize> {
        let old = sql("SELECT id FROM datasets WHERE is_visible = 1 AND created_at < $1 AND NOT EXISTS (
                 SELECT 1 FROM jobs
                 WHERE status IN ('queued', 'running') AND datasets.id IN (dataset_id, test_dataset_id)
             ) LIMIT $2");
        let mut removed = 0;
        for row in self.database.read(old.bind(time).bind(ROWS_PER_STATEMENT).uncached()).await? {
            match self.delete_dataset(row.text("id")?).await {
                Ok(()) => removed += 1,
                // A new job needs the dataset, or another replica has deleted it.
                Err(StoreError::Refused(_) | StoreError::NotFound { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(removed)
    }
}
