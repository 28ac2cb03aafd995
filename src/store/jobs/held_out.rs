//! A job's predictions for the rows that its evaluation held out.

use crate::blocking::blocking;
use crate::record::JobId;
use crate::store::database::Transaction;
use crate::store::error::{Result, StoreError};
use crate::store::sql::{sql, to_json};
use crate::store::{Page, Store, cells};
use crate::validate::{HeldOut, HeldOutPrediction};

const NUMBERS_PER_PAGE: usize = 1 << 16;

pub(super) async fn insert(transaction: &mut Transaction, job: i64, held_out: &HeldOut) -> Result<()> {
    let per_page = NUMBERS_PER_PAGE / held_out.width();
    let pages = held_out.numbers.chunks(per_page * held_out.width());
    let count = pages.len();
    for (index, numbers) in pages.enumerate() {
        let insert =
            sql("INSERT INTO job_predictions (job, first, is_last, classes, numbers) VALUES ($1, $2, $3, $4, $5)")
                .bind(job)
                .bind(index * per_page)
                .bind(index + 1 == count)
                .bind(to_json(&held_out.names)?)
                .bind(cells::encode(numbers));
        transaction.run(insert).await?;
    }
    Ok(())
}

impl Store {
    /// At most `limit` predictions, after the first `after`. None if the job has stored no predictions.
    pub async fn held_out(&self, id: JobId, after: i64, limit: usize) -> Result<Option<Page<HeldOutPrediction>>> {
        let select = sql("SELECT first, is_last, classes, numbers FROM job_predictions
             WHERE job = (SELECT seq FROM jobs WHERE id = $1) AND first <= $2 ORDER BY first DESC LIMIT 1");
        let Some(row) = self.database.read(select.bind(id).bind(after)).await?.pop() else {
            return self.job(id).await.map(|_| None);
        };
        blocking(move || {
            let numbers =
                cells::decode(row.get("numbers")?).ok_or_else(|| StoreError::damaged("a page of predictions"))?;
            let page = HeldOut { names: row.json("classes")?, numbers };
            let mut rest = page.predictions().skip((after - row.get::<i64>("first")?) as usize);
            let results: Vec<_> = rest.by_ref().take(limit).collect();
            let has_more = rest.next().is_some() || !row.flag("is_last")?;
            Ok(Some(Page { next: has_more.then(|| after + results.len() as i64), results }))
        })
        .await
    }
}
