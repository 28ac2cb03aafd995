//! A stored dataset, as a table that training and evaluation read column by column.

use std::io::{self, BufRead, Cursor, Read};
use std::ops::Range;

use serde_json::error::Category;
use tokio::runtime::Handle;
use uuid::Uuid;

use super::chunks::FIELD_CHUNK_BYTES;
use crate::diagnostics::ErrorCode;
use crate::record::DatasetId;
use crate::store::{Dataset, Result, Store, StoreError};
use crate::table::{Column, Field, Profile, TableSource};

/// Reading a column waits for the database, so it belongs on a blocking thread.
pub struct StoredTable {
    pub dataset: Dataset,
    store: Store,
    runtime: Handle,
}

/// Reads the JSON of a column's `Field`, a chunk at a time.
pub(super) struct FieldJson<'a> {
    table: &'a StoredTable,
    position: usize,
    next_chunk: Option<usize>,
    chunk: Cursor<Vec<u8>>,
}

impl Read for FieldJson<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty()
            && let Some(number) = self.next_chunk
        {
            let StoredTable { dataset, store, runtime } = self.table;
            let chunk = runtime.block_on(store.chunk(dataset.seq, self.position, "field", number));
            let chunk = chunk.map_err(io::Error::other)?.unwrap_or_default();
            self.next_chunk = (chunk.len() == FIELD_CHUNK_BYTES).then_some(number + 1);
            self.chunk = Cursor::new(chunk);
        }
        self.chunk.read(buffer)
    }
}

impl StoredTable {
    pub(super) fn cells(&self, position: usize, rows: Range<usize>) -> Result<Vec<f64>> {
        self.runtime.block_on(self.store.cells(self.dataset.id, self.dataset.seq, position, rows))
    }

    pub(super) fn field_json(&self, position: usize) -> FieldJson<'_> {
        FieldJson { table: self, position, next_chunk: Some(0), chunk: Cursor::default() }
    }

    /// JSON that ends early means that the dataset was deleted during the read.
    pub(super) fn unreadable(&self, error: serde_json::Error) -> StoreError {
        match error.classify() {
            Category::Eof => StoreError::not_found("dataset", self.dataset.id),
            Category::Io => into_store_error(error.into()),
            Category::Syntax | Category::Data => error.into(),
        }
    }
}

/// Recovers the error that [`FieldJson`] had to wrap in an I/O error.
fn into_store_error(error: io::Error) -> StoreError {
    error.downcast().unwrap_or_else(|other| StoreError::Database(other.into()))
}

impl Store {
    pub async fn table(&self, id: DatasetId) -> Result<StoredTable> {
        Ok(StoredTable { dataset: self.dataset(id).await?, store: self.clone(), runtime: Handle::current() })
    }

    /// None if there is no such dataset.
    pub async fn find_table(&self, id: DatasetId) -> Result<Option<StoredTable>> {
        match self.table(id).await {
            Err(StoreError::NotFound { .. }) => Ok(None),
            found => found.map(Some),
        }
    }

    /// The dataset that a request's `field` names. If there is none, the request is invalid (422, and not 404).
    pub async fn table_named(&self, field: &str, id: Uuid) -> Result<StoredTable> {
        self.find_table(DatasetId(id)).await?.ok_or_else(|| {
            let detail = format!("{field}: there is no dataset {id}. Upload it first.");
            StoreError::refused(ErrorCode::UnknownDataset, detail)
        })
    }
}

impl TableSource for StoredTable {
    type Error = StoreError;

    fn rows(&self) -> usize {
        self.dataset.summary.rows
    }

    fn profiles(&self) -> &[Profile] {
        &self.dataset.summary.columns
    }

    fn field(&self, position: usize) -> Result<Field> {
        let mut json = Vec::new();
        self.field_json(position).read_to_end(&mut json).map_err(into_store_error)?;
        serde_json::from_slice(&json).map_err(|error| self.unreadable(error))
    }

    fn column(&self, position: usize) -> Result<Column> {
        Ok(Column { field: self.field(position)?, values: self.cells(position, 0..self.rows())? })
    }
}
