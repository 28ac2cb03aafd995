//! A dataset's columns, stored in chunks so that no transaction blocks other writes for long.

use std::iter::Peekable;
use std::ops::Range;

use itertools::Itertools;

use crate::record::DatasetId;
use crate::store::database::Transaction;
use crate::store::error::{EntityId, Result, StoreError};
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
        let select = sql("SELECT chunk, bytes FROM dataset_chunks
             WHERE dataset = $1 AND position = $2 AND part = 'cells' AND chunk BETWEEN $3 AND $4 ORDER BY chunk");
        let [first, last] = [rows.start, rows.end.saturating_sub(1)].map(|row| row / ROWS_PER_CHUNK);
        let at_once = BYTES_PER_TRANSACTION / (8 * ROWS_PER_CHUNK);
        let mut values = Vec::with_capacity(rows.len());
        for from in (first..=last).step_by(at_once) {
            let select = select.clone().bind(seq).bind(position).bind(from).bind(last.min(from + at_once - 1));
            for chunk in self.database.read(select).await? {
                let skipped = rows.start.saturating_sub(chunk.get::<i64>("chunk")? as usize * ROWS_PER_CHUNK);
                let cells =
                    cells::decode(chunk.get("bytes")?).ok_or_else(|| StoreError::damaged("a dataset's chunk"))?;
                values.extend(cells.iter().skip(skipped).take(rows.len() - values.len()));
            }
        }
        // The dataset may have been deleted since it was looked up.
        if values.len() == rows.len() { Ok(values) } else { Err(id.not_found()) }
    }

    /// One chunk of the JSON of a column's `Field`. Past the last chunk, the result is empty.
    pub(super) async fn field_chunk(&self, dataset: i64, position: usize, chunk: i64) -> Result<Vec<u8>> {
        let select = sql(
            "SELECT bytes FROM dataset_chunks WHERE dataset = $1 AND position = $2 AND part = 'field' AND chunk = $3",
        );
        let found = self.database.read(select.bind(dataset).bind(position).bind(chunk)).await?.pop();
        found.map_or(Ok(Vec::new()), |row| row.get("bytes"))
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
