//! Opens a file of any supported format as a source of rows.

use itertools::Itertools;

use super::frame::FrameRows;
use super::reader::BatchReader;
use super::row_source::RowSource;
use super::sheet::SheetRows;
use crate::diagnostics::Refusal;
use crate::table::Layout;
use crate::table::sheet::Sheet;
use crate::table::source::{self, Projection, Source};

/// Which lines of a file get an entry in the reply.
#[derive(Clone, Copy, PartialEq)]
pub enum ReplyLines {
    Rows,
    /// Also blank lines, titles and totals, so that the reply lines up with the file.
    EveryLine,
}

/// Finds the reader's columns in the file.
pub fn file_rows<'a>(
    reader: BatchReader<'a>,
    bytes: &'a [u8],
    layout: &Layout,
    listing: ReplyLines,
) -> Result<Box<dyn RowSource + 'a>, Refusal> {
    // Only a model whose columns had no names can take rows without a header.
    let has_names = reader.fields.is_empty() || reader.fields.iter().any(|field| !field.name.starts_with("column_"));
    let layout = &Layout { header: layout.header.or(has_names.then_some(true)), ..layout.clone() };
    let known = reader.wanted().collect_vec();
    let sheet = match source::open(bytes, layout, Projection(Some(reader.wanted().map(str::to_owned).collect())))? {
        Source::Frame(frame) => return Ok(Box::new(FrameRows::new(reader, frame)?)),
        Source::Grid(grid) => Sheet::from_grid(grid, layout, &known)?,
        Source::Text(text) => Sheet::from_text(text, layout, &known)?,
    };
    Ok(Box::new(SheetRows::new(reader, sheet, listing == ReplyLines::EveryLine)?))
}
