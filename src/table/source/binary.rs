//! Binary formats. A reader sends what it finds as messages, so that it can as well run in another process.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use super::arrow::{self, Columns};
use super::format::Format;
use super::frame::{Frame, Heading, Piece, Wanted};
use super::grid::Grid;
use super::{parquet, workbook};
use crate::diagnostics::{Refusal, Warning};
use crate::table::Limits;

/// What a reader must know beside the file.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub format: Format,
    pub limits: Limits,
    pub sheet: Option<String>,
    /// Of text that is not UTF-8.
    pub encoding: Option<String>,
    pub wanted: Wanted,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    Grid(Grid),
    Headings(Vec<Heading>),
    /// So many more rows, with a piece for each column that is wanted.
    Rows(usize, Vec<Piece>),
    Warnings(Vec<Warning>),
}

pub type Sink<'a> = &'a mut dyn FnMut(Message) -> Result<(), Refusal>;

pub enum Content {
    Grid(Grid),
    Frame(Frame),
}

pub fn read(bytes: Vec<u8>, order: &Order, sink: Sink) -> Result<(), Refusal> {
    let Order { format, limits, .. } = *order;
    let read = || {
        let table = match format {
            Format::Parquet => parquet::open(bytes, limits, &order.wanted)?,
            Format::Arrow => arrow::open_ipc(bytes, &order.wanted)?,
            _ => return sink(Message::Grid(workbook::read(&bytes, format, order.sheet.as_deref(), limits)?)),
        };
        let mut columns = Columns::new(&table, &order.wanted, order.encoding.as_deref())?;
        sink(Message::Headings(table.headings()))?;
        for batch in table.batches {
            let batch = batch.map_err(|error| format.damaged(&error))?;
            sink(Message::Rows(batch.num_rows(), columns.pieces(&batch)?))?;
        }
        sink(Message::Warnings(columns.warnings()))
    };
    // A damaged file can make these libraries panic, which is the file's fault and not the server's.
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(format.damaged(&"its structure is broken")))
}

/// Puts together what `read` sends.
pub fn collect(order: &Order, read: impl FnOnce(Sink) -> Result<(), Refusal>) -> Result<Content, Refusal> {
    let mut frame = Frame::new(order.format, order.limits);
    let mut sheet = None;
    read(&mut |message| match message {
        Message::Grid(grid) => {
            sheet = Some(grid);
            Ok(())
        }
        Message::Headings(headings) => headings.into_iter().try_for_each(|new| frame.add_column(new, &order.wanted)),
        Message::Rows(rows, pieces) => frame.add_rows(rows, pieces),
        Message::Warnings(warnings) => {
            frame.warnings = warnings;
            Ok(())
        }
    })?;
    Ok(sheet.map_or(Content::Frame(frame), Content::Grid))
}
