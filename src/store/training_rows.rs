//! What the store still knows of the rows that a model was trained on: their table, or else their digest.
//!
//! A digest is stored as the byte 1, and then in postcard's format.

use super::error::{Result, StoreError};
use super::sql::{Statement, sql};
use super::{Filter, Order, PageRequest, Store, StoredTable};
use crate::learn::{Request, overlap_with_training};
use crate::record::{DatasetId, ModelRecord};
use crate::table::TableSource;
use crate::validate::{Overlap, RowDigest};

const FORMAT: u8 = 1;

/// The rows of one training file.
pub struct TrainingRows {
    sha256: String,
    table: Option<StoredTable>,
    digest: Option<RowDigest>,
}

impl TrainingRows {
    /// `request` says which columns tell rows apart.
    pub fn overlap(&self, request: &Request, test: &StoredTable) -> Result<Overlap> {
        if test.dataset.summary.sha256 == self.sha256 {
            return Ok(Overlap::whole(test.rows()));
        }
        // An edited or imported model's request may not fit the table.
        match (self.table.as_ref().and_then(|table| overlap_with_training(request, table, test).ok()), &self.digest) {
            (Some(overlap), _) => Ok(overlap),
            (None, Some(digest)) => digest.overlap(test),
            (None, None) => Ok(Overlap::Unknown),
        }
    }
}

/// The statement that stores a digest for the model with this `seq`.
pub(super) fn insert(model: i64, sha256: &str, digest: &RowDigest) -> Result<Statement> {
    let bytes = postcard::to_stdvec(&(FORMAT, digest)).map_err(|_| StoreError::damaged("a digest of rows"))?;
    let insert = sql("INSERT INTO training_rows (model, dataset_sha256, digest) VALUES ($1, $2, $3)");
    Ok(insert.bind(model).bind(sha256).bind(bytes))
}

impl Store {
    /// The model's own dataset, or else the newest one of the same file.
    pub async fn training_table(&self, model: &ModelRecord) -> Result<Option<StoredTable>> {
        self.table_of_file(&model.origin.dataset_sha256, model).await
    }

    /// The rows of a file behind `model`. Any model that was trained on that file may have their digest.
    pub async fn training_rows(&self, sha256: &str, model: &ModelRecord) -> Result<TrainingRows> {
        let select = sql("SELECT digest FROM training_rows WHERE dataset_sha256 = $1
             ORDER BY CASE WHEN model = (SELECT seq FROM models WHERE id = $2) THEN 0 ELSE 1 END, model DESC LIMIT 1");
        let digest = match self.database.read(select.bind(sha256).bind(model.id)).await?.pop() {
            Some(row) => match postcard::from_bytes(row.get("digest")?) {
                Ok((FORMAT, digest)) => Some(digest),
                _ => return Err(StoreError::damaged("a digest of rows")),
            },
            None => None,
        };
        Ok(TrainingRows { sha256: sha256.to_owned(), table: self.table_of_file(sha256, model).await?, digest })
    }

    async fn table_of_file(&self, sha256: &str, model: &ModelRecord) -> Result<Option<StoredTable>> {
        if let Some(own) = model.origin.request.dataset_id.filter(|_| model.origin.dataset_sha256 == sha256)
            && let Some(table) = self.find_table(DatasetId(own)).await?
        {
            return Ok(Some(table));
        }
        let same_file = Filter { sha256: Some(sha256.to_owned()), ..Filter::default() };
        let newest = self.datasets(&same_file, PageRequest { after: None, limit: 1, order: Order::Newest }).await?;
        let Some(dataset) = newest.results.first() else { return Ok(None) };
        self.find_table(dataset.id).await
    }
}
