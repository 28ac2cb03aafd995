//! A job's stored progress events.

use crate::learn::Progress;
use crate::record::JobId;
use crate::store::Store;
use crate::store::database::Transaction;
use crate::store::error::Result;
use crate::store::sql::{ROWS_PER_STATEMENT, Value, sql, to_json};

#[derive(Clone, Debug)]
pub struct Event {
    /// Rises with each event of a job, also when the job runs again after a crash.
    pub seq: i64,
    pub progress: Progress,
}

/// An event that is stored already stays as it is, so a retry is safe.
pub(super) async fn insert(transaction: &mut Transaction, job: i64, events: &[Event]) -> Result<()> {
    for batch in events.chunks(ROWS_PER_STATEMENT) {
        let values = |event: &Event| Ok([Value::from(job), event.seq.into(), to_json(&event.progress)?.into()]);
        let rows = batch.iter().map(values).collect::<Result<Vec<_>>>()?;
        let insert = sql("INSERT INTO job_events (job, seq, progress) VALUES").rows(rows);
        transaction.run(insert.then("ON CONFLICT DO NOTHING")).await?;
    }
    Ok(())
}

pub(super) async fn clear(transaction: &mut Transaction, job: i64) -> Result<()> {
    transaction.run(sql("DELETE FROM job_events WHERE job = $1").bind(job)).await.map(drop)
}

impl Store {
    pub async fn events(&self, job: JobId, after: i64, most: usize) -> Result<Vec<Event>> {
        let select = sql("SELECT seq, progress FROM job_events
             WHERE job = (SELECT seq FROM jobs WHERE id = $1) AND seq > $2 ORDER BY seq LIMIT $3");
        let rows = self.database.read(select.bind(job).bind(after).bind(most)).await?;
        rows.iter().map(|row| Ok(Event { seq: row.get("seq")?, progress: row.json("progress")? })).collect()
    }
}
