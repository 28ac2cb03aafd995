//! Each model's reference distribution, and the counts of what it has scored on each day.
//!
//! Counts are stored as the byte 1, then in postcard's format: the rows, the number of slots, and each slot's count.

use std::ops::RangeInclusive;

use super::Store;
use super::error::{Result, StoreError};
use super::sql::{Statement, sql};
use crate::record::{DatasetId, ModelId};
use crate::validate::Distribution;

/// Days since 1970-01-01, in UTC.
pub type Day = i64;

const FORMAT: u8 = 1;
const DAYS_AT_ONCE: usize = 32;

/// The distribution that a model's scored rows are compared with.
#[derive(Clone)]
pub struct Reference {
    pub dataset_id: DatasetId,
    pub distribution: Distribution,
}

pub struct DayCounts {
    pub model: ModelId,
    pub day: Day,
    pub distribution: Distribution,
}

fn encode(distribution: &Distribution) -> Result<Vec<u8>> {
    postcard::to_stdvec(&(FORMAT, distribution.rows, &distribution.counts)).map_err(|_| StoreError::damaged("a count"))
}

fn decode(bytes: &[u8]) -> Result<Distribution> {
    match postcard::from_bytes(bytes) {
        Ok((FORMAT, rows, counts)) => Ok(Distribution { rows, counts }),
        _ => Err(StoreError::damaged("a count of drift")),
    }
}

impl Reference {
    /// The statement that stores the reference for the model with this `seq`.
    pub(super) fn insert(&self, model: i64) -> Result<Statement> {
        let insert = sql("INSERT INTO drift_references (model, dataset_id, counts) VALUES ($1, $2, $3)");
        Ok(insert.bind(model).bind(self.dataset_id).bind(encode(&self.distribution)?))
    }
}

impl Store {
    pub async fn reference(&self, model: ModelId) -> Result<Option<Reference>> {
        let select =
            sql("SELECT dataset_id, counts FROM drift_references WHERE model = (SELECT seq FROM models WHERE id = $1)");
        let Some(row) = self.database.read(select.bind(model)).await?.pop() else { return Ok(None) };
        Ok(Some(Reference { dataset_id: row.text("dataset_id")?, distribution: decode(row.get("counts")?)? }))
    }

    pub async fn set_reference(&self, model: ModelId, reference: &Reference, replaces: bool) -> Result<()> {
        let mut transaction = self.database.begin_locked().await?;
        let found = transaction.run(sql("SELECT seq FROM models WHERE id = $1").bind(model)).await?.pop();
        let insert = reference
            .insert(found.ok_or_else(|| StoreError::not_found("model", model))?.get("seq")?)?
            .then("ON CONFLICT (model) DO");
        let replace = "UPDATE SET dataset_id = excluded.dataset_id, counts = excluded.counts";
        transaction.run(insert.then(if replaces { replace } else { "NOTHING" })).await?;
        transaction.commit_if_room().await
    }

    /// Adds all the counts in one transaction, except those of deleted models. Every replica must pass them in the same
    /// order, or two could deadlock.
    pub async fn add_counts(&self, additions: &[DayCounts]) -> Result<()> {
        // The no-op update locks the counts' row. The model's row is locked first, in the same order as in a delete.
        let lock = sql(format!(
            "INSERT INTO drift_counts (model, day, counts) SELECT seq, $2, $3 FROM models WHERE id = $1 {}
             ON CONFLICT (model, day) DO UPDATE SET day = excluded.day RETURNING model, counts",
            self.database.dialect().lock_against_delete
        ));
        let update = sql("UPDATE drift_counts SET counts = $1 WHERE model = $2 AND day = $3");
        let nothing = encode(&Distribution::default())?;
        let mut transaction = self.database.begin().await?;
        for DayCounts { model, day, distribution } in additions {
            let lock = lock.clone().bind(*model).bind(*day).bind(nothing.clone());
            let Some(row) = transaction.run(lock).await?.pop() else { continue };
            let mut sum = decode(row.get("counts")?)?;
            sum.add(distribution);
            transaction.run(update.clone().bind(encode(&sum)?).bind(row.get::<i64>("model")?).bind(*day)).await?;
        }
        transaction.commit_if_room().await
    }

    /// Visits the days that have counts, in order.
    pub async fn for_each_day(
        &self,
        model: ModelId,
        days: RangeInclusive<Day>,
        mut visit: impl FnMut(Day, Distribution),
    ) -> Result<()> {
        let select = sql("SELECT day, counts FROM drift_counts
             WHERE model = (SELECT seq FROM models WHERE id = $1) AND day BETWEEN $2 AND $3 ORDER BY day LIMIT $4");
        let (mut from, to) = days.into_inner();
        loop {
            let rows = self.database.read(select.clone().bind(model).bind(from).bind(to).bind(DAYS_AT_ONCE)).await?;
            for row in &rows {
                let day = row.get("day")?;
                visit(day, decode(row.get("counts")?)?);
                from = day + 1;
            }
            if rows.len() < DAYS_AT_ONCE {
                return Ok(());
            }
        }
    }

    /// The first `most` aliases, by name, whose models have scored a row since that day.
    pub async fn aliases_in_use(&self, since: Day, most: usize) -> Result<Vec<(String, ModelId)>> {
        let select = sql("SELECT a.name, a.model_id FROM aliases a JOIN models m ON m.id = a.model_id
             WHERE EXISTS (SELECT 1 FROM drift_counts WHERE model = m.seq AND day >= $1) ORDER BY a.name LIMIT $2");
        let rows = self.database.read(select.bind(since).bind(most)).await?;
        rows.iter().map(|row| Ok((row.get("name")?, row.text("model_id")?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_keep_their_stored_bytes() {
        let distribution = Distribution { rows: 300, counts: vec![0, 299, 1] };
        let bytes = [1, 0xAC, 2, 3, 0, 0xAB, 2, 1];
        assert_eq!(encode(&distribution).unwrap(), bytes);
        assert_eq!(decode(&bytes).unwrap(), distribution);
    }
}
