//! Reads Arrow tables, from an IPC file or stream or from Parquet, as chunks of a frame.

mod convert;
mod period;

use std::io::Cursor;

use arrow_array::RecordBatch;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, Field, SchemaRef};
use itertools::Itertools;

pub use convert::{ArrowTable, BatchConverter, EXTENSION, UUID, batch_rows};

use super::format::{ARROW_FILE, Format};
use super::frame::Projection;
use crate::diagnostics::Refusal;

pub fn open_ipc(bytes: Vec<u8>, wanted: &Projection) -> Result<ArrowTable, Refusal> {
    let broken = |error| Format::Arrow.damaged(&error);
    if bytes.starts_with(ARROW_FILE) {
        let reader = FileReader::try_new(Cursor::new(bytes), None).map_err(broken)?;
        return Ok(projected_table(reader.schema(), reader, wanted));
    }
    let reader = StreamReader::try_new(Cursor::new(bytes), None).map_err(broken)?;
    Ok(projected_table(reader.schema(), reader, wanted))
}

fn projected_table(
    schema: SchemaRef,
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + 'static,
    wanted: &Projection,
) -> ArrowTable {
    let read = schema.fields().iter().positions(|field| wanted.has(field.name())).collect_vec();
    // A writer may put all rows into one batch. Slice it, or converting it would double the memory.
    let rows = batch_rows(read.len());
    let slices = move |batch: RecordBatch| {
        (0..batch.num_rows()).step_by(rows).map(move |first| batch.slice(first, rows.min(batch.num_rows() - first)))
    };
    ArrowTable {
        fields: schema.fields().iter().map(|field| Field::clone(field)).collect(),
        pandas: schema.metadata().get("pandas").cloned(),
        batches: Box::new(batches.map(move |batch| batch?.project(&read)).map_ok(slices).flatten_ok()),
    }
}
