//! A dataset's columns, stored in chunks so that no transaction blocks other writes for long.

use std::iter::Peekable;
use std::ops::Range;

use itertools::Itertools;

use crate::record::DatasetId;
use crate::store::database::Transaction;
use crate::store::error::{Result, StoreError};
use crate::store::sql::{Value, sql};
use crate::store::{Store, cells};
use crate::table::{Column, PackedColumn};

/// Part of the stored format: a row's number determines its chunk.
const ROWS_PER_CHUNK: usize = 1 << 16;
/// Part of the stored format: only a field's last chunk is shorter.
pub(super) const FIELD_CHUNK_BYTES: usize = 1 << 19;
const BYTES_PER_TRANSACTION: usize = 8 << 20;
const CHUNKS_PER_STATEMENT: usize = 64;

pub(super) struct Chunk {
    position: usize,
    part: &'static str,
    number: i64,
    bytes: Vec<u8>,
}

/// The chunks that one transaction writes.
pub(super) struct ChunkBatch {
    chunks: Vec<Chunk>,
    pub is_last: bool,
}

/// Each column is encoded only when its first chunk is needed.
pub(super) fn encode(columns: Vec<PackedColumn>) -> impl Iterator<Item = Chunk> + Send {
    columns.into_iter().map(PackedColumn::unpack).enumerate().flat_map(encode_column)
}

impl ChunkBatch {
    pub fn take_from(rest: &mut Peekable<impl Iterator<Item = Chunk>>) -> Self {
        let mut bytes = 0;
        let has_room = |chunk: &Chunk| {
            bytes += chunk.bytes.len() + 4096;
            bytes < BYTES_PER_TRANSACTION
        };
        Self { chunks: rest.by_ref().take_while_inclusive(has_room).collect(), is_last: rest.peek().is_none() }
    }

    pub async fn write(mut self, transaction: &mut Transaction, dataset: i64) -> Result<()> {
        let values = |Chunk { position, part, number, bytes }| {
            [Value::from(dataset), position.into(), part.into(), number.into(), bytes.into()]
        };
        while !self.chunks.is_empty() {
            let some = self.chunks.drain(..self.chunks.len().min(CHUNKS_PER_STATEMENT)).map(values);
            let insert = sql("INSERT INTO dataset_chunks (dataset, position, part, chunk, bytes) VALUES").rows(some);
            // A cached SQLite statement would keep its bound bytes in memory.
            transaction.run(insert.uncached()).await?;
        }
        Ok(())
    }
}

impl Store {
    /// `rows` must lie within the dataset.
    pub(super) async fn cells(&self, id: DatasetId, seq: i64, position: usize, rows: Range<usize>) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(rows.len());
        for number in rows.start / ROWS_PER_CHUNK..rows.end.div_ceil(ROWS_PER_CHUNK) {
            let bytes = self
                .chunk(seq, position, "cells", number)
                .await?
                .ok_or_else(|| StoreError::not_found("dataset", id))?;
            let cells = cells::decode(&bytes).ok_or_else(|| StoreError::damaged("a dataset's chunk"))?;
            let skipped = rows.start.saturating_sub(number * ROWS_PER_CHUNK);
            values.extend(cells.iter().skip(skipped).take(rows.len() - values.len()));
        }
        Ok(values)
    }

    /// None past the last chunk, or if the dataset was deleted since it was looked up.
    pub(super) async fn chunk(&self, seq: i64, position: usize, part: &str, number: usize) -> Result<Option<Vec<u8>>> {
        let select =
            sql("SELECT bytes FROM dataset_chunks WHERE dataset = $1 AND position = $2 AND part = $3 AND chunk = $4");
        let found = self.database.read(select.bind(seq).bind(position).bind(part).bind(number)).await?.pop();
        found.map(|row| row.get("bytes")).transpose()
    }
}

fn encode_column((position, column): (usize, Column)) -> Vec<Chunk> {
    let field = serde_json::to_vec(&column.field).expect("a field is plain data");
    drop(column.field);
    let numbered = |part| move |(bytes, number)| Chunk { position, part, number, bytes };
    let fields = field.chunks(FIELD_CHUNK_BYTES).map(<[u8]>::to_vec).zip(0..).map(numbered("field"));
    let cells = column.values.chunks(ROWS_PER_CHUNK).map(cells::encode).zip(0..).map(numbered("cells"));
    fields.chain(cells).collect()
}
