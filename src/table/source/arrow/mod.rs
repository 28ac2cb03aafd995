//! Arrow tables, from an IPC file or stream or from Parquet, as pieces of a frame.

mod columns;
mod period;

use std::io::Cursor;

use arrow_array::RecordBatch;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, Field, SchemaRef};
use itertools::Itertools;

pub use columns::{Columns, EXTENSION, Table, UUID, rows_in_a_batch};

use super::format::{ARROW_FILE, Format};
use super::frame::Wanted;
use crate::diagnostics::Refusal;

pub fn open_ipc(bytes: Vec<u8>, wanted: &Wanted) -> Result<Table, Refusal> {
    let broken = |error| Format::Arrow.damaged(&error);
    if bytes.starts_with(ARROW_FILE) {
        let reader = FileReader::try_new(Cursor::new(bytes), None).map_err(broken)?;
        return Ok(table_of(reader.schema(), reader, wanted));
    }
    let reader = StreamReader::try_new(Cursor::new(bytes), None).map_err(broken)?;
    Ok(table_of(reader.schema(), reader, wanted))
}

fn table_of(
    schema: SchemaRef,
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + 'static,
    wanted: &Wanted,
) -> Table {
    let read = schema.fields().iter().positions(|field| wanted.has(field.name())).collect_vec();
    // A writer may put all rows into one batch, whose pieces would take as much memory again.
    let rows = rows_in_a_batch(read.len());
    let slices = move |batch: RecordBatch| {
        (0..batch.num_rows()).step_by(rows).map(move |first| batch.slice(first, rows.min(batch.num_rows() - first)))
    };
    Table {
        fields: schema.fields().iter().map(|field| Field::clone(field)).collect(),
        pandas: schema.metadata().get("pandas").cloned(),
        batches: Box::new(batches.map(move |batch| batch?.project(&read)).map_ok(slices).flatten_ok()),
    }
}
