//! A job's predictions for the rows that its evaluation held out.

use sqlx::{Row, SqliteConnection};

use super::{Page, Result, Store, cells, json_in, to_json};
use crate::blocking::blocking;
use crate::record::JobId;
use crate::validate::{HeldOut, HeldOutPrediction};

const NUMBERS_PER_PAGE: usize = 1 << 16;

pub(super) async fn insert(connection: &mut SqliteConnection, job: i64, held_out: &HeldOut) -> Result<()> {
    let per_page = NUMBERS_PER_PAGE / held_out.width();
    let pages = held_out.numbers.chunks(per_page * held_out.width());
    let count = pages.len();
    for (index, numbers) in pages.enumerate() {
        sqlx::query("INSERT INTO job_predictions (job, first, is_last, classes, numbers) VALUES (?, ?, ?, ?, ?)")
            .bind(job)
            .bind((index * per_page) as i64)
            .bind(index + 1 == count)
            .bind(to_json(&held_out.classes)?)
            .bind(cells::encode(numbers))
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

impl Store {
    /// At most `limit` of those after the first `after`. None if the job has kept none.
    pub async fn held_out(&self, id: JobId, after: i64, limit: usize) -> Result<Option<Page<HeldOutPrediction>>> {
        let select = sqlx::query(
            "SELECT first, is_last, classes, numbers FROM job_predictions
             WHERE job = (SELECT seq FROM jobs WHERE id = ?) AND first <= ? ORDER BY first DESC LIMIT 1",
        );
        let Some(row) = select.bind(id.to_string()).bind(after).fetch_optional(&self.readers).await? else {
            return self.job(id).await.map(|_| None);
        };
        blocking(move || {
            let damaged = || sqlx::Error::Decode("a job's predictions are damaged".into());
            let numbers = cells::decode(row.try_get("numbers")?).ok_or_else(damaged)?;
            let page = HeldOut { classes: json_in(&row, "classes")?, numbers };
            let mut rest = page.predictions().skip((after - row.try_get::<i64, _>("first")?) as usize);
            let results: Vec<_> = rest.by_ref().take(limit).collect();
            let has_more = rest.next().is_some() || !row.try_get::<bool, _>("is_last")?;
            Ok(Some(Page { next: has_more.then(|| after + results.len() as i64), results }))
        })
        .await
    }
}
