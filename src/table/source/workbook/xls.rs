//! What calamine does not tell of an xls sheet. The records are those of Microsoft's [MS-XLS].

use std::io::{Cursor, Read};

use calamine::Xls;

use super::appearance::{Appearance, Failure};

const END: u16 = 0x0A;
const COLUMN: u16 = 0x7D;
const SHEET: u16 = 0x85;
const ROW: u16 = 0x208;

/// `position` counts the sheets from 0.
pub fn appearance(
    bytes: &[u8],
    sheets: &Xls<Cursor<&[u8]>>,
    name: &str,
    position: usize,
) -> Result<Appearance, Failure> {
    let mut appearance = Appearance { merges: sheets.merge_cells_by_sheet_name(name)?, ..Appearance::default() };
    // Some writers bend the container's rules further than this library allows. Their cells can be read all the same.
    let stream = workbook_stream(bytes).unwrap_or_default();
    let sheet = records(&stream).filter(|(kind, _)| *kind == SHEET).nth(position);
    let start = sheet.and_then(|(_, record)| record.first_chunk()).map(|&start| u32::from_le_bytes(start) as usize);
    for (kind, record) in records(start.and_then(|start| stream.get(start..)).unwrap_or_default()) {
        let word = |at: usize| record.as_chunks().0.get(at).map_or(0, |&word| usize::from(u16::from_le_bytes(word)));
        match kind {
            ROW if word(6) & 0x20 != 0 => appearance.hidden_rows.push(word(0)..word(0) + 1),
            COLUMN if word(4) & 1 != 0 => appearance.hidden_columns.push(word(0)..word(1) + 1),
            _ => {}
        }
    }
    Ok(appearance)
}

fn workbook_stream(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
    let name = if file.is_stream("Workbook") { "Workbook" } else { "Book" };
    let mut stream = Vec::new();
    file.open_stream(name)?.take(bytes.len() as u64).read_to_end(&mut stream)?;
    Ok(stream)
}

/// Each one's kind and content, up to the end of the sheet or of the workbook's own records.
fn records(mut rest: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (&[kind_low, kind_high, low, high], after) = rest.split_first_chunk()?;
        let record;
        (record, rest) = after.split_at_checked(u16::from_le_bytes([low, high]).into())?;
        Some((u16::from_le_bytes([kind_low, kind_high]), record)).filter(|(kind, _)| *kind != END)
    })
}
