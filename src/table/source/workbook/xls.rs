//! The hidden and merged cells of an xls sheet. calamine reports only the merges, so the rest is read from the records
//! that Microsoft's [MS-XLS] specifies.

use std::io::{Cursor, Read};

use calamine::Xls;

use super::formatting::{BoxError, Formatting};

const END: u16 = 0x0A;
const COLUMN: u16 = 0x7D;
const SHEET: u16 = 0x85;
const ROW: u16 = 0x208;

/// `position` counts the sheets from 0.
pub fn formatting(
    bytes: &[u8],
    sheets: &Xls<Cursor<&[u8]>>,
    name: &str,
    position: usize,
) -> Result<Formatting, BoxError> {
    let mut formatting = Formatting { merges: sheets.merge_cells_by_sheet_name(name)?, ..Formatting::default() };
    // The cfb crate rejects some files that calamine can read. Those are treated as having nothing hidden.
    let stream = workbook_stream(bytes).unwrap_or_default();
    let sheet = records(&stream).filter(|(kind, _)| *kind == SHEET).nth(position);
    let start = sheet.and_then(|(_, record)| record.first_chunk()).map(|&start| u32::from_le_bytes(start) as usize);
    for (kind, record) in records(start.and_then(|start| stream.get(start..)).unwrap_or_default()) {
        let word = |at: usize| record.as_chunks().0.get(at).map_or(0, |&word| usize::from(u16::from_le_bytes(word)));
        match kind {
            ROW if word(6) & 0x20 != 0 => formatting.hidden_rows.push(word(0)..word(0) + 1),
            COLUMN if word(4) & 1 != 0 => formatting.hidden_columns.push(word(0)..word(1) + 1),
            _ => {}
        }
    }
    Ok(formatting)
}

fn workbook_stream(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
    let name = if file.is_stream("Workbook") { "Workbook" } else { "Book" };
    let mut stream = Vec::new();
    file.open_stream(name)?.take(bytes.len() as u64).read_to_end(&mut stream)?;
    Ok(stream)
}

/// Each record's type and payload, up to the end of the current substream.
fn records(mut rest: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (&[kind_low, kind_high, low, high], after) = rest.split_first_chunk()?;
        let record;
        (record, rest) = after.split_at_checked(u16::from_le_bytes([low, high]).into())?;
        Some((u16::from_le_bytes([kind_low, kind_high]), record)).filter(|(kind, _)| *kind != END)
    })
}
