//! Reads binary formats. The reader emits messages, so that it can run in this process or in a child.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use super::arrow::{self, BatchConverter};
use super::format::Format;
use super::frame::{ColumnChunk, ColumnSchema, Frame, Projection};
use super::grid::Grid;
use super::{Source, parquet, workbook};
use crate::diagnostics::{Refusal, Warning};
use crate::table::Limits;

/// The options for reading one binary file.
#[derive(Serialize, Deserialize)]
pub struct ReadRequest {
    pub format: Format,
    pub limits: Limits,
    pub sheet: Option<String>,
    /// The encoding of text that is not UTF-8.
    pub encoding: Option<String>,
    pub wanted: Projection,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    Grid(Grid),
    Schema(Vec<ColumnSchema>),
    /// A number of further rows, with a chunk for each projected column.
    Rows(usize, Vec<ColumnChunk>),
    Warnings(Vec<Warning>),
}

pub type Sink<'a> = &'a mut dyn FnMut(Message) -> Result<(), Refusal>;

pub fn read(bytes: Vec<u8>, request: &ReadRequest, sink: Sink) -> Result<(), Refusal> {
    let ReadRequest { format, limits, .. } = *request;
    let read = || {
        let table = match format {
            Format::Parquet => parquet::open(bytes, limits, &request.wanted)?,
            Format::Arrow => arrow::open_ipc(bytes, &request.wanted)?,
            _ => return sink(Message::Grid(workbook::read(&bytes, format, request.sheet.as_deref(), limits)?)),
        };
        let mut converter = BatchConverter::new(&table, &request.wanted, request.encoding.as_deref())?;
        sink(Message::Schema(table.schema()))?;
        for batch in table.batches {
            let batch = batch.map_err(|error| format.damaged(&error))?;
            sink(Message::Rows(batch.num_rows(), converter.chunks(&batch)?))?;
        }
        sink(Message::Warnings(converter.warnings()))
    };
    // A damaged file can make these libraries panic, which is the file's fault and not the server's.
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(format.damaged(&"its structure is broken")))
}

/// Assembles the messages that `read` emits.
pub fn collect(
    request: &ReadRequest,
    read: impl FnOnce(Sink) -> Result<(), Refusal>,
) -> Result<Source<'static>, Refusal> {
    let mut frame = Frame::new(request.format, request.limits);
    let mut sheet = None;
    read(&mut |message| match message {
        Message::Grid(grid) => {
            sheet = Some(grid);
            Ok(())
        }
        Message::Schema(schema) => schema.into_iter().try_for_each(|new| frame.add_column(new, &request.wanted)),
        Message::Rows(rows, chunks) => frame.add_rows(rows, chunks),
        Message::Warnings(warnings) => {
            frame.warnings = warnings;
            Ok(())
        }
    })?;
    Ok(sheet.map_or(Source::Frame(frame), Source::Grid))
}
