//! Any file as one of three things: delimited text, a workbook's grid of cells, or a frame of named columns.

mod arrow;
mod binary;
pub mod child;
mod encoding;
mod format;
mod frame;
mod grid;
pub(super) mod json;
mod parquet;
mod workbook;

use std::borrow::Cow;
use std::io::Read;

pub use encoding::{Decoded, encoding_named};
pub use format::{Format, is_plain_text};
pub use frame::{Cells, DeclaredType, Frame, Projection};
pub use grid::Grid;

use super::{Layout, Limits};
use crate::diagnostics::Refusal;
use binary::ReadRequest;
use format::{GZIP, damaged, unsupported};

pub enum Source<'a> {
    Text(Decoded<'a>),
    Grid(Grid),
    Frame(Frame),
}

pub fn open<'a>(bytes: &'a [u8], layout: &Layout, wanted: Projection) -> Result<Source<'a>, Refusal> {
    let bytes = without_gzip(bytes, layout.limits)?;
    if let Some(format) = Format::detect_binary(&bytes)? {
        let encoding = layout.encoding.clone();
        let request = ReadRequest { format, limits: layout.limits, sheet: layout.sheet.clone(), encoding, wanted };
        return match &layout.child_program {
            Some(program) => child::read(&bytes, &request, program),
            None => binary::collect(&request, |sink| binary::read(bytes.into_owned(), &request, sink)),
        };
    }
    let decoded = encoding::decode(bytes, layout.encoding.as_deref())?;
    if json::is_json(&decoded.text) {
        let frame = json::read(&decoded.text, layout.limits, &wanted)?;
        let Decoded { encoding, warnings, .. } = decoded;
        return Ok(Source::Frame(Frame { encoding: Some(encoding), warnings, ..frame }));
    }
    json::check_unwrapped(&decoded.text)?;
    let first_line = decoded.text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('%'));
    if layout.skip_rows.is_none()
        && first_line.and_then(|line| line.get(..10)).is_some_and(|start| start.eq_ignore_ascii_case("@relation "))
    {
        return Err(unsupported("an ARFF file"));
    }
    Ok(Source::Text(decoded))
}

pub fn without_gzip(bytes: &[u8], limits: Limits) -> Result<Cow<'_, [u8]>, Refusal> {
    if !bytes.starts_with(GZIP) {
        return Ok(bytes.into());
    }
    let mut unpacked = Vec::new();
    flate2::read::MultiGzDecoder::new(bytes)
        .take(limits.bytes as u64 + 1)
        .read_to_end(&mut unpacked)
        .map_err(|error| damaged("gzip", &error))?;
    limits.check_unpacked(unpacked.len()).map(|()| unpacked.into())
}
