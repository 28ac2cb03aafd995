//! The stored tables and the parent model that a job's request names.

use crate::blocking::blocking;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::learn::{Prepared, RefitParent, Request};
use crate::record::{ModelRecord, RangeOrigin};
use crate::store::{Store, StoreError, StoredTable, TrainingRows};
use crate::validate::{Metrics, Overlap};

/// How many edits of edits are followed back to the model that has figures.
const MOST_EDITS: usize = 16;

pub struct JobInputs {
    training: StoredTable,
    test: Option<StoredTable>,
    parent: Option<StoredParent>,
}

struct StoredParent {
    record: ModelRecord,
    /// Its own, or those of the model that it was edited from.
    metrics: Option<Metrics>,
    /// The rows that chose its ranges, if the refit is to be evaluated and their file is known.
    range_rows: Option<TrainingRows>,
}

impl StoredParent {
    async fn load(store: &Store, name: &str, request: &Request) -> Result<Self, StoreError> {
        let record = store.model_named("refit", name).await?;
        let mut origin = record.origin.clone();
        for _ in 0..MOST_EDITS {
            let Some(id) = origin.parent_id.filter(|_| origin.metrics.is_none()) else { break };
            origin = match store.model(id).await {
                Err(StoreError::NotFound { .. }) => break,
                earlier => earlier?.origin,
            };
        }
        let range_rows = match record.range_origin().dataset_sha256.filter(|_| request.evaluation.is_some()) {
            Some(sha256) => Some(store.training_rows(&sha256, &record).await?),
            None => None,
        };
        let request = request.clone();
        let record = blocking(move || record.edited_by(&request)).await?;
        Ok(Self { record, metrics: origin.metrics, range_rows })
    }

    /// `tested` holds the rows that the refit's evaluation would test.
    fn for_refit(&self, tested: &StoredTable) -> Result<RefitParent<'_>, StoreError> {
        let overlap = self.range_rows.as_ref().map(|rows| rows.overlap(&self.record.origin.request, tested));
        let overlap = overlap.transpose()?.unwrap_or(Overlap::Unknown);
        Ok(RefitParent { model: &self.record.definition, metrics: self.metrics.as_ref(), overlap })
    }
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
            Some(name) => Some(StoredParent::load(store, name, request).await?),
            None => None,
        };
        Ok(Self { training, test, parent })
    }

    /// The request as it is stored. A refit names its parent by id there, since an alias may move while the job waits.
    pub fn completed(&self, request: Request) -> Result<Request, Refusal> {
        match &self.parent {
            Some(parent) => parent.record.refit_request(request, &self.training.dataset.summary.columns),
            None => Ok(request),
        }
    }

    pub fn range_origin(&self) -> Option<RangeOrigin> {
        self.parent.as_ref().map(|parent| parent.record.range_origin())
    }

    pub fn cells(&self) -> usize {
        let summaries = [&self.training].into_iter().chain(&self.test).map(|table| &table.dataset.summary);
        summaries.map(|summary| summary.rows * summary.columns.len()).sum()
    }

    /// Checks the request against the tables. Also returns the training table.
    pub async fn prepare(self, request: Request, job_memory: u64) -> Result<(Prepared, StoredTable), StoreError> {
        let Self { training, test, parent } = self;
        blocking(move || {
            let refit = parent.as_ref().map(|own| own.for_refit(test.as_ref().unwrap_or(&training))).transpose()?;
            Ok((Prepared::new(&request, refit, &training, test.as_ref(), job_memory)?, training))
        })
        .await
    }
}
