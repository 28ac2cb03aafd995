//! A job's `promote`: loads the live model and the tested rows, and decides. The store moves the alias.

use std::sync::Arc;

use crate::blocking::blocking;
use crate::learn::request::PromoteRequest;
use crate::learn::{Request, TestedRows, check_memory};
use crate::record::{LiveModel, ModelEvaluation, ModelRecord, Promotion};
use crate::store::{Store, StoreError};
use crate::table::TableSource;
use crate::validate::{Overlap, check_comparable};

/// `rows` are the training table's tested rows. Without them, the request names a table to test on.
pub async fn decide(
    store: &Store,
    asked: &PromoteRequest,
    new: &Arc<ModelRecord>,
    rows: Option<TestedRows>,
    job_memory: u64,
) -> Result<Promotion, StoreError> {
    let live = match store.alias(&asked.alias).await {
        Err(StoreError::NotFound { .. }) => return Ok(Promotion::decide(asked, new, None)),
        alias => store.model(alias?.model_id).await?,
    };
    let request = &new.origin.request;
    let table =
        store.table_named("dataset_id", request.test_dataset().or(request.dataset_id).unwrap_or_default()).await?;
    let seen = store.training_rows(&live.origin.dataset_sha256, &live).await?;
    let (asked, new) = (asked.clone(), Arc::clone(new));
    blocking(move || {
        let compare = || {
            check_comparable(&new.definition, &live.definition)?;
            let bytes = ModelEvaluation::memory_needed(&new.definition, Some(&live.definition), false, table.rows());
            check_memory(bytes, job_memory)?;
            new.compared_with(&live, &table, rows.as_ref())
        };
        let comparison = match compare() {
            Err(error @ StoreError::Unavailable(_)) => return Err(error),
            Err(error) => Err(error.to_string()),
            Ok(found) => found.ok_or_else(|| "The evaluation gave no figure to compare.".to_owned()),
        };
        let overlaps = || matches!(seen.overlap(&live.origin.request, &table), Ok(Overlap::Found(_)));
        let has_seen_the_rows = !tests_the_latest_rows(&new.origin.request) && overlaps();
        Ok(Promotion::decide(&asked, &new, Some(LiveModel { record: &live, comparison, has_seen_the_rows })))
    })
    .await
}

fn tests_the_latest_rows(request: &Request) -> bool {
    request.evaluation.as_ref().is_some_and(|own| own.time_column.is_some() && own.holdout.is_some())
}
