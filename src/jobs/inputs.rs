//! The stored tables and the parent model that a job's request names.

use crate::blocking::blocking;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::learn::{Prepared, Request};
use crate::record::ModelRecord;
use crate::store::{Store, StoreError, StoredTable};

pub struct JobInputs {
    training: StoredTable,
    test: Option<StoredTable>,
    parent: Option<ModelRecord>,
}

impl JobInputs {
    /// Looks them up, without reading any column.
    pub async fn load(store: &Store, request: &Request) -> Result<Self, StoreError> {
        let unnamed = || Refusal::new(ErrorCode::InvalidParameter, "The body: missing field `dataset_id`.");
        let training = store.table_named("dataset_id", request.dataset_id.ok_or_else(unnamed)?).await?;
        let test = match request.test_dataset() {
            Some(id) => Some(store.table_named("evaluation.dataset_id", id).await?),
            None => None,
        };
        let parent = match &request.refit {
            Some(name) => Some(store.model_named("refit", name).await?),
            None => None,
        };
        Ok(Self { training, test, parent })
    }

    /// The request as it is stored. A refit names its parent by id there, since an alias may move while the job waits.
    pub fn completed(&self, request: Request) -> Result<Request, Refusal> {
        match &self.parent {
            Some(parent) => parent.refit_request(request, &self.training.dataset.summary.columns),
            None => Ok(request),
        }
    }

    pub fn cells(&self) -> usize {
        let summaries = [&self.training].into_iter().chain(&self.test).map(|table| &table.dataset.summary);
        summaries.map(|summary| summary.rows * summary.columns.len()).sum()
    }

    /// Checks the request against the tables. Also returns the training table.
    pub async fn prepare(self, request: Request, job_memory: u64) -> Result<(Prepared, StoredTable), StoreError> {
        let Self { training, test, parent } = self;
        let parent = parent.map(|parent| parent.definition);
        blocking(move || {
            Ok((Prepared::new(&request, parent.as_ref(), &training, test.as_ref(), job_memory)?, training))
        })
        .await
    }
}
